//! Chooses the files, and the places in them, that get the declarations of the fence functions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fp64_lab_glsl::Glsl;
use fp64_lab_source::{
    Diagnostic, Module, Rewrite, ShaderText, Source, Syntax, is_script, read_text, wgsl_tokens,
};

use super::draft::Draft;
use super::fencing::Declarations;
use super::hardened::Hardened;
use super::syntax::mentions;

/// The declarations and imports that the files with these fences in them need.
pub fn in_each_file(
    shader: &ShaderText,
    first: &Draft,
    fences: &[Rewrite],
    hardened: &Hardened,
) -> Result<Vec<Rewrite>, Diagnostic> {
    let edited = BTreeSet::from_iter(fences.iter().map(|fence| fence.file.as_path()));
    match first.glsl() {
        _ if edited.is_empty() => Ok(Vec::new()),
        Some(glsl) => for_glsl(&shader.source, glsl, &edited, &hardened.declarations),
        None => for_wgsl(shader, fences, &edited, &hardened.declarations.last),
    }
}

/// Each file gets its own guarded copy, since other shaders may include it too.
fn for_glsl(
    whole: &Source,
    glsl: &Glsl,
    edited: &BTreeSet<&Path>,
    declarations: &Declarations,
) -> Result<Vec<Rewrite>, Diagnostic> {
    let (mut rewrites, for_includes) = (Vec::new(), declarations.for_any_version());
    for &file in edited {
        let start = glsl.as_called.extent_of(file).map_or(0, |span| span.start);
        let is_in_function =
            glsl.functions.iter().any(|x| x.span.start < start && start < x.span.end);
        let (own, declarations) = match whole.extent_of(file) {
            _ if is_in_function => (whole.clone(), declarations),
            Some(span) => (whole.slice(span), declarations),
            None => (Source::from_text(file, read_text(file)?), &for_includes),
        };
        rewrites.extend(at_the_start(&own, declarations).filter(|new| !rewrites.contains(new)));
    }
    rewrites.extend(after(whole, whole.text().len(), &declarations.last));
    Ok(rewrites)
}

/// GLSL's declarations, before all code and after the directives that must come first.
pub fn at_the_start(source: &Source, declarations: &Declarations) -> Option<Rewrite> {
    let text = source.text();
    let (mut place, mut depth, mut line_end, mut is_due) = (0, 0, 0, false);
    let mut tokens = fp64_lab_glsl::tokens(text);
    while let Some(token) = tokens.next() {
        if token.start < line_end {
            continue;
        }
        if token.text(text) != "#" {
            break;
        }
        line_end = text[token.start..].find('\n').map_or(text.len(), |end| token.start + end + 1);
        match tokens.next().map_or("", |name| name.text(text)) {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth -= 1,
            "version" | "extension" => (place, is_due) = (line_end, true),
            _ => {}
        }
        if is_due && depth == 0 {
            (place, is_due) = (line_end, false);
        }
    }
    let guarded = Some(declarations.guarded()).filter(|text| !text.is_empty())?;
    let (file, at) = match place.checked_sub(1) {
        Some(last) => source.written(last..place).map(|(file, span)| (file, span.end))?,
        None => source.origin(0)?,
    };
    // A string may be joined to text that does not end its line.
    let start = if place == 0 && is_script(file) { "\n" } else { "" };
    Some(Rewrite { file: file.to_owned(), span: at..at, text: format!("{start}{guarded}") })
}

/// Text at the end of a shader file.
pub fn at_the_end(file: &Path, original: &str, text: &str) -> Option<Rewrite> {
    let (end, start) = (original.len(), if original.ends_with(['\r', '\n']) { "" } else { "\n" });
    let rewrite =
        || Rewrite { file: file.to_owned(), span: end..end, text: format!("{start}{text}") };
    (!text.is_empty()).then(rewrite)
}

/// Text after the byte before `end`, in whichever file or string that byte is.
fn after(whole: &Source, end: usize, text: &str) -> Option<Rewrite> {
    let (file, last) = whole.written(end.checked_sub(1)?..end).filter(|_| !text.is_empty())?;
    let start = if whole.text()[..end].ends_with('\n') { "" } else { "\n" };
    Some(Rewrite {
        file: file.to_owned(),
        span: last.end..last.end,
        text: format!("{start}{text}"),
    })
}

