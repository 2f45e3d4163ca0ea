//! Compute shaders that are chains of calls to one small function.

use super::specimen::Specimen;

/// One `fn stage(a: vec4f, k: f32) -> vec4f`, and the shaders that are made of it.
struct Stage {
    name: &'static str,
    body: &'static str,
    /// The calls in each shader that has no loop around them.
    calls: &'static [u32],
    /// The loops around the calls, and the calls, in each shader that has loops around them.
    looped: &'static [(u32, u32)],
}

const STAGES: [Stage; 11] = [
    Stage {
        name: "floats",
        body: "let s = a.x * a.y + k; let d = s * a.z - a.w;
            return vec4f(d * s + a.y, s - a.x, d, a.z * k);",
        calls: &[10, 40, 150, 500, 1200, 2500],
        looped: &[(1, 100), (3, 30)],
    },
    Stage {
        name: "bits",
        body: "let u = bitcast<vec4u>(a); let m = (u.x ^ (u.y >> 7u)) * 2654435761u + u.z;
            let r = select(m << (u.w & 15u), m | u.y, m < u.x);
            return bitcast<vec4f>(vec4u(u.y + u32(k), u.z ^ r, u.w - m, r));",
        calls: &[8, 30, 100, 300, 800, 1500],
        looped: &[(1, 20), (2, 60)],
    },
    Stage {
        name: "shading",
        body:
            "let l = normalize(a.xyz - vec3f(k, 1, 2)); let h = pow(max(dot(l, a.wzy), 0.0), k);
            return vec4f(mix(cross(l, a.zxy), a.xyz, smoothstep(0.0, 1.0, h)), sin(h) + length(a));",
        calls: &[3, 10, 40, 150, 400, 900],
        looped: &[(2, 10)],
    },
    Stage {
        name: "ifs",
        body: "var r = a;
            if a.x > k { r = r.yzwx * a; if r.y < a.z { r.x -= k; } } else { r.y += r.w * k; }
            return r;",
        calls: &[6, 20, 70, 250, 600, 1400],
        looped: &[(1, 60), (2, 15)],
    },
    Stage {
        name: "returns",
        body: "if a.x > k { return a.yzwx * k; } let d = a.y - a.z; if d < a.w { return a + d; }
            if d == k { return a.wxyz; } return a.zwxy * d;",
        calls: &[5, 15, 50, 150, 350, 800],
        looped: &[(1, 30)],
    },
    Stage {
        name: "switches",
        body: "var r = a; switch u32(a.x) { case 0u { r *= a.y; } case 1u { r = a.wxyz + k; }
            case 2u { r.x = sqrt(a.z); } default { r = a.yxwz - k; } } return r;",
        calls: &[4, 16, 60, 200, 500],
        looped: &[],
    },
    Stage {
        name: "counted",
        body: "var r = a; for (var i = 0; i < 12; i++) { r = fract(r.yzwx * k + a); } return r;",
        calls: &[2, 8, 30, 80, 200, 400],
        looped: &[],
    },
    Stage {
        name: "open",
        body: "var r = a;
            for (var i = 0u; i < u32(a.w); i++) { r += data[i] * k; if r.x > a.y { break; } }
            return r;",
        calls: &[1, 5, 20, 60, 120, 250],
        looped: &[],
    },
    Stage {
        name: "unrolled",
        body: "var r = a; for (var i = 0; i < 4; i++) { r[i] = sin(dot(r, a)) + k; } return r;",
        calls: &[2, 10, 40, 120, 300],
        looped: &[],
    },
    Stage {
        name: "stores",
        body: "let b = data[u32(a.x)] * k; data[u32(a.y)] = a + b; return a.yzwx - b;",
        calls: &[8, 30, 120, 300, 600],
        looped: &[],
    },
    Stage {
        name: "guarded-stores",
        body: "if a.x > k { data[u32(a.y)] = a; } return a.yzwx * data[u32(a.z)];",
        calls: &[6, 25, 100, 250, 600],
        looped: &[],
    },
];
const ARRAY_LENGTHS: [u32; 4] = [64, 400, 1200, 3000];

impl Stage {
    fn chain(&self, loops: u32, calls: u32) -> Specimen {
        let library = format!("fn stage(a: vec4f, k: f32) -> vec4f {{ {} }}", self.body);
        let chain = (1..=calls).map(|k| format!("v = stage(v, {k}.5);\n")).collect();
        let wrap = |body: String, _| format!("for (var i = 0u; i < n; i++) {{ {body} }}");
        let name = match loops {
            0 => format!("{}-{calls}", self.name),
            _ => format!("{}-{calls}-in-{loops}-loops", self.name),
        };
        Specimen::compute(name, &library, &(0..loops).fold(chain, wrap))
    }
}

pub(super) fn specimens() -> Vec<Specimen> {
    let mut all = Vec::new();
    for stage in STAGES {
        all.extend(stage.calls.iter().map(|calls| stage.chain(0, *calls)));
        all.extend(stage.looped.iter().map(|(loops, calls)| stage.chain(*loops, *calls)));
    }
    all.extend(ARRAY_LENGTHS.map(|length| {
        let body = format!("var list: array<vec4f, {length}>; list[n] = v; v = list[u32(v.x)];");
        Specimen::compute(format!("array-{length}"), "", &body)
    }));
    all
}
