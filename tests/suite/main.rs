//! The tests of the runtime. This program needs no Rust toolchain, so it can run on a GPU machine.

mod algorithms;
#[path = "../common/mod.rs"]
mod common;
mod errors;
mod faults;
mod folds;
mod for_each;
mod foreign;
mod graphs;
mod settings;
mod shortage;
mod streams;
mod tensors;
mod threads;
mod views;

fn main() -> std::process::ExitCode {
    let mut suite = common::Suite::default();
    for add in [
        algorithms::add,
        folds::add,
        faults::add,
        shortage::add,
        for_each::add,
        graphs::add,
        streams::add,
        views::add,
        errors::add,
        foreign::add,
        settings::add,
        tensors::add,
        threads::add,
    ] {
        add(&mut suite);
    }
    suite.run()
}
