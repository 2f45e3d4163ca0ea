fn add(a: vec2f, b: vec2f) -> vec2f { return vec2f(a.x + b.x, 0.0); }
fn sub(a: vec2f, b: vec2f) -> vec2f { return vec2f(a.x - b.x, 0.0); }
fn mul(a: vec2f, b: vec2f) -> vec2f { return vec2f(a.x * b.x, 0.0); }
fn flip(a: vec2u) -> vec2u { return vec2u(a.x ^ 0x80000000u, a.y); }
