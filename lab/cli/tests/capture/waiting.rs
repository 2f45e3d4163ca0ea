//! When a page is recorded, where its draws may come from, and how it can fail.

use std::net::TcpListener;

use fp64_lab_capture::Capture;

use crate::support::{Project, Ran, Response, Server};
use crate::{POINT, capture, html, only_draw, scripts, serving};

fn place(capture: &Capture) -> String {
    only_draw(capture, "point").uniforms["x"].to_string()
}

#[track_caller]
fn failure(script: &str, options: &str) -> Ran {
    let project = Project::empty();
    let ran = project.expect(2, &format!("capture {} -o out {options}", serving(script).url("")));
    assert!(!project.path("out").exists());
    ran
}

#[test]
fn only_the_last_frame_after_the_snippet_is_kept() {
    let page = serving(&format!(
        "{POINT} let x = 1; globalThis.move = to => x = to; setInterval(() => draw(x), 16)"
    ));
    assert_eq!(place(&capture(&page.url(""), "--run 'await 0; move(0.25)'")), "float 0.25");
}

#[test]
fn an_earlier_frame_is_kept_until_it_is_cleared() {
    let pause = "await new Promise(resolve => setTimeout(resolve, 50));";
    let page =
        serving(&format!("{POINT} {pause} draw(1); {pause} draw(2, false); globalThis.ok = 1"));
    let draws = capture(&page.url(""), "--wait-for ok").draws;
    let places = Vec::from_iter(draws.iter().map(|draw| draw.uniforms["x"].to_string()));
    assert_eq!(places, ["float 1", "float 2"]);
}

#[test]
fn a_snippet_that_moves_nothing_is_pointed_out() {
    let missing = capture(&serving(POINT).url(""), "--run 0 --wait 0").missing;
    assert_eq!(missing, ["The page drew nothing after --run, so the draws are from before it"]);
}

#[test]
fn a_late_draw_is_waited_for_by_an_expression_or_a_time() {
    let late = "setTimeout(() => { draw(0.5); globalThis.app = { isReady: true } }, 2500)";
    let page = serving(&format!("alert('hello'); {POINT} {late}")).url("");
    assert_eq!(place(&capture(&page, "--wait-for app.isReady")), "float 0.5");
    assert_eq!(place(&capture(&page, "--wait-for draw --wait 3")), "float 0.5");
}

#[test]
fn a_page_is_not_quiet_while_its_worker_is_at_work() {
    let work = "for (const end = Date.now() + 5000; Date.now() < end;); postMessage(0.75)";
    let worker = format!("new Worker(URL.createObjectURL(new Blob(['{work}'])))");
    let page = serving(&format!("{POINT} {worker}.onmessage = event => draw(event.data)"));
    assert_eq!(place(&capture(&page.url(""), "")), "float 0.75");
}

#[test]
fn frames_and_workers_are_recorded_too() {
    let drawing = |label| format!("(await import('/common.js')).point('{label}')");
    let site = move |path: &str| match path {
        "/near" => Response::File(html(&drawing("near")).into()),
        "/far" => Response::File(
            html(&format!("{}; new Worker('/worker.js', {{ type: 'module' }})", drawing("far")))
                .into(),
        ),
        "/worker.js" => Response::File(drawing("worker").into()),
        // Under another name the server is another site, which gets a process of its own.
        "/" => Response::File(
            html(
                "for (const src of ['/near', `//localhost:${location.port}/far`]) {
                    document.body.append(Object.assign(document.createElement('iframe'), { src }));
                  }",
            )
            .into(),
        ),
        _ => scripts(path),
    };
    let server = Server::start(site);
    let capture = capture(
        &server.url(""),
        &format!("--allow {}", server.host.replace("127.0.0.1", "localhost")),
    );
    let programs = Vec::from_iter(capture.draws.iter().map(|draw| &draw.program));
    assert_eq!(programs, ["far", "near", "worker"]);
}

#[test]
fn the_page_is_told_the_gpus_name_that_is_given() {
    let script = "const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
        const name = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
        const { vendor } = (await navigator.gpu.requestAdapter()).info;
        (await import('/common.js')).point(`${name}-${vendor}`.replace(/\\W/g, '-'))";
    assert_eq!(
        capture(&serving(script).url(""), "--gpu 'Apple M1'").programs[0].name,
        "apple-m1-apple"
    );
}

#[test]
fn a_page_that_throws_is_an_error_unless_that_is_ignored() {
    let script =
        format!("{POINT} await fetch('/tiles.json?key=hunter2'); throw new RangeError('no tiles')");
    let ran = failure(&script, "");
    ran.says("RangeError: no tiles")
        .says("--ignore-errors")
        .says("did not get")
        .says("/tiles.json");
    assert!(!ran.err.contains("hunter2"));
    assert_eq!(place(&capture(&serving(&script).url(""), "--ignore-errors")), "float 0");
}

#[test]
fn a_page_that_draws_nothing_is_an_error() {
    failure("new OffscreenCanvas(1, 1).getContext('webgl2')", "").says("drew nothing");
}

#[test]
fn a_page_that_hangs_is_an_error() {
    failure(&format!("{POINT} for (;;);"), "--timeout 3").says("gave up after 3s");
}

#[test]
fn a_snippet_or_a_condition_that_fails_is_an_error() {
    failure(POINT, "--run 'camera.move()'").says("--run threw `ReferenceError: camera");
    failure(POINT, "--wait-for 'a b'").says("--wait-for threw `SyntaxError");
}

#[test]
fn a_page_that_does_not_load_is_an_error() {
    let project = Project::empty();
    let absent = Server::start(|_| Response::NotFound).url("map");
    project.expect(2, &format!("capture {absent} -o out")).says("status 404");
    let hanging_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = hanging_up.local_addr().unwrap();
    std::thread::spawn(move || hanging_up.incoming().for_each(drop));
    project.expect(2, &format!("capture http://{address}/ -o out")).says("cannot open");
}

#[test]
fn a_worker_that_closed_and_a_program_that_was_refused_are_named() {
    let worker =
        "import(location.origin + '/common.js').then(it => postMessage(it.point('gone').length))";
    let script = format!(
        "const worker = new Worker(URL.createObjectURL(new Blob([`{worker}`])));
         await new Promise(resolve => worker.onmessage = resolve);
         worker.terminate();
         const {{ context, use }} = await import('/common.js');
         try {{ use(context(), 'wrong', 'not a shader') }} catch {{}}
         {POINT}"
    );
    let capture = capture(&serving(&script).url(""), "");
    assert_eq!(Vec::from_iter(capture.shaders.keys()), ["point.frag", "point.vert"]);
    let [closed, refused] = &capture.missing[..] else { panic!("{:?}", capture.missing) };
    assert!(closed.contains("was closed") && refused.contains("WebGL refused"));
}
