//! A stage's inputs and outputs, and the operations that involve other invocations.

use std::collections::HashMap;

use fp64_lab_fxc::spirv::{Role, Type, Value};
use fp64_lab_kernel::Stage;
use rspirv::spirv::{BuiltIn, MemorySemantics, Op, Scope, StorageClass, Word};

use crate::Error;
use crate::instructions::Call;
use crate::listing::Listing;
use crate::shader::{Item, Shader};

/// The tag of a workgroup's size among an entry point's properties.
const THREADS_TAG: &str = "4";
/// The bits of a barrier's mode: whether it waits, and which memory it orders.
const WAITS: u32 = 1;
const ORDERS_RESOURCES: u32 = 2 | 4;
const ORDERS_WORKGROUP: u32 = 8;
/// The most that Direct3D allows.
const CLIP_DISTANCES: u32 = 8;

pub(crate) struct Interface {
    pub stage: Stage,
    pub workgroup_size: Option<[u32; 3]>,
    inputs: Vec<Element>,
    outputs: Vec<Element>,
    /// The variable of each location and built-in that has been used.
    variables: HashMap<(StorageClass, Role), Word>,
}

impl Default for Interface {
    fn default() -> Self {
        let (inputs, outputs, variables) = Default::default();
        Self { stage: Stage::Compute, workgroup_size: None, inputs, outputs, variables }
    }
}

/// An element of a signature, as a part of a SPIR-V variable.
#[derive(Clone, Copy)]
struct Element {
    role: Role,
    /// Where it starts in the variable, since several elements make up the clip distances.
    start: u32,
    columns: u32,
    /// The scalars in the whole variable.
    length: u32,
}

impl Element {
    fn built_in(built_in: BuiltIn, length: u32) -> Self {
        Self { role: Role::BuiltIn(built_in), start: 0, columns: length, length }
    }
}

impl Shader<'_> {
    pub fn declare_interface(&mut self, listing: &Listing, two_sources: bool) -> Result<(), Error> {
        let interface = Interface::read(listing, two_sources);
        self.interface = interface.ok_or(Error::quoting("a signature with an unusual element"))?;
        Ok(())
    }

    pub fn stage(&mut self, call: &Call) -> Option<Item> {
        let mut built_in = |built_in, length, component: Option<&Item>| {
            let component = component.map_or(Some(0), |item| self.number(item))?;
            Some(Item::Scalar(self.input(
                Element::built_in(built_in, length),
                component,
                Type::Word,
            )))
        };
        match (call.name, call.arguments) {
            ("ThreadId", [axis]) => built_in(BuiltIn::GlobalInvocationId, 3, Some(axis)),
            ("GroupId", [axis]) => built_in(BuiltIn::WorkgroupId, 3, Some(axis)),
            ("ThreadIdInGroup", [axis]) => built_in(BuiltIn::LocalInvocationId, 3, Some(axis)),
            ("FlattenedThreadIdInGroup", []) => built_in(BuiltIn::LocalInvocationIndex, 1, None),
            ("SampleIndex", []) => built_in(BuiltIn::SampleId, 1, None),
            ("Coverage", []) => built_in(BuiltIn::SampleMask, 1, None),
            ("LoadInput", [id, row, column, _]) => {
                let (element, at) = self.component(&self.interface.inputs, [id, row, column])?;
                Some(Item::Scalar(self.input(element, at, call.overload?)))
            }
            ("StoreOutput", [id, row, column, value]) => {
                let (element, at) = self.component(&self.interface.outputs, [id, row, column])?;
                let value = self.scalar(value)?;
                let address = self.port(StorageClass::Output, element, at, value.ty);
                self.out.emit(Op::Store, &[address, value.id]);
                Some(Item::VOID)
            }
            ("Discard", [condition]) => {
                let condition = self.scalar(condition)?;
                self.only_if(condition, |this| this.out.emit(Op::DemoteToHelperInvocation, &[]));
                Some(Item::VOID)
            }
            ("Barrier", [mode]) => {
                self.barrier(self.number(mode)?);
                Some(Item::VOID)
            }
            (name, [value]) => {
                let (op, value) = (derivative(name)?, self.scalar(value)?);
                Some(Item::Scalar(self.out.convert(op, value.ty, &[value])))
            }
            _ => None,
        }
    }

    fn component(&self, elements: &[Element], place: [&Item; 3]) -> Option<(Element, u32)> {
        let [id, row, column] = place.map(|item| self.number(item));
        let element = *elements.get(id? as usize)?;
        let at = row?.checked_mul(element.columns)?.checked_add(element.start + column?)?;
        (at < element.length).then_some((element, at))
    }

    fn input(&mut self, element: Element, at: u32, ty: Type) -> Value {
        if element.role == Role::BuiltIn(BuiltIn::FrontFacing) && ty != Type::Bool {
            let is_front = self.input(element, at, Type::Bool);
            let [all, none] = [u64::MAX, 0].map(|bits| self.out.literal(ty, bits));
            return self.out.select(is_front, all, none);
        }
        let address = self.port(StorageClass::Input, element, at, ty);
        self.out.scalar(Op::Load, ty, &[address])
    }

    /// A pointer to one scalar of an input or an output.
    fn port(&mut self, class: StorageClass, element: Element, at: u32, ty: Type) -> Word {
        let (role, length) = (element.role, element.length as usize);
        let declare = || self.out.port(class, role, ty, length);
        let variable = *self.interface.variables.entry((class, role)).or_insert_with(declare);
        if self.out.port_composite(role, ty, length).is_none() {
            return variable;
        }
        let index = self.out.word(at);
        self.out.element_as(ty, class, variable, &[index.id])
    }

    fn barrier(&mut self, mode: u32) {
        let mut ordered = MemorySemantics::ACQUIRE_RELEASE;
        let resources = MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
        ordered.set(resources, mode & ORDERS_RESOURCES != 0);
        ordered.set(MemorySemantics::WORKGROUP_MEMORY, mode & ORDERS_WORKGROUP != 0);
        let [scope, ordered] =
            [Scope::Workgroup as u32, ordered.bits()].map(|it| self.out.word(it).id);
        match mode & WAITS {
            0 => self.out.emit(Op::MemoryBarrier, &[scope, ordered]),
            _ => self.out.emit(Op::ControlBarrier, &[scope, scope, ordered]),
        }
    }
}

