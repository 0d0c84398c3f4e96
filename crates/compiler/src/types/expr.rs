//! Expressions that compute or name a value.

use syn::{Error, Result};

use super::expectation::Expect;
use super::path::Named;
use super::tree::{Expr, Kind};
use super::{Checker, Head, MAX_NESTING, Sort, Ty};
use crate::ir::Op;
use crate::resolve::Namespace;
use crate::scalar::Scalar;

impl<'a> Checker<'a, '_> {
    pub(super) fn infer(&mut self, expr: &'a syn::Expr) -> Result<Expr<'a>> {
        self.expr(expr, &Expect::Nothing)
    }

    pub(super) fn deref(&mut self, reference: Expr<'a>) -> Result<Expr<'a>> {
        match self.known(&reference.ty)?.pointee() {
            Some(inner) => Ok(self.node(Kind::Deref(Box::new(reference)), inner.clone())),
            None => Err(self.error(format!("`{}` is not a reference", self.show(&reference.ty)))),
        }
    }

    /// One step of automatic dereferencing. The last one makes an array a slice.
    pub(super) fn step(&mut self, value: Expr<'a>) -> Result<Expr<'a>> {
        match self.table.shallow(&value.ty) {
            Ty::App(Head::Array, args) => {
                Ok(self.node(Kind::Unsize(Box::new(value)), Ty::new(Head::Slice, [args[0].clone()])))
            }
            _ => self.deref(value),
        }
    }

    pub(super) fn borrow(&self, place: Expr<'a>, mutable: bool) -> Expr<'a> {
        let ty = place.ty.clone().reference(mutable);
        self.node(Kind::Borrow { place: Box::new(place), mutable }, ty)
    }

    /// The place behind all references.
    pub(super) fn behind_references(&mut self, expr: &'a syn::Expr) -> Result<(Expr<'a>, Ty)> {
        let mut value = self.infer(expr)?;
        loop {
            match self.known(&value.ty)? {
                ty if ty.pointee().is_some() => value = self.deref(value)?,
                ty => return Ok((value, ty)),
            }
        }
    }

    pub(super) fn expr(&mut self, expr: &'a syn::Expr, expect: &Expect) -> Result<Expr<'a>> {
        if self.nesting == MAX_NESTING {
            return Err(Error::new_spanned(
                expr,
                format!("expressions nest at most {MAX_NESTING} deep; give a part a name with `let`"),
            ));
        }
        self.nesting += 1;
        let outer = self.source.replace(expr);
        let result = self.dispatch(expr, expect);
        self.source = outer;
        self.nesting -= 1;
        result
    }

    fn dispatch(&mut self, expr: &'a syn::Expr, expect: &Expect) -> Result<Expr<'a>> {
        use syn::Expr as E;
        match expr {
            E::Group(syn::ExprGroup { expr, .. }) | E::Paren(syn::ExprParen { expr, .. }) => {
                self.expr(expr, expect)
            }
            E::Lit(literal) => self.literal(&literal.lit, expect),
            E::Path(path) => self.path_expr(path, expect),
            E::Binary(binary) => self.binary(binary),
            E::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => {
                self.infer(expr).and_then(|value| self.deref(value))
            }
            E::Unary(unary) => {
                let hint = if matches!(expect, Expect::CastTo(_)) { expect } else { &Expect::Nothing };
                let operand = self.expr(&unary.expr, hint)?;
                self.note_operand(&operand)?;
                self.unary(if matches!(unary.op, syn::UnOp::Neg(_)) { Op::Neg } else { Op::Not }, operand)
            }
            E::Reference(reference) => {
                // A closure behind the reference needs its parameters' types.
                let inner = self
                    .expected(expect)
                    .pointee()
                    .map(|inner| self.table.shallow(inner))
                    .filter(|inner| inner.head() == Some(Head::Fn));
                let place = self.expr(&reference.expr, &inner.map_or(Expect::Nothing, Expect::Type))?;
                Ok(self.borrow(place, reference.mutability.is_some()))
            }
            E::Cast(cast) => {
                let ty = self.ty(&cast.ty)?;
                let value = self.expr(&cast.expr, &Expect::CastTo(ty.clone()))?;
                let value = self.node(Kind::Cast(Box::new(value)), ty);
                self.confirm_if_open(&value);
                Ok(value)
            }
            E::Assign(assign) => self.assignment(assign),
            E::Infer(_) => Ok(Expr { ty: self.fresh(), ..self.node(Kind::Discard, Ty::BOOL) }),
            E::Field(field) => self.field(field),
            E::Index(index) => self.index(index),
            E::Tuple(tuple) => {
                let expected = Some(self.expected(expect))
                    .filter(|ty| ty.head() == Some(Head::Tuple) && ty.args().len() == tuple.elems.len());
                let ty = expected
                    .unwrap_or_else(|| Ty::new(Head::Tuple, tuple.elems.iter().map(|_| self.fresh())));
                self.build(ty.clone(), 0, tuple.elems.iter().zip(ty.args()).enumerate(), None)
            }
            E::Array(array) => {
                let element = self.expected_element(expect);
                let mut join = self.join(element);
                let values = array.elems.iter().map(|value| self.element(&mut join, value));
                let mut values = values.collect::<Result<Vec<_>>>()?;
                let element = self.joined(join, &mut values)?;
                let ty = Ty::new(Head::Array, [element, Ty::Const(values.len() as i128)]);
                let fields = values.into_iter().enumerate().collect();
                let value = self.node(Kind::Build { variant: 0, fields, base: None }, ty);
                if array.elems.is_empty() {
                    self.confirm_built(&value, expect);
                }
                Ok(value)
            }
            E::Repeat(repeat) => {
                let element = self.expected_element(expect);
                let (value, ty) = (self.coerced(&repeat.expr, &element)?, self.array(element, &repeat.len)?);
                let value = self.node(Kind::Repeat(Box::new(value)), ty);
                if matches!(*repeat.len, E::Infer(_)) {
                    self.confirm_built(&value, expect);
                }
                Ok(value)
            }
            E::Struct(literal) => self.struct_literal(literal, expect),
            E::Range(range) => self.range(range),
            E::Call(call) => self.call(call, expect),
            E::MethodCall(call) => self.method_call(call, expect),
            E::Closure(closure) => self.closure(closure, expect),
            E::Macro(invocation) => self.macro_call(&invocation.mac),
            E::Unsafe(block) => Err(Error::new_spanned(
                block.unsafe_token,
                "kernels have no `unsafe`; bounds checks cost little, and `foreign_kernel!` takes hand-written code",
            )),
            E::RawAddr(_) => Err(self.error("kernels have no raw pointers; use a reference")),
            _ => self.control(expr, expect),
        }
    }

    fn expected_element(&mut self, expect: &Expect) -> Ty {
        match self.expected(expect) {
            Ty::App(Head::Array, args) => args[0].clone(),
            _ => self.fresh(),
        }
    }

    pub(super) fn literal(&mut self, literal: &'a syn::Lit, expect: &Expect) -> Result<Expr<'a>> {
        let (kind, suffix, sort) = match literal {
            syn::Lit::Bool(value) => return Ok(self.node(Kind::Int(value.value.into()), Ty::BOOL)),
            syn::Lit::Byte(value) => (Kind::Int(value.value().into()), "u8", Sort::Int),
            syn::Lit::Int(value) if value.suffix().starts_with('f') => {
                (Kind::Float(value.base10_digits()), value.suffix(), Sort::Float)
            }
            syn::Lit::Int(value) => (Kind::Int(value.base10_parse()?), value.suffix(), Sort::Int),
            syn::Lit::Float(value) => (Kind::Float(value.base10_digits()), value.suffix(), Sort::Float),
            _ => {
                return Err(Error::new_spanned(
                    literal,
                    "kernels have no text; use numbers, or a byte such as `b'a'`",
                ));
            }
        };
        if !suffix.is_empty() {
            let scalar = Scalar::named(suffix)
                .ok_or_else(|| Error::new_spanned(literal, "the numbers of a kernel have at most 64 bits"))?;
            return Ok(self.node(kind, Ty::Scalar(scalar)));
        }
        let ty = self.table.fresh(sort);
        if !matches!(expect, Expect::CastTo(to) if self.table.shallow(to).scalar().is_some() && self.table.unify(to, &ty))
        {
            self.literals.push((literal, ty.clone()));
        }
        Ok(self.node(kind, ty))
    }

    fn build<'t>(
        &mut self,
        ty: Ty,
        variant: usize,
        fields: impl Iterator<Item = (usize, (&'a syn::Expr, &'t Ty))>,
        base: Option<&'a syn::Expr>,
    ) -> Result<Expr<'a>> {
        let fields =
            fields.map(|(i, (value, ty))| Ok((i, self.coerced(value, ty)?))).collect::<Result<_>>()?;
        let base = base.map(|base| self.coerced(base, &ty)).transpose()?.map(Box::new);
        Ok(self.node(Kind::Build { variant, fields, base }, ty))
    }

    fn struct_literal(&mut self, literal: &'a syn::ExprStruct, expect: &Expect) -> Result<Expr<'a>> {
        let Named::Variant(ty, variant) =
            self.named(literal.qself.as_ref(), &literal.path, Namespace::Type)?
        else {
            return Err(Error::new_spanned(&literal.path, "expected a struct"));
        };
        if let Expect::Type(expected) = expect {
            self.table.unify(expected, &ty);
        }
        let types = self.fields(&ty, variant)?;
        let field = |field: &'a syn::FieldValue| {
            let index = self
                .field_index(&ty, variant, &field.member)
                .ok_or_else(|| Error::new_spanned(&field.member, "there is no such field"))?;
            Ok((index, (&field.expr, &types[index])))
        };
        let fields = literal.fields.iter().map(field).collect::<Result<Vec<_>>>()?;
        let value = self.build(ty, variant, fields.into_iter(), literal.rest.as_deref())?;
        self.confirm_built(&value, expect);
        Ok(value)
    }

    fn range(&mut self, range: &'a syn::ExprRange) -> Result<Expr<'a>> {
        let name = match (&range.start, matches!(range.limits, syn::RangeLimits::Closed(_)), &range.end) {
            (Some(_), false, Some(_)) => "Range",
            (Some(_), true, _) => "RangeInclusive",
            (Some(_), false, None) => "RangeFrom",
            (None, false, Some(_)) => "RangeTo",
            (None, true, _) => "RangeToInclusive",
            (None, false, None) => "RangeFull",
        };
        let ty = self.library_type(&format!("core::ops::{name}"))?;
        let bounds = range.start.iter().chain(&range.end).map(|bound| (&**bound, &ty.args()[0]));
        let value = self.build(ty.clone(), 0, bounds.enumerate(), None)?;
        ty.args().iter().try_for_each(|bound| self.refuse_unit_operand(bound)).map(|()| value)
    }

    fn field(&mut self, field: &'a syn::ExprField) -> Result<Expr<'a>> {
        let (base, ty) = self.behind_references(&field.base)?;
        // An enum has no fields but through `Deref`, which kernels lack.
        let index = self.field_index(&ty, 0, &field.member).filter(|_| self.program.as_enum(&ty).is_none());
        let Some(index) = index else {
            return Err(Error::new_spanned(&field.member, format!("`{}` has no such field", self.show(&ty))));
        };
        let field_ty = self.fields(&ty, 0)?.swap_remove(index);
        Ok(self.node(Kind::Field(Box::new(base), index), field_ty))
    }
}
