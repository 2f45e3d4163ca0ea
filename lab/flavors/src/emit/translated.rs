//! Turns naga's output for a whole shader into a library with the WGSL's names and comments.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_call::{is_public, located};
use fp64_lab_kernel::{Backend, Kernel};
use fp64_lab_source::{Diagnostic, Source};
use fp64_lab_translate::{Dialect, Global, Shader, Signature};
use regex::Captures;

use super::names::NAME;
use super::outline::{Grammar, Outline};

/// What `roots` reach, or else the public functions. GLSL is ES 3.00, which later versions take.
pub(super) fn library(
    source: &Source,
    backend: Backend,
    roots: Option<&[&str]>,
) -> Result<String, Diagnostic> {
    let located = located(source);
    let functions = Shader::parse(source.text()).map_err(located)?.functions();
    let entry_point = format!("{}keep", Kernel::over(source.text()).prefix);
    let keeper = keeper(&entry_point, source.text(), &functions, roots);
    let shader = Shader::parse(&format!("{}\n{keeper}", source.text()));
    let shader = shader.map_err(located)?;
    let dialect = if backend == Backend::Glsl { Dialect::GlslEs300 } else { backend.into() };
    let translation = shader.translate(&entry_point, dialect).map_err(located)?;
    let code = fp64_lab_snapshot::render(backend, &translation.code)
        .map_err(|e| Diagnostic::new(e.to_string()))?;

    let globals = shader.globals(&entry_point).map_err(located)?;
    let code = without_scaffolding(&code, &translation.entry_point);
    let code = with_wgsl_names(&code, source.text(), &globals);
    Ok(with_comments(&code, source.text(), &functions, backend))
}

/// An entry point that uses each root, so that naga writes them all.
fn keeper(name: &str, wgsl: &str, functions: &[Signature], roots: Option<&[&str]>) -> String {
    let is_root = |name: &str| roots.map_or(is_public(name), |roots| roots.contains(&name));
    let called = functions.iter().filter(|function| is_root(&function.name));
    let calls: String = called.filter_map(|function| function.placeholder_call(name)).collect();
    let values = Outline::of(wgsl, Grammar::Wgsl).declarations.into_iter();
    let values = values.filter(|one| one.is_value && roots.is_some()).flat_map(|one| one.names);
    let read = |value| format!("{{ let {name}_value = {value}; }}\n");
    let reads: String = values.filter(|value| is_root(value)).map(read).collect();
    format!("@fragment fn {name}() {{\n{calls}{reads}}}")
}

/// Drops the entry point, which is last, and what only a whole shader of wgpu's needs.
fn without_scaffolding(code: &str, entry_point: &str) -> String {
    let is_body = |line: &&str| !line.contains(&format!(" {entry_point}("));
    let body: Vec<&str> =
        code.lines().take_while(is_body).filter(|line| !line.starts_with("#version")).collect();
    let mut body = body.join("\n");
    if let (Some(start), Some(declared)) =
        (body.find("struct NagaConstants"), body.find("ConstantBuffer<NagaConstants>"))
    {
        body.replace_range(
            start..body[declared..].find('\n').map_or(body.len(), |end| declared + end),
            "",
        );
    }
    body
}

/// naga adds `_` to a name that ends in a digit, and names GLSL's resources after their bindings.
fn with_wgsl_names(code: &str, wgsl: &str, globals: &[Global]) -> String {
    let used: BTreeSet<&str> = NAME.find_iter(code).map(|name| name.as_str()).collect();
    let mut names = BTreeMap::new();
    for name in Outline::of(wgsl, Grammar::Wgsl).names() {
        if name.ends_with(|c: char| c.is_ascii_digit()) && !used.contains(name) {
            names.insert(format!("{name}_"), name.to_owned());
        }
    }
    for Global { name, binding, .. } in globals {
        let is_its_variable = |word: &&str| {
            word.starts_with("_group_") && word.ends_with(&format!("_binding_{binding}_fs"))
        };
        let Some(variable) = used.iter().copied().find(is_its_variable) else { continue };
        names.insert(variable.to_owned(), name.clone());
        let declaration = code.lines().find(|line| line.contains(variable));
        let block = declaration.and_then(|line| line.split_once(" {")?.0.rsplit(' ').next());
        names.extend(block.map(|block| (block.to_owned(), format!("{name}_block"))));
    }
    let rename = |word: &Captures| names.get(&word[0]).map_or(&word[0], String::as_str).to_owned();
    NAME.replace_all(code, rename).into_owned()
}

/// Puts each function's WGSL comment above its definition. MSL's become `inline`, as a header needs.
fn with_comments(code: &str, wgsl: &str, functions: &[Signature], backend: Backend) -> String {
    let mut out = String::new();
    for line in code.lines() {
        let is_definition =
            line.starts_with(char::is_alphabetic) && !line.ends_with(';') && line.contains('(');
        let name = line.split('(').next().and_then(|head| head.rsplit(' ').next());
        if let Some(function) =
            functions.iter().find(|f| is_definition && Some(f.name.as_str()) == name)
        {
            let above =
                wgsl[..function.span.start].lines().rev().take_while(|line| line.starts_with("//"));
            let comment: Vec<&str> = above.collect();
            out.extend(
                comment.into_iter().rev().map(|line| format!("{}\n", line.trim_end_matches('\\'))),
            );
        }
        let inline = if is_definition && backend == Backend::Msl && !line.starts_with("template") {
            "inline "
        } else {
            ""
        };
        out += &format!("{inline}{line}\n");
    }
    out
}
