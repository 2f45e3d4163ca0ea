// Dims the screen outside a circle, whose centre and radius are in pixels.
precision mediump float;
uniform vec2 centre;
uniform float radius;
uniform float dimming;

float outside(vec2 pixel) {
    float away = distance(pixel, centre);
    return clamp(away - radius, 0.0, 1.0);
}

void main() {
    gl_FragColor = vec4(0.0, 0.0, 0.0, dimming * outside(gl_FragCoord.xy));
}
