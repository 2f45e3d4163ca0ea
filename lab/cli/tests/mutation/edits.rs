//! Every one-place edit of some WGSL, which has spaces round its binary operators and no comments.

use std::ops::Range;

/// Each binary operator, what it may be mistaken for, and how tightly it binds.
const OPERATORS: [(&str, &str, u8); 15] = [
    ("*", "+", 5),
    ("/", "*", 5),
    ("+", "-", 4),
    ("-", "+", 4),
    ("<<", ">>", 3),
    (">>", "<<", 3),
    ("<", "<=", COMPARISON),
    ("<=", "<", COMPARISON),
    (">", ">=", COMPARISON),
    (">=", ">", COMPARISON),
    ("==", "!=", COMPARISON),
    ("!=", "==", COMPARISON),
    ("&", "|", 1),
    ("|", "&", 1),
    ("^", "|", 1),
];
const COMPARISON: u8 = 2;
const ORDERED: [&str; 6] = ["-", "/", "<", "<=", ">", ">="];
/// The endings of the names of functions whose arguments may come in either order.
const COMMUTATIVE: [&str; 6] = ["min", "max", "_add", "fp64_two_sum", "sum_fp64", "mul_fp64"];
/// Words that may be mistaken for each other.
const TWINS: [[&str; 2]; 3] = [["min", "max"], [".x", ".y"], [".z", ".w"]];
/// Calls that may be dropped, leaving their first argument.
const DROPPED_CALLS: [&str; 7] = ["fp64_pin", "fp64_pin2", "min", "max", "abs", "clamp", "select"];

/// Some text, and what takes its place.
pub struct Edit {
    pub place: Range<usize>,
    pub text: String,
}

struct Tokens<'a> {
    code: &'a str,
    places: Vec<Range<usize>>,
}

/// The edits of everything from `start` on. Some give code that does not compile.
pub fn edits(code: &str, start: usize) -> Vec<Edit> {
    let tokens = Tokens::new(code);
    let indices = (1..tokens.places.len() - 1).filter(|at| tokens.places[*at].start >= start);
    let at_token = |at| [tokens.of_operator(at), tokens.of_call(at), tokens.of_word(at)];
    indices.flat_map(at_token).flatten().collect()
}

impl<'a> Tokens<'a> {
    fn new(code: &'a str) -> Self {
        let token = r"0x1p-\d+f|\d+\.\d+|\.?\w+|<<|>>|[<>=!]=|\S";
        let places = regex::Regex::new(token).unwrap().find_iter(code).map(|m| m.range()).collect();
        Self { code, places }
    }

    fn word(&self, at: usize) -> &str {
        self.text(at..at + 1)
    }

    fn place(&self, tokens: Range<usize>) -> Range<usize> {
        self.places[tokens.start].start..self.places[tokens.end - 1].end
    }

    fn text(&self, tokens: Range<usize>) -> &str {
        &self.code[self.place(tokens)]
    }

    fn edit(&self, tokens: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { place: self.place(tokens), text: text.into() }
    }

    /// A binary operator's twin and precedence. Spaces tell it from a sign or a type's bracket.
    fn operator(&self, at: usize) -> Option<(&str, u8)> {
        let Range { start, end } = self.places[at];
        let is_spaced = self.code[..start].ends_with(' ') && self.code[end..].starts_with(' ');
        let row = OPERATORS.iter().find(|row| is_spaced && row.0 == self.word(at))?;
        Some((row.1, row.2))
    }

    /// The first token along `path` that is outside an operand, given the precedence that ends it.
    fn boundary(
        &self,
        mut path: impl Iterator<Item = usize>,
        opener: [&str; 2],
        ends: u8,
    ) -> usize {
        let mut depth = 0;
        let is_outside = |at: &usize| {
            let word = self.word(*at);
            if ["(", ")", "[", "]"].contains(&word) {
                depth += if opener.contains(&word) { 1 } else { -1 };
                return depth < 0;
            }
            let is_looser = self.operator(*at).is_some_and(|(_, precedence)| precedence <= ends);
            depth == 0 && (is_looser || [",", ";", "=", "return"].contains(&word))
        };
        path.find(is_outside).unwrap()
    }

    fn end_of_operand(&self, start: usize, ends: u8) -> usize {
        self.boundary(start..self.places.len(), ["(", "["], ends)
    }

