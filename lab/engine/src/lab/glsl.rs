//! A GLSL library's way in: it has no translation, so glslang checks it as it is.

use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Backend, Fault, Kernel, OUTPUT_BINDING, Stage};
use fp64_lab_runners::verbatim;
use fp64_lab_source::{Diagnostic, LineStarts};
use fp64_lab_translate::Global;

use super::Lab;

/// Checks a GLSL library with glslang, and fills the resources that it turns out to reach.
pub fn admit(lab: &Lab, flavor: &mut Flavor) -> Result<(), Diagnostic> {
    let globals = globals_of(lab, &flavor.catalogue(), flavor.source.text());
    flavor.supply(globals.map_err(|fault| located(flavor, &fault.to_string()))?);
    Ok(())
}

/// The resources that a GLSL kernel reaches, numbered as they come in its library's `text`.
pub fn globals_of(lab: &Lab, kernel: &Kernel, text: &str) -> Result<Vec<Global>, Fault> {
    let spirv = lab.tools.compilers.validate(Backend::Glsl, Stage::Fragment, &verbatim(kernel))?;
    let mut globals = fp64_lab_khronos::globals(&spirv).map_err(Fault::failed)?;
    globals.retain(|global| !global.name.starts_with(&kernel.prefix));
    globals.sort_by_cached_key(|global| text.find(&global.name));
    for (global, binding) in globals.iter_mut().zip(OUTPUT_BINDING + 1..) {
        global.binding = binding;
        global.span = text.find(&global.name).map_or(0..0, |at| at..at + global.name.len());
    }
    Ok(globals)
}

/// glslang's complaint, at the user's own line.
fn located(flavor: &Flavor, complaint: &str) -> Diagnostic {
    let locate = || {
        let (number, message) = complaint.split_once("line ")?.1.split_once(": ")?;
        let (text, number) = (flavor.source.text(), number.parse::<usize>().ok()?);
        let starts = LineStarts::new(text);
        let end = starts.start(number + 1).unwrap_or(text.len());
        Some((starts.start(number).map(|start| start..end), message))
    };
    let (span, message) = locate().unwrap_or((None, complaint));
    flavor.source.diagnostic(span, message)
}
