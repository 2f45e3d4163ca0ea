#version 300 es
// broken: main
// Where mediump is 16 bits wide, the product passes 65504 and the result is NaN.
precision mediump float;
in float cell;
out vec4 shade;
float scramble(float k) { return mod((k * 29.0 + 3.0) * k, 251.0); } //~ half-overflow
void main() { shade = vec4(scramble(cell) / 251.0); }
