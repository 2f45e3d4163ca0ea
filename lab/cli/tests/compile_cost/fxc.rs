use crate::row;
use crate::support::{Project, rows};

/// Entry points' names and bodies, with the error that FXC gives for each, if any.
const CASES: [(&str, &str, Option<&str>); 32] = [
    ("counted_write", "for (var i = 0; i < 4; i++) { v[i] = sin(v.x); }", None),
    ("called_write", "for (var i = 0; i < 4; i++) { put(&v, i); }", None),
    ("array_write", "var list: array<f32, 4>; list[u32(p.x)] = p.y; v.x = list[1];", None),
    ("open_write", "for (var i = 0; i < i32(p.x); i++) { v[i] = sin(v.x); }", Some("X3511")),
    ("lone_write", "v[u32(p.x)] = p.y;", Some("X3500")),
    ("column_write", "var m = mat2x4f(p, p); m[turns] = -p; v = m[0];", Some("X3500")),
    (
        "open_inside",
        "for (var i = 0; i < 4; i++) { for (var j = 0; j < turns; j++) { put(&v, i); } }",
        None,
    ),
    ("passed_index", "put(&v, i32(p.x));", Some("X3500")),
    ("relayed_index", "relay(&v, turns);", Some("X3500")),
    ("passed_constant", "relay(&v, 2);", None),
    ("passed_bound", "fill(&v, turns);", Some("X3511")),
    ("constant_bound", "fill(&v, 3);", None),
    ("private_index", "chosen = turns; put_chosen(&v);", Some("X3500")),
    ("private_bound", "limit(i32(p.x)); fill(&v, most);", Some("X3511")),
    ("private_constant", "fixed = 2; v[fixed] = p.y;", None),
    ("private_member", "state = State(turns, 2); v[state.fixed] = p.y;", None),
    ("returned_index", "v[last_turn()] = p.y;", Some("X3500")),
    ("returned_private", "chosen = turns; v[get_chosen()] = p.y;", Some("X3500")),
    ("returned_constant", "v.x = f32(next(turns)); v[next(1)] = p.y;", None),
    ("member_write", "var s: Row; s.a[turns] = p.y; v.x = s.a[1];", Some("X3500")),
    ("inner_member", "var s: array<Row, 2>; s[1].a[turns] = p.y; v.x = s[1].a[1];", None),
    ("members_member", "var s: Rows; s.all[turns].a[1] = p.y; v.x = s.all[1].a[1];", Some("X3500")),
    ("element_write", "var s: array<Row, 4>; s[turns].a[1] = p.y; v.x = s[1].a[1];", None),
    (
        "counted_member",
        "var s: Row; for (var i = 0; i < 4; i++) { s.a[i] = p[i]; } v.x = s.a[turns];",
        None,
    ),
    ("member_read", "var s = Row(array(p.x, p.y, p.z, p.w)); v.x = s.a[turns];", None),
    ("even_slopes", "for (var i = 0; i < turns; i++) { v = dpdx(v); }", None),
    ("few_slopes", "for (var i = 0; i < 9; i++) { v = dpdx(v); if v.x > 1 { break; } }", None),
    ("open_slopes", "for (var i = 0; i < i32(p.x); i++) { v = dpdx(v); }", Some("X3511")),
    ("deep", "nest64(p.x);", None),
    ("too_deep", "nest65(p.x);", Some("X3705")),
    ("large", "var list: array<f32, 400>; list[u32(p.x)] = p.y; v.x = list[turns];", None),
    (
        "too_large",
        "var list: array<f32, 4100>; list[u32(p.x)] = p.y; v.x = list[turns];",
        Some("X4505"),
    ),
];

fn project() -> Project {
    let mut shader = "@group(0) @binding(0) var<uniform> turns: i32;
        @group(0) @binding(1) var<storage, read_write> data: array<f32, 99>;
        fn put(v: ptr<function, vec4f>, i: i32) { (*v)[i] = sin((*v).x); }
        fn relay(v: ptr<function, vec4f>, i: i32) { put(v, i + 1); }
        fn fill(v: ptr<function, vec4f>, n: i32) { for (var i = 0; i < n; i++) { put(v, i); } }
        struct State { turn: i32, fixed: i32 }
        var<private> state: State;
        var<private> chosen: i32;
        var<private> most: i32;
        var<private> fixed: i32;
        fn put_chosen(v: ptr<function, vec4f>) { put(v, chosen); }
        fn get_chosen() -> i32 { return chosen; }
        fn limit(n: i32) { most = n; }
        fn last_turn() -> i32 { return turns - 1; }
        fn next(i: i32) -> i32 { return i + 1; }
        struct Row { a: array<f32, 4> }
        struct Rows { all: array<Row, 4> }
        fn nest0(x: f32) {}"
        .to_owned();
    for n in 1..=65 {
        let inner = n - 1;
        shader += &format!(
            "fn nest{n}(x: f32) {{ if x > 1 {{ data[{n}] = x; nest{inner}(data[{inner}]); }} }}\n"
        );
    }
    for (name, body, _) in CASES {
        shader += &format!(
            "@fragment fn {name}(@location(0) p: vec4f) -> @location(0) vec4f {{
                var v = p; {body} return v;
            }}\n"
        );
    }
    let project = Project::empty();
    project.write("limits.wgsl", &shader);
    project
}

#[test]
fn hard_limits_fail_hlsl_with_fxcs_own_codes() {
    let answer = project().json(1, "cost limits.wgsl --backend hlsl --backend spirv");
    for (name, _, code) in CASES {
        assert_eq!(row(&answer, name, "spirv")["verdict"], "ok");
        assert_eq!(
            row(&answer, name, "hlsl")["verdict"] == "over-budget",
            code.is_some(),
            "{name}"
        );
        if let Some(code) = code {
            let subject = format!("limits.wgsl/{name}/hlsl");
            let message = &rows(&answer["findings"], &[("subject", &subject)])[0]["message"];
            assert!(message.as_str().unwrap().contains(code), "{name}: {message}");
        }
    }
}

#[test]
#[ignore = "needs FXC"]
fn the_real_fxc_agrees_about_its_limits() {
    let measure = "--measure --repeat 1 --runner strict --time-limit 300";
    let answer = project().json(1, &format!("cost limits.wgsl --backend hlsl {measure}"));
    for (name, _, code) in CASES {
        let timings = rows(&answer["timings"], &[("entry_point", name)]);
        let timing =
            timings.iter().find(|t| t["tool"].as_str().unwrap().starts_with("FXC")).unwrap();
        match code {
            Some(code) => assert!(timing["reason"].to_string().contains(code), "{timing}"),
            None => assert_eq!(timing["outcome"], "measured", "{timing}"),
        }
    }
}
