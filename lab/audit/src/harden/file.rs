//! Hardens a user's shader, and writes the result without harming what it was read from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fp64_lab_source::{
    Diagnostic, Language, Rewrite, ShaderFile, ShaderText, Source, constants, is_script, read_text,
    rewrite_file,
};
use fp64_lab_storage::write_atomically;

use super::draft::Draft;
use super::fences::{Request, harden};
use super::hardened::Hardened;
use super::{harmful, homes};

/// Where a hardened shader goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination<'a> {
    /// Nowhere: it is only returned.
    Memory,
    /// Into each file that needs a fence: the shader's own, a script, or one that it imports.
    InPlace,
    /// To another file.
    File(&'a Path),
}

/// A file that is to change.
struct Change {
    path: PathBuf,
    before: String,
    after: String,
}

/// Hardens the shader that was read from `file`, keeping its byte order mark and line ends.
pub fn harden_file(
    file: &ShaderFile,
    request: Request,
    destination: Destination,
) -> Result<Hardened, Diagnostic> {
    let (shader, first) = (request.shader, Draft::new(request.shader)?);
    match destination {
        Destination::File(out) => check_output(file, shader, &first, out)?,
        Destination::InPlace if file.text.is_some() || file.command.is_some() => {
            return Err(Diagnostic::new("this shader is in no file that could be overwritten"));
        }
        _ => {}
    }
    let mut hardened = harden(request)?;
    let rewrites = first.as_written().rewrites(&hardened.edits);
    if destination == Destination::InPlace {
        let mut rewrites =
            rewrites.ok_or_else(|| unplaceable("a fence falls between two files"))?;
        rewrites.splice(0..0, homes::in_each_file(shader, &first, &rewrites, &hardened)?);
        return in_place(file, request, &rewrites, hardened);
    }
    if let Some(mut rewrites) = rewrites.filter(|_| shader.modules.is_empty()) {
        rewrites.splice(0..0, homes::at_the_start(&shader.source, &hardened.declarations));
        hardened = as_one_file(file, request, &rewrites, hardened)?;
    }
    if let Destination::File(path) = destination {
        write(path, &hardened.text)?;
    }
    Ok(hardened)
}

/// The result as the user wrote it, with its macros and line ends, if the text of one file or one
/// string can hold it. With a fence in a file that it includes, it stays expanded.
fn as_one_file(
    file: &ShaderFile,
    request: Request,
    rewrites: &[Rewrite],
    hardened: Hardened,
) -> Result<Hardened, Diagnostic> {
    let source = &request.shader.source;
    let Some(mut written) = source.rewritten(rewrites) else { return Ok(hardened) };
    written.append(&Source::from_text("<fences>", &hardened.declarations.last));
    let is_whole_file = file.export.is_none() && file.text.is_none() && file.command.is_none();
    let mut text = written.text().to_owned();
    if is_whole_file && file.before.is_empty() {
        let original = read_text(&file.path)?;
        let last = homes::at_the_end(&file.path, &original, &hardened.declarations.last);
        let rewrites = Vec::from_iter(rewrites.iter().cloned().chain(last));
        text = rewrite_file(&file.path, &original, &rewrites).unwrap_or(text);
    }
    if request.shader.language == Language::Wgsl {
        return Ok(Hardened { text, ..hardened });
    }
    // What was audited is the expanded text, so the text that the user gets is audited as well.
    let again = audit_again(
        request,
        &ShaderText { source: written, ..request.shader.clone() },
        false,
        hardened,
    )?;
    Ok(Hardened { text, ..again })
}

