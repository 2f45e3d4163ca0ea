//! Valid WGSL on which naga's SPIR-V writer panics, and SPIR-V for it that the lab can analyse.
//!
//! ```wgsl
//! hook(&out.color);                      // "Expression [n] is not cached!"
//! var video: texture_external;           // "not implemented"
//! ```
//!
//! The writer makes no `OpAccessChain` for an argument. Copying the member in and out would differ
//! where two arguments overlap, which naga does not check. So the call gets a placeholder, loaded
//! from the member, and the finished SPIR-V is patched to pass the load's own pointer. Vulkan would
//! refuse that, but the evaluator runs it exactly.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use naga::{
    AddressSpace, Block, Expression, Function, GlobalVariable, Handle, ImageClass, LocalVariable,
    Module, ScalarKind, Span, Statement, Type, TypeInner,
};

use crate::lines::HEADER_WORDS;
use crate::reach::statements;

/// No WGSL name starts with two underscores. With its terminator this is one word of SPIR-V.
const PLACEHOLDER: &str = "__p";

const OP_NAME: u32 = 5;
const OP_FUNCTION_CALL: u32 = 57;
const OP_VARIABLE: u32 = 59;
const OP_LOAD: u32 = 61;
const OP_STORE: u32 = 62;

/// A valid construct that naga cannot write as SPIR-V.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    /// Which it is.
    pub kind: DefectKind,
    /// Its bytes in the WGSL.
    pub span: Range<usize>,
}

/// What naga's SPIR-V writer panics on. Each displays with what a user can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DefectKind {
    /// An argument such as `&out.color`.
    #[error(
        "naga's SPIR-V writer panics on a pointer to a member or an element as an argument. WGSL \
         allows it, but wgpu cannot run it on Vulkan; pass a variable of its own, and copy it back"
    )]
    PartPointer,
    /// A `texture_external`.
    #[error(
        "naga's SPIR-V writer panics on `texture_external`. WGSL allows it, but wgpu refuses it \
         on Vulkan; use a `texture_2d<f32>` there"
    )]
    ExternalTexture,
}

fn is_external(ty: &Type) -> bool {
    matches!(ty.inner, TypeInner::Image { class: ImageClass::External, .. })
}

/// The type and address space that an argument points at, if it is a part of a variable.
fn part_pointer(
    argument: &Expression,
    parameter: Handle<Type>,
    types: &naga::UniqueArena<Type>,
) -> Option<(Handle<Type>, AddressSpace)> {
    match (argument, &types[parameter].inner) {
        (
            Expression::Access { .. } | Expression::AccessIndex { .. },
            TypeInner::Pointer { base, space },
        ) => Some((*base, *space)),
        _ => None,
    }
}

/// The defects that a module meets, in source order.
pub(crate) fn find(module: &Module) -> Vec<Defect> {
    let mut found = Vec::new();
    let mut add =
        |kind, span: Span| found.extend(span.to_range().map(|span| Defect { kind, span }));
    for (handle, global) in module.global_variables.iter() {
        if is_external(&module.types[global.ty]) {
            add(DefectKind::ExternalTexture, module.global_variables.get_span(handle));
        }
    }
    let functions = module.functions.iter().map(|(_, function)| function);
    for caller in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
        for (statement, _) in statements(&caller.body) {
            let Statement::Call { function, arguments, .. } = statement else { continue };
            for (argument, parameter) in
                arguments.iter().zip(&module.functions[*function].arguments)
            {
                if part_pointer(&caller.expressions[*argument], parameter.ty, &module.types)
                    .is_some()
                {
                    add(DefectKind::PartPointer, caller.expressions.get_span(*argument));
                }
            }
        }
    }
    found.sort_by_key(|defect| defect.span.start);
    found
}

/// Makes each `texture_external` a `texture_2d<f32>`, which gives the same type of texel.
///
/// The module's analysis still holds, but it is no longer valid: its loads name no mip level.
pub(crate) fn replace_external_textures(module: &mut Module) {
    let external = module.types.iter().filter(|(_, ty)| is_external(ty));
    for (number, handle) in
        Vec::from_iter(external.map(|(handle, _)| handle)).into_iter().enumerate()
    {
        let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        let inner = TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
        // The name keeps it apart from a `texture_2d<f32>` that the module has already.
        module.types.replace(handle, Type { name: Some(format!("__external{number}")), inner });
    }
}

