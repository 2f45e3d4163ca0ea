//! What a report leads with: the verdict, and the findings gathered by their likely cause.

use std::collections::{HashMap, HashSet};

use fp64_lab_results::join::some_of;
use fp64_lab_results::{Cell, CodeStatus, Finding, Recorded, Results, Severity, Target, Verdict};
use serde::Serialize;

use crate::order::{distinct, grouped};
use crate::repair::{repairs, shader_repairs};
use crate::reproduce::with_configuration;

/// The scalars of a difference's input that a finding lists. The results file has the rest.
const INPUTS_SHOWN: usize = 6;

/// `1 probe` or `2 probes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How a run came out.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Passed,
    Failed,
    /// Nothing was checked, which is no pass.
    Empty,
}

impl State {
    pub fn of(results: &Results) -> Self {
        if results.has_regressions() {
            Self::Failed
        } else if results.is_empty() {
            Self::Empty
        } else {
            Self::Passed
        }
    }
}

/// The verdict in a few words, and then any gaps in the baseline.
pub(crate) fn headline(results: &Results) -> String {
    [vec![outcome(results)], gaps(results)].concat().join("; ")
}

/// The verdict alone.
pub(crate) fn outcome(results: &Results) -> String {
    let verdict = match State::of(results) {
        State::Passed => "no regressions".to_owned(),
        State::Failed => counted(results.findings_of(Severity::Regression).count(), "regression"),
        State::Empty => "nothing was checked".to_owned(),
    };
    match results.shard {
        Some(shard) => format!("{verdict} in shard {}/{}", shard.index, shard.count),
        None => verdict,
    }
}

/// What the baseline does not cover, each in a few words. A headline ends with these.
pub(crate) fn gaps(results: &Results) -> Vec<String> {
    let Recorded { unrecorded, missing, unchecked, .. } = &results.recorded;
    let mut gaps = Vec::from_iter(results.older_code());
    if !unrecorded.is_empty() {
        let verb = if unrecorded.len() == 1 { "has" } else { "have" };
        gaps.push(format!("{} {verb} no record", counted(unrecorded.len(), "runner")));
    }
    if !missing.is_empty() {
        gaps.push("some results have no record".to_owned());
    }
    if !results.cost_detail.uncompared.is_empty() {
        gaps.push("some statistics were not compared".to_owned());
    }
    if !unchecked.is_empty() {
        gaps.push("some records are no longer checked".to_owned());
    }
    gaps
}

/// The same by name, as a subject and what is said of it. Regressions are told with the others.
pub(crate) fn gap_details(results: &Results) -> Vec<(String, String)> {
    let Recorded { unrecorded, missing, unchecked, .. } = &results.recorded;
    let reported = results.findings_of(Severity::Reported);
    let reported = reported.filter(|finding| unchecked.contains(&finding.subject));
    let runners = (!unrecorded.is_empty()).then(|| {
        let verb = if unrecorded.len() == 1 { "has" } else { "have" };
        (Vec::from_iter(unrecorded.iter().cloned()).join(", "), format!("{verb} no record"))
    });
    let missing = grouped(missing, |(_, what)| *what).into_iter().map(|alike| {
        let subjects: Vec<String> = alike.iter().map(|(subject, _)| (*subject).clone()).collect();
        let verb = if subjects.len() == 1 { "has" } else { "have" };
        let what = some_of(&Vec::from_iter(alike[0].1.iter().cloned()));
        (some_of(&subjects), format!("{verb} results with no record: {what}"))
    });
    let reported = reported.map(|one| (one.subject.clone(), one.message.clone()));
    reported.chain(runners).chain(missing).collect()
}

