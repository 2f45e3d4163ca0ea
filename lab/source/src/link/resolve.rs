//! Follows each name to the declaration that it means, reading modules as they are needed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::declarations::Contents;
use super::files::{Files, MAX_DEPTH, identity};
use super::references::Reference;
use super::search::{Ambiguous, Found, above, module_in};
use super::tokens::{Tokens, unquoted};
use super::{Module, Syntax, attributes, directives, package};
use crate::{Diagnostic, Source, did_you_mean};

/// Bevy's WESL has a module of this name, which holds each definition that has a number.
const CONSTANTS: &str = "constants";

/// A module that has been read.
pub(super) struct Unit {
    pub(super) file: PathBuf,
    /// Its text, with its conditions resolved.
    pub(super) source: Source,
    pub(super) contents: Contents,
}

/// A declaration, by its module and its place there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Item {
    pub(super) unit: usize,
    pub(super) index: usize,
}

/// What a name means.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Meaning {
    Item(Item),
    /// The value of the definition with this name.
    Definition(String),
    /// Nothing in any module: a keyword, a built-in name or a mistake.
    Free,
}

/// The modules of one link. The first is the file that was named.
pub(super) struct Resolver {
    pub(super) files: Files,
    pub(super) units: Vec<Rc<Unit>>,
    /// The root of each unit's WESL package, once that is known.
    packages: Vec<Option<PathBuf>>,
    by_file: HashMap<PathBuf, usize>,
    /// The module that a path names in a unit.
    by_path: HashMap<(usize, Vec<Rc<str>>), Option<usize>>,
    /// What a name that one unit takes from another means there.
    exported: HashMap<(usize, Rc<str>), Option<Meaning>>,
}

impl Resolver {
    pub(super) fn new(files: Files) -> Self {
        let (by_file, by_path, exported) = Default::default();
        Self { files, units: Vec::new(), packages: Vec::new(), by_file, by_path, exported }
    }

    /// Reads a module that others import as `path`, and gives its number.
    pub(super) fn add(
        &mut self,
        (file, package): Found,
        written: &Source,
        path: Option<String>,
    ) -> Result<usize, Diagnostic> {
        let tokens = Tokens::new(written);
        let path = directives::import_path(&tokens).or(path);
        let (listed, syntax) = (self.files.modules.len(), Syntax::of(&file, &tokens));
        self.files.modules.push(Module { file: file.clone(), syntax, path });
        self.files.spliced = [identity(&file)].into();
        let followed = directives::follow(written, &mut self.files, 0)?;
        if self.files.modules.len() > listed + 1 {
            self.files.modules[listed].syntax = Syntax::Vello;
        }
        let Files { defines, tested, .. } = &mut self.files;
        let source = attributes::resolve(followed.source, defines, tested)?;
        let contents = Contents::read(&source, followed.imports)?;
        self.by_file.insert(identity(&file), self.units.len());
        self.units.push(Rc::new(Unit { file, source, contents }));
        self.packages.push(package);
        Ok(self.units.len() - 1)
    }

    /// What a reference in a unit means.
    pub(super) fn meaning(&mut self, from: usize, used: &Reference) -> Result<Meaning, Diagnostic> {
        let unit = Rc::clone(&self.units[from]);
        let site = || unit.source.slice(used.span.clone());
        let (first, rest) = (&used.path[0], &used.path[1..]);
        if let Some(name) = unquoted(first).and_then(|marker| marker.strip_prefix('#')) {
            return Ok(Meaning::Definition(name.to_owned()));
        }
        if rest.is_empty() {
            return Ok(self.name_in(from, first, false, 0)?.unwrap_or(Meaning::Free));
        }
        match unit.contents.imports.contains_key(&**first) {
            true => Ok(self
                .imported(from, &used.path, Some(&site()), false, 0)?
                .unwrap_or(Meaning::Free)),
            false => self.item(from, &used.path, &site(), 0),
        }
    }