/// Writes the files, and puts them back unless they then read as the shader that was hardened.
fn in_place(
    file: &ShaderFile,
    request: Request,
    rewrites: &[Rewrite],
    hardened: Hardened,
) -> Result<Hardened, Diagnostic> {
    let change = |path: &PathBuf| {
        let before = read_text(path)?;
        let after = rewrite_file(path, &before, rewrites);
        let after =
            after.ok_or_else(|| unplaceable("text that is used twice needs two repairs"))?;
        Ok(Change { path: path.clone(), before, after })
    };
    let paths = BTreeSet::from_iter(rewrites.iter().map(|rewrite| &rewrite.file));
    let changes: Vec<Change> =
        paths.iter().copied().map(change).collect::<Result<_, Diagnostic>>()?;
    let scripts =
        BTreeSet::from_iter(paths.into_iter().chain([&file.path]).filter(|x| is_script(x)));
    let strings = || Vec::from_iter(scripts.iter().flat_map(|path| constants(path)));
    let (strings_before, mut written) = (strings(), 0);
    let outcome = changes
        .iter()
        .try_for_each(|change| write(&change.path, &change.after).map(|()| written += 1))
        .and_then(|()| {
            let shader = file.read(drop).map_err(|why| unplaceable(&why.one_line()))?;
            let hardened = audit_again(request, &shader, !changes.is_empty(), hardened)?;
            check_neighbours(request, &shader, &strings_before, &strings()).map(|()| hardened)
        });
    if outcome.is_err() {
        changes[..written].iter().try_for_each(|change| write(&change.path, &change.before))?;
    }
    Ok(Hardened { changed: changes.into_iter().map(|change| change.path).collect(), ..outcome? })
}

/// Refuses a repair of shared text that another shader in the same scripts cannot take.
fn check_neighbours(
    request: Request,
    repaired: &ShaderText,
    before: &[(String, Source)],
    after: &[(String, Source)],
) -> Result<(), Diagnostic> {
    let compile = |source: &Source| {
        let draft = Draft::new(&ShaderText { source: source.clone(), ..repaired.clone() })?;
        draft.subject(None, request.compile)?;
        draft.validate()
    };
    for ((name, old), (_, new)) in before.iter().zip(after) {
        let is_untouched_or_checked = [old.text(), repaired.source.text()].contains(&new.text());
        if !is_untouched_or_checked && compile(old).is_ok() {
            compile(new).map_err(|why| {
                unplaceable(&format!("`{name}` shares text with it: {}", why.one_line()))
            })?;
        }
    }
    Ok(())
}

/// The findings of the shader as the user now has it, which must be no worse than the draft's.
///
/// Its code `has_moved` to other lines if it was read from files that were changed.
fn audit_again(
    request: Request,
    shader: &ShaderText,
    has_moved: bool,
    hardened: Hardened,
) -> Result<Hardened, Diagnostic> {
    let read = || {
        let draft = Draft::new(shader)?;
        let subject = request.subject(&draft)?;
        draft.validate()?;
        let again = request.conclude(&draft, &subject);
        // The search is slow. Code with the same fences, on the same lines, has the same harms.
        let is_same = again.work == hardened.work && !has_moved;
        Ok(match request.only_harmful {
            Some(_) if is_same && again.verdict() <= hardened.verdict() => None,
            Some(_) => Some(harmful::searched(again, &subject, &hardened.remaining)),
            None => Some(again),
        })
    };
    let Some(again) = read().map_err(|why: Diagnostic| unplaceable(&why.one_line()))? else {
        return Ok(hardened);
    };
    if again.verdict() > hardened.verdict() {
        return Err(unplaceable("some of its fences are lost"));
    }
    let Hardened { remaining, assumptions, .. } = again;
    Ok(Hardened { remaining, assumptions, ..hardened })
}

fn unplaceable(why: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "the repair does not hold in the files as they are laid out, so nothing was changed: {why}"
    ))
}

fn write(path: &Path, text: &str) -> Result<(), Diagnostic> {
    write_atomically(path, text.as_bytes())
        .map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", path.display())))
}

fn check_output(
    file: &ShaderFile,
    shader: &ShaderText,
    first: &Draft,
    out: &Path,
) -> Result<(), Diagnostic> {
    let is_out = |file: &&Path| same_file::is_same_file(file, out).unwrap_or(false);
    let included = first.glsl().into_iter().flat_map(|glsl| &glsl.included).map(PathBuf::as_path);
    let named = if file.export.is_none() && is_out(&file.path.as_path()) {
        format!("the input, {}; to overwrite it, use --in-place", file.path.display())
    } else if let Some(file) = shader.source.files().into_iter().chain(included).find(is_out) {
        format!("{}, which the input is read from; name another file", file.display())
    } else if is_script(out) {
        format!("a script, {}, and the result is a shader; name another file", out.display())
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(format!("-o names {named}")))
}
