//! What a value is computed from, within one function.

use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::flow::Flow;
use super::kinds::between;
use super::operands::{MOST_VALUES, callee, id_at, ids};
use super::values::Values;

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
            self.has_uniform = is_run_time(facts, outside);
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

/// Whether a private variable, or a call's result, may hold what is read at run time.
///
/// A struct is not followed, since FXC knows its constant members from the others.
fn is_run_time(facts: &Facts<'_>, start: impl Iterator<Item = Word>) -> bool {
    // A call's arguments are its own, but a private variable may have been set by any call.
    let mut waiting: Vec<(Word, bool)> = start.map(|id| (id, false)).collect();
    let mut seen = FxHashSet::default();
    while let Some((id, by_any_call)) = waiting.pop().filter(|_| seen.len() < MOST_VALUES) {
        let Some(value) = facts.definition(id).filter(|_| seen.insert((id, by_any_call))) else {
            continue;
        };
        let (holder, by_any_call) = match (value.class.opcode, facts.storage(id)) {
            (Op::Variable, Some(StorageClass::Private)) | (Op::FunctionCall, _)
                if facts.holds_struct(id) =>
            {
                continue;
            }
            (Op::Variable, Some(StorageClass::Function)) => (id, by_any_call),
            (Op::Variable, Some(StorageClass::Private)) => (id, true),
            (Op::Variable, _) => return true,
            (Op::FunctionParameter, _) if by_any_call => (id, true),
            (Op::FunctionCall, _) => (callee(value).unwrap_or(id), by_any_call),
            _ => {
                waiting.extend(ids(value).map(|operand| (operand, by_any_call)));
                continue;
            }
        };
        waiting.extend(facts.inflows().of(holder).map(|inflow| (inflow, by_any_call)));
    }
    false
}
