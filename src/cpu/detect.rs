//! Which instruction sets this CPU has.

use std::sync::LazyLock;

use crate::Backend;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
enum Level {
    Baseline,
    Sse4,
    Avx2,
    Avx512,
}

/// Whether this CPU can run code for that path.
#[inline]
pub(crate) fn supports(path: Backend) -> bool {
    static LEVEL: LazyLock<Level> = LazyLock::new(detect);
    *LEVEL
        >= match path {
            Backend::IspcAvx512 | Backend::RustAvx512 => Level::Avx512,
            Backend::IspcAvx2 | Backend::RustAvx2 => Level::Avx2,
            Backend::IspcSse4 => Level::Sse4,
            _ => Level::Baseline,
        }
}

/// ISPC compiles for whole CPU models (Nehalem, Haswell and Skylake-X), so each level needs all
/// that its model has, and not just the vector instructions.
#[cfg(target_arch = "x86_64")]
fn detect() -> Level {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    if !has!("sse4.2" "popcnt") {
        Level::Baseline
    } else if !has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "movbe") {
        Level::Sse4
    } else if !has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl") {
        Level::Avx2
    } else {
        Level::Avx512
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> Level {
    Level::Baseline
}
