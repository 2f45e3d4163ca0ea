//! Rebuilds a function's `if`s, `switch`es and loops from its blocks.

use rspirv::dr::{self, Block, Instruction, Operand as Word};
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{
    Action, Case, Function, If, Jump, Loop, Operand, Parameter, Place, Space, Statement, Switch,
    Variable,
};
use super::read::Reader;
use super::value::Value;
use crate::spirv::{id_at, ids};

/// Deeper code is not read, so that the stack cannot overflow.
const DEEPEST: usize = 150;

/// The labels that end the statements being read.
#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    /// Where they end with no jump.
    end: u32,
    /// The other cases of the switch, if they are a case.
    cases: &'a [u32],
    leave_loop: u32,
    continue_loop: u32,
    leave_switch: u32,
    depth: usize,
}

/// How a list of statements ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// On every path, in a jump.
    Jumps,
    /// It goes on to this label, or to 0 at the end of a function.
    Reaches(u32),
    /// In a `discard` with nothing after it. FXC does not take that for a jump.
    Discards,
}

/// What has been read so far, to tell what a construct holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub derivatives: usize,
    pub derivative_loops: usize,
    /// Returns and discards.
    exits: usize,
    /// The jumps of the innermost loop.
    jumps: usize,
    last_discard: Option<Place>,
    /// The last `continue` of the innermost loop.
    last_continue: Option<Place>,
}

pub(super) struct FunctionReader<'a> {
    pub module: &'a Reader<'a>,
    /// The blocks that have yet to be read.
    blocks: FxHashMap<u32, &'a Block>,
    registers: FxHashMap<u32, u32>,
    /// For each block, the variables that stand for phis, and the values that it gives them.
    phis: FxHashMap<u32, Vec<(u32, u32)>>,
    /// The ids of the 64-bit bound that naga gives a loop, and of what is computed from it.
    pub loop_bounds: FxHashSet<u32>,
    pub function: Function,
    pub place: Place,
    pub seen: Seen,
    returns_value: bool,
}

impl<'a> FunctionReader<'a> {
    pub fn read(module: &'a Reader<'a>, source: &'a dr::Function, returns_value: bool) -> Function {
        let labelled = |block: &'a Block| (block.label_id().unwrap_or_default(), block);
        let name = module.facts.name(source.def_id().unwrap_or_default());
        let mut reader = Self {
            module,
            blocks: source.blocks.iter().map(labelled).collect(),
            registers: FxHashMap::default(),
            phis: FxHashMap::default(),
            loop_bounds: FxHashSet::default(),
            function: Function { name, ..Function::default() },
            place: Place { function: module.program.functions.len() as u32, line: 0, column: 0 },
            seen: Seen::default(),
            returns_value,
        };
        reader.function.start = reader.place;
        for id in source.parameters.iter().filter_map(|parameter| parameter.result_id) {
            reader.register(id);
            let is_pointer = module.facts.storage(id).is_some();
            reader
                .function
                .parameters
                .push(Parameter { is_pointer, is_float: module.facts.is_float(id) });
        }
        source
            .all_inst_iter()
            .filter(|it| it.class.opcode == Op::Phi)
            .for_each(|phi| reader.phi(phi));
        let first = source.blocks.first().and_then(Block::label_id).unwrap_or_default();
        let (body, ending) = reader.statements(first, Targets::default());
        let is_open = returns_value && ending != Ending::Jumps;
        Function {
            body,
            registers: reader.registers.len(),
            open_end: reader.seen.last_discard.filter(|_| is_open),
            has_derivative: reader.seen.derivatives > 0,
            has_derivative_loop: reader.seen.derivative_loops > 0,
            ..reader.function
        }
    }

    pub fn register(&mut self, id: u32) -> usize {
        let next = self.registers.len() as u32;
        *self.registers.entry(id).or_insert(next) as usize
    }

    pub fn operand(&mut self, id: u32) -> Operand {
        match self.module.constants.get(&id) {
            Some(index) => Operand::Constant(*index),
            None => Operand::Register(self.register(id) as u32),
        }
    }

    /// A phi becomes a variable, whose id is the complement of the phi's.
    fn phi(&mut self, phi: &Instruction) {
        let variable = !phi.result_id.unwrap_or_default();
        let register = self.register(variable);
        let local = Variable { space: Space::Registers, initial: Value::ZERO, size: 1 };
        self.function.locals.push((register, local));
        for [value, block] in Vec::from_iter(ids(phi)).as_chunks().0 {
            self.phis.entry(*block).or_default().push((variable, *value));
        }
    }

    pub fn push(&self, statements: &mut Vec<Statement>, action: Action) {
        statements.push(Statement { place: self.place, action });
    }

