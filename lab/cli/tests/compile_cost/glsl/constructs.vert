#version 300 es
// What a translator to HLSL or MSL must work around in a vertex shader.
struct Light { vec3 towards; float power; };
struct Carried { vec2 at; float depth; };

layout(std140) uniform Scene { mat2 turn; float weights[3]; Light sun; } scene;
uniform mat4 view;
uniform Light lights[2];
uniform bool flipped;
uniform sampler2D heights[2];

in vec3 position;
in mat4 model;
in uint cell;
out mat3 frame;
out vec2 corners[2];
out Carried carried;
flat out uint id;
centroid out float shade;
invariant gl_Position;

const vec2 OFFSETS[2] = vec2[2](vec2(1.0, 0.0), vec2(0.0, -1e-3));
const float FAR = 1.0 / 0.0;

float height(sampler2D map, vec2 at) { return textureLod(map, at, 0.0).x; }
float lit(Light light, vec3 normal) { return light.power * dot(light.towards, normal); }
vec4 scaled(vec4 v) { return v * 2.0; }
float scaled(float x) { return scaled(vec4(x)).y + 1.0; }

void main() {
    Light spare = Light(vec3(0.0, FAR, 1.0), 2.0);
    vec2 large[300];
    large[cell] = position.xy;
    frame = inverse(mat3(model)) + outerProduct(position, position);
    if (view == model || frame != mat3(0.0)) spare.power = 1.0;
    float whole;
    shade = modf(position.x, whole) + lit(scene.sun, position) + lit(lights[1], position);
    shade += whole + lit(spare, position) + scene.weights[gl_InstanceID] + large[gl_VertexID].x;
    corners[0] = scene.turn * OFFSETS[gl_VertexID];
    corners[1] = vec2(height(heights[0], position.xy), height(heights[1], position.yz));
    carried = Carried(corners[0], scaled(position.z));
    id = cell;
    gl_PointSize = flipped ? 1.0 : 2.0;
    gl_Position = inverse(view) * model * vec4(position, 1.0);
}
