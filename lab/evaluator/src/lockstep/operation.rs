//! Runs one operation in the active lanes.

use half::f16;

use super::machine::{Active, Given, Halt, Inputs, Machine, Role, condition, truth};
use crate::ir::small::truncate;
use crate::ir::{Action, Address, Binary, Extent, Op, Source, Type, Value};
use crate::{Domain, Error, Undefined};

/// The spacing of halves, as a share of their size.
const HALF_SPACING: f64 = 1.0 / 1024.0;

impl<D: Domain> Machine<'_, D> {
    pub fn run(&mut self, value: Value, inputs: Inputs) -> Result<(), Halt> {
        let (program, domain, ty) = (self.plan.program, self.domain, self.type_of(value));
        let within = program[value].origin.compound.map(|id| program.compound_name(id));
        match program[value].op {
            Op::Unary(op, a) => {
                let types = [self.type_of(a), ty];
                self.map(value, [a], |[a]| domain.unary(op, types, a, within));
            }
            Op::Binary(op @ (Binary::And | Binary::AndNot | Binary::Or), a, b)
                if ty == Type::Bool =>
            {
                self.map(value, [a, b], |both| {
                    condition(domain, logic(op, both.map(|x| truth(domain, x))))
                });
            }
            Op::Binary(op, a, b) => {
                let ty = self.type_of(a);
                self.map(value, [a, b], |operands| domain.binary(op, ty, operands, within));
            }
            Op::Fma(a, b, c) => self.map(value, [a, b, c], |operands| domain.fma(ty, operands)),
            Op::Select(when, a, b) | Op::Merge(when, a, b) => {
                self.map(value, [when, a, b], |[when, a, b]| match truth(domain, when) {
                    Some(true) => a,
                    Some(false) => b,
                    None => domain.either(ty, a, b),
                });
            }
            Op::Handle(resource) => self.fill(value, domain.exactly(ty, resource.index() as u64)),
            Op::Extent(resource, Extent::Words) => {
                let words = self.memories.len(self.memories.buffer(resource)?);
                self.fill(value, domain.exactly(ty, words as u64));
            }
            Op::Load(address) => self.load(value, address)?,
            Op::Store(address, stored) => self.store(address, stored)?,
            ref op => match op.action() {
                Some((action, operands)) => self.act(value, action, operands, inputs)?,
                None => return Err(self.lack(value)),
            },
        }
        Ok(())
    }

    fn lack(&self, value: Value) -> Halt {
        let (program, operation) = (self.plan.program, &self.plan.program[value]);
        let construct = match (&operation.op, operation.op.action()) {
            (_, Some((Action::Input(Source::BuiltIn(name), _), _))) => {
                format!("the built-in {name:?}")
            }
            (_, Some((Action::Input(Source::Location(n), _), _))) => {
                return Error::Misplaced(format!("an input at location {n}")).into();
            }
            (Op::Opaque(opaque), _) => opaque.name.clone(),
            _ => "a program that was lowered for another executor".to_owned(),
        };
        let line = program.frames(operation.origin.site).find_map(|frame| frame.line);
        Error::Unsupported { construct, line }.into()
    }

    fn fill(&mut self, value: Value, scalar: D::Scalar) {
        self.map(value, [], |[]| scalar);
    }

    /// Does `work` in each active lane in turn.
    pub fn each(
        &mut self,
        mut work: impl FnMut(&mut Self, Active) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        (0..self.active.len()).try_for_each(|place| work(self, self.active[place]))
    }

    fn act(
        &mut self,
        value: Value,
        action: Action,
        operands: &[Value],
        inputs: Inputs,
    ) -> Result<(), Halt> {
        let ty = self.type_of(value);
        match (action, operands) {
            (Action::Undefined, _) => self.fill(value, self.domain.anything(ty)),
            (Action::Input(source, component), _) => self.each(|this, Active { lane, .. }| {
                let given = inputs(lane, source, component as usize).filter(|_| !ty.is_wide());
                let given = given.ok_or_else(|| this.lack(value))?;
                this.set(value, lane, this.input(ty, &given));
                Ok(())
            })?,
            (Action::Output(place, component), &[written]) => self.each(|this, active| {
                let output =
                    (place, component, this.type_of(written), this.get(written, active.lane));
                this.lanes[active.lane].outputs.push(output);
                Ok(())
            })?,
            (Action::CheckIndex, _) if self.role == Role::Compiled => {}
            (Action::CheckIndex, &[index, length]) => self.each(|this, Active { lane, .. }| {
                match this.word(index, lane).zip(this.word(length, lane)) {
                    Some((index, length)) if index < length => {}
                    Some(_) => this.give_up(lane, Undefined::OutOfBounds),
                    None => this.give_up(lane, Undefined::Indeterminate),
                }
                Ok(())
            })?,
            (Action::Barrier { waits, orders }, _) => {
                if waits && !self.is_whole() {
                    return Err(match self.role {
                        Role::Reference => Halt::Undefined(Undefined::Divergence),
                        Role::Compiled => Error::Divergence.into(),
                    });
                }
                self.memories.races.barrier(waits, orders);
            }
            (Action::Discard { ends }, _) => self.each(|this, Active { lane, is_sure }| {
                let lane = &mut this.lanes[lane];
                lane.is_discarded = logic(Binary::Or, [lane.is_discarded, is_sure.then_some(true)]);
                lane.has_ended |= ends && is_sure;
                Ok(())
            })?,
            (Action::Atomic { memory, offset, update }, &[index, operand, expected]) => {
                let address = Address { buffer: memory, offset, index: Some(index) };
                self.atomic(value, address, update, [operand, expected])?;
            }
            (Action::Derivative { axis, is_fine }, &[a]) => self.each(|this, active| {
                this.set(value, active.lane, this.derivative(a, active.lane, axis, is_fine));
                Ok(())
            })?,
            (Action::Image(action), _) => self.image(value, action, operands)?,
            _ => return Err(self.lack(value)),
        }
        Ok(())
    }

    /// Whether every lane of the group is surely here.
    pub fn is_whole(&self) -> bool {
        self.active.len() == self.width && self.active.iter().all(|active| active.is_sure)
    }

    fn input(&self, ty: Type, &Given { word, tolerance }: &Given) -> D::Scalar {
        let half = f16::from_f32(f32::from_bits(word));
        let (bits, tolerance) = match ty {
            Type::Bool => return condition(self.domain, Some(word != 0)),
            Type::F16 if tolerance == 0.0 => (half.to_bits().into(), 0.0),
            Type::F16 => (half.to_bits().into(), tolerance + half.to_f64().abs() * HALF_SPACING),
            _ => (truncate(ty, word.into()), tolerance),
        };
        match tolerance {
            0.0 => self.domain.exactly(ty, bits),
            _ if tolerance.is_finite() => self.domain.near(ty, bits, tolerance),
            _ if self.role == Role::Compiled => self.domain.exactly(ty, bits),
            _ => self.domain.anything(ty),
        }
    }

    /// A fine derivative is along the pixel's own row or column, and a coarse one along either.
    fn derivative(&self, a: Value, lane: usize, axis: usize, is_fine: Option<bool>) -> D::Scalar {
        let (ty, along, across) = (self.type_of(a), 1 << axis, 2 >> axis);
        if !self.is_quad || !self.is_whole() {
            return self.domain.anything(ty);
        }
        let change = |first: usize| {
            let ends = [first | along, first].map(|pixel| self.get(a, pixel));
            self.domain.binary(Binary::FSub, ty, ends, None)
        };
        let own = lane & across;
        match is_fine {
            Some(true) => change(own),
            Some(false) => self.domain.either(ty, change(0), change(across)),
            None => self.domain.either(ty, change(own), change(own ^ across)),
        }
    }

    /// Where an address points in a lane, if that is known.
    pub fn locate(&self, address: Address, lane: usize) -> Option<u32> {
        let index = address.index.map_or(Some(0), |index| self.word(index, lane))?;
        Some(index.saturating_add(address.offset))
    }

    /// The lane as a writer of shared memory, unless it is only a helper.
    pub fn writer(&self, active: Active) -> Option<Active> {
        match self.lanes[active.lane].is_discarded {
            Some(true) => None,
            Some(false) => Some(active),
            None => Some(Active { is_sure: false, ..active }),
        }
    }

    fn load(&mut self, value: Value, address: Address) -> Result<(), Halt> {
        let (memory, ty) = (self.memories.buffer(address.buffer)?, self.type_of(value));
        self.each(|this, Active { lane, .. }| {
            let loaded = match this.locate(address, lane) {
                Some(at) => this.memories.load(memory, at, ty, lane)?,
                None => this.load_from_anywhere(memory, ty, lane),
            };
            this.set(value, lane, loaded);
            Ok(())
        })
    }

    /// What an unknown place holds. If others can write there, even a race cannot be ruled out.
    pub fn load_from_anywhere(&mut self, memory: usize, ty: Type, lane: usize) -> D::Scalar {
        if self.memories.is_shared(memory) {
            self.give_up(lane, Undefined::Indeterminate);
        }
        self.domain.anything(ty)
    }

    fn store(&mut self, address: Address, stored: Value) -> Result<(), Halt> {
        let (memory, ty) = (self.memories.buffer(address.buffer)?, self.type_of(stored));
        let is_private = self.memories.is_private(memory);
        self.each(|this, active| {
            let writer = if is_private { Some(active) } else { this.writer(active) };
            match (writer, this.locate(address, active.lane)) {
                (None, _) => {}
                (Some(writer), Some(at)) => {
                    this.memories.store(memory, at, ty, this.get(stored, active.lane), writer)?;
                }
                (Some(_), None) => this.give_up(active.lane, Undefined::Indeterminate),
            }
            Ok(())
        })
    }
}

/// `And`, `AndNot` or `Or` of conditions that may be unknown.
fn logic(op: Binary, [a, b]: [Option<bool>; 2]) -> Option<bool> {
    let b = if op == Binary::AndNot { b.map(|b| !b) } else { b };
    let decisive = Some(op == Binary::Or);
    if a == decisive || b == decisive { decisive } else { a.and(b) }
}
