//! Names a global id after what it is, and a local one after its place in its function.

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use crate::names::{Names, digest};

/// A longer description is cut down to a digest.
const LONGEST_NAME: usize = 48;

pub(super) struct Ids<'a> {
    debug_names: FxHashMap<Word, &'a str>,
    globals: FxHashMap<Word, String>,
    locals: FxHashMap<Word, String>,
    global_names: Names,
    /// The name of each unnamed constant, by its whole definition.
    constants: FxHashMap<String, String>,
}

impl<'a> Ids<'a> {
    pub fn new(module: &'a Module) -> Self {
        let named = module.debug_names.iter().filter_map(|name| match &name.operands[..] {
            [Operand::IdRef(id), Operand::LiteralString(name)] if !name.is_empty() => {
                Some((*id, name.as_str()))
            }
            _ => None,
        });
        Self {
            debug_names: named.collect(),
            globals: FxHashMap::default(),
            locals: FxHashMap::default(),
            global_names: Names::default(),
            constants: FxHashMap::default(),
        }
    }

    /// An id that is out of scope keeps its number, in a form that no name can take.
    pub fn spell(&self, id: Word) -> String {
        match self.locals.get(&id).or(self.globals.get(&id)) {
            Some(name) => format!("%{name}"),
            None => format!("%?{id}"),
        }
    }

    /// Names a declaration or function, given its operands and notes as they are written.
    pub fn name_global(&mut self, global: &Instruction, operands: &[String], notes: &str) {
        let Some(id) = global.result_id else { return };
        let ty = global.result_type.map(|ty| self.spell(ty)).unwrap_or_default();
        let contents = format!("{} {ty} {}\n{notes}", global.class.opname, operands.join(" "));
        let name = match self.debug_names.get(&id) {
            // naga writes one helper of the same name for each type.
            Some(name) if name.starts_with("naga_") => sanitise(&format!("{name}_{ty}")),
            Some(name) => sanitise(name),
            None => {
                let (kind, details) = describe(global, &ty, operands);
                let name = sanitise(&[std::slice::from_ref(&kind), details].concat().join("_"));
                if name.len() <= LONGEST_NAME && notes.is_empty() {
                    name
                } else {
                    format!("{}_{}", sanitise(&kind), digest(&contents, 2))
                }
            }
        };
        // naga repeats a constant for each variable that it zeroes. Equal constants are one value.
        let is_constant = global.class.opname.starts_with("Constant");
        let mut claim = || self.global_names.claim(&name);
        let name = if is_constant && !self.debug_names.contains_key(&id) {
            self.constants.entry(contents).or_insert_with(claim).clone()
        } else {
            claim()
        };
        self.globals.insert(id, name);
    }

    /// Names the ids of one function, avoiding only the globals that it uses.
    pub fn name_locals(&mut self, function: &Function) {
        let mut names = Names::default();
        for instruction in function.all_inst_iter() {
            let operands = instruction.operands.iter().filter_map(Operand::id_ref_any);
            let ids = operands.chain(instruction.result_type).chain(instruction.result_id);
            ids.filter_map(|id| self.globals.get(&id)).for_each(|name| names.reserve(name));
        }
        self.locals.clear();
        for instruction in function.all_inst_iter() {
            let Some(id) = instruction.result_id else { continue };
            let name = match (instruction.class.opcode, self.debug_names.get(&id)) {
                (Op::Function, _) => continue,
                (_, Some(name)) => names.claim(&sanitise(name)),
                (Op::Label, None) => names.next("block"),
                (_, None) => names.next(""),
            };
            self.locals.insert(id, name);
        }
    }
}

/// The kind of an unnamed global, and what sets it apart from others of that kind.
fn describe<'a>(global: &Instruction, ty: &str, operands: &'a [String]) -> (String, &'a [String]) {
    match (global.class.opcode, operands) {
        (Op::TypeInt, [width, signed]) if signed == "1" => (format!("i{width}"), &[]),
        (Op::TypeInt, [width, _]) => (format!("u{width}"), &[]),
        (Op::TypeFloat, [width]) => (format!("f{width}"), &[]),
        (Op::TypeVector, [scalar, size]) => (format!("vec{size}{scalar}"), &[]),
        (Op::TypePointer, _) => ("ptr".to_owned(), operands),
        (Op::TypeFunction, _) => ("fn".to_owned(), operands),
        (Op::Constant | Op::ConstantComposite, _) => (ty.to_owned(), operands),
        (Op::ConstantTrue, _) => ("true".to_owned(), &[]),
        (Op::ConstantFalse, _) => ("false".to_owned(), &[]),
        (Op::ConstantNull, _) => (format!("{ty}_null"), &[]),
        (Op::ExtInstImport, _) => ("ext".to_owned(), &[]),
        _ => (global.class.opname.trim_start_matches("Type").to_lowercase(), operands),
    }
}

/// Keeps a name to one word that needs no quoting.
fn sanitise(name: &str) -> String {
    let kept = name.chars().filter(|letter| *letter != '%');
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '-');
    kept.map(|letter| if is_plain(letter) { letter } else { '_' }).collect()
}
