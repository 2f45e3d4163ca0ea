//! `fp64-lab audit`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fp64_lab_audit::{Replay, Subject};
use fp64_lab_flavors::Flavor;
use fp64_lab_report::terminal;
use fp64_lab_results::audit::{Assumption, Audit, Finding, Function, Premise, Verdict};
use rayon::prelude::*;
use serde::Serialize;

use super::Status;
use crate::output;
use crate::shader_file::Reading;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::audits::{audit, flavor_options, flavor_subject};

/// Findings that are drawn in full. The rest take a line each.
const DRAWN: usize = 4;
/// Findings that take a line each. The rest are only in the JSON.
const LISTED: usize = 20;
/// Function names to a line of the table.
const NAMES_TO_A_LINE: usize = 5;

/// Prove that fast-math cannot change a function, or show how it does
#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 if everything is proved, and 1 if anything is exposed, unknown or broken.

Examples:
  fp64-lab audit shader.wgsl --function two_sum
  fp64-lab audit --flavor fenced"
)]
pub struct Args {
    /// The WGSL file, or a script with --export [default: the flavors]
    file: Option<PathBuf>,
    /// Only this function or entry point, or this operation or function of a flavor
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show one witness again, as its finding wrote it
    #[arg(long, value_name = "WITNESS", requires = "function")]
    replay: Option<Replay>,
    #[command(flatten)]
    reading: Reading,
}

/// One file or flavor.
struct Audited {
    name: String,
    audit: Audit,
    through_callers: Vec<String>,
    overrides: Vec<String>,
}

#[derive(Serialize)]
struct Answer<'a> {
    verdict: Verdict,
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
    fn of(audits: &'a [Audited]) -> Self {
        let verdicts = audits.iter().map(|each| each.audit.verdict);
        let summary = |Audited { name, audit, .. }: &'a Audited| Summary {
            name,
            verdict: audit.verdict,
            functions: &audit.functions,
        };
        Self {
            verdict: verdicts.max().unwrap_or(Verdict::Unknown),
            subjects: audits.iter().map(summary).collect(),
            findings: Within::all(audits, |audit| &audit.findings),
            assumptions: Within::all(audits, |audit| &audit.assumptions),
            through_callers: audits.iter().flat_map(|each| each.through_callers.clone()).collect(),
            overrides: audits.iter().flat_map(|each| each.overrides.clone()).collect(),
        }
    }

    /// What the verdict does not cover.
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

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let audits = match &self.file {
            Some(_) if !lab.options.flavors.is_empty() => {
                bail!("give a file or --flavor, not both")
            }
            Some(file) => vec![self.audit_file(file)?],
            None => self.audit_flavors(lab)?,
        };
        let answer = Answer::of(&audits);
        output::answer(&answer, || text(&audits) + &answer.limits())?;
        Ok(if answer.verdict == Verdict::Proved { Status::AsExpected } else { Status::Findings })
    }

    fn audit_file(&self, file: &Path) -> Result<Audited> {
        let (whole, defines) = self.reading.read(file)?;
        let mut subject = Subject::file(&whole, &defines, self.function.as_deref())?;
        subject.leave_helpers_to_callers();
        let name = file.display().to_string();
        let path = if name.starts_with('-') { format!("./{name}") } else { name.clone() };
        let arguments: Vec<String> = [path].into_iter().chain(self.reading.options()).collect();
        self.audit(name, subject, &arguments)
    }

    fn audit_flavors(&self, lab: &Lab) -> Result<Vec<Audited>> {
        let audit_one = |flavor: &Flavor| {
            let subject = flavor_subject(flavor, self.function.as_deref())?;
            self.audit(flavor.name.clone(), subject, &flavor_options(lab, flavor))
        };
        lab.flavors()?.par_iter().map(audit_one).collect()
    }

    fn audit(&self, name: String, subject: Subject, arguments: &[String]) -> Result<Audited> {
        Ok(Audited {
            name,
            audit: audit(&subject, self.replay.as_ref(), arguments)?,
            overrides: subject.overrides(),
            through_callers: subject.through_callers,
        })
    }
}

fn text(audits: &[Audited]) -> String {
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
    lines.iter().map(|line| terminal::plain(line) + "\n").collect()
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
    lines.map(|line| terminal::plain(&line) + "\n").collect()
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
