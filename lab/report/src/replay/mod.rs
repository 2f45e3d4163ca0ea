//! What `check` says of a capture: its text, and its page.

mod causes;
mod page;
mod text;

pub use self::page::page;
pub use self::text::text;
