//! A translator with one wrong operator in one back end's output, which that back end must show.

use fp64_lab_kernel::{Code, Job, Kernel, Stage};
use fp64_lab_runners::{Task, Tools, Translator};
use fp64_lab_translate::Dialect;
use fp64_lab_upstream::External;

use crate::harness::{TIME_LIMIT, answer, kernel, runners, tools};
use crate::support::Project;

/// The first words of `OpFAdd` and `OpFSub`.
const SPIRV_ADD: u32 = 5 << 16 | 129;
const SPIRV_SUBTRACT: u32 = 5 << 16 | 131;

/// Dekker's fast twoSum.
fn sum_and_error() -> Kernel {
    let library = "fn error(big: f32, small: f32, sum: f32) -> f32 { return small - (sum - big); }";
    kernel(library, &["bitcast<u32>(x + y)", "bitcast<u32>(error(x, y, x + y))"])
}

/// Turns the subtraction that gives the error term into an addition.
fn corrupt(code: Code) -> Code {
    match code {
        Code::Text(text) => Code::Text(text.replacen("(small - ", "(small + ", 1)),
        Code::Words(mut words) => {
            *words.iter_mut().rfind(|word| **word == SPIRV_SUBTRACT).unwrap() = SPIRV_ADD;
            Code::Words(words)
        }
    }
}

/// Whether each of `selector`'s runners gets an exact sum from naga's code after `edit`.
fn exact(selector: &str, dialect: Dialect, edit: fn(Code) -> Code) -> Vec<bool> {
    let (kernel, operands) = (sum_and_error(), [1e8_f32, 12.5, 0.0]);
    let task = Task::new(Job::new(kernel.clone(), [[0]]));
    let bytes = match edit(task.translate(Stage::Compute, dialect).unwrap().code) {
        Code::Text(text) => text.into_bytes(),
        Code::Words(words) => words.into_iter().flat_map(u32::to_le_bytes).collect(),
    };
    let project = Project::empty();
    std::fs::write(project.path("code"), bytes).unwrap();
    let command = format!("sh -c 'cat \"$1\"' {{input}} '{}'", project.path("code").display());
    let translator = Translator::External(External::command(&command, TIME_LIMIT).unwrap());
    let runners = runners(&Tools { translator, ..tools() }, selector);
    let sums = runners.iter().map(|runner| {
        let words = answer(&**runner, &kernel, operands.map(f32::to_bits)).unwrap();
        words.into_iter().map(|word| f64::from(f32::from_bits(word))).sum::<f64>()
    });
    sums.map(|sum| sum == 100_000_012.5).collect()
}

fn assert_caught(selector: &str, dialect: Dialect) {
    assert!(!exact(selector, dialect, |code| code).contains(&false), "{selector} with no fault");
    assert!(!exact(selector, dialect, corrupt).contains(&true), "{selector} missed the fault");
}

#[test]
fn in_hlsl() {
    assert_caught("hlsl-glslang", Dialect::Hlsl);
}

#[test]
#[ignore = "needs FXC"]
fn in_hlsl_under_fxc() {
    assert_caught("fxc:dawn", Dialect::Hlsl);
}

#[test]
fn in_glsl() {
    assert_caught("glsl-glslang:desktop", Dialect::Glsl);
}

#[test]
fn in_spirv() {
    assert_caught("spirv-opt", Dialect::Spirv);
}
