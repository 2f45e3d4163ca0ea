//! Finds the constants that naga works out while it parses, and that Tint may work out otherwise.
//!
//! WGSL holds a constant `fma`, `%` or `sin` only to the accuracy that it has at run time. The IR
//! has just the result, so the operations are read from the text that the result stands for.

use std::collections::{BTreeSet, HashMap, HashSet};

use fp64_lab_source::wgsl_tokens;
use naga::{Expression, Function, Module};

use crate::reach::{callee, statements};

/// The places that are kept for one function and all that it calls.
const MAX_PLACES: usize = 64;
/// The calls, other than of a type, whose results every compiler agrees on.
const EXACT: [&str; 17] = [
    "abs", "all", "any", "array", "bitcast", "bool", "ceil", "clamp", "floor", "ldexp", "max",
    "min", "round", "select", "sign", "step", "trunc",
];

/// The keywords that a bracket may follow.
const BEFORE_BRACKETS: [&str; 7] =
    ["case", "const_assert", "for", "if", "return", "switch", "while"];
/// The words, and the stems of words, that a constant may have besides calls and names.
const TYPE_WORDS: [&str; 11] =
    ["array", "bitcast", "bool", "f16", "f32", "false", "i32", "mat", "true", "u32", "vec"];

/// What the text of a constant holds, as bits.
type Marks = u8;
const FLOAT: Marks = 1;
const INEXACT_ON_FLOATS: Marks = 2;
const MATRIX: Marks = 4;
const PRODUCT: Marks = 8;

struct Finder<'t> {
    text: &'t str,
    types: HashSet<&'t str>,
    /// The marks of each name that may be a constant, whatever its scope.
    names: HashMap<&'t str, Marks>,
}

/// For each function and entry point, the bytes at which it or a callee has such a constant.
pub(crate) fn constants<'m>(module: &'m Module, text: &str) -> HashMap<&'m str, Vec<usize>> {
    let finder = Finder::new(text);
    let calls = finder.calls();
    let functions = module.functions.iter().map(|(_, function)| function);
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    let mut places: Vec<(&str, Vec<usize>)> = Vec::new();
    // A function comes after all that it calls.
    for function in functions.chain(entries) {
        let callees = statements(&function.body).filter_map(|(statement, _)| callee(statement));
        let inherited = callees.flat_map(|callee| places[callee.index()].1.iter().copied());
        let name = function.name.as_deref().unwrap_or_default();
        let own = calls.get(name).into_iter().flatten().copied().chain(finder.within(function));
        let all = BTreeSet::from_iter(inherited.chain(own));
        places.push((name, all.into_iter().take(MAX_PLACES).collect()));
    }
    places.into_iter().collect()
}

impl<'t> Finder<'t> {
    fn new(text: &'t str) -> Self {
        let tokens = Vec::from_iter(wgsl_tokens(text).map(|(_, token)| token));
        let types = tokens.windows(2).filter(|pair| matches!(pair[0], "struct" | "alias"));
        let mut finder =
            Self { text, types: types.map(|pair| pair[1]).collect(), names: HashMap::new() };
        let (mut users, mut pending) = (HashMap::<&str, Vec<&str>>::new(), Vec::new());
        for at in 0..tokens.len() {
            let declaration = match tokens[at..] {
                ["const" | "override" | "alias", ref rest @ ..]
                | ["var", "<", "private", ">", ref rest @ ..] => rest,
                _ => continue,
            };
            let statement = declaration.split(|token| *token == ";").next();
            let Some([name, value @ ..]) = statement else { continue };
            value.iter().for_each(|token| users.entry(token).or_default().push(name));
            pending.push((*name, finder.marks(value)));
        }
        // Declarations may come in any order.
        while let Some((name, marks)) = pending.pop() {
            let known = finder.names.entry(name).or_default();
            if marks & !*known != 0 {
                *known |= marks;
                pending.extend(users.get(name).into_iter().flatten().map(|&user| (user, marks)));
            }
        }
        finder
    }

    /// Where a function has such constants.
    fn within(&self, function: &Function) -> Vec<usize> {
        let (mut is_constant, mut spans) = (Vec::new(), HashSet::new());
        for (handle, expression) in function.expressions.iter() {
            let is = |operand: &naga::Handle<Expression>| is_constant[operand.index()];
            // What is made of overrides is folded later, when a pipeline is made.
            let is_folded = match expression {
                Expression::Literal(_) | Expression::Constant(_) | Expression::Override(_) => true,
                Expression::ZeroValue(_) => true,
                Expression::Compose { components, .. } => components.iter().all(is),
                Expression::Binary { left, right, .. } => is(left) && is(right),
                Expression::Access { base, index } => is(base) && is(index),
                Expression::Select { condition, .. } => is(condition),
                Expression::Math { arg, arg1, arg2, .. } => {
                    is(arg) && arg1.iter().chain(arg2).all(is)
                }
                Expression::Splat { value: operand, .. }
                | Expression::Swizzle { vector: operand, .. }
                | Expression::AccessIndex { base: operand, .. }
                | Expression::Unary { expr: operand, .. }
                | Expression::As { expr: operand, .. } => is(operand),
                _ => false,
            };
            is_constant.push(is_folded);
            if is_folded || matches!(expression, Expression::GlobalVariable(_)) {
                spans.extend(function.expressions.get_span(handle).to_range());
            }
        }
        spans.retain(|span| {
            let text = self.text.get(span.clone()).unwrap_or_default();
            self.is_inexact(&Vec::from_iter(wgsl_tokens(text).map(|(_, token)| token)))
        });
        spans.into_iter().map(|span| span.start).collect()
    }

