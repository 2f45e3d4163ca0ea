//! `#include`, which WebGL lacks and most engines' build steps have.

use std::path::{Path, PathBuf};

use fp64_lab_source::{MAX_BYTES, Part, Root, is_script};

use super::{Lexeme, Place, Preprocessor, Result};

/// The most files that include one another.
const MAX_DEPTH: usize = 64;
/// The most times that a file is included, in all.
const MAX_INCLUDES: usize = 10_000;
/// What may be left off a file's name. three.js keeps each chunk as a script's default export.
const ENDINGS: [&str; 3] = ["", ".glsl", ".glsl.js"];

impl Preprocessor<'_> {
    pub(super) fn include(
        &mut self,
        directive: &Lexeme,
        rest: &[Lexeme],
        depth: usize,
    ) -> Result<()> {
        let (first, last) = (rest.first().unwrap_or(directive), rest.last().unwrap_or(directive));
        let place = Place { end: last.written.end, ..first.written };
        let quoted = &self.files[place.file].text()[place.start..place.end];
        let within = |open, close| quoted.strip_prefix(open)?.strip_suffix(close);
        let Some(name) = within('"', '"').or(within('<', '>')) else {
            return Err(self.at(place, "expected `#include \"FILE\"` or `#include <FILE>`"));
        };
        let Some(file) = self.find(name, place) else {
            let message = format!("cannot find `{name}`; name its folder with --include");
            return Err(self.at(place, message));
        };
        if self.once.contains(&canonical(&file)) {
            return Ok(());
        }
        if depth >= MAX_DEPTH {
            let message = format!(
                "includes are nested deeper than the limit of {MAX_DEPTH}; does `{name}` include itself?"
            );
            return Err(self.at(place, message));
        }
        let bytes: usize = self.files[1..].iter().map(|file| file.text().len()).sum();
        if self.files.len() > MAX_INCLUDES || bytes > MAX_BYTES {
            let mib = MAX_BYTES >> 20;
            let message = format!("includes pass the limit of {MAX_INCLUDES} files or {mib} MiB");
            return Err(self.at(place, message));
        }
        if !self.included.contains(&file) {
            self.included.push(file.clone());
        }
        let export = "default".to_owned();
        let part = if is_script(&file) { Part::Export { file, export } } else { Part::File(file) };
        let source = Root::Folder(PathBuf::new()).load(&[part]).map_err(|why| {
            if why.location.is_some() { why } else { self.at(place, why.message) }
        })?;
        self.file(&source, depth + 1)
    }

    /// Looks beside the file that asks, then beside the first file, then in the given folders.
    fn find(&self, name: &str, place: Place) -> Option<PathBuf> {
        let beside = [(place.file, place.start), (0, 0)];
        let own =
            beside.into_iter().filter_map(|(file, at)| self.files[file].origin(at)?.0.parent());
        let folders = own.chain(self.options.include.iter().map(PathBuf::as_path));
        let mut paths = folders.flat_map(|at| ENDINGS.map(|end| at.join(format!("{name}{end}"))));
        paths.find(|path| path.is_file()).map(|path| path.components().collect())
    }

    /// The file that holds a place, under the one name that it has however it is reached.
    pub(super) fn identity(&self, place: Place) -> Option<PathBuf> {
        self.files[place.file].origin(place.start).map(|(path, _)| canonical(path))
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
