//! Where a fence's words come from, and how a flavor is given other ones.
//!
//! A fence is `bitcast<f32>(bitcast<u32>(x) + word)`. Channel x of the resource fences the results
//! of float operations, and channel y fences arguments, so that no value goes under one word twice.
//! A word of the application's own serves for both, and is therefore ORed in.

use std::ops::Range;
use std::str::FromStr;

use fp64_lab_source::Diagnostic;

use crate::{FENCE_WORD, Flavor};

/// The uniform that luma.gl's `fp64arithmetic` module declares, and fills with 1 and 4097.
const LUMA_UNIFORM: &str = "fp64arithmetic";
const LUMA_DECLARATION: &str = "\
// As luma.gl binds it. ONE must be 1.0.
struct Fp64ArithmeticUniforms {
    ONE: f32,
    SPLIT: f32,
}

@group(0) @binding(2) var<uniform> fp64arithmetic: Fp64ArithmeticUniforms;
";

const BIND_TEXTURE: &str = "\
It is a 1x1 texture of four unsigned 32-bit zeros, with no sampler. These three APIs clear a new
texture, so there is nothing to upload; with any other, write the zeros yourself.
    WebGPU: device.createTexture({ size: [1, 1], format: \"rgba32uint\",
                usage: GPUTextureUsage.TEXTURE_BINDING }).createView()
            Its layout entry is texture: { sampleType: \"uint\" }.
    wgpu:   a view of a 1x1 TextureFormat::Rgba32Uint texture with TextureUsages::TEXTURE_BINDING.
            Its layout entry has TextureSampleType::Uint.
    WebGL2: gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32UI, 1, 1) on a texture unit of its own, with
            both filters gl.NEAREST. Give that unit's number to the sampler with gl.uniform1i.";

const BIND_UNIFORM: &str = "\
It is a uniform buffer of 16 zero bytes. These three APIs clear a new buffer, so there is nothing
to upload; with any other, write the zeros yourself.
    WebGPU: device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM })
    wgpu:   a buffer of size 16 with BufferUsages::UNIFORM.
    WebGL2: gl.bufferData(gl.UNIFORM_BUFFER, 16, gl.STATIC_DRAW), attached with gl.bindBufferBase
            and gl.uniformBlockBinding.";

/// What a fence word that is read from a uniform cannot promise.
pub const UNIFORM_WORD_LIMIT: &str = "\
A fence word from a uniform has a limit. Once it reaches a condition made only of uniforms, as in
`if gt_fp64(view.zoom, one)`, a driver may write its value into the shader, which undoes every
fence. Mesa does so. Such a shader is not proved: run `fp64-lab audit` on yours. The default fence,
which reads a texture, has no such limit.";

/// The kind of resource that holds the fence words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FenceHome {
    /// Texel (0, 0) of an integer texture. Every stage of WebGPU and WebGL2 can read one, and no
    /// driver inlines it.
    #[default]
    Texture,
    /// A uniform `vec4u`, which has the [`UNIFORM_WORD_LIMIT`].
    Uniform,
}

impl FromStr for FenceHome {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "texture" => Ok(Self::Texture),
            "uniform" => Ok(Self::Uniform),
            _ => Err("write texture or uniform"),
        }
    }
}

impl FenceHome {
    /// The home of the resource `name` in some WGSL, and where it is declared.
    pub fn find(wgsl: &str, name: &str) -> Option<(Self, Range<usize>)> {
        [Self::Texture, Self::Uniform].into_iter().find_map(|home| {
            let declaration = home.declaration(name);
            let start = wgsl.find(declaration.split_inclusive(':').next()?)?;
            Some((home, start..start + wgsl[start..].find(';')? + 1))
        })
    }

    /// The WGSL that declares the resource `name`, after its `@group` and `@binding`.
    pub fn declaration(self, name: &str) -> String {
        match self {
            Self::Texture => format!("var {name}: texture_2d<u32>;"),
            Self::Uniform => format!("var<uniform> {name}: vec4u;"),
        }
    }

    /// The WGSL for the `vec4u` in the resource `name`: x is for results, and y for arguments.
    pub fn read(self, name: &str) -> String {
        match self {
            Self::Texture => format!("textureLoad({name}, vec2i(), 0)"),
            Self::Uniform => name.to_owned(),
        }
    }

