// An exact product. Callers pass a uniform that holds 1.0, to keep the compiler from folding the split.
vec2 halves(float a, float guard) {
    float scaled = a * 4097.0;
    float top = scaled * guard - (scaled - a);
    return vec2(top, a * guard - top);
}

vec2 exactProduct(float a, float b, float guard) {
    vec2 p = halves(a, guard);
    vec2 q = halves(b, guard);
    float rounded = a * b;
    float rest = ((p.x * q.x - rounded) + p.x * q.y + p.y * q.x) + p.y * q.y;
    return vec2(rounded, rest);
}
