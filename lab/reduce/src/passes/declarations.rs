//! Shrinks functions and structs, together with their uses.

use fp64_lab_source::Language;

use crate::edit::Edit;
use crate::tree::{Declaration, Role, Span, Tree};

/// Replaces a helper's whole body by the return of a zero value or of a parameter.
pub fn empty_function(tree: &Tree, function: &Declaration) -> Vec<Edit> {
    let is_helper = function.role == Role::Function && !tree.is_kept(function);
    let Some(body) = function.value.clone().filter(|_| is_helper) else { return Vec::new() };
    let Some(result) = tree.result_type(function) else { return vec![Edit::replace(body, "")] };
    let parameters = tree.declarations.iter().filter(|it| it.role == Role::Parameter);
    let own = parameters.filter(|it| function.span.contains(&it.name));
    let same = own.filter(|it| tree.text(it.name + 2..it.span.end) == tree.text(result.clone()));
    let names = same.take(1).map(|it| tree.at(it.name).to_owned());
    let values = names.chain([tree.text(result.clone()) + "()"]);
    values.map(|it| Edit::replace(body.clone(), format!("return {it};"))).collect()
}

/// Removes unused parameters or members with their arguments: all at once, or else one.
pub fn remove_parts(tree: &Tree, declaration: &Declaration) -> Vec<Edit> {
    let (parts, is_function) = match declaration.role {
        Role::Function => (tree.arguments(declaration.name).unwrap_or_default(), true),
        Role::Struct => (members(tree, declaration), false),
        _ => return Vec::new(),
    };
    let calls: Vec<Vec<Span>> =
        declaration.uses.iter().filter_map(|&at| tree.arguments(at)).collect();
    let (mut all, mut each) = (Edit::default(), Vec::new());
    let mut count = 0;
    for (index, part) in parts.iter().enumerate().rev() {
        let is_used = |it: &Declaration| it.span == *part && !it.uses.is_empty();
        if is_function && tree.declarations.iter().any(is_used) {
            continue;
        }
        let uses = if is_function { Vec::new() } else { member_uses(tree, part) };
        let assignments: Vec<Span> =
            uses.iter().filter_map(|&at| assignment_to(tree, at)).collect();
        let remove = |edit: Edit| {
            let arguments = calls.iter().filter_map(|it| it.get(index));
            let edit = arguments.chain([part]).fold(edit, |edit, it| without(tree, edit, it));
            assignments.iter().fold(edit, |edit, it| edit.and(it.clone(), ""))
        };
        each.push(remove(Edit::default()));
        if uses.is_empty() {
            (all, count) = (remove(all), count + 1);
        }
    }
    if count > 1 {
        each.insert(0, all);
    }
    if let Some(result) = tree.result_type(declaration).filter(|_| !tree.is_kept(declaration)) {
        let returns = declaration.span.clone().filter(|&at| tree.at(at) == "return");
        let returns = returns.filter_map(|at| tree.statement_around(at)).map(|it| it.span.clone());
        each.push(Edit::remove(returns).and(result.start - 1..result.end, ""));
    }
    each
}

/// Replaces a struct of one member by that member's type.
pub fn unwrap_struct(tree: &Tree, declaration: &Declaration) -> Vec<Edit> {
    let members = members(tree, declaration);
    let ([member], Role::Struct) = (&members[..], declaration.role) else { return Vec::new() };
    let Some(colon) = tree.find(member.clone(), ":") else { return Vec::new() };
    let accesses = member_uses(tree, member).into_iter().map(|at| at - 1..at + 1);
    let mut edit = Edit::remove(accesses.chain([declaration.span.clone()]));
    for &at in &declaration.uses {
        // A stage's input or output takes over the member's attributes.
        let attributes = tree.text(member.start..colon - 1);
        let is_parameter = |it: &&Declaration| it.role == Role::Parameter && it.span.contains(&at);
        if tree.before(at) == "->" {
            edit = edit.and(at..at, attributes);
        } else if let Some(parameter) = tree.declarations.iter().find(is_parameter) {
            edit = edit.and(parameter.name..parameter.name, attributes);
        }
        edit = edit.and_each([at], &tree.text(colon + 1..member.end));
    }
    vec![edit]
}

/// Leaves a comma at the end of the list, if any, so that removals of neighbours do not overlap.
fn without(tree: &Tree, edit: Edit, part: &Span) -> Edit {
    let has_separator = matches!(tree.at(part.end), "," | ";");
    edit.and(part.start..part.end + usize::from(has_separator), "")
}

fn members(tree: &Tree, declaration: &Declaration) -> Vec<Span> {
    let separator = if tree.language == Language::Wgsl { "," } else { ";" };
    declaration.value.clone().map(|body| tree.split(body, separator)).unwrap_or_default()
}

/// The tokens after a dot that have a member's name.
fn member_uses(tree: &Tree, member: &Span) -> Vec<usize> {
    let name = tree.before(tree.find(member.clone(), ":").unwrap_or(member.end));
    (0..tree.tokens.len()).filter(|&at| tree.at(at) == name && tree.before(at) == ".").collect()
}

/// The statement that has this token on the left of its `=`.
fn assignment_to(tree: &Tree, at: usize) -> Option<Span> {
    let span = tree.statement_around(at).filter(|it| !it.declares)?.span.clone();
    (tree.find(span.clone(), "=")? > at).then_some(span)
}