/// Passes a placeholder for each pointer to a part. The module must then be validated again.
pub(crate) fn replace_part_pointers(module: &mut Module) {
    let signature =
        |(_, function): (_, &Function)| function.arguments.iter().map(|a| a.ty).collect();
    let mut rewriter = Rewriter {
        parameters: module.functions.iter().map(signature).collect(),
        types: &module.types,
        globals: &mut module.global_variables,
    };
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for caller in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let mut body = std::mem::take(&mut caller.body);
        rewriter.block(&mut body, caller);
        caller.body = body;
    }
}

struct Rewriter<'m> {
    /// The types of each function's parameters.
    parameters: Vec<Vec<Handle<Type>>>,
    types: &'m naga::UniqueArena<Type>,
    globals: &'m mut naga::Arena<GlobalVariable>,
}

impl Rewriter<'_> {
    fn block(&mut self, block: &mut Block, caller: &mut Function) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            crate::reach::blocks_in(&mut statement)
                .into_iter()
                .for_each(|inner| self.block(inner, caller));
            if let Statement::Call { function, arguments, .. } = &mut statement {
                for (index, argument) in arguments.iter_mut().enumerate() {
                    let parameter = self.parameters[function.index()][index];
                    let part = part_pointer(&caller.expressions[*argument], parameter, self.types);
                    let Some((ty, space)) = part else { continue };
                    let placeholder = self.placeholder(ty, space, caller);
                    let pointer = caller.expressions.append(placeholder, span);
                    let value =
                        caller.expressions.append(Expression::Load { pointer: *argument }, span);
                    block.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), span);
                    block.push(Statement::Store { pointer, value }, span);
                    *argument = pointer;
                }
            }
            block.push(statement, span);
        }
    }

    fn placeholder(
        &mut self,
        ty: Handle<Type>,
        space: AddressSpace,
        caller: &mut Function,
    ) -> Expression {
        let name = Some(PLACEHOLDER.to_owned());
        // Later versions of naga add fields to a global, so it is copied from the one pointed into.
        let like = self.globals.iter().find(|(_, global)| global.space == space);
        match like.map(|(_, global)| GlobalVariable {
            name: name.clone(),
            ty,
            init: None,
            ..global.clone()
        }) {
            Some(global) => {
                Expression::GlobalVariable(self.globals.append(global, Span::UNDEFINED))
            }
            None => {
                let local = LocalVariable { name, ty, init: None };
                Expression::LocalVariable(caller.local_variables.append(local, Span::UNDEFINED))
            }
        }
    }
}

/// Takes the placeholders out of SPIR-V, and passes the pointers that they were loaded from.
pub(crate) fn pass_part_pointers(words: &[u32]) -> Vec<u32> {
    let name = PLACEHOLDER.bytes().rev().fold(0, |word, byte| word << 8 | u32::from(byte));
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let mut patched = header.to_vec();
    let (mut placeholders, mut loads, mut pointers) =
        (HashSet::new(), HashMap::new(), HashMap::new());
    while let Some((instruction, after)) =
        rest.first().and_then(|first| rest.split_at_checked((first >> 16).max(1) as usize))
    {
        rest = after;
        match (instruction[0] & 0xffff, &instruction[1..]) {
            (OP_NAME, &[id, word]) if word == name => drop(placeholders.insert(id)),
            (OP_VARIABLE, [_, id, ..]) if placeholders.contains(id) => {}
            (OP_STORE, [id, value, ..]) if placeholders.contains(id) => {
                pointers.extend(loads.get(value).map(|pointer| (*id, *pointer)));
            }
            (OP_FUNCTION_CALL, operands) => {
                patched.push(instruction[0]);
                patched.extend(operands.iter().map(|id| pointers.get(id).unwrap_or(id)));
            }
            (opcode, operands) => {
                if let (OP_LOAD, &[_, value, pointer, ..]) = (opcode, operands) {
                    loads.insert(value, pointer);
                }
                patched.extend(instruction);
            }
        }
    }
    patched
}
