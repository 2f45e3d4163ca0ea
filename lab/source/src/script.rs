//! Reads a shader out of a TypeScript or JavaScript module, without running it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::diagnostic::File;
use crate::script_tokens::{Token, TokenKind, tokenize};
use crate::{Diagnostic, MAX_BYTES, Source, did_you_mean, read_text};

const EXTENSIONS: [&str; 6] = ["ts", "mts", "tsx", "js", "mjs", "jsx"];
pub(crate) const MAX_SPLICE_DEPTH: usize = 64;
pub(crate) const MAX_SPLICES: usize = 100_000;
/// How far after a name the `=` that changes it is looked for.
const ASSIGNMENT_TOKENS: usize = 32;

/// Whether a file is TypeScript, JavaScript or Rust, by its name.
pub fn is_script(path: &Path) -> bool {
    is_rust(path) || is_javascript(path)
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

pub(crate) fn is_javascript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

pub(crate) fn load(path: &Path, export: &str) -> Result<Source, Diagnostic> {
    if is_rust(path) {
        return crate::rust::load(path, export);
    }
    let mut splicer = Splicer::default();
    let script = splicer.open(path)?;
    splicer.name(&script, export, None, 0)?;
    splicer.out.scripts = splicer.scripts.into_keys().collect();
    Ok(splicer.out)
}

/// Each constant of a script that can be read, with its text. The files are read once for all.
pub fn constants(path: &Path) -> Vec<(String, Source)> {
    if is_rust(path) {
        return crate::rust::constants(path);
    }
    let mut splicer = Splicer::default();
    let Ok(script) = splicer.open(path) else { return Vec::new() };
    let is_own = |binding: &Binding| matches!(binding, Binding::Value(_) | Binding::Variable(_));
    let read = |(name, _): (&String, _)| {
        let spliced = splicer.name(&script, name, None, 0);
        let text = std::mem::take(&mut splicer.out);
        spliced.is_ok().then(|| (name.clone(), text))
    };
    script.names.iter().filter(|(_, binding)| is_own(binding)).filter_map(read).collect()
}

/// What a top-level name stands for.
enum Binding {
    /// The expression that starts at this token.
    Value(usize),
    /// The same, under a name that may be given another value.
    Variable(usize),
    /// Another name in this script.
    Alias(String),
    /// A name in the module that the literal at this token names.
    Import(String, usize),
}

/// What a spliced value was in JavaScript, which decides what `+` does to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spliced {
    Text,
    Number,
}

struct Script {
    file: Arc<File>,
    tokens: Vec<Token>,
    names: BTreeMap<String, Binding>,
    /// For each `let` or `var` that is given another value, a token that does so.
    reassigned: HashMap<String, usize>,
}

