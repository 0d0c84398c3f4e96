//! Follows which varying integers count up by one from lane to lane.
//!
//! That is what lets `image[[row, col + dx]]` be one vector load and one scalar bounds check. Whether
//! it holds can depend on a stride, a clamp or a wrap, so each fact comes with a uniform condition
//! that is computed at run time. The facts that nothing uses are removed as dead code.

use std::collections::HashMap;

use crate::ir::{Atom, Builder, Op, Rhs, Temp};
use crate::scalar::Scalar;

/// If `holds`, lane `i` has the value `first + i`, wrapped to its type.
#[derive(Clone, Copy)]
pub struct Row {
    pub first: Atom,
    pub holds: Atom,
}

/// Uniform conditions under which a bool is true in every lane, and in none.
#[derive(Clone, Copy)]
pub struct Truth {
    pub everywhere: Atom,
    pub nowhere: Atom,
}

#[derive(Default)]
pub struct Shadows {
    rows: HashMap<Atom, Row>,
    truths: HashMap<Atom, Truth>,
    /// For each value with a fact, how many operations it takes to compute it again.
    sizes: HashMap<Atom, usize>,
}

/// The longest chain of operations that `recompute` repeats.
const MAX_RECOMPUTED: usize = 12;

impl Shadows {
    pub fn row(&self, value: Atom) -> Option<Row> {
        self.rows.get(&value).copied()
    }

    pub fn truth(&self, ir: &Builder, condition: Atom) -> Truth {
        let everywhere = if ir.function.is_varying(condition) { Atom::FALSE } else { condition };
        self.truths.get(&condition).copied().unwrap_or(Truth { everywhere, nowhere: Atom::FALSE })
    }

    /// Computes a value again, for a slow path. The fast path then needs no vector of it.
    pub fn recompute(&self, ir: &mut Builder, value: Atom) -> Atom {
        match ir.definition(value).cloned() {
            Some(Rhs::Op(op, args)) if self.sizes.get(&value).is_some_and(|&size| size <= MAX_RECOMPUTED) => {
                let args = args.into_iter().map(|arg| self.recompute(ir, arg)).collect();
                ir.apply(op, args)
            }
            _ => value,
        }
    }

    /// Works out the facts for a temporary that was just defined.
    pub fn derive(&mut self, ir: &mut Builder, temp: Temp) {
        let value = Atom::Temp(temp);
        match ir.definition(value).cloned() {
            Some(Rhs::Item) => {
                _ = self
                    .rows
                    .insert(value, Row { first: ir.emit(Scalar::U64, Rhs::FirstItem), holds: Atom::TRUE })
            }
            Some(Rhs::Op(op, args)) if ir.function.is_varying(value) => {
                if ir.ty(value) == Scalar::Bool {
                    self.truths.extend(self.derive_truth(ir, op, &args).map(|truth| (value, truth)));
                } else {
                    self.rows.extend(
                        self.derive_row(ir, op, &args)
                            .filter(|row| row.holds != Atom::FALSE)
                            .map(|row| (value, row)),
                    );
                }
                if self.rows.contains_key(&value) || self.truths.contains_key(&value) {
                    self.sizes
                        .insert(value, 1 + args.iter().filter_map(|arg| self.sizes.get(arg)).sum::<usize>());
                }
            }
            _ => {}
        }
    }

    /// Of two operands the row and the uniform one, and whether the row comes first.
    fn row_and_uniform(&self, ir: &Builder, args: &[Atom]) -> Option<(Row, Atom, bool)> {
        let pair = |row: Atom, other: Atom, leads| {
            Some((self.row(row)?, other, leads)).filter(|_| !ir.function.is_varying(other))
        };
        pair(args[0], *args.get(1)?, true).or_else(|| pair(args[1], args[0], false))
    }

