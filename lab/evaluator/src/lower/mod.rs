//! Lowers a SPIR-V module to a [`Program`] by running its entry point on symbols.
//!
//! This is no validator: it refuses what it cannot make sense of, and trusts the rest.

mod atomic;
mod blocks;
mod buffer;
mod composite;
mod control;
mod extended;
mod functions;
mod geometry;
mod globals;
mod image;
mod instruction;
mod lockstep;
mod memory;
mod module;
mod names;
mod numeric;
mod packing;
mod parse;
mod place;
mod pointer;
mod shape;
mod slots;
mod texture;
mod types;

use std::{ops::Range, rc::Rc, sync::Arc};

use fp64_lab_kernel::Language;
use rspirv::spirv::{Decoration, Word};
use rustc_hash::FxHashMap;

pub use self::functions::Functions;
use self::shape::{Shape, ShapeKind};
use self::{module::Module, parse::Instruction, place::Pointer, slots::Slots};
use crate::error::{Error, Result};
use crate::ir::{
    Builder, Interface, Op, Opaque, Operation, Program, ResourceId, Scope, ScopeId, ScopeKind,
    Site, Type, Unary, Value,
};
use crate::limits::{MAX_OPERATIONS, MAX_SCALAR_COPIES, MAX_SELECTS};

impl Program {
    /// Lowers a module that has one entry point.
    pub fn lower(spirv: &[u32]) -> Result<Self> {
        parsed(spirv, |module| {
            Self::lower_with(module, module.entry, Privates::Initialized, LargeVariables::Slots)
        })
    }

    /// As [`Self::lower`], for a compiler's output that is only to be [run](crate::run).
    ///
    /// A kernel that the lane machine cannot run, such as one with `f16`, is lowered for the lockstep
    /// executor instead. For WGSL, what nothing has written holds a pattern that is not zero, so that
    /// a missing initialisation shows. WebGL zeroes every variable of GLSL by itself.
    pub fn lower_kernel(spirv: &[u32], language: Language) -> Result<Self> {
        let privates = match language {
            Language::Wgsl => Privates::Patterned,
            Language::Glsl => Privates::Initialized,
        };
        let program = parsed(spirv, |module| {
            Self::lower_with(module, module.entry, privates, LargeVariables::Slots)
        })?;
        let is_beyond = |(operation, is_live): (&Operation, bool)| {
            is_live
                && (matches!(operation.op, Op::Opaque(_))
                    || operation.ty.bits() < 32
                        && !matches!(operation.op, Op::Unary(Unary::Bitcast, _)))
        };
        let needs_lockstep = program.operations.iter().zip(program.liveness()).any(is_beyond);
        if needs_lockstep { Self::lower_entry_point(spirv) } else { Ok(program) }
    }

    /// As [`Self::lower`], for a program that will not be [run](crate::run).
    ///
    /// If computed indices make its large variables costly, each becomes a writable resource with
    /// no binding. So does workgroup memory, and an atomic becomes a load and a store.
    pub fn lower_for_analysis(spirv: &[u32]) -> Result<Self> {
        parsed(spirv, |module| Self::lower_compactly(module, module.entry, Privates::Initialized))
    }

    /// As [`Self::lower_for_analysis`], for code that other code runs before and after.
    ///
    /// Each private variable starts and ends as an [`Opaque`](crate::ir::Opaque) operation.
    pub fn lower_as_callee(spirv: &[u32]) -> Result<Self> {
        parsed(spirv, |module| Self::lower_compactly(module, module.entry, Privates::Open))
    }

    /// Lowers a module for [`run_entry`](crate::run_entry), [`expect_case`](crate::expect_case) and
    /// [`expect_lanes`](crate::expect_lanes).
    ///
    /// A resource in set 0 is the job's of the same binding number, and push constants are its
    /// immediates. Set 8 has what naga's HLSL adds: the uniform buffers of special constants at
    /// binding 0 and of immediates at binding 1. Samplers are never looked at. Inputs and outputs are
    /// found by `Location`, `Index` and `BuiltIn`. `OpKill` ends an invocation, and
    /// `OpDemoteToHelperInvocation` keeps it running for its neighbours' derivatives.
    pub fn lower_entry_point(spirv: &[u32]) -> Result<Self> {
        parsed(spirv, |module| {
            Self::lower_with(module, module.entry, Privates::Initialized, LargeVariables::Lockstep)
        })
    }

