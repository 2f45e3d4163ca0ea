//! What a job's buffers and textures hold, and the variables that are kept in memory.
//!
//! An address counts bytes in a buffer or a texture, and scalars in a variable. Outside either, a
//! load gives zero and a store does nothing.

use fp64_lab_kernel::{Binding, BindingKind, IMMEDIATE_BINDING, Texture};

use super::machine::{Active, Halt, Role};
use super::races::{Access, Conflict, Races};
use crate::ir::{Program, Resource, ResourceClass, ResourceId, Sharing, Type, Unary};
use crate::limits::MAX_GROUP_SCALARS;
use crate::{Allowed, Domain, Error, Expected, Undefined};

pub const WORD_BYTES: u32 = 4;
/// The descriptor set of the buffers that naga's HLSL adds.
const INTERNAL_SET: u32 = 8;

#[derive(Clone, Copy)]
enum Cell<S> {
    Unwritten,
    /// A word as the job gave it.
    Bits(u32),
    /// A variable's scalar, or a buffer's word as an integer.
    Whole(S),
    Halves([S; 2]),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bound(BindingKind),
    Workgroup,
    /// Each lane has this many scalars of its own.
    Private(usize),
}

struct Memory<'a, S> {
    name: &'a str,
    kind: Kind,
    /// The barrier that orders it, if races for it are looked for.
    sharing: Option<Sharing>,
    cells: Vec<Cell<S>>,
}

/// The job's bindings in order, then what else the program addresses.
pub struct Memories<'a, D: Domain> {
    pub domain: &'a D,
    pub role: Role,
    pub races: Races,
    program: &'a Program,
    memories: Vec<Memory<'a, D::Scalar>>,
    /// The memory behind each of the program's resources.
    places: Vec<Option<usize>>,
}

/// What a job gives to a program.
pub struct Supplies<'a> {
    pub bindings: &'a [Binding],
    pub contents: &'a [Vec<u32>],
    /// The special constants of naga's HLSL: the workgroups, or the first vertex and instance.
    pub special: [u32; 3],
    /// The invocations in a group.
    pub width: usize,
}

impl<'a, D: Domain> Memories<'a, D> {
    pub fn new(
        program: &'a Program,
        domain: &'a D,
        role: Role,
        supplies: &Supplies<'a>,
    ) -> Result<Self, Error> {
        let Supplies { bindings, contents, special, width } = *supplies;
        if bindings.len() != contents.len() {
            return Err(Error::Mismatch("a case does not fill every binding".to_owned()));
        }
        let bound = |name, kind: BindingKind, words: &[u32]| {
            let is_image = matches!(kind, BindingKind::Texture(_));
            let sharing = if is_image { Sharing::Image } else { Sharing::Buffer };
            let cells = words.iter().map(|&word| Cell::Bits(word)).collect();
            Memory {
                name,
                kind: Kind::Bound(kind),
                sharing: kind.is_writable().then_some(sharing),
                cells,
            }
        };
        let given = bindings.iter().zip(contents);
        let mut memories: Vec<_> = given
            .map(|(binding, words)| bound(binding.name.as_str(), binding.kind, words))
            .collect();
        let numbered = |number| bindings.iter().position(|own| own.binding == number);
        let mut places = Vec::new();
        for (index, resource) in program.resources().iter().enumerate() {
            let Resource { name, group, binding, class, .. } = resource;
            let mut add = |memory| {
                memories.push(memory);
                Some(memories.len() - 1)
            };
            let variable = program.interface.variables.get(&ResourceId::new(index));
            places.push(match (variable, *group, *binding, class) {
                (Some(&(scalars, sharing)), ..) => {
                    let (kind, copies) = match sharing {
                        Some(_) => (Kind::Workgroup, 1),
                        None => (Kind::Private(scalars), width),
                    };
                    let scalars = scalars.saturating_mul(copies);
                    Error::check(scalars, MAX_GROUP_SCALARS, "scalars in a workgroup's variable")?;
                    add(Memory { name, kind, sharing, cells: vec![Cell::Unwritten; scalars] })
                }
                (_, 0, Some(binding), _) => numbered(binding),
                (_, _, None, _) | (_, INTERNAL_SET, Some(1), ResourceClass::Uniform) => {
                    numbered(IMMEDIATE_BINDING)
                }
                (_, INTERNAL_SET, _, ResourceClass::Uniform) => {
                    add(bound(name, BindingKind::Uniform, &special))
                }
                // These are the indices into the heap of samplers, which all act alike.
                (_, INTERNAL_SET, _, ResourceClass::Storage) => {
                    add(bound(name, BindingKind::Uniform, &[]))
                }
                _ => None,
            });
        }
        Ok(Self { domain, role, races: Races::default(), program, memories, places })
    }

