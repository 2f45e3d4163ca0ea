//! Atomics, which the lanes do one after another.
//!
//! That is one order of many. Where it matters, the reference allows anything.

use super::machine::{Active, Halt, Machine, Role, truth};
use super::races::{Access, Conflict, Family};
use crate::ir::{Address, Binary, Update, Value};
use crate::{Domain, Undefined};

impl<D: Domain> Machine<'_, D> {
    pub fn atomic(
        &mut self,
        value: Value,
        address: Address,
        update: Update,
        operands: [Value; 2],
    ) -> Result<(), Halt> {
        let (domain, ty) = (self.domain, self.type_of(value));
        let memory = self.memories.behind(address.buffer)?;
        self.each(|this, active @ Active { lane, .. }| {
            this.set(value, lane, domain.anything(ty));
            let Some(writer) = this.writer(active) else { return Ok(()) };
            let Some(at) = this.locate(address, lane) else {
                this.give_up(lane, Undefined::Indeterminate);
                return Ok(());
            };
            let [operand, expected] = operands.map(|operand| this.get(operand, lane));
            let old = this.memories.read(memory, at, ty, lane);
            let (new, family) = match update {
                Update::Nothing => (None, None),
                Update::Operand => (Some(operand), domain.known(ty, operand).map(Family::Storing)),
                Update::OperandIfEqual => {
                    let is_equal = domain.binary(Binary::Equal, ty, [old, expected], None);
                    let new = match truth(domain, is_equal) {
                        Some(true) => operand,
                        Some(false) => old,
                        None => domain.either(ty, operand, old),
                    };
                    (Some(new), None)
                }
                Update::Combined(op) => {
                    let family =
                        Family::Combining(if op == Binary::Sub { Binary::Add } else { op });
                    let new = domain.binary(op, ty, [old, operand], None);
                    // A sum of floats is rounded differently in each order.
                    (Some(new), Some(family).filter(|_| !ty.is_float()))
                }
            };
            let access = new.map_or(Access::AtomicRead, |_| Access::AtomicWrite(family));
            let conflict = this.memories.note(memory, at, lane, access)?;
            let conflict = if this.role == Role::Reference { conflict } else { Conflict::None };
            if conflict == Conflict::None && this.lanes[lane].is_discarded == Some(false) {
                this.set(value, lane, old);
            }
            if let Some(new) = new {
                let new = if conflict == Conflict::Scrambled { domain.anything(ty) } else { new };
                this.memories.write(memory, at, ty, new, writer);
            }
            Ok(())
        })
    }
}
