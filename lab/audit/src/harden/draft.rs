//! A shader part way through hardening, in either language, and the edits that led to it.

use std::ops::Range;

use fp64_lab_glsl::{Compile, Glsl};
use fp64_lab_source::{Defines, Diagnostic, Edit, Language, ShaderText, Source};

use super::fencing::Declarations;
use super::sites::Site;
use super::wgsl::Code;
use crate::Subject;

/// The text that fences are written into: WGSL as it was read, or GLSL with its macros expanded.
#[derive(Clone)]
pub struct Draft {
    code: Text,
    /// The same text, mapped to the first draft's.
    trail: Source,
    first_length: usize,
}

#[derive(Clone)]
enum Text {
    Wgsl(Source, Defines),
    Glsl(Box<Glsl>),
}

impl Draft {
    pub fn new(text: &ShaderText) -> Result<Self, Diagnostic> {
        let code = match text.language {
            Language::Wgsl => Text::Wgsl(text.source.clone(), text.defines.clone()),
            Language::Glsl => Text::Glsl(Box::new(Glsl::of(text)?)),
        };
        let first = Self { code, trail: Source::default(), first_length: 0 };
        let text = first.source().text();
        Ok(Self { trail: Source::from_text("", text), first_length: text.len(), ..first })
    }

    pub fn source(&self) -> &Source {
        match &self.code {
            Text::Wgsl(source, _) => source,
            Text::Glsl(glsl) => &glsl.as_used,
        }
    }

    pub fn glsl(&self) -> Option<&Glsl> {
        match &self.code {
            Text::Wgsl(..) => None,
            Text::Glsl(glsl) => Some(glsl),
        }
    }

    /// Whether a span can be replaced or copied with no change to the shader under other defines.
    pub fn may_edit(&self, span: Range<usize>) -> bool {
        let written = self.as_written().written_text(span.clone()).unwrap_or_default();
        let has_splice = ["${", "#{"].iter().any(|opening| written.contains(opening));
        !has_splice && !self.glsl().is_some_and(|glsl| glsl.would_freeze(span))
    }

    /// Whether the same holds of each edit that a fence at a site takes.
    pub fn may_fence(&self, Site { span, within, .. }: &Site) -> bool {
        let assignment = within.iter().flat_map(|x| [x.target.clone(), x.operator.clone()]);
        let brackets = [span.start..span.start, span.end..span.end];
        brackets.into_iter().chain(assignment).all(|span| self.may_edit(span))
    }

    /// The next draft. The edits must be in order and apart.
    pub fn edited(&self, edits: Vec<Edit>) -> Result<Self, Diagnostic> {
        let trail = self.trail.replaced(edits.clone());
        let code = match &self.code {
            Text::Wgsl(source, defines) => Text::Wgsl(source.replaced(edits), defines.clone()),
            Text::Glsl(glsl) => Text::Glsl(Box::new(glsl.edited(edits)?)),
        };
        Ok(Self { code, trail, ..*self })
    }

    /// The same with the fence functions declared.
    pub fn declaring(
        mut self,
        Declarations { first, last, .. }: &Declarations,
    ) -> Result<Self, Diagnostic> {
        match &mut self.code {
            Text::Wgsl(..) if last.is_empty() => {}
            Text::Wgsl(source, _) => source.append(&Source::from_text("<fences>", last)),
            Text::Glsl(glsl) => {
                let start = glsl.functions.first().map_or(0, |function| function.span.start);
                let end = glsl.text().len();
                **glsl =
                    glsl.edited(vec![(start..start, first.clone()), (end..end, last.clone())])?;
            }
        }
        Ok(self)
    }

    /// Checks what the audit does not: that no two of WGSL's resources have one binding.
    pub fn validate(&self) -> Result<(), Diagnostic> {
        match &self.code {
            Text::Wgsl(source, defines) => Code::new(source, defines).map(drop),
            Text::Glsl(_) => Ok(()),
        }
    }

    /// The text, mapped to what the user would edit. A macro's expansion stands for all of its call.
    pub fn as_written(&self) -> &Source {
        self.glsl().map_or(self.source(), |glsl| &glsl.as_called)
    }

    /// The edits of the first draft that give this one, without its declarations.
    pub fn changes(&self) -> Vec<Edit> {
        self.trail.changes(self.first_length)
    }

    /// As [`Self::subject`], with the parts of a whole GLSL shader in which `audit` looks for harm.
    pub fn searched(&self, only: Option<&str>, compile: Compile) -> Result<Subject, Diagnostic> {
        match self.glsl() {
            Some(glsl) => Subject::searched_glsl(glsl, only, compile),
            None => self.subject(only, compile),
        }
    }

    /// One function, or else all that `audit` examines.
    pub fn subject(&self, only: Option<&str>, compile: Compile) -> Result<Subject, Diagnostic> {
        match &self.code {
            Text::Wgsl(source, defines) => Subject::file(source, defines, only),
            Text::Glsl(glsl) => Subject::glsl(glsl, only, compile),
        }
    }
}
