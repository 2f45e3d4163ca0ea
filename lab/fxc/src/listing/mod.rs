//! Turns FXC's listing of a compute or pixel shader into a program for the evaluator, by way of SPIR-V.
//!
//! Each instruction keeps the meaning that the Direct3D 11.3 functional specification gives it.
//! Where SPIR-V leaves a result open, as in a long shift or a division by zero, the evaluator's
//! choice is already Direct3D's.

mod floats;
mod flow;
mod integers;
mod parse;
mod pixel;
mod registers;
mod resources;
mod writer;

use std::collections::{BTreeMap, HashMap};

use fp64_lab_evaluator::{Fma, LongShift, Program, Semantics, Subnormals};
use rspirv::spirv::Word;

use self::parse::{Instruction, Statement};
use self::pixel::Pixel;
use self::writer::Writer;

/// Why a listing cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ListingError {
    /// It holds something that is not translated.
    #[error("FXC wrote `{0}`, which the lab cannot run; use the dx12-fxc runner")]
    Uncovered(String),
    /// The evaluator refused the translation.
    #[error(transparent)]
    Evaluator(#[from] fp64_lab_evaluator::Error),
}

/// Translates the listing of a compute shader. Its literals must be hexadecimal or whole.
///
/// A resource's binding is its register, and its group is its space.
pub fn lower(listing: &str) -> Result<Program, ListingError> {
    translate(listing, Shader::default())
}

/// Translates the listing of a pixel shader that ANGLE wrote, and that reads only its own position.
///
/// `bindings` has the binding behind each register, such as `cb2` or `t0`.
pub fn lower_pixel_shader(
    listing: &str,
    bindings: &BTreeMap<String, u32>,
) -> Result<Program, ListingError> {
    translate(listing, Shader { pixel: Some(Pixel::new(bindings)), ..Shader::default() })
}

fn translate(listing: &str, mut shader: Shader) -> Result<Program, ListingError> {
    for text in parse::statements(listing) {
        let translated = Statement::parse(&text).and_then(|statement| match statement {
            Statement::Declaration(declaration) => shader.declare(declaration),
            Statement::Instruction(instruction) => shader.instruction(&instruction),
        });
        translated.ok_or(ListingError::Uncovered(text))?;
    }
    if !shader.open.is_empty() || shader.workgroup_size.is_some() == shader.pixel.is_some() {
        return Err(ListingError::Uncovered("an unfinished shader".to_owned()));
    }
    Ok(Program::lower(&shader.out.finish(shader.workgroup_size))?)
}

/// Direct3D's arithmetic, which flushes subnormals and lets the hardware choose whether `mad` fuses.
pub fn semantics(mad: Fma) -> Semantics {
    Semantics { fma: mad, subnormals: Subnormals::Flushed, long_shift: LongShift::Modulo }
}

/// A translation under way. Its methods give `None` for whatever they do not cover.
#[derive(Default)]
struct Shader {
    out: Writer,
    workgroup_size: Option<[u32; 3]>,
    pixel: Option<Pixel>,
    /// The four variables of each register and array of registers, by name.
    registers: HashMap<String, [Word; 4]>,
    thread_id: Option<Word>,
    resources: HashMap<String, resources::Resource>,
    /// The branches, loops and switches around the next instruction, outermost first.
    open: Vec<flow::Construct>,
}

impl Shader {
    fn instruction(&mut self, instruction: &Instruction) -> Option<()> {
        let families = [Self::float, Self::double, Self::integer, Self::memory, Self::flow];
        families.iter().find_map(|translate| translate(self, instruction))
    }
}
