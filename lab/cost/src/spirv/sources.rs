//! What a value is computed from, within one function.

use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::flow::Flow;
use super::kinds::between;
use super::values::Values;
use super::{callee, id_at, ids};

/// The most values that one search visits, which keeps counting linear in the code's length.
pub(super) const MOST_VALUES: usize = 256;

#[derive(Default)]
pub(super) struct Sources {
    /// Every value and local variable on the way.
    pub values: FxHashSet<Word>,
    /// A local variable that is assigned more than once.
    pub has_mutable: bool,
    /// A parameter, a call or a private variable, any of which inlining may show to be constant.
    pub has_unknown: bool,
    has_uniform: bool,
    /// Data that differs between invocations.
    has_varying: bool,
}

impl Sources {
    pub fn of(
        facts: &Facts<'_>,
        flow: &Flow<'_>,
        values: &Values,
        start: impl IntoIterator<Item = Word>,
    ) -> Self {
        let mut sources = Self::default();
        let mut waiting: Vec<Word> = start.into_iter().collect();
        while let Some(id) = waiting.pop() {
            if sources.values.len() == MOST_VALUES {
                sources.has_unknown = true;
                break;
            }
            let Some(value) = facts.definition(id).filter(|_| sources.values.insert(id)) else {
                continue;
            };
            match value.class.opcode {
                Op::Variable => match facts.storage(id) {
                    Some(StorageClass::Function) => {
                        sources.has_mutable |= values.stores(id).len() > 1;
                        let stores = values.stores(id).iter().take(MOST_VALUES);
                        let stored = stores.map(|store| flow.steps[store.step].instruction);
                        waiting.extend(stored.filter_map(|store| id_at(store, 1)));
                    }
                    Some(StorageClass::Private) => sources.has_unknown = true,
                    Some(StorageClass::Uniform | StorageClass::PushConstant) => {
                        sources.has_uniform = true;
                    }
                    _ => sources.has_varying = true,
                },
                Op::FunctionParameter if facts.is_hlsl_entry_point(flow.function) => {
                    sources.has_varying = true;
                }
                Op::FunctionParameter => sources.has_unknown = true,
                Op::FunctionCall => {
                    sources.has_unknown = true;
                    waiting.extend(ids(value).skip(1));
                }
                opcode if between(opcode, Op::ImageQueryFormat, Op::ImageQuerySamples) => {
                    sources.has_uniform = true;
                }
                _ => waiting.extend(ids(value)),
            }
        }
        sources
    }

    /// The same, once its private variables and calls have been followed through the module.
    pub fn across_functions(mut self, facts: &Facts<'_>) -> Self {
        let is_outside = |&id: &Word| {
            facts.private(id).is_some() || facts.definition(id).and_then(callee).is_some()
        };
        if self.has_unknown && !self.is_run_time() {
            let outside = self.values.iter().copied().filter(is_outside);
            self.has_uniform = facts.inflows().is_run_time(facts, outside);
        }
        self
    }

    /// Whether no compiler can know the value.
    pub fn is_run_time(&self) -> bool {
        self.has_uniform || self.has_varying
    }

    /// Whether it comes from nothing but literals.
    pub fn is_constant(&self) -> bool {
        !self.is_run_time() && !self.has_unknown
    }

    /// Whether two invocations may see different values.
    pub fn may_diverge(&self) -> bool {
        self.has_varying || self.has_unknown
    }
}
