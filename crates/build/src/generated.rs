//! Compiles the ISPC code that is generated from `#[kernel]` functions and closures.
//!
//! This runs `ispc` itself: ispc_compile cannot name the wide gangs, and would need libclang.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, process, thread};

use parlane_compiler::Ispc;
use parlane_compiler::manifest::{Isa, Manifest};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Context, Error, Result, at, cargo_variable, scan, tool};

/// Starting `ispc` takes longer than a small kernel does, so up to this many share a run. A kernel
/// with overloads has its own, so that the linker can leave it out.
const BATCH: usize = 16;
/// The kernel compiler recurses once for each level of nesting, and is built without optimisation.
const STACK: usize = 64 << 20;

/// One run of `ispc`.
struct Unit {
    options: Vec<String>,
    source: String,
    object: PathBuf,
}

/// Applies `work` to each item, on as many threads as cargo allows.
fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>> {
    let (queue, results) = (Mutex::new(items.iter().enumerate()), Mutex::new(BTreeMap::new()));
    let next = || queue.lock().expect("taking an item cannot panic").next();
    let worker = || {
        while let Some((i, item)) = next() {
            let result = work(item);
            results.lock().expect("storing a result cannot panic").insert(i, result);
        }
    };
    let jobs = cargo_variable("NUM_JOBS")?.parse().unwrap_or(1);
    thread::scope(|scope| {
        (0..items.len().min(jobs))
            .try_for_each(|_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker).map(drop))
    })
    .map_err(|error| Error::Message(format!("cannot start a thread: {error}")))?;
    Ok(results.into_inner().expect("the threads have ended").into_values().collect())
}

pub fn compile(context: &Context, files: &[PathBuf], manifest: &mut Manifest) -> Result<()> {
    let shared = env::var_os("PARLANE_ISPC_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let (prelude, folder) =
        (context.include.join("generated.isph"), shared.clone().unwrap_or(context.out.join("generated")));
    println!("cargo::rerun-if-changed={}", prelude.display());
    let prelude = fs::read_to_string(&prelude).map_err(at(&prelude))?;
    let mut units = Vec::new();
    for mut kernels in in_parallel(files, |file| scan::kernels(file))? {
        kernels
            .iter_mut()
            .for_each(|overloads| overloads.retain(|code| manifest.generated.insert(code.key())));
        let (generic, plain): (Vec<_>, Vec<_>) =
            kernels.into_iter().partition(|overloads| overloads.len() > 1);
        for batch in generic.iter().map(Vec::as_slice).chain(plain.concat().chunks(BATCH)) {
            units.extend(
                Isa::ALL
                    .into_iter()
                    .flat_map(|isa| self::units(context, manifest, batch, isa, &prelude, &folder)),
            );
        }
    }
    fs::create_dir_all(&folder).map_err(at(&folder))?;
    // An object is named by all that it depends on, so those of unchanged kernels are kept. A shared
    // folder has those of other builds too.
    for stale in fs::read_dir(&folder).map_err(at(&folder))?.flatten().map(|entry| entry.path()) {
        if shared.is_none() && units.iter().all(|unit| unit.object.file_stem() != stale.file_stem()) {
            fs::remove_file(&stale).map_err(at(&stale))?;
        }
    }
    in_parallel(&units, |unit| build(context, unit))?.into_iter().collect::<Result<()>>()?;
    if units.is_empty() {
        return Ok(());
    }
    let mut archive = cc::Build::new();
    archive.objects(units.iter().map(|unit| &unit.object)).cargo_metadata(false);
    archive.try_compile(&manifest.generated_library()).map_err(|error| Error::Message(error.to_string()))
}

/// The runs for a batch: one for each set of options that its kernels need.
fn units(
    context: &Context,
    manifest: &Manifest,
    batch: &[Ispc],
    isa: Isa,
    prelude: &str,
    folder: &Path,
) -> Vec<Unit> {
    let mut sources = BTreeMap::<_, String>::new();
    for code in batch {
        let mut options = vec![format!("--target={}", context.ispc.target(isa, code.width(isa)))];
        options.extend((!code.fast).then(|| "--opt=disable-fma".to_owned()));
        options.extend(batch.iter().any(|code| code.has_atomics).then(|| "-DPL_HAS_ATOMICS".to_owned()));
        let entry = code.source.replace("PL_ENTRY", &manifest.symbol(isa, &code.key()));
        sources.entry(options).or_insert_with(|| prelude.to_owned()).push_str(&format!("\n{entry}"));
    }
    let unit = |(options, source)| {
        let name = xxh3_128(format!("{:?} {options:?} {source}", context.ispc.version).as_bytes());
        Unit { options, source, object: folder.join(format!("{name:032x}.o")) }
    };
    sources.into_iter().map(unit).collect()
}

fn build(context: &Context, Unit { options, source, object }: &Unit) -> Result<()> {
    if object.exists() {
        return Ok(());
    }
    // Another build may be making the same object.
    let [input, unfinished] =
        ["ispc", "obj"].map(|kind| object.with_extension(format!("{}.{kind}", process::id())));
    fs::write(&input, source).map_err(at(&input))?;
    tool::run(context.ispc.command().args(options).arg(&input).arg("-o").arg(&unfinished))?;
    let mut bytes = fs::read(&unfinished).map_err(at(&unfinished))?;
    // ISPC 1.17 exports this helper from each object with wide gangs, and two such cannot be linked. So each
    // object's copy gets a name of its own, of the same length.
    let (helper, unique) = (b"__cast_mask_to_i", format!("{:016x}", xxh3_128(&bytes) as u64));
    while let Some(found) = bytes.windows(helper.len()).position(|window| window == helper) {
        bytes[found..found + helper.len()].copy_from_slice(unique.as_bytes());
    }
    fs::write(&unfinished, bytes)
        .and_then(|()| fs::rename(&unfinished, object))
        .and_then(|()| fs::remove_file(&input))
        .map_err(at(object))
}
