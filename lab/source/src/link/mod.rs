//! Links WGSL that has the imports and definitions of naga_oil, Vello or WESL into one module.
//!
//! The linker works on text, so that what the user wrote stays in verbatim pieces of a [`Source`].
//! Each module loses its `#` lines (`directives`) and its `@if`s (`attributes`), and is split into
//! `declarations` with their `references`. `resolve` follows those from the first file into the
//! modules that `search` finds, and `write` joins what was reached. A declaration keeps its name
//! unless that would then mean two things.

mod attributes;
mod declarations;
mod directives;
mod files;
mod imports;
mod older;
mod package;
mod references;
mod resolve;
mod search;
mod tokens;
mod write;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::files::Files;
use self::resolve::Resolver;
use self::search::Search;
use self::tokens::{Tokens, is_word};
use crate::{Defines, Diagnostic, MAX_BYTES, Source};

/// How a WGSL file names other files and chooses its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// It names none, and has at most luma.gl's `#if` lines.
    Plain,
    /// `#import a::b`, `#define_import_path` and `#{NAME}`.
    NagaOil,
    /// `#import name`, which puts the text of `name.wgsl` in its place.
    Vello,
    /// `import a::b;` and `@if`.
    Wesl,
}

/// One file of a linked shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    /// The file, as it was opened.
    pub file: PathBuf,
    /// The syntax of its own imports. One that Vello's `#import` brought in has Vello's.
    pub syntax: Syntax,
    /// What the first file would write to import it, such as `bevy_pbr::utils` or `package::ds`.
    pub path: Option<String>,
}

/// A shader with its imports.
pub(crate) struct Linked {
    pub(crate) source: Source,
    pub(crate) modules: Vec<Module>,
    /// The names that conditions and substitutions use.
    pub(crate) tested: BTreeSet<String>,
}

impl Syntax {
    /// Vello's is told from naga_oil's only once an import is found.
    fn of(file: &Path, tokens: &Tokens) -> Self {
        let is_wesl = |at: usize| {
            let is_import = tokens.get(at) == "import"
                && matches!(tokens.before(at), "" | ";" | "public")
                && (is_word(tokens.get(at + 1)) || tokens.get(at + 1) == "{");
            is_import || attributes::is_condition(tokens, at) || tokens.is_pair(at, "::")
        };
        if file.extension().is_some_and(|extension| extension == "wesl") {
            Self::Wesl
        } else if directives::are_beyond_conditions(tokens) {
            Self::NagaOil
        } else if (0..tokens.len()).any(is_wesl) {
            Self::Wesl
        } else {
            Self::Plain
        }
    }
}

fn too_long() -> String {
    format!("with its imports and definitions, this passes the limit of {} MiB", MAX_BYTES >> 20)
}

/// Links the WGSL of `file`, unless it is plain. Its imports are looked for under `folders`.
pub(crate) fn link(
    file: &Path,
    written: &Source,
    defines: &Defines,
    folders: Vec<PathBuf>,
) -> Result<Option<Linked>, Diagnostic> {
    let tokens = Tokens::new(written);
    if Syntax::of(file, &tokens) == Syntax::Plain {
        return Ok(None);
    }
    let mut resolver = Resolver::new(Files {
        search: Search::new(folders),
        defines: defines.with(&directives::own_defines(&tokens)?),
        tested: BTreeSet::new(),
        modules: Vec::new(),
        spliced: Default::default(),
        bytes: written.text().len(),
    });
    resolver.add((file.to_owned(), None), written, None)?;
    let reached = resolver.reach()?;
    resolver.require_values(&reached)?;
    let mut source = resolver.write(&reached)?;
    let Files { modules, tested, .. } = resolver.files;
    if modules[0].syntax == Syntax::NagaOil {
        source = older::spell_out(&source)?;
    }
    source.scripts = written.files().into_iter().map(Path::to_owned).collect();
    source.scripts.extend(modules.iter().map(|module| module.file.clone()));
    Ok(Some(Linked { source, modules, tested }))
}
