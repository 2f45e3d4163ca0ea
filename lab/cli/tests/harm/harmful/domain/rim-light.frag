#version 300 es
// A glow at an object's outline. Where it faces the eye, the cosine can round to more than 1.
precision highp float;
uniform vec3 glow;
uniform float sharpness;
in vec3 normal;
in vec3 toEye;
out vec4 colour;

float rim(vec3 n, vec3 v) {
    float facing = abs(dot(normalize(n), normalize(v)));
    return pow(1.0 - facing, sharpness);
}

void main() {
    colour = vec4(glow * rim(normal, toEye), 1.0);
}
