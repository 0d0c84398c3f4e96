//! The kernel compiler behind parlane's macros and build script. It has no stable interface.

pub mod manifest;
pub mod scalar;
pub mod signature;
