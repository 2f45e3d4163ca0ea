//! Holds the compilers' statistics against the baseline.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{
    Baseline, Compilation, CompilerKind, CostCell, Finding, Index, Results, Severity, Shift,
    Statistic, Statistics, Tally,
};

impl Statistics {
    /// How it differs from the counts that the same tool gave earlier, if it does.
    ///
    /// One more instruction or register is no reason to fail a run. A refusal is, and so are more
    /// spills to memory, which cost far more than their instructions.
    pub(crate) fn compare(&self, earlier: &Tally) -> Option<(Severity, String)> {
        let tool = &self.tool;
        if let Err(why) = self.outcome.counts() {
            let is_refused = matches!(self.outcome, Compilation::Failed { .. });
            let severity = if is_refused { Severity::Regression } else { Severity::Reported };
            return Some((
                severity,
                format!("had statistics from {tool}, and has none now: {why}"),
            ));
        }
        let mut moved = self.against(earlier);
        moved.retain(|count| count.shift().is_some());
        let shift = moved.iter().filter_map(|count| count.shift()).min()?;
        let spills_more = moved.iter().any(|count| {
            matches!(count.statistic, Statistic::Spills | Statistic::SpilledVgprs)
                && count.now > count.was
        });
        let severity = match shift {
            _ if spills_more => Severity::Regression,
            Shift::Hurt => Severity::Reported,
            Shift::Helped => Severity::Improvement,
        };
        let counts = Vec::from_iter(moved.iter().map(ToString::to_string)).join(", ");
        Some((severity, format!("is {shift} on {tool}: {counts}")))
    }
}

impl Results {
    /// Sets each row beside its record, and notes the records that this machine cannot check.
    pub(super) fn set_recorded_statistics(&mut self, baseline: &Baseline) {
        for row in &mut self.cost_detail.statistics {
            row.recorded = baseline.tally(row).cloned();
        }
        self.cost_detail.uncompared = self.uncompared(baseline);
    }

    /// A sentence for each tool that was wanted and has records, none of which it could be held to.
    fn uncompared(&self, baseline: &Baseline) -> BTreeSet<String> {
        let detail = &self.cost_detail;
        let mut recorded: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for cell in &self.costs {
            for (name, version) in baseline.tools_of(&cell.subject, cell.backend) {
                recorded.entry(name).or_default().insert(version);
            }
        }
        let asked = BTreeSet::from_iter(detail.statistics.iter().map(|row| &row.tool));
        let explain = |(name, versions): (&str, BTreeSet<&str>)| {
            let kind = CompilerKind::named(name)?;
            let missing = detail.missing_compilers.iter().find(|it| it.compiler == kind);
            let why = match asked.iter().find(|tool| tool.name() == name) {
                Some(tool) if versions.contains(tool.version.as_str()) => return None,
                Some(tool) => format!("this machine has {}", tool.version),
                None if asked.iter().any(|tool| tool.compiler == kind) => {
                    "this machine has no such GPU".to_owned()
                }
                None => missing?.reason.clone(),
            };
            let versions = Vec::from_iter(versions).join(" and ");
            Some(format!("{name} is recorded at {versions}, and was not compared: {why}"))
        };
        recorded.into_iter().filter_map(explain).collect()
    }

    /// A finding for each row that has moved, unless its cost cell's finding already tells of that.
    pub(super) fn assess_statistics(&self, index: &Index, baseline: &Baseline) -> Vec<Finding> {
        let cells: HashMap<String, &CostCell> = self.costs.iter().map(|it| (it.id(), it)).collect();
        let assess = |row: &Statistics| {
            let (severity, message) = row.compare(row.recorded.as_ref()?)?;
            let cell = cells.get(&row.cost_id())?;
            let size = baseline.cost(cell).map(|was| cell.inlined_size.cmp(&was));
            let is_told = match severity {
                Severity::Improvement => size.is_some_and(|change| change.is_lt()),
                Severity::Reported => size.is_some_and(|change| change.is_gt()),
                Severity::Regression | Severity::Known => false,
            };
            let location = match index.shader_of(&row.subject) {
                Some(shader) => shader.location(&row.entry_point),
                None => index.flavor_of(&row.subject).and_then(|it| it.location(&row.entry_point)),
            };
            (!is_told)
                .then(|| Finding::about(&row.subject, severity, row.id(), message).at(location))
        };
        self.cost_detail.statistics.iter().filter_map(assess).collect()
    }
}
