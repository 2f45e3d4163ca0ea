//! Sizes of a parsed module, for the limits that its text alone does not show.

use std::collections::HashSet;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, ArraySize, Expression, Function, Handle, Module, Span, Type, TypeInner};

use crate::reach::{callee, statements};
use crate::{Dialect, Error};

/// naga indents each statement by its depth, and puts each `else if` inside the last `else`.
const MAX_INDENTS: u64 = 1 << 22;
/// naga or glslang spells out each part of a zero, and of what HLSL loads from a buffer.
const MAX_EXPANDED_PARTS: u64 = 1 << 18;
/// glslang takes their square to search the call graph.
const MAX_CALLED_PAIRS: u64 = 1 << 12;

/// What makes a module's MSL, HLSL or GLSL out of proportion to its WGSL.
#[derive(Debug, Default)]
pub(crate) struct OutputSize {
    indents: u64,
    expanded_parts: u64,
    /// The parts of the largest value among those, and where it is.
    largest: (u64, Span),
    called_pairs: u64,
}

impl OutputSize {
    pub(crate) fn of(module: &Module, info: &ModuleInfo) -> Self {
        let (mut size, parts) = (Self::default(), parts_of_types(module));
        for (handle, global) in module.global_variables.iter() {
            if matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup) {
                size.expand(parts[global.ty.index()], module.global_variables.get_span(handle));
            }
        }
        for (handle, expression) in module.global_expressions.iter() {
            if let Expression::ZeroValue(ty) = expression {
                size.expand(parts[ty.index()], module.global_expressions.get_span(handle));
            }
        }
        for (handle, function) in module.functions.iter() {
            size.add(module, function, &info[handle], &parts);
        }
        for (index, entry) in module.entry_points.iter().enumerate() {
            size.add(module, &entry.function, info.get_entry_point(index), &parts);
        }
        size
    }

    fn add(&mut self, module: &Module, function: &Function, info: &FunctionInfo, parts: &[u64]) {
        let mut callees = HashSet::new();
        for (statement, depth) in statements(&function.body) {
            self.indents += depth;
            callees.extend(callee(statement));
        }
        self.called_pairs += callees.len() as u64;
        for (handle, local) in function.local_variables.iter() {
            self.expand(parts[local.ty.index()], function.local_variables.get_span(handle));
        }
        let is_in_storage = |pointer: Handle<Expression>| {
            let space = info[pointer].ty.inner_with(&module.types).pointer_space();
            matches!(space, Some(AddressSpace::Storage { .. }))
        };
        for (handle, expression) in function.expressions.iter() {
            let ty = match *expression {
                Expression::ZeroValue(ty) => Some(ty),
                Expression::Load { pointer } if is_in_storage(pointer) => info[handle].ty.handle(),
                _ => None,
            };
            if let Some(ty) = ty {
                self.expand(parts[ty.index()], function.expressions.get_span(handle));
            }
        }
    }

    fn expand(&mut self, parts: u64, span: Span) {
        self.expanded_parts = self.expanded_parts.saturating_add(parts);
        if parts > self.largest.0 {
            self.largest = (parts, span);
        }
    }

    /// Refuses what is too large to write out, or for glslang to read back.
    pub(crate) fn check(&self, dialect: Dialect) -> Result<(), Error> {
        let past = |limit, what| Error::new(format!("this passes the limit of {limit} {what}"));
        match dialect {
            Dialect::Spirv => Ok(()),
            _ if self.indents > MAX_INDENTS => Err(past(
                MAX_INDENTS,
                "levels of nesting, summed over the statements; make a long `else if` a `switch`",
            )),
            Dialect::Msl => Ok(()),
            _ if self.expanded_parts > MAX_EXPANDED_PARTS => {
                let what = "parts in variables and zeroed values; keep large arrays in a buffer";
                Err(past(MAX_EXPANDED_PARTS, what).at(self.largest.1))
            }
            _ if self.called_pairs > MAX_CALLED_PAIRS => {
                Err(past(MAX_CALLED_PAIRS, "pairs of a function and one that it calls"))
            }
            _ => Ok(()),
        }
    }
}

/// The elements and members of each type, at every level.
fn parts_of_types(module: &Module) -> Vec<u64> {
    let mut parts: Vec<u64> = Vec::new();
    for (_, ty) in module.types.iter() {
        let with_itself = |ty: Handle<Type>| parts[ty.index()].saturating_add(1);
        parts.push(match ty.inner {
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                with_itself(base).saturating_mul(length.get().into())
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| with_itself(member.ty)).fold(0, u64::saturating_add)
            }
            _ => 0,
        });
    }
    parts
}

/// The expressions and statements of each function and then each entry point, with calls inlined.
pub(crate) fn inlined(module: &Module) -> impl Iterator<Item = (&str, u64)> {
    let functions = module.functions.iter().map(|(_, function)| function);
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    // A function comes after all that it calls.
    let mut sizes: Vec<u64> = Vec::new();
    functions.chain(entry_points).map(move |function| {
        let size = statements(&function.body)
            .map(|(statement, _)| callee(statement).map_or(1, |called| sizes[called.index()]))
            .fold(function.expressions.len() as u64 + 1, u64::saturating_add);
        sizes.push(size);
        (function.name.as_deref().unwrap_or_default(), size)
    })
}
