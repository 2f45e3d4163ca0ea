//! Whole entry points on the lockstep executor: the reference, and each route's compiled code.

#![cfg(test)]

mod compute;
mod drawing;
mod harness;
mod textures;
mod undefined;
