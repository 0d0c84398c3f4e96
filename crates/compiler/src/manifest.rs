//! What the build script compiled, for the macros to link.
//!
//! The build script runs before macros expand. It leaves a manifest in its output folder and names
//! it in an environment variable. The manifest lasts for one build, so its format is free to change.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fmt, fs};

/// The variable that holds the manifest's path.
pub const VARIABLE: &str = "PARLANE_ISPC_MANIFEST";

/// An instruction set that ISPC code is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Isa {
    Sse4,
    Avx2,
    Avx512,
}

impl Isa {
    /// Every one of them.
    pub const ALL: [Self; 3] = [Self::Sse4, Self::Avx2, Self::Avx512];

    /// The name in symbols and files.
    pub fn name(self) -> &'static str {
        ["sse4", "avx2", "avx512"][self as usize]
    }
}

/// A parameter of a hand-written ISPC function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForeignParam {
    /// Whether it is a pointer to `ty`.
    pub pointer: bool,
    /// The type, with no spaces: a primitive's name, `[T;N]`, or `(T,U,)` for a struct.
    pub ty: String,
}

/// The ISPC code of one package.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    /// The package's name and version.
    pub package: String,
    /// Starts every symbol and library name, and is unique to the package.
    pub prefix: String,
    /// The exports of the hand-written files, with their parameters.
    pub foreign: BTreeMap<String, Vec<ForeignParam>>,
    /// The keys of the generated kernels.
    pub generated: BTreeSet<String>,
}

impl Manifest {
    /// The package that cargo is building.
    pub fn current_package() -> String {
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| env::var(name).unwrap_or_default()).join("@")
    }

    /// The manifest of the package that is being compiled, if its build script wrote one.
    pub fn load() -> Option<Self> {
        let manifest = Self::parse(&fs::read_to_string(env::var_os(VARIABLE)?).ok()?)?;
        // Cargo passes the variable on to tests, and so to any build that they start.
        (manifest.package == Self::current_package()).then_some(manifest)
    }

    /// The symbol of a function's build for one instruction set.
    pub fn symbol(&self, isa: Isa, name: &str) -> String {
        format!("{}_{}_{name}", self.prefix, isa.name())
    }

    /// The library of the hand-written files' build for one instruction set.
    pub fn foreign_library(&self, isa: Isa) -> String {
        format!("{}_{}", self.prefix, isa.name())
    }

    /// The library of the generated kernels.
    pub fn generated_library(&self) -> String {
        format!("{}_generated", self.prefix)
    }

    fn parse(text: &str) -> Option<Self> {
        let mut manifest = Self::default();
        for line in text.lines() {
            let mut words = line.split(' ').map(str::to_owned);
            match (words.next()?.as_str(), words.next()?) {
                ("package", name) => manifest.package = name,
                ("prefix", prefix) => manifest.prefix = prefix,
                ("generated", key) => _ = manifest.generated.insert(key),
                ("foreign", name) => {
                    let param = |word: String| ForeignParam {
                        pointer: word.starts_with('*'),
                        ty: word.trim_start_matches('*').into(),
                    };
                    manifest.foreign.insert(name, words.map(param).collect());
                }
                _ => return None,
            }
        }
        Some(manifest)
    }
}

impl fmt::Display for ForeignParam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.pointer { "*" } else { "" }, self.ty)
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "package {}\nprefix {}", self.package, self.prefix)?;
        self.generated.iter().try_for_each(|key| writeln!(f, "generated {key}"))?;
        for (name, params) in &self.foreign {
            write!(f, "foreign {name}")?;
            params.iter().try_for_each(|param| write!(f, " {param}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
