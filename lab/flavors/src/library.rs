//! A flavor's source, read and with its functions listed, before any of them is an operation.

use std::collections::BTreeSet;

use fp64_lab_call::Caller;
use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::{Language, OUTPUT_BINDING};
use fp64_lab_probes::{Format, Op};
use fp64_lab_source::{
    Defines, Diagnostic, Part, Root, ShaderFile, ShaderText, Source, is_script, wgsl_tokens,
};
use fp64_lab_translate::Signature;

use crate::arguments::Arguments;
use crate::glsl::{self, Embedded};
use crate::syntax::Syntax;
use crate::value::Packing;
use crate::wrapper::Convention;
use crate::{FlavorSpec, Layout};

/// A source in either language, of which any number of flavors can be made.
pub struct Library {
    /// Its functions, other than entry points.
    pub functions: Vec<Signature>,
    /// Whether it is a whole shader.
    pub has_entry_point: bool,
    pub(crate) text: ShaderText,
    code: Code,
}

/// A library as one flavor's kernels hold it.
pub(crate) struct Prepared {
    pub(crate) source: Source,
    /// Its functions. For GLSL their spans are of the expanded text.
    pub(crate) functions: Vec<Signature>,
    /// The `#define` lines that go before GLSL.
    pub(crate) preamble: String,
    /// The reading of GLSL.
    pub(crate) glsl: Option<Glsl>,
}

enum Code {
    /// With its conditions resolved.
    Wgsl(Source),
    Glsl(Box<Glsl>),
}

impl Library {
    /// Reads the source that a flavor's table names.
    pub fn read(spec: &FlavorSpec, root: &Root) -> Result<Self, Diagnostic> {
        let Root::Folder(folder) = root else {
            return Self::new(ShaderText::of_wgsl(root.load(&spec.source)?, spec.defines.clone())?);
        };
        if spec.source.iter().any(|part| matches!(part, Part::File(file) if is_script(file))) {
            // This refuses it with advice for a table, where the reader's is for a command line.
            root.load(&spec.source)?;
        }
        let placed = |part: &Part| match part {
            Part::File(file) => Part::File(folder.join(file)),
            Part::Export { file, export } => {
                Part::Export { file: folder.join(file), export: export.clone() }
            }
        };
        let mut before: Vec<Part> = spec.source.iter().map(placed).collect();
        let (path, export) = match before.pop() {
            Some(Part::Export { file, export }) => (file, Some(export)),
            Some(Part::File(file)) => (file, None),
            None => return Err(Diagnostic::new("`source` is empty; name a file")),
        };
        let file = ShaderFile {
            path,
            export,
            before,
            defines: spelled(&spec.defines, |_| true),
            include: spec.include.iter().map(|include| folder.join(include)).collect(),
            ..ShaderFile::default()
        };
        Self::new(file.read(drop)?)
    }

    /// Parses what the reader gave.
    pub fn new(mut text: ShaderText) -> Result<Self, Diagnostic> {
        if text.language == Language::Wgsl {
            let Caller { source, functions, shader, .. } =
                Caller::new(&text.source, &text.defines)?;
            let has_entry_point = !shader.entry_points().is_empty();
            return Ok(Self { functions, has_entry_point, text, code: Code::Wgsl(source) });
        }
        // A flavor's define of 0 is unset, in either language.
        text.defines = only(&text.defines, |name| text.defines.get(name) != Some(0.0))?;
        text.source = glsl::without_foreign_version(&text.source);
        let glsl = Glsl::of(&text)?;
        if glsl.included.is_empty() {
            let words: BTreeSet<&str> =
                wgsl_tokens(text.source.text()).map(|(_, word)| word).collect();
            let unmentioned = only(&text.defines, |name| !words.contains(name))?;
            text.idle_defines = text.source.idle_defines(&unmentioned)?;
        }
        let (functions, has_entry_point) = (glsl::signatures(&glsl), glsl.main().is_some());
        Ok(Self { functions, has_entry_point, text, code: Code::Glsl(Box::new(glsl)) })
    }

    /// The name of each function.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.functions.iter().map(|function| &function.name)
    }

    /// Whether a function has the signature of `op` on pairs, if these parameters are guards.
    pub fn can_be(&self, function: &Signature, op: Op, guards: &[String]) -> bool {
        let syntax = Syntax { language: self.text.language, format: Format::DoubleSingle };
        let guards = function.parameters.iter().filter(|(name, _)| guards.contains(name));
        let packing = Packing { syntax, layout: Layout::default() };
        Convention::find(packing, &guards.cloned().collect(), op, function).is_some()
    }

    /// The names that its conditions test, other than a driver's own.
    pub fn switches(&self) -> Vec<String> {
        let is_switch = |name: &&str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.is_ascii()
                && !(name.starts_with("GL_") || *name == "defined")
        };
        self.text.source.tested_names().into_iter().filter(is_switch).map(str::to_owned).collect()
    }

    /// Its language.
    pub fn language(&self) -> Language {
        self.text.language
    }

    /// The numbers that GLSL uses and leaves for another source to declare.
    pub fn undeclared(&self) -> Vec<String> {
        match &self.code {
            Code::Wgsl(_) => Vec::new(),
            Code::Glsl(glsl) => glsl::undeclared(glsl),
        }
    }

    /// The code that a flavor's kernels hold, which ends with the uniform for its `arguments`.
    ///
    /// An operation that has another name there is renamed in `spec`.
    pub(crate) fn prepare(
        &self,
        spec: &mut FlavorSpec,
        arguments: &Arguments,
    ) -> Result<Prepared, Diagnostic> {
        let syntax = Syntax { language: self.text.language, format: spec.format };
        let with_arguments = |mut source: Source| {
            let binding = source.first_free_binding().max(OUTPUT_BINDING + 1);
            if let Some(uniform) = arguments.declaration(syntax, binding) {
                source.append(&uniform);
            }
            source
        };
        let written = match &self.code {
            Code::Glsl(written) => written,
            Code::Wgsl(source) => {
                let (source, functions) = (with_arguments(source.clone()), self.functions.clone());
                return Ok(Prepared { source, functions, preamble: String::new(), glsl: None });
            }
        };
        let Embedded { source, defines, renamed } = glsl::embed(&self.text, written, spec);
        for name in spec.ops.values_mut() {
            if let Some(new) = renamed.get(name) {
                name.clone_from(new);
            }
        }
        let source = with_arguments(source);
        let mut glsl = glsl::read(&source, &defines)?;
        glsl.driver_tests.clone_from(&written.driver_tests);
        let preamble =
            defines.macros().map(|(name, text)| format!("#define {name} {text}\n")).collect();
        Ok(Prepared { source, functions: glsl::signatures(&glsl), preamble, glsl: Some(glsl) })
    }
}

/// The wanted defines, each as `NAME=VALUE`.
fn spelled(defines: &Defines, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let wanted = defines.names().filter(|name| is_wanted(name));
    wanted.map(|name| format!("{name}={}", defines.text(name).unwrap_or_default())).collect()
}

fn only(defines: &Defines, is_wanted: impl Fn(&str) -> bool) -> Result<Defines, Diagnostic> {
    Defines::try_from(spelled(defines, is_wanted)).map_err(|why| Diagnostic::new(why.to_string()))
}
