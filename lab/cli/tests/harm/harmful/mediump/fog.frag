#version 300 es
// Fog that thickens with the square of the depth, in metres.
precision mediump float;
uniform vec3 fogColour;
uniform float density;
in float depth;
in vec3 lit;
out vec4 colour;

float clearness(float metres) {
    float squared = metres * metres;
    return 1.0 / (1.0 + density * squared);
}

void main() {
    colour = vec4(mix(fogColour, lit, clearness(depth)), 1.0);
}
