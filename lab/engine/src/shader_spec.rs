//! A `[shaders.NAME]` table, and the shaders that it stands for.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fp64_lab_check::Range;
use fp64_lab_kernel::Stage;
use fp64_lab_source::{Part, ShaderCommand, ShaderFile};
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use walkdir::WalkDir;

use crate::shader_input::{ShaderInput, read_capture};

/// What a `[shaders.NAME]` table holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShaderSpec {
    /// Its parts, joined in order. One path may be a glob, which makes a shader of each match. A
    /// capture's folder makes one of each of its shaders.
    #[serde(deserialize_with = "Part::one_or_many")]
    pub source: Vec<Part>,
    /// Globs for the matches that are left out.
    pub exclude: Vec<String>,
    /// What prints the shader, in place of a source.
    pub command: Option<String>,
    /// Names for its conditions and macros.
    pub defines: Vec<String>,
    /// Where imports and `#include` are looked for.
    pub include: Vec<PathBuf>,
    /// The stage of a GLSL shader whose name does not tell it.
    pub stage: Option<Stage>,
    /// The functions that must be proved.
    pub prove: Vec<String>,
    /// The least and the greatest value of some parameters, attributes and uniforms.
    pub ranges: BTreeMap<String, [f64; 2]>,
    /// With `false`, no runner runs it.
    pub check: Option<bool>,
}

/// One shader of a table, not yet read.
pub(crate) struct Declared {
    /// The table's name and, for a match of a glob, its path from the glob's first folder.
    pub name: String,
    pub input: ShaderInput,
}

impl ShaderSpec {
    /// The shaders of the table `name`, in a configuration in `folder`. There is at least one.
    pub(crate) fn declared(&self, name: &str, folder: &Path) -> Result<Vec<Declared>> {
        ensure!(!name.trim().is_empty(), "it needs a name");
        let is_blank = |part: &Part| part.file().as_os_str().is_empty();
        ensure!(!self.source.iter().any(is_blank), "its `source` has an empty path");
        if self.command.is_none() && self.source.iter().any(|it| folder.join(it.file()).is_dir()) {
            return self.captured(name, folder);
        }
        let is_glob = |part: &Part| is_pattern(part.file()) && !folder.join(part.file()).exists();
        let globs: Vec<usize> =
            (0..self.source.len()).filter(|at| is_glob(&self.source[*at])).collect();
        let place = match (&self.command, &globs[..]) {
            (Some(_), _) if !self.source.is_empty() => {
                bail!("give `source` or `command`, not both")
            }
            (None, _) if self.source.is_empty() => bail!("it needs a `source` or a `command`"),
            (_, []) => {
                ensure!(
                    self.exclude.is_empty(),
                    "`exclude` needs a `source` that is a glob or a capture"
                );
                let input = ShaderInput::of_file(self.file(name, folder, self.source.clone()))?;
                return Ok(vec![Declared { name: name.to_owned(), input }]);
            }
            (_, [place]) => *place,
            _ => bail!(
                "a list is joined into one shader, so it may hold only one glob; \
                 write `{{a,b}}` in that glob, or add another table"
            ),
        };
        let pattern = self.source[place].file();
        let is_other_part = |path: &Path| self.source.iter().any(|part| tidy(part.file()) == path);
        let excluded = self.excluded()?;
        let (start, mut matches) = matches(folder, &tidy(pattern))?;
        let found = matches.len();
        matches.retain(|path| !is_other_part(path) && !excluded.iter().any(|it| it.is_match(path)));
        match (found, matches.len()) {
            (0, _) => bail!("`{}` matches no file", folder.join(pattern).display()),
            (_, 0) => bail!("every file that `{}` matches is left out", pattern.display()),
            _ => {}
        }
        let declare = |path: PathBuf| {
            let within = path.strip_prefix(&start).unwrap_or(&path).iter();
            let within: Vec<_> = within.map(|part| part.to_string_lossy()).collect();
            let name = format!("{name}/{}", within.join("/"));
            let mut parts = self.source.clone();
            parts[place] = at(&parts[place], path.clone());
            Ok(Declared { input: ShaderInput::of_file(self.file(&name, folder, parts))?, name })
        };
        matches.into_iter().map(declare).collect()
    }

