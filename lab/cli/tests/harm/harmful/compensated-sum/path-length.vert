#version 300 es
// The distance along a long route, which places its dashes. Each leg is added by Kahan's sum.
uniform mat4 view;
uniform float start;
uniform float dashLength;
uniform vec4 legs[16];
in vec2 corner;
out float phase;

float travelled() {
    float sum = start;
    float excess = 0.0;
    for (int i = 0; i < 16; i++) {
        float leg = length(legs[i].xy) - excess;
        float longer = sum + leg;
        excess = (longer - sum) - leg;
        sum = longer;
    }
    return sum;
}

void main() {
    phase = travelled() / dashLength;
    gl_Position = view * vec4(corner, 0.0, 1.0);
}
