#version 300 es
// A marker on a Web Mercator map, in metres. `xy` is the nearest float, and `zw` is the rest.
uniform vec4 centre;
uniform vec2 clipPerMetre;
uniform float radius;
in vec4 marker;
in vec2 corner;
out vec2 uv;

vec2 fromCentre(vec4 place) {
    return (place.xy - centre.xy) + (place.zw - centre.zw);
}

void main() {
    uv = corner * 0.5 + 0.5;
    vec2 offset = fromCentre(marker) + corner * radius;
    gl_Position = vec4(offset * clipPerMetre, 0.0, 1.0);
}
