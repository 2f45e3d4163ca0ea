//! The `dxc` runner. `.ci/test` runs the ignored tests where DXC is beside `FP64_LAB_FXC`.

use crate::agreement::*;
use crate::fxc::assert_only_dawns_flags_keep_an_unguarded_error_term;
use crate::support::{Project, rows};

#[test]
fn a_wrong_path_is_named_with_the_remedy() {
    let eval = |paths| Project::empty().expect(2, &format!("eval a a=1 --runner dxc {paths}"));
    eval("--fxc other.dll --dxc absent.dll").says("there is no file absent.dll").says("--dxc");
    eval("--fxc other.dll").says("there is no file dxcompiler.dll");
}

#[test]
#[ignore = "needs DXC beside FXC"]
fn dxc_beside_fxc_deletes_an_unguarded_error_term_unless_it_has_dawns_flags() {
    assert_only_dawns_flags_keep_an_unguarded_error_term("dxc");
}

#[test]
#[ignore = "needs DXC beside FXC"]
fn dxc_beside_fxc_gives_stricts_bits_for_plain_code() {
    assert_integers_like_strict("dxc");
    assert_floats_like_strict("dxc:dawn");
    assert_resources_arrive("dxc");
}

#[test]
#[ignore = "needs DXC beside FXC"]
fn dxc_beside_fxc_runs_entry_points_of_every_stage() {
    let project = Project::empty();
    project.write("stages.wgsl", include_str!("stages.wgsl"));
    let answer = project.json(0, "check stages.wgsl --runner dxc");
    for function in ["search", "dispatched", "placed", "shaded"] {
        let passed = rows(&answer["checked"], &[("function", function), ("verdict", "pass")]);
        assert_eq!(passed.len(), 4, "{function}: {answer}");
    }
}
