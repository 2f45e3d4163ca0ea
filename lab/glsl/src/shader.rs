//! A shader or a library, preprocessed and with its declarations listed.

use std::ops::Range;
use std::path::PathBuf;

use fp64_lab_kernel::Stage;
use fp64_lab_source::{Defines, Diagnostic, ShaderText, Source};
use rustc_hash::FxHashSet;

use crate::dialect::Signs;
use crate::preprocess::{Expanded, expand};
use crate::token::with_line_breaks;
use crate::{Block, DefaultPrecision, Function, Global, Precision, Struct, Token, Version, parse};

/// How to read a source.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Macros that are set from the start.
    pub defines: &'a Defines,
    /// Where `#include` looks after the file's own folder.
    pub include: &'a [PathBuf],
    /// The stage, if it is not to be told from the code.
    pub stage: Option<Stage>,
}

/// A whole shader, which has a `main`, or a library, which has none.
#[derive(Clone, Debug)]
pub struct Glsl {
    /// The active text, with macros expanded and no comments. Each token maps to where it was
    /// written, which for one from a macro's body is in the `#define`.
    pub source: Source,
    /// The same text for messages: a token from a macro's body maps to the macro's outermost use.
    pub as_used: Source,
    /// The same text for edits: all that a macro's outermost call gave stands for that whole call.
    pub as_called: Source,
    /// Its version, as stated or as the code tells.
    pub version: Version,
    /// Its stage, as given or as the code tells.
    pub stage: Stage,
    /// Its tokens, without those of `#version`, `#extension` and `#pragma` lines.
    pub tokens: Vec<Token>,
    /// The functions that it defines, in order.
    pub functions: Vec<Function>,
    /// Its structures, other than those inside functions.
    pub structs: Vec<Struct>,
    /// Its global variables, other than those in blocks.
    pub globals: Vec<Global>,
    /// Its blocks of uniforms.
    pub blocks: Vec<Block>,
    /// Its precision statements, other than those inside functions.
    pub precisions: Vec<DefaultPrecision>,
    /// Each condition that drivers decide differently. Some of them compile other code than this.
    pub driver_tests: Vec<Diagnostic>,
    /// The files that it includes.
    pub included: Vec<PathBuf>,
    /// The `#extension` and `#pragma` lines, and `#version`.
    pub(crate) directives: Vec<Range<usize>>,
    /// The functions that are declared with no body. The span of each body is its `;`.
    pub(crate) prototypes: Vec<Function>,
    partners: Vec<usize>,
    variable_calls: FxHashSet<(PathBuf, Range<usize>)>,
}

impl Glsl {
    /// Reads what [`ShaderFile::read`](fp64_lab_source::ShaderFile::read) gave.
    pub fn of(text: &ShaderText) -> Result<Self, Diagnostic> {
        let ShaderText { source, defines, folders, stage, .. } = text;
        Self::read(source, &Options { defines, include: folders, stage: *stage })
    }

    /// Preprocesses a source, and lists its declarations.
    ///
    /// With no `#version`, a whole shader is ES 1.00, as in a browser, and a library is ES 3.00,
    /// unless the code needs the other.
    pub fn read(source: &Source, options: &Options) -> Result<Self, Diagnostic> {
        let as_version = |assumed| {
            let expanded = expand(source, options, assumed)?;
            let signs = Signs::of(expanded.source.text());
            Ok::<_, Diagnostic>((expanded.version.unwrap_or(assumed), expanded, signs))
        };
        let (version, expanded, signs) = match as_version(Version::Es300) {
            Ok(new) if new.1.version.is_some() || !(new.2.has_main || new.2.needs_100) => new,
            new => match as_version(Version::Es100) {
                Ok(old) if old.2.needs_100 || !old.2.needs_300 => old,
                _ => new?,
            },
        };
        let stage = options.stage.unwrap_or(signs.stage());
        if stage == Stage::Compute {
            return Err(Diagnostic::new("WebGL has only vertex and fragment shaders"));
        }
        let mut glsl = Self::parse(expanded, version, stage)?;
        let is_limit =
            |&at: &usize| ["gl_Max", "gl_Min"].iter().any(|x| glsl.token(at).starts_with(x));
        let limit = (0..glsl.tokens.len()).find(is_limit).map(|at| {
            let name = glsl.token(at);
            glsl.at_token(at, format!("drivers differ on `{name}`, so they compile different code"))
        });
        glsl.driver_tests.extend(limit);
        Ok(glsl)
    }

