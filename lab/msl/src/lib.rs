//! MSL from the SPIR-V that glslang makes of GLSL ES.
//!
//! naga reads the SPIR-V and writes the MSL. That is not the route of any browser, where ANGLE's
//! Metal back end writes it. Both keep the shader's functions and its arithmetic as written.

mod built_ins;
mod editor;
mod interface;
mod samplers;

use std::collections::BTreeMap;

use fp64_lab_kernel::Code;
use fp64_lab_translate::Translation;
use naga::back::msl;
use naga::compact::{KeepUnused, compact};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy, Layouter};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, TypeInner};
use rspirv::dr::Operand;
use rspirv::spirv::Decoration;
use serde::{Deserialize, Serialize};

use self::editor::Editor;

/// What writes the MSL.
pub const TRANSLATOR: &str = "glslang and naga";

/// How the contents of uniform blocks are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Uniforms {
    /// As GLSL's `std140`, for code that will run. A member that Metal lays out otherwise is refused.
    Std140,
    /// As Metal lays them out, for code that is only read.
    Repacked,
}

/// Why there is no MSL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The words are not a module.
    #[error("cannot read the SPIR-V: {0}")]
    Spirv(String),
    /// See [`Uniforms::Std140`].
    #[error(
        "Metal lays out a uniform matrix of two rows, or an array of scalars or pairs, unlike std140"
    )]
    Layout,
    /// naga refused, in these words.
    #[error("naga: {0}")]
    Naga(String),
}

fn refused(error: impl std::error::Error) -> Error {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    Error::Naga(causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}")))
}

/// Translates a vertex or fragment shader, and the functions that it reaches.
///
/// The translation's bindings give the SPIR-V's binding number for each `buffer(N)` and `texture(N)`.
pub fn from_spirv(words: &[u32], uniforms: Uniforms) -> Result<Translation, Error> {
    let mut editor = Editor::load(words)?;
    samplers::separate(&mut editor);
    built_ins::spell_out(&mut editor);
    interface::flatten(&mut editor);
    if uniforms == Uniforms::Repacked {
        let stride = Operand::Decoration(Decoration::MatrixStride);
        editor.module.annotations.retain(|annotation| !annotation.operands.contains(&stride));
    }
    let options = naga::front::spv::Options { strict_capabilities: false, ..Default::default() };
    let parsed = naga::front::spv::Frontend::new(editor.finish().into_iter(), &options).parse();
    let mut module = parsed.map_err(|error| match error {
        naga::front::spv::Error::UnsupportedMatrixStride { .. } => Error::Layout,
        other => refused(other),
    })?;
    compact(&mut module, KeepUnused::No);
    built_ins::declare_modf(&mut module);
    if uniforms == Uniforms::Std140 {
        require_metals_layout(&module)?;
    }
    write(&module)
}

/// naga's MSL ignores an array's stride.
fn require_metals_layout(module: &Module) -> Result<(), Error> {
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).map_err(refused)?;
    let is_padded = |ty: &naga::Type| match ty.inner {
        TypeInner::Array { base, stride, .. } => stride != layouter[base].to_stride(),
        _ => false,
    };
    if module.types.iter().any(|(_, ty)| is_padded(ty)) { Err(Error::Layout) } else { Ok(()) }
}

fn write(module: &Module) -> Result<Translation, Error> {
    // GLSL has other rules for layouts than WGSL, and lets a constant be infinite or NaN.
    let checks =
        ValidationFlags::all() - ValidationFlags::STRUCT_LAYOUTS - ValidationFlags::CONSTANTS;
    let info = Validator::new(checks, Capabilities::all()).validate(module).map_err(refused)?;
    let (slots, bindings) = slots(module);
    let entry_points = module.entry_points.iter().map(|entry| (entry.name.clone(), slots.clone()));
    // WebGL has indices clamped. The other checks are WGSL's, and GLSL does not ask for them.
    let clamped = BoundsCheckPolicy::Restrict;
    let options = msl::Options {
        lang_version: (3, 2),
        per_entry_point_map: entry_points.collect(),
        bounds_check_policies: BoundsCheckPolicies {
            index: clamped,
            buffer: clamped,
            ..Default::default()
        },
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let pipeline = msl::PipelineOptions::default();
    let (text, mut written) =
        msl::write_string(module, &info, &options, &pipeline).map_err(refused)?;
    let name = written.entry_point_names.pop();
    let entry_point = name.ok_or(Error::Spirv("it has no entry point".into()))?.map_err(refused)?;
    Ok(Translation { code: Code::Text(text), entry_point, bindings })
}

/// A slot for each resource, and the binding number behind each slot.
fn slots(module: &Module) -> (msl::EntryPointResources, BTreeMap<String, u32>) {
    let (mut slots, mut bindings) = (msl::EntryPointResources::default(), BTreeMap::new());
    let mut counts = BTreeMap::<&str, u8>::new();
    for (_, global) in module.global_variables.iter() {
        let Some(binding) = global.binding else { continue };
        let mut take = |kind| {
            let count = counts.entry(kind).or_default();
            let slot = std::mem::replace(count, count.saturating_add(1));
            bindings.insert(format!("{kind}({slot})"), binding.binding);
            Some(slot)
        };
        let mut target = msl::BindTarget::default();
        match module.types[global.ty].inner {
            TypeInner::Image { .. } => target.texture = take("texture"),
            TypeInner::Sampler { .. } => {
                target.sampler = take("sampler").map(msl::BindSamplerTarget::Resource);
            }
            _ => target.buffer = take("buffer"),
        }
        slots.resources.insert(binding, target);
    }
    (slots, bindings)
}
