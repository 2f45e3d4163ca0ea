//! The recorded costs, and `costs.toml`.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_kernel::Backend;
use serde::{Deserialize, Serialize};

use super::files::{FormatVersion, by_subject, of_kind};
use crate::{CostCell, Subject};

/// By operation and back end.
type Sizes = BTreeMap<String, BTreeMap<Backend, u64>>;

/// What one subject's code is known to cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Costs {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inlined_size: Sizes,
    /// For each operation, the back ends on which it was over budget when it was accepted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub over_budget: BTreeMap<String, BTreeSet<Backend>>,
    /// For each of a shader's entry points, the back ends whose compiler was predicted to refuse it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub predicted_refusal: BTreeMap<String, BTreeSet<Backend>>,
    /// For each of a shader's entry points, the back ends that are known not to take it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub uncounted: BTreeMap<String, BTreeSet<Backend>>,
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
        self.inlined_size.is_empty() && self.uncounted.is_empty()
    }

    pub fn accept(&mut self, cell: &CostCell) {
        let sizes = self.inlined_size.entry(cell.op.clone()).or_default();
        sizes.insert(cell.backend, cell.inlined_size);
        let over = self.over_budget.entry(cell.op.clone()).or_default();
        over.remove(&cell.backend);
        over.extend(cell.is_over_budget().then_some(cell.backend));
        self.over_budget.retain(|_, backends| !backends.is_empty());
        if cell.is_doubted() {
            self.predicted_refusal.entry(cell.op.clone()).or_default().insert(cell.backend);
        }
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
