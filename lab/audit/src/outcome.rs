//! What an audit concludes.

use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// How some code stands against fast-math.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// The worst of its functions' verdicts.
    pub verdict: Verdict,
    /// Each operation or function that was audited.
    pub functions: Vec<Function>,
    /// What stands in the way of a proof, the worst first.
    pub findings: Vec<Finding>,
    /// What the functions that are proved rely on.
    #[serde(default)]
    pub assumptions: Vec<Assumption>,
}

impl Audit {
    /// The conditions without which some of its proofs do not hold.
    pub fn conditions(&self) -> Vec<Condition> {
        let is_used = |condition: &Condition| {
            self.assumptions.iter().any(|one| one.premise.condition() == Some(*condition))
        };
        Condition::VARIANTS.iter().copied().filter(is_used).collect()
    }

    /// A verdict of this audit in words, with any condition that a proof has.
    pub fn describe(&self, verdict: Verdict) -> String {
        match (verdict, &self.conditions()[..]) {
            (Verdict::Proved, [Condition::FusedFma]) => format!("{verdict} if fma is fused"),
            _ => verdict.to_string(),
        }
    }
}

/// A premise that is false on some real devices, so that a proof relies on it only when asked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Display, EnumString, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// Each `fma` is one operation, with one rounding.
    FusedFma,
}

/// One line at which a proof relies on something that the code cannot show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assumption {
    /// The user's file, line and column, where the code has them.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// A proved operation or function that reaches it.
    pub function: String,
    /// What is relied on.
    pub premise: Premise,
    /// The same, in a sentence.
    pub message: String,
}

/// Something about devices or inputs that a proof relies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Premise {
    /// A fence word that is a uniform is not inlined.
    UniformWord,
    /// No code that the audit has not seen tells the compiler a fence word.
    HiddenWord,
    /// No code that the audit has not seen finds an operand that has no fence equal to a variable.
    UnequatedOperand,
    /// A lone `/`, `sqrt` or `inverseSqrt` is within WGSL's accuracy, and need not be exact.
    Accuracy,
    /// A float that is converted to an integer is within that type's range.
    InRange,
    /// A conversion that is returned through integer code stays rounded in the caller.
    RoundedConversion,
    /// Floats are normal numbers, and are rounded to nearest.
    NormalValues,
    /// Every compiler folds a constant expression of GLSL to the same float.
    FoldedConstant,
    /// [`Condition::FusedFma`].
    FusedFma,
}

impl Premise {
    /// The condition that it is, if it is one.
    pub fn condition(self) -> Option<Condition> {
        (self == Self::FusedFma).then_some(Condition::FusedFma)
    }

    /// Whether it is about so many lines that only one is named.
    pub(crate) fn is_named_once(self) -> bool {
        matches!(self, Self::NormalValues | Self::UnequatedOperand)
    }

    /// What it means for the line that relies on it.
    pub fn statement(self) -> &'static str {
        match self {
            Self::UniformWord => {
                "this fence word is a uniform, which a driver may inline if a fenced value, here or in \
                 other code, folds to an expression of uniforms; a word in a texture is safe"
            }
            Self::HiddenWord => {
                "no code outside this file tests this fence word or a fenced value's bits, or puts \
                 on an argument the same fence that the function does, and no code compares \
                 fenced values that fold in a way the audit does not foresee"
            }
            Self::UnequatedOperand => {
                "here and wherever an operand needs no fence, no code outside this file tests it for \
                 equality with a result of its own, which a compiler could then use in its place"
            }
            Self::Accuracy => {
                "this result may differ in its last bits, as WGSL allows, and so may whatever is \
                 computed from it"
            }
            Self::InRange => "this float must be within the range of the integer type",
            Self::RoundedConversion => {
                "this conversion is returned through integer code and no fence, so if that code \
                 folds away, a caller's float code may see the integer unrounded"
            }
            Self::FoldedConstant => {
                "each compiler folds this constant in its own way, so it may differ by as much as \
                 its operations' accuracy allows, and so may whatever is computed from it"
            }
            Self::FusedFma => {
                "this `fma` is neither split nor factored by the compiler, and the device rounds it \
                 once; WGSL does not promise that, and Mesa's lavapipe and SwiftShader round it \
                 twice, so test each device"
            }
            Self::NormalValues => {
                "here and in all other float code, subnormals, infinities, NaN and the sign of a \
                 zero may differ"
            }
        }
    }
}

/// One audited operation, function or entry point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// The worst of its findings' verdicts.
    pub verdict: Verdict,
}

