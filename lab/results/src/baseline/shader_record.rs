//! What a shader's audit was when it was accepted.

use std::collections::BTreeMap;

use fp64_lab_audit::Verdict;
use serde::{Deserialize, Serialize};

use crate::{ShaderAudit, ShaderInfo};

/// A low word is at most this much of its high word, with room for a pair that is not normalised.
const LOW_WORD: f32 = 4.0 * f32::EPSILON;

/// One shader's section of `audits.toml`. Each table is by function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShaderRecord {
    /// The hash of its code.
    pub source: String,
    pub verdicts: BTreeMap<String, Verdict>,
    /// The key of each harm.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub broken: BTreeMap<String, Vec<String>>,
    /// The results of each function that returns a high and a low word.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub results: BTreeMap<String, Vec<f64>>,
}

impl ShaderRecord {
    /// The record that accepting a shader's audit would leave, if it was audited.
    pub fn of(shader: &ShaderInfo) -> Option<Self> {
        let audit = shader.audit.as_ref()?;
        let mut broken: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for harm in &audit.harms {
            broken.entry(harm.function.clone()).or_default().push(harm.key.clone());
        }
        broken.values_mut().for_each(|keys| keys.sort());
        let has_low_words = |pairs: &[[f32; 2]]| {
            pairs.iter().all(|[high, low]| low.abs() <= high.abs() * LOW_WORD)
                && pairs.iter().any(|[_, low]| low.is_normal())
        };
        let doubles = audit.pairs.iter().filter(|(_, pairs)| has_low_words(pairs));
        Some(Self {
            source: shader.digest.clone(),
            verdicts: audit.verdicts().into_iter().map(|(f, it)| (f.to_owned(), it)).collect(),
            broken,
            results: doubles.map(|(name, pairs)| (name.clone(), Self::values(pairs))).collect(),
        })
    }

    /// What some pairs stand for.
    pub fn values(pairs: &[[f32; 2]]) -> Vec<f64> {
        pairs.iter().map(|&[high, low]| f64::from(high) + f64::from(low)).collect()
    }
}

impl ShaderAudit {
    /// Each function's verdict, in the audit's order. One that was audited twice has the worse.
    pub fn verdicts(&self) -> Vec<(&str, Verdict)> {
        let (mut verdicts, mut places) = (Vec::<(&str, Verdict)>::new(), BTreeMap::new());
        for function in &self.audit.functions {
            let place = *places.entry(&function.name).or_insert(verdicts.len());
            match verdicts.get_mut(place) {
                Some((_, worst)) => *worst = function.verdict.max(*worst),
                None => verdicts.push((&function.name, function.verdict)),
            }
        }
        verdicts
    }
}
