#version 300 es
// A grid in which every `major`th line, in each direction, is drawn darker.
precision highp float;
uniform float major;
uniform vec3 paper;
in vec2 place;
out vec4 colour;

float darkness(vec2 line) {
    vec2 sinceMajor = mod(line, major);
    return min(sinceMajor.x, sinceMajor.y) < 0.5 ? 0.6 : 0.2;
}

void main() {
    colour = vec4(paper * (1.0 - darkness(floor(place))), 1.0);
}
