//! Makes `!=` true of a NaN, as IEEE 754 has it.
//!
//! naga writes `a != b` as `OpFOrdNotEqual`, which is false if either side is a NaN. Its HLSL, GLSL
//! and MSL are true there, so a reference that ran its SPIR-V unchanged would blame them.

use crate::lines::HEADER_WORDS;

const OP_F_ORD_NOT_EQUAL: u32 = 182;
const OP_F_UNORD_NOT_EQUAL: u32 = 183;

/// naga's SPIR-V with each comparison of floats by `!=` made unordered.
pub fn with_ieee_inequality(spirv: &[u32]) -> Vec<u32> {
    let (mut words, mut at) = (spirv.to_vec(), HEADER_WORDS);
    while let Some(first) = words.get_mut(at) {
        if *first & 0xffff == OP_F_ORD_NOT_EQUAL {
            *first += OP_F_UNORD_NOT_EQUAL - OP_F_ORD_NOT_EQUAL;
        }
        at += (*first >> 16).max(1) as usize;
    }
    words
}
