//! Copies what one entry point reaches, so that a shader with many does not cost their square.

use std::mem::take;

use naga::compact::{KeepUnused, compact};
use naga::{Function, Module, Statement};

use crate::Error;

/// A copy of the module without its functions and entry points.
pub(crate) fn declarations(module: &mut Module) -> Module {
    let code = (take(&mut module.functions), take(&mut module.entry_points));
    let declarations = module.clone();
    (module.functions, module.entry_points) = code;
    declarations
}

/// The module of one entry point, given the [`declarations`] of the whole.
pub(crate) fn entry_point(
    whole: &Module,
    declarations: &Module,
    entry: &naga::EntryPoint,
) -> Result<Module, Error> {
    let mut module = declarations.clone();
    module.entry_points.push(entry.clone());
    for ((handle, function), is_called) in whole.functions.iter().zip(called(whole, entry)) {
        // A blank keeps the later handles right until compaction removes it.
        let copy = if is_called { function.clone() } else { Function::default() };
        module.functions.append(copy, whole.functions.get_span(handle));
    }
    compact(&mut module, KeepUnused::No);
    if module.functions.iter().any(|(_, function)| function.name.is_none()) {
        return Err(Error::new("this naga has a kind of call that fp64-lab does not know"));
    }
    Ok(module)
}

/// For each function, whether the entry point calls it, directly or not.
fn called(module: &Module, entry: &naga::EntryPoint) -> Vec<bool> {
    let mut is_called = vec![false; module.functions.len()];
    let mut pending = vec![&entry.function.body];
    while let Some(block) = pending.pop() {
        for statement in block.iter() {
            match statement {
                Statement::Call { function, .. } if !is_called[function.index()] => {
                    is_called[function.index()] = true;
                    pending.push(&module.functions[*function].body);
                }
                Statement::Block(inner) => pending.push(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    pending.extend([first, second]);
                }
                Statement::Switch { cases, .. } => {
                    pending.extend(cases.iter().map(|case| &case.body));
                }
                _ => {}
            }
        }
    }
    is_called
}
