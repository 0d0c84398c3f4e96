//! What the built-in operators and casts mean.

use super::value::{Place, Value};
use super::{Flow, Lowerer, Precision};
use crate::ir::{Atom, Const, Fault, Op, Rhs};
use crate::scalar::Scalar;
use crate::types::Ty;

impl<'a> Lowerer<'a, '_> {
    /// The place behind any references.
    pub(super) fn behind_references(&mut self, mut place: Place<'a>) -> Flow<Place<'a>> {
        while place.ty.pointee().is_some() {
            place = self.load(&place).and_then(|reference| self.target(reference))?;
        }
        Ok(place)
    }

    /// The number that an operand is or refers to.
    pub(super) fn number(&mut self, mut value: Value<'a>) -> Flow<Atom> {
        loop {
            match value {
                Value::Scalar(atom) => return Ok(atom),
                reference => value = self.target(reference).and_then(|place| self.load(&place))?,
            }
        }
    }

    pub(super) fn arithmetic(&mut self, op: Op, a: Atom, b: Atom) -> Flow<Atom> {
        let ty = self.ir.ty(a);
        match op {
            Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr if ty.is_float() => {
                return self.error("a float has no bits to operate on; use `to_bits`");
            }
            Op::Rem if ty.is_float() => {
                return Ok(self
                    .call_library(
                        "support::remainder",
                        vec![Ty::Scalar(ty)],
                        vec![Value::Scalar(a), Value::Scalar(b)],
                    )?
                    .atom());
            }

            Op::Add | Op::Sub if ty.is_float() && self.may_fuse() => {
                if let Some(fused) = self.fuse(op, a, b) {
                    return Ok(fused);
                }
            }
            Op::Div | Op::Rem if ty.is_int() => {
                let nonzero = self.ir.op(Op::Ne, [b, Atom::zero(ty)]);
                self.check(nonzero, Fault::DivisionByZero)?;
                if ty.is_signed() {
                    let differs = [(b, -1), (a, ty.range().0)]
                        .map(|(value, bad)| self.ir.op(Op::Ne, [value, Atom::int(ty, bad)]));
                    let fits = self.ir.op(Op::Or, differs);
                    self.check(fits, Fault::DivisionOverflow)?;
                }
            }
            Op::Shl | Op::Shr => {
                let count = self.ir.convert(b, ty);
                let count = self.ir.op(Op::And, [count, Atom::int(ty, (ty.bits() - 1).into())]);
                return Ok(self.ir.op(op, [a, count]));
            }
            _ => {}
        }
        Ok(self.ir.op(op, [a, b]))
    }

    /// The library's own arithmetic counts on each rounding, but for its polynomials.
    fn may_fuse(&self) -> bool {
        let in_polynomial = || {
            self.calls
                .last()
                .is_some_and(|call| self.program.items.functions[call.id].sig.ident == "polynomial")
        };
        self.precision != Precision::Exact && (!self.frame.body.in_library || in_polynomial())
    }

    fn fuse(&mut self, op: Op, a: Atom, b: Atom) -> Option<Atom> {
        let factors = |atom| match self.ir.definition(atom) {
            Some(Rhs::Op(Op::Mul, factors)) => Some((factors[0], factors[1])),
            _ => None,
        };
        let (left, right) = (factors(a), factors(b));
        let mut signed = |atom| if op == Op::Sub { self.ir.op(Op::Neg, [atom]) } else { atom };
        let args = match (left, right) {
            (Some((x, y)), _) => [x, y, signed(b)],
            (None, Some((x, y))) => [signed(x), y, a],
            (None, None) => return None,
        };
        Some(self.ir.op(Op::MulAdd, args))
    }

    /// Rust's `as`, and for `cast` also to and from `bool`.
    pub(super) fn cast(&mut self, value: Atom, to: Scalar) -> Atom {
        let from = self.ir.ty(value);
        match (from, to) {
            (Scalar::Bool, Scalar::Bool) => value,
            (_, Scalar::Bool) => self.ir.op(Op::Ne, [value, Atom::zero(from)]),
            (Scalar::Bool, Scalar::F32 | Scalar::F64) => {
                self.ir.op(Op::Select, [value, Atom::Const(Const::float(to, 1.0)), Atom::zero(to)])
            }
            (Scalar::Bool, _) => self.ir.op(Op::Select, [value, Atom::int(to, 1), Atom::zero(to)]),
            _ if from.is_float() && to.is_int() => self.ir.op(Op::Saturate(to.machine()), [value]),
            _ => self.ir.convert(value, to),
        }
    }
}
