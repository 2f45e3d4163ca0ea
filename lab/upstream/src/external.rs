//! Translators that are commands, such as naga-cli and Tint.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use fp64_lab_kernel::{Backend, Code, Fault, Stage};
use fp64_lab_translate::{Dialect, Layout, Translation};
use rspirv::binary::Assemble;
use rspirv::dr::Instruction;
use rspirv::spirv::Op;

use crate::{Error, Unusable, foreign, marks};
use fp64_lab_process::{Scratch, banner};

const PLACEHOLDERS: [&str; 5] = ["{input}", "{output}", "{backend}", "{format}", "{entry_point}"];

/// A command that turns a WGSL file into one back end's code.
#[derive(Clone, Debug)]
pub struct External {
    name: String,
    program: PathBuf,
    arguments: Arguments,
    time_limit: Duration,
}

/// What an entry point is run with.
pub struct Resources {
    /// The binding of each variable that it reaches.
    pub bindings: HashMap<String, u32>,
    /// The number of levels, or of samples, if every sampled texture has the same.
    pub levels: Option<u32>,
}

#[derive(Clone, Debug)]
enum Arguments {
    NagaCli,
    Given(Vec<String>),
}

/// naga-cli's flags for the options that the built-in naga gets.
fn naga_cli_arguments(backend: Backend, dialect: Dialect) -> Vec<String> {
    let own = match backend {
        Backend::Msl => "--metal-version 3.2 --index-bounds-check-policy Restrict",
        Backend::Hlsl if dialect == Dialect::Hlsl6 => "--shader-model 66",
        Backend::Hlsl => "--shader-model 51",
        // `-g` is the only way to get the names that snapshots and costs need.
        Backend::Spirv => {
            "--spirv-version 1.6 --index-bounds-check-policy Restrict --keep-coordinate-space -g"
        }
        Backend::Glsl => "--profile core450 --image-load-bounds-check-policy ReadZeroSkipWrite",
    };
    let shared = "--compact --entry-point {entry_point} {input} {output}";
    own.split(' ').chain(shared.split(' ')).map(str::to_owned).collect()
}

impl External {
    /// naga-cli, with the options that the built-in naga gets.
    pub fn naga_cli(program: &Path, time_limit: Duration) -> Result<Self, Error> {
        let command = program.display().to_string();
        let program = find(&command)?;
        let banner =
            banner(&program).map_err(|fault| unusable(&command, Unusable::NoVersion(fault)))?;
        let version = banner.trim();
        if !version.starts_with(|first: char| first.is_ascii_digit()) || version.contains(' ') {
            return Err(unusable(&command, Unusable::NotNagaCli));
        }
        let name = format!("naga-cli {version}");
        Ok(Self { name, program, arguments: Arguments::NagaCli, time_limit })
    }

    /// Any command line, split as a shell would. With no `{output}`, it must print the code.
    pub fn command(line: &str, time_limit: Duration) -> Result<Self, Error> {
        let words = shlex::split(line).ok_or_else(|| unusable(line, Unusable::OpenQuote))?;
        let Some((program, arguments)) = words.split_first().filter(|_| line.contains("{input}"))
        else {
            return Err(unusable(line, Unusable::NoInput));
        };
        let arguments = Arguments::Given(arguments.to_vec());
        Ok(Self { name: line.to_owned(), program: find(program)?, arguments, time_limit })
    }

    /// Its name, with its version where that is known.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The layout with which the built-in naga has the same options as this.
    pub fn layout(&self) -> Layout {
        match self.arguments {
            Arguments::NagaCli => Layout::Absent,
            Arguments::Given(_) => Layout::Wgpu,
        }
    }

    /// Translates one entry point for a runner, which must know where each resource goes.
    pub fn translate_to_run(
        &self,
        wgsl: &str,
        entry_point: &str,
        stage: Stage,
        dialect: Dialect,
        Resources { mut bindings, levels }: Resources,
    ) -> Result<Translation, Fault> {
        let (backend, immediate) = (backend(dialect)?, marks::immediate(wgsl));
        let needs_layout = immediate.is_some() || marks::mentions(wgsl, "num_workgroups");
        if (backend, self.layout()) == (Backend::Hlsl, Layout::Absent) && needs_layout {
            let why = "naga-cli cannot be given registers for immediates or `num_workgroups`";
            return Err(Fault::Unsupported(why.to_owned()));
        }
        if marks::mentions(wgsl, "texture_external") {
            let why = "the lab cannot tell which planes a command gives an external texture";
            return Err(Fault::Uncovered(why.to_owned()));
        }
        bindings.extend(immediate);
        let marked = match backend {
            Backend::Msl | Backend::Glsl => &marks::mark(wgsl, &bindings),
            Backend::Hlsl | Backend::Spirv => wgsl,
        };
        foreign::adopt(backend, wgsl, self.translate(marked, entry_point, stage, dialect)?, levels)
    }

