//! Audits what the command line names, and works out the commands that may follow.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fp64_lab_audit::{Audited, IdleRange, Query};
use fp64_lab_flavors::Flavor;
use fp64_lab_report::audit::Entry;
use fp64_lab_source::{Diagnostic, Range, ShaderFile, command_line, wgsl_tokens};
use rayon::prelude::*;

use crate::lab::Lab;
use crate::notes::note;
use crate::selection::Selection;
use crate::shader::Shader;
use crate::shader_input::ShaderInput;
use crate::stages::{audits, shader_audits};

/// The audits of some files.
pub struct Audits {
    /// Those that were made.
    pub entries: Vec<Entry>,
    /// Each file that could not be audited, and why.
    pub unread: Vec<(PathBuf, Diagnostic)>,
}

/// Audits files and captures. One shader that cannot be read does not hide what the others show.
pub fn of_files(lab: &Lab, files: &[ShaderFile], query: Query) -> Result<Audits> {
    let mut inputs = Vec::new();
    for file in files {
        let found = ShaderInput::all(std::slice::from_ref(file))?;
        inputs.extend(found.into_iter().map(|input| (file, input)));
    }
    if let Some(name) = query.function.filter(|_| inputs.len() > 1) {
        inputs.retain(|(_, input)| may_declare(&input.file, name));
        ensure!(!inputs.is_empty(), "none of these shaders has a function `{name}`");
    }
    ensure!(
        query.replay.is_none() || inputs.len() == 1,
        "a witness is of one shader, so name only its file"
    );
    let compile = |text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
    let audit = |(named, input): &(&ShaderFile, ShaderInput)| -> Result<_, Box<_>> {
        let audited = Audited::file(&input.file, input.rows(), query, &compile, note);
        let audited = audited.map_err(|why| Box::new((input.file.path.clone(), why)))?;
        let mut words = named.arguments();
        words.extend(taken(query.ranges, &audited));
        words.extend(query.function.map(|name| format!("--function={name}")));
        words.extend(match named.export {
            Some(_) => vec!["--in-place".to_owned()],
            None => vec![format!("--out={}", hardened_path(&named.path).display())],
        });
        let check = named.path.is_dir().then(|| command("check", &named.arguments()));
        Ok(Entry { audited, harden: Some(command("harden", &words)), check, needs_proof: false })
    };
    let (mut entries, mut unread) = (Vec::new(), Vec::<(PathBuf, Diagnostic)>::new());
    for outcome in inputs.par_iter().map(audit).collect::<Vec<_>>() {
        match outcome {
            Ok(entry) => entries.push(entry),
            Err(refusal) => unread.push(*refusal),
        }
    }
    if entries.is_empty() {
        return Err(unread.swap_remove(0).1.into());
    }
    // The range may be for a shader that could not be read, which fails the command in any case.
    if unread.is_empty() {
        refuse_idle_ranges(&entries)?;
    }
    Ok(Audits { entries, unread })
}

/// Audits each flavor and shader that is selected.
pub fn of_selected(lab: &Lab, selection: &Selection, query: Query) -> Result<Audits> {
    let function = query.function;
    let (flavors, mut shaders) = lab.flavors_and_shaders(selection)?;
    shaders.retain(|one| one.file.is_some() && function.is_none_or(|name| one.has(name)));
    let name = function.unwrap_or_default();
    ensure!(flavors.len() + shaders.len() > 0, "none of these shaders has a function `{name}`");
    let of_flavor = |flavor: &Flavor| {
        let audited = audits::audited(lab, flavor, query)?;
        Ok(Entry { audited, harden: lab.harden_command(flavor), check: None, needs_proof: true })
    };
    let of_shader = |shader: &Shader| {
        let audited = shader_audits::audited(lab, shader, query)
            .with_context(|| format!("shader `{}`", shader.info.name))?;
        let harden = shader.arguments.clone().map(|mut words| {
            words.extend(shader.ranges.iter().map(Range::argument));
            words.extend(taken(query.ranges, &audited).chain(["--in-place".to_owned()]));
            command("harden", &words)
        });
        Ok(Entry { audited, harden, check: None, needs_proof: false })
    };
    // A shader's function is no mistake for the flavors to complain of.
    let is_of_shaders = function.is_some() && !shaders.is_empty() && selection.flavors.is_empty();
    let of_flavors = flavors.par_iter().map(of_flavor);
    let of_flavors = of_flavors.filter(|audit: &Result<Entry>| audit.is_ok() || !is_of_shaders);
    let entries: Vec<Entry> =
        of_flavors.chain(shaders.par_iter().map(of_shader)).collect::<Result<_>>()?;
    refuse_idle_ranges(&entries)?;
    Ok(Audits { entries, unread: Vec::new() })
}

fn refuse_idle_ranges(entries: &[Entry]) -> Result<(), Diagnostic> {
    IdleRange::refuse(&Vec::from_iter(entries.iter().map(|it| &it.audited.idle_ranges[..])))
}

/// Whether a shader's code has a function's name. One that cannot be read may.
pub(crate) fn may_declare(file: &ShaderFile, function: &str) -> bool {
    let name = function.split('(').next().unwrap_or_default().trim();
    let has = |code: &str| wgsl_tokens(code).any(|(_, token)| token == name);
    file.read(drop).map_or(true, |text| has(text.source.text()))
}

/// The options for those ranges that bound an input of a subject.
fn taken<'a>(ranges: &'a [Range], audited: &'a Audited) -> impl Iterator<Item = String> + 'a {
    let is_taken = |range: &&Range| audited.idle_ranges.iter().all(|idle| idle.name != range.name);
    ranges.iter().filter(is_taken).map(Range::argument)
}

fn command(name: &str, arguments: &[String]) -> String {
    command_line([name].into_iter().chain(arguments.iter().map(String::as_str)))
}

/// A name beside a shader or a capture that keeps its extensions, and so its language and stage.
fn hardened_path(path: &Path) -> PathBuf {
    match path.file_name() {
        Some(name) => path.with_file_name(format!("hardened-{}", name.to_string_lossy())),
        None => path.join("../hardened-capture"),
    }
}
