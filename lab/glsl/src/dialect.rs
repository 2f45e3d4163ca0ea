//! Tells a shader's version and stage, where nothing states them.

use std::fmt;

use fp64_lab_kernel::Stage;
use rustc_hash::FxHashSet;

use crate::{Kind, names, tokens};

pub(crate) const DESKTOP: &str = "desktop or Vulkan GLSL";

/// The message for a construct that shows a text to be in another dialect.
pub(crate) fn foreign(construct: &str, dialect: &str) -> String {
    format!(
        "`{construct}` is {dialect}, and only WebGL's GLSL ES 1.00 and 3.00 are read; port it to \
         `#version 300 es`, or translate it to WGSL with naga"
    )
}

/// A version of GLSL ES. It displays as `#version` spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// 1.00, which WebGL 1 and 2 take.
    Es100,
    /// 3.00, which WebGL 2 takes.
    Es300,
}

impl Version {
    /// The version that the words after `#version` name, or why it is not read.
    pub(crate) fn stated(words: &[&str]) -> Result<Self, String> {
        let language = match words {
            ["100"] => return Ok(Self::Es100),
            ["300", "es"] => return Ok(Self::Es300),
            ["310" | "320", "es"] => "GLSL ES for native OpenGL ES or Vulkan",
            [number] | [number, "core" | "compatibility"]
                if *number != "300" && number.parse::<u16>().is_ok() =>
            {
                DESKTOP
            }
            _ => return Err("expected `#version 100` or `#version 300 es`".to_owned()),
        };
        Err(foreign(&format!("#version {}", words.join(" ")), language))
    }

    /// The value of `__VERSION__`.
    pub fn number(self) -> u32 {
        match self {
            Self::Es100 => 100,
            Self::Es300 => 300,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.number(), if *self == Self::Es300 { " es" } else { "" })
    }
}

/// What the words of some code tell about it.
#[derive(Default)]
pub(crate) struct Signs {
    pub has_main: bool,
    pub needs_100: bool,
    pub needs_300: bool,
    pub is_vertex: bool,
}

impl Signs {
    pub fn of(text: &str) -> Self {
        let tokens: Vec<_> = tokens(text).map(|token| (token.kind, token.text(text))).collect();
        let (mut signs, mut depth, mut declared) = (Self::default(), 0, FxHashSet::default());
        for (at, &(kind, word)) in tokens.iter().enumerate() {
            let (next_kind, next) = tokens.get(at + 1).copied().unwrap_or((Kind::Symbol, ""));
            match word {
                "(" | "{" => depth += 1,
                ")" | "}" => depth -= 1,
                "main" => signs.has_main |= depth == 0 && next == "(",
                "in" | "out" | "layout" if depth == 0 => signs.needs_300 = true,
                "uniform" => signs.needs_300 |= tokens.get(at + 2).is_some_and(|x| x.1 == "{"),
                "gl_FragColor" | "gl_FragData" | "gl_FragDepthEXT" | "varying" => {
                    signs.needs_100 = true;
                }
                "attribute" => (signs.needs_100, signs.is_vertex) = (true, true),
                "gl_VertexID" | "gl_InstanceID" => {
                    (signs.needs_300, signs.is_vertex) = (true, true)
                }
                "gl_Position" | "gl_PointSize" => signs.is_vertex = true,
                _ if kind != Kind::Word => {}
                // Code for one version often defines the other's functions for itself.
                _ if depth == 0 && next == "(" => {
                    let follows_type = at > 0 && tokens[at - 1].0 == Kind::Word;
                    let is_keyword = names::own(word).is_some_and(|own| !own.is_function);
                    signs.needs_100 |= follows_type && is_keyword;
                    declared.insert(word);
                }
                _ if (next == "(" || next_kind == Kind::Word) && !declared.contains(word) => {
                    let only = names::own(word).and_then(|own| own.only);
                    signs.needs_100 |= only == Some(Version::Es100);
                    signs.needs_300 |= only == Some(Version::Es300);
                }
                _ => {}
            }
        }
        signs
    }

    /// A fragment shader has the lower default precisions, so code that may be either is read as one.
    pub fn stage(&self) -> Stage {
        if self.is_vertex { Stage::Vertex } else { Stage::Fragment }
    }
}
