struct Settings { origin: vec3f, scale: f32, turn: mat3x3f, rows: array<vec4f, 2> }
struct Packed { place: vec3f, weight: f32 }

// Declared out of binding order, which is the order of Metal's slots.
@group(0) @binding(6) var floats: texture_2d<f32>;
@group(0) @binding(4) var<uniform> settings: Settings;
@group(0) @binding(2) var<uniform> unread: vec4f;
var<private> total = vec2f(1.0, 2.0);
@group(0) @binding(3) var<storage> table: array<f32>;
@group(0) @binding(5) var words: texture_2d<u32>;

const STEPS = array(0.25f, 1.5f, -3.0f);
const TURN = mat2x2f(0.6, 0.8, -0.8, 0.6);

fn nudge(place: ptr<function, vec4f>, component: u32) {
    (*place)[component % 4u] += STEPS[component % 3u];
}

fn control_flow(a: vec4f, u: vec4u) -> vec4f {
    var result = a;
    for (var turn = 0u; turn < u.x % 7u; turn++) {
        if turn == 2u { continue; }
        nudge(&result, turn + u.y % 8u);
        switch (u.z >> turn) & 3u {
            case 0u, 1u: { total = TURN * total; }
            case 2u: { return result.wzyx; }
            default: { break; }
        }
    }
    return result + total.xyxy;
}

fn blend(p: Packed, other: vec3f) -> vec3f {
    let chosen = select(p.place, other, p.weight < 0.0);
    return chosen + p.place * dot(p.place, other) + abs(p.place).zyx + cross(p.place, other);
}

fn packed_members(a: vec4f, b: vec4f, index: u32) -> vec4f {
    var p = Packed(a.xyz, a.w);
    p.place.y = b.w;
    p.place[index % 3u] += 1.0;
    return vec4f(blend(p, b.xyz), p.weight);
}

fn resources(a: vec4f, index: u32) -> vec4f {
    let moved = vec4f(settings.turn * settings.origin + a.xyz, settings.scale);
    let texels = textureLoad(floats, vec2i(0), 0) + bitcast<vec4f>(textureLoad(words, vec2i(0), 0));
    return moved + texels + settings.rows[index % 2u] + table[index % 8u] + f32(arrayLength(&table));
}
