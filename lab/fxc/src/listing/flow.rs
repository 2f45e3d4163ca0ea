//! Branches, loops and switches, which nest in a listing as they must in SPIR-V.

use rspirv::spirv::{Op, Word};

use super::Shader;
use super::parse::{Instruction, Operand, Place};
use crate::spirv::{Type, encode};

/// A construct that has begun and not ended, with the labels of its blocks.
pub(super) enum Construct {
    /// `otherwise` is kept until its block starts.
    If {
        otherwise: Option<Word>,
        end: Word,
    },
    Loop {
        header: Word,
        latch: Word,
        end: Word,
    },
    /// The cases are known only at the end, when `OpSwitch` is put in at `position` in the code.
    Switch {
        selector: Word,
        position: usize,
        cases: Vec<Word>,
        default: Word,
        end: Word,
    },
}

impl Shader<'_> {
    pub(super) fn flow(&mut self, instruction: &Instruction) -> Option<()> {
        match (instruction.name.split_once('_'), &instruction.operands[..]) {
            (Some((name, sense)), [test]) => {
                self.begin_if(test, sense)?;
                match name {
                    "if" => return Some(()),
                    // The pixel runs on, for the sake of its neighbours' derivatives.
                    "discard" => self.out.emit(Op::DemoteToHelperInvocation, &[]),
                    _ => self.jump(name.strip_suffix('c')?)?,
                }
                self.end("endif")
            }
            (None, [operand]) if instruction.name == "switch" => self.begin_switch(operand),
            (None, [value]) if instruction.name == "case" => self.begin_case(Some(value)),
            (None, []) => match instruction.name {
                "nop" => Some(()),
                "loop" => self.begin_loop(),
                "else" => self.begin_else(),
                "default" => self.begin_case(None),
                name @ ("endif" | "endloop" | "endswitch") => self.end(name),
                name => self.jump(name),
            },
            _ => None,
        }
    }

    /// Ends the block with a branch to `target`, and starts the block `next`.
    fn branch(&mut self, target: Word, next: Word) {
        self.out.emit(Op::Branch, &[target]);
        self.out.emit(Op::Label, &[next]);
    }

    fn labels<const N: usize>(&mut self) -> [Word; N] {
        [(); N].map(|()| self.out.new_id())
    }

    fn begin_if(&mut self, test: &Operand, sense: &str) -> Option<()> {
        let [then, otherwise, end] = self.labels();
        let [if_set, if_zero] = match sense {
            "nz" => [then, otherwise],
            "z" => [otherwise, then],
            _ => return None,
        };
        let test = self.read(test, 0, Type::Word)?;
        let condition = self.out.nonzero(test);
        self.out.emit(Op::SelectionMerge, &[end, 0]);
        self.out.emit(Op::BranchConditional, &[condition.id, if_set, if_zero]);
        self.out.emit(Op::Label, &[then]);
        self.open.push(Construct::If { otherwise: Some(otherwise), end });
        Some(())
    }

    fn begin_else(&mut self) -> Option<()> {
        let Construct::If { otherwise, end } = self.open.last_mut()? else { return None };
        let (end, otherwise) = (*end, otherwise.take()?);
        self.branch(end, otherwise);
        Some(())
    }

    fn begin_loop(&mut self) -> Option<()> {
        let [header, body, latch, end] = self.labels();
        self.branch(header, header);
        self.out.emit(Op::LoopMerge, &[end, latch, 0]);
        self.branch(body, body);
        self.open.push(Construct::Loop { header, latch, end });
        Some(())
    }

    fn begin_switch(&mut self, selector: &Operand) -> Option<()> {
        let ([unreached, end], selector) = (self.labels(), self.read(selector, 0, Type::Word)?.id);
        self.out.emit(Op::SelectionMerge, &[end, 0]);
        let position = self.out.code.len();
        self.out.emit(Op::Label, &[unreached]);
        self.open.push(Construct::Switch {
            selector,
            position,
            cases: Vec::new(),
            default: end,
            end,
        });
        Some(())
    }

    fn begin_case(&mut self, value: Option<&Operand>) -> Option<()> {
        let [label] = self.labels();
        let Construct::Switch { cases, default, .. } = self.open.last_mut()? else { return None };
        match value.map(|value| &value.place) {
            Some(Place::Literal(words)) => cases.extend([*words.first()?, label]),
            Some(_) => return None,
            None => *default = label,
        }
        self.branch(label, label);
        Some(())
    }

    fn end(&mut self, name: &str) -> Option<()> {
        let end = match (name, self.open.pop()?) {
            ("endif", Construct::If { otherwise, end }) => {
                otherwise.into_iter().for_each(|otherwise| self.branch(end, otherwise));
                end
            }
            ("endloop", Construct::Loop { header, latch, end }) => {
                self.branch(latch, latch);
                self.branch(header, end);
                return Some(());
            }
            ("endswitch", Construct::Switch { selector, position, cases, default, end }) => {
                let switch = encode(Op::Switch, &[vec![selector, default], cases].concat());
                self.out.code.splice(position..position, switch);
                end
            }
            _ => return None,
        };
        self.branch(end, end);
        Some(())
    }

    /// Leaves the block. What follows goes in one that nothing reaches.
    fn jump(&mut self, name: &str) -> Option<()> {
        let target = self.open.iter().rev().find_map(|construct| match (name, construct) {
            ("break", Construct::Loop { end, .. } | Construct::Switch { end, .. }) => Some(*end),
            ("continue", Construct::Loop { latch, .. }) => Some(*latch),
            _ => None,
        });
        match name {
            "ret" => {
                self.write_outputs();
                self.out.emit(Op::Return, &[]);
            }
            _ => self.out.emit(Op::Branch, &[target?]),
        }
        let [unreached] = self.labels();
        self.out.emit(Op::Label, &[unreached]);
        Some(())
    }
}
