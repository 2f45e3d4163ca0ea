//! Reads a shader out of a Rust file, without compiling it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::File;
use crate::script::{MAX_SPLICE_DEPTH, MAX_SPLICES};
use crate::{Diagnostic, MAX_BYTES, Source, did_you_mean, is_word_character, read_text};

/// Macros that join their arguments: the standard one, and those of `const_format` and `constcat`.
const JOINING: [&str; 2] = ["concat", "concatcp"];
/// How many tokens a type may take between a name and its `=`.
const TYPE_TOKENS: usize = 16;

struct Reader {
    file: Arc<File>,
    tokens: Vec<Range<usize>>,
    /// For each name of a `const`, `static` or `let`, the first token of each value that it is given.
    values: BTreeMap<String, Vec<usize>>,
    splices: usize,
    out: Source,
}

/// The string that a `const`, `static` or `let` of this name holds, at any depth in the file.
pub(crate) fn load(path: &Path, name: &str) -> Result<Source, Diagnostic> {
    let mut reader = open(path)?;
    reader.name(name, None, 0)?;
    Ok(reader.out)
}

/// Each name that [`load`] can read, with its string.
pub(crate) fn constants(path: &Path) -> Vec<(String, Source)> {
    let Ok(mut reader) = open(path) else { return Vec::new() };
    let names = Vec::from_iter(reader.values.keys().cloned());
    let read = |name: String| {
        let spliced = reader.name(&name, None, 0);
        let text = std::mem::take(&mut reader.out);
        spliced.is_ok().then_some((name, text))
    };
    names.into_iter().filter_map(read).collect()
}

fn open(path: &Path) -> Result<Reader, Diagnostic> {
    let file = File::new(path, read_text(path)?);
    let tokens = tokenize(&file.text);
    let (values, mut out) = (BTreeMap::new(), Source::default());
    out.scripts.push(path.to_owned());
    let mut reader = Reader { file, tokens, values, splices: 0, out };
    for at in 0..reader.tokens.len() {
        if let Some((name, value)) = reader.declared_at(at) {
            reader.values.entry(name).or_default().push(value);
        }
    }
    Ok(reader)
}

impl Reader {
    fn token(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |span| &self.file.text[span.clone()])
    }

    fn error(&self, token: usize, message: impl Into<String>) -> Diagnostic {
        let span = self.tokens.get(token).or(self.tokens.last()).cloned().unwrap_or_default();
        Diagnostic::in_file(&self.file, span, message)
    }

    /// A variable that is `mut` is left out, since its first value may not be its last.
    fn declared_at(&self, at: usize) -> Option<(String, usize)> {
        let is_declaration = matches!(self.token(at), "const" | "static" | "let")
            && matches!(self.token(at + 2), ":" | "=");
        let ends = |next: &usize| matches!(self.token(*next), "=" | ";");
        let equals = (at + 2..at + TYPE_TOKENS).filter(|_| is_declaration).find(ends)?;
        (self.token(equals) == "=").then(|| (self.token(at + 1).to_owned(), equals + 1))
    }

    /// Writes the value of a name, which the token `used_at` mentions.
    fn name(&mut self, name: &str, used_at: Option<usize>, depth: usize) -> Result<(), Diagnostic> {
        let end = match self.values.get(name).map(Vec::as_slice) {
            Some(&[value]) => self.value(value, depth + 1)?,
            Some(&[_, second, ..]) => {
                return Err(self.error(second, format!("this is a second `{name}`; rename one")));
            }
            _ => {
                let hint = did_you_mean(name, self.values.keys());
                let message = format!("there is no constant `{name}`{hint}");
                return Err(match used_at {
                    Some(at) => self.error(at, message),
                    None => Diagnostic::new(format!("{}: {message}", self.file.path.display())),
                });
            }
        };
        if self.token(end) == ";" { Ok(()) } else { Err(self.computed(end)) }
    }

    fn computed(&self, at: usize) -> Diagnostic {
        let known = "strings, names, `concat!` and `include_str!`";
        self.error(at, format!("this value is computed; only {known} can be read"))
    }

    /// Writes the value that starts at a token, and gives the index after it.
    fn value(&mut self, mut at: usize, depth: usize) -> Result<usize, Diagnostic> {
        self.splices += 1;
        if depth > MAX_SPLICE_DEPTH {
            let message =
                format!("this holds itself, or nests past the limit of {MAX_SPLICE_DEPTH}");
            return Err(self.error(at, message));
        }
        if self.splices > MAX_SPLICES || self.out.text().len() > MAX_BYTES {
            let message =
                format!("splicing passes {} MiB or {MAX_SPLICES} splices", MAX_BYTES >> 20);
            return Err(self.error(at, message));
        }
        let start = at;
        while self.token(at + 1) == ":" && self.token(at + 2) == ":" {
            at += 3;
        }
        match (self.token(at), self.token(at + 1)) {
            (literal, _) if literal.contains('"') => {
                let text = self.literal(at)?;
                self.out.copy(&text, 0..text.text().len());
                Ok(at + 1)
            }
            (name, "!") if JOINING.contains(&name) => {
                at += 3;
                while !matches!(self.token(at), ")" | "]" | "}") {
                    at = self.value(at, depth + 1)?;
                    at += usize::from(self.token(at) == ",");
                }
                Ok(at + 1)
            }
            ("include_str", "!") if self.token(at + 3).contains('"') => {
                let folder = self.file.path.parent().unwrap_or(Path::new(""));
                let path = folder.join(self.literal(at + 3)?.text());
                let text = read_text(&path).map_err(|why| self.error(at + 3, why.message))?;
                let included = Source::from_text(path, text);
                self.out.copy(&included, 0..included.text().len());
                Ok(at + 5 + usize::from(self.token(at + 4) == ","))
            }
            (name, "," | ";" | ")" | "]" | "}")
                if at == start && name.starts_with(|c: char| c.is_alphabetic() || c == '_') =>
            {
                let name = name.to_owned();
                self.name(&name, Some(at), depth).map(|()| at + 1)
            }
            _ => Err(self.computed(at)),
        }
    }

    /// What the string literal at a token holds.
    fn literal(&self, token: usize) -> Result<Source, Diagnostic> {
        let (span, file) = (self.tokens[token].clone(), &self.file);
        let (prefix, rest) = self.token(token).split_once('"').unwrap_or_default();
        let closer = format!("\"{}", prefix.trim_start_matches('r'));
        let body =
            rest.strip_suffix(&closer).filter(|_| prefix.is_empty() || prefix.starts_with('r'));
        let body = body.ok_or_else(|| self.error(token, "this is not a closed string"))?;
        let mut at = span.start + prefix.len() + 1;
        let (end, mut out) = (at + body.len(), Source::default());
        while let Some(found) = file.text[at..end].find('\\').filter(|_| prefix.is_empty()) {
            out.copy_file(file, at..at + found);
            at += found;
            let (meaning, length) = unescape(&file.text[at + 1..end])
                .ok_or_else(|| Diagnostic::in_file(file, at..at + 2, "this escape is not valid"))?;
            out.push_in_place_of(file, at..at + 1 + length, &String::from_iter(meaning));
            at += 1 + length;
        }
        out.copy_file(file, at..end);
        Ok(out)
    }
}

