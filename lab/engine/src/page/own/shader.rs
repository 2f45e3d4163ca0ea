//! The page of a shader's functions: those that `audit` looks at, on the inputs that it finds.

use anyhow::{Result, bail, ensure};
use fp64_lab_audit::{Audit, Finding, Realistic, Subject, Verdict};
use fp64_lab_call::{Caller, add_call, globals_of, glsl_functions, parse_kernel};
use fp64_lab_check::LaneCall;
use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::{Fault, Language, OUTPUT_BINDING, Stage, contain_panic};
use fp64_lab_page::Api;
use fp64_lab_source::{Defines, Location, Range, ShaderFile, ShaderText, wgsl_tokens};
use rayon::prelude::*;

use super::function::{Function, Planned};
use super::survey::{Asks, Prediction, Question};
use super::{Asked, Page, page, selected_routes};
use crate::commands::glsl_call::GlslCall;
use crate::lab::Lab;
use crate::notes::note;
use crate::replay::as_function;
use crate::selection::Selection;
use crate::shader_input::ShaderInput;

/// Each costs a phone a compile in every stage.
const MAX_FUNCTIONS: usize = 32;
/// The causes of harm in one function whose witnesses are run.
const MAX_WITNESSES: usize = 8;

/// A shader, read for calling.
enum Library {
    Wgsl(Box<Caller>),
    Glsl(Box<Glsl>),
}

/// The page of one function of a shader, or else of all that `audit` would name.
pub fn write_shader(
    lab: &Lab,
    selection: &Selection,
    file: &ShaderFile,
    only: Option<&str>,
    ranges: &[Range],
) -> Result<Page> {
    let (mut routes, text) = (selected_routes(selection)?, file.read(note)?);
    let library = match text.language {
        Language::Wgsl => Library::Wgsl(Caller::new(&text.source, &text.defines)?.into()),
        Language::Glsl => {
            routes.retain(|&(api, stage)| {
                api == Api::Webgl2 && text.stage.is_none_or(|own| own == stage)
            });
            Library::Glsl(GlslCall::read(lab, &text)?.into())
        }
    };
    let rows = ShaderInput::of_file(file.clone())?.rows();
    let realistic = &Realistic { ranges: ranges.to_vec(), rows };
    let whole = subject(lab, &text, only, realistic)?;
    if whole.units.len() > MAX_FUNCTIONS {
        let (path, count) = (file.path.display(), whole.units.len());
        bail!(
            "{path} has {count} functions, and a page runs {MAX_FUNCTIONS}; name one with --function"
        );
    }
    let whole = whole.audit();
    let mut names = Vec::from_iter(whole.functions.iter().map(|function| &*function.name));
    // A whole GLSL shader is audited as its `main`, with witnesses against the functions that it calls.
    for finding in broken(&whole) {
        if !names.contains(&&*finding.function) && names.len() < MAX_FUNCTIONS {
            names.insert(0, &finding.function);
        }
    }
    let functions: Vec<_> = names.par_iter().map(|name| library.function(lab, name)).collect();
    let is_taken = |range: &&Range| functions.iter().flatten().any(|one| one.takes(range));
    let has_any = functions.iter().any(Result::is_ok);
    if let Some(idle) = ranges.iter().find(|range| has_any && !is_taken(range)) {
        bail!("no parameter, attribute or uniform that the page sets is called `{}`", idle.name);
    }

    let ask = |(name, function): (&&str, Result<Function, Fault>)| {
        let is_own = |finding: &&Finding| finding.function == **name;
        let is_broken =
            whole.functions.iter().any(|one| one.name == **name && one.verdict == Verdict::Broken);
        // An audit reports each line once, for whichever function reached it first.
        let alone = match is_broken && whole.functions.len() > 1 && function.is_ok() {
            true => Some(subject(lab, &text, Some(name), realistic)?.audit()),
            false => None,
        };
        let findings = Vec::from_iter(broken(alone.as_ref().unwrap_or(&whole)));
        let own = Vec::from_iter(findings.iter().copied().filter(is_own).take(MAX_WITNESSES));
        let mut arguments = [vec!["page".to_owned()], file.arguments()].concat();
        arguments.push(format!("--function={name}"));
        let taken = ranges.iter().filter(|it| function.as_ref().is_ok_and(|own| own.takes(it)));
        arguments.extend(taken.map(Range::argument));
        let planned =
            function.and_then(|function| contain_panic(|| function.plan(&own, realistic)));
        let (asks, jobs, mut gaps) = match planned {
            Ok(Planned { calls, jobs, gaps }) => (Asks::Calls(calls), jobs, gaps),
            Err(why) => (Asks::Nothing(reason(&why)), Vec::new(), Vec::new()),
        };
        if is_broken && own.is_empty() && !jobs.is_empty() {
            gaps.push("the audit's harmful inputs are for the functions that it calls".to_owned());
        }
        let predictions = Vec::from_iter(own.iter().map(|finding| Prediction {
            location: finding.location.clone(),
            message: finding.message.clone(),
        }));
        let own_stage = library.stage(name);
        let (name, location) = (name.to_string(), library.location(name));
        let question = Question { name, location, arguments, predictions, gaps, asks };
        let routes = routes.iter().filter(|(_, stage)| own_stage.is_none_or(|own| own == *stage));
        Ok(Asked { question, jobs, routes: routes.copied().collect() })
    };
    let asked = names.par_iter().zip(functions).map(ask).collect::<Result<_>>()?;
    page(lab, &file.path, false, asked)
}

