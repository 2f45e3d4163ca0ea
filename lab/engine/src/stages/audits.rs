//! Audits each flavor under test.

use anyhow::Result;
use fp64_lab_audit::{Audit, Audited, Finding, Function, Replay, Rule, Subject, Verdict};
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_results::{Evidence, Results, Target};
use fp64_lab_runners::{RunnerName, Task};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::lab::Lab;
use crate::selection::Selection;

/// Adds each flavor's audit to its entry in the results.
pub(crate) fn run(lab: &Lab, flavors: &[&Flavor], results: &mut Results) {
    let cache = Cache::open(lab, lab.settings.policy);
    let model = Target::new(RunnerName::FastMath, Evidence::Model, fp64_lab_translate::BUILT_IN);
    let audit_one = |flavor: &&Flavor| {
        // Findings quote lines and columns, so where the code stands counts too.
        let places = flavor.source.provenance();
        let question = (&flavor.name, &flavor.spec, flavor.digest(), places, &lab.settings.config);
        let audit = cache.answer(&model, question, || audit_flavor(lab, flavor));
        audit.unwrap_or_else(|refusal| refused(flavor, &refusal))
    };
    let audits: Vec<_> = flavors.par_iter().map(audit_one).collect();
    for (flavor, audit) in flavors.iter().zip(audits) {
        if let Some(entry) = results.flavors.iter_mut().find(|entry| entry.name == flavor.name) {
            entry.audit = Some(audit);
        }
    }
}

/// The audit of a flavor that is past the audit's limits. It proves nothing, and can be accepted.
fn refused(flavor: &Flavor, refusal: &anyhow::Error) -> Audit {
    let verdict = Verdict::Unknown;
    let ops = flavor.spec.ops.keys();
    let functions: Vec<_> = ops.map(|op| Function { name: op.to_string(), verdict }).collect();
    let message = format!("no audit is possible, since {refusal}");
    let finding = functions.first().map(|function| Finding {
        location: None,
        function: function.name.clone(),
        rule: Rule::Unfollowed,
        verdict,
        drawn: message.clone(),
        message,
        witness: None,
    });
    Audit { verdict, functions, findings: Vec::from_iter(finding), assumptions: Vec::new() }
}

/// Audits every operation of a flavor.
pub(crate) fn audit_flavor(lab: &Lab, flavor: &Flavor) -> Result<Audit> {
    Ok(audited(lab, flavor, None, None)?.audit)
}

/// Audits one function of each selected flavor, or else all. With a `replay`, it only runs that.
pub fn of_selected(
    lab: &Lab,
    selection: &Selection,
    function: Option<&str>,
    replay: Option<&Replay>,
) -> Result<Vec<Audited>> {
    lab.flavors(selection)?
        .par_iter()
        .map(|flavor| audited(lab, flavor, function, replay))
        .collect()
}

fn audited(
    lab: &Lab,
    flavor: &Flavor,
    function: Option<&str>,
    replay: Option<&Replay>,
) -> Result<Audited> {
    let config = lab.settings.config.iter().map(|path| format!("--config={}", path.display()));
    let arguments: Vec<String> = config.chain([format!("--flavor={}", flavor.name)]).collect();
    Ok(Audited::of(flavor.name.clone(), flavor_subject(flavor, function)?, replay, &arguments)?)
}

/// A flavor's operations, or one of them, ready to audit.
pub fn flavor_subject(flavor: &Flavor, operation: Option<&str>) -> Result<Subject> {
    let compile_glsl = |kernel| {
        let task = Task::new(Job::new(kernel, [[0]]));
        task.spirv().map(<[u32]>::to_vec)
    };
    Ok(flavor.audit_subject(operation, compile_glsl)?)
}