    fn lower_compactly(module: &Module, entry: usize, privates: Privates) -> Result<Self> {
        match Self::lower_with(module, entry, privates, LargeVariables::Counted(0)) {
            Err(Error::TooLarge { limit: MAX_SELECTS, .. }) => {
                Self::lower_with(module, entry, privates, LargeVariables::Memory)
            }
            lowered => lowered,
        }
    }

    fn lower_with(
        module: &Module,
        entry: usize,
        privates: Privates,
        large: LargeVariables,
    ) -> Result<Self> {
        module.inlined_size(entry)?;
        let mut lowerer = Lowerer::new(module, entry, privates, large);
        lowerer.entry_point()?;
        Ok(Self {
            operations: lowerer.builder.operations,
            scopes: lowerer.scopes,
            interface: Arc::new(lowerer.interface),
        })
    }
}

fn parsed(spirv: &[u32], lower: impl FnOnce(&Module) -> Result<Program>) -> Result<Program> {
    lower(&Module::new(&parse::instructions(spirv)?)?)
}

/// What private variables hold at the start.
#[derive(Clone, Copy, PartialEq)]
enum Privates {
    Initialized,
    /// The same, but any variable with no initializer holds a pattern that is not zero.
    Patterned,
    Open,
    /// The stage's outputs are open too, and only the globals that the code uses are declared.
    OpenWithOutputs,
}

/// Where large variables are kept.
#[derive(Clone, Copy, PartialEq)]
enum LargeVariables {
    /// In slots, like any other.
    Slots,
    /// In slots, which have cost this many selects so far. Lowering fails past [`MAX_SELECTS`].
    Counted(usize),
    Memory,
    /// In memory that the lockstep executor keeps, as it does workgroup variables.
    Lockstep,
}

/// What a SPIR-V id stands for.
#[derive(Clone)]
enum Item {
    Data(Data),
    Pointer(Rc<Pointer>),
}

/// A value, flattened. A matrix goes column by column.
#[derive(Clone)]
struct Data {
    shape: Rc<Shape>,
    scalars: Rc<[Value]>,
}

struct Lowerer<'m> {
    module: &'m Module<'m>,
    /// The place of the outermost function.
    entry: usize,
    builder: Builder,
    scopes: Vec<Scope>,
    scope_depths: Vec<usize>,
    interface: Interface,
    shapes: FxHashMap<Word, Rc<Shape>>,
    /// No function is active twice, so one table serves every call.
    items: FxHashMap<Word, Item>,
    /// What the variables hold on the path being lowered.
    slots: Slots,
    /// The module's variables that a call may change.
    writable_globals: Vec<Range<usize>>,
    privates: Privates,
    large_variables: LargeVariables,
    /// The private scalars that outlive the entry point.
    open_slots: Vec<usize>,
    /// Variables in memory that other invocations write too.
    workgroup_variables: Vec<ResourceId>,
    /// Storage images that the module cannot write.
    unwritten_images: Vec<ResourceId>,
    copies: usize,
}

impl<'m> Lowerer<'m> {
    fn new(
        module: &'m Module<'m>,
        entry: usize,
        privates: Privates,
        large_variables: LargeVariables,
    ) -> Self {
        Self {
            module,
            entry,
            builder: Builder::new(),
            scopes: vec![Scope { parent: None, condition: Value::TRUE, kind: ScopeKind::Branch }],
            scope_depths: vec![0],
            interface: Interface {
                stage: module.stage,
                is_lockstep: large_variables == LargeVariables::Lockstep,
                workgroup_size: module.workgroup_size,
                functions: module.functions.iter().map(|f| module.name(f.id)).collect(),
                sites: vec![Site { function: entry as u32, ..Site::default() }],
                ..Interface::default()
            },
            shapes: FxHashMap::default(),
            items: FxHashMap::default(),
            slots: Slots::default(),
            writable_globals: Vec::new(),
            privates,
            large_variables,
            open_slots: Vec::new(),
            workgroup_variables: Vec::new(),
            unwritten_images: Vec::new(),
            copies: 0,
        }
    }

