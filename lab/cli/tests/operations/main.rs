//! The library beyond its five basic operations, and the probes of it.
#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod contract;
mod extremes;
mod function_edges;
mod function_probes;
mod loops;
mod planted;

/// Selects every trial of these functions.
const PROBES: &str = "--probe scalar --probe range --probe extreme --probe vector --probe helper";
