//! Passes over the IR.

mod dead;
mod linear;
mod predicate;
mod simplify;
mod split;
mod uniform;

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

/// The code for a gang of items, in which all control flow is uniform.
pub fn for_gang(mut function: Function) -> Function {
    let divergent = uniform::analyse(&mut function);
    let mut function = simplify::run(predicate::run(function, &divergent));
    dead::remove(&mut function);
    function
}