    fn statements(&mut self, mut label: u32, targets: Targets) -> (Vec<Statement>, Ending) {
        let mut statements = Vec::new();
        if targets.depth > DEEPEST {
            self.push(&mut statements, Action::TooDeep);
            return (statements, Ending::Jumps);
        }
        loop {
            if label == targets.end || targets.cases.contains(&label) {
                return (statements, Ending::Reaches(label));
            }
            let ending = match (Self::jump_to(label, targets), self.blocks.remove(&label)) {
                (Some(jump), block) => {
                    self.blocks.extend(block.map(|block| (label, block)));
                    self.jump(&mut statements, jump, None)
                }
                (None, Some(block)) => self.block(block, targets, &mut statements),
                (None, None) => Ending::Reaches(0),
            };
            match ending {
                Ending::Reaches(next) if next != 0 => label = next,
                _ => return (statements, ending),
            }
        }
    }

    fn jump_to(label: u32, targets: Targets) -> Option<Jump> {
        let jumps = [
            (targets.leave_loop, Jump::Break),
            (targets.continue_loop, Jump::Continue),
            (targets.leave_switch, Jump::LeaveSwitch),
        ];
        jumps.into_iter().find(|(target, _)| *target == label).map(|(_, jump)| jump)
    }

    fn jump(&mut self, into: &mut Vec<Statement>, jump: Jump, value: Option<Operand>) -> Ending {
        self.seen.exits += usize::from(jump == Jump::Return);
        self.seen.jumps += usize::from(matches!(jump, Jump::Break | Jump::Continue));
        if jump == Jump::Continue {
            self.seen.last_continue = Some(self.place);
        }
        self.push(into, Action::Jump(jump, value));
        Ending::Jumps
    }

    /// Reads a block, with the construct that it heads.
    fn block(&mut self, block: &Block, targets: Targets, into: &mut Vec<Statement>) -> Ending {
        block.instructions.iter().for_each(|instruction| self.instruction(instruction, into));
        for (variable, value) in
            block.label_id().and_then(|id| self.phis.remove(&id)).unwrap_or_default()
        {
            let store = Action::Store(self.operand(variable), self.operand(value));
            self.push(into, store);
        }
        let mut ending = block.instructions.iter().rev().filter(|it| it.class.opcode != Op::Line);
        let (Some(last), merge) = (ending.next(), ending.next()) else { return Ending::Jumps };
        let merge = merge.map(|merge| (merge.class.opcode, id_at(merge, 0), id_at(merge, 1)));
        let operands: Vec<u32> = ids(last).collect();
        let inner = |end| Targets { end, cases: &[], depth: targets.depth + 1, ..targets };
        match (last.class.opcode, &operands[..], merge) {
            (Op::Branch, &[first], Some((Op::LoopMerge, Some(end), Some(again)))) => {
                let header = block.label_id().unwrap_or_default();
                let targets = Targets {
                    leave_loop: end,
                    continue_loop: again,
                    leave_switch: 0,
                    ..inner(again)
                };
                self.read_loop([header, first], targets, into);
                Ending::Reaches(end)
            }
            (Op::Branch, &[next], _) => Ending::Reaches(next),
            (Op::BranchConditional, &[test, _, next], _) if self.loop_bounds.contains(&test) => {
                Ending::Reaches(next)
            }
            (Op::BranchConditional, &[test, yes, no], Some((Op::SelectionMerge, Some(end), _))) => {
                self.read_if(test, [yes, no], false, inner(end), into)
            }
            // The test in a loop's heading, which is no jump in the source.
            (Op::BranchConditional, &[test, yes, no], _) => {
                let jumps = self.seen.jumps;
                let next = if yes == targets.leave_loop { no } else { yes };
                let ending = self.read_if(test, [yes, no], true, inner(next), into);
                self.seen.jumps = jumps;
                ending
            }
            (Op::Switch, _, Some((Op::SelectionMerge, Some(end), _))) => {
                self.read_switch(last, Targets { leave_switch: end, ..inner(end) }, into)
            }
            (Op::Return | Op::ReturnValue, value, _) => {
                // naga ends every function with a return, even one that HLSL does not get.
                let is_added = !block.instructions.iter().any(|it| it.class.opcode == Op::Line);
                if self.returns_value && is_added && targets.depth == 0 && self.place.line > 0 {
                    return Ending::Reaches(0);
                }
                let value = value.first().map(|id| self.operand(*id));
                self.jump(into, Jump::Return, value)
            }
            (Op::Kill | Op::TerminateInvocation, ..) => self.discard(targets, into),
            _ => Ending::Jumps,
        }
    }

