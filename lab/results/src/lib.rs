//! Results files, baselines and their comparison.

mod assess;
mod baseline;
mod cell;
mod check;
mod check_cell;
mod cost;
mod cost_rows;
mod file;
mod finding;
pub mod join;
mod names;
mod older;
mod positions;
mod replay;
mod results;
mod shader;
mod shard;
mod statistics;
mod subject;
mod target;

pub use baseline::{
    Acceptance, Baseline, Declared, Known, KnownCell, Record, SubjectRecord, Unchecked,
};
pub use cell::{Cause, Cell, CodeCell, CodeStatus, FactCell, Picture, Sample, Verdict};
pub use check::{Check, Checked, Difference, FoundCause, Generated, Reduction, Symptom, Verdicts};
pub use cost::{
    Accuracy, Breakdown, Budget, CeilingPoint, Clock, CostCell, CostDetail, CostVerdict, Counts,
    Estimate, Gap, Growth, Level, Measurement, Model, ShaderCost, Timed, Timing, Uncounted, units,
};
pub use cost_rows::CostRow;
pub use file::{Error, write_atomically};
pub use finding::{Finding, Severity};
pub use older::older_name;
pub use positions::{Clip, Effect, Movement, Positions, VISIBLE_PIXELS};
pub use replay::{Displacement, LineEvidence, NotReplayed, PlacedVertex, Replay, ReplayedDraws};
pub use results::{FORMAT_VERSION, FlavorInfo, Index, MissingRunner, ProbeInfo, Recorded, Results};
pub use shader::{Harm, ShaderAudit, ShaderFunction, ShaderInfo, WHOLE, declared_name};
pub use shard::Shard;
pub use statistics::{
    Compared, Compilation, CompilerKind, MissingCompiler, Shift, Statistic, Statistics, Tally, Tool,
};
pub use subject::{CellId, Subject};
pub use target::{Evidence, Target, slug};
