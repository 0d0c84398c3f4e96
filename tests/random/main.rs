//! Holds every back end to rustc's own result for random kernels.
//!
//! It writes each batch of kernels as a program of the crate in `runner/`, and builds and runs that.
//! `PARLANE_RANDOM=FIRST..END` picks the seeds. With `PARLANE_RANDOM_KEEP=FOLDER` the programs are copied
//! there, to be run on a machine with a GPU.

#[path = "../common/mod.rs"]
mod common;
mod generate;

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

const BATCH: usize = 100;
const QUICK: &str = "0..40";
/// Every batch has this kernel too.
const ONCE_WRONG: &str = include_str!("once_wrong.txt");

fn program(seeds: &[u64]) -> String {
    let source: String =
        seeds.iter().map(|&seed| generate::kernel(seed)).chain([ONCE_WRONG.to_owned()]).collect();
    let names: Vec<_> = seeds.iter().map(|seed| format!("k{seed}")).collect();
    // The reference is a second copy, which the macro never sees.
    format!(
        "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n\
         #[parlane::kernels]\nmod compiled {{\nuse parlane::prelude::*;\n{source}}}\n\
         mod reference {{\nuse parlane::prelude::*;\n{}}}\nrunner::main!({} once_wrong);\n",
        source.replace("#[kernel]\n", ""),
        names.join(" ")
    )
}

fn kernels_agree_with_rustc() -> parlane::Result<()> {
    let range = env::var("PARLANE_RANDOM").unwrap_or(QUICK.to_owned());
    let (first, end) = range.split_once("..").expect("PARLANE_RANDOM is FIRST..END");
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).collect();
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random");
    common::copy_project(&checkout.join("tests/random/runner"), &root);
    let manifest = fs::read_to_string(root.join("Cargo.toml")).unwrap();
    fs::write(root.join("Cargo.toml"), manifest.replace("../../..", &checkout.display().to_string()))
        .unwrap();
    for batch in seeds.chunks(BATCH) {
        fs::write(root.join("src/main.rs"), program(batch)).unwrap();
        let mut cargo = common::cargo_outside(&root, "run");
        let printed =
            common::stdout(cargo.args(["--features", if cfg!(feature = "ispc") { "ispc" } else { "" }]));
        common::assert_contains(&printed, &[&format!("{} kernels agree", batch.len() + 1)]);
        println!("from seed {}: {printed}", batch[0]);
        if let Some(folder) = env::var_os("PARLANE_RANDOM_KEEP") {
            fs::copy(
                common::builds(&root).join("debug/runner"),
                Path::new(&folder).join(format!("random-{}", batch[0])),
            )
            .unwrap();
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let mut suite = common::Suite::default();
    // The builds take minutes, so a plain `cargo test` leaves them to `scripts/test`.
    let runs = cfg!(feature = "ispc") || env::var_os("PARLANE_RANDOM").is_some();
    suite.when(runs, "kernels_agree_with_rustc", kernels_agree_with_rustc);
    suite.run()
}
