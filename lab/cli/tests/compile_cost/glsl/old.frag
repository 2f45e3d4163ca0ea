// GLSL ES 1.00, with WebGL 1's extensions.
#extension GL_OES_standard_derivatives : enable
#extension GL_EXT_shader_texture_lod : enable
#extension GL_EXT_draw_buffers : enable
#extension GL_EXT_frag_depth : enable
precision mediump float;
uniform sampler2D image;
varying vec2 uv;

void main() {
    gl_FragData[0] = texture2D(image, uv) * fwidth(uv.x);
    gl_FragData[1] = texture2DLodEXT(image, mod(uv, 0.5), 1.0);
    gl_FragDepthEXT = uv.y;
}
