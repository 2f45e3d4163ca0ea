// broken: bell highlight between ease_out shifted sigmoid edge sag metres
fn bell(x: f32, mean: f32) -> f32 { return exp(-8.0 * pow(x - mean, 2.0)); } //~ domain
fn highlight(n: vec3f, h: vec3f, k: f32) -> f32 { return pow(dot(normalize(n), h), k); } //~ domain
fn between(a: vec3f, b: vec3f) -> f32 { return acos(dot(normalize(a), normalize(b))); } //~ domain
fn ease_out(t: f32) -> f32 { return pow(t - 1.0, 3.0) + 1.0; } //~ domain
fn shifted(x: f32) -> f32 { return log(2.0 * x - 1.0); } //~ domain
fn sigmoid(x: f32) -> f32 { return exp(x) / (1.0 + exp(x)); } //~ domain
fn edge(a: vec3f, b: vec3f) -> f32 { return pow(1.0 - dot(normalize(a), normalize(b)), 2.5); } //~ domain
fn sag(x: f32) -> f32 { return 1e6 * (1.0 - cos(x * 1e-4)); } //~ amplified
fn metres(a: f32, b: f32) -> f32 {
    return 6.4e6 * acos(min(sin(a) * sin(b) + cos(a) * cos(b), 1.0)); //~ amplified
}

fn specular(x: f32, k: f32) -> f32 { return pow(max(x, 0.0), k); }
fn gamma(c: vec3f) -> vec3f { return pow((c + 0.055) / 1.055, vec3f(2.4)); }
fn schlick(n: vec3f, v: vec3f) -> f32 { return pow(1.0 - dot(n, v), 5.0); }
fn reflectance(ior: f32) -> f32 { return pow((ior - 1.0) / (ior + 1.0), 2.0); }
fn sine(x: f32) -> f32 { return sqrt(1.0 - x * x); }
fn height(xy: vec2f) -> f32 { return sqrt(1.0 - dot(xy, xy)); }
fn direction(v: vec3f) -> vec3f { return normalize(v); }
fn clamped(a: vec3f, b: vec3f) -> f32 { return acos(clamp(dot(normalize(a), normalize(b)), -1.0, 1.0)); }
fn branched(x: f32) -> f32 { if x < 0.5 { return 0.0; } return pow(x - 0.5, 1.5); }
fn selected(x: f32) -> f32 { return select(sqrt(x - 0.5), 0.0, x < 0.5); }
fn limited(x: f32, most: f32) -> f32 { return tanh(clamp(x, -most, most)); }
fn logistic(x: f32) -> f32 { return 1.0 / (1.0 + exp(-x)); }
fn ease_in(t: f32) -> f32 { return 1.0 - cos(t * 1.57); }
fn quantised(t: f32) -> u32 { return u32((sin(t) * 0.5 + 0.5) * 65535.0); }
// naga tests a cube's coordinates for NaN by itself.
@group(0) @binding(0) var sky: texture_cube<f32>;
@group(0) @binding(1) var nearest: sampler;
fn lit(toward: vec3f) -> vec4f { return 3.0 * textureSampleLevel(sky, nearest, toward, 0.0); }
