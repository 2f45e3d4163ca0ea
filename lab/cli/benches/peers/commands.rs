//! Whole processes of the real binary.

use std::process::Command;

use fp64_lab_flavors::{BUILT_IN_ROOT, Flavor, built_in};
use fp64_lab_kernel::Stage;

use crate::support::{LIBRARY, Project};
use crate::timing::{compare, finish, median, show, succeed};

const OPS: &str = "ops = { add = 'sum_fp64', sub = 'sub_fp64', mul = 'mul_fp64', div = 'div_fp64', sqrt = 'sqrt_fp64' }";
/// The flavors that every back end can express, and that need no uniform set.
const PORTABLE: [&str; 5] = ["naive", "fma", "hybrid", "integer", "fenced"];

/// What a script would do for one flavor: four translations, three validations, four comparisons.
const PEER_SCRIPT: &str = r#"set -e
for out in metal hlsl spv comp; do
  naga --compact --shader-model 51 --metal-version 3.2 --profile core450 --entry-point lab_compute "$1.wgsl" "$1.$out"
  cmp -s "$1.$out" "$1.$out.kept" || cp "$1.$out" "$1.$out.kept"
done
spirv-val "$1.spv"
glslangValidator -Od -V --amb -D -S comp -e lab_compute -o /dev/null "$1.hlsl"
glslangValidator -Od -V --amb -o /dev/null "$1.comp"
"#;

/// The binary with a cache of the project's own.
fn cached(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(arguments);
    command.env_remove("FP64_LAB_NO_CACHE").env("FP64_LAB_CACHE", project.path("cache"));
    command
}

/// A project with `count` flavors of the user's own, pasted from the built-in ones in turn.
pub fn pasted_flavors(count: usize) -> Project {
    let project = Project::empty();
    let libraries = PORTABLE.map(|name| project.expect(0, &format!("emit {name}")).out);
    let mut config = String::new();
    for (number, library) in (0..count).zip(libraries.iter().cycle()) {
        project.write(&format!("own{number}.wgsl"), &format!("{library}\nconst OWN = {number};"));
        config += &format!(
            "[flavors.own{number}]\nsource = 'own{number}.wgsl'\nbits = {{ div = 42, sqrt = 42 }}\n{OPS}\n"
        );
    }
    project.write("fp64-lab.toml", &config);
    project
}

pub fn snapshots() {
    let specs = built_in().unwrap();
    let load = |name: &str, spec| Flavor::load(name, spec, &BUILT_IN_ROOT).unwrap();
    // naga writes no MSL for a device's own doubles, which would stop the script.
    let flavors = specs.iter().map(|(name, spec)| load(name, spec.clone()));
    let flavors: Vec<Flavor> = flavors.filter(|flavor| !flavor.is_native()).collect();
    let named: String = flavors.iter().map(|flavor| format!(" --flavor {}", flavor.name)).collect();
    against_script("built-in", &Project::empty(), &format!("snapshot{named}"), &flavors);

    for count in [5, 50, 500] {
        let as_pasted = |name: &&str| {
            let mut spec = specs[*name].clone();
            spec.ops.retain(|op, _| OPS.contains(&format!(" {op} =")));
            spec.bits.clear();
            load(name, spec)
        };
        let flavors: Vec<Flavor> = PORTABLE.iter().cycle().take(count).map(as_pasted).collect();
        against_script("pasted", &pasted_flavors(count), "snapshot", &flavors);
    }
}

/// Times `arguments`, which check the snapshots of `flavors`, beside the script.
fn against_script(kind: &str, project: &Project, arguments: &str, flavors: &[Flavor]) {
    for (number, flavor) in flavors.iter().enumerate() {
        project.write(&format!("peer/{number}.wgsl"), &flavor.catalogue().wgsl(Stage::Compute));
    }
    project.write("peer/one.sh", PEER_SCRIPT);
    let (count, cores) = (flavors.len(), std::thread::available_parallelism().unwrap());
    let script = format!("seq 0 {} | xargs -n 1 -P {cores} sh one.sh", count - 1);
    let peer = median(3, || {
        succeed(Command::new("sh").args(["-c", &script]).current_dir(project.path("peer")))
    });
    succeed(&mut cached(project, &format!("{arguments} --accept")));
    let cold = median(5, || succeed(&mut project.command(arguments)));
    compare(&format!("snapshot, {count} {kind} flavors, no cache"), cold, peer);
    let warm = median(5, || succeed(&mut cached(project, arguments)));
    compare(&format!("snapshot, {count} {kind} flavors, unchanged"), warm, peer);
}

/// The peer is the first run.
pub fn rerun() {
    let run =
        "run --runner strict --runner fast-math --runner msl-llvm:fast-o2 --runner vulkan:compute";
    let project = pasted_flavors(10);
    let first = median(1, || finish(&mut cached(&project, run)));
    for (number, name) in PORTABLE.iter().enumerate() {
        let file = format!("own{number}.wgsl");
        project.write(&file, &(project.read(&file) + "\nconst EDITED = 1;"));
        let again = median(1, || finish(&mut cached(&project, run)));
        compare(&format!("run again, 1 of 10 flavors edited ({name})"), again, first);
    }
}

pub fn start_up() {
    let project = Project::empty();
    project.write("pair.wgsl", LIBRARY);
    project.write("large.wgsl", &project.expect(0, "emit integer").out);
    project.write("small.comp", "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n");
    let mut glslang = Command::new("glslangValidator");
    glslang.args(["-Od", "-V", "small.comp"]).current_dir(project.path(""));
    let peer = median(11, || succeed(&mut glslang));
    for arguments in [
        "eval 'a * b - a' a=1e8 b=1.000000005 --flavor fenced",
        "eval 'sqrt(a / b - a * a) + b' a=0.3 b=1.7",
        "call pair.wgsl two_sum 1e10 1e-10",
        "call large.wgsl div_fp64 1,0 3,0",
    ] {
        let ours =
            median(11, || succeed(&mut project.command(&format!("{arguments} --runner strict"))));
        compare(arguments, ours, peer);
    }
}

/// The commands with no peer, on one small library and then on luma.gl.
pub fn the_rest() {
    let small = (Project::with_library(), "mine", "mine.wgsl");
    for (project, flavor, file) in [small, (Project::with_luma(), "luma9", "luma.wgsl")] {
        project.write("luma.wgsl", &project.expect(0, &format!("emit {flavor}")).out);
        for arguments in [
            "snapshot --accept",
            "cost",
            "probe --runner strict",
            "run --runner strict --out out",
            "accept out/results.json",
            "report out/results.json",
            "diff out/results.json out/results.json",
            "merge out/results.json out/results.json -o merged.json",
            "audit",
            &format!("harden {file} -o hardened.wgsl"),
            &format!("emit {flavor} --backend hlsl"),
            "recommend --vendor nvidia",
            "page --probe directed",
            "runners --runner strict --runner vulkan",
        ] {
            show(
                &format!("{flavor}: {arguments:.50}"),
                median(3, || finish(&mut project.command(arguments))),
            );
        }
    }
}
