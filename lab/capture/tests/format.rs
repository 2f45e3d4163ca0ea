//! Reading and writing a capture's folder.

#![cfg(test)]

use std::fs;
use std::path::Path;

use fp64_lab_capture::{
    Api, Capture, CaptureError, Draw, Entry, MANIFEST, MAX_BYTES, Program, Scalar, Texels, Texture,
    Value, Vertex, Viewport, Words,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A capture of one draw, whose vertex shader is `NAME.vert`.
fn example(name: &str) -> Capture {
    let file = format!("{name}.vert");
    let entry = Entry { file: file.clone(), entry_point: "main".into(), overrides: [].into() };
    let vertex = |vertex: u32| Vertex {
        vertex,
        instance: 0,
        attributes: [("at".into(), format!("vec2 {vertex} 0.5").parse().unwrap())].into(),
    };
    let draw = Draw {
        program: "map".into(),
        viewport: Viewport { x: 0.0, y: 0.0, width: 8.0, height: 8.0 },
        uniforms: [("view.turn".into(), "mat2 1 2 3 -inf".parse().unwrap())].into(),
        textures: [("fence".into(), 0)].into(),
        vertices: (0..1000).map(vertex).collect(),
        ..Draw::default()
    };
    let (api, vertex) = (Api::Webgl2, Some(entry));
    Capture {
        programs: vec![Program { name: "map".into(), api, vertex, fragment: None, compute: None }],
        draws: vec![draw],
        textures: vec![Texture {
            size: [1; 3],
            texels: Texels::Rgba8unorm,
            words: Words(vec![0xff00]),
        }],
        shaders: [(file, "void main() {}\r\n".into())].into(),
        ..Capture::default()
    }
}

fn names(folder: &Path) -> Vec<String> {
    let names =
        folder.read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names);
    names.sort();
    names
}

/// Why the example is refused once some text of its manifest is replaced.
fn refusal(old: &str, new: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    example("map").write(folder.path()).unwrap();
    let manifest = folder.path().join(MANIFEST);
    let edited = fs::read_to_string(&manifest).unwrap().replacen(old, new, 1);
    fs::write(&manifest, &edited).unwrap();
    assert!(example("map").write(folder.path()).is_err());
    assert_eq!(fs::read_to_string(&manifest).unwrap(), edited);
    Capture::read(folder.path()).unwrap_err().to_string()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_text_of_a_value_keeps_every_bit(
        scalar in prop::sample::select(&[Scalar::Float, Scalar::Int, Scalar::Uint]),
        bits: u32,
    ) {
        // The same fraction as a subnormal number, and as a NaN or an infinity.
        let bits = vec![bits, bits & 0x807f_ffff, bits | 0x7f80_0000, bits & 0xff80_0000];
        let value = Value { scalar, columns: 1, bits };
        prop_assert_eq!(value.to_string().parse(), Ok(value));
    }
}

#[test]
fn a_capture_reads_back_as_it_was_written_with_a_line_for_each_vertex() {
    let folder = tempfile::tempdir().unwrap();
    example("map").write(folder.path()).unwrap();
    assert_eq!(Capture::read(folder.path()).unwrap(), example("map"));
    let line = r#"        {"vertex": 7, "instance": 0, "attributes": {"at": "vec2 7 0.5"}},"#;
    assert!(fs::read_to_string(folder.path().join(MANIFEST)).unwrap().lines().any(|it| it == line));
}

#[test]
fn samples_name_each_scalar_and_spread_over_the_vertices() {
    let rows = example("map").samples("map.vert");
    let last = &rows[255];
    assert_eq!((rows.len(), last["at.x"], last["gl_VertexID"]), (256, 996.0, 996.0));
    assert_eq!([last["view.turn[1].x"], last["view.turn[1].y"]], [3.0, f64::NEG_INFINITY]);
    assert_eq!([last["fence.x"], last["fence.y"]], [0.0, 1.0]);
}

#[test]
fn a_manifest_that_is_newer_or_wrong_is_refused_and_never_overwritten() {
    for (old, new, message) in [
        ("\"format\": 1", "\"format\": 2", "has format 2, and this fp64-lab reads up to 1"),
        ("map.vert", "../map.vert", "not a plain name"),
        ("map.vert", "/map.vert", "not a plain name"),
        ("map.vert", "capture.json", "not a plain name"),
        ("\"program\": \"map\"", "\"program\": \"other\"", "no program that draws"),
        ("\"fence\": 0", "\"fence\": 1", "a texture that is not listed"),
        ("\"uniforms\"", "\"uniform\"", "unknown field `uniform`"),
        ("\"page\"", "\"mising\": [], \"page\"", "unknown field `mising`"),
        ("ff00", "ff00 1", "do not match its size"),
        ("mat2 1 2", "mat2 1", "is not a value"),
        ("\"width\": 8.0", "\"width\": 0", "viewport of draw 0 is empty"),
        ("{", "", "not a valid capture"),
    ] {
        let refusal = refusal(old, new);
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_not_followed() {
    let folder = tempfile::tempdir().unwrap();
    let (capture, secret) = (folder.path().join("capture"), folder.path().join("secret"));
    example("map").write(&capture).unwrap();
    fs::rename(capture.join("map.vert"), &secret).unwrap();
    std::os::unix::fs::symlink(&secret, capture.join("map.vert")).unwrap();
    assert!(Capture::read(&capture).unwrap_err().to_string().contains("not a plain file"));
}

#[test]
fn a_new_capture_removes_the_old_ones_files_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    example("old").write(folder.path()).unwrap();
    fs::write(folder.path().join("mine.vert"), "mine").unwrap();
    assert!(matches!(example("mine").write(folder.path()), Err(CaptureError::InTheWay(_))));
    example("new").write(folder.path()).unwrap();
    assert_eq!(names(folder.path()), [MANIFEST, "mine.vert", "new.vert"]);
}

#[test]
fn a_capture_past_the_limit_is_neither_written_nor_read() {
    let folder = tempfile::tempdir().unwrap();
    example("map").write(folder.path()).unwrap();
    let large =
        Capture { shaders: [("map.vert".into(), " ".repeat(MAX_BYTES))].into(), ..example("map") };
    assert!(matches!(large.write(folder.path()), Err(CaptureError::TooLarge(_))));
    assert_eq!(Capture::read(folder.path()).unwrap(), example("map"));
    fs::write(folder.path().join("map.vert"), &large.shaders["map.vert"]).unwrap();
    assert!(matches!(Capture::read(folder.path()), Err(CaptureError::TooLarge(_))));
}
