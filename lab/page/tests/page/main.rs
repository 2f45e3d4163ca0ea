//! Names for adapters, and the reading of raw results. The CLI's `browser` tests run the page.

#![cfg(test)]

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use fp64_lab_kernel::Stage;
use fp64_lab_page::{Adapter, Driver, Recording};
use serde_json::{Value, json};

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 \
                      (KHTML, like Gecko) Version/26.0 Mobile/15E148 Safari/604.1";

fn described(description: &str) -> Adapter {
    Adapter { description: description.to_owned(), ..Adapter::default() }
}

#[test]
fn variants_leave_versions_out_and_software_is_labelled() {
    let cases = [
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe", true),
        ("ANGLE (Mesa, llvmpipe (LLVM 20.1.2 256 bits), OpenGL ES 3.2)", "llvmpipe", true),
        ("ANGLE (Google, Vulkan 1.3.0 (SwiftShader Device), SwiftShader)", "swiftshader", true),
        ("ANGLE (Microsoft, Microsoft Basic Render Driver Direct3D11, D3D11)", "warp", true),
        ("ANGLE (Apple, ANGLE Metal Renderer: Apple M2, Unspecified Version)", "apple-m2", false),
        ("ANGLE (AMD, Radeon RX 6800 Direct3D11 vs_5_0 ps_5_0, D3D11)", "radeon-rx-6800", false),
        ("Adreno (TM) 740", "adreno", false),
        ("", "unnamed", false),
    ];
    for (description, label, software) in cases {
        let target = described(description).target("runner", Stage::Vertex, "naga");
        assert_eq!((target.variant, target.software), (Some(format!("{label}-vertex")), software));
    }
}

#[test]
fn a_fall_back_is_not_the_driver_that_was_asked_for() {
    let (bundled, mesa) = (described("SwiftShader Device (Subzero)"), described("llvmpipe"));
    assert!(Driver::SwiftShader.provides(&bundled) && Driver::System.provides(&mesa));
    assert!(!Driver::System.provides(&bundled) && !Driver::SwiftShader.provides(&mesa));
}

fn saved() -> Value {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    std::io::Write::write_all(&mut gzip, &[7; 16]).unwrap();
    json!({
        "page_format": 1,
        "lab_version": "0.1.0",
        "translator": "naga",
        "flavors": {},
        "probes": {},
        "started": "2026-03-04T05:06:07.089Z",
        "user_agent": IPHONE,
        "device_name": "../My <phone>",
        "targets": [{
            "api": "webgpu",
            "stage": "compute",
            "adapter": {
                "vendor": "apple", "architecture": "", "description": "", "driver": "", "software": false
            },
            "answers": { "job": { "Ok": 1 } },
        }],
        "blocks": [{ "length": 2, "base": null }, { "length": 2, "base": 0 }],
        "words": BASE64_STANDARD.encode(gzip.finish().unwrap()),
    })
}

#[test]
fn a_phone_is_named_by_its_user_its_browser_and_its_adapter() {
    let recording = Recording::parse(&saved().to_string()).unwrap().unwrap();
    let target = &recording.tracks[0].target;
    assert_eq!(target.id(), "browser-webgpu:my-phone-safari-apple-compute");
    assert_eq!((target.translator.as_str(), target.software), ("Safari 26.0", false));
    assert_eq!(recording.started, "2026-03-04T05:06:07Z");
}

#[test]
fn damaged_files_are_refused_with_a_reason() {
    let target = saved()["targets"][0].clone();
    let cases = [
        ("/page_format", json!(3), "format 3"),
        ("/started", json!("today"), "damaged"),
        ("/words", json!("not base64!"), "damaged"),
        ("/blocks/0/length", json!(3), "the length is wrong"),
        ("/blocks/0/length", json!(1), "the length is wrong"),
        ("/blocks/0/length", json!(u32::MAX), "more than 1 GiB"),
        ("/blocks/1/base", json!(1), "base does not fit"),
        ("/targets/0/answers/job/Ok", json!(2), "a block is missing"),
        ("/targets", json!([target, target]), "twice"),
    ];
    for (pointer, value, why) in cases {
        let mut file = saved();
        *file.pointer_mut(pointer).unwrap() = value;
        let error = Recording::parse(&file.to_string()).unwrap().err().unwrap().to_string();
        assert!(error.contains(why), "{pointer}: {error}");
    }
    assert!(Recording::parse(r#"{ "format_version": 1 }"#).is_none());
}