impl Script {
    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let file = File::new(path, read_text(path)?);
        let tokens = tokenize(&file.text);
        let mut script = Self { file, tokens, names: BTreeMap::new(), reassigned: HashMap::new() };
        let top_level = (0..script.tokens.len()).filter(|at| script.tokens[*at].top_level);
        script.names = top_level.flat_map(|at| script.declared_at(at)).collect();
        script.reassigned =
            (1..script.tokens.len()).filter_map(|at| script.reassigned_at(at)).collect();
        Ok(script)
    }

    fn token(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.file.text[token.span.clone()])
    }

    fn error(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::in_file(&self.file, span, message)
    }

    fn error_at(&self, token: usize, message: impl Into<String>) -> Diagnostic {
        self.error(self.tokens.get(token).map_or(0..0, |token| token.span.clone()), message)
    }

    fn declared_at(&self, at: usize) -> Vec<(String, Binding)> {
        let named = |name: &str, binding| vec![(name.to_owned(), binding)];
        match [0, 1, 2, 3, 4].map(|ahead| self.token(at + ahead)) {
            ["const", name, "=", ..] => named(name, Binding::Value(at + 3)),
            ["const", name, ":", _, "="] => named(name, Binding::Value(at + 5)),
            ["let" | "var", name, "=", ..] => named(name, Binding::Variable(at + 3)),
            ["let" | "var", name, ":", _, "="] => named(name, Binding::Variable(at + 5)),
            ["export", "default", ..] => named("default", Binding::Value(at + 2)),
            ["import", name, "from", ..] => named(name, Binding::Import("default".into(), at + 3)),
            ["import" | "export", "{", ..] => self.listed_names(at + 2),
            _ => Vec::new(),
        }
    }

    /// The variable that the token `at` may change. A doubtful case counts, since that only refuses.
    fn reassigned_at(&self, at: usize) -> Option<(String, usize)> {
        static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
            let forms = [
                r"@ (?:(?:[-+*/%&|^?] )*|< < |(?:> ){2,3})= [^=>]",
                r"@ (?:\+ \+|- -)|(?:\+ \+|- -) @",
                r"for (?:await )?\( @ (?:of|in) ",
                // As in `[a, b] = pair`.
                r"@ (?:[^;=()]* )?[\]}] = [^=>]",
            ];
            Regex::new(&forms.join("|")).expect("the pattern is valid")
        });
        let name = self.token(at);
        let is_use = !matches!(self.token(at - 1), "const" | "let" | "var" | ".");
        if !is_use || !matches!(self.names.get(name), Some(Binding::Variable(_))) {
            return None;
        }
        let spell = |index: usize| match self.tokens.get(index) {
            _ if index == at => "@",
            Some(token) if token.kind == TokenKind::Literal || self.token(index) == "@" => "_",
            _ => self.token(index),
        };
        let around: Vec<&str> = (at.saturating_sub(3)..at + ASSIGNMENT_TOKENS).map(spell).collect();
        CHANGE.is_match(&around.join(" ")).then(|| (name.to_owned(), at))
    }

    /// The names in `{a, b as c}`, which may be followed by `from "module"`.
    fn listed_names(&self, first: usize) -> Vec<(String, Binding)> {
        let tokens = (first..self.tokens.len()).map(|at| self.token(at));
        let list: Vec<&str> = tokens.take_while(|token| !matches!(*token, "{" | "}")).collect();
        let after = first + list.len() + 1;
        let entry = |words: &[&str]| {
            let (&[theirs @ ours] | &[theirs, "as", ours]) = words else { return None };
            let binding = match self.token(after) {
                "from" => Binding::Import(theirs.to_owned(), after + 1),
                _ if theirs == ours => return None,
                _ => Binding::Alias(theirs.to_owned()),
            };
            Some((ours.to_owned(), binding))
        };
        list.split(|token| *token == ",").filter_map(entry).collect()
    }

    /// The file behind the import whose module literal is the token `at`.
    fn imported_file(&self, at: usize) -> Result<PathBuf, Diagnostic> {
        let module = self.token(at).trim_matches(['"', '\'']);
        let module = module.trim_end_matches("?raw");
        let steps = Path::new(module).components().filter(|step| *step != Component::CurDir);
        let named = self.file.path.with_file_name(steps.collect::<PathBuf>());
        // TypeScript imports `a.ts` as `./a` or `./a.js`.
        let stem = if is_javascript(&named) { named.with_extension("") } else { named.clone() };
        let stems = [stem, named.join("index")];
        let guesses =
            stems.iter().flat_map(|stem| EXTENSIONS.map(|e| stem.with_added_extension(e)));
        let found = std::iter::once(named.clone()).chain(guesses).find(|path| path.is_file());
        found.filter(|_| module.starts_with('.')).ok_or_else(|| {
            self.error_at(at, "cannot find this module; only relative imports are followed")
        })
    }
}

#[derive(Default)]
struct Splicer {
    scripts: BTreeMap<PathBuf, Rc<Script>>,
    splices: usize,
    out: Source,
}

impl Splicer {
    fn open(&mut self, path: &Path) -> Result<Rc<Script>, Diagnostic> {
        if !self.scripts.contains_key(path) {
            self.scripts.insert(path.to_owned(), Rc::new(Script::read(path)?));
        }
        Ok(Rc::clone(&self.scripts[path]))
    }

    /// Writes the value of `name`. `used_at` is where this script mentions it.
    fn name(
        &mut self,
        script: &Script,
        name: &str,
        used_at: Option<Range<usize>>,
        depth: usize,
    ) -> Result<Spliced, Diagnostic> {
        let error = |message: String| match used_at.clone() {
            Some(span) => script.error(span, message),
            None => Diagnostic::new(format!("{}: {message}", script.file.path.display())),
        };
        self.splices += 1;
        if depth > MAX_SPLICE_DEPTH {
            return Err(error(format!(
                "`{name}` is spliced into itself, or nests past the limit of {MAX_SPLICE_DEPTH}"
            )));
        }
        if self.splices > MAX_SPLICES || self.out.text().len() > MAX_BYTES {
            let mebibytes = MAX_BYTES >> 20;
            return Err(error(format!("splicing passes {mebibytes} MiB or {MAX_SPLICES} splices")));
        }
        if let Some(at) = script.reassigned.get(name) {
            return Err(
                script.error_at(*at, format!("`{name}` changes here; only constants can be read"))
            );
        }
        match script.names.get(name) {
            Some(Binding::Value(at) | Binding::Variable(at)) => self.sum(script, *at, depth + 1),
            Some(Binding::Alias(other)) => self.name(script, other, used_at, depth + 1),
            Some(Binding::Import(theirs, module)) => {
                let path = script.imported_file(*module)?;
                if is_javascript(&path) {
                    let imported = self.open(&path)?;
                    return self.name(&imported, theirs, None, depth + 1);
                }
                let shader = Source::from_text(&path, read_text(&path)?);
                self.out.copy(&shader, 0..shader.text().len());
                Ok(Spliced::Text)
            }
            None => {
                let hint = did_you_mean(name, script.names.keys());
                Err(error(format!("there is no top-level constant `{name}`{hint}")))
            }
        }
    }