/// WGSL may declare a name only once, so one file gets them all, and the others import from it.
fn for_wgsl(
    shader: &ShaderText,
    fences: &[Rewrite],
    edited: &BTreeSet<&Path>,
    declarations: &str,
) -> Result<Vec<Rewrite>, Diagnostic> {
    let files = shader.source.files();
    let texts = files.iter().map(|&file| Ok((file, read_text(file)?)));
    let texts: BTreeMap<&Path, String> = texts.collect::<Result<_, Diagnostic>>()?;
    let home = home(&texts, edited);
    // A file may have declarations that this shader does not reach.
    let is_new = |part: &&str| {
        let name = declared_name(part);
        name.is_some_and(|name| !declares(&texts[home], name)) || !has_fences(&texts[home])
    };
    let parts: Vec<&str> = declarations.trim().split_terminator("\n\n").filter(is_new).collect();
    let text = if parts.is_empty() { String::new() } else { format!("\n{}\n", parts.join("\n\n")) };
    let mut rewrites = Vec::from_iter(match shader.source.extent_of(home) {
        Some(span) if is_script(home) => after(&shader.source, span.end, &text),
        _ => at_the_end(home, &texts[home], &text),
    });
    let Some(from) = shader.modules.iter().find(|module| module.file == home) else {
        return Ok(rewrites);
    };
    for module in shader.modules.iter().filter(|module| module.file != home) {
        let own = fences.iter().filter(|fence| fence.file == module.file);
        let words = own.flat_map(|fence| wgsl_tokens(&fence.text)).map(|(_, word)| word);
        let is_wanted = |name: &&str| {
            (declares(&text, name) || declares(&texts[home], name))
                && name.starts_with("fp64")
                && mentions(&texts[module.file.as_path()], name) == 0
        };
        let names = BTreeSet::from_iter(words.filter(is_wanted));
        rewrites.extend(import(module, &texts[module.file.as_path()], from, names));
    }
    Ok(rewrites)
}

/// The file that has the fence functions already, or else an edited one that needs no other.
fn home<'p>(texts: &BTreeMap<&'p Path, String>, edited: &BTreeSet<&'p Path>) -> &'p Path {
    // A file needs another if it names it. Naming too much only passes over a file that would serve.
    let needs = |file: &Path, other: &Path| {
        let stem = other.file_stem().unwrap_or_default().to_string_lossy();
        let is_import = |line: &&str| {
            line.contains("import") || line.contains("::") || line.contains("include_str")
        };
        file != other && texts[file].lines().filter(is_import).any(|line| line.contains(&*stem))
    };
    let edited_below = |file: &'p Path| {
        let (mut reached, mut pending) = (BTreeSet::from([file]), vec![file]);
        while let Some(next) = pending.pop() {
            pending
                .extend(texts.keys().filter(|other| needs(next, other) && reached.insert(other)));
        }
        reached.intersection(edited).count()
    };
    let fenced = texts.iter().find(|(_, text)| has_fences(text)).map(|(file, _)| *file);
    let lowest = || edited.iter().copied().min_by_key(|file| edited_below(file));
    fenced.or_else(lowest).unwrap_or(Path::new(""))
}

fn has_fences(text: &str) -> bool {
    ["fp64_fence_words", "fp64_fence_word"].iter().any(|name| declares(text, name))
}

fn declares(text: &str, name: &str) -> bool {
    let forms = [format!("fn {name}("), format!("var {name}:"), format!("var<uniform> {name}:")];
    forms.iter().any(|form| text.contains(form))
}

/// The name of the function or the resource in one declaration, which may have a comment.
fn declared_name(declaration: &str) -> Option<&str> {
    let mut words = wgsl_tokens(declaration).map(|(_, word)| word);
    words.find(|word| word.starts_with("fp64"))
}

/// The line that brings names into a module. Vello's files share one scope, and need none.
fn import(module: &Module, text: &str, from: &Module, names: BTreeSet<&str>) -> Option<Rewrite> {
    let (path, list) = (from.path.as_ref()?, Vec::from_iter(names).join(", "));
    let is_wesl = module.syntax == Syntax::Wesl || from.syntax == Syntax::Wesl;
    let line = match module.syntax {
        _ if list.is_empty() => return None,
        Syntax::Vello => return None,
        _ if is_wesl => format!("import {path}::{{{list}}};\n"),
        _ => format!("#import {path}::{{{list}}}\n"),
    };
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    Some(Rewrite { file: module.file.clone(), span: start..start, text: line })
}
