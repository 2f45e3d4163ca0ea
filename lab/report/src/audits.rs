//! Each flavor's audit, as every report gives it.

use fp64_lab_audit::{Finding, Verdict};
use fp64_lab_results::Results;
use serde::Serialize;

/// Findings that the page draws for each flavor.
const FINDINGS_SHOWN: usize = 3;

/// One flavor's verdict, and what stands in the way of a proof.
#[derive(Serialize)]
pub(crate) struct Audited<'a> {
    pub flavor: &'a str,
    pub verdict: Verdict,
    /// The worst finding's rule and place.
    pub worst: String,
    pub findings: &'a [Finding],
    pub unshown: usize,
}

pub(crate) fn audits(results: &Results) -> Vec<Audited<'_>> {
    let audited =
        results.flavors.iter().filter_map(|flavor| Some((&flavor.name, flavor.audit.as_ref()?)));
    let worst = |finding: &Finding| match &finding.location {
        Some(location) => format!("{} at {location}", finding.rule),
        None => finding.rule.to_string(),
    };
    audited
        .map(|(flavor, audit)| {
            let (findings, rest) =
                audit.findings.split_at(audit.findings.len().min(FINDINGS_SHOWN));
            let worst = findings.first().map(worst).unwrap_or_default();
            Audited { flavor, verdict: audit.verdict, worst, findings, unshown: rest.len() }
        })
        .collect()
}
