uvec4 @texel(ivec4 area, ivec3 place) {
    ivec3 at = clamp(place, ivec3(0), area.yzw - 1);
    return @stored(area.x + (at.z * area.z + at.y) * area.y + at.x);
}

int @wrapped(int at, int size, int widths) {
    int period = size * max(widths, 1);
    int rest = at < 0 ? period - 1 - (-1 - at) % period : at % period;
    return widths == 0 ? at : rest < size ? rest : period - 1 - rest;
}

uvec4 @tap(ivec4 area, ivec4 mode, ivec2 at, int layer) {
    return @texel(area, ivec3(@wrapped(at.x, area.y, mode.y), @wrapped(at.y, area.z, mode.z), layer));
}

uvec4 @sampled(ivec4 area, ivec4 mode, vec3 place) {
    vec2 at = place.xy * vec2(area.yz);
    int layer = int(floor(place.z + 0.5));
    if (mode.x == 0) return @tap(area, mode, ivec2(floor(at)), layer);
    vec2 corner = floor(at - 0.5), part = at - 0.5 - corner;
    vec4 a = uintBitsToFloat(@tap(area, mode, ivec2(corner), layer));
    vec4 b = uintBitsToFloat(@tap(area, mode, ivec2(corner) + ivec2(1, 0), layer));
    vec4 c = uintBitsToFloat(@tap(area, mode, ivec2(corner) + ivec2(0, 1), layer));
    vec4 d = uintBitsToFloat(@tap(area, mode, ivec2(corner) + ivec2(1, 1), layer));
    return floatBitsToUint(mix(mix(a, b, part.x), mix(c, d, part.x), part.y));
}
