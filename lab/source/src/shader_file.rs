//! One shader as a user names it, and the one reader of every command.

use std::path::{Path, PathBuf};

use fp64_lab_kernel::{Language, Stage};

use crate::language::{language_of_name, language_of_text, stage_of_name};
use crate::{Defines, Diagnostic, Part, Root, ShaderCommand, Source, is_script};

/// A shader file, a string in a script, or what a command prints, with how to read it.
#[derive(Clone, Debug, Default)]
pub struct ShaderFile {
    /// Where it is.
    pub path: PathBuf,
    /// The name of the string, if the file is a script.
    pub export: Option<String>,
    /// Names for its conditions and macros, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Its text, if that is in memory already. The path then only names it.
    pub text: Option<String>,
    /// Where imports and `#include` are looked for, after the file's own folder.
    pub include: Vec<PathBuf>,
    /// The stage of a GLSL shader whose name does not tell it.
    pub stage: Option<Stage>,
    /// What prints its text. The path then only names it.
    pub command: Option<ShaderCommand>,
}

/// A shader that has been read.
#[derive(Clone, Debug)]
pub struct ShaderText {
    /// WGSL with its imports linked in, or GLSL as it is written. luma.gl's conditions are still in
    /// it, for [`Source::preprocess`].
    pub source: Source,
    /// The names for its conditions and macros.
    pub defines: Defines,
    /// Its language.
    pub language: Language,
    /// For GLSL, the stage that was given, or else the one in the file's name.
    pub stage: Option<Stage>,
    /// For WGSL, the defines that nothing in it uses.
    pub idle_defines: Vec<String>,
}

impl ShaderFile {
    /// Reads it. `note` is told of each define that nothing uses.
    pub fn read(&self, note: impl Fn(String)) -> Result<ShaderText, Diagnostic> {
        let defines = Defines::try_from(self.defines.clone());
        let defines = defines.map_err(|why| Diagnostic::new(why.to_string()))?;
        if let Some(folder) = self.include.iter().find(|folder| !folder.is_dir()) {
            return Err(Diagnostic::new(format!(
                "{} is not a folder to include",
                folder.display()
            )));
        }
        let name = self.path.display();
        let is_named_by_path = self.command.is_none() && self.export.is_none();
        let named = if is_named_by_path { language_of_name(&self.path)? } else { None };
        let source = self.written()?;
        let language = named.map_or_else(|| language_of_text(&self.path, source.text()), Ok)?;
        if language == Language::Glsl {
            let stage = self.stage.or_else(|| self.stage_in_name());
            return Ok(ShaderText { source, defines, language, stage, idle_defines: Vec::new() });
        }
        let idle_defines = source.idle_defines(&defines)?;
        for idle in &idle_defines {
            note(format!("note: no condition in {name} tests `{idle}`"));
        }
        Ok(ShaderText { source, defines, language, stage: None, idle_defines })
    }

    /// The folders under which imports and `#include` are looked for, in order.
    pub fn folders(&self) -> Vec<PathBuf> {
        let own = match &self.command {
            Some(command) => &command.folder,
            None => self.path.parent().unwrap_or(Path::new("")),
        };
        [own.to_owned()].into_iter().chain(self.include.iter().cloned()).collect()
    }

    /// The words that name it on a command line. A command's output must be saved at its path first.
    pub fn arguments(&self) -> Vec<String> {
        let name = self.path.display().to_string();
        let path = if name.starts_with('-') { format!("./{name}") } else { name };
        let defines = self.defines.iter().map(|define| format!("--define={define}"));
        let export = self.export.iter().map(|export| format!("--export={export}"));
        let include = self.include.iter().map(|folder| format!("--include={}", folder.display()));
        let stage = self.stage.iter().map(|stage| format!("--stage={stage}"));
        [path].into_iter().chain(defines).chain(export).chain(include).chain(stage).collect()
    }

    fn written(&self) -> Result<Source, Diagnostic> {
        let file = self.path.clone();
        let load = |part| Root::Folder(PathBuf::new()).load(&[part]);
        match (&self.text, &self.command, self.export.clone()) {
            (Some(text), ..) => Ok(Source::from_text(file, text)),
            (None, Some(command), _) => Ok(Source::from_text(file, command.output()?)),
            (None, None, Some(export)) => load(Part::Export { file, export }),
            (None, None, None) if is_script(&file) => Err(Diagnostic::new(format!(
                "{} is a script; name its shader with --export",
                file.display()
            ))),
            (None, None, None) => load(Part::File(file)),
        }
    }

    /// A script such as `layer.vertex.glsl.ts` tells the stage in the rest of its name.
    fn stage_in_name(&self) -> Option<Stage> {
        match is_script(&self.path) {
            true => stage_of_name(&self.path.with_extension("")),
            false => stage_of_name(&self.path),
        }
    }
}