    fn derive_row(&self, ir: &mut Builder, op: Op, args: &[Atom]) -> Option<Row> {
        let provided = |ir: &mut Builder, row: Row, condition: Atom| Row {
            holds: ir.op(Op::And, [row.holds, condition]),
            ..row
        };
        match op {
            Op::Convert(to) if to.is_int() => {
                let mut row = self.row(args[0])?;
                if to.bits() > ir.ty(args[0]).bits() {
                    row.holds = unwrapped(ir, row).1;
                }
                Some(Row { first: ir.convert(row.first, to), ..row })
            }
            Op::Select => {
                let truth = self.truth(ir, args[0]);
                let nowhere =
                    if ir.function.is_varying(args[0]) { truth.nowhere } else { ir.op(Op::Not, [args[0]]) };
                let sides = [(args[1], truth.everywhere), (args[2], nowhere)];
                sides.into_iter().find_map(|(side, taken)| {
                    self.row(side).filter(|_| taken != Atom::FALSE).map(|row| provided(ir, row, taken))
                })
            }
            _ => match (op, self.row_and_uniform(ir, args)?) {
                (Op::Add, (row, other, _)) | (Op::Sub, (row, other, true)) => {
                    Some(Row { first: ir.op(op, [row.first, other]), ..row })
                }
                (Op::Mul, (row, other, _)) => {
                    let is_one = ir.op(Op::Eq, [other, Atom::int(ir.ty(other), 1)]);
                    Some(provided(ir, row, is_one))
                }
                (Op::Min | Op::Max, (row, other, _)) => {
                    let (last, holds) = unwrapped(ir, row);
                    let untouched =
                        ir.op(Op::Le, if op == Op::Min { [last, other] } else { [other, row.first] });
                    Some(provided(ir, Row { holds, ..row }, untouched))
                }
                _ => None,
            },
        }
    }

    fn derive_truth(&self, ir: &mut Builder, op: Op, args: &[Atom]) -> Option<Truth> {
        match op {
            Op::Not => self
                .truths
                .get(&args[0])
                .map(|truth| Truth { everywhere: truth.nowhere, nowhere: truth.everywhere }),
            Op::And | Op::Or if args.iter().any(|arg| self.truths.contains_key(arg)) => {
                let [a, b] = [args[0], args[1]].map(|arg| match ir.function.is_varying(arg) {
                    true => self.truth(ir, arg),
                    false => Truth { everywhere: arg, nowhere: ir.op(Op::Not, [arg]) },
                });
                let dual = if op == Op::And { Op::Or } else { Op::And };
                Some(Truth {
                    everywhere: ir.op(op, [a.everywhere, b.everywhere]),
                    nowhere: ir.op(dual, [a.nowhere, b.nowhere]),
                })
            }
            Op::Lt | Op::Le => {
                let (row, other, leads) = self.row_and_uniform(ir, args)?;
                let (last, holds) = unwrapped(ir, row);
                // The lanes are in order, so the two ends decide.
                let (hardest, easiest) = if leads {
                    ([last, other], [row.first, other])
                } else {
                    ([other, row.first], [other, last])
                };
                let (all, some) = (ir.op(op, hardest), ir.op(op, easiest));
                let none = ir.op(Op::Not, [some]);
                Some(Truth {
                    everywhere: ir.op(Op::And, [holds, all]),
                    nowhere: ir.op(Op::And, [holds, none]),
                })
            }
            _ => None,
        }
    }
}

/// The last lane's value, and the condition that the row holds and does not wrap on the way there.
fn unwrapped(ir: &mut Builder, row: Row) -> (Atom, Atom) {
    let width = ir.emit(Scalar::U64, Rhs::Width);
    let span = ir.op(Op::Sub, [width, Atom::index(1)]);
    let span = ir.convert(span, ir.ty(row.first));
    let last = ir.op(Op::Add, [row.first, span]);
    let in_order = ir.op(Op::Le, [row.first, last]);
    (last, ir.op(Op::And, [row.holds, in_order]))
}
