#version 300 es
// What a translator to HLSL or MSL must work around in a fragment shader.
precision highp float;
struct Material { sampler2D map; vec4 tint; };

uniform Material material;
uniform highp sampler2DShadow shadows[2];
uniform samplerCube sky;
uniform highp sampler3D volume;
uniform highp sampler2DArray layers;
uniform highp isampler2D table;

in mat3 frame;
in vec2 corners[2];
flat in uint id;
layout(location = 0) out vec4 colours[2];
layout(location = 2) out uvec2 picked;

float shadow(highp sampler2DShadow map, vec3 at) { return texture(map, at); }

void main() {
    vec4 sum = texture(material.map, corners[0]) * material.tint;
    for (int i = 0; i < 8; i++) {
        if (sum.a > 0.9) break;
        sum += textureOffset(layers, frame[i % 3], ivec2(1, -1));
    }
    switch (id) {
        case 0u: sum += texture(sky, frame[0]);
        case 1u: sum += textureProj(volume, sum); break;
        default: if (!gl_FrontFacing) discard;
    }
    sum.xy += vec2(texelFetch(table, textureSize(table, 0) - 1, 0).xy) + fwidth(gl_PointCoord);
    colours[0] = sum * shadow(shadows[1], gl_FragCoord.xyz);
    colours[1] = textureGrad(material.map, corners[1], dFdx(sum.xy), dFdy(sum.xy));
    picked = uvec2(id, packHalf2x16(sum.xy));
    gl_FragDepth = isnan(sum.z) || isinf(sum.w) ? gl_DepthRange.far : sum.z;
}