    /// Another operator, swapped operands, or a dropped term.
    fn of_operator(&self, at: usize) -> Vec<Edit> {
        let Some((twin, precedence)) = self.operator(at) else { return Vec::new() };
        let start = self.boundary((0..at).rev(), [")", "]"], precedence - 1) + 1;
        let end = self.end_of_operand(at + 1, precedence);
        let (left, operator, right) = (self.text(start..at), self.word(at), self.text(at + 1..end));
        let mut texts = vec![format!("{left} {twin} {right}")];
        texts.extend(ORDERED.contains(&operator).then(|| format!("{right} {operator} ({left})")));
        if precedence != COMPARISON {
            texts.extend([left, right].map(str::to_owned));
        }
        texts.into_iter().map(|text| self.edit(start..end, text)).collect()
    }

    /// A dropped fence or limit, or the first two arguments swapped.
    fn of_call(&self, at: usize) -> Vec<Edit> {
        let name = self.word(at);
        if self.word(at + 1) != "(" || !name.starts_with(char::is_alphabetic) || name == "for" {
            return Vec::new();
        }
        let mut arguments = Vec::new();
        let mut end = at + 1;
        while self.word(end) != ")" {
            let start = end + 1;
            end = self.end_of_operand(start, 0);
            arguments.extend((start < end).then_some(start..end));
        }
        let mut edits = Vec::new();
        if DROPPED_CALLS.contains(&name) {
            edits.push(self.edit(at..end + 1, format!("({})", self.text(arguments[0].clone()))));
        }
        if let [first, second, ..] = &arguments[..]
            && !COMMUTATIVE.iter().any(|ending| name.ends_with(ending))
            && let [one, other] = [first, second].map(|argument| self.text(argument.clone()))
            && one != other
        {
            edits.push(self.edit(at..second.end, format!("{name}({other}, {one}")));
        }
        edits
    }

    /// A constant that is off by one, a word's twin, or a dropped negation.
    fn of_word(&self, at: usize) -> Vec<Edit> {
        let word = self.word(at);
        let twin =
            TWINS.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|w| *w == word)?]));
        let texts = match twin {
            Some(twin) => vec![twin.to_owned()],
            None if ["!", "~", "-"].contains(&word) && self.operator(at).is_none() => {
                vec![String::new()]
            }
            None => [-1, 1].into_iter().filter_map(|step| nudged(word, step)).collect(),
        };
        texts.into_iter().map(|text| self.edit(at..at + 1, text)).collect()
    }
}

/// A literal that is off by `step`. For a power of two, that is its exponent.
fn nudged(literal: &str, step: i64) -> Option<String> {
    if let Some(power) = literal.strip_prefix("0x1p") {
        return Some(format!("0x1p{}f", power.strip_suffix('f')?.parse::<i64>().ok()? + step));
    }
    if let Some((whole, fraction)) = literal.split_once('.') {
        return Some(format!("{}.{fraction}", whole.parse::<i64>().ok()? + step));
    }
    let digits = literal.trim_end_matches('u');
    let suffix = &literal[digits.len()..];
    Some(match digits.strip_prefix("0x") {
        Some(hex) => format!("{:#x}{suffix}", i64::from_str_radix(hex, 16).ok()? + step),
        None => format!("{}{suffix}", digits.parse::<i64>().ok()? + step),
    })
}

#[test]
fn each_kind_of_edit_is_made() {
    let code = "return fp64_pin(a.x - b * 2u) < c;";
    let apply =
        |edit: &Edit| [&code[..edit.place.start], &edit.text, &code[edit.place.end..]].concat();
    let edited: Vec<String> = edits(code, 0).iter().map(apply).collect();
    for due in [
        "(a.x - b * 2u) < c",
        "fp64_pin(a.y - b * 2u) < c",
        "fp64_pin(a.x + b * 2u) < c",
        "fp64_pin(b * 2u - (a.x)) < c",
        "fp64_pin(a.x) < c",
        "fp64_pin(a.x - b) < c",
        "fp64_pin(a.x - b * 3u) < c",
        "fp64_pin(a.x - b * 2u) <= c",
    ] {
        assert!(edited.contains(&format!("return {due};")), "no {due} in {edited:#?}");
    }
}
