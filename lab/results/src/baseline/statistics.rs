//! The recorded statistics, and `statistics.toml`.

use std::collections::{BTreeMap, HashSet};

use fp64_lab_kernel::Backend;
use serde::{Deserialize, Serialize};

use super::files::{FormatVersion, by_subject, of_kind};
use super::store::Baseline;
use crate::{CompilerKind, CostCell, Results, Statistics, Subject, Tally};

/// By back end, and then by operation or entry point.
type Rows = BTreeMap<Backend, BTreeMap<String, Tally>>;

/// One subject's records, by the [name](crate::Tool::name) of the tool and then by its version.
pub(super) type ByTool = BTreeMap<String, BTreeMap<String, Rows>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StatisticsFile {
    format_version: FormatVersion,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    flavors: BTreeMap<String, ByTool>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    shaders: BTreeMap<String, ByTool>,
}

impl StatisticsFile {
    /// The depth of the tables that hold rows: kind, subject, tool, version and back end.
    pub const DEPTH: usize = 5;

    pub fn new(records: &BTreeMap<Subject, ByTool>) -> Self {
        let [flavors, shaders, _] = of_kind(records.clone());
        Self { format_version: FormatVersion::NEWEST, flavors, shaders }
    }

    pub fn into_records(self) -> BTreeMap<Subject, ByTool> {
        by_subject([self.flavors, self.shaders]).collect()
    }
}

impl Baseline {
    /// A row's recorded counts, from the same version of the same tool.
    pub(crate) fn tally(&self, row: &Statistics) -> Option<&Tally> {
        let versions = self.statistics.get(&row.subject)?.get(&row.tool.name())?;
        versions.get(&row.tool.version)?.get(&row.backend)?.get(&row.entry_point)
    }

    /// The name and the version of each tool that has records of a subject on a back end.
    pub(crate) fn tools_of(
        &self,
        subject: &Subject,
        backend: Backend,
    ) -> impl Iterator<Item = (&str, &str)> {
        self.statistics.get(subject).into_iter().flatten().flat_map(move |(name, versions)| {
            let used = versions.iter().filter(move |(_, rows)| rows.contains_key(&backend));
            used.map(move |(version, _)| (name.as_str(), version.as_str()))
        })
    }

    /// Whether any version of a compiler has counts on record for an operation or an entry point.
    pub fn has_statistics(
        &self,
        compiler: CompilerKind,
        subject: &Subject,
        entry_point: &str,
        backend: Backend,
    ) -> bool {
        let tools = self.statistics.get(subject).into_iter().flatten();
        let own = tools.filter(|(name, _)| CompilerKind::named(name) == Some(compiler));
        let mut rows = own.flat_map(|(_, versions)| versions.values());
        rows.any(|rows| rows.get(&backend).is_some_and(|tallies| tallies.contains_key(entry_point)))
    }

    /// Records the statistics of a run's cost cells, whose sizes must have been recorded already.
    ///
    /// Other tools and versions keep their records, for as long as the code has a recorded size.
    pub(super) fn accept_statistics(&mut self, results: &Results) {
        let accepted: HashSet<String> = results.costs.iter().map(CostCell::id).collect();
        let rows = results.cost_detail.statistics.iter();
        for row in rows.filter(|row| accepted.contains(&row.cost_id())) {
            let tools = self.statistics.entry(row.subject.clone()).or_default();
            let rows = tools.entry(row.tool.name()).or_default().entry(row.tool.version.clone());
            let tallies = rows.or_default().entry(row.backend).or_default();
            match row.outcome.counts() {
                Ok(counts) => tallies.insert(row.entry_point.clone(), counts.clone()),
                Err(_) => tallies.remove(&row.entry_point),
            };
        }
        self.statistics.retain(|subject, tools| {
            let Some(costs) = self.costs.get(subject) else { return false };
            for rows in tools.values_mut().flat_map(BTreeMap::values_mut) {
                rows.retain(|backend, tallies| {
                    tallies.retain(|name, _| {
                        costs.inlined_size.get(name).is_some_and(|on| on.contains_key(backend))
                    });
                    !tallies.is_empty()
                });
            }
            tools.retain(|_, versions| {
                versions.retain(|_, rows| !rows.is_empty());
                !versions.is_empty()
            });
            !tools.is_empty()
        });
    }
}
