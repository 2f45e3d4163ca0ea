#version 300 es
// The first step of a deep zoom into a fractal: a pixel's place, as a sum of two floats.
precision highp float;
uniform vec4 centre;
uniform vec2 target;
uniform float pixelSize;
out vec4 colour;

vec2 plus(vec2 a, vec2 b) {
    float head = a.x + b.x;
    float fromB = head - a.x;
    float tail = ((b.x - fromB) + (a.x - (head - fromB))) + a.y + b.y;
    float top = head + tail;
    return vec2(top, tail - (top - head));
}

void main() {
    vec2 offset = (gl_FragCoord.xy - 256.0) * pixelSize;
    vec2 real = plus(centre.xy, vec2(offset.x, 0.0));
    vec2 away = plus(real, -target);
    colour = vec4(vec3(abs(away.x) / (256.0 * pixelSize)), 1.0);
}
