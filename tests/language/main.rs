//! The kernel language, on every back end. This program needs no Rust toolchain, so it can run on a GPU machine.

mod bounds;
mod captures;
mod cases;
mod cold;
#[path = "../common/mod.rs"]
mod common;
mod control;
mod faults;
mod generics;
mod harness;
mod inference;
mod items;
mod iterators;
mod library;
mod meaning;
mod methods;
mod names;
mod optimisers;
mod own_math;
mod params;
mod private;
mod safety;
mod sparse;

fn main() -> std::process::ExitCode {
    let mut suite = common::Suite::default();
    for add in [
        bounds::add,
        captures::add,
        cases::add,
        cold::add,
        control::add,
        faults::add,
        generics::add,
        inference::add,
        items::add,
        iterators::add,
        library::add,
        meaning::add,
        methods::add,
        names::add,
        optimisers::add,
        own_math::add,
        params::add,
        private::add,
        safety::add,
        sparse::add,
    ] {
        add(&mut suite);
    }
    suite.run()
}
