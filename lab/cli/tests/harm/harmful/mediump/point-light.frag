#version 300 es
// A point light in a scene that is measured in centimetres.
precision mediump float;
uniform vec3 lightColour;
uniform float reach;
in vec3 toLight;
in vec3 normal;
out vec4 colour;

float falloff(vec3 ray) {
    float squared = dot(ray, ray);
    return clamp(1.0 - sqrt(squared) / reach, 0.0, 1.0);
}

void main() {
    float facing = max(normal.z, 0.0);
    colour = vec4(lightColour * facing * falloff(toLight), 1.0);
}
