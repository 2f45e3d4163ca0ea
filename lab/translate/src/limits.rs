//! Limits that are checked before naga sees a shader. It recurses on expressions, takes quadratic
//! time in long functions and call chains, and expands constants and structures in full.

use std::collections::HashMap;

use fp64_lab_source::wgsl_tokens;

use crate::Error;

/// The longest shader.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;
/// The most operators, members and brackets in one statement.
pub const MAX_STATEMENT_OPERATORS: usize = 5_000;
/// The stack that a thread needs to translate any shader within the limits.
pub const STACK_BYTES: usize = 256 << 20;
const MAX_BRACKET_DEPTH: usize = 128;
const MAX_DECLARATIONS: usize = 50_000;
const MAX_FUNCTIONS: usize = 10_000;
const MAX_FUNCTION_STATEMENTS: usize = 20_000;
const MAX_CONSTANT_PARTS: usize = 1 << 20;
const MAX_TYPE_MEMBERS: usize = 1 << 14;

#[derive(Default)]
struct Counts<'a> {
    functions: usize,
    declarations: usize,
    open_braces: usize,
    statements: usize,
    operators: usize,
    /// `operators` at each open bracket. A comma ends an argument, so tables can be any length.
    open: Vec<usize>,
    /// The constant that is being declared, and its parts so far.
    constant: Option<(&'a str, usize)>,
    /// The parts of each constant that is built from a list.
    constants: HashMap<&'a str, usize>,
}

impl<'a> Counts<'a> {
    fn take(&mut self, previous: &str, token: &'a str) {
        match token {
            "fn" => (self.functions, self.statements) = (self.functions + 1, 0),
            ";" | "{" | "}" => {
                match token {
                    "}" => self.open_braces = self.open_braces.saturating_sub(1),
                    _ if self.open_braces == 0 => self.declarations += 1,
                    _ => self.statements += 1,
                }
                self.open_braces += usize::from(token == "{");
                self.operators = 0;
                self.open.clear();
                self.constant = None;
            }
            "(" | "[" => {
                self.operators += 1;
                self.open.push(self.operators);
            }
            ")" | "]" => self.operators = self.open.pop().unwrap_or(self.operators),
            "," => {
                self.operators = self.open.last().copied().unwrap_or(0);
                self.constants.extend(self.constant);
            }
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | ">" | "!" | "~" | "." => {
                self.operators += 1;
            }
            _ if previous == "const" => self.constant = Some((token, 0)),
            _ => {
                if let Some((name, parts)) = &mut self.constant {
                    *parts +=
                        self.constants.get(token).filter(|_| token != *name).copied().unwrap_or(1);
                    self.constants.entry(name).and_modify(|listed| *listed = *parts);
                }
            }
        }
    }

    fn excess(&self) -> Option<String> {
        let parts =
            self.constant.and_then(|(name, _)| self.constants.get(name)).copied().unwrap_or(0);
        let limits = [
            (
                self.operators,
                MAX_STATEMENT_OPERATORS,
                "operators in one statement; split it with `let`",
            ),
            (
                self.open.len(),
                MAX_BRACKET_DEPTH,
                "brackets within one another; split it with `let`",
            ),
            (self.statements, MAX_FUNCTION_STATEMENTS, "statements in one function"),
            (self.functions, MAX_FUNCTIONS, "functions"),
            (self.declarations, MAX_DECLARATIONS, "declarations at the top level"),
            (parts, MAX_CONSTANT_PARTS, "parts in one constant"),
        ];
        let (_, limit, what) = limits.into_iter().find(|(count, limit, _)| count > limit)?;
        Some(format!("this passes the limit of {limit} {what}"))
    }
}

/// The structures and aliases, which may be declared in any order.
#[derive(Default)]
struct Types<'a> {
    /// Each one's name and its offset, in source order.
    declared: Vec<(&'a str, usize)>,
    /// The types that each one names.
    held: HashMap<&'a str, Vec<&'a str>>,
    open: Option<&'a str>,
}

impl<'a> Types<'a> {
    fn take(&mut self, previous: &str, token: &'a str, at: usize) {
        match (previous, self.open) {
            ("struct" | "alias", _) => {
                self.declared.push((token, at));
                self.open = Some(token);
            }
            (";" | "}", _) => self.open = None,
            (":" | "<" | "=", Some(name)) => self.held.entry(name).or_default().push(token),
            _ => {}
        }
    }

    /// The innermost members of a type, or 1 if it has none. An array's element counts once.
    fn members(&self, name: &'a str, known: &mut HashMap<&'a str, usize>) -> usize {
        let Some(held) = self.held.get(name) else { return 1 };
        if !known.contains_key(name) {
            // A type that holds itself is naga's to refuse.
            known.insert(name, 1);
            let each = held.iter().map(|held| self.members(held, known));
            let sum = each.fold(0, usize::saturating_add);
            known.insert(name, sum);
        }
        known[name]
    }

    fn check(&self) -> Result<(), Error> {
        let mut known = HashMap::new();
        let is_vast =
            |(name, _): &&(&'a str, usize)| self.members(name, &mut known) > MAX_TYPE_MEMBERS;
        let Some(&(name, at)) = self.declared.iter().find(is_vast) else { return Ok(()) };
        let message = format!(
            "this passes the limit of {MAX_TYPE_MEMBERS} members in one structure and those within it"
        );
        Err(Error { message, span: Some(at..at + name.len()) })
    }
}

pub(crate) fn check(wgsl: &str) -> Result<(), Error> {
    if wgsl.len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        return Err(Error::new(format!("the shader is longer than the limit of {limit} MiB")));
    }
    let (mut counts, mut types, mut previous) = (Counts::default(), Types::default(), "");
    for (at, token) in wgsl_tokens(wgsl) {
        counts.take(previous, token);
        types.take(previous, token, at);
        if let Some(message) = counts.excess() {
            let mut error = Error::new(message);
            error.span = Some(at..at + token.len());
            return Err(error);
        }
        previous = token;
    }
    types.check()
}
