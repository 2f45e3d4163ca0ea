//! What the general executor computes with.

use crate::Allowed;
use crate::ir::{Binary, Type, Unary};

/// One meaning for scalars: plain bits, or the set of values that a language allows.
///
/// `within` is SPIR-V's name for the compound built-in that an operation is a part of, if any.
pub trait Domain {
    /// A scalar. A `Bitcast` there and back must lose nothing, since floats are stored in that way.
    type Scalar: Copy;

    /// These bits.
    fn exactly(&self, ty: Type, bits: u64) -> Self::Scalar;
    /// A value that the language leaves open.
    fn anything(&self, ty: Type) -> Self::Scalar;
    /// A float that is `bits`, to within `tolerance` where the domain can say so.
    fn near(&self, ty: Type, bits: u64, tolerance: f64) -> Self::Scalar;
    /// One of two values, as after a branch that may go either way.
    fn either(&self, ty: Type, a: Self::Scalar, b: Self::Scalar) -> Self::Scalar;

    /// A scalar's bits, if it can have only those.
    fn known(&self, ty: Type, a: Self::Scalar) -> Option<u64>;
    /// The least and the greatest that a float may be, if both are finite.
    fn bounds(&self, ty: Type, a: Self::Scalar) -> Option<[f64; 2]>;
    /// What a runner may give for a scalar of at most 32 bits, or for a float that was cast to one.
    fn allowed(&self, ty: Type, a: Self::Scalar) -> Allowed;

    /// A function of one scalar, from the first type to the second.
    fn unary(
        &self,
        op: Unary,
        types: [Type; 2],
        a: Self::Scalar,
        within: Option<&str>,
    ) -> Self::Scalar;
    /// A function of two scalars, the first of which is a `ty`.
    fn binary(
        &self,
        op: Binary,
        ty: Type,
        operands: [Self::Scalar; 2],
        within: Option<&str>,
    ) -> Self::Scalar;
    /// `a * b + c`.
    fn fma(&self, ty: Type, operands: [Self::Scalar; 3]) -> Self::Scalar;
}
