//! Writes the SPIR-V that FXC's listings and DXC's are both translated to.

mod images;
mod numbers;
mod variables;
mod writer;

pub use self::images::{Image, ImageOptions};
pub use self::variables::Role;
pub use self::writer::{Type, Value, Writer, encode};
