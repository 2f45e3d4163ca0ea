//! Respells a shader as the ES 3.10 from which glslang writes SPIR-V.
//!
//! glslang reports only lines, so each token gets a line of its own. Each of the author's names
//! gets a prefix, since ES 3.10 and Vulkan have taken hundreds that were free: `fma`, `buffer`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use fp64_lab_kernel::Stage;
use rustc_hash::FxHashSet;

use crate::{Function, Glsl, Kind, Parameter, Type, Version, names, tokens};

/// WebGL 1 lets a global's initialiser read a uniform, and a loop's counter choose a sampler. The
/// other extensions are WebGL 2's.
const HEADER: &str = "#version 310 es
#extension GL_EXT_shader_non_constant_global_initializers : enable
#extension GL_EXT_gpu_shader5 : enable
#extension GL_EXT_conservative_depth : enable
#extension GL_OES_sample_variables : enable
#extension GL_OES_shader_multisample_interpolation : enable
";
/// The line of the first token. The one before it declares what stands for built-ins.
pub(crate) const FIRST_LINE: usize = 8;

/// The text for glslang.
pub(crate) struct Lifted {
    pub text: String,
    /// What was put before each of the author's names.
    pub prefix: String,
}

struct Lifter<'g> {
    glsl: &'g Glsl,
    prefix: String,
    /// The author's functions, which hide any built-ins of the same name.
    defined: FxHashSet<&'g str>,
    /// The author's globals, among which a built-in needs no stand-in.
    redeclared: FxHashSet<&'g str>,
    stand_ins: BTreeSet<String>,
}

impl Glsl {
    /// The shader, followed by `extra`, which is ES 3.00 that may declare storage buffers.
    ///
    /// The tokens at `built_ins` name a built-in, though the shader has an overload of its own.
    pub(crate) fn lift(&self, extra: &str, built_ins: &[usize]) -> Lifted {
        let defined = self.functions.iter().map(|function| function.name.as_str()).collect();
        let redeclared = self.globals.iter().map(|global| global.variable.name.as_str()).collect();
        let prefix = self.unused("usr0");
        let mut lifter =
            Lifter { glsl: self, prefix, defined, redeclared, stand_ins: BTreeSet::new() };
        let own: Vec<_> = self.tokens.iter().map(|x| (x.kind, x.text(self.text()))).collect();
        let added: Vec<_> = tokens(extra).map(|x| (x.kind, x.text(extra))).collect();
        let (mut code, extra) = (lifter.respell(&own, false), lifter.respell(&added, true));
        // glslang crashes on a call of a function with no body, from one that `main` does not reach.
        let bodies: FxHashSet<String> = self.functions.iter().map(overload).collect();
        for idle in self.prototypes.iter().filter(|declared| !bodies.contains(&overload(declared)))
        {
            code[self.token_at(idle.span.start)..self.token_at(idle.span.end)].fill("".into());
        }
        for &at in built_ins {
            code[at] = texture_function(own[at].1).map_or(own[at].1.into(), Cow::Owned);
        }
        let (precision, main) = match self.main() {
            Some(_) => ("", ""),
            None => ("precision highp float;", "void main() {}"),
        };
        let stand_ins: String = lifter.stand_ins.into_iter().collect();
        let (code, extra) = (code.join("\n"), extra.join(" "));
        let text = format!("{HEADER}{precision}{stand_ins}\n{code}\n{extra} {main}\n");
        Lifted { text, prefix: lifter.prefix }
    }
}

/// A function's signature, however the lengths of its arrays are spelt.
fn overload(function: &Function) -> String {
    let spell = |parameter: &Parameter| match &parameter.variable.ty {
        Type::Array(element, length) => format!("{element}[{:?}],", length.value),
        ty => format!("{ty},"),
    };
    format!("{}({})", function.name, String::from_iter(function.parameters.iter().map(spell)))
}

/// What ES 3.00 calls one of the texture functions of 1.00.
pub(crate) fn texture_function(name: &str) -> Option<String> {
    let kind = name.strip_prefix("texture2D").or(name.strip_prefix("textureCube"))?;
    Some(format!("texture{}", kind.trim_end_matches("EXT")))
}