fn derivative(name: &str) -> Option<Op> {
    Some(match name {
        "DerivCoarseX" => Op::DPdxCoarse,
        "DerivCoarseY" => Op::DPdyCoarse,
        "DerivFineX" => Op::DPdxFine,
        "DerivFineY" => Op::DPdyFine,
        _ => return None,
    })
}

impl Interface {
    fn read(listing: &Listing, two_sources: bool) -> Option<Self> {
        let first = |name| listing.node(listing.node(name)?.first()?);
        let stage = match *first("!dx.shaderModel")?.first()? {
            "!\"cs\"" => Stage::Compute,
            "!\"vs\"" => Stage::Vertex,
            "!\"ps\"" => Stage::Fragment,
            _ => return None,
        };
        let mut interface = Self { stage, ..Self::default() };
        let [_, _, signatures, _, properties] = first("!dx.entryPoints")?[..] else { return None };
        for &[tag, value] in listing.node(properties)?.as_chunks().0 {
            if tag == THREADS_TAG {
                let sizes = listing.node(value)?.into_iter().map(|size| size.parse().ok());
                interface.workgroup_size = sizes.collect::<Option<Vec<_>>>()?.try_into().ok();
            }
        }
        if let [inputs, outputs, _] = listing.node(signatures)?[..] {
            interface.inputs = signature(listing, inputs, BuiltIn::FragCoord, false)?;
            interface.outputs = signature(listing, outputs, BuiltIn::Position, two_sources)?;
        }
        Some(interface)
    }
}

/// The elements of a signature, in which `SV_Position` stands for `position`.
fn signature(
    listing: &Listing,
    node: &str,
    position: BuiltIn,
    two_sources: bool,
) -> Option<Vec<Element>> {
    let (mut elements, mut distances) = (Vec::new(), 0);
    for node in listing.node(node)? {
        let [_, _, _, kind, indices, _, rows, columns, ..] = listing.node(node)?[..] else {
            return None;
        };
        let index: u32 = listing.node(indices)?.first()?.parse().ok()?;
        let (rows, columns): (u32, u32) = (rows.parse().ok()?, columns.parse().ok()?);
        // These are DXIL's numbers for kinds of semantic. A user's own is 0, and a target is 16.
        let role = match kind.parse::<u32>().ok()? {
            16 if two_sources && index == 1 => Role::SecondBlendSource,
            0 | 16 => Role::Location(index),
            1 => Role::BuiltIn(BuiltIn::VertexIndex),
            2 => Role::BuiltIn(BuiltIn::InstanceIndex),
            3 => Role::BuiltIn(position),
            6 => Role::BuiltIn(BuiltIn::ClipDistance),
            10 => Role::BuiltIn(BuiltIn::PrimitiveId),
            12 => Role::BuiltIn(BuiltIn::SampleId),
            13 => Role::BuiltIn(BuiltIn::FrontFacing),
            14 => Role::BuiltIn(BuiltIn::SampleMask),
            17..=19 => Role::BuiltIn(BuiltIn::FragDepth),
            _ => return None,
        };
        let mut element = Element { role, start: 0, columns, length: columns };
        if role == Role::BuiltIn(BuiltIn::ClipDistance) {
            element.start = distances;
            distances = rows.checked_mul(columns)?.checked_add(distances)?;
        }
        elements.push(element);
    }
    let is_distance = |it: &&mut Element| it.role == Role::BuiltIn(BuiltIn::ClipDistance);
    elements.iter_mut().filter(is_distance).for_each(|element| element.length = distances);
    (distances <= CLIP_DISTANCES).then_some(elements)
}
