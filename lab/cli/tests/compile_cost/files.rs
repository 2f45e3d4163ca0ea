use crate::row;
use crate::support::{Project, rows};

const BACKENDS: [&str; 4] = ["msl", "hlsl", "spirv", "glsl"];

/// A shader that makes 2^`levels` calls of a function of one operation.
fn doubling(levels: u32) -> String {
    let level = |n| format!("fn up{n}(x: f32) -> f32 {{ return up{0}(up{0}(x)); }}\n", n - 1);
    format!(
        "fn up0(x: f32) -> f32 {{ return x * x; }}\n{}\
         @fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ return up{levels}(x); }}",
        (1..=levels).map(level).collect::<String>()
    )
}

#[test]
fn every_entry_point_gets_a_row_on_every_back_end() {
    let project = Project::empty();
    project.write("scene.wgsl", include_str!("scene.wgsl"));
    let plain = project.json(0, "cost scene.wgsl");
    let bright = project.json(0, "cost scene.wgsl --define BRIGHT");
    assert_eq!(plain["shaders"].as_array().unwrap().len(), 12);
    for backend in BACKENDS {
        for (name, stage) in [("corner", "vertex"), ("blur", "fragment"), ("tally", "compute")] {
            let found = row(&plain, name, backend);
            assert_eq!([&found["name"], &found["stage"]], ["scene.wgsl", stage]);
            assert_eq!(found["fxc_predicted_seconds"].is_f64(), backend == "hlsl");
            let size = |answer| row(answer, name, backend)["inlined_size"].as_u64().unwrap();
            assert_eq!(size(&bright) - size(&plain), u64::from(name == "blur"));
        }
        assert_eq!(row(&plain, "blur", backend)["loops"], 1);
    }
    project.expect(2, "cost scene.wgsl -D BRIHGT").says("did you mean `BRIGHT`");
    project.expect(0, "cost scene.wgsl -D UNHEARD").says("tests `UNHEARD`").says("override `gain`");
}

#[test]
fn what_a_back_end_cannot_express_says_why_and_the_rest_go_on() {
    let project = Project::empty();
    let shader = "enable wgpu_f64;
        @group(0) @binding(0) var<storage, read_write> data: array<f32>;
        @compute @workgroup_size(1) fn wide() { data[0] = f32(f64(data[1]) * f64(data[2])); }
        @compute @workgroup_size(1) fn long() { data[0] = f32(u64(data[1]) << 40u); }";
    project.write("wide.wgsl", shader);
    let answer = project.json(0, "cost wide.wgsl");
    let refused = row(&answer, "wide", "msl");
    assert!(refused["verdict"] == "unsupported" && refused["inlined_size"].is_null());
    assert!(refused["reason"].as_str().unwrap().to_lowercase().contains("float"), "{refused}");
    assert_eq!(row(&answer, "wide", "spirv")["verdict"], "ok");
    assert!(row(&answer, "long", "hlsl")["fxc_predicted_seconds"].is_null());
    project.expect(0, "cost wide.wgsl").says("unsupported").says("`long` needs DXC for `uint64_t`");

    project.edit("wide.wgsl", "u64(data[1]) << 40u", "f64(data[1]) * 3");
    project.expect(2, "cost wide.wgsl --backend msl").says("nothing was counted");
}

#[test]
fn a_trillion_inlined_calls_are_counted_exactly_and_fail() {
    let project = Project::empty();
    project.write("deep.wgsl", &doubling(40));
    let answer = project.json(1, "cost deep.wgsl --measure --repeat 1 --runner strict");
    for backend in BACKENDS {
        let found = row(&answer, "main", backend);
        assert_eq!(
            (&found["inlined_size"], &found["verdict"]),
            (&(1_u64 << 40).into(), &"over-budget".into())
        );
    }
    rows(&answer["timings"], &[("tool", "optimisers"), ("outcome", "missing")]);
    project.write("deep.wgsl", &doubling(70));
    project.expect(1, "cost deep.wgsl --out out").says(&u64::MAX.to_string());
}

#[test]
fn a_library_is_counted_by_function_and_blamed_by_the_scripts_line() {
    let project = Project::empty();
    let script = format!(
        "// Line 1.\nexport const code = `\n\
         fn step_on(x: ptr<function, f32>) {{ *x = {}; }}\n\
         fn walk(start: f32) -> f32 {{ var x = start;\n{}return x; }}`;",
        ["sin(*x)"; 30].join(" * "),
        "step_on(&x);\n".repeat(4),
    );
    project.write("walk.ts", &script);
    project.expect(2, "cost walk.ts").says("--export");
    let answer = project.json(0, "cost walk.ts --export code");
    for backend in BACKENDS {
        assert_eq!(row(&answer, "step_on", backend)["inlined_size"], 59);
        assert_eq!(row(&answer, "walk", backend)["inlined_size"], 4 * 59);
    }
    project.write("fp64-lab.toml", "[budget]\nslow_size = 100");
    let ran = project.expect(0, "cost walk.ts --export code --out out");
    ran.says("walk.ts:3: `step_on` makes 236 operations in 4 copies");
    ran.says("walk.ts:5: `walk` calls `step_on` 4 times");
    assert!(project.read("out/report.html").contains("walk.ts:5,6,7,8"));
    assert!(ran.out.lines().all(|line| line.len() <= 100), "{}", ran.out);
}

#[test]
fn bad_input_is_refused_by_name() {
    let project = Project::empty();
    project.write("bad.wgsl", "\nfn f() { let x = missing; }");
    project.write("empty.wgsl", "");
    project.expect(2, "cost bad.wgsl").says("bad.wgsl:2");
    project.expect(2, "cost empty.wgsl").says("empty.wgsl has no entry point");
    project.expect(2, "cost absent.wgsl").says("cannot read absent.wgsl");
    project.write("tests.wgsl", "#if A\n#endif\nfn f() {}");
    project.expect(2, "cost tests.wgsl -D A=b").says("`A`, whose value `b` is not a number");
    project.expect(2, "cost empty.wgsl --flavor naive").says("--flavor");
    project.expect(2, "cost --op dvi").says("`div`");
    project.write("fp64-lab.toml", "[budget]\nmax_fxc_seconds = nan");
    project.expect(2, "cost").says("seconds above 0");
}

#[test]
fn a_vast_local_array_is_judged_without_being_written_out() {
    let project = Project::empty();
    let shader = "@fragment fn main(@location(0) p: vec4f) -> @location(0) vec4f {
        var list: array<array<f32, 10000>, 10000>;
        list[u32(p.x)][u32(p.y)] = p.z;
        return vec4f(list[u32(p.z)][u32(p.w)]);
    }";
    project.write("vast.wgsl", shader);
    let answer = project.json(1, "cost vast.wgsl");
    assert_eq!(row(&answer, "main", "hlsl")["verdict"], "over-budget");
    assert!(row(&answer, "main", "glsl")["notes"].to_string().contains("too large to write out"));
}
