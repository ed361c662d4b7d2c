//! Who is served, and that no client holds up the game.

use std::io::Read;
use std::net::Shutdown;

use serde_json::json;

use crate::support::Game;

fn destroy_knight(game: &Game) -> String {
    game.post(&json!({ "edit": { "destroy": game.id("Knight") } }).to_string())
}

fn get(game: &Game, path: &str) -> String {
    format!(
        "GET {path} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n",
        game.host
    )
}

#[test]
fn the_address_is_on_loopback_and_has_a_token_of_its_own() {
    let (one, other) = (Game::new(), Game::new());
    assert!(one.inspector.url().starts_with("http://127.0.0.1:"));
    assert_eq!(one.root.trim_matches('/').len(), 32);
    assert_ne!(one.root, other.root);
    assert!(!format!("{:?}", one.inspector).contains(one.root.trim_matches('/')));
}

#[test]
fn the_page_is_served_with_a_policy_that_forbids_other_scripts() {
    let mut game = Game::new();
    let (status, answer) = game.exchange(&get(&game, &game.root));
    assert_eq!(status, 200);
    assert!(answer.contains("content-security-policy: default-src 'self'"));
    assert!(answer.contains("<!doctype html>"));
    assert_eq!(
        game.exchange(&get(&game, &format!("{}../mod.rs", game.root)))
            .0,
        404
    );
}

#[test]
fn a_request_without_the_token_is_refused() {
    let mut game = Game::new();
    let token = game.root.trim_matches('/').to_owned();
    for root in [
        "/".to_owned(),
        "//".to_owned(),
        format!("/{}/", &token[1..]),
        format!("/{token}0/"),
        Game::new().root,
    ] {
        for request in [
            get(&game, &root),
            get(&game, &format!("{root}main.js")),
            destroy_knight(&game).replace(&game.root, &root),
        ] {
            let (status, answer) = game.exchange(&request);
            assert_eq!(status, 403, "{request}");
            assert!(!answer.contains(&token));
        }
    }
    assert!(game.world.find("Knight").is_some());
}

#[test]
fn a_request_with_a_foreign_host_or_origin_is_refused() {
    let mut game = Game::new();
    let (request, host) = (destroy_knight(&game), game.host.clone());
    let port = host.split_once(':').unwrap().1;
    let own = format!("Host: {host}\r\n");
    for headers in [
        String::new(),
        format!("Host: example.test:{port}\r\n"),
        format!("Host: {host}.example.test\r\n"),
        format!("{own}Host: example.test\r\n"),
        format!("{own}Origin: http://example.test\r\n"),
        format!("{own}Origin: http://127.0.0.1:1\r\n"),
        format!("{own}Origin: https://{host}\r\n"),
        format!("{own}Origin: null\r\n"),
    ] {
        let status = game.exchange(&request.replace(&own, &headers)).0;
        assert!([400, 403].contains(&status), "{headers} gave {status}");
    }
    assert!(game.world.find("Knight").is_some());
    let local = format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n");
    assert_eq!(game.exchange(&request.replace(&own, &local)).0, 200);
    assert!(game.world.find("Knight").is_none());
}

#[test]
fn a_body_over_a_mebibyte_is_refused() {
    let mut game = Game::new();
    let padded = |length: usize| "\"catalog\"".to_owned() + &" ".repeat(length - 9);
    assert_eq!(game.exchange(&game.post(&padded(1 << 20))).0, 200);

    let head = game.post("");
    for length in [(1 << 20) + 1, 1_u64 << 60] {
        let (status, answer) =
            game.exchange(&head.replace("Length: 0", &format!("Length: {length}")));
        assert_eq!(status, 413);
        assert!(answer.contains("1048576 bytes"));
    }
    let chunked = head.replace("Content-Length: 0", "Transfer-Encoding: chunked");
    let body = padded((1 << 20) + 1);
    assert_eq!(
        game.exchange(&format!("{chunked}{:x}\r\n{body}", body.len()))
            .0,
        413
    );
}

#[test]
fn a_request_that_makes_no_sense_is_refused() {
    let mut game = Game::new();
    for body in [
        "",
        "{",
        "\"explode\"",
        r#"{"edit":{"destroy":"Knight"}}"#,
        &"[".repeat(10_000),
    ] {
        assert_eq!(game.exchange(&game.post(body)).0, 400, "{body}");
    }
    assert_eq!(game.exchange("not HTTP at all\r\n\r\n").0, 400);
    let rows =
        game.call(json!({ "rows": { "viewer": "nobody", "first": u64::MAX, "count": u64::MAX } }));
    assert_eq!(rows["rows"], json!([]));
}

#[test]
fn slow_clients_hold_up_neither_the_game_nor_another_client() {
    let mut game = Game::new();
    let long_name = "x".repeat(1000);
    for number in 0..10_000 {
        game.world
            .create_entity(format!("{long_name}{number}"))
            .unwrap();
    }
    let request = destroy_knight(&game);
    let _silent = game.connect("");
    let _half_a_head = game.connect(&request[..20]);
    let _half_a_body = game.connect(&request[..request.len() - 5]);
    let never_reads = game.connect(&game.post("\"download\""));
    never_reads.set_nonblocking(true).unwrap();
    while never_reads.peek(&mut [0]).is_err() {
        game.inspector.poll(&mut game.world);
    }
    assert_eq!(game.view(Some("Knight"), "")["entity"]["name"], "Knight");
}

#[test]
fn the_edit_of_a_client_that_left_before_the_poll_is_not_made() {
    let mut game = Game::new();
    let mut stream = game.connect(&game.post(r#"{"edit":{"create":"Late"}}"#));
    stream.shutdown(Shutdown::Write).unwrap();
    // The server hangs up in turn, once it has noticed.
    let _ = stream.read_to_end(&mut Vec::new());
    // It has one thread, so by its next answer it is done with that client.
    game.connect(&get(&game, &game.root))
        .read_to_end(&mut Vec::new())
        .unwrap();
    assert_eq!(game.view(None, "")["undo"], json!(null));
    assert!(game.world.find("Late").is_none());
}

#[test]
fn dropping_the_inspector_ends_a_waiting_request() {
    let game = Game::new();
    let mut waiting = game.connect(&destroy_knight(&game));
    drop(game.inspector);
    let mut answer = Vec::new();
    let _ = waiting.read_to_end(&mut answer);
    assert!(answer.is_empty());
}

#[test]
fn the_address_works_without_its_last_slash() {
    let mut game = Game::new();
    let (root, host) = (game.root.clone(), game.host.clone());
    let (status, answer) = game.exchange(&format!(
        "GET {} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n",
        root.trim_end_matches('/')
    ));
    assert_eq!(status, 308);
    assert!(
        answer.contains(&format!("location: {root}\r\n")),
        "{answer}"
    );
}

#[test]
fn a_client_that_never_reads_its_download_is_dropped() {
    use std::io::Read;

    let mut game = Game::new();
    let motto = "x".repeat(40 << 20);
    game.world.spawn(crate::types::HeroComponent {
        motto,
        ..Default::default()
    });
    let mut stream = game.connect(&game.post(r#""download""#));
    stream.set_nonblocking(true).unwrap();
    while stream.peek(&mut [0]).is_err() {
        game.inspector.poll(&mut game.world);
    }
    std::thread::sleep(std::time::Duration::from_secs(18));
    stream.set_nonblocking(false).unwrap();
    let mut answer = Vec::new();
    _ = stream.read_to_end(&mut answer);
    assert!(answer.len() < 40 << 20);
}
