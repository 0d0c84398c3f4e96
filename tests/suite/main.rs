//! The tests of the runtime. This program needs no Rust toolchain, so it can run on a GPU machine.

#[path = "../common/mod.rs"]
mod common;
mod errors;
mod foreign;
mod settings;
mod tensors;
mod threads;

fn main() -> std::process::ExitCode {
    let mut suite = common::Suite::default();
    for add in [errors::add, foreign::add, settings::add, tensors::add, threads::add] {
        add(&mut suite);
    }
    suite.run()
}
