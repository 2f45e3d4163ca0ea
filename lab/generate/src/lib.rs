//! Writes random WGSL programs that are valid, end, and are well defined.
