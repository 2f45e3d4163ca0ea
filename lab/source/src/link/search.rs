//! Finds the file of a module under the folders that imports are looked for in.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::directives::import_path;
use super::tokens::Tokens;
use crate::{Source, read_text};

/// The most files and folders that are listed under one folder.
const MAX_ENTRIES: usize = 100_000;
const EXTENSIONS: [&str; 2] = ["wesl", "wgsl"];
/// Folders that hold what a build made or fetched. One is searched only if it is named itself.
const SKIPPED: [&str; 2] = ["target", "node_modules"];
/// Where a package keeps its modules.
const PACKAGE_FOLDERS: [&str; 4] = ["src", "shaders", "src/shaders", ""];

/// Why a module was not found.
#[derive(Debug, thiserror::Error)]
#[error("this could be {} or {}; include a folder that holds only one of them", .0.display(), .1.display())]
pub(super) struct Ambiguous(pub(super) PathBuf, pub(super) PathBuf);

/// A module's file, with the folder of its WESL package if the search told that.
pub(super) type Found = (PathBuf, Option<PathBuf>);

/// What is under one folder.
#[derive(Default)]
struct Listing {
    /// Files by the path in their `#define_import_path`.
    declared: HashMap<String, Vec<PathBuf>>,
    /// Files by their name, less its extension.
    named: HashMap<String, Vec<PathBuf>>,
    /// Folders by the name of the package that each would be.
    packages: HashMap<String, Vec<PathBuf>>,
    is_cut_short: bool,
}

/// The folders to search, in order. Each is listed once, if that is needed.
pub(super) struct Search(Vec<(PathBuf, OnceCell<Listing>)>);

/// The file of the module at `steps` in a folder. With no steps, that is the folder's own module.
pub(super) fn module_in(folder: &Path, steps: &[Rc<str>]) -> Option<PathBuf> {
    let stem = steps.iter().fold(folder.to_owned(), |path, step| path.join(&**step));
    let own = (!steps.is_empty()).then(|| stem.clone());
    let stems = own.into_iter().chain(["package", "lib"].map(|name| stem.join(name)));
    let mut files =
        stems.flat_map(|stem| EXTENSIONS.map(|extension| stem.with_extension(extension)));
    files.find(|file| file.is_file())
}

/// The folder that holds a folder, written from the same place.
pub(super) fn above(folder: &Path) -> PathBuf {
    match (folder.file_name(), folder.parent()) {
        (Some(_), Some(parent)) => parent.to_owned(),
        _ => folder.join(".."),
    }
}

/// A folder as the system takes it: the empty path is the current one.
pub(super) fn openable(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// `bevy_pbr-0.20.1` is how Cargo names the folder of the package `bevy_pbr`.
fn package_name(folder: &Path) -> Option<String> {
    let parts = folder.file_name()?.to_str()?.split('-');
    let words =
        parts.take_while(|part| !(part.starts_with(char::is_numeric) && part.contains('.')));
    Some(Vec::from_iter(words).join("_"))
}

/// The one file among `files`. Copies of one text count as one.
fn only<T>(
    files: impl IntoIterator<Item = (PathBuf, T)>,
) -> Result<Option<(PathBuf, T)>, Ambiguous> {
    let mut files = files.into_iter();
    let Some(first) = files.next() else { return Ok(None) };
    match files.find(|(other, _)| read_text(other).ok() != read_text(&first.0).ok()) {
        Some((other, _)) => Err(Ambiguous(first.0, other)),
        None => Ok(Some(first)),
    }
}

impl Listing {
    fn of(folder: &Path) -> Self {
        let is_searched = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
        };
        // Files come before folders, so that a listing that is cut short holds the nearest ones.
        let walk = (WalkDir::new(openable(folder)).follow_links(true).min_depth(1))
            .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()));
        let mut entries = walk.into_iter().filter_entry(is_searched).flatten();
        let mut listing = Self::default();
        for entry in entries.by_ref().take(MAX_ENTRIES) {
            let path = entry.path();
            let path = folder.join(path.strip_prefix(openable(folder)).unwrap_or(path));
            let is_shader = EXTENSIONS.iter().any(|known| path.extension() == Some(known.as_ref()));
            if entry.file_type().is_dir() {
                listing.add_package(&path.clone(), path);
            } else if is_shader && entry.file_type().is_file() {
                listing.add_file(path);
            }
        }
        listing.is_cut_short = entries.next().is_some();
        // The folder may be a package itself, or the place where one keeps its modules.
        let real = openable(folder).canonicalize().unwrap_or_default();
        listing.add_package(&real, folder.to_owned());
        for inner in
            PACKAGE_FOLDERS.iter().filter(|inner| !inner.is_empty() && real.ends_with(inner))
        {
            let package = real.ancestors().nth(inner.split('/').count()).unwrap_or(&real);
            listing.add_package(package, folder.to_owned());
        }
        listing
    }

    fn add_package(&mut self, named_as: &Path, folder: PathBuf) {
        if let Some(name) = package_name(named_as) {
            self.packages.entry(name).or_default().push(folder);
        }
    }

    fn add_file(&mut self, path: PathBuf) {
        let text = read_text(&path).ok().filter(|text| text.contains("define_import_path"));
        let declared =
            text.and_then(|text| import_path(&Tokens::new(&Source::from_text("", text))));
        match declared {
            Some(declared) => self.declared.entry(declared).or_default().push(path),
            None => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                self.named.entry(name).or_default().push(path);
            }
        }
    }
}

