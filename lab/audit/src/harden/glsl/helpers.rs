//! The GLSL declarations that fences need, named so that they clash with nothing.

use std::collections::BTreeSet;

use fp64_lab_call::FenceHome;
use fp64_lab_glsl::{Glsl, tokens};
use fp64_lab_source::Edit;

use crate::harden::draft::Draft;
use crate::harden::fencing::{ADDED, Binding, Declarations, Fencing, ORED};
use crate::harden::sites::{Part, Site};

const FLOATS: [&str; 4] = ["float", "vec2", "vec3", "vec4"];
/// Every other type that an operator or a built-in takes, apart from the booleans.
const NUMBERS: &str = "int ivec2 ivec3 ivec4 uint uvec2 uvec3 uvec4 \
    mat2 mat2x3 mat2x4 mat3x2 mat3 mat3x4 mat4x2 mat4x3 mat4";
const BOOLEANS: [&str; 4] = ["bool", "bvec2", "bvec3", "bvec4"];

const BIND_TEXTURE: &str = "\
It is a 1x1 texture of four unsigned 32-bit zeros. WebGL2 draws nothing with this shader until one
is bound, and clears a new texture, so there is nothing to upload:
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32UI, 1, 1) on a texture unit of its own, with both
    filters gl.NEAREST. Give that unit's number to the sampler with gl.uniform1i.
To leave the page's code as it is, try --fence-in uniform.";
const BIND_UNIFORM: &str = "A uniform that is never set is zero, so the page needs no change.";

/// The fence functions of one shader.
#[derive(Clone)]
pub struct Helpers<'a> {
    glsl: &'a Glsl,
    stem: String,
    home: FenceHome,
    /// The user's expression for the word, in place of a resource.
    word: Option<&'a str>,
    is_declared: bool,
    /// Whether each function reads the words into a variable, which its fences are then handed.
    reads_once: bool,
}

/// A text's tokens with a space around each, so that neither comments nor layout affect a search.
fn spaced(text: &str) -> String {
    tokens(text).flat_map(|token| [" ", token.text(text)]).chain([" "]).collect()
}

impl<'a> Helpers<'a> {
    /// Those that the shader has, or else new ones that read from `home`.
    pub fn new(glsl: &'a Glsl, home: FenceHome, word: Option<&'a str>) -> Self {
        let (active, mut stem) = (spaced(glsl.text()), "fp64".to_owned());
        loop {
            let with = |home, is_declared| Self {
                glsl,
                stem: stem.clone(),
                home,
                word,
                is_declared,
                reads_once: false,
            };
            let homes = [FenceHome::Texture, FenceHome::Uniform].map(|home| with(home, true));
            let is_there = |x: &Self| {
                x.lines().iter().chain(&x.definition()).all(|line| active.contains(&spaced(line)))
            };
            if let Some(declared) = homes.into_iter().find(is_there) {
                return declared;
            }
            let is_taken = |noun: &&str| active.contains(&format!(" {stem}_{noun} "));
            if !["fence", "fence_words", "words", "pin", "hold", "pick"].iter().any(is_taken) {
                return with(home, false);
            }
            stem.push('x');
        }
    }

    fn variable(&self, home: FenceHome) -> String {
        let ty = if home == FenceHome::Texture { "usampler2D" } else { "uvec4" };
        format!("uniform highp {ty} {}_fence;", self.stem)
    }

    fn reader(&self, home: FenceHome) -> String {
        let stem = &self.stem;
        let value = match home {
            FenceHome::Texture => format!("texelFetch({stem}_fence, ivec2(0), 0)"),
            FenceHome::Uniform => format!("{stem}_fence"),
        };
        format!("highp uvec4 {stem}_fence_words() {{ return {value}; }}")
    }

