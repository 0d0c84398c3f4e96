//! Questions that may have to wait for types which come later, such as an operator's impl, and the end of
//! inference.

use std::mem;

use syn::Result;

use super::tree::Callee;
use super::{Checker, Head, Sort, Ty};
use crate::resolve::{Def, ScopeId};

/// A question that is open until more types are known.
pub struct Pending<'a> {
    question: Question,
    source: Option<&'a syn::Expr>,
    scope: ScopeId,
}

enum Question {
    /// Which code a library trait's method is.
    Method { name: String, operands: Vec<Ty>, output: Ty, callee: Callee, builtin: Builtin },
    /// The signed or unsigned integer of a type's size.
    Twin { of: Ty, signed: bool, is: Ty },
    /// The associated type of that name, which `of` has from that trait.
    Projection { of: Ty, name: syn::Ident, of_trait: usize, is: Ty },
    /// That a sum or a product has the type of its items. Rust lets it have any, so that must follow from its use.
    Total { total: Ty, item: Ty },
    /// That a type is the one which the checker has guessed, once it follows from another use.
    Shape { of: Ty, guess: Ty },
}

/// What an operator does with the types that need no `impl`.
#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    /// The operands have one type, and so has the result.
    Arithmetic,
    /// The result has the type of the left operand.
    Shift,
    Comparison,
    /// There are none: `operands` are `Self` and the trait's argument.
    Never,
}

/// The method of an operator's trait: `bitand_assign` for `BitAndAssign`.
fn method_of(name: &str) -> String {
    name.replace("Assign", "_assign").replace("Mut", "_mut").to_lowercase()
}