/// The character that an escape stands for, and its length, given the text after its backslash.
fn unescape(text: &str) -> Option<(Option<char>, usize)> {
    let code = |digits: &str| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
    Some(match text.chars().next()? {
        '\n' | '\r' => (None, text.len() - text.trim_start_matches([' ', '\t', '\n', '\r']).len()),
        'r' if text.starts_with("r\\n") => (None, 1),
        'n' | 'r' => (Some('\n'), 1),
        't' => (Some('\t'), 1),
        '0' => (Some('\0'), 1),
        plain @ ('\\' | '"' | '\'') => (Some(plain), 1),
        'x' => (Some(code(text.get(1..3)?)?), 3),
        'u' => {
            let (digits, _) = text.strip_prefix("u{")?.split_once('}')?;
            (Some(code(digits)?), digits.len() + 3)
        }
        _ => return None,
    })
}

/// Words, strings and one-character symbols. Comments, characters and lifetimes are left out.
fn tokenize(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut at) = (Vec::new(), text.len() - text.trim_start_matches('\u{feff}').len());
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let word = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
        let (is_token, length) = match first {
            _ if rest.starts_with("//") => (false, rest.find('\n').unwrap_or(rest.len())),
            _ if rest.starts_with("/*") => (false, crate::block_comment_length(rest.as_bytes())),
            '"' => (true, quoted_length(rest, b'"')),
            '\'' => {
                let is_character = rest[1..].starts_with('\\') || rest.chars().nth(2) == Some('\'');
                let lifetime = rest[1..].find(|c| !is_word_character(c)).unwrap_or(0);
                (false, if is_character { quoted_length(rest, b'\'') } else { 1 + lifetime })
            }
            _ if matches!(&rest[..word], "r" | "br" | "cr") => (true, raw_length(rest, word)),
            _ => (word > 0 || first.is_ascii_graphic(), word.max(first.len_utf8())),
        };
        tokens.extend(is_token.then_some(at..at + length));
        at += length;
    }
    tokens
}

fn quoted_length(text: &str, quote: u8) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte == quote {
            return at + 1;
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    text.len()
}

/// The length of the raw string whose prefix has this length, or of the prefix if none follows.
fn raw_length(text: &str, prefix: usize) -> usize {
    let after = text[prefix..].trim_start_matches('#');
    let Some(body) = after.strip_prefix('"') else { return prefix };
    let closer = format!("\"{}", &text[prefix..text.len() - after.len()]);
    body.find(&closer).map_or(text.len(), |end| text.len() - body.len() + end + closer.len())
}
