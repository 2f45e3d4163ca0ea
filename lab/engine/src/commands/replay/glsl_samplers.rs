//! Turns GLSL's samplers into structures, and its texture functions into the lab's own.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use anyhow::{Result, bail};
use fp64_lab_glsl::{Glsl, Precision, Type};
use fp64_lab_kernel::{Kernel, TEXEL_WORDS};
use fp64_lab_source::Edit;

/// The most texels of textures that one lane carries. More take more lanes.
const MAX_LANE_TEXELS: usize = 64;

/// Each texture function that the lab has, under its names in ES 3.00 and in ES 1.00.
const FUNCTIONS: [(&str, &str); 4] = [
    ("texture", "texture2D"),
    ("textureLod", "texture2DLod"),
    ("texelFetch", "texelFetch"),
    ("textureSize", "textureSize"),
];

/// The types of sampler that a shader's `main` reaches.
pub(super) struct Samplers {
    types: BTreeSet<String>,
    /// It starts each name that is added.
    prefix: String,
}

/// Whether a token is a sampler's type, other than in a precision statement.
fn declares_sampler(glsl: &Glsl, at: usize) -> bool {
    matches!(Type::built_in(glsl.token(at)), Some(Type::Sampler(_)))
        && glsl.token(at.wrapping_sub(2)) != "precision"
}

impl Samplers {
    /// Those in some spans, and the edits that replace them. The sampler `kept` stays as it is.
    pub fn replace(
        glsl: &Glsl,
        spans: &[Range<usize>],
        kept: Option<&str>,
    ) -> Result<(Self, Vec<Edit>)> {
        let (prefix, mut types, mut edits) = (glsl.prefix(), BTreeSet::new(), Vec::new());
        let places =
            spans.iter().flat_map(|span| glsl.token_at(span.start)..glsl.token_at(span.end));
        for at in BTreeSet::from_iter(places) {
            let (word, span) = (glsl.token(at), glsl.tokens[at].span());
            if declares_sampler(glsl, at) && kept != Some(glsl.token(at + 1)) {
                if !word.ends_with("2D") && !word.ends_with("2DArray") {
                    bail!("it reads a `{word}`, and the lab samples only flat textures and arrays");
                }
                // A structure takes no precision.
                let has_precision = Precision::named(glsl.token(at.wrapping_sub(1))).is_some();
                let start = glsl.tokens[at - usize::from(has_precision)].start;
                edits.push((start..span.end, format!("{prefix}{word}")));
                types.insert(word.to_owned());
            } else if let Some((name, _)) = FUNCTIONS.iter().find(|x| [x.0, x.1].contains(&word))
                && glsl.token(at + 1) == "("
                && kept != Some(glsl.token(at + 2))
                && glsl.functions.iter().all(|function| function.name != word)
            {
                edits.push((span, format!("{prefix}{name}")));
            }
        }
        Ok((Self { types, prefix }, edits))
    }

    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// Whether a type is one of the structures.
    pub fn is_type(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(name) if name.starts_with(&self.prefix))
    }

    /// The structures, which go before all else.
    pub fn structures(&self) -> String {
        let p = &self.prefix;
        let structure = |ty| format!("struct {p}{ty} {{ highp ivec4 area; highp ivec4 mode; }}; ");
        self.types.iter().map(structure).collect()
    }

    /// The signature and the result of each texture function for each type.
    fn functions(&self) -> Vec<(String, String)> {
        let (p, mut functions) = (&self.prefix, Vec::new());
        for ty in &self.types {
            let (texel, from_bits) = match &ty[..1] {
                "i" => ("ivec4", "ivec4"),
                "u" => ("uvec4", ""),
                _ => ("vec4", "uintBitsToFloat"),
            };
            let (n, layer, size) =
                if ty.ends_with("Array") { (3, "", "yzw") } else { (2, ", 0", "yz") };
            let own = |result: &str, name: &str, rest: String| {
                format!("highp {result} {p}{name}({p}{ty} s{rest})")
            };
            let sampled = format!("{from_bits}({p}sampled(s.area, s.mode, vec3(at{layer})))");
            functions.extend([
                (own(texel, "texture", format!(", highp vec{n} at")), sampled.clone()),
                (
                    own(texel, "textureLod", format!(", highp vec{n} at, highp float level")),
                    sampled,
                ),
                (
                    own(texel, "texelFetch", format!(", highp ivec{n} at, highp int level")),
                    format!("{from_bits}({p}texel(s.area, ivec3(at{layer})))"),
                ),
                (
                    own(&format!("ivec{n}"), "textureSize", ", highp int level".to_owned()),
                    format!("s.area.{size}"),
                ),
            ]);
        }
        functions
    }

    /// Gives a kernel the texture functions, and deals the texels out among the ends of its lanes.
    ///
    /// The input is the only large resource that every runner has. If there are too few lanes to
    /// carry the texels, the last is repeated.
    pub fn supply(&self, kernel: &mut Kernel, lanes: &mut Vec<Vec<u32>>, texels: &[[u32; 4]]) {
        let (functions, structures) = (self.functions(), self.structures());
        let prototypes = String::from_iter(functions.iter().map(|(head, _)| format!("{head}; ")));
        kernel.library =
            kernel.library.replacen(&structures, &(structures.clone() + &prototypes), 1);

        let own = kernel.input_texels();
        let share = texels.len().div_ceil(lanes.len().max(1)).min(MAX_LANE_TEXELS);
        let (p, k, stride) = (&self.prefix, &kernel.prefix, own + share);
        let mut code = format!(
            "uvec4 {k}load(int {k}at);
uvec4 {p}stored(int at) {{ return {k}load(at / {share} * {stride} + {own} + at % {share}); }}
{}",
            include_str!("sampling.glsl").replace('@', p)
        );
        for (head, result) in functions {
            _ = writeln!(code, "{head} {{ return {result}; }}");
        }
        kernel.helpers += &code;
        kernel.input_words = stride * TEXEL_WORDS;

        let last = lanes.last().cloned().unwrap_or_default();
        lanes.resize(lanes.len().max(texels.len().div_ceil(share)), last);
        for (lane, texels) in lanes.iter_mut().zip(texels.chunks(share)) {
            lane.resize(own * TEXEL_WORDS, 0);
            lane.extend(texels.as_flattened());
        }
    }
}
