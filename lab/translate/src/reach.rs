//! Copies what some entry points reach, so that a shader with many does not cost their square.

use std::mem::take;

use naga::compact::{KeepUnused, compact};
use naga::{Block, EntryPoint, Function, Handle, Module, Statement};

use crate::Error;

/// A module, ready to have parts of it copied.
#[derive(Debug)]
pub(crate) struct Whole {
    pub(crate) module: Module,
    /// The module without its functions and entry points.
    declarations: Module,
}

impl Whole {
    pub(crate) fn new(mut module: Module) -> Self {
        let code = (take(&mut module.functions), take(&mut module.entry_points));
        let declarations = module.clone();
        (module.functions, module.entry_points) = code;
        Self { module, declarations }
    }

    /// The module of some of its entry points.
    pub(crate) fn reached_by(&self, entries: &[EntryPoint]) -> Result<Module, Error> {
        let functions = &self.module.functions;
        let mut module = self.declarations.clone();
        module.entry_points = entries.to_vec();
        for ((handle, function), is_called) in functions.iter().zip(self.called(entries)) {
            // A blank keeps the later handles right until compaction removes it.
            let copy = if is_called { function.clone() } else { Function::default() };
            module.functions.append(copy, functions.get_span(handle));
        }
        compact(&mut module, KeepUnused::No);
        if module.functions.iter().any(|(_, function)| function.name.is_none()) {
            return Err(Error::new("this naga has a kind of call that fp64-lab does not know"));
        }
        Ok(module)
    }

    /// For each function, whether one of the entry points calls it, directly or not.
    fn called(&self, entries: &[EntryPoint]) -> Vec<bool> {
        let mut is_called = vec![false; self.module.functions.len()];
        let mut pending: Vec<&Function> = entries.iter().map(|entry| &entry.function).collect();
        while let Some(caller) = pending.pop() {
            for function in statements(&caller.body).filter_map(|(statement, _)| callee(statement))
            {
                if !std::mem::replace(&mut is_called[function.index()], true) {
                    pending.push(&self.module.functions[function]);
                }
            }
        }
        is_called
    }
}

/// Every statement of a body, in no order, with how many blocks lie between them.
pub(crate) fn statements(body: &Block) -> impl Iterator<Item = (&Statement, u64)> {
    let mut pending = vec![(body, 0)];
    let blocks = std::iter::from_fn(move || {
        let (block, depth) = pending.pop()?;
        for statement in block.iter() {
            match statement {
                Statement::Block(inner) => pending.push((inner, depth + 1)),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    pending.extend([(first, depth + 1), (second, depth + 1)]);
                }
                Statement::Switch { cases, .. } => {
                    pending.extend(cases.iter().map(|case| (&case.body, depth + 1)));
                }
                _ => {}
            }
        }
        Some((block, depth))
    });
    blocks.flat_map(|(block, depth)| block.iter().map(move |statement| (statement, depth)))
}

/// The blocks directly within a statement.
pub(crate) fn blocks_in(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => vec![first, second],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

pub(crate) fn callee(statement: &Statement) -> Option<Handle<Function>> {
    match statement {
        Statement::Call { function, .. } => Some(*function),
        _ => None,
    }
}
