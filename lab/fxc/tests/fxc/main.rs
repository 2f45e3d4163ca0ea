//! Tests of the compiler driver, and of running FXC's listings.

#![cfg(test)]

mod driver;
mod listing;
mod stages;
