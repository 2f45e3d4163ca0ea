//! The probes of the elementary functions catch planted faults, and keep to a flavor's claims.

use regex::{Captures, Regex};
use serde_json::Value;

use crate::support::{Project, rows};

const GEODESY: &str = "--probe web-mercator --probe web-mercator-inverse --probe earth-centred";

/// `fenced` as a user's flavors, with its own claims.
struct Copies {
    project: Project,
    library: String,
    config: String,
}

impl Copies {
    fn new() -> Self {
        let project = Project::empty();
        let library = project.expect(0, "emit fenced").out;
        let mut copies = Self { project, library: library.clone(), config: String::new() };
        copies.add("sound", &library);
        copies
    }

    fn add(&mut self, name: &str, source: &str) {
        let spec = &fp64_lab_flavors::built_in().unwrap()["fenced"];
        self.project.write(&format!("{name}.wgsl"), source);
        self.config += &format!("[flavors.{name}]\nsource = '{name}.wgsl'\nrange = [0, 3.4e38]\n");
        let ops = spec.ops.iter().map(|(op, function)| format!("ops.{op} = '{function}'\n"));
        let bits = spec.bits.iter().map(|(op, bits)| format!("bits.{op} = {bits}\n"));
        let domains = spec.domain.iter().map(|(op, domain)| format!("domain.{op} = {domain}\n"));
        self.config.extend(ops.chain(bits).chain(domains));
        self.project.write("fp64-lab.toml", &self.config);
    }

    /// Adds a copy in which the number that `pattern` captures second is changed.
    fn with_number(&mut self, name: &str, pattern: &str, change: fn(i64) -> i64) {
        let edit = |found: &Captures| format!("{}{}", &found[1], change(found[2].parse().unwrap()));
        let edited = Regex::new(pattern).unwrap().replace(&self.library, edit).into_owned();
        assert_ne!(edited, self.library, "nothing matches {pattern}");
        self.add(name, &edited);
    }

    /// Adds a copy in which a function of `a`, and perhaps `b`, returns `result`. That may call
    /// the original as `sound`.
    fn with_result(&mut self, name: &str, function: &str, result: &str) {
        let types = match function {
            "pow" | "atan2" => "(a: vec2f, b: vec2f) -> vec2f",
            "sincos" => "(a: vec2f) -> vec4f",
            _ => "(a: vec2f) -> vec2f",
        };
        let rest = self.library.replace(&format!("fn {function}_fp64("), "fn sound(");
        self.add(name, &format!("{rest}\nfn {function}_fp64{types} {{ return {result}; }}"));
    }

    /// The verdict of each flavor and probe.
    fn verdicts(&self, probes: &str) -> impl Fn(&str, &str) -> String + use<> {
        let results = self.project.json(1, &format!("probe --runner strict {probes}"));
        assert!(!rows(&results["cells"], &[("flavor", "sound")]).is_empty());
        move |flavor, probe| {
            assert_eq!(cell(&results, "sound", probe)["verdict"], "pass", "{probe}");
            cell(&results, flavor, probe)["verdict"].as_str().unwrap().to_owned()
        }
    }
}

fn cell<'a>(results: &'a Value, flavor: &str, probe: &str) -> &'a Value {
    rows(&results["cells"], &[("flavor", flavor), ("probe", probe)])[0]
}

#[test]
fn a_coefficient_that_is_wrong_in_its_42nd_bit_is_caught() {
    let series = [
        ("exp", &["exp", "pow"][..]),
        ("log", &["log", "pow"]),
        ("sine_or_cosine", &["sin", "cos"]),
        ("cotangent", &["tan"]),
        ("arcsine", &["asin", "acos"]),
        ("arctangent", &["atan2"]),
    ];
    let mut copies = Copies::new();
    for (name, ops) in series {
        let low_limb = format!(r"(?s)(fn fp64_{name}_series\(.*?let p1 = .*?vec2i\(-?\d+, )(\d+)");
        copies.with_number(ops[0], &low_limb, |limb| limb ^ 1 << 14);
    }
    let verdict = copies.verdicts("--probe function");
    for (_, ops) in series {
        for op in ops {
            assert_eq!(verdict(ops[0], &format!("op-{op}")), "fail", "{op}");
        }
    }
}

#[test]
fn a_dropped_word_of_pi_is_caught_only_near_its_multiples() {
    let mut copies = Copies::new();
    copies.with_number("short", r"(HALF_PI_REST = vec3i\(\d+, )(\d+)", |_| 0);
    let verdict = copies.verdicts("--probe function");
    for op in ["sin", "cos", "tan"] {
        assert_eq!(verdict("short", &format!("op-{op}")), "pass", "{op}");
        assert_eq!(verdict("short", &format!("hard-{op}")), "fail", "{op}");
    }
    assert_eq!(verdict("short", "sincos"), "fail");
}

