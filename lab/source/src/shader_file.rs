//! One shader as a user names it: a file, with how to read it.

use std::path::PathBuf;

use crate::{Defines, Diagnostic, Part, Root, Source, is_script};

/// A WGSL file, or the string that a script exports.
#[derive(Clone, Debug, Default)]
pub struct ShaderFile {
    /// Where it is.
    pub path: PathBuf,
    /// The name of the string, if the file is a script.
    pub export: Option<String>,
    /// Names for its conditions, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Its WGSL, if that is in memory already. The path then only names it.
    pub text: Option<String>,
}

impl ShaderFile {
    /// The source as it is written, and its defines. `note` is told of each that nothing tests.
    pub fn read(&self, note: impl Fn(String)) -> Result<(Source, Defines), Diagnostic> {
        let defines = Defines::try_from(self.defines.clone());
        let defines = defines.map_err(|why| Diagnostic::new(why.to_string()))?;
        let (name, file) = (self.path.display(), self.path.clone());
        let load = |part| Root::Folder(PathBuf::new()).load(&[part]);
        let source = match (&self.text, self.export.clone()) {
            (Some(text), _) => Source::from_text(file, text),
            (None, Some(export)) => load(Part::Export { file, export })?,
            (None, None) if is_script(&file) => {
                let message = format!("{name} is a script; name its shader with --export");
                return Err(Diagnostic::new(message));
            }
            (None, None) => load(Part::File(file))?,
        };
        for idle in source.idle_defines(&defines)? {
            note(format!("note: no condition in {name} tests `{idle}`"));
        }
        Ok((source, defines))
    }

    /// The words that name it on a command line.
    pub fn arguments(&self) -> Vec<String> {
        let name = self.path.display().to_string();
        let path = if name.starts_with('-') { format!("./{name}") } else { name };
        let defines = self.defines.iter().map(|define| format!("--define={define}"));
        let export = self.export.iter().map(|export| format!("--export={export}"));
        [path].into_iter().chain(defines).chain(export).collect()
    }
}
