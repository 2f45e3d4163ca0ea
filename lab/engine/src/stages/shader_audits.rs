//! Audits each of the configuration's shaders.

use anyhow::Result;
use fp64_lab_audit::{Audit, Audited, Query, Realistic, Subject, Verdict};
use fp64_lab_results::{Harm, ShaderAudit, declared_name};
use fp64_lab_source::Diagnostic;

use super::refused_audit::refused;
use crate::lab::Lab;
use crate::notes::note;
use crate::shader::Shader;

/// Audits a shader with the ranges of its table, and the real values of its capture.
pub(crate) fn audited(lab: &Lab, shader: &Shader, query: Query) -> Result<Audited, Diagnostic> {
    let subject = subject(lab, shader, query.function)?;
    subject.naga_defects.iter().for_each(|defect| note(format!("note: {}", defect.one_line())));
    conclude(lab, shader, subject, query)
}

/// The audit that the baseline records. Each function in `prove` has a verdict of its own.
pub(super) fn for_the_gate(lab: &Lab, shader: &Shader) -> Result<ShaderAudit, Diagnostic> {
    let whole = subject(lab, shader, None)?;
    let pairs = whole.pair_results();
    let audit = conclude(lab, shader, whole, Query::default())?.audit;
    Ok(ShaderAudit { pairs, ..completed(lab, shader, audit) })
}

/// The same of a shader that is past the audit's limits, although a function of it may not be.
pub(super) fn despite(lab: &Lab, shader: &Shader, refusal: &Diagnostic) -> ShaderAudit {
    let others =
        shader.own_functions().filter(|name| shader.info.prove.iter().all(|it| it != name));
    completed(lab, shader, refused(others, &refusal.message))
}

fn subject(lab: &Lab, shader: &Shader, only: Option<&str>) -> Result<Subject, Diagnostic> {
    let compile = |text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
    let mut subject = match only {
        Some(_) => Subject::read(&shader.text, only, &compile)?,
        None => Subject::each_function(&shader.text, &compile)?,
    };
    subject.leave_helpers_to_callers();
    subject.realistic = Realistic { ranges: shader.ranges.clone(), rows: shader.rows.clone() };
    Ok(subject)
}

fn conclude(
    lab: &Lab,
    shader: &Shader,
    subject: Subject,
    query: Query,
) -> Result<Audited, Diagnostic> {
    let arguments = lab.arguments(format!("--shader={}", shader.info.name));
    Audited::of(shader.info.subject().to_string(), subject, query, &arguments)
}

/// Adds each function in `prove` that the audit left to its callers, and lists the harms.
fn completed(lab: &Lab, shader: &Shader, mut audit: Audit) -> ShaderAudit {
    for name in &shader.info.prove {
        if audit.functions.iter().all(|function| declared_name(&function.name) != name) {
            let query = Query { function: Some(name), ..Query::default() };
            let alone = audited(lab, shader, query).map(|alone| alone.audit);
            let alone = alone.unwrap_or_else(|why| refused([name], &why.message));
            audit.functions.extend(alone.functions);
            audit.findings.extend(alone.findings);
            audit.assumptions.extend(alone.assumptions);
        }
    }
    let worst = audit.functions.iter().map(|function| function.verdict).max();
    audit.verdict = worst.unwrap_or(audit.verdict);
    let broken = audit.findings.iter().enumerate().filter(|(_, it)| it.verdict == Verdict::Broken);
    let harms = broken.map(|(finding, found)| {
        let place = found.location.as_ref();
        let function = place.and_then(|at| shader.info.function_at(at)).unwrap_or(&found.function);
        let line = place.and_then(|at| shader.source.line_at(at)).unwrap_or_default();
        let words: Vec<&str> = line.split_whitespace().collect();
        let key = format!("{}: {}", found.rule, words.join(" "));
        Harm { function: function.to_owned(), key, finding }
    });
    ShaderAudit { harms: harms.collect(), audit, pairs: Default::default() }
}
