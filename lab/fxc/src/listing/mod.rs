//! Turns FXC's listing of a shader into a program for the evaluator, by way of SPIR-V.
//!
//! Each instruction keeps the meaning that the Direct3D 11.3 functional specification gives it.
//! Where SPIR-V leaves a result open, as in a long shift or a division by zero, the evaluator's
//! choice is already Direct3D's.

mod buffers;
mod declaration;
mod floats;
mod flow;
mod integers;
mod parse;
mod ports;
mod registers;
mod resources;
mod signature;
mod textures;

use std::collections::{BTreeMap, HashMap};

use fp64_lab_evaluator::{Fma, LongShift, Program, Semantics, Subnormals};
use fp64_lab_kernel::{EntryJob, Fault, Stage};
use rspirv::spirv::Word;

use self::parse::{Instruction, Statement};
use crate::spirv::Writer;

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

impl From<ListingError> for Fault {
    fn from(error: ListingError) -> Self {
        Self::Uncovered(error.to_string())
    }
}

/// Translates the listing of a kernel's compute shader. Its literals must be hexadecimal or whole.
///
/// A resource's binding is its register, and its group is its space.
pub fn lower(listing: &str) -> Result<Program, ListingError> {
    Ok(Program::lower(&translate(listing, Shader::default())?)?)
}

/// Translates the listing of a job's entry point, in any stage.
///
/// Its registers and semantics must be those that the lab's options give naga.
pub fn lower_entry_point(listing: &str, job: &EntryJob) -> Result<Program, ListingError> {
    let shader = Shader { job: Some(job), ..Shader::default() };
    Ok(Program::lower_entry_point(&translate(listing, shader)?)?)
}

/// Translates the listing of a pixel shader that ANGLE wrote, and that reads only its own position.
///
/// `bindings` has the binding behind each register, such as `cb2` or `t0`.
pub fn lower_pixel_shader(
    listing: &str,
    bindings: &BTreeMap<String, u32>,
) -> Result<Program, ListingError> {
    let shader = Shader { angle_bindings: bindings.clone(), ..Shader::default() };
    Ok(Program::lower(&translate(listing, shader)?)?)
}

fn translate(listing: &str, mut shader: Shader) -> Result<Vec<Word>, ListingError> {
    let uncovered = |text: &str| ListingError::Uncovered(text.to_owned());
    let inputs = signature::inputs(listing).map_err(uncovered)?;
    for input in inputs.iter().filter(|input| input.is_used) {
        shader.declare_input(input).ok_or_else(|| uncovered(&input.semantic))?;
    }
    for output in signature::outputs(listing).map_err(uncovered)? {
        shader.declare_output(&output).ok_or_else(|| uncovered(&output.semantic))?;
    }
    for text in parse::statements(listing) {
        let translated = Statement::parse(&text).and_then(|statement| match statement {
            Statement::Declaration(declaration) => shader.declare(declaration),
            Statement::Instruction(instruction) => shader.instruction(&instruction),
        });
        translated.ok_or(ListingError::Uncovered(text))?;
    }
    let has_size = shader.workgroup_size.is_some() == (shader.stage == Some(Stage::Compute));
    let stage = shader.stage.filter(|_| has_size && shader.open.is_empty());
    let stage = stage.ok_or_else(|| uncovered("an unfinished shader"))?;
    Ok(shader.out.finish(stage, shader.workgroup_size))
}

/// Direct3D's arithmetic, which flushes subnormals and lets the hardware choose whether `mad` fuses.
pub fn semantics(mad: Fma) -> Semantics {
    Semantics { fma: mad, subnormals: Subnormals::Flushed, long_shift: LongShift::Modulo }
}

/// A translation under way. Its methods give `None` for whatever they do not cover.
#[derive(Default)]
struct Shader<'a> {
    out: Writer,
    stage: Option<Stage>,
    workgroup_size: Option<[u32; 3]>,
    /// The job whose entry point it is, unless it is a kernel.
    job: Option<&'a EntryJob>,
    /// The binding behind each of ANGLE's registers.
    angle_bindings: BTreeMap<String, u32>,
    outputs: Vec<ports::Output>,
    /// The four variables of each register and array of registers, by name.
    registers: HashMap<String, [Word; 4]>,
    resources: HashMap<String, resources::Resource>,
    /// The branches, loops and switches around the next instruction, outermost first.
    open: Vec<flow::Construct>,
}

impl Shader<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> Option<()> {
        let families =
            [Self::float, Self::double, Self::integer, Self::memory, Self::texture, Self::flow];
        families.iter().find_map(|translate| translate(self, instruction))
    }
}
