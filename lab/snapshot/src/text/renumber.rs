//! Takes out of naga's names the numbers that run across a whole module.
//!
//! naga keeps one counter for each name, so the third `a` anywhere is `a_2`, and one more `a` in an
//! early function renames every later one, globals included. It numbers unnamed types and Metal's
//! buffer sizes by their place in the module, and temporaries by their place in the function.
//!
//! Renaming is one to one in each scope and never takes a name that the scope already uses, so the
//! text means what naga's did.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::{Meaning, Program};
use crate::names::{Names, digest};

/// New spellings, by old.
type Renames<'a> = FxHashMap<&'a str, String>;

pub(crate) fn render(code: &str) -> String {
    let program = Program::read(code);
    let words = program.tokens.iter().map(|token| token.text).collect();
    let mut renamer = Renamer { program: &program, words, globals: Renames::default() };
    renamer.name_globals();
    let members = name_members(&program);

    let mut text = String::with_capacity(code.len());
    for item in &program.items {
        let locals = renamer.name_locals(item);
        for (token, meaning) in program.item(item) {
            let renamed = match meaning {
                Meaning::Fixed => None,
                Meaning::Global => renamer.globals.get(token.text),
                Meaning::Local => locals.get(token.text),
                Meaning::Member => members.get(token.text),
            };
            text.push_str(token.lead);
            text.push_str(renamed.map_or(token.text, String::as_str));
        }
    }
    text
}

struct Renamer<'a> {
    program: &'a Program<'a>,
    words: FxHashSet<&'a str>,
    globals: Renames<'a>,
}

impl<'a> Renamer<'a> {
    fn name_globals(&mut self) {
        let program = self.program;
        let mut names = Names::default();
        self.built_ins(&(0..program.tokens.len())).for_each(|name| names.reserve(name));
        for item in &program.items {
            for (token, meaning) in program.item(item) {
                if meaning == Meaning::Global && !self.globals.contains_key(token.text) {
                    let name = match anonymous(token.text) {
                        Some(kind) => format!("{kind}_{}", self.fingerprint(item, token.text)),
                        None => self.first_spelling(token.text),
                    };
                    self.globals.insert(token.text, names.claim(&name));
                }
            }
        }
    }

    fn name_locals(&self, item: &Range<usize>) -> Renames<'a> {
        let mut names = Names::default();
        self.built_ins(item).for_each(|name| names.reserve(name));
        for (token, meaning) in self.program.item(item) {
            if meaning == Meaning::Global {
                names.reserve(&self.globals[token.text]);
            }
        }
        let mut locals = Renames::default();
        for (token, meaning) in self.program.item(item) {
            if meaning == Meaning::Local {
                locals.entry(token.text).or_insert_with(|| match token.text.strip_prefix("_e") {
                    Some(number) if is_number(number) => names.next("_e"),
                    _ => names.claim(&self.first_spelling(token.text)),
                });
            }
        }
        locals
    }

    /// The undeclared words among some tokens that a declaration could hide.
    fn built_ins(&self, range: &Range<usize>) -> impl Iterator<Item = &'a str> {
        let Program { tokens, meanings, .. } = self.program;
        let is_selected =
            |index: usize| index > 0 && matches!(tokens[index - 1].text, "." | "->" | "::");
        range
            .clone()
            .filter(|&index| meanings[index] == Meaning::Fixed && tokens[index].is_word())
            .filter(move |&index| !is_selected(index))
            .map(|index| tokens[index].text)
    }

    /// How naga spells the first holder of a name: `a` for `a_2`, but `v1_` and `half_`.
    fn first_spelling(&self, name: &str) -> String {
        match name.rsplit_once('_') {
            Some((stem, number)) if is_number(number) && !stem.is_empty() => {
                let escaped = format!("{stem}_");
                let is_escaped = stem.ends_with(|last: char| last.is_ascii_digit())
                    || self.words.contains(escaped.as_str());
                if is_escaped { escaped } else { stem.to_owned() }
            }
            _ => name.to_owned(),
        }
    }

    /// Stands for the contents of the item that declares `name`.
    fn fingerprint(&self, item: &Range<usize>, name: &str) -> String {
        let others = self.program.item(item).filter(|(token, _)| token.text != name);
        let spellings = others.map(|(token, meaning)| match self.globals.get(token.text) {
            Some(renamed) if meaning == Meaning::Global => renamed,
            _ => token.text,
        });
        digest(&spellings.collect::<Vec<_>>().join(" "), 2)
    }
}

/// The kind of a global that has no name in WGSL: `type_3`, or GLSL's `Guard_block_1Compute`.
fn anonymous(name: &str) -> Option<&'static str> {
    let is_block = name.rsplit_once("_block_").is_some_and(|(_, place)| {
        let stage = place.trim_start_matches(|c: char| c.is_ascii_digit());
        stage != place && matches!(stage, "Compute" | "Fragment" | "Vertex")
    });
    let is_type = name == "type" || name.strip_prefix("type_").is_some_and(is_number);
    is_block.then_some("block").or(is_type.then_some("type"))
}

/// Numbers in order the members that naga makes up: Metal's buffer sizes, and stage inputs.
fn name_members<'a>(program: &Program<'a>) -> Renames<'a> {
    let tokens = program.item(&(0..program.tokens.len()));
    let members: Vec<_> = (tokens.zip(program.tokens.iter().skip(1)))
        .filter(|((_, meaning), _)| *meaning == Meaning::Member)
        .map(|((member, _), after)| {
            (member.text, after.text == ":" || after.text.starts_with("[["))
        })
        .collect();
    let mut prefixes = FxHashMap::default();
    for &(name, has_binding) in &members {
        let prefix = name.trim_end_matches(|last: char| last.is_ascii_digit());
        if prefix != name && (prefix == "size" || has_binding && prefix.ends_with('_')) {
            prefixes.insert(name, prefix);
        }
    }
    let mut names = Names::default();
    for (name, _) in members.iter().filter(|(name, _)| !prefixes.contains_key(name)) {
        names.reserve(name);
    }
    let rename = |&(name, _): &(&'a str, bool)| Some((name, names.next(prefixes.remove(name)?)));
    members.iter().filter_map(rename).collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
