//! Which resources a pipeline reaches, and which of their scalars it reads.

use std::ops::Range;

use fp64_lab_kernel::ResourceKind;
use naga::{
    AddressSpace, Expression, Function, GlobalVariable, Handle, ImageClass, ImageDimension, Module,
    ScalarKind, StorageAccess, TypeInner,
};

use crate::{Scalar, Type};

/// WebGPU's default limit on a uniform binding.
const MAX_FILLED_BYTES: u32 = 64 << 10;

/// A resource that an entry point reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// The variable's name.
    pub name: String,
    /// Its binding number.
    pub binding: u32,
    /// How a runner binds it, or `None` if the lab cannot supply it.
    pub kind: Option<ResourceKind>,
    /// Its size in bytes, with one element in an array of run-time length.
    pub bytes: u32,
    /// Its scalars, in memory order.
    pub slots: Vec<Slot>,
    /// The bytes of its declaration.
    pub span: Range<usize>,
}

/// One scalar of a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// How WGSL names it, as in `params.scale.x` or `table[2]`.
    pub path: String,
    /// Its type.
    pub scalar: Scalar,
    /// Its offset in bytes.
    pub offset: u32,
    /// Whether any reachable code may read it.
    pub read: bool,
}

/// A global, and the constant indices that lead to a part of it.
type Place = (Handle<GlobalVariable>, Vec<u32>);

pub(crate) fn reflect(module: &Module) -> Vec<Global> {
    let functions = module.functions.iter().map(|(_, function)| function);
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let reads: Vec<Place> = functions.chain(entry_points).flat_map(places_read).collect();

    let reflect_one = |(handle, global): (Handle<GlobalVariable>, &GlobalVariable)| {
        let binding = global.binding?.binding;
        let name = global.name.clone().unwrap_or_default();
        let inner = &module.types[global.ty].inner;
        let (kind, ty, bytes) = match (global.space, texel_scalar(inner)) {
            (_, Some((kind, scalar))) => (Some(kind), Type::Vector(scalar, 4), 16),
            (space, None) => {
                let bytes = inner.try_size(module.to_ctx()).unwrap_or(u32::MAX);
                let kind = buffer_kind(space).filter(|_| bytes <= MAX_FILLED_BYTES);
                (kind, Type::of(module, global.ty), bytes)
            }
        };
        let mut slots = Vec::new();
        let own_reads: Vec<&[u32]> = match global.space {
            AddressSpace::Handle => vec![&[]],
            _ => reads.iter().filter(|read| read.0 == handle).map(|read| &read.1[..]).collect(),
        };
        if kind.is_some() {
            flatten(&ty, name.clone(), 0, &own_reads, &mut slots);
        }
        let span = module.global_variables.get_span(handle).to_range().unwrap_or_default();
        Some(Global { name, binding, kind, bytes, slots, span })
    };
    module.global_variables.iter().filter_map(reflect_one).collect()
}

fn buffer_kind(space: AddressSpace) -> Option<ResourceKind> {
    match space {
        AddressSpace::Uniform => Some(ResourceKind::Uniform),
        AddressSpace::Storage { access: StorageAccess::LOAD } => Some(ResourceKind::Storage),
        _ => None,
    }
}

fn texel_scalar(inner: &TypeInner) -> Option<(ResourceKind, Scalar)> {
    let TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class } = inner else {
        return None;
    };
    match class {
        ImageClass::Sampled { kind: ScalarKind::Float, multi: false } | ImageClass::External => {
            Some((ResourceKind::FloatTexel, Scalar::F32))
        }
        ImageClass::Sampled { kind: ScalarKind::Uint, multi: false } => {
            Some((ResourceKind::UintTexel, Scalar::U32))
        }
        _ => None,
    }
}

/// Every place that a function loads, or that it points at without going further in.
fn places_read(function: &Function) -> Vec<Place> {
    struct Pointer {
        place: Place,
        /// No index on the way here was dynamic.
        exact: bool,
        narrowed: bool,
    }
    let mut pointers: Vec<Option<Pointer>> = Vec::new();
    let mut reads = Vec::new();
    for (_, expression) in function.expressions.iter() {
        let mut narrow = |base: Handle<Expression>, index: Option<u32>| {
            let base = pointers[base.index()].as_mut()?;
            base.narrowed = true;
            let index = index.filter(|_| base.exact);
            let mut place = base.place.clone();
            place.1.extend(index);
            Some(Pointer { place, exact: index.is_some(), narrowed: false })
        };
        let pointer = match *expression {
            Expression::GlobalVariable(global) => {
                Some(Pointer { place: (global, Vec::new()), exact: true, narrowed: false })
            }
            Expression::AccessIndex { base, index } => narrow(base, Some(index)),
            Expression::Access { base, .. } => narrow(base, None),
            Expression::Load { pointer } => {
                reads.extend(pointers[pointer.index()].as_ref().map(|from| from.place.clone()));
                None
            }
            _ => None,
        };
        pointers.push(pointer);
    }
    reads.extend(pointers.into_iter().flatten().filter(|p| !p.narrowed).map(|p| p.place));
    reads
}

/// `reads` holds the index paths, from `ty` down, that the code reads.
fn flatten(ty: &Type, path: String, offset: u32, reads: &[&[u32]], slots: &mut Vec<Slot>) {
    let mut part = |index: u32, ty: &Type, path: String, distance: u32| {
        let inner: Vec<&[u32]> = (reads.iter())
            .filter(|read| read.first().is_none_or(|first| *first == index))
            .map(|read| read.get(1..).unwrap_or_default())
            .collect();
        flatten(ty, path, offset + distance, &inner, slots);
    };
    let bytes = |scalar: &Scalar| 4 * scalar.words() as u32;
    match ty {
        Type::Scalar(scalar) => {
            slots.push(Slot { path, scalar: *scalar, offset, read: !reads.is_empty() });
        }
        Type::Vector(scalar, length) => {
            for (i, name) in (0..*length).zip(["x", "y", "z", "w"]) {
                part(i, &Type::Scalar(*scalar), format!("{path}.{name}"), i * bytes(scalar));
            }
        }
        Type::Matrix(scalar, columns, rows) => {
            let stride = rows.next_power_of_two() * bytes(scalar);
            for i in 0..*columns {
                part(i, &Type::Vector(*scalar, *rows), format!("{path}[{i}]"), i * stride);
            }
        }
        Type::Array { element, length, stride } => {
            for i in 0..length.unwrap_or(1) {
                part(i, element, format!("{path}[{i}]"), i * stride);
            }
        }
        Type::Struct(_, members) => {
            for (i, member) in (0..).zip(members.iter()) {
                part(i, &member.ty, format!("{path}.{}", member.name), member.offset);
            }
        }
        Type::Pointer(_) | Type::Other(_) => {}
    }
}
