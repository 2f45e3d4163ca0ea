//! What the words in an input's name say about its values.

/// They mark the low word of a pair.
const LOW: [&str; 12] = [
    "low", "lo", "l", "lower", "fract", "frac", "fraction", "tail", "err", "error", "residual",
    "fine",
];
/// They mark the high word, which may also have no mark.
const HIGH: [&str; 9] = ["high", "hi", "h", "upper", "head", "coarse", "whole", "int", "base"];
/// One word of a pair may have these and the other not.
const IDLE: [&str; 7] = ["64", "32", "xy", "a", "u", "in", "part"];
const EYES: [&str; 10] = [
    "eye",
    "camera",
    "cam",
    "origin",
    "center",
    "centre",
    "anchor",
    "translate",
    "translation",
    "viewer",
];
const PLACES: [&str; 10] =
    ["pos", "position", "positions", "coord", "coords", "point", "vertex", "world", "time", "64"];
/// They mark a vector that holds both words.
const PACKED: [&str; 8] = ["64", "df", "ds", "dd", "pair", "split", "hilo", "double"];
/// At the end of a name, they mark a number between 0 and 1.
const SHARES: [&str; 7] = ["t", "u", "uv", "progress", "amount", "alpha", "weight"];
/// Anywhere in a name, they mark a whole number.
const INDICES: [&str; 5] = ["index", "indices", "idx", "id", "ids"];
/// They do so at the end of a name.
const COUNTS: [&str; 17] = [
    "i", "j", "k", "n", "count", "frame", "slot", "row", "col", "column", "cell", "tile", "number",
    "instance", "layer", "digit", "glyph",
];

/// The words of a name in lower case: `eyeMCHigh64.x` has `eye`, `mc`, `high`, `64` and `x`.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty()) {
        let (bytes, mut start) = (run.as_bytes(), 0);
        for at in 1..=bytes.len() {
            let starts_word = |c: &u8| {
                let (before, after) = (bytes[at - 1], bytes.get(at + 1));
                c.is_ascii_digit() != before.is_ascii_digit()
                    || (c.is_ascii_uppercase()
                        && (before.is_ascii_lowercase()
                            || after.is_some_and(u8::is_ascii_lowercase)))
            };
            if bytes.get(at).is_none_or(starts_word) {
                words.push(run[start..at].to_ascii_lowercase());
                start = at;
            }
        }
    }
    words
}

/// An input's name, taken apart.
pub struct Name {
    /// The words, without a vector's component.
    words: Vec<String>,
    /// The component, from 0 for `x`.
    pub axis: Option<usize>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let axis = [".x", ".y", ".z", ".w"].iter().position(|axis| name.ends_with(axis));
        Self { words: words(&name[..name.len() - axis.map_or(0, |_| 2)]), axis }
    }

    fn has(&self, list: &[&str]) -> bool {
        self.words.iter().any(|word| list.contains(&word.as_str()))
    }

    /// What the two words of a pair have in common.
    pub fn stem(&self) -> (Vec<&str>, Option<usize>) {
        let is_mark = |word: &&str| [&LOW[..], &HIGH, &IDLE].iter().any(|x| x.contains(word));
        let words = self.words.iter().map(String::as_str).filter(|word| !is_mark(word));
        (words.map(|word| word.trim_end_matches('s')).collect(), self.axis)
    }

    pub fn is_same_vector(&self, other: &Self) -> bool {
        self.words == other.words
    }

    pub fn is_low(&self) -> bool {
        self.has(&LOW)
    }

    pub fn is_high(&self) -> bool {
        self.has(&HIGH)
    }

    /// Whether it names what positions are measured from.
    pub fn is_eye(&self) -> bool {
        self.has(&EYES)
    }

    pub fn is_place(&self) -> bool {
        self.has(&PLACES)
    }

    pub fn is_packed(&self) -> bool {
        self.has(&PACKED)
    }

    pub fn is_share(&self) -> bool {
        self.ends_with(&SHARES)
    }

    fn ends_with(&self, list: &[&str]) -> bool {
        self.words.last().is_some_and(|last| list.contains(&last.as_str()))
    }

    /// Whether it names a whole number.
    pub fn is_count(&self) -> bool {
        self.has(&INDICES) || self.ends_with(&COUNTS)
    }
}
