#version 300 es
// A raster of measurements, in which NaN marks a cell with no data.
precision highp float;
uniform sampler2D measurements;
uniform vec2 domain;
uniform vec4 cold;
uniform vec4 hot;
in vec2 uv;
out vec4 colour;

vec4 shade(float value) {
    float along = clamp((value - domain.x) / (domain.y - domain.x), 0.0, 1.0);
    if (value != value) return vec4(0.0);
    return mix(cold, hot, along);
}

void main() {
    colour = shade(texture(measurements, uv).r);
}