    /// The shaders of a table whose source is a capture's folder.
    fn captured(&self, name: &str, folder: &Path) -> Result<Vec<Declared>> {
        let [source] = &self.source[..] else {
            bail!("a capture's shaders are whole, so its folder cannot be in a list");
        };
        let (whole, excluded) = (self.file(name, folder, self.source.clone()), self.excluded()?);
        let declare = |input: ShaderInput| {
            let own = input.recorded_name()?;
            let is_excluded = excluded.iter().any(|it| it.is_match(tidy(source.file()).join(own)));
            let name = format!("{name}/{own}");
            (!is_excluded).then_some(Declared { name, input })
        };
        let inputs = ShaderInput::each_of(&read_capture(&whole)?, &whole.path);
        let declared = Vec::from_iter(inputs.into_iter().filter_map(declare));
        ensure!(!declared.is_empty(), "every shader of {} is left out", whole.path.display());
        Ok(declared)
    }

    fn excluded(&self) -> Result<Vec<GlobMatcher>> {
        self.exclude.iter().map(|glob| matcher(&tidy(Path::new(glob)))).collect()
    }

    /// Its `ranges`, as `check` and the audit take them.
    pub(crate) fn bounds(&self) -> Result<Vec<Range>> {
        let range = |(name, [low, high]): (&String, &[f64; 2])| {
            format!("{name}={low:?}..{high:?}").parse().ok().with_context(|| {
                format!("the range of `{name}` must be two finite numbers, the lesser first")
            })
        };
        self.ranges.iter().map(range).collect()
    }

    /// What the one reader takes. The last part names the shader's language and folder.
    fn file(&self, name: &str, folder: &Path, parts: Vec<Part>) -> ShaderFile {
        let mut before: Vec<Part> = parts.iter().map(|it| at(it, folder.join(it.file()))).collect();
        let (path, export) = match before.pop() {
            Some(Part::File(path)) => (path, None),
            Some(Part::Export { file, export }) => (file, Some(export)),
            None => (format!("<shader:{name}>").into(), None),
        };
        let command =
            |line: &String| ShaderCommand { line: line.clone(), folder: folder.to_owned() };
        ShaderFile {
            path,
            export,
            before,
            defines: self.defines.clone(),
            include: self.include.iter().map(|within| folder.join(within)).collect(),
            stage: self.stage,
            command: self.command.as_ref().map(command),
            ..ShaderFile::default()
        }
    }
}

/// The same part of another file.
fn at(part: &Part, file: PathBuf) -> Part {
    match part {
        Part::File(_) => Part::File(file),
        Part::Export { export, .. } => Part::Export { file, export: export.clone() },
    }
}

fn is_pattern(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[', '{'])
}

/// A path without its `./`, so that two spellings of it are equal.
fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

fn matcher(pattern: &Path) -> Result<GlobMatcher> {
    let pattern = pattern.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Ok(GlobBuilder::new(&pattern).literal_separator(true).build()?.compile_matcher())
}

/// The folder that a glob starts from, and the files that it matches, in order. All are from `folder`.
fn matches(folder: &Path, pattern: &Path) -> Result<(PathBuf, Vec<PathBuf>)> {
    let start: PathBuf = pattern.iter().take_while(|part| !is_pattern(Path::new(part))).collect();
    let rest = pattern.strip_prefix(&start)?;
    let is_deep = rest.to_string_lossy().contains("**");
    let depth = if is_deep { usize::MAX } else { rest.iter().count() };
    let (matcher, top) = (matcher(rest)?, Path::new(".").join(folder).join(&start));
    let mut found = Vec::new();
    if top.is_dir() {
        let walk = WalkDir::new(&top).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
        // As in a shell, hidden files are not matched: editors and macOS leave them beside sources.
        for entry in walk.filter_entry(|it| !it.file_name().as_encoded_bytes().starts_with(b".")) {
            let entry = entry.with_context(|| format!("cannot list {}", top.display()))?;
            let within = entry.path().strip_prefix(&top)?;
            if matcher.is_match(within) && !entry.path().is_dir() {
                found.push(start.join(within));
            }
        }
    }
    Ok((start, found))
}
