//! Guesses at types, and makes vectors and arrays shorter.

use crate::edit::Edit;
use crate::token::Class;
use crate::tree::{Role, Tree};

/// WGSL's scalars, with the suffix of their vectors' short names.
const SCALARS: [(&str, &str); 4] = [("f32", "f"), ("i32", "i"), ("u32", "u"), ("f16", "h")];

/// The most types that are taken from one shader.
const MOST_TYPES: usize = 12;

/// The vectors, matrices, arrays and structs that the shader names.
pub fn mentioned(tree: &Tree) -> Vec<String> {
    let is_composite = |&at: &usize| match tree.at(at).as_bytes() {
        [b'v', b'e', b'c', b'2'..=b'4', ..] | [b'm', b'a', b't', b'2'..=b'4', b'x', ..] => true,
        name => name == b"array" && tree.at(at + 1) == "<",
    };
    let structs = tree.declarations.iter().filter(|it| it.role == Role::Struct).map(|it| it.name);
    let mut types = Vec::new();
    for at in (0..tree.tokens.len()).rev().filter(is_composite).chain(structs) {
        let name = tree.text(at..tree.name_end(at));
        if !types.contains(&name) {
            types.push(name);
        }
        if types.len() == MOST_TYPES {
            break;
        }
    }
    types
}

/// The types that a value in the shader is likely to have, each spelt once.
pub fn plausible(tree: &Tree) -> Vec<String> {
    let mut types = vec!["bool".to_owned()];
    let has_halves = tree.tokens.iter().any(|it| it.text == "f16");
    for (scalar, suffix) in SCALARS.into_iter().filter(|it| has_halves || it.0 != "f16") {
        types.push(scalar.to_owned());
        types.extend((2..=4).map(|size| format!("vec{size}{suffix}")));
    }
    types.extend(mentioned(tree).into_iter().filter(|it| !it.starts_with("vec")));
    types
}

/// Makes all vectors of one size into scalars or shorter vectors, or gives them their short names.
pub fn shrink_vectors(tree: &Tree) -> Vec<Edit> {
    let sizes = [(4, 1), (3, 1), (2, 1), (4, 2), (3, 2), (4, 3)];
    let mut edits: Vec<Edit> = sizes.into_iter().map(|(old, new)| resize(tree, old, new)).collect();
    let mut short = Edit::default();
    for at in (0..tree.tokens.len()).filter(|&at| tree.name_end(at) == at + 4) {
        let name = tree.at(at);
        let scalar = SCALARS.iter().find(|it| it.0 == tree.at(at + 2));
        if let Some((_, suffix)) =
            scalar.filter(|_| name.starts_with("vec") || name.starts_with("mat"))
        {
            short = short.and(at..at + 4, format!("{name}{suffix}"));
        }
    }
    edits.push(short);
    edits
}

fn resize(tree: &Tree, old: usize, new: usize) -> Edit {
    let (mut edit, prefix) = (Edit::default(), format!("vec{old}"));
    for at in 0..tree.tokens.len() {
        let Some(suffix) = tree.at(at).strip_prefix(&prefix) else { continue };
        let is_named = |it: &&(&str, &str)| it.1 == suffix;
        edit = match SCALARS.iter().find(is_named) {
            _ if new > 1 => edit.and_each([at], &format!("vec{new}{suffix}")),
            Some((scalar, _)) => edit.and_each([at], scalar),
            None if tree.at(at + 1) == "<" => edit.and(at..tree.name_end(at), tree.at(at + 2)),
            None => edit.and_each([at], ""),
        };
        edit = with_first_arguments(tree, edit, at, new);
    }
    if edit.is_empty() {
        return edit;
    }
    for at in (1..tree.tokens.len()).filter(|&at| tree.before(at) == ".") {
        let swizzle = tree.at(at);
        if swizzle.len() <= 4 && swizzle.chars().all(|it| "xyzw".contains(it)) {
            let length = if swizzle.len() == old { new } else { swizzle.len() };
            let letter = |it| if "xyzw"[..new].contains(it) { it } else { 'x' };
            let letters: String = swizzle.chars().take(length).map(letter).collect();
            edit =
                if new == 1 { edit.and(at - 1..at + 1, "") } else { edit.and_each([at], &letters) };
        }
    }
    edit
}

/// Shortens every array of the type that starts here, or replaces the type by its element.
pub fn shrink_array(tree: &Tree, at: usize) -> Vec<Edit> {
    let Some(list) = tree.inside(at + 1).filter(|_| tree.at(at) == "array") else { return vec![] };
    let parts = tree.split(list.clone(), ",");
    let Some(element) = parts.first().filter(|_| tree.at(at + 1) == "<") else { return vec![] };
    let mut scalar = Edit::replace(at..list.end + 1, tree.text(element.clone()));
    let variable = tree.at(at.wrapping_sub(2));
    for index in (1..tree.tokens.len()).filter(|&it| tree.at(it) == "[") {
        if tree.before(index) == variable {
            scalar = scalar.and(index..tree.after(index), "");
        }
    }
    let mut edits = vec![scalar];
    let Some(count) = parts.get(1).filter(|it| tree.is(it.start, Class::Number)) else {
        return edits;
    };
    let old: usize = tree.at(count.start).trim_end_matches(['u', 'i']).parse().unwrap_or(0);
    let is_same =
        |&other: &usize| (0..list.len() + 3).all(|it| tree.at(other + it) == tree.at(at + it));
    for new in [1, 2, old / 2].into_iter().filter(|&it| 0 < it && it < old) {
        edits.push((0..tree.tokens.len()).filter(is_same).fold(Edit::default(), |edit, other| {
            let edit = edit.and_each([other + count.start - at], &new.to_string());
            with_first_arguments(tree, edit, other, new)
        }));
    }
    edits
}

fn with_first_arguments(tree: &Tree, edit: Edit, name: usize, count: usize) -> Edit {
    let arguments = tree.arguments(name).unwrap_or_default();
    match (arguments.get(count - 1), arguments.last()) {
        (Some(kept), Some(last)) if kept != last => edit.and(kept.end..last.end, ""),
        _ => edit,
    }
}
