//! Large variables and workgroup variables as memory, for analyses and for the lockstep executor.
//!
//! In slots, each access with a computed index is a select for every element. In memory it is one
//! load or store, which an analysis treats as it does a storage buffer's: whatever was stored may be
//! what is loaded.

use rustc_hash::FxHashSet;

use super::place::{Place, Pointer};
use super::{LargeVariables, Lowerer, parse::Instruction, shape::Shape};
use crate::error::{Error, Result};
use crate::ir::{
    Address, Binary, Layout, Op, Resource, ResourceClass, ResourceId, Sharing, Type, Value,
};
use crate::limits::MAX_SELECTS;

/// A variable with more scalars than this is large.
const SMALL_SCALARS: usize = 64;
/// The same for the lockstep executor, in which a load costs little more than a select.
const SMALL_LOCKSTEP_SCALARS: usize = 16;

impl Lowerer<'_> {
    /// Counts the selects that an access through a pointer will cost.
    pub(super) fn count_selects(&mut self, pointer: &Pointer) -> Result<()> {
        if let LargeVariables::Counted(selects) = &mut self.large_variables
            && let Place::Slots { variable, choices } = &pointer.place
            && variable.len() > SMALL_SCALARS
        {
            *selects += choices.len().saturating_sub(1) * pointer.shape.scalars;
            Error::check(*selects, MAX_SELECTS, "selects for large variables")?;
        }
        Ok(())
    }

    /// Whether a function's variable or a private one belongs in memory.
    pub(super) fn belongs_in_memory(&self, variable: &Instruction) -> Result<bool> {
        let small = match self.large_variables {
            LargeVariables::Memory => SMALL_SCALARS,
            LargeVariables::Lockstep => SMALL_LOCKSTEP_SCALARS,
            LargeVariables::Slots | LargeVariables::Counted(_) => return Ok(false),
        };
        Ok(self.pointee(variable)?.scalars > small)
    }

    /// Declares a variable in memory. Unless other code has `set` it, it gets its initial value.
    pub(super) fn variable_in_memory(&mut self, variable: &Instruction, set: bool) -> Result<()> {
        self.interface.resources.push(Resource {
            name: self.module.name(variable.result()),
            group: 0,
            binding: None,
            class: ResourceClass::Storage,
            read_only: false,
            block: String::new(),
            layout: Layout::default(),
        });
        let buffer = ResourceId::new(self.interface.resources.len() - 1);
        let place = Place::Memory(Address { buffer, offset: 0, index: None });
        let pointer = Pointer { shape: self.pointee(variable)?, place };
        let sharing = self.workgroup_variables.contains(&buffer).then_some(Sharing::Workgroup);
        self.interface.variables.insert(buffer, (pointer.shape.scalars, sharing));
        // The lockstep executor knows by itself which scalars have not been written.
        if !set && (!self.is_lockstep() || variable.words.len() > 1) {
            let initial = self.initial_value(variable)?;
            self.store(variable, &pointer, &initial)?;
        }
        self.define_pointer(variable, pointer);
        Ok(())
    }

    /// Where part `index` is, of the `shape` at `whole`. Each scalar has one address.
    pub(super) fn address(
        &mut self,
        whole: Address,
        shape: &Shape,
        index: Value,
    ) -> Result<Address> {
        if let Some(part) = self.builder.bits(index) {
            let before = shape.part((part as usize).min(shape.parts() - 1))?.1;
            return Ok(Address { offset: whole.offset.saturating_add(before as u32), ..whole });
        }
        let scalars = self.builder.binary_with(Binary::Mul, index, shape.part(0)?.0.scalars as u32);
        let sum = whole.index.map(|earlier| self.builder.binary(Binary::Add, earlier, scalars));
        Ok(Address { index: sum.or(Some(scalars)), ..whole })
    }

    pub(super) fn load_memory(&mut self, first: Address, types: &[Type]) -> Vec<Value> {
        let loads = addresses(first).zip(types);
        loads.map(|(address, &ty)| self.builder.push(Op::Load(address), ty)).collect()
    }

    pub(super) fn store_memory(&mut self, first: Address, scalars: &[Value]) {
        // Where workgroup memory is cleared, one store of each constant tells an analysis as much as
        // thousands would, since another invocation may have changed any element by the next load.
        let is_clearing = self.is_analysed()
            && scalars.len() > SMALL_SCALARS
            && self.workgroup_variables.contains(&first.buffer)
            && scalars.iter().all(|&scalar| self.builder.bits(scalar).is_some());
        let mut stored = FxHashSet::default();
        for (address, &scalar) in addresses(first).zip(scalars) {
            if !is_clearing || stored.insert(scalar) {
                self.builder.push(Op::Store(address, scalar), Type::Void);
            }
        }
    }
}

fn addresses(first: Address) -> impl Iterator<Item = Address> {
    (0..).map(move |step| Address { offset: first.offset.saturating_add(step), ..first })
}
