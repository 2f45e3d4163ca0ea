//! Edits that leave a shader's meaning alone, and so are made many at a time.

use std::collections::{HashMap, HashSet};

use fp64_lab_source::Language;

use crate::edit::Edit;
use crate::tree::{Form, Role, Tree};

/// Removes the declarations that neither the kept function nor a `spared` name reaches.
pub fn unreached(tree: &Tree, spared: impl Fn(Role, &str) -> bool) -> Edit {
    let all = &tree.declarations;
    let root = all.len();
    let mut owners = vec![root; tree.tokens.len()];
    let mut reaches = vec![Vec::new(); root + 1];
    for (index, it) in all.iter().enumerate().filter(|(_, it)| it.role != Role::Parameter) {
        if tree.is_kept(it) || spared(it.role, tree.at(it.name)) {
            reaches[owners[it.name]].push(index);
        }
        owners[it.span.clone()].fill(index);
    }
    for (index, declaration) in all.iter().enumerate() {
        declaration.uses.iter().for_each(|&at| reaches[owners[at]].push(index));
    }
    let (mut is_reached, mut waiting) = (vec![false; root + 1], vec![root]);
    while let Some(index) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            waiting.extend(&reaches[index]);
        }
    }
    let dead = all.iter().zip(is_reached).filter(|(it, live)| !live && it.role != Role::Parameter);
    Edit::remove(dead.map(|(it, _)| it.span.clone()))
}

/// Adds the removal of the brackets that group nothing, and of commas that end a list.
pub fn and_needless_brackets(tree: &Tree, mut edit: Edit) -> Edit {
    for outer in tree.expressions.iter().filter(|it| it.form == Form::Bracketed) {
        let &[inner] = &outer.operands[..] else { continue };
        let is_syntax = tree.language == Language::Glsl
            && matches!(tree.before(outer.span.start), "if" | "while" | "switch");
        let groups = outer.is_operand && tree.expressions[inner].form == Form::Operation;
        // The inner pair of `((a + b)) * c` goes, so the outer one must stay.
        let is_double = tree.expressions[inner].form == Form::Bracketed;
        if !(is_syntax || groups || (is_double && outer.is_operand)) {
            edit = edit.and_each([outer.span.start, outer.span.end - 1], "");
        }
    }
    let is_last_comma = |&at: &usize| tree.at(at) == "," && matches!(tree.at(at + 1), ")" | "}");
    edit.and_each((0..tree.tokens.len()).filter(is_last_comma), "")
}

/// Gives short names to locals and helpers. The names that inputs are derived from stay.
pub fn short_names(tree: &Tree) -> Edit {
    let taken: HashSet<&str> = tree.tokens.iter().map(|it| it.text).collect();
    let names = |letters: &'static str| {
        let suffixes = (0_usize..).map(|it| if it == 0 { String::new() } else { format!("_{it}") });
        let all = suffixes.flat_map(move |end| letters.chars().map(move |it| format!("{it}{end}")));
        all.filter(|name| !taken.contains(name.as_str()))
    };
    let (mut values, mut functions) = (names("abcdemnpqrstuvw"), names("fghk"));
    let kept = tree.kept().map_or(0..0, |it| it.span.clone());
    let mut chosen: HashMap<(bool, &str), Option<String>> = HashMap::new();
    let mut edit = Edit::default();
    for declaration in &tree.declarations {
        let old = tree.at(declaration.name);
        let is_function = declaration.role == Role::Function;
        let is_free = match declaration.role {
            Role::Local => true,
            Role::Parameter => !kept.contains(&declaration.name),
            Role::Function => old != tree.keep && old != "main",
            Role::Struct | Role::Global => false,
        };
        if is_free && old.len() > 1 {
            let fresh = || if is_function { functions.next() } else { values.next() };
            let new = chosen.entry((is_function, old)).or_insert_with(fresh);
            let tokens = declaration.uses.iter().copied().chain([declaration.name]);
            edit = edit.and_each(tokens, new.as_deref().unwrap_or(old));
        }
    }
    edit
}
