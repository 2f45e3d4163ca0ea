//! Fragment shaders that sum a number of taps in a loop, which FXC may unroll and flatten.

use fp64_lab_kernel::Language;

use super::specimen::Specimen;

/// The body of `tap`, which takes a place `at` and gives a colour, in both languages.
struct Tap {
    name: &'static str,
    wgsl: &'static str,
    glsl: &'static str,
    /// The turns of the loop in each shader.
    turns: &'static [u32],
}

const TAPS: [Tap; 5] = [
    Tap {
        name: "plain",
        wgsl: "return textureSample(picture, linear, at) * exp(-dot(at, at) * look.z);",
        glsl: "return texture(picture, at) * exp(-dot(at, at) * look.z);",
        turns: &[16, 64, 240],
    },
    Tap {
        name: "clipped",
        wgsl: "if at.x < 0.0 || at.y > look.z { return vec4f(0); }
            let c = textureSample(picture, linear, at);
            if c.a > look.w { return c * textureSample(picture, linear, at + c.xy); } return c;",
        glsl: "if (at.x < 0.0 || at.y > look.z) { return vec4(0); }
            vec4 c = texture(picture, at);
            if (c.a > look.w) { return c * texture(picture, at + c.xy); } return c;",
        turns: &[12, 40, 100, 200],
    },
    Tap {
        name: "edges",
        wgsl: "let d = length(at - look.zw) - 0.3; let w = fwidth(d); var c = look;
            if d > w { c = c.yzwx * d; } else if d > -w { c *= smoothstep(-w, w, d); } return c;",
        glsl: "float d = length(at - look.zw) - 0.3; float w = fwidth(d); vec4 c = look;
            if (d > w) { c = c.yzwx * d; } else if (d > -w) { c *= smoothstep(-w, w, d); } return c;",
        turns: &[20, 70, 180],
    },
    Tap {
        name: "nested",
        wgsl: "var c = look; for (var j = 0; j < 6; j++) {
            c += textureSample(picture, linear, at + c.xy * f32(j)); if c.a > look.z { break; } }
            return c;",
        glsl: "vec4 c = look; for (int j = 0; j < 6; j++) {
            c += texture(picture, at + c.xy * float(j)); if (c.a > look.z) { break; } } return c;",
        turns: &[4, 16, 48],
    },
    Tap {
        name: "waves",
        wgsl: "var c = fract(at.xyxy * look) * 2.0 - 1.0; c = c * c.yzwx + dot(c, look);
            c = abs(c.wxyz * c - look) * c.zwxy; return floor(c * 9.0) * c.yxwz - c;",
        glsl: "vec4 c = fract(at.xyxy * look) * 2.0 - 1.0; c = c * c.yzwx + dot(c, look);
            c = abs(c.wxyz * c - look) * c.zwxy; return floor(c * 9.0) * c.yxwz - c;",
        turns: &[24, 90, 240],
    },
];

impl Tap {
    /// Some pixels skip the loop if `returns_early`, which makes FXC flatten what takes a derivative.
    fn filter(&self, language: Language, turns: u32, returns_early: bool) -> Specimen {
        let Self { name, wgsl, glsl, .. } = self;
        let (early, skip) = match returns_early {
            true => ("-after-return", "if (at.x > look.w) { return look; }"),
            false => ("", ""),
        };
        let (extension, text) = match language {
            Language::Wgsl => (
                "wgsl",
                format!(
                    "diagnostic(off, derivative_uniformity);
                    @group(0) @binding(0) var<uniform> look: vec4f;
                    @group(0) @binding(1) var picture: texture_2d<f32>;
                    @group(0) @binding(2) var linear: sampler;
                    fn tap(at: vec2f) -> vec4f {{ {wgsl} }}
                    @fragment fn calibrated(@location(0) at: vec2f) -> @location(0) vec4f {{
                        {skip} var sum = vec4f(0);
                        for (var k = 0; k < {turns}; k++) {{ sum += tap(at + look.xy * f32(k)); }}
                        return sum;
                    }}"
                ),
            ),
            Language::Glsl => (
                "frag",
                format!(
                    "#version 300 es
                    precision highp float;
                    uniform vec4 look; uniform sampler2D picture; in vec2 place; out vec4 colour;
                    vec4 tap(vec2 at) {{ {glsl} }}
                    vec4 taps(vec2 at) {{
                        {skip} vec4 sum = vec4(0);
                        for (int k = 0; k < {turns}; k++) {{ sum += tap(at + look.xy * float(k)); }}
                        return sum;
                    }}
                    void main() {{ colour = taps(place); }}"
                ),
            ),
        };
        Specimen::new(format!("{name}-{turns}{early}.{extension}"), language, text)
    }
}

pub(super) fn specimens() -> Vec<Specimen> {
    let mut all = Vec::new();
    for tap in TAPS {
        for language in [Language::Wgsl, Language::Glsl] {
            for turns in tap.turns {
                all.extend([false, true].map(|early| tap.filter(language, *turns, early)));
            }
        }
    }
    all
}
