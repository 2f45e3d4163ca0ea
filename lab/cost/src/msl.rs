//! Counts from the text of naga's MSL.
//!
//! This relies on naga's layout, not on a parser: a function starts in the first column and ends
//! with a `}` there, a statement has its own line, and only a binary operator has a space each side.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::graph::{Call, Function};
use crate::{CallGraph, Error, OpClass};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The start of a definition: perhaps a stage, then a type and the name.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u)^(?:\[\[[ -~]*?\]\] )?(kernel |vertex |fragment )?[A-Za-z_][\w:<>,&* ]* (\w+)\(")
});
/// A binary operator, a unary one, or a name and the bracket that calls it.
static OPERATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u) [-+*/%<>=!&|^?]{1,3} |[-!~][(A-Za-z_]|[.\w:]+(?:<[\w:, ]*>)?\(|\b[0-9][\w.]*")
});
/// Calls of these only move values around.
static CONSTRUCTOR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(metal::)?(as_type<.*|(packed_)?(bool|u?int|u?long|half|float)([2-4](x[2-4])?)?)$")
});

/// Counts each function of naga's MSL. The text shows no types, temporaries or memory access.
pub fn analyse_msl(code: &str) -> Result<CallGraph, Error> {
    let mut functions = Vec::new();
    // Overloads differ only in their types, so the latest stands for them all.
    let mut indices = FxHashMap::default();
    let mut entry_point = None;
    let mut lines = code.lines();
    while let Some(line) = lines.next() {
        let Some(head) = HEAD.captures(line).filter(|_| !line.ends_with(';')) else { continue };
        let name = head.get(2).map_or("", |name| name.as_str());
        if !line.ends_with('{') {
            lines.find(|parameters| parameters.ends_with('{'));
        }
        let mut body =
            Body { indices: &indices, function: Function::default(), blocks: Vec::new() };
        for line in lines.by_ref().take_while(|line| !line.starts_with('}')) {
            body.read(line.split("//").next().unwrap_or_default().trim());
        }
        let function = Function { name: name.to_owned(), ..body.function };
        if head.get(1).is_some() {
            entry_point.get_or_insert(functions.len());
        }
        indices.insert(name, functions.len());
        functions.push(function);
    }
    Ok(CallGraph { functions, entry_point: entry_point.ok_or(Error::NoEntryPoint)?, program: None })
}

struct Body<'a> {
    indices: &'a FxHashMap<&'a str, usize>,
    function: Function,
    /// The nesting of flow control inside each open brace.
    blocks: Vec<u64>,
}

impl Body<'_> {
    fn nesting(&self) -> u64 {
        self.blocks.last().copied().unwrap_or(0)
    }

    fn read(&mut self, line: &str) {
        if line.starts_with('}') {
            self.blocks.pop();
        }
        let statement = line.trim_start_matches(['}', ' ']);
        let keyword = statement.split([' ', '(']).next().unwrap_or_default();
        match keyword {
            "if" | "case" => self.function.work.record(OpClass::Branch, 1, 1),
            "while" | "for" => self.function.work.record(OpClass::Loop, 1, 1),
            _ => {}
        }
        let mut start = 0;
        while let Some(found) = OPERATION.find_at(statement, start) {
            // The last character of a unary operator's match starts its operand.
            let is_unary = found.as_str().starts_with(['-', '!', '~']);
            start = found.end() - usize::from(is_unary);
            self.count(found.as_str());
        }
        if line.ends_with('{') {
            let nests = matches!(keyword, "if" | "else" | "switch" | "while" | "for" | "do");
            self.blocks.push(self.nesting() + u64::from(nests));
            self.function.nesting = self.function.nesting.max(self.nesting());
        }
    }

    fn count(&mut self, found: &str) {
        let kind = match found.as_bytes() {
            [b'0'..=b'9', ..] => None,
            [b' ', ..] => binary_kind(found.trim()),
            [b'-', ..] => Some(OpClass::Other),
            [b'!' | b'~', ..] => Some(OpClass::Bitwise),
            _ => {
                let name = found.trim_end_matches('(');
                if let Some(&callee) = self.indices.get(name) {
                    let nesting = self.nesting();
                    let call = Call { callee, nesting, ..Call::default() };
                    self.function.calls.push(call);
                    return;
                }
                built_in_kind(name)
            }
        };
        if let Some(kind) = kind {
            self.function.work.record(kind, 1, 1);
        }
    }
}

fn binary_kind(operator: &str) -> Option<OpClass> {
    Some(match operator {
        "=" => return None,
        "?" => OpClass::Select,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => OpClass::Compare,
        _ if operator.starts_with(['&', '|', '^', '<', '>']) => OpClass::Bitwise,
        _ => OpClass::Other,
    })
}

fn built_in_kind(name: &str) -> Option<OpClass> {
    Some(match name {
        "metal::select" => OpClass::Select,
        "metal::all" | "metal::any" => OpClass::Bitwise,
        _ if CONSTRUCTOR.is_match(name) => return None,
        _ if name.starts_with("static_cast<") => OpClass::Convert,
        _ if name.contains('.') || name.starts_with("metal::atomic") => OpClass::Memory,
        _ if name.starts_with("metal::") => OpClass::Other,
        _ => return None,
    })
}