    /// By function, each such constant that is a built-in's call. naga's spans do not show these,
    /// since a call's result has the span of its name, or of the argument that it chose.
    fn calls(&self) -> HashMap<&'t str, Vec<usize>> {
        let (starts, tokens): (Vec<usize>, Vec<&str>) = wgsl_tokens(self.text).unzip();
        let declared = tokens.windows(2).filter(|pair| pair[0] == "fn").map(|pair| pair[1]);
        let others: HashSet<&str> = declared.chain(BEFORE_BRACKETS).collect();
        let is_built_in = |at: usize| {
            tokens[at].starts_with(char::is_alphabetic)
                && tokens.get(at + 1) == Some(&"(")
                && !others.contains(tokens[at])
        };
        let may_be_constant = |at: usize| {
            let token = tokens[at];
            !token.starts_with(|c: char| c.is_alphabetic() || c == '_')
                || tokens[at - 1] == "."
                || is_built_in(at)
                || self.names.contains_key(token)
                || TYPE_WORDS.iter().any(|word| token == *word || has_size_after(word, token))
        };
        let end_of_call = |name: usize| {
            let mut depth = 0;
            (name + 1..tokens.len()).take_while(|&at| may_be_constant(at)).find(|&at| {
                depth += i32::from(tokens[at] == "(") - i32::from(tokens[at] == ")");
                depth == 0
            })
        };
        let mut found = HashMap::<&str, Vec<usize>>::new();
        let (mut function, mut depth, mut at) = ("", 0, 0);
        while at + 1 < tokens.len() {
            depth += i32::from(tokens[at] == "{") - i32::from(tokens[at] == "}");
            if matches!(tokens[at], "fn" | "struct") {
                function = tokens[at + 1];
            }
            let end = (depth > 0 && is_built_in(at)).then(|| end_of_call(at)).flatten();
            if end.is_some_and(|end| end > at + 2 && self.is_inexact(&tokens[at..=end])) {
                found.entry(function).or_default().push(starts[at]);
            }
            at = end.unwrap_or(at) + 1;
        }
        found
    }

    fn is_inexact(&self, tokens: &[&str]) -> bool {
        let marks = self.marks(tokens);
        [FLOAT | INEXACT_ON_FLOATS, MATRIX | PRODUCT].iter().any(|both| marks & both == *both)
    }

    fn marks(&self, tokens: &[&str]) -> Marks {
        let mark = |(at, &token): (usize, &&str)| match token {
            "%" => INEXACT_ON_FLOATS,
            "*" => PRODUCT,
            "f32" | "f16" => FLOAT,
            "i32" | "u32" => 0,
            _ if token.starts_with(|c: char| c.is_ascii_digit() || c == '.') => number(token),
            _ if self.names.contains_key(token) => self.names[token],
            _ if has_size_after("mat", token) => MATRIX | FLOAT,
            _ if has_size_after("vec", token) => FLOAT * Marks::from(token.ends_with(['f', 'h'])),
            _ if token.starts_with("unpack") => FLOAT | INEXACT_ON_FLOATS,
            _ if self.types.contains(token) => FLOAT,
            _ if token.starts_with(char::is_alphabetic) && tokens.get(at + 1) == Some(&"(") => {
                if EXACT.contains(&token) {
                    0
                } else {
                    FLOAT | INEXACT_ON_FLOATS
                }
            }
            _ => 0,
        };
        tokens.iter().enumerate().map(mark).fold(0, |all, marks| all | marks)
    }
}

fn has_size_after(prefix: &str, token: &str) -> bool {
    token.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(['2', '3', '4']))
}

/// Tint rounds a decimal `f32` literal twice, by way of `f64`, and naga once.
fn number(token: &str) -> Marks {
    let is_hex = token.starts_with("0x") || token.starts_with("0X");
    let digits = token.strip_suffix('f').unwrap_or_default();
    match digits.parse::<f64>().ok().zip(digits.parse::<f32>().ok()) {
        Some((double, single)) if double as f32 != single => FLOAT | INEXACT_ON_FLOATS,
        _ if token == "." => 0,
        _ if token.contains(if is_hex {
            &['.', 'p', 'P'][..]
        } else {
            &['.', 'e', 'E', 'f', 'h']
        }) =>
        {
            FLOAT
        }
        _ => 0,
    }
}
