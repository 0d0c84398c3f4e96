//! Appends statements to a function, and folds what is known already.

use std::mem;

use super::{Atom, Const, Function, Label, Op, Rhs, Slot, Stmt, Temp, Variable};
use crate::scalar::Scalar;

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// The block that statements go to.
    pub block: Vec<Stmt>,
    /// Whether new temporaries are cold. A pass that rewrites a cold statement sets it meanwhile.
    pub cold: bool,
    /// For each temporary that this builder made, what it is.
    definitions: Vec<Option<Rhs>>,
}

impl Builder {
    /// Builds a new body over the variables of `function`, and gives the old one.
    pub fn rebuild(mut function: Function) -> (Self, Vec<Stmt>) {
        let mut body = mem::take(&mut function.prologue);
        body.append(&mut function.body);
        (Self { function, ..Self::default() }, body)
    }

    pub fn finish(mut self) -> Function {
        self.function.body = self.block;
        self.function
    }

    pub fn ty(&self, atom: Atom) -> Scalar {
        self.function.ty(atom)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    pub fn label(&mut self) -> Label {
        self.function.labels += 1;
        Label(self.function.labels - 1)
    }

    /// A slot that is not declared yet.
    pub fn slot(&mut self, ty: Scalar, len: usize, name: Option<String>) -> Slot {
        self.function.slots.push(Variable { ty: ty.machine(), name, len, varying: false, cold: false });
        Slot(self.function.slots.len() - 1)
    }

    /// A new temporary.
    pub fn emit(&mut self, ty: Scalar, rhs: Rhs) -> Atom {
        let cold = self.cold;
        self.function.temps.push(Variable { ty: ty.machine(), name: None, len: 1, varying: false, cold });
        self.define(Temp(self.function.temps.len() - 1), rhs)
    }

    /// Defines a temporary that exists already.
    pub fn define(&mut self, temp: Temp, rhs: Rhs) -> Atom {
        if self.definitions.len() <= temp.0 {
            self.definitions.resize(temp.0 + 1, None);
        }
        self.function.temps[temp.0].varying = self.function.varies(&rhs);
        self.definitions[temp.0] = Some(rhs.clone());
        self.push(Stmt::Let(temp, rhs));
        Atom::Temp(temp)
    }

    pub fn definition(&self, atom: Atom) -> Option<&Rhs> {
        let Atom::Temp(temp) = atom else { return None };
        self.definitions.get(temp.0)?.as_ref()
    }

    pub fn get(&mut self, slot: Slot) -> Atom {
        self.emit(self.function.slots[slot.0].ty, Rhs::Get(slot, Atom::index(0)))
    }

    pub fn set(&mut self, slot: Slot, value: Atom) {
        self.push(Stmt::Set(slot, Atom::index(0), value));
    }

    pub fn op<const N: usize>(&mut self, op: Op, args: [Atom; N]) -> Atom {
        self.apply(op, args.to_vec())
    }

    pub fn convert(&mut self, atom: Atom, ty: Scalar) -> Atom {
        self.op(Op::Convert(ty.machine()), [atom])
    }

    pub fn apply(&mut self, op: Op, args: Vec<Atom>) -> Atom {
        if let Some(known) = self.fold(op, &args) {
            return known;
        }
        let ty = match op {
            Op::Eq | Op::Ne | Op::Lt | Op::Le => Scalar::Bool,
            Op::Convert(ty) | Op::Saturate(ty) | Op::Bitcast(ty) => ty,
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => Scalar::U32,
            _ => self.ty(args[args.len() - 1]),
        };
        self.emit(ty, Rhs::Op(op, args))
    }

    /// What an unsigned value cannot exceed, going by how it is computed. It spares a masked index its check.
    fn upper_bound(&self, atom: Atom) -> Option<i128> {
        let ty = Some(self.ty(atom)).filter(|ty| ty.is_int() && !ty.is_signed())?;
        let constant = |atom: &Atom| atom.as_const().map(Const::as_int);
        let narrower = match self.definition(atom) {
            Some(Rhs::Op(Op::And | Op::Min, args)) => args.iter().find_map(constant),
            Some(Rhs::Op(Op::Rem, args)) => constant(&args[1]).map(|divisor| divisor - 1),
            Some(Rhs::Op(Op::Convert(_), args)) => self.upper_bound(args[0]),
            _ => None,
        };
        narrower.or(Some((1 << ty.bits()) - 1))
    }

    /// The result, if it is a constant or a value that exists already.
    pub fn fold(&self, op: Op, args: &[Atom]) -> Option<Atom> {
        if let Some(constants) = args.iter().map(|arg| arg.as_const()).collect::<Option<Vec<_>>>() {
            return Const::apply(op, &constants).map(Atom::Const);
        }
        let ty = self.ty(args[0]);
        let is = |atom: Atom, value: i128| !ty.is_float() && atom == Atom::int(ty, value);
        let is_one =
            |atom: Atom| if ty.is_float() { atom == Atom::Const(Const::float(ty, 1.0)) } else { is(atom, 1) };
        let all_ones = if ty == Scalar::Bool { 1 } else { -1 };
        match (op, args) {
            (Op::Convert(to) | Op::Bitcast(to), &[a]) if to == ty => Some(a),
            (Op::Not, &[a]) => match self.definition(a) {
                Some(Rhs::Op(Op::Not, inner)) => Some(inner[0]),
                _ => None,
            },
            (Op::Select, &[Atom::Const(condition), a, b]) => Some(if condition.bits == 1 { a } else { b }),
            (Op::Select, &[_, a, b]) if a == b => Some(a),
            (Op::Select, &[condition, Atom::TRUE, Atom::FALSE]) => Some(condition),
            (Op::Add | Op::Or | Op::Xor, &[a, b] | &[b, a]) if is(b, 0) => Some(a),
            (Op::Sub | Op::Shl | Op::Shr, &[a, b]) if is(b, 0) => Some(a),
            (Op::Mul, &[a, b] | &[b, a]) if is_one(b) => Some(a),
            (Op::Div, &[a, b]) if is_one(b) => Some(a),
            (Op::Mul | Op::And, &[_, b] | &[b, _]) if is(b, 0) => Some(b),
            (Op::And, &[a, b] | &[b, a]) if is(b, all_ones) => Some(a),
            (Op::Or, &[_, b] | &[b, _]) if is(b, all_ones) => Some(b),
            (Op::And | Op::Or, &[a, b]) if a == b => Some(a),
            (Op::Lt, &[_, b]) if !ty.is_signed() && is(b, 0) => Some(Atom::FALSE),
            (Op::Lt, &[a, Atom::Const(limit)])
                if self.upper_bound(a).is_some_and(|most| most < limit.as_int()) =>
            {
                Some(Atom::TRUE)
            }
            (Op::Le, &[a, _]) if !ty.is_signed() && is(a, 0) => Some(Atom::TRUE),
            _ => None,
        }
    }
}
