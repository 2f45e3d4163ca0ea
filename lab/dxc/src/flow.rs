//! Turns DXIL's jumps and phis into structured control flow.
//!
//! A variable holds the block that an invocation runs next. The blocks are laid out in order, each
//! under a test of that variable, and a loop repeats while the variable names its header. So the
//! invocations that reach a block run it together, as barriers and derivatives need.

use std::collections::HashMap;
use std::mem::take;

use fp64_lab_fxc::spirv::{Type, Value};
use rspirv::spirv::{Op, StorageClass, Word};

use crate::Error;
use crate::listing::Block;
use crate::order::{self, Step};
use crate::shader::Shader;
use crate::tokens::Tokens;

/// The next block of an invocation that has returned.
const NO_BLOCK: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Flow<'a> {
    /// The place of each block, by its label.
    places: HashMap<&'a str, usize>,
    /// The variable that holds the place of the next block.
    next: Word,
    /// For each phi, the variable in which the block before it leaves its value.
    phis: HashMap<&'a str, Word>,
}

impl<'a> Shader<'a> {
    /// Writes the function.
    pub fn function(&mut self, blocks: &[Block<'a>]) -> Result<(), Error> {
        self.flow.places = blocks.iter().zip(0..).map(|(block, at)| (block.label, at)).collect();
        let place = |label| self.flow.places.get(label).copied().ok_or(Error::quoting(label));
        let successors = blocks.iter().map(|block| block.targets().map(place).collect());
        let successors: Vec<Vec<usize>> = successors.collect::<Result<_, _>>()?;
        let steps = order::steps(&successors).ok_or(Error::quoting("a loop with two ways in"))?;
        self.flow.next = self.private(Type::Word);
        self.bodies = vec![Vec::new(); blocks.len()];
        self.translate_steps(&steps, blocks, &successors)?;
        self.lay_out(&steps, 0);
        Ok(())
    }

    fn translate_steps(
        &mut self,
        steps: &[Step],
        blocks: &[Block<'a>],
        successors: &[Vec<usize>],
    ) -> Result<(), Error> {
        steps.iter().try_for_each(|step| match *step {
            Step::Loop(_, ref steps) => self.translate_steps(steps, blocks, successors),
            Step::Block(place) => {
                self.block = place;
                for &line in &blocks[place].instructions {
                    self.instruction(line).ok_or_else(|| Error::quoting(line))?;
                }
                for &next in &successors[place] {
                    self.feed_phis(blocks[place].label, &blocks[next])?;
                }
                self.bodies[place] = take(&mut self.out.code);
                Ok(())
            }
        })
    }

    /// Leaves each phi of `to` its value, whether or not that block comes next.
    fn feed_phis(&mut self, from: &str, to: &Block<'a>) -> Result<(), Error> {
        let is_phi = |line: &&&str| Tokens::new(line).nth(2) == Some("phi");
        let mut phis = to.instructions.iter().take_while(is_phi);
        phis.try_for_each(|line| self.feed_phi(from, line).ok_or_else(|| Error::quoting(line)))
    }

    fn feed_phi(&mut self, from: &str, line: &'a str) -> Option<()> {
        let mut tokens = Tokens::new(line);
        let name = tokens.next()?;
        tokens.ignore(&["=", "phi"]);
        let ty = tokens.scalar_type()?;
        // Each source reads `[ value, %label ]`.
        while tokens.clone().nth(3)?.strip_prefix('%') != Some(from) {
            tokens.find(|&token| token == "]")?;
            tokens.expect(",")?;
        }
        tokens.expect("[")?;
        let (value, variable) = (self.scalar_of(&mut tokens, ty)?, self.phi_variable(name, ty));
        self.out.emit(Op::Store, &[variable, value.id]);
        Some(())
    }

    pub fn phi(&mut self, name: &'a str, ty: Type) -> Value {
        let variable = self.phi_variable(name, ty);
        self.out.scalar(Op::Load, ty, &[variable])
    }

    fn phi_variable(&mut self, name: &'a str, ty: Type) -> Word {
        let variable = self.flow.phis.get(name).copied().unwrap_or_else(|| self.private(ty));
        self.flow.phis.insert(name, variable);
        variable
    }

    /// Declares a variable of one invocation.
    pub fn private(&mut self, ty: Type) -> Word {
        let ty = self.out.scalar_type(ty);
        self.out.variable(StorageClass::Private, ty, None)
    }

    /// Translates a terminator.
    pub fn jump(&mut self, opcode: &str, tokens: &mut Tokens<'a>) -> Option<()> {
        let next = match opcode {
            "ret" | "unreachable" => self.out.word(NO_BLOCK),
            "br" if tokens.peek() == Some("label") => self.target(tokens)?,
            "br" => {
                let condition = self.typed_scalar(tokens)?;
                let (accept, reject) = (self.target(tokens)?, self.target(tokens)?);
                self.out.select(condition, accept, reject)
            }
            _ => {
                let (selector, mut next) = (self.typed_scalar(tokens)?, self.target(tokens)?);
                tokens.expect("[")?;
                while tokens.peek().is_some() {
                    let (case, target) = (self.typed_scalar(tokens)?, self.target(tokens)?);
                    let matches = self.out.convert(Op::IEqual, Type::Bool, &[selector, case]);
                    next = self.out.select(matches, target, next);
                }
                next
            }
        };
        self.out.emit(Op::Store, &[self.flow.next, next.id]);
        Some(())
    }

    fn target(&mut self, tokens: &mut Tokens<'a>) -> Option<Value> {
        tokens.ignore(&[",", "label"]);
        let place = *self.flow.places.get(tokens.next()?.strip_prefix('%')?)?;
        Some(self.out.word(place as u32))
    }

    /// Joins the bodies of the function or of a loop. Whoever gets this far runs the block `first`.
    fn lay_out(&mut self, steps: &[Step], first: usize) {
        for step in steps {
            match *step {
                Step::Block(place) if place == first => self.paste(place),
                Step::Block(place) => {
                    let is_due = self.is_next(place);
                    self.only_if(is_due, |this| this.paste(place));
                }
                Step::Loop(header, ref steps) => {
                    let is_due = self.is_next(header);
                    self.only_if(is_due, |this| this.repeat(header, steps));
                }
            }
        }
    }

    fn paste(&mut self, place: usize) {
        self.out.code.append(&mut self.bodies[place]);
    }

    fn is_next(&mut self, place: usize) -> Value {
        let next = self.out.scalar(Op::Load, Type::Word, &[self.flow.next]);
        let place = self.out.word(place as u32);
        self.out.convert(Op::IEqual, Type::Bool, &[next, place])
    }

    pub fn only_if(&mut self, condition: Value, write: impl FnOnce(&mut Self)) {
        let [body, end] = [(); 2].map(|()| self.out.new_id());
        self.out.emit(Op::SelectionMerge, &[end, 0]);
        self.out.emit(Op::BranchConditional, &[condition.id, body, end]);
        self.out.emit(Op::Label, &[body]);
        write(self);
        self.continue_at(end);
    }

    fn repeat(&mut self, header: usize, steps: &[Step]) {
        let [start, body, latch, end] = [(); 4].map(|()| self.out.new_id());
        self.continue_at(start);
        self.out.emit(Op::LoopMerge, &[end, latch, 0]);
        self.continue_at(body);
        self.lay_out(steps, header);
        self.continue_at(latch);
        let again = self.is_next(header);
        self.out.emit(Op::BranchConditional, &[again.id, start, end]);
        self.out.emit(Op::Label, &[end]);
    }

    fn continue_at(&mut self, label: Word) {
        self.out.emit(Op::Branch, &[label]);
        self.out.emit(Op::Label, &[label]);
    }
}
