//! What can be wrong with a number, an expression or a probe.

/// The result of reading or preparing a probe.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What is wrong with a number, an expression or a probe.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Number(#[from] fp64_lab_source::NumberError),
    #[error("`{0}` is not exactly a finite f32, as each word of a pair must be; write it in hex")]
    NotAWord(String),
    #[error("the pair `{0}` is not normalised; keep its low word within half an ulp of its high")]
    NotNormalised(String),
    #[error("column {column} of the expression: {problem}")]
    Syntax { column: usize, problem: String },
    #[error("{what} is {found}; keep it from {least} to {most}")]
    Limit { what: &'static str, found: i64, least: i64, most: i64 },
    #[error("`{0}` has no value; give it one, as in {0}=1.5")]
    Unset(String),
    #[error("`{0}` is set twice; keep one")]
    SetTwice(String),
    #[error("the expression has no input `{name}`{advice}")]
    Unused { name: String, advice: String },
    #[error("it is promoted from a plain f32, so it cannot have a low word; drop that word")]
    PromotedPair,
    #[error("it needs exactly one of `inputs`, `grid`, `sweep` and `trees`")]
    NotOneSource,
    #[error("it needs an `expr`")]
    NoExpression,
    #[error("`trees` makes its own expressions; remove `expr` and `promoted`")]
    TreesWithExpression,
    #[error("input `{name}`: {problem}")]
    InInput { name: String, problem: Box<Error> },
    #[error("probe `{name}`: {problem}")]
    InProbe { name: String, problem: Box<Error> },
    #[error("the built-in probes do not load: {0}")]
    BuiltIn(Box<toml::de::Error>),
}

impl Error {
    pub(crate) fn in_input(self, name: &str) -> Self {
        Self::InInput { name: name.to_owned(), problem: Box::new(self) }
    }
}

/// Refuses a quantity outside its stated limits.
pub(crate) fn limit<N: TryInto<i64>>(
    what: &'static str,
    found: N,
    [least, most]: [N; 2],
) -> Result<()> {
    let [found, least, most] = [found, least, most].map(|n| n.try_into().unwrap_or(i64::MAX));
    if (least..=most).contains(&found) {
        Ok(())
    } else {
        Err(Error::Limit { what, found, least, most })
    }
}
