//! What `fp64-lab audit` answers.

use std::cmp::Reverse;

use fp64_lab_audit::text::{
    COLUMNS, Detail, Digest, assumptions_text, command_text, list_text, paragraph,
};
use fp64_lab_audit::{Assumption, Audit, Audited, Condition, Finding, Function, Verdict};
use fp64_lab_kernel::Language;
use serde::Serialize;

use crate::terminal;

/// The rows that the table of verdicts may have before subjects with no harm are only counted.
const ROWS: usize = 20;
/// The columns of that table that hold no name and no verdict.
const FRAME: usize = "|  |  |  |".len();
/// The columns to which a function's name may be cut.
const SHORTEST_NAME: usize = 8;

const ISNAN_REPAIR: &str = "\
note: in WebGL2, a call of `isnan` on a run-time value makes ANGLE turn fast-math off for that
  shader on Direct3D (measured: the `angle-fxc` runner) and Metal (only read from ANGLE's source).
  OpenGL and Vulkan drivers, as on Android and Linux, are not covered, so it changes no verdict.
";

/// One subject's audit, and the commands that may follow it.
pub struct Entry {
    /// The audit.
    pub audited: Audited,
    /// The command that adds every fence to it.
    pub harden: Option<String>,
    /// The command that replays its capture.
    pub check: Option<String>,
    /// Whether it is a flavor, which any caller must be able to rely on.
    pub needs_proof: bool,
}

/// The answer, which serialises as the command's JSON.
#[derive(Serialize)]
pub struct Answer<'a> {
    #[serde(skip)]
    entries: &'a [Entry],
    /// The worst verdict.
    pub verdict: Verdict,
    subjects: Vec<Summary<'a>>,
    findings: Vec<Within<'a, Finding>>,
    /// What the functions that are proved rely on, line by line.
    assumptions: Vec<Within<'a, Assumption>>,
    /// Functions that are not proved for any other caller.
    through_callers: Vec<String>,
    /// Overrides, which the host may give other values.
    overrides: Vec<String>,
}

impl<'a> Answer<'a> {
    /// The answer about some files or flavors. If it is not `whole`, others could not be audited.
    pub fn of(entries: &'a [Entry], is_whole: bool) -> Self {
        let audits = || entries.iter().map(|entry| &entry.audited);
        let verdicts = audits().map(|each| each.audit.verdict);
        let verdicts = verdicts.chain((!is_whole).then_some(Verdict::Unknown));
        let summary = |Audited { name, audit, real_inputs, .. }: &'a Audited| Summary {
            name,
            verdict: audit.verdict,
            conditions: audit.conditions(),
            functions: &audit.functions,
            real_inputs: *real_inputs,
        };
        let mut findings = Within::all(entries, |audit| &audit.findings);
        if entries.len() > 1 {
            findings.sort_by_key(|finding| Reverse(finding.item.verdict));
        }
        Self {
            entries,
            verdict: verdicts.max().unwrap_or(Verdict::Unknown),
            subjects: audits().map(summary).collect(),
            findings,
            assumptions: Within::all(entries, |audit| &audit.assumptions),
            through_callers: audits().flat_map(|each| each.through_callers.clone()).collect(),
            overrides: audits().flat_map(|each| each.overrides.clone()).collect(),
        }
    }

    /// The findings, a table of verdicts, what those do not cover, and the next command.
    ///
    /// `again` is the command that was given, without `--all`.
    pub fn text(&self, detail: Detail, again: &str) -> String {
        let audits = Vec::from_iter(self.entries.iter().map(|entry| &entry.audited));
        let findings = audits.iter().map(|each| (&*each.name, &each.audit.findings[..]));
        let is_rewritten = |each: &&Audited| {
            let is_open = |x: &Function| matches!(x.verdict, Verdict::Exposed | Verdict::Broken);
            let is_wanted = detail == Detail::All && each.audit.functions.iter().any(is_open);
            each.language == Language::Glsl && (is_wanted || needs_fences(each))
        };
        Digest::of_subjects(&Vec::from_iter(findings), detail).text()
            + &verdicts(&audits, detail)
            + &self.limits(detail)
            + if audits.iter().any(is_rewritten) { ISNAN_REPAIR } else { "" }
            + &self.next_commands(detail, again)
    }

    fn limits(&self, detail: Detail) -> String {
        let room = if detail == Detail::All { usize::MAX } else { COLUMNS };
        let sentence = |lead: &str, names: &[String]| match names {
            [] => String::new(),
            _ => paragraph(&format!("{lead}: {}", list_text(names, ", ", room))),
        };
        let helpers = "Audited only through their callers in this file, and not proved for others";
        let recorded = self.subjects.iter().filter(|it| it.real_inputs > 0).count();
        let real = match (recorded, self.subjects.len()) {
            (0, _) => String::new(),
            (_, 1) => "The search had the capture's real values.\n".to_owned(),
            (_, all) => format!("The search had real values for {recorded} of {all} shaders.\n"),
        };
        assumptions_text(self.assumptions.iter().map(|each| each.item), detail)
            + &sentence(helpers, &self.through_callers)
            + &sentence("Audited only at their default values, or 1 with none", &self.overrides)
            + &real
    }

    fn next_commands(&self, detail: Detail, again: &str) -> String {
        let unproved =
            || self.entries.iter().filter(|it| it.audited.audit.verdict > Verdict::Proved);
        let is_curable = |entry: &&Entry| !entry.needs_proof && needs_fences(&entry.audited);
        let curable = unproved().filter(is_curable).find_map(|entry| entry.harden.as_ref());
        let provable = unproved().filter(|entry| entry.needs_proof || detail == Detail::All);
        let provable = { provable }.find_map(|entry| entry.harden.as_ref());
        let is_broken = |entry: &Entry| entry.audited.audit.verdict == Verdict::Broken;
        let check = unproved().find_map(|entry| entry.check.clone());
        let repair = match (curable, provable) {
            (Some(harden), _) => {
                Some(("fence what is harmful", format!("{harden} --only-harmful")))
            }
            _ if unproved().any(|entry| !entry.needs_proof && is_broken(entry)) => {
                Some(("check the cure, once it is made", again.to_owned()))
            }
            (_, Some(harden)) => Some(("add the fences that a proof needs", harden.clone())),
            _ if check.is_some() || detail == Detail::All || unproved().count() == 0 => None,
            _ => Some(("see every finding", format!("{again} --all"))),
        };
        let check = check.map(|command| ("replay its draws on real compilers", command));
        let steps = check.into_iter().chain(repair);
        steps.map(|(aim, command)| format!("To {aim}:\n{}", command_text("  ", &command))).collect()
    }
}