#[test]
fn the_usual_mistakes_are_caught() {
    let faults = [
        // A wrong quadrant, a wrong half of an axis, and a length that overflows.
        ("op-atan2", "select(sound(a, b), sound(-a, -b), a.x < 0 && b.x < 0)"),
        ("hard-atan2", "select(sound(a, b), vec2f(), a.x == 0)"),
        ("hard-atan2", "sound(mul_fp64(a, b), mul_fp64(b, abs_fp64(b)))"),
        ("op-sin", "sound(abs_fp64(a))"),
        ("sincos", "sound(a).zwxy"),
        ("sincos", "vec4f(sound(a).xyz, 0)"),
        // Accurate beside 1, and not beside a small result.
        ("hard-log", "sub_fp64(sum_fp64(sound(a), vec2f(0.3, 1e-9)), vec2f(0.3, 1e-9))"),
        ("hard-acos", "sub_fp64(atan2_fp64(vec2f(1, 0), vec2f()), asin_fp64(a))"),
        ("hard-asin", "sound(select(a, vec2f(a.x, 0), abs(a.x) == 1))"),
        ("hard-pow", "exp_fp64(mul_fp64(b, log_fp64(a)))"),
        // An end of the range that comes early.
        ("hard-exp", "sound(min_fp64(a, vec2f(88.7, 0)))"),
        ("hard-exp", "select(sound(a), vec2f(), a.x < -88)"),
        ("hard-exp", "sound(select(a, vec2f(), a.x < -1e9))"),
        ("hard-cos", "sound(min_fp64(a, vec2f(1048575, 0)))"),
        ("op-radians", "mul_fp64(a, vec2f(0.017453292, 0))"),
        ("op-degrees", "sound(vec2f(a.x, 0))"),
    ];
    let mut copies = Copies::new();
    for (index, (probe, result)) in faults.iter().enumerate() {
        copies.with_result(&format!("fault{index}"), probe.rsplit('-').next().unwrap(), result);
    }
    let verdict = copies.verdicts("--probe function");
    for (index, (probe, result)) in faults.iter().enumerate() {
        assert_eq!(verdict(&format!("fault{index}"), probe), "fail", "{result}");
    }
}

#[test]
fn the_conversions_give_their_errors_in_metres() {
    let mut copies = Copies::new();
    for function in ["tan", "exp", "cos"] {
        copies.with_result(function, function, "sound(vec2f(a.x, 0))");
    }
    let results = copies.project.json(1, &format!("probe --runner strict {GEODESY}"));
    let metres = |cell: &Value| -> f64 {
        let message = cell["message"].as_str().unwrap();
        message.strip_suffix(" m").unwrap().rsplit(' ').next().unwrap().parse().unwrap()
    };
    for (faulty, probe) in
        [("tan", "web-mercator"), ("exp", "web-mercator-inverse"), ("cos", "earth-centred")]
    {
        let [sound, faulty] = ["sound", faulty].map(|flavor| cell(&results, flavor, probe));
        assert!(sound["verdict"] == "pass" && metres(sound) < 1e-6, "{sound}");
        assert!(sound["bits"].as_f64().unwrap() > 44.0, "{sound}");
        assert!(faulty["verdict"] == "fail" && (0.05..10.0).contains(&metres(faulty)), "{faulty}");
    }
}

/// A project whose flavor is `fenced` with only a sine, and with these further keys.
fn only_sine(keys: &str) -> Project {
    let project = Project::empty();
    project.write("mine.wgsl", &project.expect(0, "emit fenced").out);
    declare(&project, keys);
    project
}

fn declare(project: &Project, keys: &str) {
    let table = "[flavors.mine]\nsource = 'mine.wgsl'\nops.add = 'sum_fp64'\nops.sin = 'sin_fp64'";
    project.write("fp64-lab.toml", &format!("{table}\n{keys}\n"));
}

#[test]
fn a_claim_covers_its_domain_and_nothing_else() {
    let project = only_sine("domain.sin = [-4, 4]");
    let results = project.json(0, &format!("probe --runner strict --probe function {GEODESY}"));
    assert_eq!(cell(&results, "mine", "op-sin")["judged"], 512);
    for probe in ["op-cos", "hard-exp", "sincos", "earth-centred"] {
        assert_eq!(cell(&results, "mine", probe)["cause"], "not-covered");
    }
    for (angle, verdict) in [("4", "pass"), ("5", "skipped")] {
        let answer = project.json(0, &format!("eval sin(a) a={angle} --runner strict"));
        rows(&answer["results"], &[("flavor", "mine"), ("verdict", verdict)]);
    }
    for (keys, remark) in [("domain.sin = [-4, 3e6]", "hard-sin"), ("", "with no domain.sin")] {
        declare(&project, keys);
        project.expect(1, "probe --runner strict --probe hard-sin").says(remark);
    }
}

#[test]
fn a_claim_that_cannot_be_tested_is_refused() {
    let project = only_sine("");
    for (keys, refusal) in [
        ("domain.sin = [1e39, 1e40]", "leaves nothing to test"),
        ("domain.sin = [10, 20]\nrange = [0, 5]", "leaves nothing to test"),
        ("absolute.sin = 0.5", "leaves nothing to test"),
        ("absolute.sin = -1e-9", "give an error"),
        ("absolute.sin = nan", "give an error"),
        ("domain.sin = [4, -4]", "the least first"),
        ("domain.sin = [nan, 4]", "the least first"),
        ("domain.sin = [[0, 1], [0, 1]]", "has one operand"),
        ("domain.sin = 4", "expected [least, greatest]"),
        ("domain.cos = [0, 1]", "add ops.cos"),
        ("absolute.add = 1e-9", "only functions"),
    ] {
        declare(&project, keys);
        project.expect(2, "probe --runner strict --probe op-sin").says(refusal);
    }
}
