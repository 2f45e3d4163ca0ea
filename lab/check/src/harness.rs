//! An entry point that calls a function which a lane cannot: one that needs a texture, a buffer
//! that it writes, workgroup memory, derivatives, or scalars that are not of 32 bits.

use std::fmt::Write;

use fp64_lab_call::MAX_SCALARS;
use fp64_lab_kernel::{DRAWN_INVOCATIONS, INPUT_BINDING, OUTPUT_BINDING, Stage};
use naga::common::wgsl::TypeContext;
use naga::{AddressSpace, Function, Handle, Module, StorageAccess, Type, TypeInner};

use crate::field::{Field, Scalar, fields, in_invocation};
use crate::interface::{Interface, Lack};

/// The name of the member that ends each of the harness's structures.
const PADDING: &str = "padding";

/// The WGSL to put after a library, and what it passes to the function and keeps from it.
pub(crate) struct Harness {
    pub text: String,
    pub entry_point: String,
    arguments: Vec<Field>,
    results: Vec<Field>,
    copies: usize,
}

impl Harness {
    /// A caller in the compute or the fragment stage. Its names start with `prefix`.
    pub fn new(
        module: &Module,
        function: &Function,
        stage: Stage,
        prefix: &str,
        first_free_binding: u32,
    ) -> Result<Self, Lack> {
        let p = prefix;
        let (mut globals, mut before, mut after) = (String::new(), String::new(), String::new());
        let (mut arguments, mut results, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        let mut keep = |ty, name: &str, variable: &str| {
            for field in scalars(module, ty, name)? {
                let (step, ty) = (&field.path[name.len()..], field.scalar.stored_name());
                let number = results.len();
                _ = writeln!(after, "    {p}results[{p}at].s{number} = {ty}({variable}{step});");
                results.push(field);
            }
            Ok(())
        };
        if let Some(result) = &function.result {
            keep(result.ty, "result", &format!("{p}result"))?;
        }
        for (argument, binding) in function.arguments.iter().zip(first_free_binding..) {
            let name = argument.name.as_deref().unwrap_or_default();
            let (variable, bound) =
                (format!("{p}{binding}_{name}"), format!("@binding({binding})"));
            let (ty, space) = match module.types[argument.ty].inner {
                TypeInner::Pointer { base, space } => (base, Some(space)),
                _ => (argument.ty, None),
            };
            let declared = format!("{variable}: {};", module.to_ctx().type_to_string(ty));
            passed.push(format!("{}{variable}", if space.is_some() { "&" } else { "" }));
            _ = match (space, &module.types[ty].inner) {
                (Some(AddressSpace::Storage { access }), _) => {
                    let access = if access == StorageAccess::LOAD { "read" } else { "read_write" };
                    writeln!(globals, "@group(0) {bound} var<storage, {access}> {declared}")
                }
                (Some(AddressSpace::Uniform), _) => {
                    writeln!(globals, "@group(0) {bound} var<uniform> {declared}")
                }
                (_, TypeInner::Image { .. } | TypeInner::Sampler { .. }) => {
                    writeln!(globals, "@group(0) {bound} var {declared}")
                }
                (Some(AddressSpace::WorkGroup), _) => {
                    writeln!(globals, "var<workgroup> {declared}")
                }
                _ => {
                    _ = match space {
                        Some(AddressSpace::Private) => writeln!(globals, "var<private> {declared}"),
                        _ => writeln!(before, "    var {declared}"),
                    };
                    for field in scalars(module, ty, name)? {
                        let (step, number) = (&field.path[name.len()..], arguments.len());
                        let test = if field.scalar == Scalar::Bool { " != 0u" } else { "" };
                        let value = format!("{p}arguments[{p}at].s{number}{test}");
                        _ = writeln!(before, "    {variable}{step} = {value};");
                        arguments.push(field);
                    }
                    if space.is_some() {
                        keep(ty, name, &variable)?;
                    }
                    Ok(())
                }
            };
        }
        let copies = if stage == Stage::Compute { 1 } else { DRAWN_INVOCATIONS };
        // Mesa 22 reads a storage buffer as zero in a helper pixel, which would spoil derivatives.
        let given = if stage == Stage::Compute { "storage" } else { "uniform" };
        for (name, binding, space, scalars) in [
            ("arguments", INPUT_BINDING, given, &arguments),
            ("results", OUTPUT_BINDING, "storage, read_write", &results),
        ] {
            let members = scalars.iter().enumerate();
            let members =
                members.map(|(at, field)| format!("s{at}: {}, ", field.scalar.stored_name()));
            // The elements of an array in a uniform must be a multiple of 16 bytes apart.
            let members = String::from_iter(members) + PADDING + ": vec4u";
            if !scalars.is_empty() {
                _ = writeln!(globals, "struct {p}{name}_type {{ {members} }}");
                _ = write!(globals, "@group(0) @binding({binding}) var<{space}> ");
                _ = writeln!(globals, "{p}{name}: array<{p}{name}_type, {copies}>;");
            }
        }
        let (head, end) = match stage {
            Stage::Compute => {
                (format!("@compute @workgroup_size(1)\nfn {p}main() {{\n    let {p}at = 0u;"), "")
            }
            _ => (
                format!(
                    "@fragment\nfn {p}main(@builtin(position) {p}pixel: vec4f) -> @location(0) u32 \
                     {{\n    let {p}at = u32({p}pixel.y) * 2u + u32({p}pixel.x);"
                ),
                "    return 0u;\n",
            ),
        };
        let binding = function.result.as_ref().map(|_| format!("let {p}result = "));
        let (name, passed) = (function.name.as_deref().unwrap_or_default(), passed.join(", "));
        let call = format!("    {}{name}({passed});\n", binding.unwrap_or_default());
        let text = format!("\n{globals}{head}\n{before}{call}{after}{end}}}\n");
        Ok(Self { text, entry_point: format!("{p}main"), arguments, results, copies })
    }

    /// Gives the scalars in the harness's buffers the names that the function has for them.
    pub fn rename(&self, interface: &mut Interface, prefix: &str) {
        for (binding, layout) in interface.job.bindings.iter().zip(&mut interface.layouts) {
            let own = match binding.binding {
                INPUT_BINDING => &self.arguments,
                OUTPUT_BINDING => &self.results,
                _ => {
                    for field in &mut layout.fields {
                        let name = field.path.strip_prefix(prefix).and_then(|x| x.split_once('_'));
                        field.path = name.map_or(&*field.path, |(_, name)| name).to_owned();
                    }
                    continue;
                }
            };
            layout.fields.retain(|field| !field.path.contains(PADDING));
            for (at, field) in layout.fields.iter_mut().enumerate() {
                let Field { path, scalar, .. } = &own[at % own.len()];
                field.scalar = *scalar;
                field.path = match self.copies {
                    1 => path.clone(),
                    _ => in_invocation(path, Stage::Fragment, at / own.len()),
                };
            }
        }
    }
}

fn scalars(module: &Module, ty: Handle<Type>, name: &str) -> Result<Vec<Field>, Lack> {
    let bytes = module.types[ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX);
    if bytes as usize > 4 * MAX_SCALARS {
        return Err(Lack(format!("a parameter or result of over {MAX_SCALARS} words")));
    }
    Ok(fields(module, ty, name, 0))
}
