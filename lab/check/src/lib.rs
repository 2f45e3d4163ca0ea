//! Makes inputs for any shader, and judges its outputs by what the language allows.
