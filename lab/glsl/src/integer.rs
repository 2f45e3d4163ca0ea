//! Integer expressions, as `#if` and the length of an array have them.

use crate::binding;

/// The deepest nesting of brackets and signs.
const MAX_DEPTH: usize = 64;

/// Why an expression has no value.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Why {
    #[error("expected an integer, a macro or `(`")]
    Operand,
    #[error("expected an operator")]
    Operator,
    #[error("expected `)`")]
    Unclosed,
    #[error("`{0}` is not defined; give it a value with --define {0}=N")]
    Undefined(String),
    #[error("this divides by zero, or shifts too far")]
    Arithmetic,
    #[error("this is nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
}

/// The place of the token at fault, and the fault.
pub(crate) type Failure = (usize, Why);

/// Evaluates tokens. `name` gives the value of the word at a place, and is asked only where `&&`
/// and `||` do not skip it.
pub(crate) fn evaluate(
    tokens: &[&str],
    name: &mut dyn FnMut(usize) -> Option<i32>,
) -> Result<i32, Failure> {
    let mut parser = Parser { tokens, at: 0, name };
    let value = parser.binary(0, true, 0)?;
    if parser.at < tokens.len() { Err((parser.at, Why::Operator)) } else { Ok(value) }
}

/// The value of a decimal, octal or hexadecimal literal.
pub(crate) fn literal(text: &str) -> Option<u32> {
    match text.strip_suffix(['u', 'U']).unwrap_or(text) {
        hex if hex.starts_with("0x") || hex.starts_with("0X") => u32::from_str_radix(&hex[2..], 16),
        octal if octal.starts_with('0') => u32::from_str_radix(octal, 8),
        decimal => decimal.parse(),
    }
    .ok()
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    at: usize,
    name: &'a mut dyn FnMut(usize) -> Option<i32>,
}

impl Parser<'_> {
    fn binary(&mut self, lowest: u8, is_live: bool, depth: usize) -> Result<i32, Failure> {
        let mut left = self.unary(is_live, depth)?;
        while let Some(&operator) = self.tokens.get(self.at).filter(|&&x| x != "^^")
            && let Some(level) = binding(operator).filter(|&level| level >= lowest)
        {
            let place = self.at;
            self.at += 1;
            let is_decided = matches!((operator, left != 0), ("||", true) | ("&&", false));
            let right = self.binary(level + 1, is_live && !is_decided, depth)?;
            let value = apply(operator, left, right).or((!is_live).then_some(0));
            left = value.ok_or((place, Why::Arithmetic))?;
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool, depth: usize) -> Result<i32, Failure> {
        let place = self.at;
        let token = *self.tokens.get(place).ok_or((place, Why::Operand))?;
        if depth > MAX_DEPTH {
            return Err((place, Why::TooDeep));
        }
        self.at += 1;
        Ok(match token {
            "+" => self.unary(is_live, depth + 1)?,
            "-" => self.unary(is_live, depth + 1)?.wrapping_neg(),
            "~" => !self.unary(is_live, depth + 1)?,
            "!" => (self.unary(is_live, depth + 1)? == 0).into(),
            "(" => {
                let value = self.binary(0, is_live, depth + 1)?;
                if self.tokens.get(self.at) != Some(&")") {
                    return Err((self.at, Why::Unclosed));
                }
                self.at += 1;
                value
            }
            _ if !token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                literal(token).ok_or((place, Why::Operand))?.cast_signed()
            }
            _ if is_live => {
                (self.name)(place).ok_or_else(|| (place, Why::Undefined(token.to_owned())))?
            }
            _ => 0,
        })
    }
}

/// The result of a binary operator, unless it is undefined.
pub(crate) fn apply(operator: &str, a: i32, b: i32) -> Option<i32> {
    Some(match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "|" => a | b,
        "^" | "^^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => a.checked_shl(b.try_into().ok()?)?,
        ">>" => a.checked_shr(b.try_into().ok()?)?,
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        _ => return None,
    })
}