/// What fast-math can do to some code. Later is worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// No licensed rewrite applies.
    Proved,
    /// Rewrites apply, and none was found that does more than reorder.
    Exposed,
    /// It has a construct that the audit cannot follow.
    Unknown,
    /// A rewrite cancels something that exists for its rounding, or breaks a claimed bound.
    Broken,
}

/// One place where a rule applies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The user's file, line and column, where the code has them.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// The audited operation or function that reaches it.
    pub function: String,
    /// What applies.
    pub rule: Rule,
    /// What it makes of the function.
    pub verdict: Verdict,
    /// What happens, in a sentence.
    pub message: String,
    /// The message over its source line, as a compiler draws it.
    pub drawn: String,
    /// An input on which it changes the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// Why the answer is lost. Each `broken` finding has one, and no other does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
}

impl Finding {
    /// Whether it is harmful, and fences can cure it.
    pub fn is_curable(&self) -> bool {
        self.cause.as_ref().is_some_and(|cause| !cause.operations.is_empty())
    }
}

/// One fault in a shader. Findings with the same `id` are the same fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// Its kind.
    pub harm: Harm,
    /// Its name, such as `relative-to-eye in translate`, which has no line number.
    pub id: String,
    /// The float operations whose operands and results must be fenced to cure it. There are none
    /// if no fence can.
    pub operations: Vec<Location>,
}

/// A way in which an answer is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// An error term, a split or a rounding constant is undone, or a library leaves its bound.
    ErrorTerm,
    /// A large position is added to something small before the eye is taken from it.
    RelativeToEye,
    /// A test for a NaN or an infinity is deleted.
    NanTest,
    /// A `mediump` value passes the greatest number that 16 bits hold.
    HalfOverflow,
    /// A quotient that should be whole falls just short, and is then rounded down.
    InexactQuotient,
    /// A built-in is given a value for which it is undefined, or overflows within.
    Domain,
    /// The error that a built-in is allowed decides the result.
    Amplified,
}

impl Harm {
    /// How to cure it.
    pub fn advice(self) -> &'static str {
        match self {
            Self::RelativeToEye | Self::ErrorTerm => "fence these operations with `harden`",
            Self::NanTest => "test the float's bits instead",
            Self::HalfOverflow => "declare the value `highp`",
            Self::InexactQuotient => "divide integers, or add half to the dividend first",
            Self::Domain => "bring the argument into range with `abs`, `max` or `clamp`",
            Self::Amplified => "use an integer hash, or a formula that does not magnify the error",
        }
    }
}

/// A rewrite that compilers are licensed to make, or another obstacle to a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Code tests the fence word, so the compiler may know it.
    WordTested,
    /// A fence word that is a uniform reaches a condition made only of uniforms and constants.
    WordInlined,
    /// Code tests a fenced value in a way that may give the word away.
    WordRevealed,
    /// `(a + b) - a` becomes `b`.
    Cancel,
    /// `a * b + a * c` becomes `a * (b + c)`.
    Factor,
    /// `fma(a, b, c)` becomes `a * b + c`.
    Unfuse,
    /// `a * b + c` becomes `fma(a, b, c)`.
    Contract,
    /// `a * (b + c)` becomes `a * b + a * c`.
    Distribute,
    /// A sum or a product is taken in another order.
    Reassociate,
    /// `a / b` becomes `a * (1 / b)`.
    Reciprocal,
    /// `a * 0` becomes `0`, and `a + 0` becomes `a`.
    DropZero,
    /// Two other operations are simplified together.
    Combine,
    /// A built-in stands for several operations, or for an approximation.
    BuiltIn,
    /// A built-in is used where it is undefined.
    Domain,
    /// A built-in is only as exact as the language requires.
    Accuracy,
    /// A test for a NaN or an infinity is folded.
    AssumeFinite,
    /// A value is not a whole `f32` or 32-bit integer: it is `mediump`, `lowp`, `f16` or `f64`.
    Precision,
    /// An operation is open to the caller's float code.
    Boundary,
    /// A construct that the audit cannot follow.
    Unfollowed,
}

/// An input on which a rewrite changes a result. It comes from the model, not from a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// Each input, as `name=value`.
    pub inputs: Vec<String>,
    /// The rewrites, each as `rule: before -> after`.
    pub rewrites: Vec<String>,
    /// The result's scalars with no rewrite.
    #[serde(with = "crate::numbers")]
    pub right: Vec<f64>,
    /// The result's scalars with them.
    #[serde(with = "crate::numbers")]
    pub wrong: Vec<f64>,
    /// How many of the result's bits are wrong.
    pub bits_lost: f64,
    /// The command that shows it again.
    pub replay: String,
    /// For a `broken` finding, every input that was read. It is not stored.
    #[serde(skip)]
    pub row: crate::Row,
}
