#version 300 es
// broken:
precision mediump float;
uniform sampler2D image;
uniform vec2 size, texel;
uniform vec3 light;
uniform float shininess, exposure, period;
in vec3 normal;
out vec4 colour;
// A sine hash is harmless where it only dithers.
highp float noise(highp vec2 p) { return fract(sin(dot(p, vec2(17.1, 61.7))) * 31415.9); }
void main() {
    vec2 pixel = gl_FragCoord.xy;
    vec3 lit = texture(image, pixel / size).rgb * pow(max(dot(normalize(normal), light), 0.0), shininess);
    lit *= exp2(exposure) * (1.0 - length(pixel * texel - 0.5));
    lit *= step(0.5, fract(pixel.x / period));
    colour = vec4(pow(lit / (lit + 1.0), vec3(1.0 / 2.2)) + noise(pixel) / 255.0, 1.0);
}
