//! Reads and sets the binding numbers of a module's resources.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::binary::Assemble;
use rspirv::dr::{Module, Operand};
use rspirv::spirv::{Decoration, Op, Word};

use crate::{Error, spirv};

/// The block that holds GLSL's uniforms that are in no block, such as `uniform float ONE;`.
pub const LOOSE_UNIFORMS: &str = "gl_DefaultUniformBlock";

/// A buffer, texture or sampler of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// A block's name, or else the variable's.
    pub name: String,
    /// Its descriptor set.
    pub set: u32,
    /// Its binding number.
    pub binding: u32,
    /// The byte offset of each member of a block, by name.
    pub members: BTreeMap<String, u32>,
}

/// Lists the resources of a module.
pub fn bindings(words: &[u32]) -> Result<Vec<Binding>, Error> {
    Ok(by_variable(&spirv::load(words)?).into_values().collect())
}

/// Gives each resource the number that `choose` picks. Any other moves only if its own is taken.
pub fn rebind(words: &[u32], choose: impl Fn(&Binding) -> Option<u32>) -> Result<Vec<u32>, Error> {
    let mut module = spirv::load(words)?;
    let resources = by_variable(&module);
    let mut numbers: BTreeMap<Word, u32> =
        resources.iter().filter_map(|(id, resource)| Some((*id, choose(resource)?))).collect();
    let chosen: BTreeSet<_> = numbers.iter().map(|(id, n)| (resources[id].set, *n)).collect();
    let present = resources.values().map(|resource| resource.binding);
    let used: BTreeSet<u32> = present.chain(numbers.values().copied()).collect();
    let mut free = (0..).filter(|number| !used.contains(number));
    for (id, resource) in &resources {
        if !numbers.contains_key(id) && chosen.contains(&(resource.set, resource.binding)) {
            numbers.extend(free.next().map(|number| (*id, number)));
        }
    }
    renumber(&mut module, Decoration::Binding, &numbers);
    Ok(module.assemble())
}

/// naga names a sampler, or a block's one member, `_group_0_binding_N_` and the stage.
pub(crate) fn rebind_as_naga_named(words: &[u32]) -> Result<Vec<u32>, Error> {
    rebind(words, |resource| {
        let mut names = resource.members.keys().chain([&resource.name]);
        names.find_map(|name| {
            name.strip_prefix("_group_0_binding_")?.split('_').next()?.parse().ok()
        })
    })
}

/// naga names a varying `_vs2fs_locationN`, since GLSL ES 3.00 cannot state its location.
pub(crate) fn relocate_as_naga_named(words: &[u32]) -> Result<Vec<u32>, Error> {
    let mut module = spirv::load(words)?;
    let located =
        |(id, name): (Word, &str)| Some((id, name.strip_prefix("_vs2fs_location")?.parse().ok()?));
    let locations: BTreeMap<Word, u32> = names(&module).into_iter().filter_map(located).collect();
    renumber(&mut module, Decoration::Location, &locations);
    Ok(module.assemble())
}

/// Changes the number in a decoration of each id in `numbers`.
fn renumber(module: &mut Module, decoration: Decoration, numbers: &BTreeMap<Word, u32>) {
    for annotation in &mut module.annotations {
        if let [Operand::IdRef(id), Operand::Decoration(found), value] =
            &mut annotation.operands[..]
            && *found == decoration
            && let Some(number) = numbers.get(id)
        {
            *value = Operand::LiteralBit32(*number);
        }
    }
}

/// The debug name of each id that has one.
pub(crate) fn names(module: &Module) -> BTreeMap<Word, &str> {
    let named = module.debug_names.iter().filter_map(|name| match &name.operands[..] {
        [Operand::IdRef(id), Operand::LiteralString(name)] => Some((*id, name.as_str())),
        _ => None,
    });
    named.collect()
}

pub(crate) fn by_variable(module: &Module) -> BTreeMap<Word, Binding> {
    use Operand::{Decoration as Is, IdRef, LiteralBit32 as Number};
    let (mut numbers, mut sets, mut offsets) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for annotation in &module.annotations {
        match annotation.operands[..] {
            [IdRef(id), Is(Decoration::Binding), Number(n)] => numbers.insert(id, n),
            [IdRef(id), Is(Decoration::DescriptorSet), Number(n)] => sets.insert(id, n),
            [IdRef(id), Number(member), Is(Decoration::Offset), Number(offset)] => {
                offsets.insert((id, member), offset)
            }
            _ => None,
        };
    }
    let mut blocks = BTreeMap::<Word, BTreeMap<String, u32>>::new();
    for name in &module.debug_names {
        if let [IdRef(id), Number(member), Operand::LiteralString(name)] = &name.operands[..]
            && let Some(offset) = offsets.get(&(*id, *member))
        {
            blocks.entry(*id).or_default().insert(name.clone(), *offset);
        }
    }
    let globals = || module.types_global_values.iter();
    let pointees: BTreeMap<Word, Word> = globals()
        .filter(|global| global.class.opcode == Op::TypePointer)
        .filter_map(|pointer| Some((pointer.result_id?, pointer.operands.get(1)?.id_ref_any()?)))
        .collect();
    let names = names(module);
    let resources = globals().filter_map(|variable| {
        let id = variable.result_id?;
        let binding = *numbers.get(&id)?;
        let pointee = pointees.get(&variable.result_type?)?;
        // HLSL's buffers share a type, which is then named after only the first of them.
        let shared = blocks.get(pointee).is_some_and(|members| members.contains_key("@data"));
        let name = names.get(pointee).filter(|_| !shared).or(names.get(&id));
        let resource = Binding {
            name: name.copied().unwrap_or_default().to_owned(),
            set: sets.get(&id).copied().unwrap_or(0),
            binding,
            members: blocks.get(pointee).cloned().unwrap_or_default(),
        };
        Some((id, resource))
    });
    resources.collect()
}
