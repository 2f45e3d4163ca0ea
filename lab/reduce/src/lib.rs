//! Shrinks a shader for as long as it still shows a fault.