    /// Translates one entry point, and leaves the code as it was written.
    pub fn translate(
        &self,
        wgsl: &str,
        entry_point: &str,
        stage: Stage,
        dialect: Dialect,
    ) -> Result<Translation, Fault> {
        let backend = backend(dialect)?;
        let extension = match (backend, stage) {
            (Backend::Msl, _) => "metal",
            (Backend::Hlsl, _) => "hlsl",
            (Backend::Spirv, _) => "spv",
            (Backend::Glsl, Stage::Compute) => "comp",
            (Backend::Glsl, Stage::Fragment) => "frag",
            (Backend::Glsl, Stage::Vertex) => "vert",
        };
        let scratch = Scratch::new()?;
        let [input, output] =
            ["wgsl", extension].map(|e| scratch.path().join(format!("shader.{e}")));
        fs::write(&input, wgsl).map_err(Fault::failed)?;

        let template = match &self.arguments {
            Arguments::NagaCli => naga_cli_arguments(backend, dialect),
            Arguments::Given(arguments) => arguments.clone(),
        };
        let [input_name, output_name] = [&input, &output].map(|path| path.display().to_string());
        let format = if dialect == Dialect::Hlsl { "hlsl-fxc".into() } else { backend.to_string() };
        let values = [input_name, output_name, backend.to_string(), format, entry_point.to_owned()];
        let fill = |word: &String| {
            let pairs = PLACEHOLDERS.iter().zip(&values);
            pairs.fold(word.clone(), |word, (placeholder, value)| word.replace(placeholder, value))
        };
        let mut command = Command::new(&self.program);
        let printed = scratch.run(command.args(template.iter().map(fill)), self.time_limit)?;
        let writes_a_file = template.iter().any(|word| word.contains("{output}"));
        let bytes = if writes_a_file { fs::read(&output).unwrap_or_default() } else { printed };
        let code = match (code(backend, bytes)?, &self.arguments) {
            (Code::Words(words), Arguments::NagaCli) => Code::Words(without_source(&words)?),
            (code, _) => code,
        };
        let entry_point = foreign::entry_point(backend, &code, entry_point);
        Ok(Translation { code, entry_point, bindings: BTreeMap::new() })
    }
}

fn backend(dialect: Dialect) -> Result<Backend, Fault> {
    match dialect {
        Dialect::Msl => Ok(Backend::Msl),
        Dialect::Hlsl | Dialect::Hlsl6 => Ok(Backend::Hlsl),
        Dialect::Spirv => Ok(Backend::Spirv),
        Dialect::Glsl => Ok(Backend::Glsl),
        Dialect::GlslEs300 => {
            Err(Fault::Unsupported("a command cannot be asked for GLSL ES".into()))
        }
    }
}

/// Takes out what `-g` adds besides names: the WGSL, its file's name and its lines.
fn without_source(words: &[u32]) -> Result<Vec<u32>, Fault> {
    let mut module = rspirv::dr::load_words(words).map_err(Fault::failed)?;
    let is_code = |instruction: &Instruction| instruction.class.opcode != Op::Line;
    module.debug_string_source.clear();
    module.types_global_values.retain(is_code);
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.instructions.retain(is_code);
    }
    Ok(module.assemble())
}

fn unusable(command: &str, why: Unusable) -> Error {
    Error::Command { command: command.to_owned(), why }
}

fn find(program: &str) -> Result<PathBuf, Error> {
    which::which(program).map_err(|_| unusable(program, Unusable::NoProgram))
}

fn code(backend: Backend, bytes: Vec<u8>) -> Result<Code, Fault> {
    if bytes.is_empty() {
        return Err(Fault::failed("the command wrote no code"));
    }
    match (backend, bytes.as_chunks()) {
        (Backend::Spirv, (words, [])) => {
            Ok(Code::Words(words.iter().copied().map(u32::from_le_bytes).collect()))
        }
        (Backend::Spirv, _) => Err(Fault::failed("the command wrote no binary SPIR-V")),
        _ => String::from_utf8(bytes).map(Code::Text).map_err(Fault::failed),
    }
}
