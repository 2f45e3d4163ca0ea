//! WESL's `@if`, `@elif` and `@else`, each of which keeps or drops the node that it stands before.

use std::collections::{BTreeSet, HashMap};

use super::tokens::{Groups, Tokens, is_word};
use crate::{Defines, Diagnostic, Source, condition};

/// Nodes that end with a block, and not with a `;`.
const BLOCK_NODES: [&str; 10] =
    ["{", "fn", "struct", "for", "while", "loop", "switch", "continuing", "case", "default"];

/// Whether the token here starts a condition.
pub(super) fn is_condition(tokens: &Tokens, at: usize) -> bool {
    tokens.get(at) == "@" && matches!(tokens.get(at + 1), "if" | "elif" | "else")
}

/// A module without its conditions and the nodes that they rule out. `tested` gains their names.
pub(super) fn resolve(
    source: Source,
    defines: &Defines,
    tested: &mut BTreeSet<String>,
) -> Result<Source, Diagnostic> {
    let tokens = Tokens::new(&source);
    if !(0..tokens.len()).any(|at| is_condition(&tokens, at)) {
        return Ok(source);
    }
    let (groups, flags) = (Groups::new(&tokens)?, defines.as_flags());
    // For the index after each `@if` or `@elif` node, whether its chain has had a live one.
    let mut chains = HashMap::new();
    // For the top level and each open bracket, whether it holds a list with commas, and the index
    // after its last conditional node.
    let mut lists = vec![(false, 0)];
    let (mut dropped, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        match tokens.get(at) {
            "(" | "[" => lists.push((true, 0)),
            "{" => lists.push((at >= 2 && tokens.get(at - 2) == "struct", 0)),
            ")" | "]" | "}" => drop(lists.pop()),
            _ => {}
        }
        let attributes = groups.attributes(&tokens, at);
        let node = attributes.last().map_or(at + 1, |last| last.end);
        let mut conditions = attributes.into_iter().filter(|run| is_condition(&tokens, run.start));
        let Some(run) = conditions.next() else {
            at = node;
            continue;
        };
        if let Some(second) = conditions.next() {
            return Err(tokens.error(second, "a node takes one condition; join them with `&&`"));
        }
        let keyword = tokens.get(run.start + 1);
        let error = |message: String| tokens.error(run.clone(), message);
        let is_settled = match keyword {
            "if" => false,
            _ => {
                *chains.get(&at).ok_or_else(|| error(format!("this `@{keyword}` has no `@if`")))?
            }
        };
        let argument = run.start + 2..run.end;
        let names = argument.clone().map(|at| tokens.get(at)).filter(|token| is_word(token));
        tested.extend(names.map(str::to_owned));
        let holds = keyword == "else"
            || condition::evaluate(&tokens.spelt(argument), &flags)
                .map_err(|why| error(why.to_string()))?;
        let Some((is_list, last_end)) = lists.last_mut().filter(|(_, end)| *end <= at) else {
            return Err(error("the node before this condition is not ended".into()));
        };
        let end = if *is_list { item_end } else { statement_end }(&tokens, &groups, node);
        *last_end = end;
        if end <= node {
            return Err(error("nothing follows this condition".into()));
        }
        if keyword != "else" {
            chains.insert(end, is_settled || holds);
        }
        if is_settled || !holds {
            dropped.push(at..end);
            at = end;
            continue;
        }
        dropped.push(run);
        // A conditional block opens no scope: its declarations are there after it.
        if tokens.get(node) == "{" {
            dropped.extend([node..node + 1, groups.after(node) - 1..groups.after(node)]);
        }
        at = node;
    }
    dropped.sort_by_key(|run| run.start);
    Ok(source.replaced(dropped.into_iter().map(|run| (tokens.span(run), String::new()))))
}

/// The index after a member or a parameter, and after its comma.
fn item_end(tokens: &Tokens, groups: &Groups, mut at: usize) -> usize {
    let mut templates = 0_usize;
    loop {
        at = groups.find(tokens, at, &[",", ";", "<", ">"]);
        match tokens.get(at) {
            "<" if tokens.is_pair(at, "<<") => at += 1,
            "<" => templates += 1,
            ">" => templates = templates.saturating_sub(1),
            "," if templates == 0 => return at + 1,
            "," => {}
            _ => return at,
        }
        at += 1;
    }
}

/// The index after a statement, a declaration or an import.
fn statement_end(tokens: &Tokens, groups: &Groups, start: usize) -> usize {
    let after = |from: usize, last: &str| {
        let at = groups.find(tokens, from, &[last]);
        if tokens.get(at) == last { groups.after(at) } else { at }
    };
    match tokens.get(start + usize::from(matches!(tokens.get(start), "public" | "private"))) {
        "if" => {
            let mut end = after(start, "{");
            while tokens.get(end) == "else" {
                end = after(end, "{");
            }
            end
        }
        keyword if BLOCK_NODES.contains(&keyword) => after(start, "{"),
        _ => after(start, ";"),
    }
}
