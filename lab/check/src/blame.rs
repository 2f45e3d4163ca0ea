//! Pins a difference on the tool at fault, by which routes agree.
//!
//! Every route but the browser's starts in naga's front end, and the reference goes on through naga's
//! SPIR-V back end and the lab's evaluator. So the reference can be what is wrong, and it is taken
//! to be where the routes that share nothing with it agree against it.

use std::collections::BTreeSet;

use fp64_lab_kernel::{Backend, Fault};
use fp64_lab_results::{Evidence, Target};
use fp64_lab_runners::{Compiler, Executor, FrontEnd, Row, RunnerName};
use fp64_lab_translate::BUILT_IN;

/// The runner under whose name a failure of the reference is shown.
pub(crate) const REFERENCE: RunnerName = RunnerName::Strict;

/// What one runner made of the input in question.
pub(crate) struct Witness<'a> {
    pub target: &'a Target,
    pub is_wrong: bool,
    /// Whether it is wrong in the very way that is being explained.
    pub agrees: bool,
}

fn row(target: &Target) -> &'static Row {
    RunnerName::of(target).unwrap_or(REFERENCE).row()
}

/// The translator without its version.
fn translator(target: &Target) -> &str {
    target.translator.split(' ').next().unwrap_or_default()
}

fn back_end(target: &Target) -> String {
    let language = match row(target).backend() {
        Some(Backend::Msl) => "MSL",
        Some(Backend::Hlsl) => "HLSL",
        Some(Backend::Spirv) => "SPIR-V",
        Some(Backend::Glsl) => "GLSL",
        None if row(target).compiler == Compiler::Browser => "GLSL",
        None => "SPIR-V",
    };
    format!("{}'s {language} back end", translator(target))
}

/// The tool that reads the translator's output.
fn compiler(target: &Target) -> String {
    let name = target.compiler.as_deref().filter(|_| target.driver.is_none());
    match (row(target).executor, name) {
        (Executor::Wgpu(_) | Executor::Chromium(_), _) | (_, None) => {
            let variant = target.variant.as_deref().unwrap_or_default();
            format!("the driver ({})", variant.rsplit_once('-').unwrap_or_default().0)
        }
        (_, Some(versions)) => {
            let tools = versions.split(", ").map(|tool| {
                let words =
                    tool.split(' ').take_while(|word| !word.contains(|c: char| c.is_ascii_digit()));
                Vec::from_iter(words.filter(|word| *word != "version")).join(" ")
            });
            Vec::from_iter(tools).join(" or ")
        }
    }
}

/// Whether it reads the translator's output as the language's specification does, and rewrites nothing.
fn is_faithful(target: &Target) -> bool {
    let variant = target.variant.as_deref().unwrap_or_default();
    match RunnerName::of(target) {
        Some(RunnerName::GlslGlslang | RunnerName::Strict) => true,
        Some(RunnerName::MslLlvm) => row(target).exact_variants.contains(&variant),
        _ => false,
    }
}

/// The tool that gave a wrong value.
pub(crate) fn for_value(target: &Target, witnesses: &[Witness]) -> String {
    let is_strict = |witness: &&Witness| row(witness.target).compiler == Compiler::None;
    let is_strict_wrong = witnesses.iter().find(is_strict).is_some_and(|strict| strict.agrees);
    if row(target).compiler == Compiler::Model && !is_strict_wrong {
        return "the lab's model of fast-math".to_owned();
    }
    let is_browser = |witness: &&Witness| row(witness.target).translator == FrontEnd::Browser;
    let against_reference = |backend| {
        let mut routes = witnesses.iter().filter(|x| row(x.target).backend() == Some(backend));
        routes.any(|route| route.agrees)
    };
    let others = [Backend::Msl, Backend::Hlsl, Backend::Glsl].map(against_reference);
    let is_outvoted = match witnesses.iter().find(is_browser) {
        Some(_) => witnesses.iter().filter(is_browser).all(|x| x.agrees) && others.contains(&true),
        None => others == [true; 3],
    };
    if is_outvoted {
        if row(target).translator == FrontEnd::UnderTest && target.translator != BUILT_IN {
            return format!("the front end of {}, or the reference", target.translator);
        }
        let blame = match (is_strict_wrong, witnesses.iter().any(is_spirv_device_against)) {
            (true, _) => "every route alike, or the lab's reading of the specification",
            (false, true) => "the lab's evaluator, or every driver alike",
            (false, false) => "naga's SPIR-V back end, which the reference shares",
        };
        return blame.to_owned();
    }
    if row(target).translator == FrontEnd::Browser {
        return match witnesses.iter().filter(is_browser).all(|x| x.is_wrong) {
            true => "naga's front end, or Tint and its driver".to_owned(),
            false => compiler(target),
        };
    }
    between_back_end_and_compiler(target, witnesses)
}

