//! Blocks, branches, loops and jumps.
//!
//! An expression that never gives a value gets a type variable, which fits anywhere.

use syn::{Error, Result};

use super::expectation::Expect;
use super::path::hygiene_error;
use super::tree::{Arm, Closure, Expr, Kind, Pat, Stmt, Target};
use super::{Binding, Checker, Enclosing, Sort, Ty};
use crate::copies::address;
use crate::reference::Place;
use crate::tokens::{differ_in_hygiene, mentions};

/// A block without any such word ends.
fn may_not_end(word: &syn::Ident) -> bool {
    let words =
        ["break", "continue", "loop", "match", "panic", "return", "todo", "unimplemented", "unreachable"];
    words.iter().any(|known| word == known)
}

/// What stands before an arm's `=>`, with the guard still to be checked.
pub(super) struct ArmHead<'a> {
    pat: Pat<'a>,
    bindings: Vec<Binding>,
    guard: Option<&'a syn::Expr>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn control(&mut self, expr: &'a syn::Expr, expect: &Expect) -> Result<Expr<'a>> {
        use syn::Expr as E;
        match expr {
            E::Block(syn::ExprBlock { label: None, block, .. }) | E::Const(syn::ExprConst { block, .. }) => {
                match expect {
                    Expect::Type(ty) => self.block(block, ty),
                    _ => self.statements(block, |checker, tail| checker.expr(tail, expect)),
                }
            }
            E::Block(block) => {
                let ty = self.expected(expect);
                // What an earlier `break` has given is not expected of the last value.
                let is_known = self.table.sort(&ty) != Some(Sort::Any);
                let ty = self.join(ty).ty;
                let inner = if is_known || matches!(expect, Expect::CastTo(_)) { expect } else { &Expect::Nothing };
                self.breakable(block.label.as_ref(), ty.clone(), None, |checker| {
                    let value = checker.statements(&block.block, |checker, tail| {
                        let value = checker.expr(tail, inner)?;
                        checker.coerce_at(value, &ty, Some(tail))
                    })?;
                    checker.unify(&ty, &value.ty).map(|()| value)
                })
            }
            E::If(branch) => {
                let ty = if branch.else_branch.is_some() { self.expected(expect) } else { Ty::unit() };
                let mut join = self.join(ty);
                let (condition, mut then) = self.scoped(|checker| {
                    let condition = checker.coerced(&branch.cond, &Ty::BOOL)?;
                    Ok((condition, checker.block(&branch.then_branch, &join.ty)?))
                })?;
                let otherwise = branch.else_branch.as_ref().map(|(_, value)| self.branch(&mut join, value));
                let mut otherwise = otherwise.transpose()?;
                let ty = self.joined(join, [&mut then].into_iter().chain(&mut otherwise))?;
                Ok(self.node(Kind::If(Box::new(condition), Box::new(then), otherwise.map(Box::new)), ty))
            }
            E::Let(test) => {
                let value = self.infer(&test.expr)?;
                let pat = self.pattern(&test.pat, &value.ty)?;
                Ok(self.node(Kind::Let(Box::new(pat), Box::new(value)), Ty::BOOL))
            }
            E::Match(choice) => {
                let (value, ty) = (self.infer(&choice.expr)?, self.expected(expect));
                let mut join = self.join(ty);
                // rustc learns from all the patterns before it looks at any arm.
                let heads = choice.arms.iter().map(|arm| self.arm_head(&arm.pat, &value.ty));
                let heads = heads.collect::<Result<Vec<_>>>()?;
                let arms = heads.into_iter().zip(&choice.arms);
                let arms = arms.map(|(head, arm)| self.arm(head, |checker| checker.branch(&mut join, &arm.body)));
                let mut arms = arms.collect::<Result<Vec<_>>>()?;
                let ty = self.joined(join, arms.iter_mut().map(|arm| &mut arm.value))?;
                Ok(self.node(Kind::Match(Box::new(value), arms), ty))
            }
            E::Try(attempt) => self.question_mark(&attempt.expr),
            E::Loop(repeat) => {
                let ty = self.expected(expect);
                self.looping(repeat.label.as_ref(), ty, |checker, _, next| {
                    let body = checker.block(&repeat.body, &Ty::unit())?;
                    let round = checker.node(Kind::Labelled(next, Box::new(body)), Ty::unit());
                    Ok(checker.node(Kind::Loop(Box::new(round)), Ty::unit()))
                })
            }
            E::While(repeat) => self.looping(repeat.label.as_ref(), Ty::unit(), |checker, exit, next| {
                let condition = Box::new(checker.coerced(&repeat.cond, &Ty::BOOL)?);
                let (body, leave) = (
                    checker.block(&repeat.body, &Ty::unit())?,
                    checker.node(Kind::Break(exit, None), Ty::unit()),
                );
                let round =
                    checker.node(Kind::If(condition, Box::new(body), Some(Box::new(leave))), Ty::unit());
                let round = checker.node(Kind::Labelled(next, Box::new(round)), Ty::unit());
                Ok(checker.node(Kind::Loop(Box::new(round)), Ty::unit()))
            }),
            E::ForLoop(repeat) => self.for_loop(repeat),
            E::Break(jump) => {
                let enclosing = self.jump_target(jump.label.as_ref())?;
                self.leave(enclosing, jump.expr.as_deref())
            }
            E::Continue(jump) => {
                let next = self.enclosing[self.jump_target(jump.label.as_ref())?]
                    .next
                    .ok_or_else(|| self.error("only a loop can be continued"))?;
                Ok(self.never(Kind::Break(next, None)))
            }
            E::Return(jump) => self.leave(0, jump.expr.as_deref()),
            _ => Err(self.error(
                "kernels do not have this kind of expression; parlane's docs/language.md lists those they have",
            )),
        }
    }

    pub(super) fn never(&mut self, kind: Kind<'a>) -> Expr<'a> {
        let ty = self.fresh();
        self.node(kind, ty)
    }

    /// A block whose value must coerce to `ty`.
    pub(super) fn block(&mut self, block: &'a syn::Block, ty: &Ty) -> Result<Expr<'a>> {
        let value = self.statements(block, |checker, tail| checker.coerced(tail, ty))?;
        self.unify(ty, &value.ty).map(|()| value)
    }

    fn statements(
        &mut self,
        block: &'a syn::Block,
        tail: impl FnOnce(&mut Self, &'a syn::Expr) -> Result<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        self.scoped(|checker| {
            if let Some(scope) = checker.program.items.block_scope(block) {
                (checker.env.scope, checker.inside) = (scope, Some((Place::Block(address(block)), scope)));
            }
            let (rest, last) = match block.stmts.split_last() {
                Some((syn::Stmt::Expr(last, None), rest)) => (rest, Some(last)),
                Some((syn::Stmt::Macro(last @ syn::StmtMacro { semi_token: None, .. }), rest)) => {
                    (rest, Some(checker.program.as_expr(&last.mac)))
                }
                _ => (&block.stmts[..], None),
            };
            let mut stmts = Vec::new();
            for stmt in rest {
                stmts.push(match stmt {
                    syn::Stmt::Local(local) => checker.binding(local)?,
                    syn::Stmt::Expr(expr, _) => Stmt::Expr(checker.infer(expr)?),
                    syn::Stmt::Macro(invocation) => {
                        Stmt::Expr(checker.infer(checker.program.as_expr(&invocation.mac))?)
                    }
                    syn::Stmt::Item(item) if checker.program.items.block_scope(block).is_none() => {
                        return Err(Error::new_spanned(item, "move this item out of the macro's arguments"));
                    }
                    syn::Stmt::Item(_) => continue,
                });
            }
            // Without a value it is `()` or never ends. Lowering knows which, and checks.
            Ok(match last.map(|last| tail(checker, last)).transpose()? {
                Some(value) => Expr {
                    ty: value.ty.clone(),
                    ..checker.node(Kind::Block(stmts, Some(Box::new(value))), Ty::BOOL)
                },
                None if checker.in_library() || mentions(block, &may_not_end) => {
                    let value = checker.never(Kind::Block(stmts, None));
                    checker.valueless.push(value.ty.clone());
                    value
                }
                None => checker.node(Kind::Block(stmts, None), Ty::unit()),
            })
        })
    }

    fn binding(&mut self, local: &'a syn::Local) -> Result<Stmt<'a>> {
        let (pat, written) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.ty(&typed.ty)?)),
            pat => (pat, None),
        };
        let value = local.init.as_ref().map(|init| match &written {
            Some(ty) => self.coerced(&init.expr, ty),
            None => self.infer(&init.expr),
        });
        let value = value.transpose()?;
        let is_doubtful = written.as_ref().is_some_and(|ty| self.may_follow_from_bounds(ty));
        let ty = written.or(value.as_ref().map(|value| value.ty.clone())).unwrap_or_else(|| self.fresh());
        let is_untyped = value.is_none() && self.is_open(&ty);
        let (pat, bindings) = self.pattern_apart(pat, &ty)?;
        if let Some(init) = local.init.as_ref().filter(|_| is_doubtful) {
            // The check takes its value, and so would leave a copy for the pattern to change.
            if pat.borrows() {
                return Err(Error::new_spanned(
                    &local.pat,
                    "beside a `ref mut`, write this type without `_`",
                ));
            }
            self.confirm_coerced(&init.expr, &ty, true);
        }
        self.untyped.extend(bindings.iter().map(|binding| binding.local).filter(|_| is_untyped));
        let otherwise = local.init.as_ref().and_then(|init| init.diverge.as_ref());
        let otherwise = otherwise.map(|(_, block)| self.infer(block)).transpose()?;
        self.visible.extend(bindings);
        Ok(Stmt::Let { pat, value, otherwise })
    }

    /// A pattern and its bindings, which are not in scope yet.
    fn pattern_apart(&mut self, pat: &'a syn::Pat, ty: &Ty) -> Result<(Pat<'a>, Vec<Binding>)> {
        let visible = self.visible.len();
        Ok((self.pattern(pat, ty)?, self.visible.split_off(visible)))
    }

    pub(super) fn arm_head(&mut self, pat: &'a syn::Pat, ty: &Ty) -> Result<ArmHead<'a>> {
        let (pat, guard) = match pat {
            syn::Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            _ => (pat, None),
        };
        self.pattern_apart(pat, ty).map(|(pat, bindings)| ArmHead { pat, bindings, guard })
    }

    pub(super) fn arm(
        &mut self,
        ArmHead { pat, bindings, guard }: ArmHead<'a>,
        value: impl FnOnce(&mut Self) -> Result<Expr<'a>>,
    ) -> Result<Arm<'a>> {
        self.scoped(|checker| {
            checker.visible.extend(bindings);
            let guard = guard.map(|guard| checker.coerced(guard, &Ty::BOOL)).transpose()?;
            // Rust tries the guard again for each alternative that matches, with its own bindings.
            if guard.is_some() && pat.has_binding_alternatives() {
                return Err(checker.error(
                    "write each alternative as an arm of its own, since they bind names and have a guard",
                ));
            }
            Ok(Arm { pat, guard, value: value(checker)? })
        })
    }

    /// `value?` is `match value { Some(x) => x, None => return None }`, or the same with `Ok` and `Err(e)`.
    fn question_mark(&mut self, value: &'a syn::Expr) -> Result<Expr<'a>> {
        let value = self.infer(value)?;
        let is_result = self.program.is(&self.known(&value.ty)?, "Result");
        let (path, goes_on, leaves) =
            if is_result { ("core::result::Result", 0, 1) } else { ("core::option::Option", 1, 0) };
        let (given, returned) = (self.library_type(path)?, self.library_type(path)?);
        self.unify(&given, &value.ty)?;
        let Enclosing { exit, ref ty, .. } = self.enclosing[0];
        let fits = self.table.unify(ty, &returned);
        for whole in [&given, &returned].into_iter().filter(|_| is_result) {
            self.note_guess(&whole.args()[1]);
        }
        if !fits || is_result && !self.table.unify(&given.args()[1], &returned.args()[1]) {
            let wanted = if is_result {
                "a `Result` with the same error; `.ok()?` gives `None`"
            } else {
                "an `Option`"
            };
            return Err(self.error(format!("`?` needs a function that returns {wanted}")));
        }
        if is_result {
            self.selections.push((self.source, vec![given.args()[1].clone(); 2]));
        }
        // A pattern for the variant's field of that type, if it has one, and the field's value.
        let mut variant = |index, field: Option<&Ty>| -> Result<_> {
            let Some(ty) = field else { return Ok((Pat::Wild, None)) };
            let local = self.declare(None, ty.clone(), false);
            Ok((
                Pat::Fields(index, vec![(0, Pat::binding(local))]),
                Some(self.node(Kind::Local(local), ty.clone())),
            ))
        };
        let ((some, inner), (other, error)) =
            (variant(goes_on, given.args().first())?, variant(leaves, given.args().get(1))?);
        let fields = Vec::from_iter(error.map(|error| (0, error)));
        let failure = self.node(Kind::Build { variant: leaves, fields, base: None }, returned);
        let (inner, ty) = (inner.expect("both have a first argument"), given.args()[0].clone());
        let leave = self.node(Kind::Break(exit, Some(Box::new(failure))), ty.clone());
        let arms =
            vec![Arm { pat: some, guard: None, value: inner }, Arm { pat: other, guard: None, value: leave }];
        Ok(self.node(Kind::Match(Box::new(value), arms), ty))
    }

    fn breakable(
        &mut self,
        label: Option<&syn::Label>,
        ty: Ty,
        next: Option<Target>,
        check: impl FnOnce(&mut Self) -> Result<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        let exit = self.target();
        self.enclosing.push(Enclosing {
            label: label.map(|label| label.name.ident.clone()),
            exit,
            ty: ty.clone(),
            next,
        });
        let body = self.scoped(check)?;
        self.enclosing.pop();
        Ok(self.node(Kind::Labelled(exit, Box::new(body)), ty))
    }

    /// `check` gets what `break` leaves, and what `continue` leaves.
    fn looping(
        &mut self,
        label: Option<&syn::Label>,
        ty: Ty,
        check: impl FnOnce(&mut Self, Target, Target) -> Result<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        let next = self.target();
        self.breakable(label, ty, Some(next), |checker| {
            check(checker, checker.enclosing[checker.enclosing.len() - 1].exit, next)
        })
    }

    /// The `Stream` or `Loop` that a loop over these values runs, and the type of its items.
    pub(super) fn looped(&mut self, values: Expr<'a>) -> Result<(Expr<'a>, Ty)> {
        let message = format!(
            "a kernel cannot loop over `{}`; it loops over ranges, arrays and slices",
            self.show(&values.ty)
        );
        let (source, iterator) = (values.source, self.library_call(values, "into_iter")?);
        let looped = iterator.map(|iterator| self.library_call(iterator, "looped")).transpose()?.flatten();
        let looped = looped.ok_or_else(|| Error::new_spanned(source, message))?;
        let item = self.table.shallow(&looped.ty).args()[0].clone();
        Ok((looped, item))
    }

    fn for_loop(&mut self, repeat: &'a syn::ExprForLoop) -> Result<Expr<'a>> {
        let (values, item) = self.infer(&repeat.expr).and_then(|values| self.looped(values))?;
        self.looping(repeat.label.as_ref(), Ty::unit(), |checker, _, next| {
            let params = vec![(checker.pattern(&repeat.pat, &item)?, item)];
            let value = checker.block(&repeat.body, &Ty::unit())?;
            let body = Closure { params, value, target: next, is_move: false, uses: Vec::new() };
            Ok(checker.node(Kind::For(Box::new(values), body.into()), Ty::unit()))
        })
    }

    /// The index in `enclosing` of what has that label, or else of the innermost loop.
    fn jump_target(&self, label: Option<&syn::Lifetime>) -> Result<usize> {
        let label = label.map(|label| &label.ident);
        let fits = |enclosing: &Enclosing| {
            if label.is_some() { enclosing.label.as_ref() == label } else { enclosing.next.is_some() }
        };
        let found = self.enclosing.iter().rposition(fits);
        let found = found.ok_or_else(|| self.error("there is no such loop around this"))?;
        match label.zip(self.enclosing[found].label.as_ref()) {
            Some((used, given))
                if self.enclosing[..found].iter().any(fits) && differ_in_hygiene(used, given) =>
            {
                Err(hygiene_error(used))
            }
            _ => Ok(found),
        }
    }

    fn leave(&mut self, enclosing: usize, value: Option<&'a syn::Expr>) -> Result<Expr<'a>> {
        let (exit, ty) = (self.enclosing[enclosing].exit, self.enclosing[enclosing].ty.clone());
        let value = match value {
            Some(value) => Some(Box::new(self.coerced(value, &ty)?)),
            None => self.unify(&ty, &Ty::unit()).map(|()| None)?,
        };
        self.note_meeting(&ty);
        Ok(self.never(Kind::Break(exit, value)))
    }
}
