//! Times each command on small and large inputs, beside its peer where it has one.
//!
//! `cargo bench --workspace --bench peers [-- SECTION...]`. docs/speed.md lists the tools it needs.

#![expect(
    clippy::unwrap_used,
    clippy::panic,
    clippy::print_stdout,
    reason = "a benchmark prints, and stops at a fault"
)]

#[path = "../../tests/engines/scenes.rs"]
mod scenes;
#[path = "../../tests/support/mod.rs"]
pub mod support;

mod automation;
mod check;
mod commands;
mod engines;
mod evaluator;
mod javascript;
mod prediction;
mod replay;
mod scaling;
mod timing;

fn main() {
    let sections: [(&str, fn()); 12] = [
        ("snapshots", commands::snapshots),
        ("strict", evaluator::against_node),
        ("rerun", commands::rerun),
        ("start-up", commands::start_up),
        ("commands", commands::the_rest),
        ("engines", engines::audit_and_cost),
        ("prediction", prediction::against_fxc),
        ("automation", automation::every_command),
        ("generate", check::generate),
        ("reduce", check::reduce),
        ("replay", replay::address_to_verdict),
        ("scaling", scaling::tenfold),
    ];
    let named: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, section) in sections {
        if named.is_empty() || named.iter().any(|word| word == name) {
            println!("\n## {name}");
            section();
        }
    }
}