    /// A copy with each span of the expanded text replaced. The spans must be in order and apart.
    pub fn edited(&self, edits: Vec<(Range<usize>, String)>) -> Result<Self, Diagnostic> {
        let expanded = Expanded {
            source: self.source.replaced(edits.iter().cloned()),
            as_called: self.as_called.replaced(edits.iter().cloned()),
            as_used: self.as_used.replaced(edits),
            version: Some(self.version),
            driver_tests: self.driver_tests.clone(),
            included: self.included.clone(),
            variable_calls: self.variable_calls.clone(),
        };
        Self::parse(expanded, self.version, self.stage)
    }

    /// Whether an edit of a span would write out a macro that depends on the defines, and so give
    /// every variant of the shader this one's code.
    pub fn would_freeze(&self, span: Range<usize>) -> bool {
        let call_at = |at: usize| {
            let (file, call) = self.as_called.written(at..at + 1)?;
            self.variable_calls.get(&(file.to_owned(), call))
        };
        match span.start.checked_sub(1).filter(|_| span.is_empty()) {
            _ if self.variable_calls.is_empty() => false,
            Some(before) => call_at(before).is_some_and(|call| call_at(span.start) == Some(call)),
            None => span.into_iter().any(|at| call_at(at).is_some()),
        }
    }

    fn parse(expanded: Expanded, version: Version, stage: Stage) -> Result<Self, Diagnostic> {
        let Expanded { source, as_used, as_called, driver_tests, included, variable_calls, .. } =
            expanded;
        let (mut tokens, mut directives, mut open) = (Vec::new(), Vec::new(), None);
        for token in with_line_breaks(source.text()) {
            match (token.text(source.text()), open) {
                ("\n", _) => directives.extend(open.take().map(|start| start..token.end)),
                ("#", None) => open = Some(token.start),
                (_, None) => tokens.push(token),
                _ => {}
            }
        }
        let mut glsl = Self {
            source,
            as_used,
            as_called,
            version,
            stage,
            tokens,
            functions: Vec::new(),
            structs: Vec::new(),
            globals: Vec::new(),
            blocks: Vec::new(),
            variable_calls,
            precisions: Vec::new(),
            driver_tests,
            included,
            directives,
            prototypes: Vec::new(),
            partners: Vec::new(),
        };
        glsl.partners = parse::partners(&glsl)?;
        parse::declarations(&mut glsl)?;
        Ok(glsl)
    }

    /// The expanded text, which every span is of.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// The text of the token at a place in [`Self::tokens`]. It is empty past the end.
    pub fn token(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.text(self.text()))
    }

    /// The place of the first token that starts at or after a byte.
    pub fn token_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.start < offset)
    }

    /// The place of the bracket that matches the one at a place. Any other token matches itself.
    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).copied().unwrap_or(at)
    }

    /// A message that points at a token, where the author used it.
    pub fn at_token(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        self.as_used.diagnostic(self.tokens.get(at).map(|token| token.span()), message)
    }

    /// The entry point of a whole shader.
    pub fn main(&self) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == "main")
    }

    /// The structure of a name.
    pub fn structure(&self, name: &str) -> Option<&Struct> {
        self.structs.iter().find(|found| found.name == name)
    }

    /// The precision that a type has at a byte outside any function, if none is written on it.
    ///
    /// A library that states none for floats is read as part of a shader that chose `highp`.
    pub fn default_precision(&self, ty: &str, offset: usize) -> Option<Precision> {
        let mut stated = self.precisions.iter().filter(|x| x.ty == ty && x.span.end <= offset);
        stated.next_back().map(|last| last.precision).or_else(|| match (ty, self.stage) {
            ("float" | "int", Stage::Vertex) => Some(Precision::High),
            ("float", _) => self.main().is_none().then_some(Precision::High),
            ("int", _) => Some(Precision::Medium),
            ("sampler2D" | "samplerCube", _) => Some(Precision::Low),
            _ => None,
        })
    }

    /// A start for names that occurs nowhere in the text.
    pub fn prefix(&self) -> String {
        self.unused("lab_")
    }

    pub(crate) fn unused(&self, start: &str) -> String {
        let numbered = (0..).map(|n| format!("x{n}{start}"));
        let mut candidates = std::iter::once(start.to_owned()).chain(numbered);
        candidates.find(|name| !self.text().contains(name)).unwrap_or_default()
    }
}