impl Search {
    pub(super) fn new(folders: Vec<PathBuf>) -> Self {
        Self(folders.into_iter().map(|folder| (folder, OnceCell::new())).collect())
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(folder, _)| folder.as_path())
    }

    fn listings(&self) -> impl Iterator<Item = (&Path, &Listing)> {
        self.0
            .iter()
            .map(|(folder, listing)| (&**folder, listing.get_or_init(|| Listing::of(folder))))
    }

    /// The module that declares this path, or else the one at that path in a package.
    pub(super) fn module(&self, path: &[Rc<str>]) -> Result<Option<Found>, Ambiguous> {
        let Some((package, steps)) = path.split_first() else { return Ok(None) };
        for (folder, listing) in self.listings() {
            let declared = listing.declared.get(&path.join("::")).map_or(&[][..], Vec::as_slice);
            // Bevy keeps a stand-in such as `dummy_resolve.wgsl` beside `resolve.wgsl`, with one path.
            let is_namesake = |file: &PathBuf| {
                let stem = file.file_stem().unwrap_or_default().to_string_lossy();
                steps.last().unwrap_or(package).ends_with(&*stem)
            };
            let has_namesake = declared.iter().any(is_namesake);
            let declared = declared.iter().filter(|file| !has_namesake || is_namesake(file));
            let in_package = |folder: &PathBuf| {
                let mut roots = PACKAGE_FOLDERS.iter().map(|inner| folder.join(inner));
                roots.find_map(|root| Some((module_in(&root, steps)?, Some(root))))
            };
            let packages = listing.packages.get(&**package).into_iter().flatten();
            let found = match only(declared.map(|file| (file.clone(), None)))? {
                None => only(packages.filter_map(in_package))?,
                found => found,
            };
            if let Some(found) = found.or_else(|| Some((module_in(folder, path)?, None))) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Whether some module gives itself this path.
    pub(super) fn is_declared(&self, path: &str) -> bool {
        self.listings().any(|(_, listing)| listing.declared.contains_key(path))
    }

    /// The file of Vello's `#import name`, which Vello keeps in `shared`.
    pub(super) fn named(&self, name: &str) -> Result<Option<PathBuf>, Ambiguous> {
        for (folder, listing) in self.listings() {
            let files = listing.named.get(name).map_or(&[][..], Vec::as_slice);
            let within =
                |inner: &str| files.iter().find(|file| file.parent() == Some(&folder.join(inner)));
            let found = match within("shared").or_else(|| within("")) {
                Some(file) => Some(file.clone()),
                None => only(files.iter().map(|file| (file.clone(), ())))?.map(|(file, ())| file),
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The file of naga_oil's `#import "shaders/a.wgsl"`, whose path starts at Bevy's assets.
    pub(super) fn quoted(&self, path: &str) -> Option<PathBuf> {
        let path = Path::new(path.split_once("://").map_or(path, |(_, path)| path));
        let path = path.strip_prefix("/").unwrap_or(path);
        // A folder such as `assets/shaders` may be some way down that path already.
        let from = |folder: &Path| {
            let real = openable(folder).canonicalize().unwrap_or_default();
            let leads = path.ancestors().skip(1).filter(|lead| real.ends_with(lead));
            let rests = leads.filter_map(|lead| path.strip_prefix(lead).ok());
            rests.map(|rest| folder.join(rest)).find(|file| file.is_file())
        };
        self.folders().find_map(from)
    }

    /// The end of a message about a module that is not there.
    pub(super) fn advice(&self, name: &str) -> String {
        let listed = || self.0.iter().filter_map(|(_, listing)| listing.get());
        let known =
            listed().flat_map(|listing| listing.declared.keys().chain(listing.named.keys()));
        let mut known: Vec<&String> = known.filter(|known| *known != name).collect();
        known.sort();
        let meant =
            crate::nearest(name, known).filter(|meant| strsim::levenshtein(meant, name) <= 2);
        let folders = self.folders().map(|folder| openable(folder).display().to_string());
        let cut = match listed().any(|listing| listing.is_cut_short) {
            true => format!(", in the first {MAX_ENTRIES} entries of each"),
            false => String::new(),
        };
        let next = meant.map_or("name its folder with --include".to_owned(), |meant| {
            format!("did you mean `{meant}`?")
        });
        format!("under {}{cut}; {next}", Vec::from_iter(folders).join(" or "))
    }
}
