//! Compiles the hand-written files in `ispc/`.
//!
//! ISPC's own dispatcher cannot be overridden, so each instruction set gets a library of its own
//! and the runtime chooses. The preprocessor renames every global symbol, so that those libraries,
//! and those of other crates, can be linked together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, panic};

use ispc_compile::{Addressing, CPU, Config, OptimizationOpt, TargetISA, bindgen};
use object::{Object, ObjectSymbol};
use parlane_compiler::manifest::{Isa, Manifest};
use xxhash_rust::xxh3::Xxh3;

use crate::{Context, Error, Result, at, bindings, cargo_variable, tool};

/// The global names of all files.
#[derive(Default)]
struct Symbols {
    /// Those of variables and exported functions.
    plain: BTreeSet<String>,
    /// Those of all functions, which can have overloads.
    functions: BTreeSet<String>,
}

pub fn compile(context: &Context, manifest: &mut Manifest) -> Result<()> {
    let folder = context.root.join("ispc");
    if !folder.is_dir() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files: Vec<PathBuf> =
        fs::read_dir(&folder).map_err(at(&folder))?.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ispc"));
    files.sort();
    if files.is_empty() {
        return Ok(());
    }
    refuse_namesakes(context, &files)?;

    let mut symbols = Symbols::default();
    let mut inputs = Xxh3::new();
    inputs.update(format!("{:?} {files:?} {}", context.ispc.version, manifest.prefix).as_bytes());
    let each_build = || Isa::ALL.into_iter().flat_map(|isa| files.iter().map(move |file| (isa, file)));
    for (isa, file) in each_build() {
        survey(context, isa, file, &mut symbols, &mut inputs)?;
    }
    refuse_standard_names(context, &symbols)?;
    let (stamp, digest) = (context.out.join("signatures.stamp"), inputs.digest128().to_le_bytes());
    if fs::read(&stamp).ok().as_deref() != Some(&digest) {
        // A build that fails half-way must not pass for the one before it.
        fs::write(&stamp, []).map_err(at(&stamp))?;
        require_libclang()?;
        for isa in Isa::ALL {
            library(context, manifest, isa, &files, &symbols)?;
            files.iter().try_for_each(|file| write_signatures(context, isa, file))?;
        }
        fs::write(&stamp, digest).map_err(at(&stamp))?;
    }
    for (isa, file) in each_build() {
        let path = beside_header(context, file, &format!("{}.rs", isa.name()));
        let text = fs::read_to_string(&path).map_err(at(&path))?;
        let prefix = manifest.symbol(isa, "");
        bindings::add_exports(&mut manifest.foreign, &text, &prefix)
            .map_err(|error| Error::Message(format!("{}: {error}", path.display())))?;
    }
    Ok(())
}

/// ispc_compile cuts a file's name at its last dot but one, so that `a.x.ispc` would overwrite what
/// `a.y.ispc` has made.
fn refuse_namesakes(context: &Context, files: &[PathBuf]) -> Result<()> {
    let mut headers = BTreeMap::new();
    for file in files {
        if let Some(other) = headers.insert(beside_header(context, file, "h"), file) {
            let (other, file) = (other.display(), file.display());
            return Err(Error::Message(format!("{other} and {file} differ only after a dot; rename one")));
        }
    }
    Ok(())
}

/// The path of the header that ispc_compile writes for a file, with that extension.
fn beside_header(context: &Context, file: &Path, extension: &str) -> PathBuf {
    let stem = file.file_stem().expect("it has an extension").to_string_lossy();
    context.out.join(format!("{stem}_ispc")).with_extension(extension)
}

/// ispc_compile's own bindings are for all headers at once, in which one struct hides the others of its name.
fn write_signatures(context: &Context, isa: Isa, file: &Path) -> Result<()> {
    let header = beside_header(context, file, "h");
    let builder = bindgen_builder().clang_args(["-include", "stdbool.h"]).header(header.to_string_lossy());
    let found =
        builder.generate().map_err(|error| Error::Message(format!("{}: {error}", header.display())))?;
    let path = beside_header(context, file, &format!("{}.rs", isa.name()));
    fs::write(&path, found.to_string()).map_err(at(&path))
}

/// With freestanding headers, only libclang's own are needed, and none of the target's.
fn bindgen_builder() -> bindgen::Builder {
    bindgen::builder().clang_arg("-ffreestanding").layout_tests(false).formatter(bindgen::Formatter::None)
}

