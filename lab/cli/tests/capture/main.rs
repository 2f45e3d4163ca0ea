//! `fp64-lab capture`, on small pages that these tests serve. Their scripts are in `web/`.

#![cfg(test)]

mod folder;
mod network;
#[path = "../support/mod.rs"]
pub mod support;
mod waiting;
mod webgl;
mod webgpu;

use fp64_lab_capture::{Capture, Draw, Scalar};
use support::{Project, Response, Server, repository};

/// Draws one point, and leaves `draw(x)` to draw it elsewhere.
const POINT: &str = "globalThis.draw = (await import('/common.js')).point();";

fn html(script: &str) -> String {
    format!("<!doctype html><body></body><script type=module>{script}</script>")
}

/// A file of `web/`. `/MODULE/FUNCTION` is a page that calls that function.
fn scripts(path: &str) -> Response {
    if let Some((module, function)) = path.trim_start_matches('/').split_once('/') {
        return Response::File(
            html(&format!("(await import('/{module}.js')).{function}()")).into(),
        );
    }
    let file = repository().join(format!("lab/cli/tests/capture/web{path}"));
    std::fs::read(file).map_or(Response::NotFound, Response::File)
}

/// A server whose own page runs a script.
fn serving(script: &str) -> Server {
    let page = html(script);
    Server::start(
        move |path| if path == "/" { Response::File(page.clone().into()) } else { scripts(path) },
    )
}

#[track_caller]
fn capture(page: &str, options: &str) -> Capture {
    let project = Project::empty();
    project.expect(0, &format!("capture {page} -o out {options}"));
    Capture::read(&project.path("out")).unwrap()
}

/// Captures the page of a function in `web/`, as in `webgl/uniforms`.
#[track_caller]
fn capture_of(page: &str) -> Capture {
    capture(&Server::start(scripts).url(page), "")
}

fn draws<'c>(capture: &'c Capture, program: &str) -> Vec<&'c Draw> {
    capture.draws.iter().filter(|draw| draw.program == program).collect()
}

#[track_caller]
fn only_draw<'c>(capture: &'c Capture, program: &str) -> &'c Draw {
    let [draw] = draws(capture, program)[..] else { panic!("{program} in {:?}", capture.draws) };
    draw
}

/// Each vertex as its instance, its number and its attributes.
fn vertices(draw: &Draw) -> Vec<String> {
    Vec::from_iter(draw.vertices.iter().map(|vertex| {
        let values = Vec::from_iter(vertex.attributes.values().map(ToString::to_string));
        format!("{}/{}: {}", vertex.instance, vertex.vertex, values.join(", "))
    }))
}

/// Asserts that each recorded attribute is what the page reports that its shader read.
fn assert_formats_match(page: &str, formats: usize) {
    let server = Server::start(scripts);
    let capture = capture(&server.url(page), "");
    let mut reports = server.requests();
    reports.retain(|path| path.starts_with("/read/"));
    assert_eq!(capture.draws.len(), formats);
    // A page that reads pixels back is loaded twice.
    for report in &reports[reports.len() - formats..] {
        let parts = Vec::from_iter(report.split('/').skip(2));
        let value = only_draw(&capture, parts[0]).vertices[0].attributes.values().next().unwrap();
        assert_eq!(value.bits.len(), 4);
        // A driver may multiply by a rounded reciprocal where the recorder divides.
        let slack = u32::from(value.scalar == Scalar::Float && parts[0].contains("norm"));
        for (recorded, read) in value.bits.iter().zip(&parts[1..]) {
            assert!(
                recorded.abs_diff(read.parse().unwrap()) <= slack,
                "{report}: {:?}",
                value.bits
            );
        }
    }
}

/// Asserts that the samples of `crowd` have the few points on the screen, and others from all over.
fn assert_crowd_is_sampled(capture: &Capture) {
    for program in ["vertices", "instances"] {
        let sample = &only_draw(capture, program).vertices;
        let numbers = Vec::from_iter(sample.iter().map(|vertex| vertex.vertex + vertex.instance));
        assert!((70_001..=70_009).all(|shown| numbers.contains(&shown)), "{program}: {numbers:?}");
        assert!((0..10).all(|tenth| numbers.iter().any(|number| number / 10_000 == tenth)));
        assert_eq!(numbers.len(), 64);
    }
}
