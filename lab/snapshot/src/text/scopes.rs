//! Finds what each name in MSL, HLSL or GLSL refers to.
//!
//! A name counts as the program's own only where a declaration of it is in scope. Anything else is
//! taken for a built-in and never renamed, so a declaration that is missed here can cost a snapshot
//! some stability but cannot hide a change.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::tokens::{Token, tokens};

/// Words that can stand where a declared name does, as in `const float[2]` or `highp int;`.
static BUILT_IN: LazyLock<Regex> = LazyLock::new(|| {
    let types = "bool|u?int|u?short|u?long|u?char|half|float|double|[biud]?vec|d?mat";
    let pattern = format!(
        r"^(({types})([0-9]+(x[0-9]|_t[0-9]?)?)?|const|in|out|gl_.*|[iu]?(sampler|image)([123]D|Cube).*)$"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Words that a name can follow without being declared.
const STATEMENTS: [&str; 6] = ["return", "else", "case", "do", "operator", "namespace"];
/// Words whose brackets hold the language's names, not the program's.
const QUALIFIERS: [&str; 3] = ["layout", "register", "packoffset"];

/// What a token refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    /// Not a name that the program declares.
    Fixed,
    /// A type, function, constant or variable of the whole program.
    Global,
    /// A parameter or variable of the function that it is in.
    Local,
    /// A member of a struct.
    Member,
}

/// Tokens, with their meanings, grouped into top-level declarations.
pub(super) struct Program<'a> {
    pub tokens: Vec<Token<'a>>,
    pub meanings: Vec<Meaning>,
    pub items: Vec<Range<usize>>,
}

impl<'a> Program<'a> {
    pub fn read(code: &'a str) -> Self {
        let tokens = tokens(code);
        let items = items(&tokens);
        let mut resolver = Resolver::default();
        let mut meanings = Vec::with_capacity(tokens.len());
        for item in &items {
            resolver.resolve(&tokens[item.clone()], &mut meanings);
        }
        Self { tokens, meanings, items }
    }

    /// The tokens of an item, with their meanings.
    pub fn item(
        &self,
        item: &Range<usize>,
    ) -> impl Iterator<Item = (Token<'a>, Meaning)> + use<'_, 'a> {
        item.clone().map(|index| (self.tokens[index], self.meanings[index]))
    }
}

/// An item ends at a top-level `;`, or at a `}` that ends its line.
fn items(tokens: &[Token<'_>]) -> Vec<Range<usize>> {
    let mut items = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let ends = match (token.text, tokens.get(index + 1)) {
            (_, None) => true,
            (";", _) => depth == 0,
            ("}", Some(next)) => depth == 0 && next.lead.contains('\n'),
            _ => false,
        };
        if ends {
            items.push(start..index + 1);
            start = index + 1;
        }
    }
    items
}

#[derive(Default)]
struct Resolver<'a> {
    globals: FxHashSet<&'a str>,
    members: FxHashSet<&'a str>,
}

/// The locals in scope, and the order to forget them in.
#[derive(Default)]
struct Locals<'a> {
    visible: FxHashSet<&'a str>,
    blocks: Vec<Vec<&'a str>>,
}

impl<'a> Locals<'a> {
    fn declare(&mut self, name: &'a str) {
        if self.visible.insert(name)
            && let Some(block) = self.blocks.last_mut()
        {
            block.push(name);
        }
    }

    fn leave_block(&mut self) {
        for name in self.blocks.pop().unwrap_or_default() {
            self.visible.remove(name);
        }
    }
}

impl<'a> Resolver<'a> {
    fn resolve(&mut self, item: &[Token<'a>], meanings: &mut Vec<Meaning>) {
        let text = |index: usize| item.get(index).map_or("", |token| token.text);
        let in_braces = meaning_in_braces(item);
        let mut locals = Locals::default();
        let (mut parentheses, mut in_qualifier) = (0_usize, false);
        for (index, token) in item.iter().enumerate() {
            let (name, before, after) = (token.text, text(index.wrapping_sub(1)), text(index + 1));
            match name {
                "{" => locals.blocks.push(Vec::new()),
                "}" => locals.leave_block(),
                "(" => {
                    parentheses += 1;
                    in_qualifier |= QUALIFIERS.contains(&before);
                }
                ")" => (parentheses, in_qualifier) = (parentheses.saturating_sub(1), false),
                _ => {}
            }
            let meaning = if !token.is_word() || in_qualifier || before == "::" || after == "::" {
                Meaning::Fixed
            } else if matches!(before, "." | "->") {
                let is_member = after != "(" && self.members.contains(name);
                if is_member { Meaning::Member } else { Meaning::Fixed }
            } else if is_declared(item, index) && (after != "(" || locals.blocks.is_empty()) {
                let meaning = match (parentheses, locals.blocks.len()) {
                    (0, 0) => Meaning::Global,
                    (0, 1) => in_braces,
                    _ => Meaning::Local,
                };
                self.declare(name, meaning, &mut locals)
            } else if locals.visible.contains(name) {
                Meaning::Local
            } else if self.globals.contains(name) {
                Meaning::Global
            } else {
                Meaning::Fixed
            };
            meanings.push(meaning);
        }
    }

    fn declare(&mut self, name: &'a str, meaning: Meaning, locals: &mut Locals<'a>) -> Meaning {
        match meaning {
            // Without types, `.x` of a struct cannot be told from `.x` of a vector.
            Meaning::Member if is_swizzle(name) => return Meaning::Fixed,
            Meaning::Member => self.members.extend([name]),
            Meaning::Global => self.globals.extend([name]),
            Meaning::Local => locals.declare(name),
            Meaning::Fixed => {}
        }
        meaning
    }
}

/// What a declaration directly inside the item's braces declares.
fn meaning_in_braces(item: &[Token<'_>]) -> Meaning {
    let head = || item.iter().map(|token| token.text).take_while(|text| *text != "{");
    let has_instance = matches!(item, [.., name, end] if name.text != "}" && end.text == ";");
    if head().any(|word| word == "struct") {
        Meaning::Member
    } else if head().next() == Some("cbuffer") {
        Meaning::Global
    } else if item.last().is_some_and(|token| token.text == "}") {
        Meaning::Local
    } else if has_instance {
        Meaning::Member
    } else {
        // The members of a GLSL block with no instance name are globals.
        Meaning::Global
    }
}

/// Whether the word at `index` stands between a type and the end of a declarator.
fn is_declared(item: &[Token<'_>], index: usize) -> bool {
    let (Some(before), Some(after)) = (item.get(index.wrapping_sub(1)), item.get(index + 1)) else {
        return false;
    };
    let follows_type = match before.text {
        // naga puts a space before these marks when they are operators.
        "&" | "*" | ">" | "]" => before.lead.is_empty() && !item[index].lead.is_empty(),
        word => before.is_word() && !STATEMENTS.contains(&word),
    };
    let ends = matches!(after.text, "=" | ";" | "," | ")" | "[" | ":" | "(" | "{")
        || after.text.starts_with("[[");
    follows_type && ends && !BUILT_IN.is_match(item[index].text)
}

fn is_swizzle(name: &str) -> bool {
    let within = |letters: &&str| name.chars().all(|letter| letters.contains(letter));
    name.len() <= 4 && ["xyzw", "rgba", "stpq"].iter().any(within)
}
