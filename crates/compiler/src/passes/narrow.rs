//! Computes indices in 32 bits, for launches whose sizes allow it.
//!
//! A `usize` fills two vector lanes, and most of them are small. The code that this pass makes is
//! right if every length, size and coordinate in the frame is below [`LIMIT`], and no buffer spans
//! nearly 2^31 bytes. The runtime checks this at each launch, and otherwise runs the original code.

use std::collections::HashMap;
use std::mem;

use super::expand::{self, Saturates};
use crate::ir::{Access, Atom, Builder, Const, Function, Op, Rhs, Source, Stmt};
use crate::scalar::Scalar::{self, I32, U32, U64};

/// `NARROW_LIMIT` in the runtime.
const LIMIT: i128 = 1 << 29;
/// A value from 0 to below this is *small*. A word plus an item is.
const SMALL: i128 = 1 << 30;
/// How far back an operand's definitions are followed.
const DEPTH: usize = 12;

/// The least and the greatest value, read as signed if the type has 64 bits.
type Range = (i128, i128);

/// The narrow code, unless it would be no different. `function` has been through `uniform::analyse`,
/// and `strides` are the words that can be negative.
pub fn run(function: &Function, strides: &[usize], target: Saturates) -> Option<Function> {
    let (ir, body) = Builder::rebuild(function.clone());
    let mut pass = Narrow {
        ir,
        strides,
        target,
        ranges: HashMap::new(),
        learnt: Vec::new(),
        original: HashMap::new(),
        lows: HashMap::new(),
        changed: false,
    };
    pass.ir.block = pass.sequence(body, None);
    pass.changed.then(|| pass.ir.finish())
}

struct Narrow<'s> {
    ir: Builder,
    strides: &'s [usize],
    target: Saturates,
    ranges: HashMap<Atom, Range>,
    /// The ranges that checks and branches have tightened in the open blocks, as they were before.
    learnt: Vec<(Atom, Option<Range>)>,
    /// Each operation as it was, whether or not it has been replaced.
    original: HashMap<Atom, (Op, Vec<Atom>)>,
    /// The low halves that have been computed for the current statement.
    lows: HashMap<Atom, Atom>,
    changed: bool,
}

