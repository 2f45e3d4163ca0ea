//! A web server on a port of this machine, for the pages that tests capture.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use super::repository;

/// What a server answers to a request.
pub enum Response {
    /// A file, whose type is told by the path.
    File(Vec<u8>),
    /// A redirect to an address.
    Redirect(String),
    /// Status 404.
    NotFound,
}

/// A server that runs until the tests end.
pub struct Server {
    /// Its host and port.
    pub host: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// Answers each request by its path, which has no query.
    pub fn start(answer: impl Fn(&str) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { host: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let (answer, requests) = (Arc::new(answer), Arc::clone(&server.requests));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (answer, requests) = (Arc::clone(&answer), Arc::clone(&requests));
                thread::spawn(move || serve(&client, &*answer, &requests));
            }
        });
        server
    }

    /// Serves `tests/engines/web`, whose `pages/` show the engines of `matrix/engines`.
    pub fn engines() -> Self {
        let packages = repository().join("matrix/engines");
        assert!(
            packages.join("node_modules").exists(),
            "run `npm ci --prefix matrix/engines` first"
        );
        let scripts = repository().join("lab/cli/tests/engines/web");
        Self::start(move |path| {
            let root = if path.starts_with("/node_modules/") { &packages } else { &scripts };
            std::fs::read(root.join(path.trim_start_matches('/')))
                .map_or(Response::NotFound, Response::File)
        })
    }

    /// The address of a path, as in `pages/deck.html?version=10`.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.host)
    }

    /// The path of each connection's request so far. It is empty for one that sent none.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(mut client: &TcpStream, answer: &dyn Fn(&str) -> Response, requests: &Mutex<Vec<String>>) {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();
    requests.lock().unwrap().push(path.to_owned());
    let media_type = match path.rsplit_once('.').map(|(_, extension)| extension) {
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("html") | None => "text/html; charset=utf-8",
        _ => "application/octet-stream",
    };
    let (status, body) = match answer(path) {
        Response::File(body) => (format!("200 OK\r\nContent-Type: {media_type}"), body),
        Response::Redirect(address) => (format!("302 Found\r\nLocation: {address}"), Vec::new()),
        Response::NotFound => ("404 Not Found".to_owned(), b"not found".to_vec()),
    };
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    _ = client.write_all(&[head.as_bytes(), &body].concat());
}
