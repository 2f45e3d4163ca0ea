//! A shader as one list of scalar operations in static single assignment form.
//!
//! Calls are inlined, aggregates are split, and variables are values. Float arithmetic and
//! bitcasts stay as the module has them; only integer arithmetic on two constants is folded.
//!
//! There are no jumps. Each operation has a [`Scope`], whose condition says which lanes run it, and
//! [`Op::Merge`] picks a value where paths join. A loop is a scope that ends in [`Op::Repeat`] and
//! runs at least once; after it, its values are those of its last pass. Operands come before their
//! users, except for the `next` of [`Op::Carried`].

mod action;
mod arithmetic;
mod builder;
mod layout;
mod operation;
mod program;
mod scalar;
pub(crate) mod small;

pub(crate) use action::{Action, ImageAction, Level, Sampling, Sharing, Source, Update};
pub use arithmetic::{Binary, Transcendental, Unary, fused_multiply_add};
pub use builder::Builder;
pub(crate) use layout::Layout;
pub use operation::{
    Address, CompoundId, Extent, Input, Op, Opaque, Operation, Origin, ResourceId, ScopeId, SiteId,
    Value,
};
pub use program::{Frame, Program, Resource, ResourceClass, Scope, ScopeKind};
pub(crate) use program::{Interface, Site};
pub use scalar::Type;
