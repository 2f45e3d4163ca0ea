//! The resource that holds the fence words: how WGSL declares and reads it, and how a host binds it.

use std::ops::Range;
use std::str::FromStr;

use fp64_lab_source::wgsl_tokens;

/// The name of the resource that the lab fills with zeros, for fences to read.
pub const FENCE_WORD: &str = "fp64_fence";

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
        let tokens: Vec<_> = wgsl_tokens(wgsl).collect();
        (0..tokens.len()).find_map(|first| {
            let (home, declared) = match &tokens[first..] {
                [(_, "var"), (_, "<"), (_, "uniform"), (_, ">"), rest @ ..] => {
                    (Self::Uniform, rest)
                }
                [(_, "var"), rest @ ..] => (Self::Texture, rest),
                _ => return None,
            };
            matches!(declared, [(_, own), (_, ":"), ..] if *own == name).then_some(())?;
            let (end, _) = declared.iter().find(|(_, token)| *token == ";")?;
            Some((home, tokens[first].0..end + 1))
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
