#version 300 es
// broken: main
precision mediump float;
uniform vec2 centre;
uniform float radius;
flat in uint seed;
out vec4 colour;
float mixed(uint n) { return float((n * 747796405u + 12345u) >> 24u) / 255.0; } //~ half-overflow
void main() {
    vec2 pixel = gl_FragCoord.xy;
    float away = length(pixel - centre); //~ half-overflow
    colour = vec4(step(away, radius), mixed(seed), 0.0, 1.0);
}
