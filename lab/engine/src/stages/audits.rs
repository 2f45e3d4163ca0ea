//! Audits each flavor under test.

use anyhow::{Result, anyhow};
use fp64_lab_audit::{Replay, Subject};
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::Job;
use fp64_lab_report::command_line;
use fp64_lab_results::audit::{Audit, Finding, Function, Rule, Verdict};
use fp64_lab_results::{Evidence, Results, Target};
use fp64_lab_runners::{RunnerName, Task};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::lab::Lab;

/// Adds each flavor's audit to its entry in the results.
pub fn run(lab: &Lab, flavors: &[&Flavor], results: &mut Results) {
    let cache = Cache::open(lab, true);
    let model = Target::new(RunnerName::FastMath, Evidence::Model, fp64_lab_translate::BUILT_IN);
    let audit_one = |flavor: &&Flavor| {
        // Findings quote lines and columns, so where the code stands counts too.
        let places = flavor.source.provenance();
        let question = (&flavor.name, &flavor.spec, flavor.digest(), places, &lab.options.config);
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
pub fn audit_flavor(lab: &Lab, flavor: &Flavor) -> Result<Audit> {
    audit(&flavor_subject(flavor, None)?, None, &flavor_options(lab, flavor))
}

/// A flavor's operations, or one of them, ready to audit.
pub fn flavor_subject(flavor: &Flavor, operation: Option<&str>) -> Result<Subject> {
    let compile_glsl = |kernel| {
        let task = Task::new(Job::new(kernel, [[0]]));
        task.spirv().map(<[u32]>::to_vec).map_err(|fault| fault.to_string())
    };
    Ok(Subject::flavor(flavor, operation, compile_glsl)?)
}

/// The options that name a flavor on a command line.
pub fn flavor_options(lab: &Lab, flavor: &Flavor) -> Vec<String> {
    let config = lab.options.config.iter().map(|path| format!("--config={}", path.display()));
    config.chain([format!("--flavor={}", flavor.name)]).collect()
}

/// Audits a subject that `arguments` name on the command line.
pub fn audit(subject: &Subject, replay: Option<&Replay>, arguments: &[String]) -> Result<Audit> {
    let mut audit = match replay {
        Some(replay) => subject.replay(replay).map_err(|why| anyhow!(why))?,
        None => subject.audit(),
    };
    for Finding { function, witness, .. } in &mut audit.findings {
        if let Some(witness) = witness {
            let own = ["--function", function, "--replay", &witness.replay];
            let words = arguments.iter().map(String::as_str).chain(own);
            witness.replay = command_line(["audit"].into_iter().chain(words));
        }
    }
    Ok(audit)
}
