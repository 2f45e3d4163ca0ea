//! Chooses the few findings that matter, one for each cause, and sums up the rest.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::drawing::{drawing, listing};
use super::layout::{joined, paragraph};
use crate::outcome::{Finding, Rule, Verdict};

/// Leads that are drawn in full. A later one takes a line, unless its kind of harm is new.
const DRAWN: usize = 3;
/// Leads that take a line each.
const LISTED: usize = 12;

/// Which findings a reader wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Those that lose an answer, undo a fence or stop the audit.
    Harms,
    /// For a reader who needs a proof: those, and the first of each rule among the others.
    Obstacles,
    /// Every one, with the whole of its witness.
    All,
}

/// A finding that stands for all that have its cause.
pub struct Lead<'a> {
    /// The worst of them.
    pub finding: &'a Finding,
    /// The others of the same subject.
    pub alike: Vec<&'a Finding>,
    /// Each subject that has the same fault in the same code. None is named if there is only one subject.
    pub subjects: Vec<&'a str>,
}

/// Findings by their causes.
pub struct Digest<'a> {
    /// One for each cause, the worst first.
    pub leads: Vec<Lead<'a>>,
    /// The findings that are only counted.
    pub harmless: Vec<&'a Finding>,
    detail: Detail,
}

/// What findings with one cause share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Cause(&'a str),
    /// For a construct that was not followed, the message says which.
    Rule(Rule, &'a str),
    Position(usize),
}

impl<'a> Key<'a> {
    fn of(position: usize, finding: &'a Finding, detail: Detail) -> Option<Self> {
        let undoes_fences = matches!(finding.rule, Rule::WordTested | Rule::WordInlined);
        match (&finding.cause, finding.rule) {
            _ if detail == Detail::All => Some(Self::Position(position)),
            (Some(cause), _) => Some(Self::Cause(&cause.id)),
            (_, Rule::Unfollowed) => Some(Self::Rule(finding.rule, &finding.message)),
            // Results that an earlier release stored have no causes.
            _ if finding.verdict == Verdict::Broken => {
                Some(Self::Rule(finding.rule, &finding.function))
            }
            _ => (finding.verdict > Verdict::Exposed || undoes_fences || detail != Detail::Harms)
                .then_some(Self::Rule(finding.rule, "")),
        }
    }
}

impl<'a> Digest<'a> {
    /// The digest of one subject's findings, which come worst first.
    pub fn of(findings: &'a [Finding], detail: Detail) -> Self {
        let (mut leads, mut harmless) = (Vec::<Lead>::new(), Vec::new());
        let mut positions = HashMap::new();
        for (position, finding) in findings.iter().enumerate() {
            let Some(key) = Key::of(position, finding, detail) else {
                harmless.push(finding);
                continue;
            };
            let place = *positions.entry(key).or_insert(leads.len());
            match leads.get_mut(place) {
                Some(lead) => lead.alike.push(finding),
                None => leads.push(Lead { finding, alike: Vec::new(), subjects: Vec::new() }),
            }
        }
        Self { leads, harmless, detail }
    }

    /// The digest of some named subjects. Engines paste one function into many shaders, so a fault
    /// that several have in the same code is told once.
    pub fn of_subjects(subjects: &[(&'a str, &'a [Finding])], detail: Detail) -> Self {
        if let [(_, findings)] = subjects {
            return Self::of(findings, detail);
        }
        let mut all = Self::of(&[], detail);
        let mut positions = HashMap::new();
        for &(name, findings) in subjects {
            let Self { leads, harmless, .. } = Self::of(findings, detail);
            all.harmless.extend(harmless);
            for lead in leads {
                let key = Key::of(all.leads.len(), lead.finding, detail);
                let position =
                    positions.entry((key, code(lead.finding))).or_insert(all.leads.len());
                match all.leads.get_mut(*position) {
                    Some(first) => first.subjects.push(name),
                    None => all.leads.push(Lead { subjects: vec![name], ..lead }),
                }
            }
        }
        all.leads.sort_by_key(|lead| Reverse(lead.finding.verdict));
        all
    }

    /// The first leads in full, a line for each of the next, and one line for all that is harmless.
    pub fn text(&self) -> String {
        let mut harms = BTreeSet::new();
        let (mut drawn, mut listed) = (Vec::new(), Vec::new());
        for lead in &self.leads {
            let is_new = lead.finding.cause.as_ref().is_some_and(|cause| harms.insert(cause.harm));
            let is_drawn = is_new || drawn.len() < DRAWN || self.detail == Detail::All;
            if is_drawn { &mut drawn } else { &mut listed }.push(lead);
        }
        let mut lines = Vec::from_iter(drawn.iter().flat_map(|lead| drawing(lead, self.detail)));
        lines.extend(listed.iter().take(LISTED).flat_map(|lead| listing(lead)));
        if listed.len() > LISTED {
            lines.push(format!("and {} more causes, which --all lists", listed.len() - LISTED));
        }
        let rest = joined(lines) + &self.harmless_text();
        if listed.is_empty() && self.harmless.is_empty() { rest } else { rest + "\n" }
    }

    fn harmless_text(&self) -> String {
        let Some(first) = self.harmless.first() else { return String::new() };
        let other = if self.leads.is_empty() { "" } else { "other " };
        let count = match self.harmless.len() {
            1 => format!("1 {other}finding"),
            count => format!("{count} {other}findings"),
        };
        // With nothing else to read, a line to look at is worth the room.
        let place = first.location.as_ref().filter(|_| self.leads.is_empty());
        let place = place.map(|place| format!(", first at {place}")).unwrap_or_default();
        paragraph(&format!("exposed: {count}, with no harm found{place} (--all lists each)"))
    }
}

/// The text of the line that a finding draws.
fn code(finding: &Finding) -> &str {
    let line = finding.drawn.lines().nth(3).and_then(|line| line.split_once('|'));
    line.map_or("", |(_, code)| code.trim())
}
