//! HTTP on the loopback interface: who may ask, and how much.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

use super::api::Api;
use super::jobs::Game;

/// The largest request body, in bytes.
const MAX_BODY: usize = 1 << 20;

/// More wait to be accepted, so that no client can use up the game's file descriptors.
const MAX_CONNECTIONS: usize = 64;

/// How long a client may take to send a request's head, and again its body.
const READ_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a client may take to read an answer.
const WRITE_TIMEOUT: Duration = Duration::from_secs(15);

/// The page runs no script but its own files, turns no text into markup, and is in nobody's frame.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[$($(($name, $kind, include_str!(concat!("page/", $name))),)*)*]
    };
}

/// The name, the media type and the text of each of the page's files.
const FILES: &[(&str, &str, &str)] = files! {
    "text/html; charset=utf-8": "index.html";
    "image/svg+xml": "icon.svg";
    "text/css; charset=utf-8": "controls.css" "form.css" "icons.css" "layout.css" "level.css";
    "text/javascript; charset=utf-8": "activity.js" "api.js" "cards.js" "changes.js" "dialogs.js" "dom.js"
        "drawing.js" "entity.js" "fields.js" "form.js" "json.js" "main.js" "map.js" "origins.js" "prefabs.js" "tree.js";
};

type Request = hyper::Request<Incoming>;
type Response = hyper::Response<Full<Bytes>>;

/// A status, and its reason for people.
type Failure = (StatusCode, String);

/// Dropping it closes the port and every connection.
pub(super) struct Server {
    url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(game: Game) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let token = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
        let url = format!("http://{address}/{token}/");
        let site = Arc::new(Site {
            hosts: [address.to_string(), format!("localhost:{}", address.port())],
            token,
            api: Api::new(game),
        });

        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, site));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("inspector".into());
        let thread = thread.spawn(move || _ = runtime.block_on(stopped))?;
        let running = Some((stop, thread));
        Ok(Self { url, running })
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic of the thread has been printed, and is no reason to end the game.
            let _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, site: Arc<Site>) {
    let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(permit) = permits.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Such as for want of a file descriptor, which may pass.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let site = site.clone();
        tokio::spawn(async move {
            // When the answer that is being written was ready. An idle connection is closed sooner.
            let answered = Mutex::new(None);
            let note = |time: Option<Instant>| {
                *answered.lock().unwrap_or_else(PoisonError::into_inner) = time
            };
            let service = service_fn(|request| async {
                note(None);
                let response = site.respond(request).await;
                note(Some(Instant::now()));
                response
            });
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new())
                .header_read_timeout(READ_TIMEOUT);
            let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
            let is_late = || {
                answered
                    .lock()
                    .is_ok_and(|it| it.is_some_and(|it| it.elapsed() > WRITE_TIMEOUT))
            };
            while !is_late() {
                if let Ok(ended) = timeout(Duration::from_secs(1), &mut connection).await {
                    ended.unwrap_or_else(|error| {
                        log::debug!("a connection to the inspector ended: {error}")
                    });
                    break;
                }
            }
            drop(permit);
        });
    }
}

struct Site {
    hosts: [String; 2],
    token: String,
    api: Api,
}

impl Site {
    async fn respond(&self, request: Request) -> Result<Response, Infallible> {
        let (status, kind, body) = match self.route(request).await {
            Ok((kind, body)) => (StatusCode::OK, kind, body),
            Err((status, why)) => (status, "text/plain; charset=utf-8", why.into()),
        };
        let mut response = Response::new(Full::new(body));
        *response.status_mut() = status;
        if status == StatusCode::PERMANENT_REDIRECT
            && let Ok(address) = format!("/{}/", self.token).parse()
        {
            response.headers_mut().insert(header::LOCATION, address);
        }
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::CACHE_CONTROL, "no-store"),
            (header::REFERRER_POLICY, "same-origin"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        (response.headers_mut())
            .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
        Ok(response)
    }

    /// The media type and the body of the answer.
    async fn route(&self, request: Request) -> Result<(&'static str, Bytes), Failure> {
        let (head, body) = request.into_parts();
        self.check_source(&head.headers)?;
        let name = self.check_token(head.uri.path())?;
        let name = if name.is_empty() { "index.html" } else { name };
        match (head.method, FILES.iter().find(|file| file.0 == name)) {
            (Method::GET, Some(&(_, kind, text))) => Ok((kind, text.into())),
            (Method::POST, None) if name == "api" => {
                let request = serde_json::from_slice(&read(body).await?);
                let request =
                    request.map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
                match self.api.answer(request).await {
                    Ok((kind, bytes)) => Ok((kind, bytes.into())),
                    Err(refusal) => Err((StatusCode::UNPROCESSABLE_ENTITY, refusal.0)),
                }
            }
            _ => Err((
                StatusCode::NOT_FOUND,
                "there is nothing at this address".into(),
            )),
        }
    }

    /// Another site's page shows in `Origin`, or in `Host` if its name resolves to this machine.
    fn check_source(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let all_ours = |name, prefix: &str| {
            headers.get_all(name).iter().all(|value| {
                let host = value.as_bytes().strip_prefix(prefix.as_bytes());
                self.hosts.iter().any(|ours| host == Some(ours.as_bytes()))
            })
        };
        if headers.contains_key(header::HOST)
            && all_ours(header::HOST, "")
            && all_ours(header::ORIGIN, "http://")
        {
            return Ok(());
        }
        Err((
            StatusCode::FORBIDDEN,
            "the request has a foreign Host or Origin".into(),
        ))
    }

    /// Returns what follows the token.
    fn check_token<'a>(&self, path: &'a str) -> Result<&'a str, Failure> {
        let path = path.strip_prefix('/').unwrap_or(path);
        let (token, rest) = path
            .split_once('/')
            .map_or((path, None), |it| (it.0, Some(it.1)));
        match bool::from(token.as_bytes().ct_eq(self.token.as_bytes())) {
            // The page's own addresses are relative to the last `/`.
            true => rest.ok_or((StatusCode::PERMANENT_REDIRECT, String::new())),
            false => {
                let why =
                    "the token is missing or wrong; open the whole address that the game gave";
                Err((StatusCode::FORBIDDEN, why.into()))
            }
        }
    }
}

async fn read(body: Incoming) -> Result<Bytes, Failure> {
    let too_large = || {
        let why = format!("the request is larger than the limit of {MAX_BODY} bytes");
        (StatusCode::PAYLOAD_TOO_LARGE, why)
    };
    if body.size_hint().lower() > MAX_BODY as u64 {
        return Err(too_large());
    }
    match timeout(READ_TIMEOUT, Limited::new(body, MAX_BODY).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err((StatusCode::BAD_REQUEST, error.to_string())),
        Err(_) => Err((
            StatusCode::REQUEST_TIMEOUT,
            "the body came too slowly".into(),
        )),
    }
}
