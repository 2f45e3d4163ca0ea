//! The only way out for a visited page: a SOCKS5 proxy that connects to allowed hosts alone.
//!
//! It is below the page, so it holds for redirects, workers, WebSockets and prefetching alike. Names
//! come here unresolved, so a host that is refused is not even looked up.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, thread};

const VERSION: u8 = 5;
const CONNECT: u8 = 1;
const SUCCEEDED: u8 = 0;
const NOT_ALLOWED: u8 = 2;
const UNREACHABLE: u8 = 4;

/// A host as in `example.com`, `*.example.com`, `localhost:8080` or `[::1]:8080`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host {
    /// In lower case, and without an address's brackets.
    pub(super) name: String,
    /// With none, every port is meant.
    port: Option<u16>,
}

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
                Some((name, port)) => (name, Some(port.parse().ok()?)),
                None => (text, None),
            };
            if let Some(address) = name.strip_prefix('[') {
                let address: Ipv6Addr = address.strip_suffix(']')?.parse().ok()?;
                return Some(Self { name: address.to_string(), port });
            }
            let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
            let rest = name.strip_prefix("*.").unwrap_or(name);
            (!rest.is_empty() && rest.chars().all(is_plain))
                .then(|| Self { name: name.to_ascii_lowercase(), port })
        };
        parse().ok_or(
            "write a host with no scheme or path: example.com, *.example.com or localhost:8080",
        )
    }
}

impl fmt::Display for Host {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.name.contains(':') {
            true => write!(out, "[{}]", self.name)?,
            false => out.write_str(&self.name)?,
        }
        self.port.map_or(Ok(()), |port| write!(out, ":{port}"))
    }
}

impl Host {
    fn covers(&self, asked: &Self) -> bool {
        let is_named = match self.name.strip_prefix('*') {
            Some(domain) => asked.name.ends_with(domain),
            None => asked.name == self.name,
        };
        is_named && self.port.is_none_or(|port| asked.port == Some(port))
    }
}

/// What the proxy lets through, and what it has not.
#[derive(Default)]
pub(super) struct Traffic {
    pub allowed: Vec<Host>,
    pub blocked: BTreeSet<Host>,
    /// The last allowed host that did not answer, and why.
    pub failure: Option<String>,
    is_closed: bool,
}

/// A proxy on a port of this machine. Dropping it closes the port.
pub(super) struct Proxy {
    pub address: SocketAddr,
    traffic: Arc<Mutex<Traffic>>,
}

fn lock(traffic: &Mutex<Traffic>) -> MutexGuard<'_, Traffic> {
    traffic.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Proxy {
    /// Starts a proxy that allows nothing yet.
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let proxy = Self { address: listener.local_addr()?, traffic: Arc::default() };
        let traffic = Arc::clone(&proxy.traffic);
        thread::spawn(move || {
            for client in listener.incoming().take_while(|_| !lock(&traffic).is_closed).flatten() {
                let traffic = Arc::clone(&traffic);
                _ = thread::Builder::new().spawn(move || serve(client, &traffic));
            }
        });
        Ok(proxy)
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        lock(&self.traffic)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.traffic().is_closed = true;
        // The listener looks at the flag only when someone connects.
        _ = TcpStream::connect(self.address);
    }
}

fn take<const N: usize>(client: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    client.read_exact(&mut bytes).map(|()| bytes)
}

/// Bytes that follow their own count.
fn take_counted(client: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; take::<1>(client)?[0].into()];
    client.read_exact(&mut bytes).map(|()| bytes)
}

/// The handshake of RFC 1928, up to the host and port that the client wants.
fn read_request(client: &mut TcpStream) -> io::Result<(String, u16)> {
    let [VERSION] = take(client)? else { return Err(io::ErrorKind::InvalidData.into()) };
    take_counted(client)?;
    client.write_all(&[VERSION, 0])?;
    // Chromium gives even an address as a name.
    let [VERSION, CONNECT, _, 3] = take(client)? else {
        return Err(io::ErrorKind::Unsupported.into());
    };
    let name = String::from_utf8_lossy(&take_counted(client)?).to_ascii_lowercase();
    Ok((name, u16::from_be_bytes(take(client)?)))
}

fn serve(mut client: TcpStream, traffic: &Mutex<Traffic>) -> io::Result<()> {
    let (name, port) = read_request(&mut client)?;
    let mut reply = |code| client.write_all(&[VERSION, code, 0, 1, 0, 0, 0, 0, 0, 0]);
    let host = Host { name, port: Some(port) };
    if !lock(traffic).allowed.iter().any(|allowed| allowed.covers(&host)) {
        lock(traffic).blocked.insert(host);
        return reply(NOT_ALLOWED);
    }
    // A browser keeps these names on the machine, and not every resolver does.
    let name = if host.name.ends_with(".localhost") { "localhost" } else { &host.name };
    let server = match TcpStream::connect((name, port)) {
        Ok(server) => server,
        Err(why) => {
            lock(traffic).failure = Some(format!("{host} does not answer: {why}"));
            return reply(UNREACHABLE);
        }
    };
    reply(SUCCEEDED)?;
    let pass = |mut from: &TcpStream, mut to: &TcpStream| {
        _ = to.set_nodelay(true);
        _ = io::copy(&mut from, &mut to);
        _ = to.shutdown(Shutdown::Write);
    };
    thread::scope(|scope| {
        scope.spawn(|| pass(&client, &server));
        pass(&server, &client);
    });
    Ok(())
}
