//! A page reaches its own host or folder, and what the user allows. Every server here is the test's.

use std::net::UdpSocket;

use fp64_lab_capture::Capture;

use crate::support::{Project, Response, Server};
use crate::{POINT, capture, html, scripts, serving};

const WAYS: [&str; 10] = [
    "beacon",
    "fetch",
    "frame",
    "image",
    "prefetch",
    "redirected",
    "service",
    "shared",
    "socket",
    "worker",
];

/// A server whose `/redirect` leads to another.
fn redirecting_to(other: &Server) -> Server {
    let address = other.url("redirected");
    Server::start(move |path| match path {
        "/redirect" => Response::Redirect(address.clone()),
        _ => scripts(path),
    })
}

#[test]
fn another_host_is_reached_in_no_way_until_it_is_allowed() {
    let other = Server::start(|_| Response::File(Vec::new()));
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let query = format!("tcp={}&udp={}", other.host, socket.local_addr().unwrap());
    let page = redirecting_to(&other).url(&format!("reach/everything?{query}"));

    let project = Project::empty();
    project.expect(0, &format!("capture {page} -o out")).says(&format!("--allow '{}'", other.host));
    assert_eq!(other.requests(), [""; 0]);
    assert!(socket.recv(&mut [0; 2048]).is_err());
    assert!(Capture::read(&project.path("out")).unwrap().blocked.contains(&other.host));

    let allowed = capture(&page, &format!("--allow {}", other.host));
    let requests = other.requests();
    assert!(WAYS.iter().all(|way| requests.contains(&format!("/{way}"))), "{requests:?}");
    assert!(!allowed.blocked.contains(&other.host));
    assert_eq!(allowed.missing, ["What a shared worker draws is not recorded"]);
}

#[test]
fn a_page_that_redirects_to_another_host_says_how_to_allow_it() {
    let other = Server::start(|_| Response::NotFound);
    let command = format!("capture {} -o out", redirecting_to(&other).url("redirect"));
    Project::empty()
        .expect(2, &command)
        .says("another host")
        .says(&format!("--allow '{}'", other.host));
    assert_eq!(other.requests(), [""; 0]);
}

#[test]
fn a_wildcard_covers_the_names_under_it_alone() {
    let other = Server::start(|_| Response::File(Vec::new()));
    let port = other.host.rsplit(':').next().unwrap();
    let fetches = ["a.tiles", "tiles", "eviltiles"].map(|name| {
        format!("await fetch('http://{name}.localhost:{port}/{name}', {{ mode: 'no-cors' }}).catch(() => {{}});")
    });
    let blocked =
        capture(&serving(&(fetches.concat() + POINT)).url(""), "--allow *.Tiles.localhost").blocked;
    assert_eq!(other.requests(), ["/a.tiles"]);
    assert_eq!(blocked, ["eviltiles", "tiles"].map(|name| format!("{name}.localhost:{port}")));
}

#[cfg(unix)]
#[test]
fn a_file_reads_its_own_folder_and_allowed_hosts_alone() {
    let (project, other) = (Project::empty(), Server::start(|_| Response::File(Vec::new())));
    let Response::File(common) = scripts("/common.js") else { panic!("no common.js") };
    project.write("site/common.js", &String::from_utf8(common).unwrap());
    project.write("secret.txt", "outside");
    std::os::unix::fs::symlink("../secret.txt", project.path("site/link.txt")).unwrap();
    let outside = project.path("secret.txt").display().to_string().replace('/', "%2f");
    let script = format!(
        "for (const path of ['../secret.txt', '..%2fsecret.txt', 'link.txt', '{outside}']) {{
           if ((await fetch(path)).ok) throw new Error(path);
         }}
         await fetch('{}', {{ mode: 'no-cors' }}); {POINT}",
        other.url("tile")
    );
    project.write("site/my map #1.html", &html(&script));
    project.expect(0, &format!("capture 'site/my map #1.html' -o out --allow {}", other.host));
    let capture = Capture::read(&project.path("out")).unwrap();
    assert_eq!((&capture.page[..], capture.blocked.len()), ("my map #1.html", 0));
    assert_eq!(other.requests(), ["/tile"]);
}

#[test]
fn what_is_no_host_or_no_page_is_refused() {
    let project = Project::empty();
    project.write("shader.wgsl", "");
    for host in ["https://localhost/", "*", "localhost:99999", "'a b'"] {
        project.expect(2, &format!("capture a.html -o out --allow {host}")).says("write a host");
    }
    project.expect(2, "capture absent.html -o out").says("cannot open absent.html");
    project.expect(2, "capture shader.wgsl -o out").says("not an .html file");
    project.expect(2, "capture ftp://localhost/ -o out").says("only http, https and files");
    project.expect(2, "capture http:// -o out").says("not a valid address");
    assert!(!project.path("out").exists());
}
