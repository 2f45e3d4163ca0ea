//! What hardening needs to know of WGSL: where a fence may go, and how one is declared.

mod code;
mod helpers;
mod resource;
mod sites;

pub use self::code::Code;
pub use self::helpers::Helpers;
pub use self::sites::sites;
