//! Reads and writes of variables, and what FXC makes of an index that is known only at run time.

use std::sync::Arc;

use super::code::Role;
use super::machine::{Machine, Stop};
use super::program::{Aggregate, Operand, Place, Space, Step};
use super::ranges::ANY;
use super::value::{
    COUNTED, NO_NODE, Node, Pointer, RUN_TIME, Scalar, Taint, UNSURE, VARYING, Value, may_be_known,
};
use crate::{FxcLimit, OpClass};

/// The cases of the `switch` that ANGLE writes for a vector's component, with its test of the sign.
const COMPONENT_CASES: usize = 5;
/// The parts of a variable with more registers than this are not told apart once one is written.
const LARGEST_FOLLOWED: u64 = 1024;
/// Work on a large variable counts as several steps, so that the limit on steps bounds the time.
const REGISTERS_IN_A_STEP: u64 = 4;

impl Machine<'_> {
    pub fn access(&mut self, base: Operand, steps: &[Step], place: Place) -> Value {
        let Value::Pointer(base) = self.get(base) else { return self.get(base).clone() };
        let mut pointer = Pointer::clone(base);
        for step in steps {
            let index = self.get(step.index).scalar();
            self.check_bounds(pointer.space, step, place);
            let in_struct = *pointer.starts_in_struct.get_or_insert(step.into == Aggregate::Struct);
            pointer.path.push((index.bits(), step.length));
            pointer.words = step.words;
            if self.is_angle() && pointer.space == Space::Uniform && step.into == Aggregate::Array {
                let matrices = u64::from(step.length) * u64::from(step.matrices);
                self.tally.copied_matrices = self.tally.copied_matrices.max(matrices);
            }
            if index.number().is_some() {
                continue;
            }
            pointer.record_words.get_or_insert(step.words);
            let node = self.code.both(pointer.index.node, index.node);
            pointer.index = Scalar::unknown(node, pointer.index.taint | index.taint);
            let is_component = step.into != Aggregate::Array;
            let in_own_struct = in_struct && pointer.space == Space::Registers;
            if !(step.into == Aggregate::Vector || in_own_struct) || self.is_angle() {
                pointer.element_taint |= index.taint;
            }
            pointer.chooses_component |= is_component;
            // ANGLE writes a component through a `switch`.
            let is_addressable = if is_component { self.is_angle() } else { !in_struct };
            if !is_addressable && pointer.space == Space::Registers && !may_be_known(index.taint) {
                pointer.unaddressable = Some(place);
            }
        }
        Value::Pointer(Arc::new(pointer))
    }

    /// naga's HLSL clamps every index but those into uniforms, and ANGLE's only those of components.
    fn check_bounds(&mut self, space: Space, step: &Step, place: Place) {
        let index = match (self.is_angle(), step.into) {
            (true, Aggregate::Array) => step.index,
            (false, Aggregate::Array | Aggregate::Matrix | Aggregate::Vector)
                if space == Space::Uniform =>
            {
                step.unclamped
            }
            _ => return,
        };
        if self.get(index).scalar().bits().is_some_and(|index| index >= step.length.max(1)) {
            self.fault(FxcLimit::OutOfBounds, place);
        }
    }

    pub fn check_address(&mut self, pointer: &Pointer) -> Result<(), Stop> {
        match pointer.unaddressable {
            Some(place) if !self.setting.excused.contains(&place) => {
                Err(Stop::Unaddressable(place))
            }
            _ => Ok(()),
        }
    }

    /// Emits an access to registers at a run-time index.
    fn emit_indexed(&mut self, pointer: &Pointer, is_table: bool, place: Place) -> Node {
        self.visited += 1;
        let (class, role) = if pointer.chooses_component {
            (OpClass::Select, Role::Plain)
        } else {
            self.watch.indexes_array = true;
            self.steps += pointer.size.min(LARGEST_FOLLOWED) / REGISTERS_IN_A_STEP;
            let owner = if pointer.slot > self.frame.result { self.frame.serial } else { 0 };
            let registers = if is_table { 0 } else { pointer.size.try_into().unwrap_or(u32::MAX) };
            self.tally.table_candidates += u64::from(is_table) * pointer.size.min(u32::MAX.into());
            self.largest_array = self.largest_array.max(Some((registers, place)));
            (OpClass::Memory, Role::Indexed { array: (owner, pointer.slot as u32), registers })
        };
        let node = self.code.emit(Some(class), 1, role);
        self.code.add_use(node, pointer.index.node);
        if pointer.chooses_component && self.is_angle() {
            self.emit_component_switch(node);
        }
        node
    }

    /// A component of a vector that is in no variable.
    pub fn component(&mut self, vector: &Value, index: Scalar) -> Value {
        let range = vector.range();
        if let Some(known) = index.bits().or((range.0 == range.1).then_some(0)) {
            return vector.part(known as usize).clone();
        }
        let node = self.code.emit(Some(OpClass::Select), 1, Role::Plain);
        self.code.add_use(node, index.node);
        let mut taint = self.code.use_value(node, vector) | self.selector_taint(index);
        if self.is_angle() {
            self.emit_component_switch(node);
            taint |= index.taint;
        }
        Value::All(Scalar::within(range, node, taint))
    }

    fn emit_component_switch(&mut self, user: Node) {
        self.watch.is_costly = true;
        for _ in 0..COMPONENT_CASES {
            let case = self.code.emit(Some(OpClass::Branch), 0, Role::Plain);
            self.code.add_use(user, case);
        }
    }

    pub fn load(&mut self, pointer: Operand, place: Place) -> Value {
        let Value::Pointer(pointer) = self.get(pointer) else { return self.get(pointer).clone() };
        let known = pointer.path.iter().map_while(|(index, _)| *index);
        let part =
            known.fold(&self.memory.slots[pointer.slot], |value, at| value.part(at as usize));
        let is_memory = matches!(pointer.space, Space::Buffer | Space::Workgroup);
        if !is_memory && pointer.path.iter().all(|(index, _)| index.is_some()) {
            return part.clone();
        }
        let (part, pointer) = (part.clone(), Arc::clone(pointer));
        // FXC selects from these, where it would address an array.
        let in_struct = pointer.starts_in_struct == Some(true) && pointer.space == Space::Registers;
        let is_selected = !is_memory && (in_struct || pointer.chooses_component);
        let range = if is_selected || pointer.space == Space::Spilled { part.range() } else { ANY };
        if range.0 == range.1 {
            return Value::All(Scalar::constant(range.0));
        }
        let (node, taint) = match pointer.space {
            Space::Registers | Space::Spilled | Space::Output => {
                (self.emit_indexed(&pointer, part.is_constant(), place), 0)
            }
            Space::Workgroup => self.read_workgroup(&pointer, place),
            Space::Buffer | Space::Uniform | Space::Input => {
                self.visited += 1;
                if pointer.space == Space::Uniform {
                    let open = pointer.path.iter().filter(|(index, _)| index.is_none());
                    let elements = open.fold(1_u32, |all, step| all.saturating_mul(step.1.max(1)));
                    self.tally.candidates += u64::from(elements);
                }
                (self.code.emit(Some(OpClass::Memory), 1, Role::Plain), 0)
            }
        };
        self.code.add_use(node, pointer.index.node);
        let of_part = self.code.use_value(node, &part);
        let taint = if pointer.space == Space::Workgroup { taint | RUN_TIME } else { of_part };
        let of_index = self.selector_taint(pointer.index);
        let mut taint = taint | of_index | pointer.element_taint;
        if !matches!(pointer.space, Space::Registers | Space::Spilled) {
            taint &= !COUNTED;
        }
        Value::All(Scalar::within(range, node, taint))
    }

    /// FXC's rule for derivatives overlooks the index that selects a part. That for barriers does not.
    pub fn selector_taint(&self, index: Scalar) -> Taint {
        if self.setting.program.group_size > 0 { index.taint } else { index.taint & !VARYING }
    }

    pub fn store(&mut self, pointer: Operand, value: Operand, place: Place) -> Result<(), Stop> {
        let Value::Pointer(pointer) = self.get(pointer).clone() else { return Ok(()) };
        let value = self.get(value).clone();
        if matches!(pointer.space, Space::Buffer | Space::Workgroup) {
            self.write_shared(&pointer, &value, place);
            return Ok(());
        }
        self.check_address(&pointer)?;
        let value = match self.watch.kept_loop {
            NO_NODE => value,
            header => value.zip(&value, &mut |it, _| Scalar { written_in: header as u16, ..it }),
        };
        let is_indexed = pointer.path.iter().any(|(index, _)| index.is_none());
        let write = if is_indexed { self.emit_indexed(&pointer, false, place) } else { NO_NODE };
        let mut blur = |old: &Value, new: &Value| {
            let index = Value::All(Scalar { node: write, ..pointer.index });
            let blurred = self.code.blur([old, new, &index]);
            // The elements of an array that is too long to follow may all be constants.
            let taint = blurred.taint | if is_indexed { 0 } else { UNSURE };
            Value::All(Scalar { taint, ..blurred })
        };
        let is_too_large = pointer.size > LARGEST_FOLLOWED && !pointer.path.is_empty();
        let path = if is_too_large { &[(None, 0)][..] } else { &pointer.path };
        let whole = self.memory.slots[pointer.slot].with(path, value, &mut blur);
        self.steps += pointer.size.min(LARGEST_FOLLOWED) / REGISTERS_IN_A_STEP;
        self.memory.write(pointer.slot, whole);
        Ok(())
    }
}