/// Whether a subject has a harm that fences cure.
fn needs_fences(audited: &Audited) -> bool {
    audited.audit.findings.iter().any(Finding::is_curable)
}

#[derive(Serialize)]
struct Summary<'a> {
    name: &'a str,
    verdict: Verdict,
    /// What must be true of a device for its proofs to hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<Condition>,
    functions: &'a [Function],
    /// How many of a capture's invocations the search had.
    #[serde(skip_serializing_if = "is_zero")]
    real_inputs: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Serialize)]
struct Within<'a, T> {
    subject: &'a str,
    #[serde(flatten)]
    item: &'a T,
}

impl<'a, T> Within<'a, T> {
    fn all(entries: &'a [Entry], items: fn(&Audit) -> &Vec<T>) -> Vec<Self> {
        let of = |Entry { audited, .. }: &'a Entry| {
            items(&audited.audit).iter().map(|item| Self { subject: &audited.name, item })
        };
        entries.iter().flat_map(of).collect()
    }
}

/// The table of each subject's functions under each verdict.
fn verdicts(audits: &[&Audited], detail: Detail) -> String {
    let is_brief = detail != Detail::All;
    let (shown, counted): (Vec<&Audited>, Vec<&Audited>) = (audits.iter()).partition(|each| {
        let stands_out =
            each.audit.verdict > Verdict::Exposed || !each.audit.conditions().is_empty();
        !is_brief || audits.len() <= ROWS || stands_out
    });
    let subject = |name: &str| ending(&terminal::plain(name), COLUMNS / 2);
    let widest = shown.iter().map(|each| subject(&each.name).chars().count()).max();
    let verdict = shown.iter().map(|each| each.audit.describe(Verdict::Proved).len()).max();
    let verdict = verdict.unwrap_or_default().max("exposed".len());
    let room = COLUMNS - FRAME - verdict - widest.unwrap_or_default().max("subject".len());
    let mut rows = Vec::new();
    for Audited { name, audit, .. } in shown {
        let mut functions = Vec::from_iter(&audit.functions);
        functions.sort_by_key(|function| Reverse(function.verdict));
        for alike in functions.chunk_by(|a, b| a.verdict == b.verdict) {
            let longest = room.saturating_sub(" and 10000 more".len()).max(SHORTEST_NAME);
            let names = Vec::from_iter(alike.iter().map(|it| ending(&it.name, longest)));
            let lines =
                if is_brief { vec![list_text(&names, ", ", room)] } else { filled(&names, room) };
            let row = |line| [subject(name), audit.describe(alike[0].verdict), line];
            rows.extend(lines.into_iter().map(row));
        }
    }
    for verdict in [Verdict::Exposed, Verdict::Proved] {
        let count = counted.iter().filter(|each| each.audit.verdict == verdict).count();
        let row = [format!("{count} more"), verdict.to_string(), "(see --all)".to_owned()];
        rows.extend((count > 0).then_some(row));
    }
    terminal::table(["subject", "verdict", "functions"], rows)
}

/// Names with commas between them, in lines of some columns.
fn filled(names: &[String], columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut().filter(|line| line.len() + ", ".len() + name.len() <= columns) {
            Some(line) => *line += &format!(", {name}"),
            None => lines.push(name.clone()),
        }
    }
    lines
}

/// The end of a name that is too long for its column.
pub(crate) fn ending(name: &str, bytes: usize) -> String {
    match name.len().checked_sub(bytes) {
        Some(1..) => format!("...{}", &name[name.ceil_char_boundary(name.len() - bytes + 3)..]),
        _ => name.to_owned(),
    }
}
