//! Writes a module with names in place of ids.
//!
//! Declarations are sorted, because naga writes each where some function first needs it. A
//! decoration follows the line that it is about. Line information is left out.

use rspirv::binary::Disassemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::grammar::GLSL_STD_450_INSTRUCTION_TABLE;
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::ids::Ids;
use crate::Error;

/// Starts a line that is about the line above it.
pub(super) const NOTE: &str = "    ; ";

pub(crate) fn render(words: &[u32]) -> Result<String, Error> {
    let module = rspirv::dr::load_words(words).map_err(|cause| Error::Spirv(cause.to_string()))?;
    let mut listing = Listing::new(&module);
    listing.name_globals(&module);

    let (major, minor) = module.header.as_ref().map_or((0, 0), |header| header.version());
    let mut text = format!("; SPIR-V {major}.{minor}\n");
    // An annotation of no known id would otherwise be lost.
    let strays = module
        .annotations
        .iter()
        .filter(|note| target(note).is_none_or(|id| !listing.definitions.contains_key(&id)));
    let preamble = (module.capabilities.iter())
        .chain(&module.extensions)
        .chain(&module.ext_inst_imports)
        .chain(&module.memory_model)
        .chain(&module.entry_points)
        .chain(&module.execution_modes)
        .chain(strays);
    text.extend(preamble.map(|instruction| listing.entry(instruction, "")));

    let mut declarations: Vec<_> = declarations(&module)
        .map(|declaration| (section(declaration), listing.entry(declaration, "")))
        .collect();
    declarations.sort();
    declarations.dedup();
    for section in declarations.chunk_by(|a, b| a.0 == b.0) {
        text.push('\n');
        text.extend(section.iter().map(|(_, entry)| entry.as_str()));
    }

    for function in &module.functions {
        listing.ids.name_locals(function);
        text.push('\n');
        for instruction in function.all_inst_iter() {
            let indent = match instruction.class.opcode {
                Op::Line | Op::NoLine => continue,
                Op::Function | Op::Label | Op::FunctionEnd => "",
                _ => "  ",
            };
            text.push_str(&listing.entry(instruction, indent));
        }
    }
    Ok(text)
}

fn declarations(module: &Module) -> impl Iterator<Item = &Instruction> {
    let strings = module.debug_string_source.iter().filter(|debug| debug.result_id.is_some());
    let is_kept = |global: &&Instruction| !matches!(global.class.opcode, Op::Line | Op::NoLine);
    strings.chain(module.types_global_values.iter().filter(is_kept))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Types,
    Constants,
    Variables,
}

fn section(declaration: &Instruction) -> Section {
    match (declaration.class.opcode, declaration.result_type) {
        (Op::Variable, _) => Section::Variables,
        (_, Some(_)) => Section::Constants,
        (_, None) => Section::Types,
    }
}

fn target(note: &Instruction) -> Option<Word> {
    note.operands.first()?.id_ref_any()
}

struct Listing<'a> {
    ids: Ids<'a>,
    definitions: FxHashMap<Word, &'a Instruction>,
    /// The member names and decorations of each id.
    notes: FxHashMap<Word, Vec<&'a Instruction>>,
}

impl<'a> Listing<'a> {
    fn new(module: &'a Module) -> Self {
        let mut notes = FxHashMap::<_, Vec<_>>::default();
        let members = module.debug_names.iter().filter(|name| name.class.opcode == Op::MemberName);
        for note in members.chain(&module.annotations) {
            if let Some(id) = target(note) {
                notes.entry(id).or_default().push(note);
            }
        }
        let defined = module.all_inst_iter().filter_map(|line| Some((line.result_id?, line)));
        Self { ids: Ids::new(module), definitions: defined.collect(), notes }
    }

    fn name_globals(&mut self, module: &Module) {
        let functions = module.functions.iter().filter_map(|function| function.def.as_ref());
        for global in module.ext_inst_imports.iter().chain(declarations(module)).chain(functions) {
            let (operands, notes) = (self.operands(global), self.notes(global));
            self.ids.name_global(global, &operands, &notes);
        }
    }

    /// An instruction's line, and the notes below it.
    fn entry(&self, instruction: &Instruction, indent: &str) -> String {
        let result = instruction.result_id.map(|id| format!("{} = ", self.ids.spell(id)));
        let mut words = vec![format!("Op{}", instruction.class.opname)];
        words.extend(instruction.result_type.map(|id| self.ids.spell(id)));
        words.extend(self.operands(instruction));
        let (result, notes) = (result.unwrap_or_default(), self.notes(instruction));
        format!("{indent}{result}{}\n{notes}", words.join(" "))
    }

    fn notes(&self, instruction: &Instruction) -> String {
        let notes = instruction.result_id.and_then(|id| self.notes.get(&id));
        let line = |note: &&Instruction| {
            format!("{NOTE}Op{} {}\n", note.class.opname, self.operands(note)[1..].join(" "))
        };
        notes.into_iter().flatten().map(line).collect()
    }

    fn operands(&self, instruction: &Instruction) -> Vec<String> {
        let spell = |operand: &Operand| match operand.id_ref_any() {
            Some(id) => self.ids.spell(id),
            None => self.literal(instruction, operand).unwrap_or_else(|| operand.disassemble()),
        };
        instruction.operands.iter().map(spell).collect()
    }

    /// Spells the literals whose meaning depends on another instruction.
    fn literal(&self, instruction: &Instruction, operand: &Operand) -> Option<String> {
        if let Operand::LiteralExtInstInteger(number) = operand {
            let set = self.definitions.get(&target(instruction)?)?;
            let known = GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(*number)?;
            let is_glsl = set.operands == [Operand::from("GLSL.std.450")];
            return is_glsl.then(|| known.opname.to_owned());
        }
        if !matches!(instruction.class.opcode, Op::Constant | Op::SpecConstant) {
            return None;
        }
        use Operand::{LiteralBit32 as Short, LiteralBit64 as Long};
        let ty = self.definitions.get(&instruction.result_type?)?;
        // The shortest decimal names one finite float. Each NaN needs its bits.
        Some(match (ty.class.opcode, &ty.operands[..], operand) {
            (Op::TypeFloat, [Short(32)], &Short(bits)) if f32::from_bits(bits).is_finite() => {
                format!("{:?}", f32::from_bits(bits))
            }
            (Op::TypeFloat, [Short(64)], &Long(bits)) if f64::from_bits(bits).is_finite() => {
                format!("{:?}", f64::from_bits(bits))
            }
            (Op::TypeInt, [_, Short(1)], Short(bits)) => bits.cast_signed().to_string(),
            (Op::TypeInt, _, Short(small @ ..0x1_0000)) => small.to_string(),
            (_, _, Short(bits)) => format!("{bits:#010x}"),
            (_, _, Long(bits)) => format!("{bits:#018x}"),
            _ => return None,
        })
    }
}
