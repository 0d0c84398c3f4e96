//! Spells out operations that only scalar Rust has, or that have no vector instruction.

use crate::ir::{Atom, Builder, Const, Function, Op, Rhs, Stmt};
use crate::scalar::Scalar;

/// Which casts from floats a target's own instructions saturate as Rust does.
#[derive(Clone, Copy, PartialEq)]
pub enum Saturates {
    Nothing,
    /// From `f32` to `i32` and `u32`. In its other casts a GPU does not turn NaN into 0.
    Singles,
}

/// Replaces each [`Op::Saturate`] that the target lacks.
pub fn run(function: Function, target: Saturates) -> Function {
    fn visit(ir: &mut Builder, stmts: Vec<Stmt>, target: Saturates) -> Vec<Stmt> {
        let outer = std::mem::take(&mut ir.block);
        for mut stmt in stmts {
            stmt.blocks_mut().into_iter().for_each(|block| *block = visit(ir, std::mem::take(block), target));
            ir.cold = ir.function.is_cold(&stmt);
            if let Stmt::Let(_, rhs) = &mut stmt
                && let Rhs::Op(Op::Saturate(to), args) = &*rhs
            {
                *rhs = Rhs::same(saturate(ir, args[0], *to, target));
            }
            ir.push(stmt);
        }
        std::mem::replace(&mut ir.block, outer)
    }
    let (mut ir, body) = Builder::rebuild(function);
    ir.block = visit(&mut ir, body, target);
    ir.finish()
}

/// A float within the bounds. A NaN becomes the lower one.
pub fn limit(ir: &mut Builder, value: Atom, least: Const, greatest: Const) -> Atom {
    let (least, greatest) = (Atom::Const(least), Atom::Const(greatest));
    let above = ir.op(Op::Lt, [least, value]);
    let raised = ir.op(Op::Select, [above, value, least]);
    let below = ir.op(Op::Lt, [raised, greatest]);
    ir.op(Op::Select, [below, raised, greatest])
}

fn saturate(ir: &mut Builder, value: Atom, to: Scalar, target: Saturates) -> Atom {
    let (from, (least, greatest)) = (ir.ty(value), to.range());
    match (target, from, to.size()) {
        (Saturates::Singles, Scalar::F32, 4) => return ir.op(Op::Saturate(to), [value]),
        (Saturates::Singles, Scalar::F32, ..4) => {
            let whole = ir.op(Op::Saturate(Scalar::I32), [value]);
            let raised = ir.op(Op::Max, [whole, Atom::int(Scalar::I32, least)]);
            let limited = ir.op(Op::Min, [raised, Atom::int(Scalar::I32, greatest)]);
            return ir.convert(limited, to);
        }
        _ => {}
    }
    // Both are 0 or powers of two, so they are exact in any float type.
    let [low, past] = [least, greatest + 1].map(|bound| Const::float(from, bound as f64));
    let top = Const { bits: past.bits - 1, ..past };
    let limited = limit(ir, value, low, top);
    let mut result = ir.convert(limited, to);
    if (top.as_float() as i128) < greatest {
        let too_high = ir.op(Op::Le, [Atom::Const(past), value]);
        result = ir.op(Op::Select, [too_high, Atom::int(to, greatest), result]);
    }
    if least < 0 {
        let is_number = ir.op(Op::Eq, [value, value]);
        result = ir.op(Op::Select, [is_number, result, Atom::zero(to)]);
    }
    result
}

/// An integer quotient or remainder without an integer division, if there is a way. In every lane the
/// divisor is not zero and the quotient fits.
pub fn divide(ir: &mut Builder, op: Op, a: Atom, b: Atom) -> Option<Atom> {
    let ty = ir.ty(a);
    let quotient = match b.as_const().filter(|by| !ty.is_signed() && by.bits.is_power_of_two()) {
        Some(by) if op == Op::Rem => return Some(ir.op(Op::And, [a, Atom::int(ty, by.as_int() - 1)])),
        Some(by) => ir.op(Op::Shr, [a, Atom::int(ty, by.bits.ilog2().into())]),
        None if ty.size() == 8 => return None,
        None => {
            // The excess outweighs the rounding, so that an exact quotient is not truncated to the
            // integer below. It is too small to carry any other to the integer above.
            let (float, excess) = if ty.size() == 4 { (Scalar::F64, -40) } else { (Scalar::F32, -20) };
            let [x, y] = [a, b].map(|operand| ir.convert(operand, float));
            let real = if ir.function.is_varying(b) {
                ir.op(Op::Div, [x, y])
            } else {
                let reciprocal =
                    ir.op(Op::Div, [Atom::Const(Const::float(float, 1.0 + 2f64.powi(excess))), y]);
                ir.op(Op::Mul, [x, reciprocal])
            };
            ir.convert(real, ty)
        }
    };
    let product = ir.op(Op::Mul, [quotient, b]);
    Some(if op == Op::Div { quotient } else { ir.op(Op::Sub, [a, product]) })
}
