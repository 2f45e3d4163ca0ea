//! Lists what a library declares at its top level, and where it uses those names.
//!
//! It reads tokens and not a syntax tree, because a printed library keeps its comments and layout,
//! may read a name that its user declares, and may be in any of four languages.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fp64_lab_glsl::is_type_name;
use fp64_lab_source::{is_word_character, wgsl_tokens};

/// A token, after its offset.
type Token<'t> = (usize, &'t str);

/// The two ways in which the printed languages declare things.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grammar {
    Wgsl,
    /// GLSL, HLSL and MSL.
    C,
}

/// One function, structure, constant, variable or directive.
pub(super) struct Declaration<'t> {
    /// GLSL may declare several names at once, and a directive declares none.
    pub(super) names: Vec<&'t str>,
    pub(super) is_function: bool,
    /// Whether it is a WGSL constant or variable.
    pub(super) is_value: bool,
    /// Its text, with the comments and blank lines above it.
    pub(super) span: Range<usize>,
    is_directive: bool,
    words: Vec<Word<'t>>,
}

/// A name that is neither a member's nor an attribute's.
struct Word<'t> {
    at: usize,
    text: &'t str,
    is_called: bool,
}

/// A library's declarations, in order.
pub(super) struct Outline<'t> {
    pub(super) declarations: Vec<Declaration<'t>>,
}

impl<'t> Outline<'t> {
    pub(super) fn of(text: &'t str, grammar: Grammar) -> Self {
        let tokens: Vec<Token> = match grammar {
            Grammar::Wgsl => wgsl_tokens(text).collect(),
            Grammar::C => fp64_lab_glsl::tokens(text).map(|t| (t.start, t.text(text))).collect(),
        };
        let (mut declarations, mut rest, mut start) = (Vec::new(), tokens.as_slice(), 0);
        while let Some(&(first, opener)) = rest.first() {
            let length = match opener {
                "#" => rest.partition_point(|(at, _)| *at < directive_end(text, first)),
                _ => declaration_length(rest, grammar),
            };
            let (own, after) = rest.split_at(length);
            let end = own.last().map_or(first, |(at, last)| at + last.len());
            let next = after.first().map_or(text.len(), |(at, _)| *at);
            // A comment on its last line is its own, unless it goes on below.
            let tail = text[end..next].split_inclusive('\n').next().filter(|t| !t.contains("/*"));
            let end = end + tail.map_or(0, str::len);
            declarations.push(Declaration::of(own, start..end, grammar));
            (rest, start) = (after, end);
        }
        Self { declarations }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'t str> {
        self.declarations.iter().flat_map(|one| one.names.iter().copied())
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = &'t str> {
        let functions = self.declarations.iter().filter(|one| one.is_function);
        functions.flat_map(|one| one.names.iter().copied())
    }

    /// Each name in the code that may be a top-level one, with its offset.
    pub(super) fn words(&self) -> impl Iterator<Item = Token<'t>> {
        self.declarations.iter().flat_map(|one| &one.words).map(|word| (word.at, word.text))
    }

    /// The spans of the declarations that neither `roots` nor a directive needs.
    pub(super) fn unreached(&self, roots: &[&str]) -> Vec<Range<usize>> {
        let mut by_name: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut pending = Vec::new();
        for (index, one) in self.declarations.iter().enumerate() {
            one.names.iter().for_each(|name| by_name.entry(name).or_default().push(index));
            let is_root = one.names.iter().any(|name| roots.contains(name));
            pending.extend((is_root || one.is_directive || one.names.is_empty()).then_some(index));
        }
        let mut reached = BTreeSet::new();
        while let Some(index) = pending.pop() {
            if !reached.insert(index) {
                continue;
            }
            let user = &self.declarations[index];
            for word in &user.words {
                // A local variable may have a function's name. A macro may stand for one.
                let is_used = |used: &&usize| {
                    word.is_called || user.is_directive || !self.declarations[**used].is_function
                };
                pending.extend(by_name.get(word.text).into_iter().flatten().filter(is_used));
            }
        }
        let spans = self.declarations.iter().map(|one| one.span.clone()).enumerate();
        spans.filter(|(index, _)| !reached.contains(index)).map(|(_, span)| span).collect()
    }
}