/// The types that the method of an operator's trait takes, given `Self` and the trait's argument.
fn inputs_of(name: &str, operands: &[Ty]) -> Vec<Ty> {
    let this = operands[0].clone();
    let receiver = match name {
        "From" => None,
        "Index" => Some(this.reference(false)),
        _ if name == "IndexMut" || name.ends_with("Assign") => Some(this.reference(true)),
        _ => Some(this),
    };
    receiver.into_iter().chain(operands[1..].iter().cloned()).collect()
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
        let question = Question::Method { name: name.to_owned(), operands, output, callee, builtin };
        self.pose(question).map(|()| callee)
    }

    pub(super) fn require_total(&mut self, total: Ty, item: Ty) -> Result<()> {
        self.pose(Question::Total { total, item })
    }

    /// A variable for a guess at a type that is not known yet. The guess settles nothing of the type itself.
    pub(super) fn shape_of(&mut self, of: &Ty) -> Result<Ty> {
        let guess = self.fresh();
        self.pose(Question::Shape { of: of.clone(), guess: guess.clone() }).map(|()| guess)
    }

    /// Requires a type to be the one that the checker needs, where rustc would take others too.
    pub(super) fn require_later(&mut self, ty: &Ty, needed: &Ty) -> Result<()> {
        let guess = if self.is_exposed(ty) && !self.in_library() { self.shape_of(ty)? } else { ty.clone() };
        self.unify(needed, &guess)
    }

    /// A variable for an associated type of a type that is not known yet.
    pub(super) fn project_later(&mut self, of: &Ty, name: &syn::Ident, of_trait: usize) -> Result<Ty> {
        let is = self.fresh();
        self.pose(Question::Projection { of: of.clone(), name: name.clone(), of_trait, is: is.clone() })
            .map(|()| is)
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
        let waits =
            self.pending.iter().any(|pending| matches!(pending.question, Question::Projection { .. }));
        if waits { self.solve() } else { Ok(()) }
    }

    /// Answers all that can be answered.
    pub(super) fn solve(&mut self) -> Result<()> {
        loop {
            let (before, outer) = (self.pending.len(), (self.source, self.env.scope));
            for pending in mem::take(&mut self.pending) {
                (self.source, self.env.scope) = (pending.source, pending.scope);
                if !self.answer(&pending.question)? {
                    self.pending.push(pending);
                }
            }
            (self.source, self.env.scope) = outer;
            if self.pending.len() >= before {
                return Ok(());
            }
        }
    }

    /// Ends inference: literals that nothing constrains become `i32` and `f64`.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.solve()?;
        self.settle_comparisons()?;
        // A twin is an integer, but which one follows from the type that it waits for.
        let twins: Vec<_> = self
            .pending
            .iter()
            .filter_map(|pending| match &pending.question {
                Question::Twin { of, .. } => Some(of.clone()),
                _ => None,
            })
            .collect();
        for of in twins {
            let fallback = if self.table.is_float(&of) {
                crate::scalar::Scalar::F64
            } else {
                crate::scalar::Scalar::I32
            };
            self.table.unify(&of, &Ty::Scalar(fallback));
            self.solve()?;
        }
        self.table.fall_back(&[Sort::Int, Sort::Float]);
        self.solve()?;
        if let Some(pending) = self.pending.first() {
            self.source = pending.source;
            return Err(self.error("the types here cannot be inferred; add a type annotation"));
        }
        self.refuse_open_types()?;
        self.refuse_late_stand_ins()?;
        self.refuse_alike()?;
        self.refuse_steered_references()?;
        self.refuse_coercible_operands()?;
        self.hide_uninferred()?;
        self.widen_claims();
        self.table.fall_back(&[Sort::Any]);
        Ok(())
    }

    /// A closure in `vectorized!` need not say what it returns. The macro then writes that, and so rustc confirms it.
    pub(super) fn settle_returned_totals(&mut self, returned: &Ty) -> Result<()> {
        self.solve()?;
        for pending in &self.pending {
            if let Question::Total { total, item } = &pending.question
                && self.table.sort(total) == Some(Sort::Any)
                && self.table.sort(item) != Some(Sort::Any)
                && self.table.resolve(returned).contains(&|part| *part == self.table.shallow(total))
            {
                self.table.unify(total, item);
            }
        }
        Ok(())
    }

    /// Gives a side of a comparison that is still unknown the type of the other.
    fn settle_comparisons(&mut self) -> Result<()> {
        let is_comparison = |pending: &Pending<'_>| {
            matches!(pending.question, Question::Method { builtin: Builtin::Comparison, .. })
        };
        while let Some(first) = self.pending.iter().position(is_comparison) {
            let Pending { question, source, scope } = self.pending.remove(first);
            let Question::Method { operands, .. } = question else { unreachable!("it is a comparison") };
            self.scoped(|checker| {
                (checker.source, checker.env.scope) = (source, scope);
                // What is unknown may be a reference, and so hide some of the other's.
                let [left, right] = [0, 1].map(|side| checker.references_around(&operands[side]));
                if left != right {
                    return Err(checker.error("the types here cannot be inferred; add a type annotation"));
                }
                checker.comparable(&operands)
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
        let (name, operands, output, callee, builtin) = match question {
            Question::Method { name, operands, output, callee, builtin } => {
                (name, operands, output, *callee, *builtin)
            }
            Question::Total { total, item }
                if [total, item].iter().any(|ty| self.table.sort(ty) == Some(Sort::Any))
                    && !self.in_library() =>
            {
                return Ok(false);
            }
            Question::Total { total, item } => {
                let message = "in kernels a sum or a product is a number of its items' type; use `fold`";
                let fits = self.table.unify(total, item) && self.table.shallow(item).head().is_none();
                return fits.then_some(true).ok_or_else(|| self.error(message));
            }
            Question::Projection { of, .. } | Question::Shape { of, .. }
                if self.table.sort(of) == Some(Sort::Any) =>
            {
                return Ok(false);
            }
            Question::Shape { of, guess } if self.table.unify(guess, of) => return Ok(true),
            Question::Shape { of, guess } => {
                return Err(self.error(format!(
                    "kernels expect `{}` here, and the type turns out to be `{}`; add a type annotation",
                    self.show(guess),
                    self.show(of)
                )));
            }
            Question::Projection { of, name, of_trait, is } => {
                let found = self.associated_type(of, name, *of_trait)?;
                return self.unify(is, &found).map(|()| true);
            }
            Question::Twin { of, signed, is } => {
                let Some(of) = self.table.shallow(of).scalar() else { return Ok(false) };
                return self
                    .unify(is, &Ty::Scalar(if *signed { of.signed() } else { of.unsigned() }))
                    .map(|()| true);
            }
        };
        let (left, right) = (self.peeled(&operands[0]), self.peeled(&operands[operands.len() - 1]));
        let is_open = |ty: &Ty| self.table.sort(ty) == Some(Sort::Any);
        let (is_left_open, is_right_open) = (is_open(&left), is_open(&right));
        if builtin == Builtin::Comparison {
            if (is_left_open || is_right_open) && !self.in_library() {
                return Ok(false);
            }
            self.comparable(operands)?;
            return Ok(true);
        }
        if builtin != Builtin::Never && self.table.is_scalar(&left) && self.table.is_scalar(&right) {
            if builtin == Builtin::Arithmetic {
                self.unify(&left, &right)?;
            }
            return self.unify(output, &left).map(|()| true);
        }
        if is_left_open || (is_right_open && (name == "From" || self.table.is_scalar(&left))) {
            return Ok(false);
        }
        let fits =
            |checker: &mut Self, owner, _| checker.implements(owner, name, &operands[0], operands.get(1));
        match self.candidates(&method_of(name), &fits)?[..] {
            [] => {
                let types = operands
                    .iter()
                    .map(|ty| format!("`{}`", self.show(ty)))
                    .collect::<Vec<_>>()
                    .join(" and ");
                Err(self.error(format!(
                    "there is no `impl {name}` for {types} that kernels can see; write one in the module"
                )))
            }
            [only] => {
                let before = self.before(operands);
                let (Def::Function(id), args) = self.commit(only, &fits)? else {
                    return Err(self.error("expected a method"));
                };
                let items = &self.program.items;
                let of = items.impls[only.0].implements.expect("it is an operator");
                self.claim_guesses(of, &before);
                self.selections.push((self.source, operands.clone()));
                let (instance, ty) = self.instantiate(id, args, None)?;
                self.callees[callee] = Some(instance);
                // The impl was chosen by its header. That its method fits too is not left to rustc.
                let signature =
                    Ty::new(Head::Fn, inputs_of(name, operands).into_iter().chain([output.clone()]));
                self.unify(output, &ty.args()[ty.args().len() - 1])?;
                self.unify(&signature, &ty).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Both sides have one type, though references to it may be shared or not.
    fn comparable(&mut self, operands: &[Ty]) -> Result<()> {
        let (left, right) = (&self.peeled(&operands[0]), &self.peeled(&operands[1]));
        if [left, right].iter().any(|ty| ty.head() == Some(Head::Slice)) {
            return Err(self.error("kernels cannot compare slices; compare their elements in a loop"));
        }
        let before = self.before(operands);
        // A bound can compare a parameter with another type, which must not get its mark.
        self.unify(&self.table.resolve(left), &self.table.resolve(right))?;
        self.selections.push((self.source, vec![left.clone(), right.clone()]));
        if !self.in_library() {
            self.needed.push((self.source, vec![left.clone()]));
        }
        self.claim_guesses(self.program.library_trait("core::cmp::PartialEq"), &before);
        Ok(())
    }
}
