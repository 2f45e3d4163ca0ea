fn $texel(area: vec4<i32>, place: vec2<i32>) -> vec4<u32> {
    let at = clamp(place, vec2<i32>(), area.yz - 1);
    return $texels[area.x + at.y * area.y + at.x];
}

fn $size(area: vec4<i32>, level: i32) -> vec2<u32> {
    return vec2<u32>(area.yz);
}

fn $fetched(area: vec4<i32>, place: vec2<i32>, level: i32) -> vec4<u32> {
    return $texel(area, place);
}

fn $tap(area: vec4<i32>, mode: vec4<i32>, at: vec2<i32>) -> vec4<f32> {
    let period = area.yz * max(mode.yz, vec2<i32>(1));
    let rest = select(at % period, period - 1 - (-1 - at) % period, at < vec2<i32>());
    let wrapped = select(period - 1 - rest, rest, rest < area.yz);
    return bitcast<vec4<f32>>($texel(area, select(wrapped, at, mode.yz == vec2<i32>())));
}

fn $sampled(area: vec4<i32>, mode: vec4<i32>, place: vec2<f32>, level: f32) -> vec4<f32> {
    let at = place * vec2<f32>(area.yz);
    if mode.x == 0 {
        return $tap(area, mode, vec2<i32>(floor(at)));
    }
    let corner = vec2<i32>(floor(at - 0.5));
    let part = at - 0.5 - floor(at - 0.5);
    let upper = mix($tap(area, mode, corner), $tap(area, mode, corner + vec2<i32>(1, 0)), part.x);
    let lower = mix($tap(area, mode, corner + vec2<i32>(0, 1)), $tap(area, mode, corner + 1), part.x);
    return mix(upper, lower, part.y);
}
