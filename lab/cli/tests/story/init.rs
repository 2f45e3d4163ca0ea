use fp64_lab_workflows::{FILES, Pin};

use crate::support::{CONFIG, LIBRARY, Project, repository, rows};

#[test]
fn lumas_typescript_is_found_with_its_modes_and_uniforms() {
    let project = Project::empty();
    let luma = repository().join("matrix/peers/node_modules/@luma.gl/shadertools/src");
    project.expect(0, &format!("init --library '{}'", luma.display()));
    let config: toml::Table = project.read("fp64-lab.toml").parse().unwrap();
    let flavor = &config["flavors"]["fp64-arithmetic"];
    for (op, function) in [("add", "sum_fp64"), ("mul", "mul_fp64"), ("sqrt", "sqrt_fp64")] {
        assert_eq!(flavor["ops"][op].as_str(), Some(function));
    }
    assert_eq!(flavor["uniforms"]["fp64arithmetic.SPLIT"].as_float(), Some(4097.0));
    for variant in ["", "-code-elimination-workaround", "-integer-arithmetic"] {
        let name = format!("fp64-arithmetic{variant}");
        let results =
            project.json(0, &format!("probe --runner strict --probe mul --flavor {name}"));
        rows(&results["cells"], &[("flavor", &name), ("verdict", "pass")]);
    }
}

#[test]
fn functions_in_a_file_of_their_own_are_found_with_their_domains() {
    let project = Project::empty();
    let luma =
        repository().join("matrix/peers/node_modules/@luma.gl/shaders/src/modules/math/fp64");
    for file in ["fp64-arithmetic-glsl.ts", "fp64-functions-glsl.ts"] {
        project.write(file, &std::fs::read_to_string(luma.join(file)).unwrap());
    }
    project.expect(0, "init").says("bits of 1 + |result| over [-1024.0, 1024.0]");
    let flavor = &table(&project, "flavors")["fp64-functions-glsl"];
    for op in ["exp", "log", "sin", "cos", "tan", "radians"] {
        assert_eq!(flavor["ops"][op].as_str(), Some(&*format!("{op}_fp64")));
    }
    let results = project.json(0, "probe --runner strict --probe function");
    rows(&results["cells"], &[("probe", "hard-sin"), ("verdict", "pass")]);
}

