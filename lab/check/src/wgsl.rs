//! The functions and entry points of a WGSL shader, each with the way to run it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use fp64_lab_call::{Caller, add_call, globals_of, parse_kernel};
use fp64_lab_kernel::{Fault, OUTPUT_BINDING, Stage, contain_panic};
use fp64_lab_source::{Diagnostic, Source, did_you_mean, enabled_extensions, wgsl_tokens};
use fp64_lab_translate::{Shader, Signature};
use naga::{AddressSpace, Module, StorageAccess};
use rayon::prelude::*;

use crate::entry::EntryCall;
use crate::harness::Harness;
use crate::interface::{Interface, open_array};
use crate::lanes::LaneCall;
use crate::unit::{AnyCall, Unit};

/// The units of a shader: the one that is named, or else all that are not imported.
pub fn units_of_wgsl(
    file: &Path,
    caller: Caller,
    only: Option<&str>,
) -> Result<Vec<Unit>, Diagnostic> {
    let Caller { source, shader, functions, kernel } = caller;
    let library = Library { source, shader: Arc::new(shader), functions, kernel };
    let entry_points = library.shader.entry_points();
    let callees = library.functions.iter().map(|x| (&x.name, Some(x.span.clone()), Some(x)));
    let all = callees.chain(entry_points.iter().map(|x| (&x.name, library.span_of(&x.name), None)));
    let (chosen, others): (Vec<_>, Vec<_>) = all.partition(|(name, span, _)| match only {
        Some(only) => *name == only,
        None => !span.as_ref().is_some_and(|span| library.source.is_imported(span.start)),
    });
    if let Some(name) = only.filter(|_| chosen.is_empty()) {
        let hint = did_you_mean(name, others.iter().map(|(name, ..)| name));
        return Err(Diagnostic::new(format!("there is no function `{name}`{hint}")));
    }
    let unit = |(name, span, signature): (&String, Option<Range<usize>>, Option<&Signature>)| {
        let place = span.and_then(|span| library.source.locate(span.start));
        let call = contain_panic(|| match signature {
            Some(function) => library.call(function),
            None => entry_call(&library.shader, name).map(AnyCall::Entry),
        });
        Unit {
            file: place.as_ref().map_or(file, |place| &place.file).to_owned(),
            name: name.clone(),
            line: place.map(|place| place.line),
            is_entry_point: signature.is_none(),
            call,
        }
    };
    Ok(chosen.into_par_iter().map(unit).collect())
}

struct Library {
    source: Source,
    shader: Arc<Shader>,
    functions: Vec<Signature>,
    kernel: fp64_lab_kernel::Kernel,
}

fn unsupported(why: impl ToString) -> Fault {
    Fault::Unsupported(why.to_string())
}

fn entry_call(shader: &Arc<Shader>, name: &str) -> Result<EntryCall, Fault> {
    let module = shader.module(name).map_err(unsupported)?;
    let interface = Interface::of(module, shader.text()).map_err(unsupported)?;
    Ok(EntryCall { shader: Arc::clone(shader), interface })
}

/// Whether every runner's lane kernel can give a module what it needs, and vary all of it.
fn suits_lanes(module: &Module) -> bool {
    let mut globals = module.global_variables.iter().map(|(_, global)| global);
    globals.all(|global| match global.space {
        _ if global.binding.is_some_and(|at| at.binding <= OUTPUT_BINDING) => true,
        AddressSpace::Private | AddressSpace::Uniform => true,
        AddressSpace::Storage { access: StorageAccess::LOAD } => {
            open_array(module, global.ty).is_none()
        }
        _ => false,
    })
}

impl Library {
    /// naga keeps no span for an entry point.
    fn span_of(&self, name: &str) -> Option<Range<usize>> {
        let text = self.source.text();
        let mut pairs = wgsl_tokens(text).zip(wgsl_tokens(text).skip(1));
        let ((start, _), (end, _)) = pairs.find(|(one, next)| one.1 == "fn" && next.1 == name)?;
        Some(start..end)
    }

    fn call(&self, function: &Signature) -> Result<AnyCall, Fault> {
        match self.lane_call(function) {
            Some(call) => Ok(AnyCall::Lanes(call)),
            None => self.harnessed(&function.name).map(AnyCall::Entry),
        }
    }

    fn lane_call(&self, function: &Signature) -> Option<LaneCall> {
        let mut kernel = self.kernel.clone();
        let call = add_call(&mut kernel, &function.name, &self.functions, &self.source).ok()?;
        let shader = parse_kernel(&kernel, &self.source).ok()?;
        let mut globals = globals_of(&kernel, &shader, &self.source).ok()?;
        globals.retain(|global| global.binding > OUTPUT_BINDING);
        let is_narrow = |extension: &&str| extension.ends_with("16");
        let fits = kernel.output_words > 0
            && !enabled_extensions(self.source.text()).iter().any(is_narrow)
            && globals.iter().all(|global| global.kind.is_some())
            && suits_lanes(shader.module(&kernel.entry_point(Stage::Compute)).ok()?);
        fits.then_some(LaneCall { kernel, call, globals })
    }

    fn harnessed(&self, name: &str) -> Result<EntryCall, Fault> {
        let (module, prefix) = (self.shader.whole_module(), &self.kernel.prefix);
        let mut functions = module.functions.iter().map(|(_, function)| function);
        let function = functions.find(|function| function.name.as_deref() == Some(name));
        let function = function.ok_or_else(|| unsupported("naga has dropped it"))?;
        let free = self.source.first_free_binding().max(OUTPUT_BINDING + 1);
        let in_stage = |stage| {
            let harness =
                Harness::new(module, function, stage, prefix, free).map_err(unsupported)?;
            let shader = Shader::parse_with(self.source.text(), &harness.text)
                .map_err(|error| unsupported(format!("it cannot be called by itself: {error}")))?;
            let mut call = entry_call(&Arc::new(shader), &harness.entry_point)?;
            harness.rename(&mut call.interface, prefix);
            Ok(call)
        };
        in_stage(Stage::Compute).or_else(|first: Fault| in_stage(Stage::Fragment).or(Err(first)))
    }
}