impl Lifter<'_> {
    /// What each token becomes, which may be nothing.
    fn respell<'t>(&mut self, tokens: &[(Kind, &'t str)], is_extra: bool) -> Vec<Cow<'t, str>> {
        let text = |at: usize| tokens.get(at).map_or("", |token| token.1);
        let (mut depth, mut is_in_layout, mut is_dropping) = (0, false, false);
        let mut starts_statement = true;
        let mut respell = |(at, &(kind, word)): (usize, &(Kind, &'t str))| -> Cow<'t, str> {
            // Invariance promises nothing about fast-math, and ES 3.10 refuses it on inputs.
            is_dropping |= (word == "invariant" && matches!(text(at + 2), ";" | ","))
                || (word == "layout" && text(at + 2) == "num_views")
                || (word == ";" && depth == 0 && starts_statement);
            is_in_layout =
                (is_in_layout && word != ")") || (word == "layout" && text(at + 1) == "(");
            depth += i32::from(word == "{") - i32::from(word == "}");
            starts_statement = word == ";" || (!is_extra && word == "}" && self.ends_function(at));
            if is_dropping {
                is_dropping = word != ";";
                return "".into();
            }
            // Extensions add these, and leave them free as names.
            if matches!(word, "noperspective" | "sample")
                && matches!(text(at + 1), "in" | "out" | "centroid")
            {
                return "".into();
            }
            let is_added_keyword = is_extra && matches!(word, "readonly" | "writeonly" | "buffer");
            if kind != Kind::Word || is_in_layout || is_added_keyword {
                return word.into();
            }
            let version = if is_extra { Version::Es300 } else { self.glsl.version };
            let is_member = at > 0 && text(at - 1) == ".";
            self.word(word, text(at + 1) == "(", is_member, version)
        };
        tokens.iter().enumerate().map(&mut respell).collect()
    }

    fn ends_function(&self, at: usize) -> bool {
        let end = self.glsl.tokens[at].end;
        self.glsl.functions.binary_search_by_key(&end, |function| function.span.end).is_ok()
    }

    fn word<'t>(
        &mut self,
        word: &'t str,
        is_called: bool,
        is_member: bool,
        version: Version,
    ) -> Cow<'t, str> {
        if word.starts_with("gl_") {
            return self.variable(word);
        }
        let is_own = names::own(word).is_some_and(|own| {
            let is_hidden = if is_member { !is_called } else { self.defined.contains(word) };
            own.only.is_none_or(|only| only == version)
                && (is_called || !own.is_function)
                && !is_hidden
        });
        let is_swizzle = |set: &&str| word.len() <= 4 && word.chars().all(|c| set.contains(c));
        match word {
            "main" => word.into(),
            _ if ["xyzw", "rgba", "stpq"].iter().any(is_swizzle) => word.into(),
            _ if !is_own => format!("{}{word}", self.prefix).into(),
            "varying" if self.glsl.stage == Stage::Vertex => "out".into(),
            "attribute" | "varying" => "in".into(),
            "invariant" => "".into(),
            "samplerExternalOES" => "sampler2D".into(),
            _ => texture_function(word).map_or(word.into(), Cow::Owned),
        }
    }

    /// A built-in variable, or what stands for one that ES 3.10 lacks or gives another precision.
    fn variable<'t>(&mut self, word: &'t str) -> Cow<'t, str> {
        let p = &self.prefix;
        let (declaration, suffix) = match (word, self.glsl.stage) {
            ("gl_VertexID", _) => return "gl_VertexIndex".into(),
            ("gl_InstanceID", _) => return "gl_InstanceIndex".into(),
            ("gl_FragDepthEXT", _) => return "gl_FragDepth".into(),
            ("gl_FragColor", Stage::Fragment) => ("out mediump vec4 @;".to_owned(), ""),
            ("gl_FragData", Stage::Fragment) => ("out mediump vec4 @[8];".to_owned(), ""),
            ("gl_FragCoord", Stage::Fragment) if self.glsl.version == Version::Es100 => {
                ("mediump vec4 @() { mediump vec4 at = gl_FragCoord; return at; }".to_owned(), "()")
            }
            ("gl_DrawID", _) => ("uniform highp int @;".to_owned(), ""),
            ("gl_ViewID_OVR", _) => ("uniform highp uint @;".to_owned(), ""),
            ("gl_ClipDistance" | "gl_CullDistance", Stage::Vertex) => {
                ("out highp float @[8];".to_owned(), "")
            }
            ("gl_ClipDistance" | "gl_CullDistance", _) => ("in highp float @[8];".to_owned(), ""),
            // A driver may make `diff` by a subtraction in the shader.
            ("gl_DepthRange", _) => {
                let members = format!("highp float {p}near, {p}far, {p}diff;");
                let declaration = format!("struct @ {{ {members} }}; uniform highp vec2 @Ends;");
                (declaration, "(@Ends.x, @Ends.y, @Ends.y - @Ends.x)")
            }
            _ => return word.into(),
        };
        let name = format!("{p}{word}");
        if !self.redeclared.contains(word) {
            self.stand_ins.insert(declaration.replace('@', &name));
        }
        format!("@{suffix}").replace('@', &name).into()
    }
}