/// A sloppy sum and Dekker's product, under names that tell nothing, with a guard and a splitter.
const NAMELESS: &str = "\
uniform float p, q;
vec2 tidy(float s, float e) { float h = (s + e) * p; return vec2(h, e - (h - s)); }
vec2 halves(float x) { float c = q * x, h = c - (c - x); return vec2(h, x - h); }
vec2 mul(vec2 a, vec2 b) {
    float s = a.x + b.x, v = s - a.x;
    return tidy(s, ((a.x - (s - v)) + (b.x - v)) + a.y + b.y);
}
void second(vec2 a, vec2 b, out vec2 r) {
    vec2 x = halves(a.x), y = halves(b.x);
    float m = a.x * b.x, e = ((x.x * y.x - m) + x.x * y.y + x.y * y.x) + x.y * y.y;
    r = tidy(m, e + (a.x * b.y + a.y * b.x));
}
vec2 third(float spare, vec2 a, vec2 b) { return mul(a, -b * spare); }
vec2 add(vec2 a, vec2 b) { return a + b; }
vec2 complex(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
bool fourth(vec2 a, vec2 b) { return a.x > b.x || (a.x == b.x && a.y > b.y); }
";

#[test]
fn a_function_that_is_too_wrong_to_recognise_is_reported() {
    let project = Project::empty();
    let series = "vec2 ds_exp(vec2 a) { return mul(vec2(1.0, 0.0), a); }
        float fast_sin(float x) { return x; }";
    project.write("library.glsl", &format!("{NAMELESS}{series}"));
    let ran = project.expect(0, "init");
    ran.says("`ds_exp` does not compute exp");
    assert!(!ran.out.contains("fast_sin") && !project.read("fp64-lab.toml").contains("ds_exp"));
}

fn table(project: &Project, kind: &str) -> toml::Value {
    project.read("fp64-lab.toml").parse::<toml::Table>().unwrap()[kind].clone()
}

#[test]
fn a_library_is_found_by_what_it_computes() {
    let project = Project::empty();
    project.write("it's \"odd\".glsl", NAMELESS);
    project.expect(0, "init").says("Found add, sub, mul, gt in it's");
    let flavor = &table(&project, "flavors")["it-s-odd"];
    let expected = toml::toml! {
        ops = { add = "mul", sub = "third", mul = "second", gt = "fourth" }
        uniforms = { p = 1.0, q = 4097.0 }
        arguments = { spare = 1.0 }
        relative_to = "operands"
    };
    expected.iter().for_each(|(key, value)| assert_eq!(&flavor[key], value, "{key}"));
    assert!((43..48).contains(&flavor["bits"]["add"].as_integer().unwrap()), "{flavor}");
    let cells = |status, runner| project.json(status, &format!("probe --runner {runner}"));
    let strict = cells(0, "strict");
    let own = rows(&strict["cells"], &[("flavor", "it-s-odd")]);
    assert!(own.iter().all(|cell| cell["verdict"] != "fail"));
    rows(&strict["cells"], &[("flavor", "it-s-odd"), ("probe", "mandelbrot"), ("verdict", "pass")]);
    let run = project.json(1, "run --runner strict --runner fast-math --probe add");
    rows(&run["cells"], &[("flavor", "it-s-odd"), ("target", "fast-math"), ("verdict", "fail")]);
}

#[test]
fn a_layout_is_found_too_in_a_rust_string() {
    let project = Project::empty();
    let packed = "fn quick(s: vec2f, e: vec2f) -> vec4f { return vec4f(s + e, e - ((s + e) - s)); }
        fn go(a: vec4f, b: vec4f) -> vec4f {
            let s = a.xy + b.xy; let v = s - a.xy;
            return quick(s, ((a.xy - (s - v)) + (b.xy - v)) + a.zw + b.zw);
        }";
    project.write("src/packed.rs", &format!("const WGSL: &str = r#\"{packed}\"#;"));
    project.expect(0, "init").says("Found add in src/packed.rs (`WGSL`)");
    assert_eq!(table(&project, "flavors")["packed"]["layout"].as_str(), Some("hi-hi-lo-lo"));
}

#[test]
fn with_nothing_to_test_nothing_is_written_and_near_misses_are_told() {
    let project = Project::empty();
    project.write("move.wgsl", "fn add(a: vec2f, b: vec2f) -> vec2f { return a + b; }");
    project.write(".gitignore", "made/\n");
    for folder in ["node_modules/theirs", "target", "made"] {
        project.write(&format!("{folder}/fp64.wgsl"), LIBRARY);
    }
    project.write(
        "typo.wgsl",
        &LIBRARY
            .replace("return x;", "return y;")
            .replace("keep(a + b)", "a + b")
            .replace("keep(sum - a)", "sum - a"),
    );
    let rough =
        "vec2 sum(vec2 a, vec2 b) { float s = a.x + b.x; return vec2(s, b.x - (s - a.x)); }";
    project.write("rough.glsl", rough);
    project.write("part.frag", "void main() { gl_FragColor = tint; }");
    let ran = project.expect(2, "init");
    ran.says("found no library and no shader").says("typo.wgsl:9:").says("part.frag:1:");
    ran.says("rough.glsl: `sum` computes add, but keeps only 2");
    assert!(!ran.err.contains("move.wgsl") && !ran.err.contains("fp64.wgsl"), "{}", ran.err);
    assert!(!project.path(".github").exists() && !project.path("fp64-lab.toml").exists());
    project.write("fp64-lab.toml", "runners = ['strict']");
    project.expect(2, "init").says("declares no flavor and no shader");
    assert!(!project.path(".github").exists());
}

#[test]
fn shaders_are_found_in_files_and_strings() {
    let project = Project::empty();
    let fragment = "@fragment fn main() -> @location(0) vec4f { return vec4f(half()); }";
    project.write(
        "shaders/parts/util.wgsl",
        "#define_import_path util\nfn half() -> f32 { return 0.5; }",
    );
    project.write("shaders/pass/grey.wgsl", &format!("#import util::half\n{fragment}"));
    project.write("shaders/point.vert", "attribute vec4 at;\nvoid main() { gl_Position = at; }");
    let red = "void main() { gl_FragColor = vec4(1.0); }";
    project.write("src/layer.ts", &format!("export const fs = `{red}`;\nexport const same = fs;"));
    project.write("src/made.js", &format!("export function make(x) {{ return `${{x}}{red}`; }}"));
    let answer = project.json(0, "init");
    let shaders = table(&project, "shaders");
    assert_eq!(Vec::from_iter(shaders.as_table().unwrap().keys()), ["grey", "layer", "point"]);
    assert_eq!(shaders["grey"]["include"][0].as_str(), Some("shaders"));
    rows(&answer["near_misses"], &[("source", "src/made.js"), ("kind", "shader")]);
    project.expect(0, "snapshot");
    project.edit("shaders/parts/util.wgsl", "0.5", "0.25");
    project.expect(1, "snapshot");
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::with_library();
    let theirs = [FILES[2].0, Pin::PATH];
    theirs.iter().for_each(|path| project.write(path, "mine"));
    let answer = project.json(0, "init");
    assert_eq!(answer["written"].as_array().unwrap().len(), FILES.len() - 1);
    assert!(theirs.iter().all(|path| project.read(path) == "mine"));
    assert_eq!(project.read("fp64-lab.toml"), CONFIG);
    assert!(project.json(0, "init")["written"].as_array().unwrap().is_empty());
    // That configuration lists no jobs, so it gets the usual ones. None builds naga.
    let plan = project.json(0, "ci plan");
    let ids: Vec<_> = plan["jobs"].as_array().unwrap().iter().map(|job| &job["id"]).collect();
    assert_eq!(ids, ["macos", "ubuntu", "windows"]);
}

#[test]
fn a_pin_that_could_move_is_refused_before_anything_is_written() {
    let project = Project::empty();
    project.write("sums", "not a list");
    project.expect(2, "init --source file:///lab --revision main").says("is not a commit");
    project.expect(2, "init --release v0.1.0").says("is not an https address");
    project.expect(2, "init --release file:///lab --checksums sums").says("lists no fp64-lab");
    project.expect(2, "init --library sums").says("found no library in sums");
    assert!(!project.path(".github").exists() && !project.path("fp64-lab.toml").exists());
}

#[test]
fn the_jobs_for_a_glsl_library_have_devices_that_take_it() {
    let project = Project::empty();
    project.write("pairs.glsl", NAMELESS);
    project.expect(0, "init");
    let config: toml::Table = project.read("fp64-lab.toml").parse().unwrap();
    assert_eq!(Vec::from_iter(config["nightly"]["jobs"].as_table().unwrap().keys()), ["ubuntu"]);
    let device = config["pull_request"]["runners"].as_array().unwrap().last().unwrap();
    let probe = |runner: &str| format!("probe --probe add --runner {runner}");
    // Mesa breaks this library, which shows that it ran.
    project.expect(1, &probe(device.as_str().unwrap()));
    project.expect(2, &probe("vulkan")).says("GLSL");
}
