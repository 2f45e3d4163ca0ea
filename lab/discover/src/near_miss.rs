//! Sources that look like a library or a shader, and why they were left out.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use fp64_lab_probes::Op;
use fp64_lab_source::{Diagnostic, wgsl_tokens};
use serde::Serialize;

/// A source that was left out.
#[derive(Clone, Debug, Serialize)]
pub struct NearMiss {
    /// Its file, and the name of its string if that is a script.
    pub source: String,
    /// What it looked like.
    pub kind: Resemblance,
    /// Why it is not in the configuration.
    pub reason: String,
}

/// What a source looked like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Resemblance {
    /// It has arithmetic on pairs, or an error term.
    Library,
    /// It has an entry point.
    Shader,
}

/// Why a source is no library.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reason {
    /// It cannot be read or run, as this says.
    Refused(String),
    NoOperation,
    Inaccurate {
        function: String,
        op: Op,
        bits: f64,
    },
}

impl Reason {
    pub(crate) fn refused(error: impl Into<anyhow::Error>) -> Self {
        Self::Refused(in_one_line(&error.into()))
    }

    /// Whether running the source has shown it to be arithmetic on pairs.
    pub(crate) fn is_of_pairs(&self) -> bool {
        matches!(self, Self::Inaccurate { .. })
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => out.write_str(why),
            Self::NoOperation => out.write_str("no function in it adds or multiplies two pairs"),
            Self::Inaccurate { function, op, bits } => write!(
                out,
                "`{function}` computes {op}, but keeps only {} bits with nothing rewritten, which \
                 is no better than f32",
                bits.floor()
            ),
        }
    }
}

/// An error with its place, and without the drawing of its line.
pub(crate) fn in_one_line(error: &anyhow::Error) -> String {
    let text = match error.downcast_ref::<Diagnostic>() {
        Some(Diagnostic { message, location: Some(at), .. }) => format!("{at}: {message}"),
        Some(Diagnostic { message, .. }) => message.clone(),
        None => format!("{error:#}"),
    };
    text.lines().next().unwrap_or_default().to_owned()
}

/// Whether code finds what a sum lost, as in `s = a + b` and then `b - (s - a)`, or names the
/// algorithm that does.
///
/// This is all that can be seen of a library that does not compile.
pub(crate) fn has_error_term(text: &str) -> bool {
    let tokens: Vec<&str> = wgsl_tokens(text).map(|(_, token)| token).collect();
    let is_two_sum = |name: &str| name.to_lowercase().replace('_', "").contains("twosum");
    // Within one function: each sum with its first operand, and each name for their difference.
    let (mut sums, mut kept) = (BTreeSet::new(), BTreeSet::new());
    (0..tokens.len()).any(|at| match tokens[at..] {
        [name, "(", ..] if is_two_sum(name) => true,
        ["-", "(", sum, "-", first, ..] => sums.contains(&(sum, first)),
        ["-", name, ..] => kept.contains(name),
        [name, "=", sum, "-", first, ..] if sums.contains(&(sum, first)) => {
            kept.insert(name);
            false
        }
        [sum, "=", "(", first, "+", ..]
        | [sum, "=", first, "+", ..]
        | [sum, "=", first, ".", _, "+", ..] => {
            sums.extend((sum != first).then_some((sum, first)));
            false
        }
        ["}", ..] => {
            (sums, kept) = Default::default();
            false
        }
        _ => false,
    })
}
