//! Each kind of advice, and what comes of taking it.

use serde_json::Value;

use crate::support::{Project, rows};

/// A shader, the advice that it must get, and the edits that take that advice.
struct Case {
    file: &'static str,
    shader: String,
    advice: &'static str,
    /// Part of the line that the advice must point at.
    line: &'static str,
    edits: Vec<(&'static str, &'static str)>,
}

/// A fragment shader with `body`, after a function of 30 operations.
fn wgsl(body: &str) -> String {
    let steps = "    v = sin(v) * v.yzwx + x;\n".repeat(10);
    format!("fn stir(x: vec4f) -> vec4f {{\n    var v = x;\n{steps}    return v;\n}}\n{body}",)
        .replace("ENTRY", "@fragment fn main(@location(0) p: vec4f) -> @location(0) vec4f")
}

fn savings() -> Vec<Case> {
    let blur = include_str!("mispredicted/streak-blur.wgsl").replace("k < 128", "k < 16");
    let plain = "#version 300 es\nprecision highp float;\nuniform int turns; in vec4 p; out vec4 v;
        void main() {
            v = p;
            for (int i = 0; i < 100; i++) { v = abs(v * v.yzwx + p) - p.wzyx; }
        }";
    let layers = "fn round_off(x: vec4f) -> vec4f { return stir(x * x); }
        fn sum(a: vec4f, b: vec4f) -> vec4f { return round_off(a + b); }
        fn product(a: vec4f, b: vec4f) -> vec4f { return round_off(a * b); }
        fn ratio(a: vec4f, b: vec4f) -> vec4f { return round_off(a / b); }
        ENTRY {
            let a = sum(ratio(product(p, p), p.yzwx), sum(p.zwxy, product(p.wzyx, p)));
            return ratio(a, p.xxyy) + product(p.zzww, a) + sum(a, p.yyxx);
        }";
    vec![
        Case {
            file: "blur.wgsl",
            shader: blur,
            advice: "keep-loop",
            line: "for (var k",
            edits: vec![
                ("textureSample(picture, smooth_sampler, ", "sharpest("),
                (
                    "fn tap(",
                    "fn sharpest(at: vec2f) -> vec4f {
                    return textureSampleLevel(picture, smooth_sampler, at, 0.0);
                }\nvar<private> width: f32;\nfn tap(",
                ),
                ("let width = fwidth(d);", ""),
                ("    if corner(at)", "    width = fwidth(at.x);\n    if corner(at)"),
            ],
        },
        Case {
            file: "parts.wgsl",
            shader: wgsl(
                "ENTRY {
                    var parts = p;
                    for (var i = 0; i < 16; i++) { parts[i & 3] = stir(p * f32(i) + parts[0]).x; }
                    return vec4f(parts[0], parts[1], parts[2], parts[3]);
                }",
            ),
            advice: "keep-loop",
            line: "for (var i",
            edits: vec![("var parts = p;", "var parts = array(p.x, p.y, p.z, p.w);")],
        },
        Case {
            file: "plain.frag",
            shader: plain.to_owned(),
            advice: "keep-loop",
            line: "for (int i",
            edits: vec![("i < 100", "i < turns")],
        },
        Case {
            file: "layers.wgsl",
            shader: wgsl(layers),
            advice: "shrink",
            line: "fn round_off",
            edits: vec![("stir(x * x)", "x")],
        },
        Case {
            file: "calls.wgsl",
            shader: wgsl(&format!(
                "ENTRY {{\nvar v = p;\n/*{{*/ {} /*}}*/\nreturn v;\n}}",
                "v = stir(v); ".repeat(12)
            )),
            advice: "call-in-loop",
            line: "v = stir(v);",
            edits: vec![
                ("/*{*/", "for (var i = 0; i < 12; i++) { v = stir(v); } /*"),
                ("/*}*/", "*/"),
            ],
        },
    ]
}

fn refusals() -> Vec<Case> {
    vec![
        Case {
            file: "discard.wgsl",
            shader: include_str!("mispredicted/last-discard.wgsl").to_owned(),
            advice: "refusal",
            line: "discard;",
            edits: vec![("discard;", "discard; return vec4f();")],
        },
        Case {
            file: "barrier.wgsl",
            shader: include_str!("mispredicted/early-exit-barrier.wgsl").to_owned(),
            advice: "refusal",
            line: "workgroupBarrier()",
            edits: vec![
                ("if job.failed != 0u { return; }", ""),
                ("workgroupBarrier();", "workgroupBarrier(); if job.failed != 0u { return; }"),
            ],
        },
    ]
}

impl Case {
    /// Its advice, and its HLSL's row before and after that is taken.
    fn take(&self, options: &str) -> [Value; 3] {
        let project = Project::empty();
        let row = || {
            let cost = format!("cost {} --backend hlsl --statistics none --format json", self.file);
            let output = project.command(&format!("{cost} {options}")).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            let answer: Value = serde_json::from_slice(&output.stdout).expect(&errors);
            answer["shaders"][0].clone()
        };
        project.write(self.file, &self.shader);
        let before = row();
        let advice = rows(&before["breakdown"]["advice"], &[("advice", self.advice)])[0].clone();
        let number = advice["location"]["line"].as_u64().unwrap() as usize;
        let line = self.shader.lines().nth(number - 1).unwrap();
        assert!(line.contains(self.line), "{}: {line}", self.file);
        self.edits.iter().for_each(|(old, new)| project.edit(self.file, old, new));
        [advice, before, row()]
    }
}

#[test]
fn taking_advice_leaves_about_the_size_that_it_promised() {
    for case in savings() {
        let [advice, before, after] = case.take("--predict");
        let [promised, before, after] =
            [&advice["after"], &before, &after].map(|it| it["inlined_size"].as_u64().unwrap());
        assert!(after * 3 < before, "{}: {before} to {after}", case.file);
        assert!(after.abs_diff(promised) <= 10 + promised / 5, "{}: {after}, {advice}", case.file);
    }
}

#[test]
fn curing_a_predicted_refusal_ends_it() {
    for case in refusals() {
        let [_, before, after] = case.take("--predict");
        assert_eq!([&before["verdict"], &after["verdict"]], ["over-budget", "ok"], "{}", case.file);
    }
}

#[test]
#[ignore = "needs FXC"]
fn taking_advice_leaves_fxc_a_third_of_the_instructions() {
    for case in savings() {
        let [_, before, after] = case.take("--time-limit 300");
        let [before, after] =
            [before, after].map(|row| row["measured"]["instructions"].as_u64().unwrap());
        assert!(after * 3 < before, "{}: {before} to {after}", case.file);
    }
}

#[test]
#[ignore = "needs FXC"]
fn fxc_compiles_what_was_cured() {
    for case in refusals() {
        let [advice, before, after] = case.take("");
        let said = before["measured"]["reason"].as_str().unwrap();
        assert!(said.contains(advice["code"].as_str().unwrap()), "{said}");
        assert_eq!(after["measured"]["outcome"], "compiled", "{}", case.file);
    }
}
