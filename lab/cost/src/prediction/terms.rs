//! The quantities that FXC's time is a weighted sum of.
//!
//! FXC makes passes over all of the code, and several of them search the code once for each branch,
//! access or value. So each term is a count of work, or the product of two.

use strum::{IntoStaticStr, VariantArray};

use crate::{FxcCounts, OpClass, Route};

/// One quantity. Weights are never negative, so more code is never predicted to be quicker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Term {
    /// What an empty shader costs.
    Start,
    /// Live operations, with each component of a vector counted.
    Scalars,
    ScalarsSquared,
    /// Float operations, which FXC works harder on.
    Floats,
    /// Each level of branches and loops takes another pass over the operations.
    NestingByOperations,
    /// Long code costs more by naga's route than by ANGLE's.
    NagaScalarsByVisited,
    /// Operations that FXC reads, with its trial runs of loops.
    Visited,
    BranchesByVisited,
    /// wgpu has FXC keep most branches, while under ANGLE's flags it flattens them early.
    KeptBranchesByVisited,
    /// With thousands of branches, time grows faster than any square.
    BranchesSquaredByVisited,
    /// A run-time index into a uniform array brings in every element that it may pick.
    BranchedByCandidates,
    /// Each of naga's loops carries a counter and a flag besides the values that are live.
    LoopsByRegisters,
    LoopsCubed,
    MergesByRegisters,
    /// The registers that are live at once, without those of arrays.
    Registers,
    /// Each inlined call adds variables for its parameters and its result.
    CallsSquared,
    AccessesByScalars,
    ArraysSquared,
    /// naga writes a zero to each word of workgroup memory.
    WorkgroupSquared,
    /// Each lookup in a constant table brings in the whole table.
    TableCandidates,
    /// A struct or an array is written word by word, and FXC then searches for words to join.
    WriteSquared,
    /// That search is far longer if the value's size is a power of two.
    RoundWriteCubed,
    /// ANGLE copies a block's structs to variables, and transposes each matrix on the way.
    CopiedMatricesSquared,
}

impl Term {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn value(self, route: Route, counts: &FxcCounts) -> f64 {
        let count = |class| counts.live.count(class) as f64;
        let [branches, loops] = [OpClass::Branch, OpClass::Loop].map(count);
        let (scalars, visited) = (counts.live.scalars as f64, counts.visited as f64);
        let registers = counts.temporaries.saturating_sub(counts.array_elements) as f64;
        let write = counts.largest_write as f64;
        let of_naga = f64::from(route == Route::Naga);
        match self {
            Self::Start => 1.0,
            Self::Scalars => scalars,
            Self::ScalarsSquared => scalars * scalars,
            Self::Floats => counts.float_scalars as f64,
            Self::NestingByOperations => counts.nesting as f64 * counts.live.size() as f64,
            Self::NagaScalarsByVisited => of_naga * scalars * visited,
            Self::Visited => visited,
            Self::BranchesByVisited => branches * visited,
            Self::KeptBranchesByVisited => of_naga * branches * visited,
            Self::BranchesSquaredByVisited => branches * branches * visited,
            Self::BranchedByCandidates => counts.branched as f64 * counts.candidates as f64,
            Self::LoopsByRegisters => of_naga * loops * registers,
            Self::LoopsCubed => loops * loops * loops,
            Self::MergesByRegisters => counts.merges as f64 * registers,
            Self::Registers => registers,
            Self::CallsSquared => (counts.calls as f64).powi(2),
            Self::AccessesByScalars => count(OpClass::Memory) * scalars,
            Self::ArraysSquared => (counts.array_elements as f64).powi(2),
            Self::WorkgroupSquared => of_naga * (counts.workgroup_words as f64).powi(2),
            Self::TableCandidates => counts.table_candidates as f64,
            Self::WriteSquared => write * write,
            Self::RoundWriteCubed => {
                f64::from(counts.largest_write.is_power_of_two()) * write.powi(3)
            }
            Self::CopiedMatricesSquared => (counts.copied_matrices as f64).powi(2),
        }
    }
}
