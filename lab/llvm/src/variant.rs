//! Metal's math modes, and the orders of LLVM passes that each is tried under.

use strum::{Display, VariantArray};

/// A math mode with a pass order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Variant {
    /// Safe mode with contraction off, at `-O2`. It may change no result.
    SafeUnfused,
    /// Safe mode, which may fuse a multiply with an add, at `-O2`.
    SafeFused,
    /// Relaxed mode, which Dawn and WebKit ask for, at `-O2`.
    RelaxedO2,
    /// Fast mode, which wgpu gets, at `-O2`.
    FastO2,
    /// Fast mode, with only reassociation, before any other pass has tidied the expressions.
    FastReassociateFirst,
    /// Fast mode, with reassociation and LLVM's peephole pass in turn.
    FastAlternating,
}

impl Variant {
    /// LLVM's flags for what section 1.6.3 of the MSL specification allows in the mode.
    pub(crate) fn flags(self) -> &'static str {
        match self {
            Self::SafeUnfused => "",
            Self::SafeFused => "contract",
            Self::RelaxedO2 => "reassoc nsz arcp contract afn",
            Self::FastO2 | Self::FastReassociateFirst | Self::FastAlternating => "fast",
        }
    }

    /// `opt`'s pipeline, as that major version of LLVM spells it.
    pub(crate) fn passes(self, major: u32) -> String {
        let passes = match self {
            Self::SafeUnfused | Self::SafeFused | Self::RelaxedO2 | Self::FastO2 => "default<O2>",
            Self::FastReassociateFirst => "early-cse,reassociate",
            Self::FastAlternating => "reassociate,instcombine,early-cse,reassociate,instcombine",
        };
        // From 18 on, a bare `instcombine` aborts where a second round would change more.
        let peephole = if major >= 18 { "instcombine<no-verify-fixpoint>" } else { "instcombine" };
        passes.replace("instcombine", peephole)
    }

    /// Whether LLVM's DAG combiner runs too. It is what fuses a multiply with an add.
    pub(crate) fn combines(self) -> bool {
        !matches!(self, Self::SafeUnfused | Self::FastReassociateFirst)
    }
}