    /// Whether the program is for analysis, and will not be run.
    fn is_analysed(&self) -> bool {
        matches!(self.large_variables, LargeVariables::Counted(_) | LargeVariables::Memory)
    }

    /// Whether the program is for the lockstep executor.
    fn is_lockstep(&self) -> bool {
        self.large_variables == LargeVariables::Lockstep
    }

    /// Counts work against the limits.
    fn spend(&mut self, copies: usize) -> Result<()> {
        self.copies += copies;
        Error::check(self.copies, MAX_SCALAR_COPIES, "scalars to copy once inlined")?;
        Error::check(self.builder.operations.len(), MAX_OPERATIONS, "operations once inlined")
    }

    fn enter(&mut self, scope: ScopeId) {
        self.builder.scope = scope;
        self.builder.condition = self.scopes[scope.index()].condition;
    }

    fn item(&self, id: Word) -> Result<&Item> {
        self.items.get(&id).ok_or_else(|| Error::malformed(format!("%{id} has no value")))
    }

    fn data(&self, id: Word) -> Result<Data> {
        match self.item(id)? {
            Item::Data(data) => Ok(data.clone()),
            Item::Pointer(_) => Err(Error::malformed(format!("%{id} is a pointer, not a value"))),
        }
    }

    /// The scalars of an instruction's operand, of which there is at least one.
    fn operand(&self, instruction: &Instruction, index: usize) -> Result<Rc<[Value]>> {
        Ok(self.data(instruction.word(index)?)?.scalars)
    }

    fn scalar(&self, id: Word) -> Result<Value> {
        match *self.data(id)?.scalars {
            [scalar] => Ok(scalar),
            _ => Err(Error::malformed(format!("%{id} is not a scalar"))),
        }
    }

    fn shape(&self, id: Word) -> Result<Rc<Shape>> {
        let shape = self.shapes.get(&id).cloned();
        shape.ok_or_else(|| Error::malformed(format!("%{id} is not a type")))
    }

    fn result_shape(&self, instruction: &Instruction) -> Result<Rc<Shape>> {
        self.shape(instruction.result_type())
    }

    /// Gives an instruction its result, which must have its declared type.
    fn define(&mut self, instruction: &Instruction, scalars: impl Into<Rc<[Value]>>) -> Result<()> {
        let (shape, scalars) = (self.result_shape(instruction)?, scalars.into());
        self.check_types(instruction, &shape, &scalars)?;
        self.mark_precision(instruction.result(), &shape);
        self.items.insert(instruction.result(), Item::Data(Data { shape, scalars }));
        Ok(())
    }

    /// Tells analyses if a value or a variable, or a member of it, is `mediump` or `lowp`.
    fn mark_precision(&mut self, id: Word, shape: &Shape) {
        let members = if let ShapeKind::Struct(members) = &shape.kind { members.len() } else { 0 };
        if self.module.decoration(id, Decoration::RelaxedPrecision).is_some()
            || (0..members).any(|member| self.is_relaxed_member(shape, member))
        {
            self.mark_reduced_precision();
        }
    }

    fn is_relaxed_member(&self, shape: &Shape, member: usize) -> bool {
        self.module
            .member_decoration(shape.id, member as u32, Decoration::RelaxedPrecision)
            .is_some()
    }

    fn mark_reduced_precision(&mut self) {
        if self.is_analysed() {
            self.builder.push(Op::opaque(Opaque::REDUCED_PRECISION, Vec::new()), Type::Void);
        }
    }

    fn check_types(&mut self, user: &Instruction, shape: &Shape, scalars: &[Value]) -> Result<()> {
        let types = scalars.iter().map(|&scalar| self.builder[scalar].ty);
        if !types.eq(shape.types()?.iter().copied()) {
            return Err(user.malformed("has the wrong type"));
        }
        self.spend(scalars.len())
    }

    /// Zeros, which also stand for whatever SPIR-V leaves undefined.
    fn zeros(&mut self, shape: &Shape) -> Result<Vec<Value>> {
        Ok(shape.types()?.iter().map(|&ty| self.builder.constant(ty, 0)).collect())
    }
}
