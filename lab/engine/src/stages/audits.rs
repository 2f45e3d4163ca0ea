//! Audits each flavor and shader under test.

use anyhow::Result;
use fp64_lab_audit::{Audit, Audited, Query, Subject};
use fp64_lab_flavors::Flavor;
use fp64_lab_results::{Evidence, Results, Target};
use fp64_lab_runners::RunnerName;
use rayon::prelude::*;

use super::refused_audit::refused;
use super::shader_audits;
use crate::cache::Cache;
use crate::lab::Lab;
use crate::shader::Shader;

/// Adds each subject's audit to its entry in the results.
pub(crate) fn run(lab: &Lab, flavors: &[&Flavor], shaders: &[&Shader], results: &mut Results) {
    let cache = Cache::open(lab, lab.settings.policy);
    let model = Target::new(RunnerName::FastMath, Evidence::Model, fp64_lab_translate::BUILT_IN);
    let audit_one = |flavor: &&Flavor| {
        // Findings quote lines and columns, so where the code stands counts too.
        let places = flavor.source.provenance();
        let question = (&flavor.name, &flavor.spec, flavor.digest(), places, &lab.settings.config);
        let audit = cache.answer(&model, question, || audit_flavor(lab, flavor));
        audit.unwrap_or_else(|refusal| refused(flavor.spec.ops.keys(), &refusal.to_string()))
    };
    let audits: Vec<_> = flavors.par_iter().map(audit_one).collect();
    for (flavor, audit) in flavors.iter().zip(audits) {
        if let Some(entry) = results.flavors.iter_mut().find(|entry| entry.name == flavor.name) {
            entry.audit = Some(audit);
        }
    }
    let audit_one = |shader: &&Shader| {
        // The text has every import and `#include` in it, so an edit to one is another question.
        let (code, places) = (shader.source.text(), shader.source.provenance());
        let reading = (&shader.text.defines, shader.text.stage, &shader.info.prove);
        // A float has no hash, and its debug form is exact.
        let values = format!("{:?} {:?}", shader.ranges, shader.rows);
        let question = (shader.info.subject(), code, places, reading, values, &lab.settings.config);
        let audit = cache.answer(&model, question, || shader_audits::for_the_gate(lab, shader));
        audit.unwrap_or_else(|refusal| shader_audits::despite(lab, shader, &refusal))
    };
    let audits: Vec<_> = shaders.par_iter().map(audit_one).collect();
    for (shader, audit) in shaders.iter().zip(audits) {
        if let Some(entry) = results.shaders.iter_mut().find(|it| it.name == shader.info.name) {
            entry.audit = Some(audit);
        }
    }
}

/// Audits every operation of a flavor.
pub(crate) fn audit_flavor(lab: &Lab, flavor: &Flavor) -> Result<Audit> {
    Ok(audited(lab, flavor, Query::default())?.audit)
}

/// Audits a flavor's operations and public functions, or one of them.
pub(crate) fn audited(lab: &Lab, flavor: &Flavor, query: Query) -> Result<Audited> {
    let arguments = lab.arguments(format!("--flavor={}", flavor.name));
    let subject = flavor_subject(lab, flavor, query.function)?;
    Ok(Audited::of(flavor.name.clone(), subject, query, &arguments)?)
}

/// A flavor's operations, or one of them, ready to audit.
pub fn flavor_subject(lab: &Lab, flavor: &Flavor, operation: Option<&str>) -> Result<Subject> {
    let compile = |text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
    Ok(flavor.audit_subject(operation, &compile)?)
}
