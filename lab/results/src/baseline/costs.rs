//! The recorded costs, and `costs.toml`.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_kernel::Backend;
use serde::{Deserialize, Serialize};

use super::files::{FormatVersion, by_subject, of_kind};
use crate::{CostCell, CostVerdict, Subject};

/// By operation and back end.
type Sizes = BTreeMap<String, BTreeMap<Backend, u64>>;

/// What one subject's code is known to cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Costs {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inlined_size: Sizes,
    /// For each operation, the back ends on which its counts were over budget when it was accepted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub over_budget: BTreeMap<String, BTreeSet<Backend>>,
    /// The back ends whose compiler was predicted to refuse it, where that may be wrong.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub predicted_refusal: BTreeMap<String, BTreeSet<Backend>>,
    /// For each of a shader's entry points, the back ends that are known not to take it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub uncounted: BTreeMap<String, BTreeSet<Backend>>,
    /// What the real FXC made of each. The rest never rests on FXC, so it holds on any machine.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fxc: BTreeMap<String, FxcRecord>,
}

/// FXC's verdict on one operation or entry point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FxcRecord {
    /// The size of the HLSL that it was given. Accepting another size without FXC drops the record.
    pub inlined_size: u64,
    pub over_budget: bool,
}

impl Costs {
    /// Drops all that is known on some back ends.
    pub fn forget(&mut self, backends: &BTreeSet<Backend>) {
        self.inlined_size.retain(|_, sizes| {
            sizes.retain(|backend, _| !backends.contains(backend));
            !sizes.is_empty()
        });
        for table in [&mut self.over_budget, &mut self.predicted_refusal, &mut self.uncounted] {
            table.retain(|_, listed| {
                *listed = &*listed - backends;
                !listed.is_empty()
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.inlined_size.is_empty() && self.fxc.is_empty() && self.uncounted.is_empty()
    }

    pub fn accept(&mut self, cell: &CostCell) {
        let sizes = self.inlined_size.entry(cell.op.clone()).or_default();
        sizes.insert(cell.backend, cell.inlined_size);
        let CostCell { counts, inlined_size, .. } = cell;
        if counts.measured.is_some() {
            let record =
                FxcRecord { inlined_size: *inlined_size, over_budget: cell.is_over_budget() };
            self.fxc.insert(cell.op.clone(), record);
        }
        let is_over = counts.predicted_verdict.unwrap_or(cell.verdict) == CostVerdict::OverBudget;
        let compiles = self.fxc_record(cell).is_some_and(|record| {
            record.inlined_size == *inlined_size && !record.over_budget && counts.is_refused()
        });
        let is_doubted = cell.is_doubted() || compiles || !counts.predicted_limits.is_empty();
        for (table, holds) in
            [(&mut self.over_budget, is_over), (&mut self.predicted_refusal, is_doubted)]
        {
            let backends = table.entry(cell.op.clone()).or_default();
            backends.remove(&cell.backend);
            backends.extend(holds.then_some(cell.backend));
            table.retain(|_, backends| !backends.is_empty());
        }
    }

    /// Drops FXC's verdicts on code that has since changed, or gone.
    pub fn forget_stale_fxc(&mut self) {
        self.fxc.retain(|op, record| {
            let size = self.inlined_size.get(op).and_then(|sizes| sizes.get(&Backend::Hlsl));
            size == Some(&record.inlined_size)
        });
    }

    /// FXC's recorded verdict on a cell, if that is of HLSL.
    pub fn fxc_record(&self, cell: &CostCell) -> Option<FxcRecord> {
        self.fxc.get(&cell.op).copied().filter(|_| cell.backend == Backend::Hlsl)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CostsFile {
    format_version: FormatVersion,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    flavors: BTreeMap<String, Costs>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    shaders: BTreeMap<String, Costs>,
}

impl CostsFile {
    pub fn new(costs: &BTreeMap<Subject, Costs>) -> Self {
        let [flavors, shaders, _] = of_kind(costs.clone());
        Self { format_version: FormatVersion::NEWEST, flavors, shaders }
    }

    pub fn into_costs(self) -> BTreeMap<Subject, Costs> {
        by_subject([self.flavors, self.shaders]).collect()
    }
}

/// `costs.toml` in format 1.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CostsFile1 {
    #[serde(rename = "format_version")]
    _version: FormatVersion,
    /// Each is `flavor/cost-op/backend`.
    #[serde(default)]
    over_budget: BTreeSet<String>,
    /// By flavor.
    #[serde(default)]
    inlined_size: BTreeMap<String, Sizes>,
}

impl CostsFile1 {
    pub fn into_costs(self) -> BTreeMap<Subject, Costs> {
        let migrate = |(flavor, inlined_size): (String, Sizes)| {
            let mut over_budget: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
            for (op, sizes) in &inlined_size {
                for &backend in sizes.keys() {
                    if self.over_budget.contains(&format!("{flavor}/cost-{op}/{backend}")) {
                        over_budget.entry(op.clone()).or_default().insert(backend);
                    }
                }
            }
            (Subject::Flavor(flavor), Costs { inlined_size, over_budget, ..Costs::default() })
        };
        self.inlined_size.into_iter().map(migrate).collect()
    }
}
