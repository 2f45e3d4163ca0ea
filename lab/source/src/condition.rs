//! Evaluates the condition of an `#if`.

use crate::Defines;
use crate::defines::is_name_character;

const MAX_NESTING: usize = 64;

/// Binary operators, loosest first. Longer spellings come before their prefixes.
const LEVELS: [&[&str]; 4] = [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"]];

/// What is wrong with a directive or its condition.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DirectiveError {
    #[error("`#{0}` takes one name")]
    NeedsName(String),
    #[error("`#{0}` takes no argument")]
    HasArgument(String),
    #[error("this `#{0}` has no `#if`")]
    Unopened(String),
    #[error("this `#{0}` comes after an `#else`")]
    AfterElse(String),
    #[error("unexpected `{0}` in this condition")]
    Unexpected(String),
    #[error("this condition lacks a `)`")]
    Unclosed,
    #[error("a condition has names, numbers, defined(), !, &&, || and comparisons")]
    NotATerm,
    #[error("this condition nests deeper than {MAX_NESTING}")]
    TooDeep,
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("this tests `{0}`, whose value `{1}` is not a number, `true` or `false`")]
    TextValue(String, String),
    #[error("`{0}` is a definition with no value; give --define {0}=VALUE")]
    NoValue(String),
}

/// What a name stands for in a condition. One that is not defined is 0.
pub(crate) fn value_of(name: &str, defines: &Defines) -> Result<f64, DirectiveError> {
    let Some(text) = defines.text(name) else { return Ok(0.0) };
    defines.get(name).ok_or_else(|| DirectiveError::TextValue(name.to_owned(), text.to_owned()))
}

pub(crate) fn evaluate(condition: &str, defines: &Defines) -> Result<bool, DirectiveError> {
    let mut parser = Parser { rest: condition, defines, nesting: 0 };
    let value = parser.binary(0)?;
    match parser.rest.trim() {
        "" => Ok(value != 0.0),
        extra => Err(DirectiveError::Unexpected(extra.to_owned())),
    }
}

struct Parser<'a> {
    rest: &'a str,
    defines: &'a Defines,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, symbol: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(symbol);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn close(&mut self) -> Result<(), DirectiveError> {
        self.eat(")").then_some(()).ok_or(DirectiveError::Unclosed)
    }

    fn word(&mut self) -> Result<&'a str, DirectiveError> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !(c.is_alphanumeric() || "_.+-".contains(c)));
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        self.rest = rest;
        let is_name = word.chars().all(is_name_character);
        if word.is_empty() || !(is_name || word.parse::<f64>().is_ok()) {
            return Err(DirectiveError::NotATerm);
        }
        Ok(word)
    }

    fn binary(&mut self, level: usize) -> Result<f64, DirectiveError> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.binary(level + 1)?;
            left = f64::from(match *operator {
                "||" => left != 0.0 || right != 0.0,
                "&&" => left != 0.0 && right != 0.0,
                "==" => left == right,
                "!=" => left != right,
                "<=" => left <= right,
                ">=" => left >= right,
                "<" => left < right,
                _ => left > right,
            });
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<f64, DirectiveError> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(DirectiveError::TooDeep);
        }
        let value = if self.eat("!") {
            f64::from(self.unary()? == 0.0)
        } else if self.eat("(") {
            let value = self.binary(0)?;
            self.close()?;
            value
        } else {
            self.atom()?
        };
        self.nesting -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Result<f64, DirectiveError> {
        Ok(match self.word()? {
            "true" => 1.0,
            "false" => 0.0,
            "defined" => {
                let bracketed = self.eat("(");
                let name = self.word()?;
                if bracketed {
                    self.close()?;
                }
                f64::from(self.defines.text(name).is_some())
            }
            name if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                value_of(name, self.defines)?
            }
            number => number.parse().map_err(|_| DirectiveError::NotANumber(number.to_owned()))?,
        })
    }
}
