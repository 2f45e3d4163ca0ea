//! `check --generate` beside a script that loops over `call`, and `reduce` beside C-Vise.

use std::process::Command;

use fp64_lab_call::Caller;
use fp64_lab_source::{Defines, Source};

use crate::support::Project;
use crate::timing::{compare, finish, median, processor_time, show, succeed};

const RUNNERS: &str = "--runner strict --runner msl-llvm:fast-o2 --runner hlsl-glslang:fused \
                       --runner glsl-glslang:desktop --runner spirv-opt --runner vulkan:compute \
                       --runner gl:compute";
const PROGRAMS: u32 = 240;
/// The script is slow enough that a share of the programs gives its rate.
const SCRIPTED_PROGRAMS: usize = 24;
/// `check` gives each program 64.
const SCRIPTED_INPUTS: usize = 8;

/// The arguments of a call of a program's `test`, unless `call` cannot make one.
fn arguments(wgsl: &str, input: usize) -> Option<String> {
    let mut caller = Caller::new(&Source::from_text("program", wgsl), &Defines::default()).ok()?;
    let parameters = caller.add("test").ok()?.parameters;
    let list = |words: &[_]| {
        Vec::from_iter((0..words.len()).map(|at| (input >> (at % 3) & 1).to_string()))
    };
    Some(Vec::from_iter(parameters.iter().map(|(_, words)| list(words).join(","))).join(" "))
}

pub fn generate() {
    let project = Project::empty();
    let programs = (0..).map(|number| fp64_lab_generate::program(1 << 32 | number));
    let callable = programs.filter(|wgsl| arguments(wgsl, 0).is_some()).take(SCRIPTED_PROGRAMS);
    let mut script = String::new();
    for (number, wgsl) in callable.enumerate() {
        project.write(&format!("{number}.wgsl"), &wgsl);
        for arguments in (0..SCRIPTED_INPUTS).filter_map(|input| arguments(&wgsl, input)) {
            script += &format!(
                "\"$0\" call {number}.wgsl test {arguments} --fill 1 {RUNNERS} >/dev/null\n"
            );
        }
    }
    let mut peer = Command::new("sh");
    peer.args(["-c", &script, env!("CARGO_BIN_EXE_fp64-lab")]).current_dir(project.path(""));
    let peer = median(1, || succeed(&mut peer)) / SCRIPTED_PROGRAMS as f64;
    let mut ours = project.command(&format!("check --generate {PROGRAMS} --seed 1 {RUNNERS}"));
    let ours = median(1, || finish(&mut ours)) / f64::from(PROGRAMS);
    compare("a generated program on seven runners", ours, peer);
    show(
        &format!("the script, for each of its {SCRIPTED_INPUTS} inputs"),
        peer / SCRIPTED_INPUTS as f64,
    );
}

pub fn reduce() {
    let project = Project::empty();
    let runner = "--runner glsl-glslang:desktop";
    let mut shaders = Vec::new();
    for number in 0.. {
        let wgsl = fp64_lab_generate::program(2 << 32 | number);
        project.write("shader.wgsl", &wgsl);
        let output =
            project.command(&format!("check shader.wgsl --function test {runner}")).output();
        if String::from_utf8_lossy(&output.unwrap().stdout).contains("gives a wrong value") {
            shaders.push((format!("generated program {number}"), wgsl));
        }
        if shaders.len() == 3 {
            break;
        }
    }
    let program = env!("CARGO_BIN_EXE_fp64-lab");
    let test =
        format!("'{program}' check shader.wgsl --function test {runner} | grep -q 'wrong value'");
    for (name, wgsl) in shaders {
        project.write("shader.wgsl", &wgsl);
        let line = format!("reduce shader.wgsl --function test {runner} --alone -o ours.wgsl");
        let ours = processor_time(&project.command(&line));
        let mut cvise = Command::new("cvise");
        cvise
            .args(["--not-c", "--tidy", "--commands", &test, "shader.wgsl"])
            .current_dir(project.path(""));
        compare(&format!("{name}: processor time"), ours, processor_time(&cvise));
        let [before, ours, peer] = [wgsl, project.read("ours.wgsl"), project.read("shader.wgsl")]
            .map(|text| fp64_lab_reduce::tokens(&text));
        println!("    {before} tokens become {ours}, and the peer's {peer}");
    }
}