    /// Stops looking for races for a memory in which each lane keeps to its own words.
    pub fn exempt(&mut self, memory: usize) {
        self.memories[memory].sharing = None;
    }

    pub fn start_group(&mut self) {
        self.races.start_group();
        let variables = self.memories.iter_mut().filter(|m| !matches!(m.kind, Kind::Bound(_)));
        variables.for_each(|variable| variable.cells.fill(Cell::Unwritten));
    }

    /// The memory behind a resource.
    pub fn behind(&self, resource: ResourceId) -> Result<usize, Error> {
        let place = self.places.get(resource.index()).copied().flatten();
        place.ok_or_else(|| self.misfit(resource))
    }

    /// The memory behind a resource that is used as a buffer or a variable.
    pub fn buffer(&self, resource: ResourceId) -> Result<usize, Error> {
        let memory = self.behind(resource)?;
        match self.memories[memory].kind {
            Kind::Bound(BindingKind::Texture(_) | BindingKind::Sampler { .. }) => {
                Err(self.misfit(resource))
            }
            _ => Ok(memory),
        }
    }

    /// The memory behind a resource that is used as an image.
    pub fn texture(&self, resource: ResourceId) -> Result<(usize, Texture), Error> {
        let memory = self.behind(resource)?;
        match self.memories[memory].kind {
            Kind::Bound(BindingKind::Texture(texture)) => Ok((memory, texture)),
            _ => Err(self.misfit(resource)),
        }
    }

    fn misfit(&self, resource: ResourceId) -> Error {
        let resource = self.program.resources().get(resource.index());
        match resource {
            Some(resource) => Error::Misplaced(format!("a resource of this kind at {resource}")),
            None => Error::Mismatch("it has an undefined image".to_owned()),
        }
    }

    pub fn len(&self, memory: usize) -> usize {
        self.memories[memory].cells.len()
    }

    pub fn is_shared(&self, memory: usize) -> bool {
        self.memories[memory].sharing.is_some()
    }

    pub fn is_private(&self, memory: usize) -> bool {
        matches!(self.memories[memory].kind, Kind::Private(_))
    }

    /// Notes an access, and halts at a race.
    pub fn note(
        &mut self,
        memory: usize,
        at: u32,
        lane: usize,
        access: Access,
    ) -> Result<Conflict, Halt> {
        let Some(sharing) = self.memories[memory].sharing else { return Ok(Conflict::None) };
        match self.races.note(memory, sharing, at, lane, access) {
            Conflict::Race => Err(self.race(memory)),
            conflict => Ok(conflict),
        }
    }

    fn race(&self, memory: usize) -> Halt {
        match (self.role, self.memories[memory].name) {
            (Role::Reference, _) => Halt::Undefined(Undefined::Race),
            (Role::Compiled, "") => Error::Race("workgroup memory".to_owned()).into(),
            (Role::Compiled, name) => Error::Race(format!("`{name}`")).into(),
        }
    }

    pub fn load(
        &mut self,
        memory: usize,
        at: u32,
        ty: Type,
        lane: usize,
    ) -> Result<D::Scalar, Halt> {
        self.note(memory, at, lane, Access::Read)?;
        Ok(self.read(memory, at, ty, lane))
    }

    /// Writes that race but store the same bits are let pass, since no order can change the result.
    pub fn store(
        &mut self,
        memory: usize,
        at: u32,
        ty: Type,
        new: D::Scalar,
        by: Active,
    ) -> Result<(), Halt> {
        if self.note(memory, at, by.lane, Access::Write)? == Conflict::Overwrite {
            let [old, new] =
                [self.read(memory, at, ty, by.lane), new].map(|x| self.domain.known(ty, x));
            if old.is_none() || old != new {
                return Err(self.race(memory));
            }
        }
        self.write(memory, at, ty, new, by);
        Ok(())
    }

