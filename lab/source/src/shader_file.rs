//! One shader as a user names it, and the one reader of every command.

use std::path::{Path, PathBuf};

use fp64_lab_kernel::{Language, Stage};

use crate::language::{language_of_name, language_of_text, stage_of_name};
use crate::link::{Linked, link};
use crate::{Defines, Diagnostic, Module, Part, Root, ShaderCommand, Source, is_script, nearest};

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
    /// Files and strings that are joined in front of it, in order.
    pub before: Vec<Part>,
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
    /// For GLSL, where `#include` looks.
    pub folders: Vec<PathBuf>,
    /// For WGSL, the defines that nothing in it uses.
    pub idle_defines: Vec<String>,
    /// For WGSL that was linked, each file that was read, this one first.
    pub modules: Vec<Module>,
}

impl ShaderText {
    /// WGSL that imports nothing, and is in no file that could be opened.
    pub fn of_wgsl(source: Source, defines: Defines) -> Result<Self, Diagnostic> {
        let (language, idle_defines) = (Language::Wgsl, source.idle_defines(&defines)?);
        let (stage, folders, modules) = Default::default();
        Ok(Self { source, defines, language, stage, folders, idle_defines, modules })
    }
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
        let mut source = Root::Folder(PathBuf::new()).load(&self.before)?;
        source.append(&self.written()?);
        let language = named.map_or_else(|| language_of_text(&self.path, source.text()), Ok)?;
        let (stage, folders, idle_defines, modules) = Default::default();
        let mut read =
            ShaderText { source, defines, language, stage, folders, idle_defines, modules };
        if language == Language::Glsl {
            read.stage = self.stage.or_else(|| self.stage_in_name());
            read.folders = self.folders();
        } else if let Some(linked) = link(&self.path, &read.source, &read.defines, self.folders())?
        {
            let Linked { source, modules, tested } = linked;
            let idle = read.defines.names().filter(|name| !tested.contains(*name));
            read.idle_defines = idle.map(str::to_owned).collect();
            // An engine gives every shader all of its definitions, so a near miss is no error here.
            let unset = || tested.iter().filter(|name| read.defines.text(name).is_none());
            let describe = |idle: &String| match nearest(idle, unset()) {
                Some(meant) => format!("`{idle}` (did you mean `{meant}`?)"),
                None => format!("`{idle}`"),
            };
            if !read.idle_defines.is_empty() {
                let idle = Vec::from_iter(read.idle_defines.iter().map(describe)).join(", ");
                note(format!("note: nothing in {name} or its imports uses {idle}"));
            }
            (read.source, read.modules) = (source, modules);
        } else {
            read.idle_defines = read.source.idle_defines(&read.defines)?;
            // luma.gl keeps its WGSL in scripts, and it alone has `@binding(auto)`.
            let may_be_lumas = self.export.is_some() || read.source.has_auto_bindings();
            if let Some(beyond) = read.source.beyond_luma().filter(|_| may_be_lumas) {
                note(format!("note: {}", beyond.one_line()));
            }
            for idle in &read.idle_defines {
                note(format!("note: no condition in {name} tests `{idle}`"));
            }
        }
        Ok(read)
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

    /// Its own text, with no condition resolved and nothing imported.
    pub fn written(&self) -> Result<Source, Diagnostic> {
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