/// What the verdict rests on, and how many findings there are that do not fail the run.
pub(crate) fn extent(results: &Results) -> String {
    if let Some(of_files) = crate::cost::extent(results) {
        return of_files;
    }
    let flavors = counted(results.flavors.len(), "flavor");
    let of_flavors = match (results.probes.len(), results.targets.len()) {
        (0, 0) if !results.costs.is_empty() => format!("The compile cost of {flavors}."),
        (0, 0) => format!("{flavors}, with no probe run."),
        (probes, runners) => {
            format!("{flavors}, {} and {}.", counted(probes, "probe"), counted(runners, "runner"))
        }
    };
    let functions = results.shaders.iter().map(|shader| shader.functions.len());
    let shaders = counted(functions.clone().filter(|count| *count > 0).count(), "shader");
    let of_shaders = format!("{shaders} with {}.", counted(functions.sum(), "function"));
    let of_runners = format!("{}.", counted(results.targets.len(), "runner"));
    let mut text = match (results.flavors.len(), results.shaders.len()) {
        (0, 0) if results.probes.is_empty() && !results.cells.is_empty() => of_runners,
        (_, 0) => of_flavors,
        (0, _) if results.targets.is_empty() => of_shaders,
        (0, _) => format!("{of_shaders} {of_runners}"),
        _ => format!("{of_shaders} {of_flavors}"),
    };
    for (severity, noun, rest) in [
        (Severity::Improvement, "improvement", ""),
        (Severity::Known, "known failure", ""),
        (Severity::Reported, "other finding", ", not failing the run"),
    ] {
        if let count @ 1.. = results.findings_of(severity).count() {
            text += &format!(" {}{rest}.", counted(count, noun));
        }
    }
    text
}

/// Each command that would repair or accept some of the findings, after the words that introduce it.
pub(crate) fn next_steps(results: &Results) -> Vec<(&'static str, String)> {
    let open = || results.findings.iter().filter(|one| one.severity != Severity::Known);
    let subjects = Subjects::new(results, open());
    let topics: HashSet<Topic> = open().map(|finding| subjects.topic(finding)).collect();
    let repairs = repairs(results);
    let commands = distinct(repairs.iter().filter_map(|repair| repair.advice().ok()));
    let mut steps: Vec<_> =
        commands.into_iter().map(|line| ("To add the missing fences", line.to_owned())).collect();
    steps.extend(shader_repairs(results).map(|line| ("To add the missing fences", line)));
    if topics.contains(&Topic::Snapshot) {
        let command = with_configuration(results, ["snapshot", "--accept"]);
        steps.push(("If the new code is intended", command));
    }
    let recordable = [Topic::Audit, Topic::Numbers, Topic::Habit, Topic::Records, Topic::Cost];
    if recordable.iter().any(|topic| topics.contains(topic))
        || !results.recorded.unrecorded.is_empty()
        || !results.recorded.missing.is_empty()
    {
        let words = match repairs.is_empty() {
            true if results.flavors.is_empty() => {
                "To record these verdicts and costs as the baseline"
            }
            true => "To record these bits and costs as the baseline",
            false => "To keep the failures instead, and record them as known",
        };
        steps.push((words, with_configuration(results, ["accept"])));
    }
    steps
}

/// What a finding is about, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Topic {
    /// The run as a whole, such as a missing shard.
    Run,
    InvalidCode,
    /// A function that must be proved, which no record excuses.
    Proof,
    Audit,
    Numbers,
    Habit,
    /// Records that are no longer checked.
    Records,
    Cost,
    Snapshot,
}

/// What some findings are about.
#[derive(Default)]
pub(crate) struct Subjects<'a> {
    cells: HashMap<String, &'a Cell>,
    others: HashMap<String, Topic>,
}

