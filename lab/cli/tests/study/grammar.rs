//! Expands `grammar.txt` into seeded programs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rand_core::Rng;
use rand_pcg::Pcg64;

/// The grammar's text, which explains its own notation.
const TEXT: &str = include_str!("grammar.txt");
/// A program that takes more expansions than this is dropped, to keep compiles short.
const MAX_EXPANSIONS: usize = 140;
/// Doubtful alternatives in a program, one of these at random.
const DOUBTS: [usize; 8] = [0, 0, 0, 1, 1, 1, 1, 2];

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Plain,
    Doubtful,
    WithoutDoubts,
}

struct Alternative {
    weight: usize,
    mark: Mark,
    text: String,
}

static RULES: LazyLock<BTreeMap<&str, Vec<Alternative>>> = LazyLock::new(|| {
    let mut rules: Vec<(&str, Vec<Alternative>)> = Vec::new();
    for line in TEXT.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        if !line.starts_with(' ') {
            rules.push((line.strip_suffix(':').unwrap(), Vec::new()));
            continue;
        }
        let (alternatives, line) = (&mut rules.last_mut().unwrap().1, line.trim());
        let (head, text) = line.split_once(' ').unwrap_or((line, ""));
        let mark = match head.chars().last() {
            Some('!') => Mark::Doubtful,
            Some('=') => Mark::WithoutDoubts,
            _ => Mark::Plain,
        };
        match head.trim_end_matches(['!', '=']).parse() {
            Ok(weight) => alternatives.push(Alternative { weight, mark, text: text.trim().into() }),
            Err(_) => alternatives.last_mut().unwrap().text += &format!(" {line}"),
        }
    }
    rules.into_iter().collect()
});

/// Random numbers that are the same on every machine.
pub struct Random(Pcg64);

impl Random {
    /// One of a seed's independent streams.
    pub fn new(seed: u64, stream: u8) -> Self {
        Self(Pcg64::new(seed.into(), stream.into()))
    }

    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.word() as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// A seed's program, one statement to a line, and how many doubtful alternatives it took.
pub fn generate(seed: u64) -> (String, usize) {
    let mut random = Random::new(seed, 0);
    let wanted = random.pick(&DOUBTS);
    loop {
        let mut expander = Expander {
            random: &mut random,
            may_doubt: wanted > 0,
            doubts: 0,
            expansions: 0,
            fixed: BTreeMap::new(),
        };
        if let Some(text) = expander.program().filter(|_| expander.doubts == wanted) {
            return (lay_out(&text), wanted);
        }
    }
}

struct Expander<'r> {
    random: &'r mut Random,
    may_doubt: bool,
    doubts: usize,
    expansions: usize,
    /// What each rule in capitals has become.
    fixed: BTreeMap<&'static str, String>,
}

impl Expander<'_> {
    fn program(&mut self) -> Option<String> {
        let mut text = self.expand("program")?;
        let mut undeclared: Vec<&str> =
            RULES.keys().copied().filter(|name| name.ends_with('#')).collect();
        while let Some(at) = undeclared.iter().position(|name| text.contains(name)) {
            text = format!("{} {text}", self.expand(undeclared.remove(at))?);
        }
        Some(if text.contains("f16(") { format!("enable f16; {text}") } else { text })
    }

    fn expand(&mut self, name: &'static str) -> Option<String> {
        if name == "N" {
            return Some(self.expand("SWIZZLE")?.len().to_string());
        }
        if let Some(text) = self.fixed.get(name) {
            return Some(text.clone());
        }
        self.expansions += 1;
        if self.expansions > MAX_EXPANSIONS {
            return None;
        }
        let mut pieces = self.choose(name).split('$');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_alphanumeric() && c != '_');
            let (inner, rest) = piece.split_at(end.unwrap_or(piece.len()));
            text += &self.expand(inner)?;
            text += rest;
        }
        if name.chars().all(char::is_uppercase) {
            self.fixed.insert(name, text.clone());
        }
        Some(text)
    }

    fn choose(&mut self, name: &str) -> &'static str {
        let rule = RULES.get(name).unwrap_or_else(|| panic!("the grammar has no rule `{name}`"));
        let at = |mut point: usize, marks: &[Mark]| {
            rule.iter().filter(|it| marks.contains(&it.mark)).find(|it| {
                let is_here = point < it.weight;
                point = point.saturating_sub(it.weight);
                is_here
            })
        };
        if self.may_doubt
            && let Some(doubtful) = at(self.random.below(1000), &[Mark::Doubtful])
        {
            self.doubts += 1;
            return &doubtful.text;
        }
        let marks: &[Mark] =
            if self.may_doubt { &[Mark::Plain] } else { &[Mark::Plain, Mark::WithoutDoubts] };
        let total = rule.iter().filter(|it| marks.contains(&it.mark)).map(|it| it.weight).sum();
        &at(self.random.below(total), marks).unwrap().text
    }
}

/// Ends a line at each brace and statement, and indents it.
fn lay_out(text: &str) -> String {
    let (mut out, mut line, mut depth) = (String::new(), String::new(), 0);
    for piece in text.split_inclusive([';', '{', '}']) {
        line += piece;
        let is_open = line.matches('(').count() > line.matches(')').count();
        if is_open || (line.trim_start().starts_with("struct") && !line.ends_with('}')) {
            continue;
        }
        depth -= usize::from(line.trim() == "}");
        out += &format!("{}{}\n", "    ".repeat(depth), line.trim());
        depth += usize::from(line.ends_with('{'));
        line.clear();
    }
    out
}
