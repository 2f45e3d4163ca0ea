//! Tests of the compiler driver, and of running FXC's listings.

mod driver;
mod listing;
