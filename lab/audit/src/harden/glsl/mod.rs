//! What hardening needs to know of GLSL: where a fence may go, and how one is declared.

mod helpers;
mod sites;

pub use self::helpers::Helpers;
pub use self::sites::sites;
