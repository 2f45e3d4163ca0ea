//! Supervises child processes, so that a hang or a crash costs one answer.
//!
//! Every child belongs to a [`Scratch`], which ends it, with its own children and its temporary
//! folder, however the lab ends. [`Scratch::run`] runs a program to its end. A [`Service`] stays
//! alive and answers requests. A [`Pool`] lends services to threads, and replaces those that fail.

mod child;
mod pool;
mod run;
mod scratch;
mod service;

pub use pool::Pool;
pub use run::banner;
pub use scratch::Scratch;
pub use service::Service;
