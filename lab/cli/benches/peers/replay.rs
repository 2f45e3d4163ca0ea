//! From a page's address to a verdict: `capture`, then `check` on the default runners.

use crate::support::{Project, Server};
use crate::timing::{finish, median, show};

/// Each page, with the options of its capture.
const PAGES: [(&str, &str); 5] = [
    ("deck.html?version=9", "--gpu AMD"),
    ("deck.html?version=10&type=webgpu&scene=layers", ""),
    ("cesium.html?version=1.113", ""),
    ("cesium.html", ""),
    ("maplibre.html", "--wait-for globalThis.map?.loaded()"),
];

pub fn address_to_verdict() {
    let (server, project) = (Server::engines(), Project::empty());
    for (page, options) in PAGES {
        let capture =
            format!("capture '{}' -o shot {options}", server.url(&format!("pages/{page}")));
        for (step, arguments) in [("capture", &*capture), ("check", "check shot")] {
            let mut command = project.command(arguments);
            command.env("MESA_SHADER_CACHE_DISABLE", "true");
            show(&format!("{step} {page}"), median(3, || finish(&mut command)));
        }
    }
}
