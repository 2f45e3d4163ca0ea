//! Faults that are planted in a translator's output must show.

#![cfg(unix)]

use fp64_lab_translate::{Dialect, Shader};

use crate::support::rows;
use crate::with;

/// Keeps the WGSL that it is given, and answers with `answer` once there is one.
const TRANSLATOR: &str = "--command 'sh -c \"cp $0 asked.wgsl; cat answer\" {input}'";

#[test]
fn each_kind_of_fault_in_an_entry_point_is_a_difference() {
    for (entry_point, edits) in [
        (
            "add_up",
            &[
                ("GroupMemoryBarrierWithGroupSync();", ""),
                ("InterlockedMax", "InterlockedMin"),
                ("shared_sums[zero_index] = (uint)0;", ""),
            ][..],
        ),
        ("place", &[("0.5, 1.0)", "0.5001, 1.0)"), (": LOC0;", ": LOC2;")]),
        ("paint", &[("discard;", ""), ("ddx(", "ddy("), (".xyz", ".zyx")]),
    ] {
        let project = with(include_str!("stages.wgsl"));
        let line = format!(
            "check shader.wgsl --function {entry_point} --runner hlsl-glslang:fused {TRANSLATOR}"
        );
        project.expect(1, &line);
        let shader = Shader::parse(&project.read("asked.wgsl")).unwrap();
        let hlsl = shader.translate(entry_point, Dialect::Hlsl).unwrap().text().unwrap().to_owned();
        project.write("answer", &hlsl);
        rows(&project.json(0, &line)["checked"], &[("verdict", "pass")]);
        for (old, new) in edits {
            assert!(hlsl.contains(old), "no `{old}` in:\n{hlsl}");
            project.write("answer", &hlsl.replace(old, new));
            project.expect(1, &line);
        }
    }
}