impl<'a> Subjects<'a> {
    pub fn new(results: &'a Results, findings: impl Iterator<Item = &'a Finding>) -> Self {
        let wanted: HashSet<&String> = findings.map(|finding| &finding.subject).collect();
        if wanted.is_empty() {
            return Self::default();
        }
        let cells = results.cells.iter().map(|cell| (cell.id().to_string(), cell));
        let code = results.code.iter().map(|cell| match cell.status {
            CodeStatus::Renamed | CodeStatus::Changed | CodeStatus::Missing => {
                (cell.id(), Topic::Snapshot)
            }
            _ => (cell.id(), Topic::InvalidCode),
        });
        let orphans = results.orphans.iter().map(|at| (at.display().to_string(), Topic::Snapshot));
        let costs = results.costs.iter().map(|cell| (cell.id(), Topic::Cost));
        let statistics = results.cost_detail.statistics.iter().map(|row| (row.id(), Topic::Cost));
        let facts = results.facts.iter().map(|cell| (cell.id(), Topic::Habit));
        let audits = results.flavors.iter().map(|flavor| (flavor.audit_id(), Topic::Audit));
        let records = results.recorded.unchecked.iter().map(|id| (id.clone(), Topic::Records));
        let of_shaders = results.shaders.iter().flat_map(|shader| {
            let proofs = shader.prove.iter().map(|name| (shader.proof_id(name), Topic::Proof));
            let audited =
                shader.audit.iter().flat_map(|own| &own.audit.functions).map(|it| &it.name);
            let functions =
                shader.functions.iter().map(|it| &it.name).chain(audited).flat_map(|name| {
                    [
                        (shader.audit_id(name), Topic::Audit),
                        (shader.results_id(name), Topic::Numbers),
                    ]
                });
            let gaps = shader.gap_ids().map(|id| (id, Topic::Cost));
            proofs
                .chain(functions)
                .chain(gaps)
                .chain([(shader.subject().records_id(), Topic::Records)])
        });
        Self {
            cells: cells.filter(|(id, _)| wanted.contains(id)).collect(),
            others: code
                .chain(orphans)
                .chain(costs)
                .chain(statistics)
                .chain(facts)
                .chain(audits)
                .chain(records)
                .chain(of_shaders)
                .collect(),
        }
    }

    /// A finding's cell, if it is about numbers.
    pub fn cell(&self, finding: &Finding) -> Option<&'a Cell> {
        self.cells.get(&finding.subject).copied()
    }

    /// Whether a finding is that a function in a `prove` list is not proved.
    pub fn is_proof(&self, finding: &Finding) -> bool {
        self.topic(finding) == Topic::Proof
    }

    fn topic(&self, finding: &Finding) -> Topic {
        let numbers = self.cell(finding).map(|_| Topic::Numbers);
        numbers.or(self.others.get(&finding.subject).copied()).unwrap_or(Topic::Run)
    }
}

/// Findings on one topic that point at one place, and so probably have one cause.
pub(crate) struct Story<'a> {
    /// The finding that stands for the rest.
    pub first: &'a Finding,
    /// Its cell, if it is about numbers.
    pub cell: Option<&'a Cell>,
    pub others: Vec<&'a Finding>,
}

/// A failing cell's wrong value beside the right one.
pub(crate) fn reading(cell: &Cell) -> Option<String> {
    if let Some(difference) = cell.difference.as_deref().filter(|found| found.output.is_some()) {
        let facts = crate::check::facts(difference, INPUTS_SHOWN).into_iter();
        return Some(
            Vec::from_iter(facts.map(|(label, text)| format!("{label}: {text}"))).join("; "),
        );
    }
    let worst = cell.worst.first().filter(|_| cell.verdict == Verdict::Fail)?;
    Some(format!("got {} for {}", number(worst.value), number(worst.expected)))
}

/// A value in full, where JSON could hold it.
pub(crate) fn number(value: Option<f64>) -> String {
    value.map_or("not finite".to_owned(), |value| format!("{value:?}"))
}

/// The findings of one severity as stories. Each leads with its firmest evidence.
pub(crate) fn stories(results: &Results, severity: Severity) -> Vec<Story<'_>> {
    let subjects = Subjects::new(results, results.findings_of(severity));
    let rows: HashMap<String, usize> = results.targets.iter().map(Target::id).zip(0..).collect();
    let mut findings: Vec<&Finding> = results.findings_of(severity).collect();
    findings.sort_by_cached_key(|finding| {
        (subjects.topic(finding), subjects.cell(finding).map(|cell| rows.get(&cell.target)))
    });
    let groups = grouped(findings.into_iter().enumerate(), |&(position, finding)| {
        let topic = subjects.topic(finding);
        let stands_alone = matches!(topic, Topic::Run | Topic::Records).then_some(position);
        (topic, stands_alone, finding.owner(), &finding.location)
    });
    let stories = groups.into_iter().filter_map(|group| {
        let mut findings = group.into_iter().map(|(_, finding)| finding);
        let first = findings.next()?;
        Some(Story { first, cell: subjects.cell(first), others: findings.collect() })
    });
    stories.collect()
}

/// The heading of a column of subjects.
pub(crate) fn subject_heading(results: &Results) -> &'static str {
    if results.shaders.is_empty() { "flavor" } else { "subject" }
}
