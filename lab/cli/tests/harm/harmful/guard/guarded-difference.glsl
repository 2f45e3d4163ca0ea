// The difference of two pairs. `unit` is a uniform that holds 1.0.
vec2 gap(float a, float b, float unit) {
    float rounded = a - b;
    float part = (rounded * unit - a) * unit;
    return vec2(rounded, (a - (rounded - part) * unit) * unit - (b + part));
}

vec2 difference(vec2 a, vec2 b, float unit) {
    vec2 upper = gap(a.x, b.x, unit);
    vec2 lower = gap(a.y, b.y, unit);
    vec2 joined = gap(upper.x, -(upper.y + lower.x), unit);
    return vec2(joined.x, joined.y + lower.y);
}
