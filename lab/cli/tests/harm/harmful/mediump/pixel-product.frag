// A pattern from the product of a pixel's coordinates.
precision mediump float;
uniform vec3 ink;
uniform float density;

float weave(vec2 pixel) {
    float area = pixel.x * pixel.y;
    return fract(area * density);
}

void main() {
    gl_FragColor = vec4(ink * weave(gl_FragCoord.xy), 1.0);
}
