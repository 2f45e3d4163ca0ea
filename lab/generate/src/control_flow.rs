//! Branches, loops and jumps.

use crate::expressions::bare;
use crate::features::Feature;
use crate::generator::{Context, Generator, Kind};
use crate::types::{BOOL, I32, Type, U32};

/// The most passes that one loop makes.
const PASSES: usize = 4;
/// No loop starts where it could be reached more often than this.
const MOST_REPEATS: usize = 16;

impl Generator<'_> {
    /// Writes the inside of a block, which may end in a jump.
    pub fn block(&mut self, context: Context) {
        self.scope(Context { may_shadow: true, ..context }, Self::statements);
    }

    /// The same for one arm of a branch, which may also be empty or end in a jump.
    fn arm(&mut self, context: Context) {
        self.scope(Context { may_shadow: true, ..context }, |this| {
            let jump = this.random.chance(35).then(|| this.jump()).flatten();
            if this.random.chance(if jump.is_some() { 50 } else { 92 }) {
                this.statements();
            }
            // The jump was chosen first, so it may name nothing that the statements declare.
            if let Some(jump) = jump {
                this.line(jump);
            }
        });
    }

    /// A boolean to branch on.
    pub fn condition(&mut self) -> String {
        if let Some(number) = self.shared_number() {
            return format!("({number} > {}u)", self.random.below(9));
        }
        let depth = self.random.between(1, 2);
        if self.random.chance(4) {
            self.constant_operand(&BOOL)
        } else {
            self.expression(&BOOL, depth)
        }
    }

    /// A statement that leaves the block, if any may.
    fn jump(&mut self) -> Option<String> {
        let Context { may_break, may_continue, may_return, may_discard, .. } = self.context;
        let jumps = [
            (may_break, Feature::Break, "break;"),
            (may_continue, Feature::Continue, "continue;"),
            (may_return, Feature::Return, self.body.exit.as_str()),
            (may_discard, Feature::Discard, "discard;"),
        ];
        let allowed = jumps.into_iter().filter(|(may, feature, _)| *may && self.has(*feature));
        self.random.any(allowed).map(|(.., jump)| jump.to_owned())
    }

    /// Writes a jump with a condition, and says whether one was allowed.
    pub fn conditional_jump(&mut self) -> bool {
        let Some(mut jump) = self.jump() else { return false };
        if let Some(ty) = self.body.result.clone().filter(|_| jump == self.body.exit) {
            jump = format!("return {};", bare(&self.value(&ty, 1)));
        }
        let condition = self.condition();
        self.line(format!("if {} {{ {jump} }}", bare(&condition)));
        true
    }

    /// Writes an `if`, with any number of `else if`.
    pub fn if_statement(&mut self) {
        let mut keyword = "if";
        while keyword == "if" || self.has_room() && self.random.chance(20) {
            let condition = self.condition();
            self.line(format!("{keyword} {} {{", bare(&condition)));
            self.arm(self.context);
            keyword = "} else if";
        }
        if self.random.chance(40) {
            self.line("} else {");
            self.arm(self.context);
        }
        self.line("}");
    }

    /// Writes a `switch`, whose `default` may be anywhere, and share a clause with other selectors.
    pub fn switch(&mut self) {
        let (selector, values) = match self.sometimes(Feature::Signed, 40) {
            true => (format!("({} & 3) - 1", self.expression(&I32, 1)), "-1 0 1i 1+1 -2147483648"),
            false => (format!("{} % 5u", self.expression(&U32, 1)), "0u 1 2u 1u+2u 0xffffffff"),
        };
        let mut values: Vec<_> = values.split(' ').filter(|_| self.random.chance(55)).collect();
        values.push("default");
        self.random.shuffle(&mut values);
        let is_in_loop = self.context.repeats > 1;
        let may_return =
            self.context.may_return && (!is_in_loop || self.has(Feature::ReturnFromSwitchInLoop));
        self.line(format!("switch {selector} {{"));
        self.scope(Context { may_break: true, may_return, ..self.context }, |this| {
            while !values.is_empty() {
                let count = this.random.between(1, values.len().min(3));
                let selectors = values.split_off(values.len() - count).join(", ");
                let keyword = if selectors == "default" { "" } else { "case " };
                this.line(format!("{keyword}{selectors}: {{"));
                this.arm(this.context);
                this.line("}");
            }
        });
        self.line("}");
    }

    /// Writes a loop of any kind, and says whether one was allowed.
    pub fn loop_statement(&mut self) -> bool {
        let kind = self.random.pick(&[Feature::For, Feature::While, Feature::Loop]);
        if !self.has(kind) || self.context.repeats > MOST_REPEATS {
            return false;
        }
        let repeats = self.context.repeats * PASSES;
        self.body.passes += repeats;
        let inside = Context { may_break: true, may_continue: true, repeats, ..self.context };
        let counter = self.fresh_name("n");
        let limit = match self.open_count() {
            Some(count) => count,
            None if self.random.chance(35) => format!("{}u", self.random.between(1, PASSES - 1)),
            None => {
                format!("({} % {PASSES}u)", self.within(inside, |this| this.expression(&U32, 1)))
            }
        };
        let first = self.variables.len();
        match kind {
            Feature::For => self.for_loop(&counter, &limit, inside),
            Feature::While => self.while_loop(&counter, &limit, inside),
            _ => self.plain_loop(&counter, &limit, inside),
        }
        self.variables.truncate(first);
        self.line("}");
        true
    }

    fn declare_counter(&mut self, name: &str, ty: &Type) {
        let counter = self.declare_fixed(name, ty, Kind::Value);
        self.variables[counter.root].is_counter = true;
    }

    /// A test of a counter, which sometimes has a second condition joined to it.
    fn joined(&mut self, test: String, operator: &str, inside: Context) -> String {
        if self.random.chance(75) {
            return test;
        }
        format!("({test}) {operator} {}", self.within(inside, Self::condition))
    }

    fn for_loop(&mut self, i: &str, limit: &str, inside: Context) {
        let is_signed = self.sometimes(Feature::Signed, 30);
        self.declare_counter(i, if is_signed { &I32 } else { &U32 });
        let (start, test, step) = match is_signed {
            true => {
                (format!("i32({limit})"), format!("{i} >= 0"), self.random.pick(&["--", " -= 2"]))
            }
            false => {
                ("0u".to_owned(), format!("{i} < {limit}"), self.random.pick(&["++", " += 1u"]))
            }
        };
        let test = self.joined(test, "&&", inside);
        if self.random.chance(85) {
            self.line(format!("for (var {i} = {start}; {test}; {i}{step}) {{"));
        } else {
            self.line(format!("for (var {i} = {start}; ; {i}{step}) {{"));
            self.line(format!("    if !({test}) {{ break; }}"));
        }
        self.loop_body(inside);
    }

    fn while_loop(&mut self, i: &str, limit: &str, inside: Context) {
        self.line(format!("var {i} = 0u;"));
        self.declare_counter(i, &U32);
        let test = self.joined(format!("{i} < {limit}"), "&&", inside);
        self.line(format!("while {test} {{"));
        if self.has(Feature::LateSteps) {
            self.block(Context { may_continue: false, ..inside });
            return self.line(format!("    {i}++;"));
        }
        self.line(format!("    {i}++;"));
        self.loop_body(inside);
    }

    fn loop_body(&mut self, inside: Context) {
        if self.random.chance(15) { self.arm(inside) } else { self.block(inside) }
    }

    fn plain_loop(&mut self, i: &str, limit: &str, inside: Context) {
        self.line(format!("var {i} = 0u;"));
        self.declare_counter(i, &U32);
        let mut test = Some(self.joined(format!("{i} >= {limit}"), "||", inside));
        self.line("loop {");
        // The body's names reach into `continuing`, so they must not hide any that it uses.
        self.scope(Context { may_shadow: false, ..inside }, |this| {
            if let Some(test) = test.take_if(|_| this.random.chance(40)) {
                this.line(format!("if {test} {{ break; }}"));
            } else if this.has(Feature::LateBreak) {
                let name = this.fresh_name("v");
                let early = test.replace(name.clone()).unwrap_or_default();
                this.line(format!("let {name} = {early};"));
            }
            // `continuing` may use only what is declared before the first `continue`.
            if this.sometimes(Feature::Locals, 30) {
                this.local_variable(&U32);
            }
            let shared = this.variables.len();
            this.statements();
            this.variables.truncate(shared);
            this.continuing(i, test);
        });
    }

    fn continuing(&mut self, i: &str, test: Option<String>) {
        let (may_break, may_continue, may_return, may_discard) = Default::default();
        let body_start = self.context.scope_start;
        self.line("continuing {");
        self.scope(
            Context { may_break, may_continue, may_return, may_discard, ..self.context },
            |this| {
                this.line(format!("{i} += 1u;"));
                if this.random.chance(40) {
                    this.statements();
                }
                if let Some(shared) =
                    this.variables[..this.context.scope_start].get(body_start).cloned()
                {
                    this.absorb((shared.text, shared.ty), body_start);
                }
                if let Some(test) = test {
                    this.line(format!("break if {test};"));
                }
            },
        );
        self.line("}");
    }
}
