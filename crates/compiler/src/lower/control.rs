//! Branches, matches and loops.

use std::rc::Rc;

use super::pattern::Fit;
use super::value::{Function, Place, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::{self, Atom, Op, Stmt};
use crate::scalar::Scalar;
use crate::types::Ty;
use crate::types::tree::{self, Arm, Closure, Expr, Kind, Pat, Target};

/// The end of the innermost construct that lowering itself leaves by a jump.
const DONE: Target = Target::MAX;

/// A loop with a known count is unrolled up to this many rounds and this many statements. Its
/// indices into local arrays are then constants, so the arrays can live in registers.
const UNROLL_ROUNDS: u64 = 64;
const UNROLL_SIZE: usize = 600;

fn binds(condition: &Expr<'_>) -> bool {
    match &condition.kind {
        Kind::Let(..) => true,
        Kind::And(left, right) => binds(left) || binds(right),
        _ => false,
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn block(
        &mut self,
        stmts: &[tree::Stmt<'a>],
        tail: Option<&Expr<'a>>,
        ty: &Ty,
    ) -> Flow<Value<'a>> {
        for stmt in stmts {
            match stmt {
                tree::Stmt::Expr(expr) => _ = self.value(expr)?,
                tree::Stmt::Let { pat, value: None, .. } => self.declare(pat)?,
                tree::Stmt::Let { pat, value: Some(value), otherwise } => {
                    let place = self.place(value, pat.borrows())?;
                    if let Some(otherwise) = otherwise {
                        let matches = self.test(pat, &place)?;
                        let fails = self.ir.op(Op::Not, [matches]);
                        self.when(fails, |this| {
                            this.value(otherwise)
                                .and_then(|_| this.error("the `else` of a `let` must not end"))
                        })?;
                    }
                    self.bind(pat, &place, if otherwise.is_some() { Fit::Tested } else { Fit::Exhaustive })?;
                }
            }
        }
        match (tail, self.resolve(ty)) {
            (Some(tail), _) => self.value(tail),
            (None, ty) if ty == Ty::unit() => Ok(Value::unit()),
            (None, ty) => self.error(format!(
                "mismatched types: expected `{}`, but the block ends without a value",
                self.show(&ty)
            )),
        }
    }

    pub(super) fn conditional(
        &mut self,
        condition: &Expr<'a>,
        then: &Expr<'a>,
        otherwise: Option<&Expr<'a>>,
        ty: &Ty,
    ) -> Flow<Value<'a>> {
        let otherwise =
            |this: &mut Self| otherwise.map_or(Ok(Value::unit()), |otherwise| this.value(otherwise));
        match &condition.kind {
            Kind::Let(pat, value) => {
                let place = self.place(value, pat.borrows())?;
                let matches = self.test(pat, &place)?;
                self.branch(
                    matches,
                    ty,
                    |this| this.bind(pat, &place, Fit::Tested).and_then(|()| this.value(then)),
                    otherwise,
                )
            }
            _ if binds(condition) => self.labelled(DONE, ty, |this| {
                this.provided(condition, false, &mut |this| {
                    this.value(then).and_then(|value| this.jump(DONE, value))
                })?;
                otherwise(this)
            }),
            _ => {
                let holds = self.value(condition)?.atom();
                self.branch(holds, ty, |this| this.value(then), otherwise)
            }
        }
    }

    /// Runs `then` where the condition holds, with the names that it binds. `repeats` says that Rust may evaluate the
    /// condition several times.
    fn provided(
        &mut self,
        condition: &Expr<'a>,
        repeats: bool,
        then: &mut dyn FnMut(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        match &condition.kind {
            Kind::Let(pat, value) => {
                let place = self.part_of_guard(repeats, |this| this.place(value, pat.borrows()))?;
                self.matching(pat, &place, then)
            }
            Kind::And(left, right) if binds(condition) => {
                self.provided(left, repeats, &mut |this| this.provided(right, repeats, then))
            }
            _ => {
                let holds = self.part_of_guard(repeats, |this| this.value(condition))?.atom();
                self.when(holds, then)
            }
        }
    }

    fn matching(
        &mut self,
        pat: &Pat<'a>,
        place: &Place<'a>,
        then: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let matches = self.test(pat, place)?;
        self.when(matches, |this| this.bind(pat, place, Fit::Tested).and_then(|()| then(this)))
    }

    pub(super) fn choose(&mut self, value: &Expr<'a>, arms: &[Arm<'a>], ty: &Ty) -> Flow<Value<'a>> {
        let place = self.place(value, arms.iter().any(|arm| arm.pat.borrows()))?;
        let take = |this: &mut Self, arm: &Arm<'a>, fit| {
            this.bind(&arm.pat, &place, fit).and_then(|()| this.value(&arm.value))
        };
        // rustc has checked that some arm matches, so the last needs no test.
        match arms {
            [first, last] if first.guard.is_none() && last.guard.is_none() => {
                let matches = self.test(&first.pat, &place)?;
                self.branch(
                    matches,
                    ty,
                    |this| take(this, first, Fit::Tested),
                    |this| take(this, last, Fit::Exhaustive),
                )
            }
            _ => self.labelled(DONE, ty, |this| {
                for (i, arm) in arms.iter().enumerate() {
                    let mut finish =
                        |this: &mut Self| this.value(&arm.value).and_then(|value| this.jump(DONE, value));
                    match &arm.guard {
                        None if i + 1 == arms.len() => return take(this, arm, Fit::Exhaustive),
                        None => this.matching(&arm.pat, &place, finish)?,
                        Some(guard) => this.matching(&arm.pat, &place, |this| {
                            this.provided(guard, arm.pat.has_alternatives(), &mut finish)
                        })?,
                    }
                }
                Err(this.unreachable())
            }),
        }
    }

    pub(super) fn repeat<T>(&mut self, round: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<T> {
        let (body, _) = self.nested(round)?;
        self.ir.push(Stmt::Loop(body));
        Err(Stop::Diverged)
    }

    pub(super) fn for_each(&mut self, values: &Expr<'a>, body: &Rc<Closure<'a>>) -> Flow<()> {
        let iterator = self.value(values)?;
        if self.program.is(&self.resolve(&values.ty), "Stream") {
            return self.rounds(&iterator, body);
        }
        let visit =
            Function::LoopBody { code: Rc::clone(body), frame: self.frame.clone(), exits: self.exits.len() };
        self.call(&iterator.part(0), vec![iterator.part(1), Value::Function(visit.into())]).map(drop)
    }

    /// A stream is `any`, `last` and `get`: if there are any rounds, they are `get(0)` to `get(last)`.
    /// So the counter is the same in every lane, even where the bounds are not.
    fn rounds(&mut self, stream: &Value<'a>, body: &Closure<'a>) -> Flow<()> {
        let (any, last, get) = (stream.part(0).atom(), stream.part(1).atom(), stream.part(2));
        let round = |this: &mut Self, counter: Atom| {
            let item = this.call(&get, vec![Value::Scalar(counter)])?;
            this.when(item.part(0).atom(), |this| this.enter(body, vec![item.part(2).part(0)]).map(drop))
        };
        if let (Atom::TRUE, Some(last)) =
            (any, last.as_const().map(|last| last.bits).filter(|&last| last < UNROLL_ROUNDS))
        {
            let edges: Vec<_> = self.exits.iter().map(|exit| exit.edges.len()).collect();
            let (mut first, ends) = self.nested(|this| round(this, Atom::index(0)))?;
            if ends.is_none() || ir::size(&first) * last as usize <= UNROLL_SIZE {
                self.ir.block.append(&mut first);
                ends.ok_or(Stop::Diverged)?;
                return (1..=last as usize).try_for_each(|counter| round(self, Atom::index(counter)));
            }
            self.exits.iter_mut().zip(edges).for_each(|(exit, len)| exit.edges.truncate(len));
        }
        self.when(any, |this| {
            let rounds = |this: &mut Self| {
                let counter = this.ir.slot(Scalar::U64, 1, Some("round".to_owned()));
                this.ir.push(Stmt::Declare(counter));
                this.repeat(|this| {
                    let current = this.ir.get(counter);
                    round(this, current)?;
                    let is_last = this.ir.op(Op::Eq, [current, last]);
                    this.when(is_last, |this| this.jump(DONE, Value::unit()))?;
                    let next = this.ir.op(Op::Add, [current, Atom::index(1)]);
                    this.ir.set(counter, next);
                    Ok(())
                })
            };
            this.labelled(DONE, &Ty::unit(), rounds).map(drop)
        })
    }
}
