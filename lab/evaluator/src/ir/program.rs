//! A whole lowered shader.

use std::{fmt, iter, ops::Index, sync::Arc};

use fp64_lab_kernel::Stage;
use rustc_hash::FxHashMap;

use super::{
    Action, Builder, CompoundId, Layout, Op, Operation, ResourceId, ScopeId, Sharing, SiteId, Type,
    Value,
};

/// An entry point as scalar operations. Index it with a [`Value`], [`ScopeId`] or [`ResourceId`].
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) operations: Vec<Operation>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) interface: Arc<Interface>,
}

/// What every rewrite of a program has in common with it.
#[derive(Debug, Default)]
pub(crate) struct Interface {
    pub stage: Option<Stage>,
    /// Whether it is for the lockstep executor.
    pub is_lockstep: bool,
    pub workgroup_size: Option<[u32; 3]>,
    pub resources: Vec<Resource>,
    pub functions: Vec<String>,
    pub sites: Vec<Site>,
    pub compounds: Vec<&'static str>,
    /// The name of each scalar that is read from an input or a private variable, by its site.
    pub inputs: FxHashMap<SiteId, String>,
    /// The scalars of each variable that is kept in memory, and who shares it.
    pub variables: FxHashMap<ResourceId, (usize, Option<Sharing>)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site {
    pub function: u32,
    /// Zero where the module does not say.
    pub line: u32,
    pub column: u32,
    pub caller: Option<SiteId>,
}

/// One level of an operation's call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The function's name, empty where the module has none.
    pub function: &'a str,
    /// The line, where the module has line information.
    pub line: Option<u32>,
    /// The column on that line, as `OpLine` has it.
    pub column: u32,
}

/// The operations that run under one condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    /// The scope around it. Only the entry point's has none.
    pub parent: Option<ScopeId>,
    /// Whether a lane runs it: the whole path's condition, so it implies the parent's.
    ///
    /// In other lanes its values mean nothing, except that conditions computed in it are false.
    pub condition: Value,
    /// Whether it repeats.
    pub kind: ScopeKind,
}

/// Whether a scope repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// It runs at most once each time that its parent does.
    Branch,
    /// It runs until its [`Op::Repeat`] is given false.
    Loop,
}

/// A buffer, an image or a sampler that the module declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// The variable's name, empty where the module has none.
    pub name: String,
    /// Its descriptor set, which is WGSL's group.
    pub group: u32,
    /// Its binding number. Push constants have none.
    pub binding: Option<u32>,
    /// How it is bound.
    pub class: ResourceClass,
    /// Whether the module promises never to write it.
    pub read_only: bool,
    /// The name of its block, by which a host knows it in GLSL.
    pub block: String,
    pub(crate) layout: Layout,
}

impl Resource {
    /// The author's name for a word of a buffer, such as `view.eye.x`.
    pub fn word_name(&self, word: u32) -> Option<String> {
        let path = self.name.clone() + &self.layout.path(word.checked_mul(4)?)?;
        Some(path.trim_start_matches('.').to_owned()).filter(|path| !path.is_empty())
    }
}

/// How a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceClass {
    /// A uniform buffer or push constants.
    Uniform,
    /// A storage buffer.
    Storage,
    /// An image or a sampler.
    Handle,
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.name.is_empty() {
            write!(f, "`{}` in ", self.name)?;
        }
        match self.binding {
            Some(binding) => write!(f, "group {}, binding {binding}", self.group),
            None => write!(f, "a resource with no binding"),
        }
    }
}

impl Program {
    /// The [compound name](Self::compound_name) of the selects for a variable's computed index.
    pub const INDEXING: &str = "a computed index";

    /// The entry point's stage, if it is one that the lab knows.
    pub fn stage(&self) -> Option<Stage> {
        self.interface.stage
    }

    /// Every operation, in the order in which they run.
    pub fn operations(&self) -> impl DoubleEndedIterator<Item = (Value, &Operation)> {
        self.operations.iter().enumerate().map(|(index, operation)| (Value::new(index), operation))
    }

    /// How many operations it has, and so how long a side table is.
    pub fn size(&self) -> usize {
        self.operations.len()
    }

    /// The buffers, textures and variables that it addresses.
    pub fn resources(&self) -> &[Resource] {
        &self.interface.resources
    }

    /// Every scope, parents first. A branch with no operations in it is here too.
    pub fn scopes(&self) -> &[Scope] {
        &self.scopes
    }

    /// The scopes around an operation, innermost first.
    pub fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn is_within(&self, inner: ScopeId, outer: ScopeId) -> bool {
        // A parent's id is below its children's.
        self.enclosing(inner).find(|&scope| scope <= outer) == Some(outer)
    }

