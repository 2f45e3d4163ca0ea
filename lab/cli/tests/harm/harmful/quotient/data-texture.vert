#version 300 es
// Finds a particle's texel in a square texture, from its number.
uniform float side;
uniform mat4 view;
uniform highp sampler2D places;

vec2 texelOf(float number) {
    float row = floor(number / side);
    return (vec2(number - row * side, row) + 0.5) / side;
}

void main() {
    gl_Position = view * vec4(textureLod(places, texelOf(float(gl_VertexID)), 0.0).xyz, 1.0);
}
