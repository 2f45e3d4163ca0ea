//! Tells which folder WESL's `package::` stands for in a file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::search::{Ambiguous, Search, above, module_in, openable};
use crate::read_text;

/// A package's folder is at or below the nearest of these.
const MANIFESTS: [&str; 3] = ["wesl.toml", "Cargo.toml", "package.json"];

/// The root of the package of a file in `folder`, which uses `paths` after `package::`.
///
/// Bevy and wesl-rs set the root in Rust, so with no `wesl.toml` it is told from the paths: it is the
/// folder, from the file's own up to its manifest or an included folder, in which most are found.
pub(super) fn root(
    folder: &Path,
    paths: &[&[Rc<str>]],
    search: &Search,
) -> Result<PathBuf, Ambiguous> {
    let real = |folder: &Path| openable(folder).canonicalize().unwrap_or_default();
    let included: Vec<PathBuf> = search.folders().skip(1).map(real).collect();
    let own = real(folder);
    let is_top = |folder: &Path| {
        MANIFESTS.iter().any(|manifest| folder.join(manifest).is_file())
            || included.iter().any(|included| included == folder)
    };
    let height = own.ancestors().position(is_top).unwrap_or(0);
    let folders = std::iter::successors(Some(folder.to_owned()), |folder| Some(above(folder)));
    let candidates: Vec<PathBuf> = folders.take(height + 1).collect();
    let configured = configured_root(&candidates[height]).map(|root| real(&root));
    if let Some(root) = candidates.iter().find(|folder| Some(real(folder)) == configured) {
        return Ok(root.clone());
    }
    let found_in = |folder: &Path| {
        // A path names a module, or else an item in one, which says less about the folder.
        let is_module = |path: &[Rc<str>]| module_in(folder, path).is_some();
        let score = |path: &&[Rc<str>]| match path.split_last() {
            Some(_) if is_module(path) => 2,
            Some((_, module)) if is_module(module) => 1,
            _ => 0,
        };
        paths.iter().map(score).sum::<usize>()
    };
    let scores: Vec<_> = candidates.iter().map(|folder| found_in(folder)).collect();
    let most = scores.iter().copied().max().unwrap_or(0);
    let best = candidates.iter().zip(scores).filter(|(_, score)| *score == most);
    let best: Vec<&PathBuf> = best.map(|(folder, _)| folder).collect();
    match (best.iter().find(|folder| included.contains(&real(folder))), &best[..]) {
        (Some(root), _) | (None, [root]) => Ok((*root).clone()),
        (None, [one, other, ..]) if most > 0 => {
            Err(Ambiguous(openable(one).to_owned(), openable(other).to_owned()))
        }
        _ => Ok(folder.to_owned()),
    }
}

/// The root that a folder's `wesl.toml` names, at its top or under `[package]`.
fn configured_root(folder: &Path) -> Option<PathBuf> {
    let table: toml::Table = read_text(&folder.join("wesl.toml")).ok()?.parse().ok()?;
    let root = table.get("root").or_else(|| table.get("package")?.get("root"));
    Some(folder.join(root.and_then(toml::Value::as_str).unwrap_or("shaders")))
}
