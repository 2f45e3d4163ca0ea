//! Which compilers are asked about which rows.

use anyhow::Result;
use fp64_lab_kernel::Backend;
use fp64_lab_results::{Baseline, Compilation, CompilerKind, Results};
use strum::VariantArray;

use super::row::Row;
use crate::lab::Lab;
use crate::stages::fxc::LARGEST_SIZE;

/// RADV takes seconds on this many inlined operations, so only a user's request goes past it.
const LARGEST_USUAL_SIZE: u64 = 20_000;

/// What a command asks for, unless the user names the compilers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usual {
    /// Nothing, even if the configuration names some.
    Nothing,
    /// RADV on SPIR-V, which is quick, and whatever the baseline has records of.
    Quick,
    /// That for flavors, which have hundreds of operations between them, and every compiler for shaders.
    AllForShaders,
    /// Every compiler that is on this machine.
    All,
}

pub(super) struct Choice<'a> {
    lab: &'a Lab,
    usual: Usual,
    /// The compilers of `--statistics`, or else of the configuration.
    named: Option<&'a [CompilerKind]>,
    baseline: Baseline,
}

impl<'a> Choice<'a> {
    pub fn new(lab: &'a Lab, usual: Usual, results: &Results) -> Result<Self> {
        let configured = lab.config.statistics.as_ref().filter(|_| usual != Usual::Nothing);
        let named = lab.settings.statistics.as_ref().or(configured).map(Vec::as_slice);
        // Files have no records, and must not be held up by a baseline that is damaged.
        let has_records = usual != Usual::Nothing && !results.costs.is_empty();
        let baseline = if has_records { lab.baseline(results)? } else { Baseline::default() };
        Ok(Self { lab, usual, named, baseline })
    }

    pub fn is_empty(&self) -> bool {
        self.named.map_or(self.usual == Usual::Nothing, <[_]>::is_empty)
    }

    /// Whether it is an error for a compiler to be missing, as it is for a runner that was named.
    pub fn requires(&self, kind: CompilerKind) -> bool {
        self.lab.settings.statistics.as_ref().is_some_and(|named| named.contains(&kind))
    }

    /// Each compiler that has rows to take, with those rows.
    pub fn work<'r>(&self, rows: &[Row<'r>]) -> Vec<(CompilerKind, Vec<Row<'r>>)> {
        let own = |&kind: &CompilerKind| {
            let rows = rows.iter().filter(|row| row.is_for(kind) && self.wants(kind, row));
            Some((kind, Vec::from_iter(rows.copied()))).filter(|(_, rows)| !rows.is_empty())
        };
        CompilerKind::VARIANTS.iter().filter_map(own).collect()
    }

    fn wants(&self, kind: CompilerKind, row: &Row) -> bool {
        match (self.named, self.usual) {
            (Some(named), _) => named.contains(&kind),
            (None, Usual::Nothing) => false,
            (None, Usual::All) => true,
            (None, Usual::AllForShaders) if row.entry.subject.as_shader().is_some() => true,
            (None, Usual::Quick | Usual::AllForShaders) => {
                (kind, row.backend) == (CompilerKind::Radv, Backend::Spirv)
                    || self.is_recorded(kind, row)
            }
        }
    }

    fn is_recorded(&self, kind: CompilerKind, row: &Row) -> bool {
        self.baseline.has_statistics(kind, &row.entry.subject, row.label, row.backend)
    }

    /// The outcome of a row that would take a compiler too long.
    pub fn refusal(&self, kind: CompilerKind, row: &Row) -> Option<Compilation> {
        let usual_size = match self.usual {
            Usual::Quick => self.lab.config.budget.max_size.min(LARGEST_USUAL_SIZE),
            _ => LARGEST_USUAL_SIZE,
        };
        let remedy = format!("add --statistics {kind}");
        let reason = if row.size > LARGEST_SIZE {
            format!("it inlines to more than {LARGEST_SIZE} operations")
        } else if self.named.is_some() || self.is_recorded(kind, row) {
            return None;
        } else if row.size > usual_size {
            format!("it inlines to more than {usual_size} operations; {remedy}")
        } else if self.zeroes_workgroup_array(row) {
            format!("its GLSL zeroes a workgroup array, which can take a driver minutes; {remedy}")
        } else {
            return None;
        };
        Some(Compilation::Skipped { reason })
    }

    /// naga's GLSL has one invocation store every element. RADV took 119 s on one of Vello's shaders.
    fn zeroes_workgroup_array(&self, row: &Row) -> bool {
        let is_array = |line: &str| line.starts_with("shared ") && line.contains('[');
        row.backend == Backend::Glsl
            && row.entry.subject.as_shader().is_some()
            && (row.entry.translate(self.lab, Backend::Glsl))
                .is_ok_and(|glsl| glsl.text().unwrap_or_default().lines().any(is_array))
    }
}
