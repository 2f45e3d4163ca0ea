//! The line at which a user's library breaks, and the command that repairs it.

use std::collections::HashSet;
use std::fmt;

use fp64_lab_audit::Verdict::Proved;
use fp64_lab_results::{Evidence, Finding, FlavorInfo, Results, Severity, Verdict};
use fp64_lab_source::quoted;

/// For GLSL in several parts, and for results that do not say where the source is.
const WITHOUT_COMMAND: &str = "`fp64-lab harden FILE --in-place` adds the fences that a file needs";

/// A flavor of the user's own that fails the run for want of fences.
pub(crate) struct Repair<'a> {
    pub flavor: &'a FlavorInfo,
    /// The regression that stands for the rest.
    pub finding: &'a Finding,
    /// The file, line and column to look at first.
    pub place: Option<String>,
    /// What is wrong there, in a few words.
    pub trouble: String,
}

/// Each flavor's repair, where fences would help.
pub(crate) fn repairs(results: &Results) -> Vec<Repair<'_>> {
    let own = results.flavors.iter().filter(|one| !one.locations.is_empty() && one.must_hold());
    own.filter_map(|flavor| Repair::of(results, flavor)).collect()
}

/// The command that adds fences to each function of a shader that must be proved, and is not.
pub(crate) fn shader_repairs(results: &Results) -> impl Iterator<Item = String> {
    let failing: HashSet<&String> =
        results.findings_of(Severity::Regression).map(|finding| &finding.subject).collect();
    let listed = results.shaders.iter().flat_map(|it| it.prove.iter().map(move |name| (it, name)));
    let unproved = listed.filter(move |(shader, name)| failing.contains(&shader.proof_id(name)));
    unproved.filter_map(|(shader, name)| {
        Some(format!("{} {}", shader.harden.as_ref()?, quoted(&format!("--function={name}"))))
    })
}

impl<'a> Repair<'a> {
    fn of(results: &'a Results, flavor: &'a FlavorInfo) -> Option<Self> {
        let regressions = results.findings_of(Severity::Regression);
        let own: Vec<&Finding> =
            regressions.filter(|one| one.flavor.as_ref() == Some(&flavor.name)).collect();
        if own.is_empty() || flavor.audit.as_ref().is_some_and(|audit| audit.verdict == Proved) {
            return None;
        }
        let regression = |subject: String| own.iter().copied().find(|one| one.subject == subject);
        let collapse = collapses(results, flavor).find_map(|(id, on)| Some((regression(id)?, on)));
        let audited = regression(flavor.audit_id());
        let finding = audited.or(collapse.map(|(finding, _)| finding))?;
        let worst = flavor.audit.as_ref().and_then(|audit| audit.findings.first());
        let worst = worst.filter(|_| audited.is_none()).and_then(|one| one.location.as_ref());
        let place = worst.or(finding.location.as_ref()).map(ToString::to_string);
        let trouble = match collapse {
            Some((_, target)) => format!("loses its claimed bits on {target}"),
            // Fences cannot help where the audit has no line to point at.
            None if place.is_none() => return None,
            None => "is open to fast-math rewrites".to_owned(),
        };
        Some(Self { flavor, finding, place, trouble })
    }

    /// The command that repairs it, or else what to do instead.
    pub fn advice(&self) -> Result<&'a str, &'static str> {
        self.flavor.harden.as_deref().ok_or(WITHOUT_COMMAND)
    }
}

/// The id and the target of each cell that fails only once it is rewritten, measured ones first.
fn collapses<'a>(
    results: &'a Results,
    flavor: &FlavorInfo,
) -> impl Iterator<Item = (String, &'a str)> {
    let index = results.index();
    let failing = results
        .cells
        .iter()
        .filter(|one| one.subject.is_flavor(&flavor.name) && one.verdict == Verdict::Fail);
    let mut failing: Vec<_> =
        failing.filter_map(|cell| Some((index.target(&cell.target)?.evidence, cell))).collect();
    let unrewritten = failing.iter().filter(|(evidence, _)| *evidence == Evidence::Reference);
    let wrong_anyway: HashSet<&String> = unrewritten.map(|(_, cell)| &cell.probe).collect();
    failing.retain(|(_, cell)| !wrong_anyway.contains(&cell.probe));
    failing.sort_by_key(|(evidence, _)| *evidence == Evidence::Model);
    failing.into_iter().map(|(_, cell)| (cell.id().to_string(), cell.target.as_str()))
}

impl fmt::Display for Repair<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(out, "{place}: ")?;
        }
        write!(out, "`{}` {}. ", self.flavor.name, self.trouble)?;
        match self.advice() {
            Ok(command) => write!(out, "Repair it with: {command}"),
            Err(words) => write!(out, "{words}"),
        }
    }
}
