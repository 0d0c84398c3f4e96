//! The paths that a kernel can take.

use std::{fmt, str::FromStr};

use crate::{Error, Result};

/// The code that a launch runs.
///
/// It prints as, and parses from, the name that `PARLANE_CPU` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// `scalar`: one item at a time. Closures take this path.
    Scalar,
    /// `wide`: the `wide:` body of a foreign kernel.
    Wide,
    /// `rust-portable`: generated Rust for any CPU.
    RustPortable,
    /// `rust-avx2`: generated Rust for AVX2.
    RustAvx2,
    /// `rust-avx512`: generated Rust for AVX-512.
    RustAvx512,
    /// `ispc-sse4`: ISPC for SSE4.2.
    IspcSse4,
    /// `ispc-avx2`: ISPC for AVX2.
    IspcAvx2,
    /// `ispc-avx512`: ISPC for AVX-512.
    IspcAvx512,
    /// `cuda`: a CUDA kernel.
    Cuda,
    /// `none`: the kernel cannot run on that device. Launching it gives the reason.
    None,
}

impl Backend {
    /// The CPU paths, most preferred first.
    pub(crate) const CPU: [Self; 8] = [
        Self::IspcAvx512,
        Self::IspcAvx2,
        Self::RustAvx512,
        Self::RustAvx2,
        Self::IspcSse4,
        Self::RustPortable,
        Self::Wide,
        Self::Scalar,
    ];

    /// The CPU paths that this build can run on this CPU, most preferred first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::CPU.into_iter().filter(|path| path.is_available())
    }

    /// The path's name, as it prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Wide => "wide",
            Self::RustPortable => "rust-portable",
            Self::RustAvx2 => "rust-avx2",
            Self::RustAvx512 => "rust-avx512",
            Self::IspcSse4 => "ispc-sse4",
            Self::IspcAvx2 => "ispc-avx2",
            Self::IspcAvx512 => "ispc-avx512",
            Self::Cuda => "cuda",
            Self::None => "none",
        }
    }

    pub(crate) fn is_ispc(self) -> bool {
        matches!(self, Self::IspcSse4 | Self::IspcAvx2 | Self::IspcAvx512)
    }

    #[inline]
    pub(crate) fn is_available(self) -> bool {
        crate::cpu::supports(self) && (cfg!(feature = "ispc") || !self.is_ispc())
    }

    /// Refuses a path that a CPU launch cannot be forced onto.
    pub(crate) fn require(self) -> Result<Self> {
        if !Self::CPU.contains(&self) {
            Err(Error::unknown_backend(self.name()))
        } else if self.is_available() {
            Ok(self)
        } else if crate::cpu::supports(self) {
            Err(Error::Setting(format!("the path {self} needs parlane's `ispc` feature")))
        } else {
            Err(Error::Setting(format!("this CPU lacks the instructions for the path {self}")))
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        (Self::CPU.into_iter().chain([Self::Cuda, Self::None]))
            .find(|path| path.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| Error::unknown_backend(text))
    }
}
