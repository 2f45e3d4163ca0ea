#version 300 es
// A feature on a chromosome. A position in bases is `x + y`, with `x` a multiple of 65536.
uniform vec2 windowStart;
uniform float basesPerClip;
uniform float trackY;
in vec2 base;
in float height;

float basesIntoWindow(vec2 at) {
    return (at.x - windowStart.x) + (at.y - windowStart.y);
}

void main() {
    gl_Position = vec4(basesIntoWindow(base) / basesPerClip - 1.0, trackY + height, 0.0, 1.0);
}