    /// What the resource holds, as one sentence for the comment on its declaration.
    pub fn contents(self) -> &'static str {
        match self {
            Self::Texture => "One rgba32uint texel of zeros.",
            Self::Uniform => "Sixteen zero bytes.",
        }
    }

    /// What to bind in WebGPU, wgpu and WebGL2, in lines that follow "Bind `name` at ...".
    pub fn how_to_bind(self) -> &'static str {
        match self {
            Self::Texture => BIND_TEXTURE,
            Self::Uniform => BIND_UNIFORM,
        }
    }
}

type Edit = (Range<usize>, String);

/// An edit for each place where `text` has `old`.
fn replacing(text: &str, old: &str, new: &str) -> Vec<Edit> {
    text.match_indices(old).map(|(at, _)| (at..at + old.len(), new.to_owned())).collect()
}

/// The flavor's fence resource, with the edits that make each read of it a read of the vector `new`.
fn redirected(
    flavor: &Flavor,
    new: &str,
) -> Result<(FenceHome, Range<usize>, Vec<Edit>), Diagnostic> {
    let text = flavor.source.text();
    let found = FenceHome::find(text, FENCE_WORD).map(|(home, declared)| {
        let reads = replacing(text, &format!("{}.x", home.read(FENCE_WORD)), &format!("{new}.x"));
        (home, declared, reads)
    });
    found.filter(|(.., reads)| !reads.is_empty()).ok_or_else(|| {
        Diagnostic::new(format!("flavor `{}` has no fence word to replace", flavor.name))
    })
}

fn edited(flavor: Flavor, mut edits: Vec<Edit>) -> Flavor {
    edits.sort_by_key(|(span, _)| span.start);
    let source = flavor.source.replaced(edits);
    flavor.with_source(source)
}

/// The flavor with its fence words in `home`.
pub fn with_fence_home(flavor: Flavor, home: FenceHome) -> Result<Flavor, Diagnostic> {
    let (old, declared, mut edits) = redirected(&flavor, &home.read(FENCE_WORD))?;
    edits.extend(replacing(flavor.source.text(), old.contents(), home.contents()));
    edits.push((declared, home.declaration(FENCE_WORD)));
    let flavor = edited(flavor, edits);
    flavor.resources()?;
    Ok(flavor)
}

/// The flavor with `word`, a `u32` that is zero at run time, in place of its own fence resource.
///
/// luma.gl's uniform is declared for a word that reads it. Any other name is the caller's to declare.
pub fn with_fence_word(mut flavor: Flavor, word: &str) -> Result<Flavor, Diagnostic> {
    let (_, declared, mut edits) = redirected(&flavor, &format!("vec4u({word})"))?;
    if word.contains([';', '{', '}', '\n']) || word.contains("//") || word.contains("/*") {
        return Err(Diagnostic::new("a fence word is one expression, with no comment"));
    }
    let text = flavor.source.text();
    let start = text[..declared.start].rfind("\n\n").map_or(0, |blank| blank + 2);
    let end = text[declared.end..].find('\n').map_or(text.len(), |rest| declared.end + rest + 1);
    // One word now fences results and arguments alike. OR may be applied twice, and + may not.
    for bits in ["u32", "vec2u", "vec3u", "vec4u"] {
        let [added, ored] = ['+', '|'].map(|operator| format!("(bitcast<{bits}>(x) {operator} "));
        edits.extend(replacing(text, &added, &ored));
    }
    edits.retain(|(span, _)| !(start..end).contains(&span.start));
    let reads_luma = word.contains(&format!("{LUMA_UNIFORM}."));
    edits.push((start..end, if reads_luma { LUMA_DECLARATION } else { "" }.to_owned()));
    if reads_luma {
        flavor.spec.uniforms.0.extend(
            [("ONE", 1.0), ("SPLIT", 4097.0)]
                .map(|(member, value)| (format!("{LUMA_UNIFORM}.{member}"), vec![value])),
        );
    }
    Ok(edited(flavor, edits))
}

/// Spells luma.gl's uniform in GLSL as luma.gl does there, since WebGL binds a block by its name.
/// luma.gl's assembler reads a block only if each member has a line of its own.
pub(super) fn with_lumas_block(library: String) -> String {
    let declared = "uniform fp64arithmetic_block { Fp64ArithmeticUniforms fp64arithmetic; };";
    if !(library.contains(declared) && library.contains("float SPLIT;")) {
        return library;
    }
    let lumas = "uniform fp64arithmeticUniforms {\n    float ONE;\n    float SPLIT;\n} fp64;";
    library
        .replace(declared, lumas)
        .replace("`fp64arithmetic_block`", "`fp64arithmeticUniforms`")
        .replace("fp64arithmetic.", "fp64.")
}