impl<'t> Declaration<'t> {
    fn of(tokens: &[Token<'t>], span: Range<usize>, grammar: Grammar) -> Self {
        let texts: Vec<&str> = tokens.iter().map(|(_, text)| *text).collect();
        let outer = outermost(&texts);
        let is_directive = texts[0] == "#";
        let is_struct = outer.contains(&"struct");
        let (mut names, is_function) = match (grammar, texts.as_slice()) {
            (_, ["#", "define", name, ..]) => (vec![*name], false),
            (_, ["#" | "precision" | "using", ..]) => (Vec::new(), false),
            (Grammar::Wgsl, _) => (Vec::from_iter(wgsl_name(&outer)), outer.contains(&"fn")),
            (Grammar::C, _) => c_names(&outer),
        };
        let body = texts.iter().position(|text| *text == "{").unwrap_or(texts.len());
        let body = body..texts.iter().rposition(|text| *text == "}").unwrap_or(0);
        let is_block = grammar == Grammar::C && !is_function && !is_directive;
        let declares_member = |index: usize| {
            let next = texts.get(index + 1).copied();
            let is_inside = body.contains(&index);
            match grammar {
                Grammar::Wgsl => is_struct && is_inside && next == Some(":"),
                Grammar::C => is_block && is_inside && matches!(next, Some(";" | "[" | ",")),
            }
        };
        // The members of a block with no instance name are top-level names.
        let is_open_block =
            is_block && !is_struct && matches!(outer[..], [.., "{"] | [.., "{", ";"]);
        let mut words = Vec::new();
        for (index, &(at, text)) in tokens.iter().enumerate() {
            let is_foreign = match texts[..index] {
                [.., "." | "@" | "#"] | [.., ":", ":"] => true,
                [.., "@", "builtin" | "interpolate", "("] => true,
                _ => !is_open_block && declares_member(index),
            };
            if is_name(text) && !is_foreign {
                names.extend((is_open_block && declares_member(index)).then_some(text));
                words.push(Word { at, text, is_called: texts.get(index + 1) == Some(&"(") });
            }
        }
        let is_value = outer.contains(&"const") || outer.contains(&"var");
        Self { names, is_function, is_value, span, is_directive, words }
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| is_word_character(c) && !c.is_ascii_digit())
}

/// The offset of the line break that ends the directive at `start`.
fn directive_end(text: &str, start: usize) -> usize {
    let breaks = text[start..].match_indices('\n').map(|(at, _)| start + at);
    let mut ends = breaks.filter(|at| !text[..*at].trim_end_matches('\r').ends_with('\\'));
    ends.next().unwrap_or(text.len())
}

/// The number of tokens in the first declaration.
fn declaration_length(tokens: &[Token], grammar: Grammar) -> usize {
    let (mut depth, mut ends_with_body) = (0_usize, grammar == Grammar::Wgsl);
    for (index, (_, token)) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map(|(_, next)| *next);
        match *token {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            ")" if depth == 0 && next == Some("{") => ends_with_body = true,
            _ => {}
        }
        let is_last = *token == ";" || (*token == "}" && ends_with_body && next != Some(";"));
        if depth == 0 && is_last {
            return index + 1;
        }
    }
    tokens.len()
}

/// The tokens outside all brackets. Each bracketed group is left as its opening bracket.
fn outermost<'t>(tokens: &[&'t str]) -> Vec<&'t str> {
    let mut depth = 0_usize;
    let is_outer = |token: &&str| {
        let was_outer = depth == 0;
        depth += usize::from(matches!(*token, "(" | "[" | "{"));
        depth = depth.saturating_sub(usize::from(matches!(*token, ")" | "]" | "}")));
        was_outer
    };
    tokens.iter().copied().filter(is_outer).collect()
}

fn wgsl_name<'t>(outer: &[&'t str]) -> Option<&'t str> {
    let is_keyword =
        |token: &&str| matches!(*token, "fn" | "struct" | "const" | "override" | "alias" | "var");
    match &outer[outer.iter().position(is_keyword)? + 1..] {
        ["<", rest @ ..] => rest.iter().skip_while(|token| **token != ">").nth(1).copied(),
        rest => rest.first().copied(),
    }
}

/// The names that a declaration in the manner of C makes, and whether it is a function's.
fn c_names<'t>(outer: &[&'t str]) -> (Vec<&'t str>, bool) {
    let (mut names, mut is_value) = (Vec::new(), false);
    for index in 1..outer.len() {
        let token = outer[index];
        is_value = token != "," && (is_value || matches!(token, "=" | "register"));
        let is_declared = match outer[index + 1..] {
            [":", ":", ..] => false,
            ["(" | "{" | "[" | "=" | ";" | "," | ":", ..] => is_name(token) && !is_value,
            _ => false,
        };
        if is_declared && !is_type_name(token) && !matches!(token, "layout" | "uniform") {
            names.push(token);
            if outer[index + 1] == "(" {
                return (names, true);
            }
        }
    }
    (names, false)
}
