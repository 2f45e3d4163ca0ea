//! What the page's script needs to open any square. `page.js` declares the same types.

use std::collections::{BTreeMap, HashMap};

use fp64_lab_results::{Cell, Finding, Results, Sample, Severity, Verdict};
use serde::Serialize;

use super::overview::versions;
use crate::news::number;
use crate::reproduce::Route;

#[derive(Serialize)]
pub(super) struct Data<'a> {
    /// Name and description.
    flavors: Vec<[&'a str; 2]>,
    /// Name, expression and description.
    probes: Vec<[&'a str; 3]>,
    targets: Vec<Runner>,
    /// Most runners give the very same bits, so each distinct outcome is stored once.
    outcomes: Vec<Outcome<'a>>,
    /// By `flavor-target` position, each cell's place in `outcomes`.
    squares: BTreeMap<String, Vec<usize>>,
}

#[derive(Serialize)]
struct Runner {
    id: String,
    evidence: String,
    versions: String,
    /// What completes an outcome's command.
    argument: String,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Outcome<'a> {
    probe: usize,
    verdict: Verdict,
    bits: Option<String>,
    words: String,
    regressed: bool,
    /// Inputs, expected value, value returned, its two words, error, tolerance and reason.
    samples: Vec<(String, String, String, &'a str, String, String, &'a str)>,
    command: String,
}

impl<'a> Data<'a> {
    pub fn new(results: &'a Results) -> Self {
        let flavors = positions(results.flavors.iter().map(|flavor| flavor.name.clone()));
        let probes = positions(results.probes.iter().map(|probe| probe.name.clone()));
        let targets = positions(results.targets.iter().map(|target| target.id()));
        // The gravest finding comes first, so it is the last to be stored.
        let findings: HashMap<&str, &Finding> =
            results.findings.iter().rev().map(|finding| (&*finding.subject, finding)).collect();

        let routes: Vec<Route> = results.targets.iter().map(Route::to).collect();

        let (mut outcomes, mut places) = (Vec::new(), HashMap::new());
        let mut squares: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for cell in &results.cells {
            let at = (
                cell.subject.as_flavor().and_then(|name| flavors.get(name)),
                targets.get(&cell.target),
                probes.get(&cell.probe),
            );
            let (Some(flavor), Some(target), Some(probe)) = at else { continue };
            let command = routes[*target].command(results, cell, results.probes.get(*probe));
            let finding = findings.get(&*cell.id().to_string()).copied();
            let outcome = Outcome::new(cell, *probe, finding, command);
            let place = places.entry(outcome).or_insert_with_key(|outcome| {
                outcomes.push(outcome.clone());
                outcomes.len() - 1
            });
            squares.entry(format!("{flavor}-{target}")).or_default().push(*place);
        }
        let targets = results.targets.iter().zip(&routes).map(|(target, route)| Runner {
            id: target.id(),
            evidence: target.evidence_label(),
            versions: versions(target),
            argument: route.argument(),
        });
        Self {
            flavors: results.flavors.iter().map(|one| [&*one.name, &one.description]).collect(),
            probes: results.probes.iter().map(|p| [&*p.name, &p.expr, &p.description]).collect(),
            targets: targets.collect(),
            outcomes,
            squares,
        }
    }
}

fn positions(names: impl Iterator<Item = String>) -> HashMap<String, usize> {
    names.zip(0..).collect()
}

impl<'a> Outcome<'a> {
    fn new(cell: &'a Cell, probe: usize, finding: Option<&Finding>, command: String) -> Self {
        let rough =
            |value: Option<f64>| value.map_or("-".to_owned(), |value| format!("{value:.1e}"));
        let sample = |case: &'a Sample| {
            let (expected, value) = (number(case.expected), number(case.value));
            let (error, tolerance) = (rough(case.error), rough(case.tolerance));
            (case.inputs.join(" "), expected, value, &*case.got, error, tolerance, &*case.reason)
        };
        let failing = cell.worst.iter().filter(|_| cell.verdict == Verdict::Fail);
        Self {
            probe,
            verdict: cell.verdict,
            bits: cell.bits.map(|bits| format!("{bits:.1}")),
            words: finding.map_or_else(|| cell.outcome(), |finding| finding.message.clone()),
            regressed: finding.is_some_and(|finding| finding.severity == Severity::Regression),
            samples: failing.take(cell.failed).map(sample).collect(),
            command,
        }
    }
}
