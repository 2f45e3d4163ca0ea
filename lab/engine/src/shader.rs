//! One of the configuration's shaders, read once for every stage.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use fp64_lab_capture::Capture;
use fp64_lab_cost::File;
use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::Language;
use fp64_lab_results::{ShaderFunction, ShaderInfo, Subject};
use fp64_lab_source::{Diagnostic, ShaderFile, ShaderText, Source, command_line, wgsl_tokens};
use sha2::{Digest, Sha256};

use crate::check::{Checker, Units};
use crate::lab::Lab;
use crate::notes::note;
use crate::shader_input::ShaderInput;
use crate::shader_spec::ShaderSpec;

/// A shader of the user's own, or a library of functions with no entry point.
pub struct Shader {
    /// Its name, digest and functions.
    pub info: ShaderInfo,
    /// What the reader gave.
    pub(crate) text: ShaderText,
    /// Its active code, with all that it imports.
    pub(crate) source: Source,
    /// The bytes of each of its functions in that code.
    spans: Vec<Range<usize>>,
    /// It, ready to translate and count. A file of types and constants alone has none.
    pub(crate) file: Option<File>,
    /// Whether the runners run it.
    pub(crate) is_checked: bool,
    /// Bounds on the inputs that they and the audit give it.
    pub(crate) ranges: Vec<fp64_lab_check::Range>,
    /// Inputs that it really had, if it is from a capture.
    pub(crate) rows: Vec<fp64_lab_audit::Row>,
    /// What names it to a command that reads one file. A command's output and a list have none.
    pub(crate) arguments: Option<Vec<String>>,
    /// Its last part.
    pub(crate) path: PathBuf,
    /// The capture that it is part of, and its name there.
    pub(crate) recorded: Option<(Arc<Capture>, String)>,
}

/// The bytes of a function's name, and of its whole definition.
type Definition = (Range<usize>, Range<usize>);

impl Shader {
    /// Reads a shader, which must be valid. Of the names in its table's `prove`, it takes those that it has.
    pub(crate) fn read(
        name: &str,
        input: &ShaderInput,
        spec: &ShaderSpec,
        ranges: &[fp64_lab_check::Range],
    ) -> Result<Self, Diagnostic> {
        let from = &input.file;
        // A define is idle only if every file of the table leaves it so.
        let text = from.read(drop)?;
        let (source, definitions) = match text.language {
            Language::Wgsl => {
                let source = text.source.preprocess(&text.defines)?;
                let definitions = wgsl_definitions(source.text());
                (source, definitions)
            }
            Language::Glsl => {
                let Glsl { as_used, functions, .. } = Glsl::of(&text)?;
                (as_used, functions.into_iter().map(|it| (it.name_span, it.span)).collect())
            }
        };
        let describe = |(name, _): &Definition| ShaderFunction {
            name: source.text()[name.clone()].to_owned(),
            location: source.locate(name.start),
        };
        let functions: Vec<ShaderFunction> = definitions.iter().map(describe).collect();
        if functions.is_empty() && has_function_left_out(from, &text)? {
            return Err(Diagnostic::new(
                "it has no function but under a condition, so there is nothing to check; \
                 does it need `defines`?",
            ));
        }
        let subject = Subject::shader(name);
        let file = match (functions.is_empty(), text.language) {
            // Text that is not WGSL at all has no function either, and must not pass for types.
            (true, Language::Wgsl) => {
                let source = source.with_auto_bindings();
                let parsed = fp64_lab_translate::Shader::parse(source.text());
                parsed.map(|_| None).map_err(|why| source.diagnostic(why.span, why.message))?
            }
            (true, Language::Glsl) => None,
            (false, _) => Some(File::of(name, &text, |said| note(format!("{subject}: {said}")))?),
        };
        let has = |name: &&String| functions.iter().any(|function| function.name == **name);
        let arguments =
            (from.command.is_none() && from.before.is_empty()).then(|| from.arguments());
        let info = ShaderInfo {
            name: name.to_owned(),
            digest: hex::encode(&Sha256::digest(source.text())[..8]),
            prove: spec.prove.iter().filter(has).cloned().collect(),
            functions,
            harden: arguments.as_deref().map(harden_command),
            ..ShaderInfo::default()
        };
        let spans = definitions.into_iter().map(|(_, span)| span).collect();
        let is_checked = file.is_some() && spec.check != Some(false);
        let (ranges, rows, path) = (ranges.to_vec(), input.rows(), from.path.clone());
        let recorded = input.recorded.clone();
        Ok(Self {
            info,
            text,
            source,
            spans,
            file,
            is_checked,
            ranges,
            rows,
            arguments,
            path,
            recorded,
        })
    }

    /// Its functions and entry points, with the inputs that `check` gives them.
    pub(crate) fn units(&self, lab: &Lab) -> anyhow::Result<Units> {
        let checker = Checker { lab, runners: &[], seed: 0, ranges: &self.ranges };
        checker.units(&self.path, &self.text, None)
    }

    /// Whether it declares a function or an entry point of this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.info.functions.iter().any(|function| function.name == name)
    }

    /// The names of the functions that it does not import.
    pub(crate) fn own_functions(&self) -> impl Iterator<Item = &str> {
        let functions = self.info.functions.iter().zip(&self.spans);
        let own = functions.filter(|(_, span)| !self.source.is_imported(span.start));
        own.map(|(function, _)| function.name.as_str())
    }

    /// Its code without blank lines, and without the functions that are `left_out`.
    pub(crate) fn source_without(&self, left_out: impl Fn(&str) -> bool) -> String {
        let functions = self.info.functions.iter().zip(&self.spans);
        let cuts = functions.filter(|(function, _)| left_out(&function.name));
        let rest = self.source.replaced(cuts.map(|(_, span)| (span.clone(), String::new())));
        let lines = rest.text().lines().map(str::trim_end).filter(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// Whether a shader with no function has one as it is written.
fn has_function_left_out(from: &ShaderFile, text: &ShaderText) -> Result<bool, Diagnostic> {
    let written = from.written()?;
    let code = written.text();
    Ok(match text.language {
        Language::Wgsl => !wgsl_definitions(code).is_empty(),
        Language::Glsl => {
            let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
            let code = Vec::from_iter(lines).join("\n");
            let tokens = Vec::from_iter(fp64_lab_glsl::tokens(&code).map(|x| x.text(&code)));
            tokens.windows(2).any(|pair| pair == [")", "{"])
        }
    })
}

fn wgsl_definitions(wgsl: &str) -> Vec<Definition> {
    let (mut definitions, mut tokens) = (Vec::new(), wgsl_tokens(wgsl));
    while let Some((start, _)) = tokens.find(|(_, token)| *token == "fn") {
        let Some((at, name)) = tokens.next() else { break };
        let mut depth = 0;
        let end = tokens.find(|&(_, token)| {
            depth += i32::from(token == "{") - i32::from(token == "}");
            token == "}" && depth == 0
        });
        definitions.push((at..at + name.len(), start..end.map_or(wgsl.len(), |(at, _)| at + 1)));
    }
    definitions
}

fn harden_command(file: &[String]) -> String {
    command_line(
        ["harden"].into_iter().chain(file.iter().map(String::as_str)).chain(["--in-place"]),
    )
}