    fn parts(&self) -> &'static [(Part, char)] {
        let all = &[(Part::Result, 'x'), (Part::Operand, 'y'), (Part::Choice, 'z')];
        if self.word.is_some() { &all[..1] } else { all }
    }

    fn name(&self, part: Part) -> String {
        format!("{}_{}", self.stem, if self.word.is_some() { "pin" } else { part.verb() })
    }

    /// Every overload, needed or not, so that any two hardened libraries can share one set.
    fn lines(&self) -> Vec<String> {
        let stem = &self.stem;
        let mut lines = match self.word {
            // The expression may name what the shader declares later, so its function is defined last.
            Some(_) => vec![format!("highp uint {stem}_fence_words();")],
            None => vec![self.variable(self.home), self.reader(self.home)],
        };
        for &(part, channel) in self.parts() {
            let name = self.name(part);
            let bits = match self.word {
                Some(_) => format!("floatBitsToUint(x) | {stem}_fence_words()"),
                None => format!("floatBitsToUint(x) + {stem}_fence_words().{channel}"),
            };
            let body = format!("{{ return uintBitsToFloat({bits}); }}");
            lines.extend(FLOATS.map(|ty| format!("highp {ty} {name}(highp {ty} x) {body}")));
            if self.reads_once {
                let body =
                    format!("{{ return uintBitsToFloat(floatBitsToUint(x) + w.{channel}); }}");
                let overload =
                    |ty| format!("highp {ty} {name}(highp uvec4 w, highp {ty} x) {body}");
                lines.extend(FLOATS.map(overload));
            }
        }
        lines
    }

    /// The function that gives the user's word.
    fn definition(&self) -> Option<String> {
        self.word.map(|word| format!("highp uint {}_fence_words() {{ return {word}; }}", self.stem))
    }
}

impl Fencing for Helpers<'_> {
    fn function(&self, site: &Site) -> String {
        self.name(site.part)
    }

    fn first_argument(&self) -> String {
        if self.reads_once { format!("{}_words, ", self.stem) } else { String::new() }
    }

    fn preludes(&self, sites: &[&Site]) -> Vec<Edit> {
        let starts = BTreeSet::from_iter(sites.iter().map(|site| site.span.start));
        let bodies = self.glsl.functions.iter().map(|function| function.body.clone());
        let fenced =
            bodies.filter(|body| self.reads_once && starts.range(body.clone()).count() > 0);
        let read = format!(" highp uvec4 {0}_words = {0}_fence_words();", self.stem);
        fenced.map(|body| (body.start + 1..body.start + 1, read.clone())).collect()
    }

    fn reading_once(&self, draft: &Draft) -> Option<Box<dyn Fencing + '_>> {
        // Text that is joined to other text may get that one's declarations, without these overloads.
        let is_alone = self.glsl.main().is_some() && draft.source().files().len() == 1;
        let is_new = self.home == FenceHome::Texture && self.word.is_none() && !self.is_declared;
        let mut starts = self.glsl.functions.iter().map(|function| function.body.start + 1);
        let is_possible = is_alone && is_new && starts.all(|at| draft.may_edit(at..at));
        is_possible.then(|| Box::new(Self { reads_once: true, ..self.clone() }) as _)
    }

    fn declarations(&self, sites: &[&Site]) -> Declarations {
        if self.is_declared || sites.is_empty() {
            return Declarations::default();
        }
        let guard = format!("{}_FENCES", self.stem.to_uppercase());
        let comment = if self.word.is_some() { ORED } else { ADDED };
        let names = self.parts().iter().map(|&(part, _)| self.name(part));
        Declarations {
            first: self.lines().iter().flat_map(|line| [line, "\n"]).collect(),
            last: self.definition().map(|line| format!("\n{line}\n")).unwrap_or_default(),
            guard: (
                format!("#ifndef {guard}\n#define {guard}\n{comment}\n"),
                "#endif\n".to_owned(),
            ),
            stand_in: names
                .flat_map(|name| ["#define ".into(), name, "(x) (x)\n".into()])
                .collect(),
        }
    }

    fn for_other_types(&self) -> String {
        let types = NUMBERS.split(' ').map(|ty| format!("highp {ty}"));
        let types: Vec<String> = types.chain(BOOLEANS.map(str::to_owned)).collect();
        let overloads = self.parts().iter().flat_map(|&(part, _)| {
            let name = self.name(part);
            types.iter().map(move |ty| format!("{ty} {name}({ty} x) {{ return x; }}\n"))
        });
        overloads.collect()
    }

    fn binding(&self) -> Binding {
        let (home, is_declared) = (self.home, self.is_declared);
        let how_to_bind = if home == FenceHome::Texture { BIND_TEXTURE } else { BIND_UNIFORM };
        let (declaration, name) = (self.variable(home), format!("{}_fence", self.stem));
        Binding { declaration, name, slot: None, how_to_bind, home, is_declared }
    }

    fn moved(&self, home: FenceHome) -> Vec<Edit> {
        let (variable, reader) =
            (format!("{}_fence", self.stem), format!("{}_fence_words", self.stem));
        let globals = self.glsl.globals.iter().filter(|x| x.variable.name == variable);
        let readers = self.glsl.functions.iter().filter(|x| x.name == reader);
        let globals = globals.map(|global| (global.declaration.clone(), self.variable(home)));
        globals.chain(readers.map(|function| (function.span.clone(), self.reader(home)))).collect()
    }
}