    /// Writes strings and names joined by `+`. Anything that computes is refused, not guessed at.
    fn sum(&mut self, script: &Script, first: usize, depth: usize) -> Result<Spliced, Diagnostic> {
        let computed = |at: usize| {
            script.error_at(at, "this value is computed; only strings, names and `+` can be read")
        };
        let (mut at, mut sum) = (first, None);
        loop {
            let is_tagged = script.token(at + 1).starts_with('`');
            if is_tagged && matches!(script.token(at), "wgsl" | "glsl") {
                at += 1;
            }
            let Token { kind, span, .. } = script.tokens.get(at).ok_or_else(|| computed(at))?;
            let (word, next) = (script.token(at), script.token(at + 1));
            if next.starts_with(|c| ".([`?-*/%|&<>=!^".contains(c)) {
                return Err(computed(at + 1));
            }
            let term = match kind {
                TokenKind::Literal => {
                    self.literal(script, span.clone(), depth).map(|()| Spliced::Text)?
                }
                TokenKind::Word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                    // JavaScript prints the number, so `4.0` is spliced as `4`.
                    let number: f64 = word.parse().map_err(|_| computed(at))?;
                    self.out.push_in_place_of(&script.file, span.clone(), &number.to_string());
                    Spliced::Number
                }
                TokenKind::Word => self.name(script, word, Some(span.clone()), depth)?,
                TokenKind::Symbol => return Err(computed(at)),
            };
            let so_far = match (sum, term) {
                (None, _) => term,
                (Some(Spliced::Number), Spliced::Number) => return Err(computed(at - 1)),
                (Some(_), _) => Spliced::Text,
            };
            if next != "+" {
                return Ok(so_far);
            }
            (at, sum) = (at + 2, Some(so_far));
        }
    }

    fn literal(
        &mut self,
        script: &Script,
        span: Range<usize>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let (file, text) = (&script.file, &script.file.text);
        let quote = &text[span.start..=span.start];
        if span.len() < 2 || !text[span.clone()].ends_with(quote) {
            return Err(script.error(span, "this string is not closed"));
        }
        let (mut at, end) = (span.start + 1, span.end - 1);
        while let Some(found) = text[at..end].find(['\\', '$']).map(|distance| at + distance) {
            self.out.copy_file(file, at..found);
            let rest = &text[found..end];
            let length = if quote == "`" && rest.starts_with("${") {
                let length = rest.find('}').map_or(rest.len(), |close| close + 1);
                let name = rest[2..length].trim_end_matches('}').trim();
                if !name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c)) {
                    return Err(
                        script.error(found..found + length, "only `${name}` can be spliced")
                    );
                }
                self.name(script, name, Some(found..found + length), depth)?;
                length
            } else {
                let (meaning, length) = unescape(rest)
                    .ok_or_else(|| script.error(found..found + 2, "this escape is not valid"))?;
                self.out.push_in_place_of(file, found..found + length, &String::from_iter(meaning));
                length
            };
            at = found + length;
        }
        self.out.copy_file(file, at..end);
        Ok(())
    }
}

/// The character that the `$` or escape at the start of `text` stands for, and its length.
fn unescape(text: &str) -> Option<(Option<char>, usize)> {
    let Some(escape) = text.strip_prefix('\\') else { return Some((Some('$'), 1)) };
    let code = |digits: &str, length| {
        Some((Some(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?), length))
    };
    match escape.chars().next()? {
        '\r' if escape.starts_with("\r\n") => Some((None, 3)),
        '\n' | '\r' => Some((None, 2)),
        'r' if escape.starts_with("r\\n") => Some((None, 2)),
        'n' | 'r' => Some((Some('\n'), 2)),
        't' => Some((Some('\t'), 2)),
        'x' => code(escape.get(1..3)?, 4),
        'u' if escape.starts_with("u{") => {
            let close = escape.find('}')?;
            code(&escape[2..close], close + 2)
        }
        'u' => code(escape.get(1..5)?, 6),
        other => Some((Some(other), 1 + other.len_utf8())),
    }
}