    /// What one name means in a unit or, if `is_outside`, to another that takes it from there.
    fn name_in(
        &mut self,
        at: usize,
        name: &Rc<str>,
        is_outside: bool,
        depth: usize,
    ) -> Result<Option<Meaning>, Diagnostic> {
        let unit = Rc::clone(&self.units[at]);
        match unit.contents.named.get(&**name).map(Vec::as_slice) {
            Some(&[index]) => return Ok(Some(Meaning::Item(Item { unit: at, index }))),
            Some(&[_, second, ..]) => {
                let span = unit.contents.declarations[second].name.clone();
                return Err(unit.source.diagnostic(span, format!("`{name}` is declared twice")));
            }
            _ => {}
        }
        if let Some(meaning) =
            self.imported(at, std::slice::from_ref(name), None, is_outside, depth)?
        {
            return Ok(Some(meaning));
        }
        let wildcards = unit.contents.imports.get("*").into_iter().flatten();
        for (import, _) in wildcards.filter(|(_, is_public)| *is_public || !is_outside) {
            let module = self.require_module(at, &import.path, &import.site)?;
            if let Some(meaning) = self.exported_by(module, name, &import.site, depth)? {
                return Ok(Some(meaning));
            }
        }
        Ok(None)
    }

    /// What a path means through the imports that give its first name.
    fn imported(
        &mut self,
        at: usize,
        path: &[Rc<str>],
        site: Option<&Source>,
        is_outside: bool,
        depth: usize,
    ) -> Result<Option<Meaning>, Diagnostic> {
        let unit = Rc::clone(&self.units[at]);
        let imports = unit.contents.imports.get(&*path[0]).into_iter().flatten();
        let mut found = None;
        for (import, _) in imports.filter(|(_, is_public)| *is_public || !is_outside) {
            let whole = [&import.path, &path[1..]].concat();
            // A path of one name is a module, and a module is not a value.
            if whole.len() < 2 {
                continue;
            }
            let meaning = self.item(at, &whole, site.unwrap_or(&import.site), depth)?;
            if found.replace(meaning.clone()).is_some_and(|other| other != meaning) {
                let message = format!("`{}` is imported twice, with two meanings", path[0]);
                return Err(import.site.error(message));
            }
        }
        Ok(found)
    }

    fn exported_by(
        &mut self,
        module: usize,
        name: &Rc<str>,
        site: &Source,
        depth: usize,
    ) -> Result<Option<Meaning>, Diagnostic> {
        if depth >= MAX_DEPTH {
            return Err(site.error(format!("imports nest past the limit of {MAX_DEPTH}")));
        }
        let key = (module, Rc::clone(name));
        if let Some(known) = self.exported.get(&key) {
            return Ok(known.clone());
        }
        // Modules that import a name from one another then find nothing, and do not loop.
        self.exported.insert(key.clone(), None);
        let meaning = self.name_in(module, name, true, depth + 1)?;
        self.exported.insert(key, meaning.clone());
        Ok(meaning)
    }

    /// What a whole path of two or more names means.
    fn item(
        &mut self,
        from: usize,
        path: &[Rc<str>],
        site: &Source,
        depth: usize,
    ) -> Result<Meaning, Diagnostic> {
        let (module_path, name) = (&path[..path.len() - 1], &path[path.len() - 1]);
        let is_constant = matches!(module_path, [only] if &**only == CONSTANTS);
        if is_constant
            && (self.files.defines.text(name).is_some()
                || self.module(from, module_path, site)?.is_none())
        {
            return Ok(Meaning::Definition(name.to_string()));
        }
        let module = self.require_module(from, module_path, site)?;
        self.exported_by(module, name, site, depth)?.ok_or_else(|| {
            let Unit { file, source, contents } = &*self.units[module];
            let mut known: Vec<&String> = contents.named.keys().collect();
            known.sort();
            let hint = source.left_out(name).unwrap_or_else(|| did_you_mean(name, known));
            site.error(format!("{} has no `{name}`{hint}", file.display()))
        })
    }

