//! Findings and assumptions as lines for a terminal.

use std::collections::BTreeMap;

use fp64_lab_source::plain;

use crate::outcome::{Assumption, Finding, Premise};

/// Findings that are drawn in full. The rest take a line each.
const DRAWN: usize = 4;
/// Findings that take a line each. The rest are only in the JSON.
const LISTED: usize = 20;

/// The first finding of each rule in full, and a line for each of the others.
pub fn findings_text(findings: &[Finding]) -> String {
    let (mut drawn, mut listed): (Vec<&Finding>, Vec<&Finding>) = (Vec::new(), Vec::new());
    for finding in findings {
        let is_new =
            findings.len() <= DRAWN || drawn.iter().all(|other| other.rule != finding.rule);
        if is_new && drawn.len() < DRAWN { &mut drawn } else { &mut listed }.push(finding);
    }
    let mut lines: Vec<String> = drawn.into_iter().flat_map(drawing).collect();
    lines.extend(listed.iter().take(LISTED).map(|finding| {
        let place = finding.location.as_ref().map_or(finding.function.clone(), ToString::to_string);
        let rewrite = finding.witness.as_ref().map(|witness| witness.rewrites.join("; "));
        let what = rewrite.unwrap_or_else(|| format!("{}: {}", finding.rule, finding.message));
        format!("{place}: {}: {what}", finding.verdict)
    }));
    if listed.len() > LISTED {
        lines.push(format!("and {} more, which --format json lists", listed.len() - LISTED));
    }
    lines.extend((!listed.is_empty()).then(String::new));
    lines.iter().map(|line| plain(line) + "\n").collect()
}

/// Each premise of a proof, with the lines that rely on it.
pub fn assumptions_text<'a>(assumptions: impl IntoIterator<Item = &'a Assumption>) -> String {
    let mut places: BTreeMap<Premise, Vec<String>> = BTreeMap::new();
    for Assumption { location, function, premise, .. } in assumptions {
        let place = location.as_ref().map_or(function.clone(), ToString::to_string);
        let listed = places.entry(*premise).or_default();
        listed.extend((!listed.contains(&place)).then_some(place));
    }
    let lines = places.into_iter().flat_map(|(premise, places)| {
        let heading = format!("assumed[{premise}]: {}", premise.statement());
        [heading].into_iter().chain(places.into_iter().map(|place| format!(" --> {place}")))
    });
    lines.map(|line| plain(&line) + "\n").collect()
}

fn drawing(finding: &Finding) -> Vec<String> {
    let mut lines: Vec<String> = finding.drawn.lines().map(str::to_owned).collect();
    if let Some(witness) = &finding.witness {
        let numbers = |numbers: &[f64]| {
            let shortest = |&x: &f64| {
                if f64::from(x as f32) == x { format!("{:?}", x as f32) } else { x.to_string() }
            };
            numbers.iter().map(shortest).collect::<Vec<_>>().join(", ")
        };
        lines.extend(witness.rewrites.iter().map(|rewrite| format!("   rewrite  {rewrite}")));
        lines.extend([
            format!("   input    {}", witness.inputs.join(" ")),
            format!("   right    {}", numbers(&witness.right)),
            format!(
                "   wrong    {} ({} bits lost in the model)",
                numbers(&witness.wrong),
                witness.bits_lost
            ),
            format!("   replay   {}", witness.replay),
        ]);
    }
    lines.push(String::new());
    lines
}
