//! Passes over the IR.

mod dead;
mod expand;
mod linear;
mod localise;
mod narrow;
mod predicate;
mod simplify;
mod split;
mod uniform;

use self::expand::Saturates;
use crate::ir::Function;

/// Cleans up after lowering. Each back end optimises further; these passes matter because they
/// decide what is uniform, what stays in registers, and how much text there is to compile.
pub fn optimise(function: Function) -> Function {
    let mut function = simplify::run(function);
    while split::run(&mut function) {
        function = simplify::run(function);
    }
    dead::remove(&mut function);
    function
}

fn tidy(function: Function) -> Function {
    let mut function = simplify::run(function);
    dead::remove(&mut function);
    function
}

/// The code for a GPU thread: for any launch, and for those with small sizes if that differs.
pub fn for_threads(function: &Function, strides: &[usize]) -> (Function, Option<Function>) {
    let expanded = |function| tidy(expand::run(function, Saturates::Singles));
    let mut narrow = function.clone();
    uniform::analyse(&mut narrow);
    let narrow = narrow::run(&narrow, strides, Saturates::Singles).map(|mut narrow| {
        narrow.temps.iter_mut().chain(&mut narrow.slots).for_each(|variable| variable.varying = false);
        expanded(narrow)
    });
    (expanded(function.clone()), narrow)
}

/// The code for a gang of items, in which all control flow is uniform: for any launch, and for those
/// with small sizes if that differs. `strides` are the words of the frame that can be negative.
pub fn for_gangs(function: &Function, strides: &[usize]) -> (Function, Option<Function>) {
    let mut function = function.clone();
    let divergent = uniform::analyse(&mut function);
    let mut function = tidy(localise::run(function, &divergent));
    uniform::analyse(&mut function);
    let masked = |function| {
        let mut function = tidy(expand::run(function, Saturates::Nothing));
        let divergent = uniform::analyse(&mut function);
        tidy(predicate::run(function, &divergent))
    };
    let narrow = narrow::run(&function, strides, Saturates::Nothing).map(masked);
    (masked(function), narrow)
}