    fn require_module(
        &mut self,
        from: usize,
        path: &[Rc<str>],
        site: &Source,
    ) -> Result<usize, Diagnostic> {
        self.module(from, path, site)?.ok_or_else(|| {
            let path = path.join("::");
            site.error(format!("there is no module `{path}` {}", self.files.search.advice(&path)))
        })
    }

    fn module(
        &mut self,
        from: usize,
        path: &[Rc<str>],
        site: &Source,
    ) -> Result<Option<usize>, Diagnostic> {
        let key = (from, path.to_vec());
        if let Some(known) = self.by_path.get(&key) {
            return Ok(*known);
        }
        let module = match self.find(from, path).map_err(|why| site.error(why.to_string()))? {
            None => None,
            Some(found) => Some(match self.by_file.get(&identity(&found.0)) {
                Some(known) => *known,
                None => {
                    let written = self.files.open(&found.0, site)?;
                    let path = self.path_from_root(from, path, &found);
                    self.add(found, &written, path)?
                }
            }),
        };
        self.by_path.insert(key, module);
        Ok(module)
    }

    fn find(&mut self, from: usize, path: &[Rc<str>]) -> Result<Option<Found>, Ambiguous> {
        let unit = Rc::clone(&self.units[from]);
        let folder = match from {
            0 => self.files.search.folders().next(),
            _ => unit.file.parent(),
        };
        let folder = folder.unwrap_or(Path::new("")).to_owned();
        let search = &self.files.search;
        let supers = path.iter().take_while(|step| &***step == "super").count();
        if let (Some(file), 1) = (unquoted(&path[0]), path.len()) {
            return Ok(search.quoted(file).map(|file| (file, None)));
        }
        if supers > 0 {
            let folder = (1..supers).fold(folder, |folder, _| above(&folder));
            // The module of the folder `a` may also be `a.wesl` beside it.
            let beside = || {
                let name = identity(super::search::openable(&folder)).file_name()?.to_str()?.into();
                module_in(&above(&folder), &[name]).filter(|_| supers == path.len())
            };
            let file = module_in(&folder, &path[supers..]).or_else(beside);
            return Ok(file.map(|file| (file, self.packages[from].clone())));
        }
        if &*path[0] != "package" {
            return search.module(path);
        }
        if self.packages[from].is_none() {
            let imports = unit.contents.imports.values().flatten().map(|(import, _)| &import.path);
            let used = unit.contents.declarations.iter().flat_map(|declared| &declared.references);
            let paths = imports.chain(used.map(|reference| &reference.path));
            let paths = paths.filter(|path| &*path[0] == "package").map(|path| &path[1..]);
            self.packages[from] =
                Some(package::root(&folder, &Vec::from_iter(BTreeSet::from_iter(paths)), search)?);
        }
        let mut roots = self.packages[from].as_deref().into_iter().chain(search.folders().skip(1));
        Ok(roots.find_map(|root| Some((module_in(root, &path[1..])?, Some(root.to_owned())))))
    }

    /// How the first file would import a module that the unit `from` calls `path`.
    fn path_from_root(
        &self,
        from: usize,
        path: &[Rc<str>],
        (file, root): &Found,
    ) -> Option<String> {
        if !matches!(&*path[0], "package" | "super") || from == 0 && &*path[0] == "super" {
            return Some(path.join("::"));
        }
        let importer =
            self.files.modules.iter().find(|module| module.file == self.units[from].file);
        let package = match importer?.path.as_deref().filter(|_| from > 0) {
            Some(path) => path.split("::").next().filter(|package| *package != "super"),
            None => None,
        };
        let steps = file.strip_prefix(root.as_ref()?).ok()?.with_extension("");
        let steps = steps.iter().map(|step| step.to_string_lossy());
        Some(steps.fold(package.unwrap_or("package").to_owned(), |path, step| path + "::" + &step))
    }
}
