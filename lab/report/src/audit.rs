//! What `fp64-lab audit` answers.

use fp64_lab_audit::{
    Assumption, Audit, Audited, Finding, Function, Verdict, assumptions_text, findings_text,
};
use fp64_lab_kernel::Language;
use serde::Serialize;

use crate::terminal;

/// Function names to a line of the table.
const NAMES_TO_A_LINE: usize = 5;

const ISNAN_REPAIR: &str = "\
note: in WebGL2, a call of `isnan` on a run-time value makes ANGLE turn fast-math off for that shader on two back ends.
  On Direct3D it asks FXC for IEEE strictness, which keeps error terms (measured: the `angle-fxc` runner).
  On Metal it asks for safe math (only read from ANGLE's source).
  OpenGL and Vulkan drivers, as on Android and Linux, are not covered, so it changes no verdict.
";

/// The answer, which serialises as the command's JSON.
#[derive(Serialize)]
pub struct Answer<'a> {
    #[serde(skip)]
    audits: &'a [Audited],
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
    /// The answer about some files or flavors.
    pub fn of(audits: &'a [Audited]) -> Self {
        let verdicts = audits.iter().map(|each| each.audit.verdict);
        let summary = |Audited { name, audit, .. }: &'a Audited| Summary {
            name,
            verdict: audit.verdict,
            functions: &audit.functions,
        };
        Self {
            audits,
            verdict: verdicts.max().unwrap_or(Verdict::Unknown),
            subjects: audits.iter().map(summary).collect(),
            findings: Within::all(audits, |audit| &audit.findings),
            assumptions: Within::all(audits, |audit| &audit.assumptions),
            through_callers: audits.iter().flat_map(|each| each.through_callers.clone()).collect(),
            overrides: audits.iter().flat_map(|each| each.overrides.clone()).collect(),
        }
    }

    /// The findings, a table of verdicts, and then what those do not cover.
    pub fn text(&self) -> String {
        let is_open_to_fast_math = |each: &Audited| {
            let is_rewritten =
                |x: &Function| matches!(x.verdict, Verdict::Exposed | Verdict::Broken);
            each.language == Language::Glsl && each.audit.functions.iter().any(is_rewritten)
        };
        let repair = if self.audits.iter().any(is_open_to_fast_math) { ISNAN_REPAIR } else { "" };
        verdicts(self.audits) + &self.limits() + repair
    }

    fn limits(&self) -> String {
        let sentence = |lead: &str, names: &[String]| match names {
            [] => String::new(),
            _ => terminal::plain(&format!("{lead}: {}", names.join(", "))) + "\n",
        };
        let helpers = "Audited only through their callers in this file, and not proved for others";
        assumptions_text(self.assumptions.iter().map(|each| each.item))
            + &sentence(helpers, &self.through_callers)
            + &sentence("Audited only at their default values, or 1 with none", &self.overrides)
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    name: &'a str,
    verdict: Verdict,
    functions: &'a [Function],
}

#[derive(Serialize)]
struct Within<'a, T> {
    subject: &'a str,
    #[serde(flatten)]
    item: &'a T,
}

impl<'a, T> Within<'a, T> {
    fn all(audits: &'a [Audited], items: fn(&Audit) -> &Vec<T>) -> Vec<Self> {
        let of = |each: &'a Audited| {
            items(&each.audit).iter().map(|item| Self { subject: &each.name, item })
        };
        audits.iter().flat_map(of).collect()
    }
}

fn verdicts(audits: &[Audited]) -> String {
    let mut text = String::new();
    for Audited { name, audit, .. } in audits.iter().filter(|each| !each.audit.findings.is_empty())
    {
        text += &match audits.len() {
            1 => findings_text(&audit.findings),
            _ => format!(
                "{}\n{}",
                terminal::plain(&format!("== {name}")),
                findings_text(&audit.findings[..1])
            ),
        };
    }
    let rows = audits.iter().flat_map(|Audited { name, audit, .. }| {
        let mut verdicts: Vec<Verdict> = audit.functions.iter().map(|x| x.verdict).collect();
        verdicts.sort_unstable_by(|a, b| b.cmp(a));
        verdicts.dedup();
        verdicts.into_iter().flat_map(move |verdict| {
            let functions = audit.functions.iter().filter(|function| function.verdict == verdict);
            let names: Vec<&str> = functions.map(|function| function.name.as_str()).collect();
            let lines = names.chunks(NAMES_TO_A_LINE);
            lines
                .map(|line| [name.clone(), verdict.to_string(), line.join(", ")])
                .collect::<Vec<_>>()
        })
    });
    text + &terminal::table(["subject", "verdict", "functions"], rows)
}
