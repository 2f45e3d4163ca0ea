//! What Metal's front end puts in LLVM IR and a C++ front end does not. Nothing here optimises.

const FLOAT_OPERATIONS: [&str; 9] =
    ["fadd", "fsub", "fmul", "fdiv", "fneg", "fcmp", "call", "select", "phi"];

/// A line such as `%5 = shl i32 %3, %4`.
struct Instruction<'a> {
    result: &'a str,
    opcode: &'a str,
    rest: &'a str,
}

impl<'a> Instruction<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (result, operation) = line.strip_prefix("  %")?.split_once(" = ")?;
        let (opcode, rest) = operation.split_once(' ')?;
        Some(Self { result, opcode, rest })
    }

    /// MSL takes a shift count modulo the width, where C++ leaves a large one undefined.
    fn with_masked_count(&self) -> Option<String> {
        let Self { result, opcode: opcode @ ("shl" | "lshr" | "ashr"), rest } = *self else {
            return None;
        };
        let (value, count) = rest.split_once(", ")?;
        let width: u32 = value.split(' ').find_map(|word| word.strip_prefix('i')?.parse().ok())?;
        let mask = format!("%count.{result} = and i{width} {count}, {}", width - 1);
        Some(format!("  {mask}\n  %{result} = {opcode} {value}, %count.{result}"))
    }

    fn with_flags(&self, flags: &str) -> Option<String> {
        let Self { result, opcode, rest } = *self;
        // The type comes after a select's condition, a comparison's predicate, and the attributes
        // that newer LLVMs put on a call's result, as in `call noundef float @llvm.fma.f32(`.
        let typed = match opcode {
            "select" => rest.split_once(", ")?.1,
            "fcmp" => rest.split_once(' ')?.1,
            "call" => rest.split_once(" @")?.0.rsplit(' ').next()?,
            _ => rest,
        };
        let is_float = matches!(typed.split(' ').next(), Some("float" | "half"));
        (FLOAT_OPERATIONS.contains(&opcode) && is_float)
            .then(|| format!("  %{result} = {opcode} {flags} {rest}"))
    }
}

fn rewrite(ir: &str, change: impl Fn(&Instruction) -> Option<String>) -> String {
    let mut changed = String::with_capacity(ir.len() * 5 / 4);
    for line in ir.lines() {
        changed += Instruction::parse(line).and_then(|old| change(&old)).as_deref().unwrap_or(line);
        changed.push('\n');
    }
    changed
}

/// Turns clang's output for SPIR into IR for no target in particular, with MSL's shifts.
pub(crate) fn as_metal(ir: &str) -> String {
    let neutral = ir.replace("target triple = \"spir64\"", "").replace(" spir_func ", " ");
    rewrite(&neutral, |instruction| instruction.with_masked_count())
}

/// Puts a math mode's flags on every `float` and `half` instruction, as clang's options would.
pub(crate) fn with_flags(ir: &str, flags: &str) -> String {
    rewrite(ir, |instruction| instruction.with_flags(flags))
}
