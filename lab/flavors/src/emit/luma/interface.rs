//! The names that luma.gl's two modules declare for other code to use.

use fp64_lab_call::FENCE_WORD;
use fp64_lab_kernel::Language;

use crate::Flavor;
use crate::emit::fence_word::UNIFORM_WORD_HELPERS;

/// A major version of luma.gl.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[derive(strum::VariantArray)]
pub enum Version {
    /// `@luma.gl/shadertools` 9.4.
    #[strum(serialize = "luma.gl@9")]
    Nine,
    /// `@luma.gl/shaders` 10.0.
    #[strum(serialize = "luma.gl@10")]
    Ten,
}

/// One of luma.gl's shader modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[derive(strum::VariantArray)]
pub enum Module {
    /// The four operations and the root, with the uniform that both modules read.
    #[strum(serialize = "fp64arithmetic")]
    Arithmetic,
    /// The elementary functions, constants and vectors. It depends on the other module.
    #[strum(serialize = "fp64")]
    Functions,
}

const ARITHMETIC: &str = "
    prevent_fp64_optimization split split2 quickTwoSum twoSum twoSub twoSqr twoProd
    sum_fp64 sub_fp64 mul_fp64 div_fp64 sqrt_fp64";

/// The last line has helpers that the `fp64` module and `@luma.gl/graph` call.
const WGSL_ARITHMETIC: &str = "
    normalize_fp64 is_nan_fp64 is_finite_fp64 sign_fp64 compare_fp64
    sub_fp64u32_to_f32_bits sub_fp64u32_to_f32 sub_fp64u32_to_fp64_bits sub_fp64u32_to_fp64
    fp64_nan Fp64Bits fp64_decode_bits fp64_finite_magnitude_compare fp64_make_f32_bits_from_u64";

const FUNCTIONS: &str = "
    E_FP64 LOG2_FP64 PI_FP64 TWO_PI_FP64 PI_2_FP64 PI_4_FP64 PI_180_FP64
    exp_fp64 log_fp64 sin_fp64 cos_fp64 tan_fp64 radians_fp64 mix_fp64
    vec4_fp64 vec4_dot_fp64 mat4_vec4_mul_fp64";

const WGSL_FUNCTIONS: &str = "Fp64SinCos fp64_sincos";

const GLSL_FUNCTIONS: &str = "
    PI_16_FP64 PI_16_2_FP64 PI_16_3_FP64
    SIN_TABLE_0_FP64 SIN_TABLE_1_FP64 SIN_TABLE_2_FP64 SIN_TABLE_3_FP64
    COS_TABLE_0_FP64 COS_TABLE_1_FP64 COS_TABLE_2_FP64 COS_TABLE_3_FP64
    INVERSE_FACTORIAL_3_FP64 INVERSE_FACTORIAL_4_FP64 INVERSE_FACTORIAL_5_FP64
    INVERSE_FACTORIAL_6_FP64 INVERSE_FACTORIAL_7_FP64 INVERSE_FACTORIAL_8_FP64
    INVERSE_FACTORIAL_9_FP64 INVERSE_FACTORIAL_10_FP64
    nint nint_fp64 sin_taylor_fp64 cos_taylor_fp64 sincos_taylor_fp64
    vec2_sum_fp64 vec2_sub_fp64 vec2_mul_fp64 vec2_div_fp64 vec2_mix_fp64
    vec2_length_fp64 vec2_normalize_fp64 vec2_distance_fp64 vec2_dot_fp64
    vec3_sub_fp64 vec3_sum_fp64 vec3_length_fp64 vec3_distance_fp64
    vec4_scalar_mul_fp64 vec4_sum_fp64";

impl Version {
    /// The npm package that has the modules.
    pub(super) fn package(self) -> &'static str {
        match self {
            Self::Nine => "@luma.gl/shadertools",
            Self::Ten => "@luma.gl/shaders",
        }
    }
}

impl Module {
    /// Its names. luma.gl 9 has no `fp64` in WGSL, so that one has the names of 10.
    pub(super) fn names(self, version: Version, language: Language) -> Vec<&'static str> {
        let lists: &[&str] = match (self, language, version) {
            (Self::Arithmetic, Language::Glsl, _) => &[ARITHMETIC],
            (Self::Arithmetic, Language::Wgsl, Version::Nine) => &[ARITHMETIC, WGSL_ARITHMETIC],
            (Self::Arithmetic, Language::Wgsl, Version::Ten) => {
                &[ARITHMETIC, WGSL_ARITHMETIC, "fp64_scale_fp64"]
            }
            (Self::Functions, Language::Glsl, _) => &[FUNCTIONS, GLSL_FUNCTIONS],
            (Self::Functions, Language::Wgsl, _) => &[FUNCTIONS, WGSL_FUNCTIONS],
        };
        lists.iter().flat_map(|list| list.split_whitespace()).collect()
    }

    /// The word that marks its private names.
    pub(super) fn namespace(self) -> &'static str {
        match self {
            Self::Arithmetic => "Arith",
            Self::Functions => "Math",
        }
    }
}

/// WGSL to add to a flavor. It declares `luma_NAME` for each name of a module that the flavor lacks,
/// or has with another signature or meaning. Any other name replaces the flavor's own.
///
/// A uniform fence word must reach no condition that is made only of uniforms and constants, so a
/// flavor with fences gets other forms of a few helpers.
pub(super) fn adapters(flavor: &Flavor, language: Language) -> String {
    let has_fences = flavor.functions.iter().any(|one| one.name == format!("{FENCE_WORD}_words"));
    let fenced = [UNIFORM_WORD_HELPERS, include_str!("fenced.wgsl")].join("\n");
    let helpers = match has_fences {
        true if flavor.spec.needs_fused_fma() => fenced,
        true => [&fenced, include_str!("product.wgsl")].join("\n"),
        false => include_str!("unfenced.wgsl").to_owned(),
    };
    let own = match language {
        Language::Wgsl => include_str!("wgsl-vectors.wgsl"),
        Language::Glsl => include_str!("glsl-functions.wgsl"),
    };
    let shared = [
        include_str!("ties.wgsl"),
        include_str!("arithmetic.wgsl"),
        include_str!("constants.wgsl"),
        include_str!("elementary.wgsl"),
    ];
    format!("{helpers}\n{}\n{own}", shared.join("\n"))
}
