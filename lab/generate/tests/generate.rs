//! Generated programs are valid, repeatable, and reach the whole language.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::catch_unwind;
use std::sync::LazyLock;

use fp64_lab_generate::program;
use fp64_lab_translate::Shader;

static PROGRAMS: LazyLock<Vec<String>> = LazyLock::new(|| (0..3000).map(program).collect());

/// How naga 31.0.1 refuses valid programs. Tint accepts each program that these match.
const FAULTS_OF_NAGA: [&str; 13] = [
    "Not implemented as constant expression",
    "Abstract types may only appear in constant expressions",
    "Cannot apply the binary op to the arguments",
    "Constructor expects",
    "expected `;`, found \"==\"",
    "numeric literal not representable by target type: `0x1p-1h`",
    "expected `array<",
    "expected `ptr<function",
    "Sint, width: 2",
    "Shift amount exceeds the bit width",
    "Splat is defined only on scalar values",
    "Cannot apply math function to type",
    "a panic",
];

/// Every built-in function of WGSL, apart from those for subgroups and views of buffers.
const BUILT_INS: &str = "
    all any select arrayLength abs acos acosh asin asinh atan atanh atan2 ceil clamp cos cosh
    countLeadingZeros countOneBits countTrailingZeros cross degrees determinant distance dot
    dot4U8Packed dot4I8Packed exp exp2 extractBits faceForward firstLeadingBit firstTrailingBit
    floor fma fract frexp insertBits inverseSqrt ldexp length log log2 max min mix modf normalize
    pow quantizeToF16 radians reflect refract reverseBits round saturate sign sin sinh smoothstep
    sqrt step tan tanh transpose trunc dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth
    fwidthCoarse fwidthFine textureDimensions textureGather textureGatherCompare textureLoad
    textureNumLayers textureNumLevels textureNumSamples textureSample textureSampleBias
    textureSampleCompare textureSampleCompareLevel textureSampleGrad textureSampleLevel
    textureSampleBaseClampToEdge textureStore atomicLoad atomicStore atomicAdd atomicSub atomicMax
    atomicMin atomicAnd atomicOr atomicXor atomicExchange atomicCompareExchangeWeak pack4x8snorm
    pack4x8unorm pack4xI8 pack4xU8 pack4xI8Clamp pack4xU8Clamp pack2x16snorm pack2x16unorm
    pack2x16float unpack4x8snorm unpack4x8unorm unpack4xI8 unpack4xU8 unpack2x16snorm
    unpack2x16unorm unpack2x16float storageBarrier textureBarrier workgroupBarrier
    workgroupUniformLoad";

const CONSTRUCTS: &str = "} else if |} else {|switch |default: |, default|for (|while |loop {|\
    continuing {|break if |break;|continue;|return;|discard;|++;|--;| += | -= | *= | /= | %= |\
     &= | ^= | <<= | >>= |_ = |const_assert |const |let |alias |override |@id(|enable f16|bitcast<|\
     && |ptr<function|ptr<private|var<private>|var<workgroup>|var<uniform>|var<storage>|\
    <storage, read_write>|@align(|@size(|array<mat|@compute|@vertex|@fragment|@interpolate(";

#[test]
fn naga_accepts_programs_apart_from_its_known_faults() {
    let mut refused = BTreeMap::new();
    for text in &PROGRAMS[..500] {
        let message = match catch_unwind(|| Shader::parse(text).err()) {
            Ok(None) => continue,
            Ok(Some(error)) => error.message,
            Err(_) => "a panic".to_owned(),
        };
        let fault = FAULTS_OF_NAGA.iter().find(|fault| message.contains(**fault));
        assert!(fault.is_some(), "{message}\n{text}");
        *refused.entry(fault).or_insert(0) += 1;
    }
    assert!(refused.values().sum::<usize>() <= 10, "known faults must stay rare: {refused:?}");
}

#[test]
fn every_built_in_and_statement_occurs() {
    let words =
        PROGRAMS.iter().flat_map(|text| text.split_inclusive(|c: char| !c.is_alphanumeric()));
    let called: BTreeSet<_> = words.filter_map(|word| word.strip_suffix('(')).collect();
    let uncalled = BUILT_INS.split_whitespace().filter(|name| !called.contains(name));
    let is_absent = |part: &&str| !PROGRAMS.iter().any(|text| text.contains(part));
    let missing: Vec<_> = uncalled.chain(CONSTRUCTS.split('|').filter(is_absent)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn a_program_has_one_thing_to_check_and_most_are_libraries() {
    let is_library = |text: &&String| text.contains("fn test(");
    for text in PROGRAMS.iter() {
        assert_ne!(is_library(&text), text.contains("fn main("), "{text}");
    }
    assert!(PROGRAMS.iter().filter(is_library).count() > PROGRAMS.len() * 2 / 3);
}

#[test]
fn a_seed_gives_one_program_and_other_seeds_give_others() {
    assert_eq!(program(7), PROGRAMS[7]);
    let distinct: BTreeSet<_> = PROGRAMS.iter().collect();
    assert_eq!(distinct.len(), PROGRAMS.len());
}
