//! Findings and assumptions as lines for a terminal.

mod assumptions;
mod digest;
mod drawing;
mod layout;

pub use self::assumptions::assumptions_text;
pub use self::digest::{Detail, Digest, Lead};
pub use self::drawing::witness_summary;
pub use self::layout::{COLUMNS, command_text, list_text, paragraph, wrapped};