/// Why a function is not run. The evaluator's own advice is for `call`, which needs no right answer.
fn reason(fault: &Fault) -> String {
    fault.to_string().replace("use a device runner", "name a function that does without it")
}

fn subject(
    lab: &Lab,
    text: &ShaderText,
    only: Option<&str>,
    realistic: &Realistic,
) -> Result<Subject> {
    let compile = |text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
    let mut subject = Subject::read(text, only, &compile)?;
    subject.leave_helpers_to_callers();
    subject.realistic = realistic.clone();
    Ok(subject)
}

/// The first `broken` finding of each cause in each function.
fn broken(audit: &Audit) -> impl Iterator<Item = &Finding> {
    let mut causes = Vec::new();
    audit.findings.iter().filter(move |finding| {
        let cause = (&finding.function, finding.cause.as_ref().map(|cause| &cause.id));
        let is_new = finding.verdict == Verdict::Broken && !causes.contains(&cause);
        causes.extend(is_new.then_some(cause));
        is_new
    })
}

impl Library {
    fn function(&self, lab: &Lab, name: &str) -> Result<Function, Fault> {
        let first_line = |why: anyhow::Error| why.to_string().lines().take(1).collect();
        Function::new(self.call(lab, name).map_err(|why| Fault::Unsupported(first_line(why)))?)
    }

    fn call(&self, lab: &Lab, name: &str) -> Result<LaneCall> {
        match self {
            Self::Wgsl(caller) => {
                let entry = caller.shader.entry_points().into_iter().find(|it| it.name == name);
                let Some(entry) = entry else { return wgsl_call(caller, name) };
                ensure!(
                    matches!(entry.stage, Some(Stage::Vertex | Stage::Fragment)),
                    "a page cannot dispatch a compute entry point; put its arithmetic in a function"
                );
                let source = as_function(&caller.source, name);
                wgsl_call(&Caller::new(&source, &Defines::default())?, name)
            }
            Self::Glsl(glsl) => {
                let GlslCall { kernel, call, globals, .. } = match name {
                    "main" => GlslCall::of_main(lab, glsl)?,
                    _ => GlslCall::of(lab, glsl, glsl_functions(glsl, name)?[0])?,
                };
                Ok(LaneCall { kernel, call, globals })
            }
        }
    }

    /// The stage of a WGSL entry point.
    fn stage(&self, name: &str) -> Option<Stage> {
        let Self::Wgsl(caller) = self else { return None };
        caller.shader.entry_points().into_iter().find(|entry| entry.name == name)?.stage
    }

    fn location(&self, name: &str) -> Option<Location> {
        match self {
            Self::Wgsl(caller) => {
                let text = caller.source.text();
                let mut pairs = wgsl_tokens(text).zip(wgsl_tokens(text).skip(1));
                let ((start, _), _) = pairs.find(|(one, next)| one.1 == "fn" && next.1 == name)?;
                caller.source.locate(start)
            }
            Self::Glsl(glsl) => {
                glsl.as_used.locate(glsl_functions(glsl, name).ok()?.first()?.name_span.start)
            }
        }
    }
}

fn wgsl_call(Caller { source, functions, kernel, .. }: &Caller, name: &str) -> Result<LaneCall> {
    let mut kernel = kernel.clone();
    let call = add_call(&mut kernel, name, functions, source)?;
    let mut globals = globals_of(&kernel, &parse_kernel(&kernel, source)?, source)?;
    globals.retain(|global| global.binding > OUTPUT_BINDING);
    Ok(LaneCall { kernel, call, globals })
}
