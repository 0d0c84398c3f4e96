//! Compiles the ISPC code of a crate that uses [parlane](https://docs.rs/parlane).
//!
//! Add this crate as a build dependency, and call it from `build.rs`:
//!
//! ```no_run
//! parlane_build::compile();
//! ```

mod bindings;
mod foreign;
mod generated;
mod scan;
mod tool;

use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use parlane_compiler::manifest::{self, Manifest};
use xxhash_rust::xxh3::xxh3_64;

use crate::tool::Ispc;

/// Compiles the crate's kernels and its `ispc/*.ispc` for SSE4, AVX2 and AVX-512.
///
/// It finds `#[kernels]` modules and the closures in `vectorized!` in every Rust file of the package.
///
/// It does nothing while parlane's `ispc` feature is off, or if the target is not x86-64. On an
/// error it prints the cause and ends the build script.
pub fn compile() {
    // Without any such line cargo would run the script again after every edit.
    println!("cargo::rerun-if-changed=build.rs");
    // A feature of parlane does not reach a build dependency, but what its build script prints does.
    if let Some(include) = env::var_os("DEP_PARLANE_INCLUDE") {
        run(Path::new(&include), true);
    } else {
        // Cargo passes the variable on to programs that it runs, and so to any build that they start.
        println!("cargo::rustc-env={}=", manifest::VARIABLE);
    }
}

/// As [`compile`], for parlane's own build script.
#[doc(hidden)]
pub fn compile_parlane(include: &Path, whole_checkout: bool) {
    run(include, whole_checkout);
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0}")]
    Message(String),
    #[error("{0}: {1}")]
    File(PathBuf, io::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// Names the file in an I/O error.
fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::File(path.to_owned(), error)
}

fn cargo_variable(name: &str) -> Result<String> {
    env::var(name)
        .map_err(|error| Error::Message(format!("{name}: {error}; call parlane_build from a build script")))
}

/// What the steps of a build share.
struct Context {
    ispc: Ispc,
    /// The package's folder.
    root: PathBuf,
    out: PathBuf,
    /// The folder of `parlane.isph`.
    include: PathBuf,
}

fn run(include: &Path, everything: bool) {
    if let Err(error) = build(include, everything) {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
        process::exit(1);
    }
}

fn build(include: &Path, everything: bool) -> Result<()> {
    if cargo_variable("CARGO_CFG_TARGET_ARCH")? != "x86_64" {
        return Ok(());
    }
    let root = PathBuf::from(cargo_variable("CARGO_MANIFEST_DIR")?);
    let context = Context {
        ispc: Ispc::find()?,
        root,
        out: cargo_variable("OUT_DIR")?.into(),
        include: include.to_owned(),
    };
    let package = Manifest::current_package();
    // Cargo lets one program hold two packages of the same name and version, from different places.
    let unique = xxh3_64(format!("{package} {}", context.root.display()).as_bytes());
    let mut manifest = Manifest { package, prefix: format!("pl{unique:016x}"), ..Manifest::default() };
    let mut files = Vec::new();
    if everything {
        foreign::compile(&context, &mut manifest)?;
        scan::files(&context.root, &mut files)?;
        scan::watch(&context.root, &files);
    } else {
        files.push(context.root.join("kernels/ops.rs"));
        println!("cargo::rerun-if-changed={}", files[0].display());
    }
    generated::compile(&context, &files, &mut manifest)?;
    let path = context.out.join("parlane.manifest");
    fs::write(&path, manifest.to_string()).map_err(at(&path))?;
    // The macros name the libraries. A `rustc-link-lib` line would reach only the crate's library,
    // and not a test or example that has kernels of its own.
    println!("cargo::rustc-link-search=native={}", context.out.display());
    println!("cargo::rustc-env={}={}", manifest::VARIABLE, path.display());
    println!("cargo::rustc-env=PARLANE_ISPC_VERSION={}.{}", context.ispc.version.0, context.ispc.version.1);
    Ok(())
}
