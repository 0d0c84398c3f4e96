//! Questions that may have to wait for types which come later, and the end of inference.

use std::mem;

use syn::{Ident, Result};

use super::bounds::Bound;
use super::declared::Declared;
use super::operation::{Builtin, Operation};
use super::tree::Callee;
use super::{Checker, Sort, Ty};
use crate::resolve::ScopeId;

pub(super) const NOT_INFERRED: &str = "the types here cannot be inferred; add a type annotation";

/// A question that is open until more types are known.
pub struct Pending<'a> {
    question: Question,
    source: Option<&'a syn::Expr>,
    scope: ScopeId,
}

enum Question {
    /// Which code an operator or a conversion is.
    Operation(Operation),
    /// Which code a trait's function is.
    Declared(Declared),
    /// The signed or unsigned integer of a type's size.
    Twin { of: Ty, signed: bool, is: Ty },
    /// A bound's associated type of that name.
    Projection { bound: Bound, name: Ident, is: Ty },
    /// The same, where it only helps to infer a callee's parameter.
    Binding { bound: Bound, name: Ident, is: Ty },
    /// That a sum or a product has the type of its items.
    Total { total: Ty, item: Ty },
}

impl<'a> Checker<'a, '_> {
    /// Asks for the method of the library's trait `name`, to be answered as soon as it can be.
    pub(super) fn ask(
        &mut self,
        name: &str,
        operands: Vec<Ty>,
        output: Ty,
        builtin: Builtin,
    ) -> Result<Callee> {
        let callee = self.callees.len();
        self.callees.push(None);
        let operation = Operation { name: name.to_owned(), operands, output, callee, builtin };
        self.pose(Question::Operation(operation)).map(|()| callee)
    }

    pub(super) fn choose_later(&mut self, declared: Declared) -> Result<()> {
        self.pose(Question::Declared(declared))
    }

    pub(super) fn require_total(&mut self, total: Ty, item: Ty) -> Result<()> {
        self.pose(Question::Total { total, item })
    }

    /// A variable for an associated type of a bound whose types are not known yet.
    pub(super) fn project_later(&mut self, bound: Bound, name: &Ident) -> Result<Ty> {
        let is = self.fresh();
        self.pose(Question::Projection { bound, name: name.clone(), is: is.clone() }).map(|()| is)
    }

    /// Makes a type the bound's associated type of that name, if that can be worked out.
    pub(super) fn infer_from_binding(&mut self, bound: Bound, name: &Ident, is: Ty) -> Result<()> {
        self.pose(Question::Binding { bound, name: name.clone(), is })
    }

    fn pose(&mut self, question: Question) -> Result<()> {
        if !self.answer(&question)? {
            self.pending.push(Pending { question, source: self.source, scope: self.env.scope });
        }
        Ok(())
    }

    pub(super) fn twin(&mut self, of: &Ty, signed: bool) -> Ty {
        let is = self.table.fresh(Sort::Int);
        let question = Question::Twin { of: of.clone(), signed, is: is.clone() };
        if !matches!(self.answer(&question), Ok(true)) {
            self.pending.push(Pending { question, source: self.source, scope: self.env.scope });
        }
        is
    }

    /// As `solve`, if an associated type waits, which a later argument or the result may need.
    pub(super) fn solve_projections(&mut self) -> Result<()> {
        let waits = |pending: &Pending<'_>| {
            matches!(pending.question, Question::Projection { .. } | Question::Binding { .. })
        };
        if self.pending.iter().any(waits) { self.solve() } else { Ok(()) }
    }

    /// Answers all that can be answered.
    pub(super) fn solve(&mut self) -> Result<()> {
        loop {
            let (mut has_answered, outer) = (false, (self.source, self.env.scope));
            for pending in mem::take(&mut self.pending) {
                (self.source, self.env.scope) = (pending.source, pending.scope);
                match self.answer(&pending.question)? {
                    true => has_answered = true,
                    false => self.pending.push(pending),
                }
            }
            (self.source, self.env.scope) = outer;
            if !has_answered {
                return Ok(());
            }
        }
    }

    /// Ends inference: literals that nothing constrains become `i32` and `f64`.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.solve()?;
        let totals = self.pending.iter().filter_map(|pending| match &pending.question {
            Question::Total { total, item } => Some((pending.source, total.clone(), item.clone())),
            _ => None,
        });
        for (source, total, item) in totals.collect::<Vec<_>>() {
            self.source = source;
            self.settle_total(&total, &item, true)?;
            self.solve()?;
        }
        self.settle_comparisons()?;
        // A twin is an integer, but which one follows from the type that it waits for.
        let twins = self.pending.iter().filter_map(|pending| match &pending.question {
            Question::Twin { of, .. } => Some(of.clone()),
            _ => None,
        });
        for of in twins.collect::<Vec<_>>() {
            let sort = if self.table.is_float(&of) { Sort::Float } else { Sort::Int };
            self.table.unify(&of, &sort.fallback().expect("a literal has one"));
            self.solve()?;
        }
        self.table.fall_back(&[Sort::Int, Sort::Float]);
        self.solve()?;
        for ty in mem::take(&mut self.valueless) {
            self.table.unify(&ty, &Ty::unit());
        }
        self.solve()?;
        if let Some(pending) =
            self.pending.iter().find(|pending| !matches!(pending.question, Question::Binding { .. }))
        {
            self.source = pending.source;
            return Err(self.error(NOT_INFERRED));
        }
        // The bounds of an associated type are read when it is first named.
        self.unread.take().map_or(Ok(()), Err)?;
        self.refuse_unknown_types()?;
        self.refuse_late_stand_ins()?;
        self.refuse_alike()?;
        self.refuse_coercible()?;
        self.table.fall_back(&[Sort::Any]);
        Ok(())
    }

    /// Says whether the types are known well enough. A total that is not known `may_guess` its items' type,
    /// though a bound can give it another that stands for the same.
    fn settle_total(&mut self, total: &Ty, item: &Ty, may_guess: bool) -> Result<bool> {
        let (item, is_open) = (self.peeled(item), |ty: &Ty| self.table.sort(ty) == Some(Sort::Any));
        if is_open(&item) || is_open(total) && !may_guess {
            return Ok(false);
        }
        let number = self.peeled(&self.table.erased(&item));
        let fits = self.table.unify(total, &item) || self.table.unify(&self.table.erased(total), &number);
        let is_number = self.table.erased(total).head().is_none();
        let message = "in kernels a sum or a product is a number of its items' type; use `fold`";
        (fits && is_number).then_some(true).ok_or_else(|| self.error(message))
    }

    /// Gives a side of a comparison that is still unknown the type of the other.
    fn settle_comparisons(&mut self) -> Result<()> {
        let is_comparison = |pending: &Pending<'_>| {
            matches!(pending.question, Question::Operation(Operation { builtin: Builtin::Comparison, .. }))
        };
        while let Some(first) = self.pending.iter().position(is_comparison) {
            let Pending { question, source, scope } = self.pending.remove(first);
            let Question::Operation(comparison) = question else { unreachable!("it is one") };
            self.scoped(|checker| {
                (checker.source, checker.env.scope) = (source, scope);
                // What is unknown may be a reference, and so hide some of the other's.
                let [left, right] = [0, 1].map(|side| checker.references_around(&comparison.operands[side]));
                if left == right { checker.comparable(&comparison) } else { Err(checker.error(NOT_INFERRED)) }
            })?;
            self.solve()?;
        }
        Ok(())
    }

    pub(super) fn references_around(&self, ty: &Ty) -> usize {
        self.table.shallow(ty).pointee().map_or(0, |inner| 1 + self.references_around(inner))
    }

    /// The type behind any references.
    pub(super) fn peeled(&self, ty: &Ty) -> Ty {
        let ty = self.table.shallow(ty);
        ty.pointee().map_or_else(|| ty.clone(), |inner| self.peeled(inner))
    }

    fn answer(&mut self, question: &Question) -> Result<bool> {
        match question {
            Question::Operation(operation) => self.choose_operation(operation),
            Question::Declared(declared) => self.choose_declared(declared),
            Question::Total { total, item } => {
                self.settle_total(total, item, self.assumed.generics.is_empty())
            }
            Question::Projection { bound, name, is } => match self.projected(bound, name)? {
                Some(found) => self.unify(is, &found).map(|()| true),
                None => Ok(false),
            },
            Question::Binding { bound, is, .. }
                if bound.types.iter().chain([is]).all(|ty| self.table.is_known(ty)) =>
            {
                Ok(true)
            }
            Question::Binding { bound, name, is } => Ok(match self.projected(bound, name) {
                Ok(Some(found)) => self.unify(is, &found).map(|()| true)?,
                Ok(None) => false,
                Err(_) => true,
            }),
            Question::Twin { of, signed, is } => {
                let Some(of) = self.table.erased(of).scalar() else { return Ok(false) };
                self.unify(is, &Ty::Scalar(if *signed { of.signed() } else { of.unsigned() })).map(|()| true)
            }
        }
    }
}
