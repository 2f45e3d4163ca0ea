//! Audits each flavor and shader under test.

use anyhow::{Context, Result, ensure};
use fp64_lab_audit::{Audit, Audited, Replay, Subject};
use fp64_lab_flavors::Flavor;
use fp64_lab_results::{Evidence, Results, Target};
use fp64_lab_runners::RunnerName;
use rayon::prelude::*;

use super::refused_audit::refused;
use super::shader_audits;
use crate::cache::Cache;
use crate::lab::Lab;
use crate::selection::Selection;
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
        let question = (shader.info.subject(), code, places, reading, &lab.settings.config);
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
    Ok(audited(lab, flavor, None, None)?.audit)
}

/// Audits one function of each selected subject, or else all. With a `replay`, it only runs that.
pub fn of_selected(
    lab: &Lab,
    selection: &Selection,
    function: Option<&str>,
    replay: Option<&Replay>,
) -> Result<Vec<Audited>> {
    let (flavors, mut shaders) = lab.flavors_and_shaders(selection)?;
    shaders.retain(|one| one.file.is_some() && function.is_none_or(|name| one.has(name)));
    let name = function.unwrap_or_default();
    ensure!(flavors.len() + shaders.len() > 0, "none of these shaders has a function `{name}`");
    // A shader's function is no mistake for the flavors to complain of.
    let is_of_shaders = function.is_some() && !shaders.is_empty() && selection.flavors.is_empty();
    let of_flavors = flavors.par_iter().map(|flavor| audited(lab, flavor, function, replay));
    let of_flavors = of_flavors.filter(|audit| audit.is_ok() || !is_of_shaders);
    let of_shaders = shaders.par_iter().map(|shader| {
        shader_audits::audited(lab, shader, function, replay)
            .with_context(|| format!("shader `{}`", shader.info.name))
    });
    of_flavors.chain(of_shaders).collect()
}

fn audited(
    lab: &Lab,
    flavor: &Flavor,
    function: Option<&str>,
    replay: Option<&Replay>,
) -> Result<Audited> {
    let arguments = lab.arguments(format!("--flavor={}", flavor.name));
    Ok(Audited::of(
        flavor.name.clone(),
        flavor_subject(lab, flavor, function)?,
        replay,
        &arguments,
    )?)
}

/// A flavor's operations, or one of them, ready to audit.
pub fn flavor_subject(lab: &Lab, flavor: &Flavor, operation: Option<&str>) -> Result<Subject> {
    let compile = |text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
    Ok(flavor.audit_subject(operation, &compile)?)
}