    /// A variable's cell, or `None` for a buffer or a texture.
    fn variable_cell(&self, memory: usize, at: u32, lane: usize) -> Option<usize> {
        match self.memories[memory].kind {
            Kind::Bound(_) => None,
            Kind::Workgroup => Some(at as usize),
            Kind::Private(scalars) if (at as usize) < scalars => Some(lane * scalars + at as usize),
            Kind::Private(_) => Some(usize::MAX),
        }
    }

    pub fn read(&self, memory: usize, at: u32, ty: Type, lane: usize) -> D::Scalar {
        let cells = &self.memories[memory].cells;
        let cell = |index: usize| cells.get(index).copied().unwrap_or(Cell::Bits(0));
        let variable = self.variable_cell(memory, at, lane);
        let first = variable.unwrap_or((at / WORD_BYTES) as usize);
        let half = (at % WORD_BYTES / 2) as usize;
        let bits = match (cell(first), ty.bits()) {
            (Cell::Whole(scalar), _) if variable.is_some() => return scalar,
            (Cell::Whole(word), 32) => return self.cast([Type::I32, ty], word),
            (Cell::Halves(halves), 16) => return self.cast([Type::I16, ty], halves[half]),
            (cell, 16) => self.bits(cell).map(|word| word >> (16 * half) & 0xffff),
            (low, 64) => {
                let words = self.bits(low).zip(self.bits(cell(first.saturating_add(1))));
                words.map(|(low, high)| low | high << 32)
            }
            (cell, _) => self.bits(cell),
        };
        self.maybe(ty, bits)
    }

    /// Writes a scalar. If the lane may not be here, the old value may stay.
    pub fn write(&mut self, memory: usize, at: u32, ty: Type, mut new: D::Scalar, by: Active) {
        if !by.is_sure {
            new = self.domain.either(ty, new, self.read(memory, at, ty, by.lane));
        }
        let word = (at / WORD_BYTES) as usize;
        match (self.variable_cell(memory, at, by.lane), ty.bits()) {
            (Some(cell), _) => self.put(memory, cell, Cell::Whole(new)),
            (None, 16) => {
                let start = at - at % WORD_BYTES;
                let mut halves = [0, 2].map(|byte| self.read(memory, start + byte, Type::I16, 0));
                halves[(at % WORD_BYTES / 2) as usize] = self.cast([ty, Type::I16], new);
                self.put(memory, word, Cell::Halves(halves));
            }
            (None, 64) => {
                let bits = self.domain.known(ty, new);
                for (word, shift) in (word..).zip([0, 32]) {
                    let part =
                        self.maybe(Type::I32, bits.map(|bits| u64::from((bits >> shift) as u32)));
                    self.put(memory, word, Cell::Whole(part));
                }
            }
            (None, _) => self.put(memory, word, Cell::Whole(self.cast([ty, Type::I32], new))),
        }
    }

    fn put(&mut self, memory: usize, index: usize, new: Cell<D::Scalar>) {
        if let Some(cell) = self.memories[memory].cells.get_mut(index) {
            *cell = new;
        }
    }

    fn cast(&self, [from, to]: [Type; 2], scalar: D::Scalar) -> D::Scalar {
        if from == to {
            scalar
        } else {
            self.domain.unary(Unary::Bitcast, [from, to], scalar, None)
        }
    }

    fn maybe(&self, ty: Type, bits: Option<u64>) -> D::Scalar {
        bits.map_or_else(|| self.domain.anything(ty), |bits| self.domain.exactly(ty, bits))
    }

    fn bits(&self, cell: Cell<D::Scalar>) -> Option<u64> {
        match cell {
            Cell::Unwritten => None,
            Cell::Bits(word) => Some(word.into()),
            Cell::Whole(word) => self.domain.known(Type::I32, word),
            Cell::Halves(halves) => {
                let [low, high] = halves.map(|half| self.domain.known(Type::I16, half));
                Some(low? | high? << 16)
            }
        }
    }

    /// What each word of a binding may hold.
    pub fn contents(&self, memory: usize) -> Vec<Expected> {
        let words = self.memories[memory].cells.iter().map(|&cell| match cell {
            Cell::Unwritten => Expected::Word(Allowed::Anything),
            Cell::Bits(word) => Expected::Word(Allowed::Bits(word)),
            Cell::Whole(word) => Expected::Word(self.domain.allowed(Type::I32, word)),
            Cell::Halves(halves) => {
                Expected::Halves(halves.map(|x| self.domain.allowed(Type::I16, x)))
            }
        });
        words.collect()
    }
}
