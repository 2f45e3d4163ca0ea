//! The names that each version of the language keeps for itself.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{Scalar, Type, Version};

const KEYWORDS: &str = "const uniform break continue do for while if else in out inout true false \
    lowp mediump highp precision invariant discard return struct";
const KEYWORDS_100: &str = "attribute varying";
const KEYWORDS_300: &str = "layout centroid flat smooth switch case default";

const FUNCTIONS: &str = "radians degrees sin cos tan asin acos atan pow exp log exp2 log2 sqrt \
    inversesqrt abs sign floor ceil fract mod min max clamp mix step smoothstep length distance \
    dot cross normalize faceforward reflect refract matrixCompMult lessThan lessThanEqual \
    greaterThan greaterThanEqual equal notEqual any all not dFdx dFdy fwidth";
const FUNCTIONS_100: &str = "texture2D texture2DProj texture2DLod texture2DProjLod textureCube \
    textureCubeLod texture2DLodEXT texture2DProjLodEXT textureCubeLodEXT texture2DGradEXT \
    texture2DProjGradEXT textureCubeGradEXT";
const FUNCTIONS_300: &str = "sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan \
    isinf floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat packSnorm2x16 \
    unpackSnorm2x16 packUnorm2x16 unpackUnorm2x16 packHalf2x16 unpackHalf2x16 outerProduct \
    transpose determinant inverse textureSize texture textureProj textureLod textureOffset \
    texelFetch texelFetchOffset textureProjOffset textureLodOffset textureProjLod \
    textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset \
    interpolateAtCentroid interpolateAtSample interpolateAtOffset";

/// Functions and keywords that ES 3.10 or Vulkan added, and that ES 3.00 leaves to its authors.
const LATER: &str = "fma frexp ldexp bitfieldExtract bitfieldInsert bitfieldReverse bitCount \
    findLSB findMSB uaddCarry usubBorrow umulExtended imulExtended packUnorm4x8 packSnorm4x8 \
    unpackUnorm4x8 unpackSnorm4x8 textureGather textureGatherOffset buffer shared precise sampler \
    samplerShadow texture2D texture3D textureCube texture2DArray";

/// A name of the language.
#[derive(Clone, Copy)]
pub(crate) struct Own {
    pub is_function: bool,
    /// The one version that has it, if the other does not.
    pub only: Option<Version>,
}

static OWN: LazyLock<FxHashMap<&str, Own>> = LazyLock::new(|| {
    let versions = [None, Some(Version::Es100), Some(Version::Es300)];
    let keywords = [KEYWORDS, KEYWORDS_100, KEYWORDS_300].into_iter().zip(versions);
    let functions = [FUNCTIONS, FUNCTIONS_100, FUNCTIONS_300].into_iter().zip(versions);
    let lists = keywords.map(|list| (list, false)).chain(functions.map(|list| (list, true)));
    let each = |((names, only), is_function): ((&'static str, _), _)| {
        names.split_whitespace().map(move |name| (name, Own { is_function, only }))
    };
    lists.flat_map(each).collect()
});

/// What a name is to the language, if it is a keyword, a type or a built-in function.
pub(crate) fn own(name: &str) -> Option<Own> {
    OWN.get(name).copied().or_else(|| {
        let is_in_both = match Type::built_in(name)? {
            Type::Scalar(scalar) | Type::Vector(scalar, _) => scalar != Scalar::Uint,
            Type::Matrix { .. } => !name.contains('x'),
            Type::Sampler(_) => matches!(name, "sampler2D" | "samplerCube" | "samplerExternalOES"),
            _ => true,
        };
        Some(Own { is_function: false, only: (!is_in_both).then_some(Version::Es300) })
    })
}

/// Whether ES 1.00 or 3.00 has a built-in function of this name.
pub fn is_built_in(name: &str) -> bool {
    own(name).is_some_and(|own| own.is_function)
}

/// Whether a name is one of the built-in types.
pub fn is_type_name(name: &str) -> bool {
    Type::built_in(name).is_some()
}

/// Whether a name is free in ES 3.00, and taken in the ES 3.10 that glslang compiles.
pub fn is_later_name(name: &str) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| LATER.split_whitespace().collect());
    NAMES.contains(&name)
}
