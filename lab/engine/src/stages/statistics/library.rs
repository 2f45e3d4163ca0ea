//! Makes a whole shader of each function of a file that has no entry point.
//!
//! The shader loads the arguments and stores the results, so a compiler can remove none of the work.

use std::collections::HashSet;

use fp64_lab_call::{Caller, add_call, glsl_functions};
use fp64_lab_cost::File;
use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::Kernel;
use fp64_lab_results::{Results, Subject};
use fp64_lab_source::{Defines, Diagnostic};

use super::row::MOST_ENTRIES;
use crate::commands::glsl_call::GlslCall;
use crate::stages::entries::Entry;

/// An entry for each of a library's functions that has a cost.
pub(super) fn entries(file: &File, results: &Results) -> Vec<Entry> {
    let is_flavor = |subject: &Subject| subject.as_flavor().is_some();
    let rows = results.cost_rows().filter(|row| !row.subject.is_some_and(is_flavor));
    let mut seen = HashSet::new();
    let names = rows.filter(|row| row.name == file.name).map(|row| row.entry_point);
    let mut names = Vec::from_iter(names.filter(|name| seen.insert(*name)));
    if names.len() > MOST_ENTRIES {
        // One is enough to stand for the file, which no compiler is given.
        names.truncate(1);
    }
    let wgsl = std::cell::LazyCell::new(|| Caller::new(&file.source, &Defines::default()));
    let entry = |name: &str| {
        let kernel = match file.glsl() {
            Some(glsl) => glsl_kernel(glsl, name),
            None => wgsl.as_ref().map_err(Clone::clone).and_then(|it| wgsl_kernel(it, name)),
        };
        let kernel = kernel.map_err(|why| why.message).and_then(|it| match it.output_words {
            0 => Err("it gives no result to keep".to_owned()),
            _ => Ok(it),
        });
        Entry::of_function(Subject::shader(&file.name), name, file.language(), kernel)
    };
    names.into_iter().map(entry).collect()
}

fn wgsl_kernel(caller: &Caller, name: &str) -> Result<Kernel, Diagnostic> {
    let mut kernel = caller.kernel.clone();
    add_call(&mut kernel, name, &caller.functions, &caller.source)?;
    Ok(kernel)
}

fn glsl_kernel(glsl: &Glsl, name: &str) -> Result<Kernel, Diagnostic> {
    let [function] = glsl_functions(glsl, name)?[..] else {
        return Err(Diagnostic::new("it has overloads, and one row cannot stand for them all"));
    };
    let (kernel, _) =
        GlslCall::kernel(glsl, function).map_err(|why| match why.downcast::<Diagnostic>() {
            Ok(diagnostic) => diagnostic,
            Err(other) => Diagnostic::new(other.to_string()),
        })?;
    Ok(kernel)
}