/// A real driver reads the reference's own SPIR-V otherwise.
fn is_spirv_device_against(witness: &Witness) -> bool {
    let row = row(witness.target);
    witness.agrees && row.backend() == Some(Backend::Spirv) && row.wgpu_api().is_some()
}

fn between_back_end_and_compiler(target: &Target, witnesses: &[Witness]) -> String {
    let own = back_end(target);
    let is_peer = |witness: &&Witness| {
        let row = row(witness.target);
        row.compiler != Compiler::Model
            && row.translator != FrontEnd::Browser
            && back_end(witness.target) == own
    };
    let (wrong, right): (Vec<_>, Vec<_>) =
        witnesses.iter().filter(is_peer).partition(|x| x.is_wrong);
    let wrong_compilers = BTreeSet::from_iter(wrong.iter().map(|x| compiler(x.target)));
    // The reference has read the same SPIR-V, whether or not `strict` was asked for.
    let is_cleared = row(target).backend() == Some(Backend::Spirv)
        || right
            .iter()
            .any(|x| is_faithful(x.target) || !wrong_compilers.contains(&compiler(x.target)));
    if wrong.iter().any(|x| is_faithful(x.target)) || (wrong_compilers.len() > 1 && !is_cleared) {
        own
    } else if is_cleared && wrong_compilers.len() == 1 {
        compiler(target)
    } else {
        format!("{own}, or {}", compiler(target))
    }
}

/// The tool that refused a shader, crashed on it or hung.
pub(crate) fn for_fault(target: &Target, fault: &Fault, witnesses: &[Witness]) -> String {
    match fault {
        _ if row(target).translator == FrontEnd::Browser => {
            "naga's front end, which accepts it, or Tint".to_owned()
        }
        Fault::Untranslated(_) | Fault::Panicked(_) => back_end(target),
        Fault::Crashed { .. } | Fault::NotStarted { .. } => compiler(target),
        _ if RunnerName::of(target) == Some(RunnerName::SpirvOpt) => {
            format!("{}, or {}", back_end(target), compiler(target))
        }
        _ => between_back_end_and_compiler(target, witnesses),
    }
}

/// The tool that went wrong on GLSL, which reaches each compiler as it is written.
pub(crate) fn for_glsl(target: &Target) -> String {
    match row(target).backend() {
        Some(Backend::Msl) => format!("naga's way from SPIR-V to MSL, or {}", compiler(target)),
        _ if target.evidence <= Evidence::Model || is_faithful(target) => {
            "glslang, or the lab's evaluator".to_owned()
        }
        _ => compiler(target),
    }
}

/// The tool that kept the reference from running.
pub(crate) fn for_reference(fault: &Fault, is_parsed: bool) -> String {
    match fault {
        _ if !is_parsed => "naga's front end".to_owned(),
        Fault::Untranslated(_) | Fault::Panicked(_) => "naga's SPIR-V back end".to_owned(),
        _ => "naga's SPIR-V back end, or the lab's evaluator".to_owned(),
    }
}
