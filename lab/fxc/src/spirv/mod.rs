//! Writes the SPIR-V that FXC's listings and DXC's are both translated to.

mod images;
mod numbers;
mod variables;

pub use self::images::{Image, ImageOptions};
pub use self::variables::Role;
pub use crate::listing::writer::{Type, Value, Writer, encode};