    /// [`Self::is_within`] for many questions, each of which then takes one step at any depth.
    pub fn nesting(&self) -> impl Fn(ScopeId, ScopeId) -> bool + use<> {
        let parents = || {
            self.scopes
                .iter()
                .enumerate()
                .filter_map(|(at, scope)| Some((at, scope.parent?.index())))
        };
        let mut sizes = vec![1; self.scopes.len()];
        parents().rev().for_each(|(scope, parent)| sizes[parent] += sizes[scope]);
        // Each scope gets a run of numbers, which grows as its children take theirs from its end.
        let mut runs = vec![0..1; self.scopes.len()];
        for (scope, parent) in parents() {
            let start = runs[parent].end;
            runs[parent].end += sizes[scope];
            runs[scope] = start..start + 1;
        }
        move |inner, outer| runs[outer.index()].contains(&runs[inner.index()].start)
    }

    /// The call stack at a site, innermost first.
    pub fn frames(&self, site: SiteId) -> impl Iterator<Item = Frame<'_>> {
        let Interface { sites, functions, .. } = &*self.interface;
        let first = &sites[site.index()];
        let stack = iter::successors(Some(first), |site| Some(&sites[site.caller?.index()]));
        stack.map(|site| Frame {
            function: &functions[site.function as usize],
            line: (site.line != 0).then_some(site.line),
            column: site.column,
        })
    }

    /// The author's name for what an operation reads from an input or a private variable.
    pub fn input_name(&self, value: Value) -> Option<&str> {
        self.interface.inputs.get(&self[value].origin.site).map(String::as_str)
    }

    /// SPIR-V's name for a compound built-in, such as `Dot` or `FMix`.
    pub fn compound_name(&self, compound: CompoundId) -> &'static str {
        self.interface.compounds[compound.index()]
    }

    /// For each operation, whether it is an effect or an effect depends on it.
    pub fn liveness(&self) -> Vec<bool> {
        let mut live = vec![false; self.operations.len()];
        let mut entered = vec![false; self.scopes.len()];
        let effects = self.operations().filter(|(_, operation)| {
            operation.ty == Type::Void
                || matches!(operation.op.action(), Some((Action::Atomic { .. }, _)))
        });
        let mut needed: Vec<Value> = effects.map(|(value, _)| value).collect();
        while let Some(value) = needed.pop() {
            if std::mem::replace(&mut live[value.index()], true) {
                continue;
            }
            needed.extend(self[value].op.operands());
            for scope in self.enclosing(self[value].scope) {
                if std::mem::replace(&mut entered[scope.index()], true) {
                    break;
                }
                needed.push(self[scope].condition);
            }
        }
        live
    }

    /// A copy in which `replace` builds each operation's stand-in.
    ///
    /// It is given the operation's value in this program, and its `Op` with operands in the new
    /// one; `builder.push(op, ty)` keeps it. What it builds takes the operation's scope and origin.
    /// Constants and [`Op::Carried`] are copied without asking.
    pub fn rewrite(&self, mut replace: impl FnMut(&mut Builder, Value, Op) -> Value) -> Self {
        let mut builder = Builder::new();
        builder.operations.reserve(self.operations.len());
        let mut new: Vec<Value> = Vec::with_capacity(self.operations.len());
        let mut carried = Vec::new();
        for (value, operation) in self.operations() {
            builder.scope = operation.scope;
            builder.origin = operation.origin;
            let condition = new.get(self[operation.scope].condition.index());
            builder.condition = condition.copied().unwrap_or(Value::TRUE);
            new.push(match operation.op {
                Op::Constant(bits) => builder.constant(operation.ty, bits),
                Op::Carried { initial, next } if next == value => new[initial.index()],
                Op::Carried { initial, next } => {
                    let copy = builder.carry(new[initial.index()]);
                    carried.push((copy, next));
                    copy
                }
                ref op => {
                    let op = op.clone().map_operands(|operand| new[operand.index()]);
                    replace(&mut builder, value, op)
                }
            });
        }
        for (copy, next) in carried {
            builder.set_next(copy, new[next.index()]);
        }
        let scopes = self.scopes.iter();
        Self {
            operations: builder.operations,
            scopes: scopes.map(|s| Scope { condition: new[s.condition.index()], ..*s }).collect(),
            interface: Arc::clone(&self.interface),
        }
    }
}

impl Index<Value> for Program {
    type Output = Operation;

    #[inline]
    fn index(&self, value: Value) -> &Operation {
        &self.operations[value.index()]
    }
}

impl Index<ScopeId> for Program {
    type Output = Scope;

    #[inline]
    fn index(&self, scope: ScopeId) -> &Scope {
        &self.scopes[scope.index()]
    }
}

impl Index<ResourceId> for Program {
    type Output = Resource;

    #[inline]
    fn index(&self, resource: ResourceId) -> &Resource {
        &self.interface.resources[resource.index()]
    }
}