impl Narrow<'_> {
    fn sequence(&mut self, stmts: Vec<Stmt>, holds: Option<Atom>) -> Vec<Stmt> {
        let (outer, learnt) = (mem::take(&mut self.ir.block), self.learnt.len());
        holds.into_iter().for_each(|condition| self.learn(condition, true, DEPTH));
        stmts.into_iter().for_each(|stmt| self.statement(stmt));
        for (atom, range) in self.learnt.split_off(learnt).into_iter().rev() {
            self.ranges.remove(&atom);
            self.ranges.extend(range.map(|range| (atom, range)));
        }
        mem::replace(&mut self.ir.block, outer)
    }

    fn statement(&mut self, mut stmt: Stmt) {
        self.lows.clear();
        self.ir.cold = self.ir.function.is_cold(&stmt);
        match &mut stmt {
            Stmt::Let(temp, rhs) => {
                let value = Atom::Temp(*temp);
                let range = self
                    .range_of(rhs)
                    .filter(|&(low, high)| low >= i32::MIN.into() && high <= u32::MAX.into());
                self.ranges.extend(range.filter(|_| is_long(self.ir.ty(value))).map(|range| (value, range)));
                match rhs {
                    Rhs::Op(op, args) => {
                        self.original.insert(value, (*op, args.clone()));
                        if self.ir.function.is_varying(value)
                            && let Some(narrow) = self.operation(*op, args)
                        {
                            *rhs = Rhs::same(narrow);
                        }
                    }
                    Rhs::Load(access) | Rhs::Atomic(_, access, _) => self.access(access),
                    _ => {}
                }
            }
            Stmt::Store(access, _) => self.access(access),
            Stmt::Check(condition, _) => self.learn(*condition, true, DEPTH),
            Stmt::If(condition, then, otherwise) => {
                *then = self.sequence(mem::take(then), Some(*condition));
                *otherwise = self.sequence(mem::take(otherwise), None);
                if matches!(then.last(), Some(Stmt::Break(_))) {
                    self.learn(*condition, false, DEPTH);
                }
            }
            Stmt::Block(_, body) | Stmt::Loop(body) => *body = self.sequence(mem::take(body), None),
            _ => {}
        }
        self.ir.push(stmt);
    }

    /// What is below a small number is small.
    fn learn(&mut self, condition: Atom, holds: bool, depth: usize) {
        let Some((op, args)) = self.original.get(&condition).filter(|_| depth > 0).cloned() else { return };
        let (lesser, greater) = match (op, holds) {
            (Op::Not, _) => return self.learn(args[0], !holds, depth - 1),
            (Op::And, true) | (Op::Or, false) => {
                return args.into_iter().for_each(|arg| self.learn(arg, holds, depth - 1));
            }
            (Op::Lt | Op::Le, true) => (args[0], args[1]),
            (Op::Lt | Op::Le, false) => (args[1], args[0]),
            _ => return,
        };
        if let (U64, Some((0.., high)), false) =
            (self.ir.ty(lesser), self.range(greater), self.is_small(lesser))
        {
            self.learnt.push((lesser, self.ranges.insert(lesser, (0, high))));
        }
    }

    fn range(&self, atom: Atom) -> Option<Range> {
        match atom {
            Atom::Const(value) if is_long(value.ty) => {
                Some(((value.bits as i64).into(), (value.bits as i64).into()))
            }
            _ if self.ir.ty(atom).is_int() && self.ir.ty(atom).size() < 8 => Some(self.ir.ty(atom).range()),
            _ => self.ranges.get(&atom).copied(),
        }
    }

    fn is_small(&self, atom: Atom) -> bool {
        self.range(atom).is_some_and(|(low, high)| low >= 0 && high < SMALL)
    }

    /// Whether an `i32` holds the number.
    fn fits(&self, atom: Atom) -> bool {
        let least = if self.ir.ty(atom).is_signed() { i32::MIN.into() } else { 0 };
        self.range(atom).is_some_and(|(low, high)| low >= least && high <= i32::MAX.into())
    }

    fn range_of(&self, rhs: &Rhs) -> Option<Range> {
        let (op, args) = match rhs {
            Rhs::Word(word) if !self.strides.contains(word) => return Some((0, LIMIT - 1)),
            // The runtime passes no more items in one call.
            Rhs::Item => return Some((0, 1 << 20)),
            Rhs::Op(op, args) => (*op, args),
            _ => return None,
        };
        let (unsigned, arg) = (!self.ir.ty(args[0]).is_signed(), |i: usize| self.range(args[i]));
        let natural = |i: usize| arg(i).filter(|&(low, _)| low >= 0);
        let hull = |(a, b): (Range, Range)| (a.0.min(b.0), a.1.max(b.1));
        match op {
            Op::Convert(_) => arg(0),
            Op::Add => arg(0).zip(arg(1)).map(|(a, b)| (a.0 + b.0, a.1 + b.1)),
            Op::Sub => arg(0).zip(arg(1)).map(|(a, b)| (a.0 - b.1, a.1 - b.0)),
            Op::Mul => natural(0).zip(natural(1)).map(|(a, b)| (a.0 * b.0, a.1 * b.1)),
            Op::Select => arg(1).zip(arg(2)).map(hull),
            Op::Min if unsigned => natural(0).into_iter().chain(natural(1)).map(|(_, high)| (0, high)).min(),
            Op::And => natural(0).into_iter().chain(natural(1)).map(|(_, high)| (0, high)).min(),
            Op::Min | Op::Max => arg(0).zip(arg(1)).map(hull),
            Op::Rem if unsigned => natural(1).or(natural(0)).map(|(_, high)| (0, high)),
            Op::Div if !unsigned => None,
            Op::Div | Op::Shr => natural(0).map(|(_, high)| (0, high)),
            _ => None,
        }
    }

    /// The same result from 32-bit operands.
    fn operation(&mut self, op: Op, args: &[Atom]) -> Option<Atom> {
        let ty = Some(self.ir.ty(args[0])).filter(|&ty| is_long(ty))?;
        let result = match op {
            // This holds for any launch, and is no reason for a second copy of the code.
            Op::Convert(to) if to.is_int() && to.size() < 8 => {
                let low = self.low(args[0], DEPTH);
                return Some(self.ir.convert(low, to));
            }
            Op::Convert(to) if to.is_float() && self.fits(args[0]) => {
                let low = self.signed_low(args[0]);
                self.ir.convert(low, to)
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Min | Op::Max | Op::Div | Op::Rem => {
                let divides = matches!(op, Op::Div | Op::Rem);
                let narrow = if args.iter().all(|&arg| self.fits(arg)) && (ty == U64 || !divides) {
                    [args[0], args[1]].map(|arg| self.signed_low(arg))
                } else if ty == U64
                    && op != Op::Max
                    && (self.is_small(args[0]) || !divides && self.is_small(args[1]))
                {
                    [self.clipped(args[0], DEPTH)?, self.clipped(args[1], DEPTH)?]
                } else {
                    return None;
                };
                let result = self.ir.op(op, narrow);
                if self.ir.ty(result) == Scalar::Bool { result } else { self.ir.convert(result, ty) }
            }
            _ => return None,
        };
        self.changed = true;
        Some(result)
    }

    /// An index is in bounds by now, so an `i32` holds it.
    fn access(&mut self, access: &mut Access) {
        let is_own = matches!(self.ir.function.memories[access.memory.0].source, Source::Own { .. });
        if !is_own && self.ir.function.is_varying(access.index) {
            access.index = self.signed_low(access.index);
            self.changed = true;
        }
    }

    fn signed_low(&mut self, atom: Atom) -> Atom {
        let low = self.low(atom, DEPTH);
        self.ir.convert(low, I32)
    }

    fn varying_operation(&self, atom: Atom, depth: usize) -> Option<(Op, Vec<Atom>)> {
        self.original.get(&atom).filter(|_| depth > 0 && self.ir.function.is_varying(atom)).cloned()
    }

    /// The low 32 bits.
    fn low(&mut self, atom: Atom, depth: usize) -> Atom {
        if let Some(&low) = self.lows.get(&atom) {
            return low;
        }
        let is_short_shift = |args: &[Atom]| args[1].as_const().is_some_and(|count| count.bits < 32);
        let low = match self.varying_operation(atom, depth).filter(|_| is_long(self.ir.ty(atom))) {
            Some((Op::Convert(_), args)) if self.ir.ty(args[0]).is_int() => self.low(args[0], depth - 1),
            Some((
                op @ (Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Not | Op::And | Op::Or | Op::Xor | Op::Shl),
                args,
            )) if op != Op::Shl || is_short_shift(&args) => {
                let args = args.into_iter().map(|arg| self.low(arg, depth - 1)).collect();
                self.ir.apply(op, args)
            }
            Some((Op::Select, args)) => {
                let [a, b] = [args[1], args[2]].map(|arg| self.low(arg, depth - 1));
                self.ir.op(Op::Select, [args[0], a, b])
            }
            Some((Op::Saturate(U64), args)) if self.is_small(atom) => self.clip_float(args[0]),
            _ => self.ir.convert(atom, U32),
        };
        self.lows.insert(atom, low);
        low
    }

    fn clip_float(&mut self, value: Atom) -> Atom {
        if self.target == Saturates::Singles && self.ir.ty(value) == Scalar::F32 {
            return self.ir.op(Op::Saturate(U32), [value]);
        }
        let [least, greatest] = [0, SMALL].map(|bound| Const::float(self.ir.ty(value), bound as f64));
        let limited = expand::limit(&mut self.ir, value, least, greatest);
        let whole = self.ir.convert(limited, I32);
        self.ir.convert(whole, U32)
    }

    /// A `u32` that is the value if that is small, and otherwise is not small either.
    fn clipped(&mut self, atom: Atom, depth: usize) -> Option<Atom> {
        if self.range(atom).is_some_and(|(low, high)| low >= i32::MIN.into() && high <= u32::MAX.into()) {
            return Some(self.low(atom, DEPTH));
        }
        if !self.ir.function.is_varying(atom) {
            let unsigned = self.ir.convert(atom, U64);
            let limited = self.ir.op(Op::Min, [unsigned, Atom::int(U64, SMALL)]);
            return Some(self.ir.convert(limited, U32));
        }
        match self.varying_operation(atom, depth)? {
            (Op::Saturate(U64), args) => Some(self.clip_float(args[0])),
            (Op::Convert(_), args) if is_long(self.ir.ty(args[0])) => self.clipped(args[0], depth - 1),
            (Op::Select, args) => {
                let args = [args[0], self.clipped(args[1], depth / 2)?, self.clipped(args[2], depth / 2)?];
                Some(self.ir.op(Op::Select, args))
            }
            (Op::Min, args) if self.ir.ty(atom) == U64 => {
                let args = [self.clipped(args[0], depth / 2)?, self.clipped(args[1], depth / 2)?];
                Some(self.ir.op(Op::Min, args))
            }
            // A small number plus a uniform step. A step past the small numbers takes the sum past them.
            (op @ (Op::Add | Op::Sub), args) => {
                let (small, step) = if op == Op::Add && self.is_small(args[1]) {
                    (args[1], args[0])
                } else {
                    (args[0], args[1])
                };
                if !self.is_small(small) || self.ir.function.is_varying(step) {
                    return None;
                }
                let step = self.ir.convert(step, Scalar::I64);
                let step = self.ir.op(Op::Max, [step, Atom::int(Scalar::I64, -SMALL)]);
                let step = self.ir.op(Op::Min, [step, Atom::int(Scalar::I64, SMALL)]);
                let args = [self.low(small, DEPTH), self.ir.convert(step, U32)];
                Some(self.ir.op(op, args))
            }
            _ => None,
        }
    }
}

fn is_long(ty: Scalar) -> bool {
    ty.is_int() && ty.size() == 8
}
