//! Reads where a command's code has its entry point and resources, and respells those few things
//! that runners find by the conventions of the built-in naga. No instruction is changed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fp64_lab_kernel::{Backend, Code, Fault};
use fp64_lab_translate::Translation;
use regex::{Captures, Regex};
use rspirv::spirv::{BuiltIn, StorageClass};

use crate::marks;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static MSL_ENTRY_POINT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:kernel|vertex|fragment)\s+[\w:]+\s+(\w+)\("));
static HLSL_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\w[\w<>, ]* (\w+)\(.*\)(?: : \w+)?\s*\{"));
/// A parameter's name and slot. naga-cli has no slots to give, and writes `user(fake0)`.
static MSL_SLOT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"([^\n(]*?)(\w+) \[\[((?:buffer|texture|sampler)\([0-9]+\)|user\(fake0\))\]\]")
});
/// Where Tint works out the length of the array in `buffer(N)`, from one of the sizes it is given.
static TINT_LENGTH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"tint_array_length_0_([0-9]+)=[^,]*?tint_storage_buffer_sizes\[([0-9]+)u\]")
});
/// A block with its name, or else any other uniform with its own.
static GLSL_RESOURCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:uniform|buffer)\s+(?:(\w+)\s*\{[^}]*\}[^;]*|[\w\s]*\s(\w+)(?:\[[0-9]+\])?);")
});
/// The block in which Tint's GLSL gets the number of each texture's levels or samples.
static TINT_TEXTURES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"layout\([^)]*\)\s*uniform (\w*TintTextureUniformData\w*) \{\s*uvec4 metadata\[([0-9]{1,3})\];\s*\} (\w+);",
    )
});
/// The buffer in which Tint's HLSL gets immediates, with its name. No resource is in that space.
static TINT_IMMEDIATES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"cbuffer (\w+) : register\(b0, space1\)"));

/// The entry point's name in the code, which a translator changes if it is a keyword there.
pub(crate) fn entry_point(backend: Backend, code: &Code, own: &str) -> String {
    let names = |pattern: &Regex, text| -> Vec<String> {
        pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let mut names = match (backend, code) {
        (Backend::Glsl, _) => return "main".to_owned(),
        (Backend::Msl, Code::Text(text)) => names(&MSL_ENTRY_POINT, text),
        (Backend::Hlsl, Code::Text(text)) => names(&HLSL_FUNCTION, text),
        _ => Vec::new(),
    };
    let renamed = if names.iter().any(|name| name == own) { None } else { names.pop() };
    renamed.unwrap_or_else(|| own.to_owned())
}

/// Makes the translation of `wgsl` ready to run. MSL and GLSL must come from marked WGSL.
pub(crate) fn adopt(
    backend: Backend,
    wgsl: &str,
    translation: Translation,
    levels: Option<u32>,
) -> Result<Translation, Fault> {
    let mut bindings = BTreeMap::new();
    let code = match (backend, translation.code) {
        (Backend::Hlsl, Code::Text(text)) => Code::Text(hlsl(&text, wgsl)?),
        (Backend::Msl, Code::Text(text)) => Code::Text(msl(&text, &mut bindings)),
        (_, Code::Text(text)) => {
            let text = with_levels(&text, levels);
            bindings = glsl(&text)?;
            Code::Text(text)
        }
        (_, Code::Words(words)) => {
            spirv(&words, wgsl)?;
            Code::Words(words)
        }
    };
    Ok(Translation { code, bindings, ..translation })
}

fn unknown(what: &str) -> Fault {
    Fault::Uncovered(format!("the lab has no value for {what}, which the translator added"))
}

/// A register is already its binding. What wgpu fills itself goes to space 8, and a location is `LOC`.
fn hlsl(text: &str, wgsl: &str) -> Result<String, Fault> {
    let text = text.replace(" : TEXCOORD", " : LOC").replace(", space255)", ", space8)");
    let Some(buffer) = TINT_IMMEDIATES.captures(&text) else { return Ok(text) };
    // Tint gives it a name of its own once it has added the number of workgroups.
    let register = match (buffer[1].ends_with("tint_immediate_data"), marks::immediate(wgsl)) {
        (true, None) => "b0",
        (false, Some(_)) => "b1",
        _ => return Err(unknown(&format!("`{}`", &buffer[1]))),
    };
    Ok(text.replace(&buffer[0], &format!("cbuffer {} : register({register}, space8)", &buffer[1])))
}

/// Gives a slot to each parameter that has none, and finds the binding behind each slot and size.
fn msl(text: &str, bindings: &mut BTreeMap<String, u32>) -> String {
    let mut placeholders = 0..;
    let text = MSL_SLOT.replace_all(text, |parameter: &Captures<'_>| {
        let (ty, name) = (&parameter[1], &parameter[2]);
        let slot = match &parameter[3] {
            "user(fake0)" => {
                let is_handle = |kind: &&str| ty.contains(&format!("metal::{kind}"));
                let kind = match ["sampler", "texture", "depth"].into_iter().find(is_handle) {
                    Some("depth") => "texture",
                    kind => kind.unwrap_or("buffer"),
                };
                format!("{kind}({})", placeholders.next().unwrap_or_default())
            }
            slot => slot.to_owned(),
        };
        bindings.extend(marks::binding(name).map(|binding| (slot.clone(), binding)));
        format!("{ty}{name} [[{slot}]]")
    });
    for length in TINT_LENGTH.captures_iter(&text) {
        let binding = bindings.get(&format!("buffer({})", &length[1])).copied();
        bindings.extend(binding.map(|binding| (format!("size{}", &length[2]), binding)));
    }
    text.into_owned()
}

/// The code does not say which of Tint's counts is which texture's, so they must all be the same.
fn with_levels(text: &str, levels: Option<u32>) -> String {
    let Some(levels) = levels else { return text.to_owned() };
    let filled = TINT_TEXTURES.replace(text, |block: &Captures<'_>| {
        let (ty, rows, name) = (&block[1], &block[2], &block[3]);
        let counts = vec![format!("uvec4({levels}u)"); rows.parse().unwrap_or(1)].join(", ");
        format!(
            "struct {ty} {{ uvec4 metadata[{rows}]; }};\n{ty} {name} = {ty}(uvec4[]({counts}));"
        )
    });
    filled.into_owned()
}

/// The binding behind each block and uniform.
fn glsl(text: &str) -> Result<BTreeMap<String, u32>, Fault> {
    let mut bindings = BTreeMap::new();
    for resource in GLSL_RESOURCE.captures_iter(text) {
        let name = resource.get(1).or(resource.get(2)).map_or("", |name| name.as_str());
        match marks::binding(&resource[0]) {
            Some(binding) => bindings.extend([(name.to_owned(), binding)]),
            None if name == "naga_vs_first_instance" => {}
            None => return Err(unknown(&format!("`{name}`"))),
        }
    }
    Ok(bindings)
}

/// Bindings are kept, but Tint adds push constants for the range of depths.
fn spirv(words: &[u32], wgsl: &str) -> Result<(), Fault> {
    let Ok(module) = rspirv::dr::load_words(words) else { return Ok(()) };
    let mut operands = module.types_global_values.iter().flat_map(|global| &global.operands);
    let pushes = operands.any(|operand| *operand == StorageClass::PushConstant.into());
    let mut decorations = module.annotations.iter().flat_map(|annotation| &annotation.operands);
    let writes_depth = decorations.any(|operand| *operand == BuiltIn::FragDepth.into());
    if pushes && (writes_depth || marks::immediate(wgsl).is_none()) {
        return Err(unknown("the push constants"));
    }
    Ok(())
}
