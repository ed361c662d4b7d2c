//! A game and a client on one thread: the client polls the game while it waits.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use ecs_scene::Inspector;
use ecs_scene::prelude::*;
use serde_json::json;

const LEVEL: &str = include_str!("level.json");

pub struct Game {
    pub world: World,
    pub inspector: Inspector,
    pub host: String,
    /// The token, between its slashes.
    pub root: String,
    /// How many polls the last answer took.
    pub polls: usize,
}

impl Game {
    pub fn new() -> Self {
        let mut world = World::new();
        world.instantiate(&Scene::parse(LEVEL).unwrap()).unwrap();
        Self::with(world)
    }

    pub fn with(world: World) -> Self {
        let inspector = Inspector::start().unwrap();
        let address = inspector.url().strip_prefix("http://").unwrap();
        let (host, root) = address.split_at(address.find('/').unwrap());
        let (host, root) = (host.to_owned(), root.to_owned());
        Self {
            world,
            inspector,
            host,
            root,
            polls: 0,
        }
    }

    pub fn connect(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        // The server may refuse before it has read all.
        let _ = stream.write_all(request.as_bytes());
        stream
    }

    /// The status, and the whole answer.
    pub fn exchange(&mut self, request: &str) -> (u16, String) {
        let mut stream = self.connect(request);
        stream.set_nonblocking(true).unwrap();
        let (mut answer, start) = (Vec::new(), Instant::now());
        self.polls = 0;
        while (stream.read_to_end(&mut answer)).is_err_and(|it| it.kind() == ErrorKind::WouldBlock)
        {
            assert!(start.elapsed() < Duration::from_secs(60), "no answer");
            self.inspector.poll(&mut self.world);
            self.polls += 1;
            std::thread::sleep(Duration::from_micros(200));
        }
        let answer = String::from_utf8(answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    pub fn post(&self, body: &str) -> String {
        let (root, host, length) = (&self.root, &self.host, body.len());
        format!(
            "POST {root}api HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        )
    }

    /// The body of the answer, or of the refusal.
    pub fn try_call(&mut self, request: &Value) -> Result<String, String> {
        let (status, answer) = self.exchange(&self.post(&request.to_string()));
        let body = answer.split_once("\r\n\r\n").unwrap().1.to_owned();
        assert!([200, 422].contains(&status), "{answer}");
        if status == 200 { Ok(body) } else { Err(body) }
    }

    pub fn call(&mut self, request: impl Into<Value>) -> Value {
        serde_json::from_str(&self.try_call(&request.into()).unwrap()).unwrap()
    }

    pub fn edit(&mut self, edit: Value) -> Value {
        self.call(json!({ "edit": edit }))
    }

    /// The message of an edit that is refused, which must change nothing.
    pub fn refusal(&mut self, edit: Value) -> String {
        let before = self.state();
        let message = self.try_call(&json!({ "edit": edit })).unwrap_err();
        assert_eq!(self.state(), before);
        message
    }

    pub fn view(&mut self, entity: Option<&str>, filter: &str) -> Value {
        let entity = entity.map(|name| self.id(name));
        self.call(json!({ "view": { "page": "test", "entity": entity, "resources": true, "eventFilter": filter } }))
    }

    pub fn entity(&self, name: &str) -> Entity {
        self.world.find(name).unwrap()
    }

    pub fn id(&self, name: &str) -> String {
        self.entity(name).to_string()
    }

    /// The edit of a part of an entity's component. The path starts with the component's name.
    pub fn change(&self, entity: &str, path: &str, operation: Value) -> Value {
        let path: Vec<&str> = path.split('.').collect();
        json!({ "change": { "entity": self.id(entity), "name": path[0], "path": path[1..], "operation": operation } })
    }

    pub fn set(&self, entity: &str, path: &str, json: &str) -> Value {
        self.change(entity, path, json!({ "set": json }))
    }

    /// All that the world holds, but for handles and the order of creation.
    pub fn state(&self) -> Vec<String> {
        let world = &self.world;
        let describe = |entity| {
            let children: Vec<_> = world.children(entity).map(|it| world.name(it)).collect();
            let json = world.entity(entity).unwrap().to_json().unwrap();
            format!("{:?} {children:?} {json}", world.name(entity))
        };
        let mut state: Vec<String> = world.entities().into_iter().map(describe).collect();
        state.sort();
        let save: Value = serde_json::from_str(&world.to_json().unwrap()).unwrap();
        state.push(save["resources"].to_string());
        state
    }
}
