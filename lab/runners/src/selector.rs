//! How a user names a runner, or some of its variants.

use std::fmt;
use std::str::FromStr;

use fp64_lab_results::Target;
use fp64_lab_source::{did_you_mean, nearest};
use serde::Deserialize;
use strum::VariantArray;

use crate::RunnerName;

/// Why some text selects no runner.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum SelectorError {
    #[error("there is no runner `{name}`{}", suggestion(name))]
    NoRunner { name: String },
    #[error("`{selector}` names no variant; did you mean `{meant}`?")]
    NoVariant { selector: Selector, meant: String },
}

fn suggestion(name: &str) -> String {
    did_you_mean(name, RunnerName::VARIANTS.iter().map(ToString::to_string))
}

impl RunnerName {
    /// What of it a command runs when no runner is named.
    pub fn by_default(self) -> Selector {
        Selector { name: self, words: self.row().default_variants.map(str::to_owned) }
    }
}

/// `RUNNER`, or `RUNNER:WORDS` for its variants that have those words, as in `vulkan:compute`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Selector {
    /// The runner.
    pub name: RunnerName,
    words: Option<String>,
}

impl Selector {
    /// Refuses a word that is one slip from a stage or from a word of these targets' variants.
    pub fn spelt_as_in(self, targets: &[Target]) -> Result<Self, SelectorError> {
        let own = targets.iter().filter(|target| target.runner == self.name.to_string());
        let variants = own.filter_map(|target| target.variant.as_deref());
        let known: Vec<&str> = variants
            .flat_map(|variant| variant.split('-'))
            .chain(["compute", "fragment", "vertex"])
            .collect();
        let is_long_word = |word: &&str| word.len() > 4 && word.chars().all(char::is_alphabetic);
        for word in self.words.iter().flat_map(|words| words.split('-')).filter(is_long_word) {
            // `fused` and `unfused` are two real words.
            let slip = nearest(word, &known)
                .filter(|meant| !meant.contains(word) && !word.ends_with(**meant));
            if let Some(meant) = slip {
                return Err(SelectorError::NoVariant {
                    selector: self.clone(),
                    meant: meant.to_string(),
                });
            }
        }
        Ok(self)
    }

    /// Whether it selects `target`.
    pub fn matches(&self, target: &Target) -> bool {
        let variant = format!("-{}-", target.variant.as_deref().unwrap_or_default());
        target.runner == self.name.to_string()
            && self.words.as_ref().is_none_or(|words| variant.contains(&format!("-{words}-")))
    }
}

impl From<RunnerName> for Selector {
    fn from(name: RunnerName) -> Self {
        Self { name, words: None }
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        let (name, words) = text.split_once(':').map_or((text, None), |(name, w)| (name, Some(w)));
        let name = name.parse().map_err(|_| SelectorError::NoRunner { name: name.to_owned() })?;
        Ok(Self { name, words: words.map(str::to_lowercase) })
    }
}

impl TryFrom<String> for Selector {
    type Error = SelectorError;

    fn try_from(text: String) -> Result<Self, SelectorError> {
        text.parse()
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.name)?;
        self.words.iter().try_for_each(|words| write!(out, ":{words}"))
    }
}
