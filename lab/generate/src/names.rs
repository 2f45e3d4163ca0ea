//! Identifiers, some of which mean something in the languages that WGSL is translated to.

use crate::features::Feature;
use crate::generator::Generator;

/// Names that WGSL allows, and that a translator must change or keep apart from its own.
const FOREIGN: &str = "
    float int uint half double float2 float4 int3 uint2 float4x4 matrix vector dword min16float
    cbuffer tbuffer in out linear centroid sample point line triangle string technique
    Technique pass_ Texture2D Buffer SamplerState RWByteAddressBuffer lerp frac mad mul rsqrt rcp
    asuint asint asfloat ddx clip fmod countbits firstbithigh reversebits f32tof16 SV_Position
    InterlockedAdd GroupMemoryBarrierWithGroupSync uint64_t int16_t vertices indices payload
    kernel device constant thread threadgroup metal vertex fragment char short long signed unsigned
    void ushort uchar size_t as_type popcount clz ctz rint packed_float3 simd access texture2d
    NAN INFINITY M_PI M_PI_F FLT_MAX INT_MAX UINT_MAX HUGE_VALF MAXFLOAT and or not xor bitand
    buffer flat invariant input output ivec2 uvec4 bvec3 dvec2 mat2 mat4 sampler2D image2D
    texture texelFetch inversesqrt floatBitsToUint uintBitsToFloat bitCount findMSB findLSB equal
    lessThan roundEven dFdx isnan isinf barrier bitfieldExtract packHalf2x16 outerProduct inverse
    gl_Position gl_FragCoord gl_x GL_ES webgl_x _webgl_x defined a__b a_ v_1 v1_ _1 _e1 _e2 _e7
    local local_1 inner loop_bound loop_init should_continue do_continue naga_div naga_mod naga_neg
    naga_abs naga_f2i32 naga_modf naga_frexp naga_extractBits naga_dot_int2 type_1 type_2 ret arg0
    ret_type _pad1 _end_pad_0 _buffer_sizes DefaultConstructible ZeroValue NagaBufferLength member
    unnamed global const_type tint_symbol größe θ 变量";

impl Generator<'_> {
    /// A name that nothing in the program has yet.
    pub fn fresh_name(&mut self, prefix: &str) -> String {
        let foreign = self.random.word(FOREIGN);
        let is_free = !self.names.iter().any(|name| name == foreign);
        let name = if self.sometimes(Feature::ForeignNames, 60) && is_free {
            foreign.to_owned()
        } else {
            format!("{prefix}{}", self.names.len())
        };
        self.names.push(name.clone());
        name
    }

    /// A name for a local declaration, which may hide one from an outer scope.
    pub fn local_name(&mut self, prefix: &str) -> String {
        let outer = self.visible().filter(|(index, _)| *index < self.context.scope_start);
        match self.random.any(outer.filter_map(|(_, variable)| variable.name.clone())) {
            Some(name) if self.context.may_shadow && self.sometimes(Feature::Shadowing, 60) => name,
            _ => self.fresh_name(prefix),
        }
    }
}
