//! How a library's types hold the words of a value.

use std::fmt::Display;

use fp64_lab_probes::Format;
use fp64_lab_translate::{Member, Scalar, Type};
use serde::Deserialize;

use crate::syntax::Syntax;

/// The words of two values, which is the most that one parameter holds.
const MAX_WORDS: usize = 4;

/// The order of the words in a vector, an array or a structure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[derive(strum::Display, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Layout {
    /// Each value's high word, then its low word.
    #[default]
    HiLo,
    /// Each value's low word, then its high word.
    LoHi,
    /// As `HiLo`, but a type that holds two values has both high words first.
    HiHiLoLo,
}

/// One word of a value, as an expression.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Word {
    /// The first or the second component of a vector of two.
    Of(String, usize),
    Other(String),
}

impl Display for Word {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Of(vector, index) => write!(out, "{vector}.{}", ["x", "y"][*index]),
            Self::Other(text) => out.write_str(text),
        }
    }
}

/// Takes values of a library's types apart into words, and puts them together.
///
/// Words come and go in the lab's order: each value's high word, then its low word.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub(crate) syntax: Syntax,
    pub(crate) layout: Layout,
}

impl Packing {
    /// The words of `place`, or `None` if its type is not made of up to four.
    pub(crate) fn unpack(self, ty: &Type, place: &str) -> Option<Vec<Word>> {
        Some(self.reordered(self.words(ty, place, MAX_WORDS)?))
    }

    /// The expression for the value of type `ty` that has these words.
    pub(crate) fn pack(self, ty: &Type, words: Vec<Word>) -> String {
        self.constructor(ty, &self.reordered(words))
    }

    /// The lab's own type of value, with these two words.
    pub(crate) fn pair(self, words: &[Word]) -> String {
        self.constructor(&Type::Vector(self.scalar(), 2), words)
    }

    fn scalar(self) -> Scalar {
        match self.syntax.format {
            Format::DoubleSingle => Scalar::F32,
            Format::Binary64 => Scalar::U32,
        }
    }

    /// From the lab's order to the library's, or back: each swap is its own inverse.
    fn reordered(self, mut words: Vec<Word>) -> Vec<Word> {
        match self.layout {
            Layout::LoHi => words.chunks_mut(2).for_each(<[Word]>::reverse),
            Layout::HiHiLoLo if words.len() == MAX_WORDS => words.swap(1, 2),
            Layout::HiLo | Layout::HiHiLoLo => {}
        }
        words
    }

    /// Whether a structure's names say that its low word comes first, where no layout says so.
    fn is_low_first(self, members: &[Member]) -> bool {
        let is_low = |member: &Member| {
            ["l", "lo", "low", "tail", "err", "error"].contains(&&*member.name.to_lowercase())
        };
        let has_low_first = matches!(members, [first, second] if is_low(first) && !is_low(second));
        has_low_first && self.layout != Layout::LoHi
    }

    /// `depth` bounds the nesting, so that a deep type is refused at once.
    fn words(self, ty: &Type, place: &str, depth: usize) -> Option<Vec<Word>> {
        let within = |ty, place: String| self.words(ty, &place, depth.checked_sub(1)?);
        let mut parts: Vec<Vec<Word>> = match *ty {
            // naga bitcasts an f64 only to and from a 64-bit integer.
            Type::Scalar(Scalar::F64) if self.syntax.format == Format::Binary64 => {
                let word = |shift| vec![Word::Other(format!("u32(bitcast<u64>({place}){shift})"))];
                vec![word(" >> 32u"), word("")]
            }
            Type::Scalar(scalar) | Type::Vector(scalar, _) if scalar != self.scalar() => {
                return None;
            }
            Type::Scalar(_) => vec![vec![Word::Other(place.to_owned())]],
            Type::Vector(_, 2) => vec![[0, 1].map(|at| Word::Of(place.to_owned(), at)).into()],
            Type::Vector(_, 4) => {
                vec![["x", "y", "z", "w"].map(|at| Word::Other(format!("{place}.{at}"))).into()]
            }
            Type::Array { ref element, length: Some(length @ ..=4), .. } => (0..length)
                .map(|index| within(element, format!("{place}[{index}]")))
                .collect::<Option<_>>()?,
            Type::Struct(_, ref members) if members.len() <= MAX_WORDS => (members.iter())
                .map(|member| within(&member.ty, format!("{place}.{}", member.name)))
                .collect::<Option<_>>()?,
            _ => return None,
        };
        if matches!(ty, Type::Struct(_, members) if self.is_low_first(members)) {
            parts.reverse();
        }
        let are_alike = parts.windows(2).all(|two| two[0].len() == two[1].len());
        Some(parts.concat()).filter(|words| are_alike && [1, 2, MAX_WORDS].contains(&words.len()))
    }

    fn constructor(self, ty: &Type, words: &[Word]) -> String {
        let from_parts = |types: Vec<&Type>, is_reversed: bool| {
            let mut shares: Vec<&[Word]> = words.chunks(words.len() / types.len()).collect();
            if is_reversed {
                shares.reverse();
            }
            types.iter().zip(shares).map(|(ty, share)| self.constructor(ty, share)).collect()
        };
        let parts: Vec<String> = match (ty, words) {
            (Type::Scalar(_), [word]) => return word.to_string(),
            (Type::Scalar(_), [high, low]) => {
                return format!("bitcast<f64>((u64({high}) << 32u) | u64({low}))");
            }
            (Type::Vector(..), [Word::Of(one, 0), Word::Of(other, 1)]) if one == other => {
                return one.clone();
            }
            (Type::Array { element, length: Some(length), .. }, _) => {
                from_parts(vec![element; *length as usize], false)
            }
            (Type::Struct(_, members), _) => {
                from_parts(members.iter().map(|one| &one.ty).collect(), self.is_low_first(members))
            }
            _ => words.iter().map(Word::to_string).collect(),
        };
        format!("{}({})", self.syntax.name_of(ty), parts.join(", "))
    }
}
