//! The recorded bits, costs and known failures.
//!
//! In memory each target has all of its own records. Only `cells.toml` holds them as differences
//! from the reference, and it is worked out afresh whenever it is written.

mod accept;
mod audit_record;
mod cells;
mod costs;
mod files;
mod folder;
mod known;
mod lock;
mod patterns;
mod record;
mod shader_record;
mod statistics;
mod store;
mod unchecked;

pub use self::accept::Acceptance;
pub(crate) use self::audit_record::AuditRecord;
pub use self::known::{Known, KnownCell};
pub(crate) use self::record::DRIFT_BITS;
pub use self::record::{Record, SubjectRecord};
pub(crate) use self::shader_record::ShaderRecord;
pub use self::store::Baseline;
pub use self::unchecked::{Declared, Unchecked};
