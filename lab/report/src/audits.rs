//! Each subject's audit, as every report gives it.

use fp64_lab_audit::text::{Detail, Digest, Lead, witness_summary};
use fp64_lab_audit::{Audit, Finding, Verdict};
use fp64_lab_results::{Results, ShaderInfo};
use serde::Serialize;

use crate::order::grouped;

/// Causes that the page draws for each subject.
const FINDINGS_SHOWN: usize = 3;

/// One subject's verdict, and what stands in the way of a proof.
#[derive(Serialize)]
pub(crate) struct Audited<'a> {
    pub subject: String,
    /// A flavor's verdict, or how many of a shader's functions have each.
    pub verdict: String,
    /// The worst finding's rule and place.
    pub worst: String,
    /// A shader's functions under each verdict, the worst first.
    pub functions: Vec<(Verdict, Vec<&'a str>)>,
    /// Those that must be proved.
    pub prove: &'a [String],
    /// One finding for each of the first causes.
    pub findings: Vec<Shown<'a>>,
    pub unshown: usize,
}

/// A finding as the page draws it.
#[derive(Serialize)]
pub(crate) struct Shown<'a> {
    drawn: &'a str,
    /// What its witness shows, and the command that replays it.
    witness: Option<(String, &'a str)>,
    cure: Option<&'static str>,
}

impl<'a> Shown<'a> {
    fn of(&Lead { finding, .. }: &Lead<'a>) -> Self {
        let Finding { drawn, witness, cause, .. } = finding;
        let witness = witness.as_ref().map(|it| (witness_summary(it), &*it.replay));
        Self { drawn, witness, cure: cause.as_ref().map(|cause| cause.harm.advice()) }
    }
}

pub(crate) fn audits(results: &Results) -> Vec<Audited<'_>> {
    let flavors = results.flavors.iter();
    let flavors = flavors.filter_map(|one| Some(Audited::new(&one.name, one.audit.as_ref()?)));
    flavors.chain(results.shaders.iter().filter_map(Audited::of_shader)).collect()
}

impl<'a> Audited<'a> {
    fn new(subject: impl ToString, audit: &'a Audit) -> Self {
        let worst = |finding: &Finding| match &finding.location {
            Some(location) => format!("{} at {location}", finding.rule),
            None => finding.rule.to_string(),
        };
        let mut leads = Digest::of(&audit.findings, Detail::Harms).leads;
        if leads.is_empty() {
            // One line shows why there is no proof.
            leads.extend(Digest::of(&audit.findings, Detail::Obstacles).leads.into_iter().take(1));
        }
        leads.truncate(FINDINGS_SHOWN);
        Self {
            subject: subject.to_string(),
            verdict: audit.describe(audit.verdict),
            worst: leads.first().map(|lead| worst(lead.finding)).unwrap_or_default(),
            functions: Vec::new(),
            prove: &[],
            findings: leads.iter().map(Shown::of).collect(),
            unshown: audit.findings.len() - leads.len(),
        }
    }

    fn of_shader(shader: &'a ShaderInfo) -> Option<Self> {
        let own = shader.audit.as_ref().filter(|own| !own.audit.functions.is_empty())?;
        let mut verdicts = own.verdicts();
        verdicts.sort_by_key(|(_, verdict)| std::cmp::Reverse(*verdict));
        let alike = grouped(verdicts, |(_, verdict)| *verdict).into_iter();
        let functions: Vec<(Verdict, Vec<&str>)> =
            alike.map(|all| (all[0].1, all.iter().map(|(name, _)| *name).collect())).collect();
        let counts = functions.iter().map(|(verdict, names)| format!("{} {verdict}", names.len()));
        let verdict = counts.collect::<Vec<_>>().join(", ");
        let prove = &shader.prove;
        Some(Self { verdict, functions, prove, ..Self::new(shader.subject(), &own.audit) })
    }
}
