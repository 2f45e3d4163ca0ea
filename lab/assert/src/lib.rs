//! Assertions about WGSL shaders, for `cargo test`.
//!
//! ```
//! use fp64_lab_assert::{Budget, Shader};
//!
//! let shader = Shader::file("shaders/hardened.wgsl");
//! // No compiler's fast-math can change what this function returns.
//! shader.assert_proved("two_sum");
//! // It is quick to compile for Metal, Direct3D, Vulkan and OpenGL.
//! shader.assert_within(Budget::default());
//! ```
//!
//! Both run in the test's own process, and need no GPU, wgpu or C++. With the `runners` feature,
//! `Shader::call` also asserts that real compilers and devices agree on a function's result.
//!
//! Each `assert_` method panics with a report. Its `check_` twin returns that as a [`Failure`].

mod budget;
#[cfg(feature = "runners")]
mod call;
mod failure;
mod proof;
mod shader;
mod threads;

#[cfg(feature = "runners")]
pub use call::Call;
pub use failure::{Cause, Failure};
pub use fp64_lab_audit::{Audited, Rule, Verdict};
pub use fp64_lab_cost::{Budget, CostVerdict, Seconds, ShaderCost};
pub use fp64_lab_kernel::Backend;
pub use shader::Shader;

#[cfg(all(doctest, feature = "runners"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