    /// SPIR-V drops what follows a `discard` in its block, but FXC reads on, so this asks the source.
    fn discard(&mut self, targets: Targets, into: &mut Vec<Statement>) -> Ending {
        self.push(into, Action::Discard);
        self.seen.exits += 1;
        let lines = self.module.lines.get((self.place.line as usize).wrapping_sub(1)..);
        let Some([line, later @ ..]) = lines else { return Ending::Reaches(targets.end) };
        let line = line.get(self.place.column.saturating_sub(1) as usize..).unwrap_or(line);
        let code = [line].into_iter().chain(later.iter().copied());
        let code = code.flat_map(|line| line.split("//").next().unwrap_or_default().chars());
        let after = code.skip_while(|c| *c != ';').skip_while(|c| *c == ';' || c.is_whitespace());
        let next: String = after.take_while(|c| c.is_alphanumeric() || *c == '_').collect();
        match next.as_str() {
            "" | "case" | "default" | "else" => {
                self.seen.last_discard = Some(self.place);
                Ending::Discards
            }
            // In GLSL the next word may be outside a branch that has no braces.
            _ if !self.is_in_braces() => Ending::Reaches(targets.end),
            "return" => self.jump(into, Jump::Return, None),
            "break" if targets.leave_switch != 0 => self.jump(into, Jump::LeaveSwitch, None),
            "break" if targets.leave_loop != 0 => self.jump(into, Jump::Break, None),
            _ if targets.depth == 0 => Ending::Jumps,
            _ => Ending::Reaches(targets.end),
        }
    }

    /// Whether the statement here is one of a list, and not the whole arm of a branch.
    fn is_in_braces(&self) -> bool {
        let lines = self.module.lines.iter().take(self.place.line as usize).rev().enumerate();
        let column = self.place.column.saturating_sub(1) as usize;
        let before =
            lines.map(|(back, line)| if back == 0 { line.get(..column) } else { Some(*line) });
        let code =
            before.flatten().filter_map(|line| line.split("//").next()?.trim().chars().next_back());
        code.take(1).all(|last| "{};:".contains(last))
    }

    fn read_if(
        &mut self,
        test: u32,
        arms: [u32; 2],
        is_loop_test: bool,
        targets: Targets,
        into: &mut Vec<Statement>,
    ) -> Ending {
        let (place, condition, before) = (self.place, self.operand(test), self.seen);
        let [(yes, first), (no, second)] = arms.map(|label| self.statements(label, targets));
        let has_derivative_loop = self.seen.derivative_loops > before.derivative_loops;
        let action =
            Action::If(If { condition, arms: [yes, no], is_loop_test, has_derivative_loop });
        into.push(Statement { place, action });
        if [first, second] == [Ending::Jumps; 2] { first } else { Ending::Reaches(targets.end) }
    }

    fn read_loop(
        &mut self,
        [header, first]: [u32; 2],
        targets: Targets,
        into: &mut Vec<Statement>,
    ) {
        let (place, before) = (self.place, self.seen);
        let (body, _) = self.statements(first, targets);
        let ending = Targets { end: header, continue_loop: 0, ..targets };
        let (continuing, _) = self.statements(targets.continue_loop, ending);
        let has_derivative = self.seen.derivatives > before.derivatives;
        let has_jump = self.seen.jumps > before.jumps || self.seen.exits > before.exits;
        self.seen.derivative_loops += usize::from(has_derivative);
        (self.seen.jumps, self.seen.last_continue) = (before.jumps, before.last_continue);
        let action = Action::Loop(Loop { body, continuing, has_derivative, has_jump });
        into.push(Statement { place, action });
    }

    fn read_switch(
        &mut self,
        switch: &Instruction,
        targets: Targets,
        into: &mut Vec<Statement>,
    ) -> Ending {
        let (place, selector) = (self.place, self.operand(id_at(switch, 0).unwrap_or_default()));
        let mut labels = Vec::from_iter(id_at(switch, 1));
        let mut cases = vec![Case::default()];
        let mut indices = FxHashMap::from_iter(labels.iter().map(|label| (*label, 0)));
        for pair in switch.operands.get(2..).unwrap_or_default().chunks(2) {
            let &[Word::LiteralBit32(value), Word::IdRef(label)] = pair else { continue };
            let index = *indices.entry(label).or_insert_with(|| {
                labels.push(label);
                cases.push(Case::default());
                cases.len() - 1
            });
            cases[index].values.push(value);
        }
        let outer_continue = self.seen.last_continue.take();
        let (mut open_case, mut goes_on) = (None, false);
        for (index, case) in cases.iter_mut().enumerate() {
            let Some(label) = labels.get(index).copied() else { continue };
            let others = [&labels[..index], &labels[index + 1..]].concat();
            let (body, ending) = self.statements(label, Targets { cases: &others, ..targets });
            case.body = body;
            match ending {
                Ending::Reaches(next) if next != targets.end => {
                    case.next = indices.get(&next).copied()
                }
                Ending::Discards => open_case = self.seen.last_discard,
                _ => {}
            }
            goes_on |= ending != Ending::Jumps || leaves_switch(&case.body);
        }
        let continues = self.seen.last_continue;
        self.seen.last_continue = continues.or(outer_continue);
        let action = Action::Switch(Switch { selector, cases, open_case, continues });
        into.push(Statement { place, action });
        if goes_on { Ending::Reaches(targets.end) } else { Ending::Jumps }
    }
}

fn leaves_switch(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match &statement.action {
        Action::Jump(jump, _) => *jump == Jump::LeaveSwitch,
        Action::If(branch) => branch.arms.iter().any(|arm| leaves_switch(arm)),
        _ => false,
    })
}