/// Compiles a file as it is written. That reports its errors with its own names, before ispc_compile can end
/// the process over them, and shows which symbols and headers it has. Those can depend on the instruction
/// set.
fn survey(context: &Context, isa: Isa, file: &Path, symbols: &mut Symbols, inputs: &mut Xxh3) -> Result<()> {
    let (object, headers) = (context.out.join("survey.o"), context.out.join("survey.deps"));
    let mut command = context.ispc.command();
    // These are the widths that `library` gets.
    let width = match isa {
        Isa::Sse4 => 4,
        Isa::Avx2 => 8,
        Isa::Avx512 => 16,
    };
    let target = format!("--target={}", context.ispc.target(isa, width));
    command.arg(target).arg("-I").arg(&context.include).arg(file);
    tool::run(command.arg("-o").arg(&object).arg("-MMM").arg(&headers))?;
    let headers = fs::read_to_string(&headers).map_err(at(&headers))?;
    for source in headers.lines().map(Path::new).chain([file]).filter(|source| source.is_file()) {
        println!("cargo::rerun-if-changed={}", source.display());
        inputs.update(&fs::read(source).map_err(at(source))?);
    }
    let bytes = fs::read(&object).map_err(at(&object))?;
    let parsed = object::File::parse(&*bytes)
        .map_err(|error| Error::Message(format!("{}: {error}", object.display())))?;
    let underscore = usize::from(parsed.format() == object::BinaryFormat::MachO);
    for symbol in parsed.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
        // ISPC appends `___` and the parameters' types to the name of a function.
        let name = symbol.name().ok().and_then(|name| name.get(underscore..)).unwrap_or_default();
        let (set, name) = name
            .split_once("___")
            .map_or((&mut symbols.plain, name), |(name, _)| (&mut symbols.functions, name));
        set.extend((!name.is_empty()).then(|| name.to_owned()));
    }
    Ok(())
}

/// Renaming a helper renames each call of that name, so it would take those of the standard library's
/// overloads too.
fn refuse_standard_names(context: &Context, symbols: &Symbols) -> Result<()> {
    let helpers = symbols.functions.difference(&symbols.plain);
    let (probe, text) = (
        context.out.join("names.ispc"),
        helpers.map(|name| format!("uniform int {name};\n")).collect::<String>(),
    );
    if text.is_empty() {
        return Ok(());
    }
    fs::write(&probe, text).map_err(at(&probe))?;
    // No variable can have a function's name.
    let mut command = context.ispc.command();
    command.arg("--target=sse4-i32x4").arg(&probe).arg("-o").arg(probe.with_extension("o"));
    let advice = "a function in ispc/ has a name of ISPC's standard library; make it `static`, or rename it";
    tool::run(&mut command).map_err(|error| Error::Message(format!("{advice}.\n{error}")))
}

/// bindgen panics if it cannot load libclang.
fn require_libclang() -> Result<()> {
    panic::catch_unwind(bindgen::clang_version).map(drop).map_err(|_| {
        Error::Message(
            "the signatures in ispc/*.ispc are checked with libclang, which was not found.\n\
             Install it (on Debian and Ubuntu: libclang-dev), or set LIBCLANG_PATH to its folder."
                .to_owned(),
        )
    })
}

fn library(
    context: &Context,
    manifest: &Manifest,
    isa: Isa,
    files: &[PathBuf],
    symbols: &Symbols,
) -> Result<()> {
    let mut config = Config::new();
    // Left alone, it would take cargo's opt-level, and link the library into every target.
    config.opt_level(2).debug(false).cargo_metadata(false).include_path(&context.include);
    // 32-bit addressing is the default, and goes wrong past 2 GiB.
    config.addressing(Addressing::A64);
    // Fused and unfused arithmetic round differently, and the instruction sets should agree.
    config.optimization_opt(OptimizationOpt::DisableFMA);
    match isa {
        // ISPC 1.17 rejects ispc_compile's names for these two targets; a CPU model implies them.
        Isa::Sse4 => config.cpu(CPU::Nehalem),
        Isa::Avx512 => config.cpu(CPU::Skx),
        Isa::Avx2 => config.target_isa(TargetISA::AVX2i32x8),
    };
    for symbol in symbols.plain.union(&symbols.functions) {
        config.add_define(symbol, Some(&manifest.symbol(isa, symbol)));
    }
    for file in files {
        config.file(file);
    }
    config.bindgen_builder(bindgen_builder());
    let name = manifest.foreign_library(isa);
    config.compile(&name);
    // ispc_compile adds the target to the name. Moving the file also keeps `ar` from adding to it next time.
    let file = |name: &str| {
        context.out.join(if cfg!(windows) { format!("{name}.lib") } else { format!("lib{name}.a") })
    };
    let built = file(&format!("{name}{}", cargo_variable("TARGET")?));
    fs::rename(&built, file(&name)).map_err(at(&built))
}
