//! Writes random WGSL programs that are valid, end, and are well defined.

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// The program that a seed stands for. It is the same on every machine.
pub fn program(seed: u64) -> String {
    let mut random = Pcg64::seed_from_u64(seed);
    let body = block(&mut random, 2);
    format!(
        "fn test(x: u32, y: u32) -> vec2u {{\nvar a = x;\nvar b = y;\n{body}return vec2u(a, b);\n}}\n"
    )
}

fn pick(random: &mut Pcg64, choices: &[&'static str]) -> &'static str {
    choices[(random.next_u64() % choices.len() as u64) as usize]
}

fn expression(random: &mut Pcg64, depth: u32) -> String {
    if depth == 0 {
        return pick(random, &["a", "b", "x", "y"]).to_owned();
    }
    let operator = pick(random, &["+", "-", "*", "&", "|", "^"]);
    format!("({} {operator} {})", expression(random, depth - 1), expression(random, 0))
}

fn block(random: &mut Pcg64, depth: u32) -> String {
    let statement = |_| {
        let value = expression(random, 2);
        match random.next_u64() % if depth == 0 { 1 } else { 3 } {
            0 => format!("{} += {value};\n", pick(random, &["a", "b"])),
            1 => format!("if {value} < a {{\n{}}}\n", block(random, depth - 1)),
            _ => format!("for (var i = 0u; i < x % 4u; i++) {{\n{}}}\n", block(random, depth - 1)),
        }
    };
    (0..3).map(statement).collect()
}
