//! Lists the shader sources under a folder: files, and the strings in scripts and in Rust.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use fp64_lab_flavors::Library;
use fp64_lab_source::{
    Diagnostic, Part, ShaderFile, ShaderText, constants, is_script, language_of_name, read_text,
};
use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;

/// Folders of other people's code and of build output, whether or not Git ignores them.
const SKIPPED: [&str; 6] = ["node_modules", "target", "dist", "build", "out", "vendor"];

/// What is in the names of bundles and of tests, whose shaders are copies or are never shipped.
const SKIPPED_SCRIPTS: [&str; 3] = [".min.", ".test.", ".spec."];

/// Shader code has one of these, and most other code has none.
const SIGNS: [&str; 11] = [
    "void main",
    "vec2 ",
    "vec4 ",
    "float ",
    "vec2<",
    "vec2f",
    "vec4<",
    "vec4f",
    ": f32",
    "@compute",
    "@vertex",
];

/// Where a source is, as a table says it.
#[derive(Clone, Debug)]
pub struct Place {
    /// Its file or string.
    pub part: Part,
    /// The arithmetic that it calls without importing it, which goes in front of it.
    pub before: Option<Part>,
    /// The folder that its imports are under, if that is not its own.
    pub include: Option<PathBuf>,
}

/// A text that may be a library or a shader.
pub(crate) struct Candidate {
    pub(crate) part: Part,
    pub(crate) text: String,
    /// It is a whole script, of which no constant holds all the shader code.
    pub(crate) is_computed: bool,
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.part {
            Part::File(file) => write!(out, "{}", file.display()),
            Part::Export { file, export } => write!(out, "{} (`{export}`)", file.display()),
        }
    }
}

impl Place {
    /// The source, through the reader that a run will use.
    pub(crate) fn read(&self, defines: &[String]) -> Result<ShaderText, Diagnostic> {
        let export = match &self.part {
            Part::File(_) => None,
            Part::Export { export, .. } => Some(export.clone()),
        };
        let (path, include) = (self.part.file().to_owned(), Vec::from_iter(self.include.clone()));
        let (before, defines) = (Vec::from_iter(self.before.clone()), defines.to_vec());
        ShaderFile { path, export, before, include, defines, ..ShaderFile::default() }.read(drop)
    }

    pub(crate) fn library(&self, defines: &[String]) -> Result<Library, Diagnostic> {
        Library::new(self.read(defines)?)
    }
}

/// The distinct texts in a file or under a folder. Files come before strings.
pub(crate) fn candidates(path: &Path) -> Vec<Candidate> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !(SKIPPED.contains(&&*name) || SKIPPED_SCRIPTS.iter().any(|mark| name.contains(mark)))
    };
    let walk = WalkBuilder::new(path).require_git(false).filter_entry(is_searched).build();
    let entries = walk.flatten().filter(|entry| entry.file_type().is_some_and(|of| of.is_file()));
    let mut files: Vec<PathBuf> = entries.map(DirEntry::into_path).collect();
    files.sort_by_cached_key(|file| (is_script(file), file.clone()));
    let of_file = |file: &PathBuf| in_file(file.strip_prefix(".").unwrap_or(file), file == path);
    let mut all: Vec<Candidate> = files.par_iter().flat_map_iter(of_file).collect();
    // A script often passes on another's string, or a file's text.
    let mut seen = HashSet::new();
    all.retain(|one| seen.insert(one.text.clone()) || matches!(one.part, Part::File(_)));
    all
}

fn in_file(file: &Path, is_named: bool) -> Vec<Candidate> {
    let whole =
        |text, is_computed| Candidate { part: Part::File(file.to_owned()), text, is_computed };
    if !is_script(file) {
        // A file in a language that is not read is listed too, so that the user is told of it.
        let is_shader = is_named || !matches!(language_of_name(file), Ok(None));
        return Vec::from_iter(
            is_shader.then(|| whole(read_text(file).unwrap_or_default(), false)),
        );
    }
    let has_sign = |text: &str| SIGNS.iter().any(|sign| text.contains(sign));
    let Some(script) = read_text(file).ok().filter(|text| has_sign(text)) else {
        return Vec::new();
    };
    let strings = constants(file).into_iter().filter(|(_, source)| has_sign(source.text()));
    let mut found = Vec::from_iter(strings.map(|(export, source)| Candidate {
        part: Part::Export { file: file.to_owned(), export },
        text: source.text().to_owned(),
        is_computed: false,
    }));
    if found.is_empty() {
        found.push(whole(script, true));
    }
    found
}

/// The folder that holds every shader file, under which their imports must therefore be.
pub(crate) fn common_folder(candidates: &[Candidate]) -> Option<PathBuf> {
    let files = candidates.iter().map(|one| one.part.file()).filter(|file| !is_script(file));
    let shared = files.filter_map(Path::parent).reduce(|folder, other| {
        folder.ancestors().find(|above| other.starts_with(above)).unwrap_or(folder)
    })?;
    Some(if shared.as_os_str().is_empty() { Path::new(".") } else { shared }.to_owned())
}
