//! Patterns.

use syn::{Error, Result};

use super::claim::Fact;
use super::expectation::Expect;
use super::path::{Named, hygiene_error};
use super::tree::{Binary, Expr, Pat};
use super::{Binding, Checker, Head, Ty};
use crate::ir::Op;
use crate::resolve::{Def, Namespace, Route};
use crate::tokens::differ_in_hygiene;

/// How names bind once a pattern has looked through a reference: by `&`, or by `&mut` if `true`.
type Mode = Option<bool>;

impl<'a> Checker<'a, '_> {
    /// Checks a pattern against a value of that type, and declares its names.
    pub(super) fn pattern(&mut self, pat: &'a syn::Pat, ty: &Ty) -> Result<Pat<'a>> {
        let first = self.visible.len();
        self.pat(pat, ty, None, first)
    }

    /// `first` is where this whole pattern's locals start in `visible`.
    fn pat(&mut self, pat: &'a syn::Pat, ty: &Ty, mode: Mode, first: usize) -> Result<Pat<'a>> {
        use syn::Pat as P;
        match pat {
            P::Wild(_) => Ok(Pat::Wild),
            P::Paren(inner) => self.pat(&inner.pat, ty, mode, first),
            P::Type(typed) => {
                let written = self.ty(&typed.ty)?;
                self.fit(pat, &written, ty)?;
                self.pat(&typed.pat, ty, mode, first)
            }
            P::Or(cases) => Ok(Pat::Or(
                cases.cases.iter().map(|case| self.pat(case, ty, mode, first)).collect::<Result<_>>()?,
            )),
            P::Reference(reference) => {
                let inner = self.fresh();
                self.fit(pat, &inner.clone().reference(reference.mutability.is_some()), ty)?;
                Ok(Pat::Deref(Box::new(self.pat(&reference.pat, &inner, None, first)?)))
            }
            P::Ident(binding) if !self.is_item(binding) => {
                let by_ref = match (binding.by_ref, binding.mutability) {
                    (Some(_), mutability) => Some(mutability.is_some()),
                    (None, Some(_)) => None,
                    (None, None) => mode,
                };
                let name = &binding.ident;
                let local_ty = by_ref.map_or(ty.clone(), |mutable| ty.clone().reference(mutable));
                // The alternatives of `A(x) | B(x)` bind the same local.
                let local = match self.visible[first..].iter().find(|known| known.name == *name) {
                    Some(known) if differ_in_hygiene(&known.name, name) => return Err(hygiene_error(name)),
                    Some(&Binding { local, .. }) => {
                        self.fit(pat, &self.locals[local].ty.clone(), &local_ty).map(|()| local)?
                    }
                    None => {
                        self.declare(Some(name), local_ty, by_ref.is_none() && binding.mutability.is_some())
                    }
                };
                if !self.in_library() {
                    let contested = self.program.items.may_have_unknown_value(self.env.scope, name);
                    self.claim(name.span(), Fact::Binds { name: name.clone(), contested });
                }
                let inner = binding
                    .subpat
                    .as_ref()
                    .map_or(Ok(Pat::Wild), |(_, inner)| self.pat(inner, ty, mode, first))?;
                Ok(Pat::Bind { local, by_ref, inner: Box::new(inner) })
            }
            _ => {
                self.solve()?;
                match self.table.shallow(ty) {
                    Ty::App(head @ (Head::Ref | Head::RefMut), inner) => {
                        let mode = Some(head == Head::RefMut && mode != Some(false));
                        Ok(Pat::Deref(Box::new(self.pat(pat, &inner[0], mode, first)?)))
                    }
                    ty => self.structure(pat, &ty, mode, first),
                }
            }
        }
    }

    fn fit(&mut self, pat: &syn::Pat, found: &Ty, expected: &Ty) -> Result<()> {
        self.unify(expected, found).map_err(|error| Error::new_spanned(pat, error))
    }

    /// Whether a lone name is a constant or a unit variant, and so binds nothing.
    fn is_item(&self, binding: &syn::PatIdent) -> bool {
        let def = self.program.items.path(self.env.scope, &Route::single(&binding.ident), Namespace::Value);
        matches!(def, Ok((Def::Const(_) | Def::Variant(..) | Def::Adt(_), _)))
    }

    /// A pattern that looks at a value which is not a reference.
    fn structure(&mut self, pat: &'a syn::Pat, ty: &Ty, mode: Mode, first: usize) -> Result<Pat<'a>> {
        use syn::Pat as P;
        let compare = |op, swapped| Binary { op, swapped };
        let (variant, fields): (usize, Vec<(usize, &syn::Pat)>) = match pat {
            P::Lit(literal) => {
                let value = self.literal(&literal.lit, &Expect::Nothing)?;
                return self.equal_to(pat, value, ty);
            }
            P::Range(range) => {
                let upper = if matches!(range.limits, syn::RangeLimits::Closed(_)) { Op::Le } else { Op::Lt };
                let bounds = [(compare(Op::Le, true), &range.start), (compare(upper, false), &range.end)];
                let tests = bounds.into_iter().filter_map(|(test, bound)| Some((test, bound.as_deref()?)));
                return Ok(Pat::Compare(
                    tests.map(|(test, bound)| Ok((test, self.coerced(bound, ty)?))).collect::<Result<_>>()?,
                ));
            }
            P::Ident(binding) => {
                let path =
                    syn::ExprPath { attrs: Vec::new(), qself: None, path: binding.ident.clone().into() };
                return self.structure(self.program.keep_pattern(P::Path(path)), ty, mode, first);
            }
            P::Path(path) => match self.named(path.qself.as_ref(), &path.path, Namespace::Value)? {
                Named::Value(value) => return self.equal_to(pat, value, ty),
                Named::Variant(found, variant) => {
                    self.fit(pat, &found, ty).map(|()| (variant, Vec::new()))?
                }
            },
            P::Tuple(tuple) => {
                if ty.head() != Some(Head::Tuple) {
                    if tuple.elems.iter().any(|pat| matches!(pat, P::Rest(_))) {
                        return Err(Error::new_spanned(pat, "the tuple's length must be known here"));
                    }
                    let found = Ty::new(Head::Tuple, tuple.elems.iter().map(|_| self.fresh()));
                    self.fit(pat, &found, ty)?;
                }
                (0, positions(pat, &tuple.elems, self.table.shallow(ty).args().len())?)
            }
            P::Slice(slice) => {
                if ty.head() == Some(Head::Slice) {
                    return Err(Error::new_spanned(
                        pat,
                        "kernels have no patterns for slices; test `len()`, and index",
                    ));
                }
                if self.table.resolve(ty).array().is_none()
                    && !slice.elems.iter().any(|pat| matches!(pat, P::Rest(_)))
                {
                    let found = Ty::new(Head::Array, [self.fresh(), Ty::Const(slice.elems.len() as i128)]);
                    self.fit(pat, &found, ty)?;
                }
                let len = self.table.resolve(ty).array().map(|(_, len)| len);
                (
                    0,
                    positions(
                        pat,
                        &slice.elems,
                        len.ok_or_else(|| Error::new_spanned(pat, "the array's length must be known here"))?,
                    )?,
                )
            }
            P::TupleStruct(tuple) => {
                let variant = self.variant(pat, tuple.qself.as_ref(), &tuple.path, Namespace::Value, ty)?;
                (variant, positions(pat, &tuple.elems, self.fields(ty, variant)?.len())?)
            }
            P::Struct(named) => {
                let variant = self.variant(pat, named.qself.as_ref(), &named.path, Namespace::Type, ty)?;
                let field = |field: &'a syn::FieldPat| match self.field_index(ty, variant, &field.member) {
                    Some(index) => Ok((index, &*field.pat)),
                    None => Err(Error::new_spanned(&field.member, "there is no such field")),
                };
                (variant, named.fields.iter().map(field).collect::<Result<_>>()?)
            }
            _ => {
                return Err(Error::new_spanned(
                    pat,
                    "kernels do not have this kind of pattern; bind the elements one by one, or use a guard",
                ));
            }
        };
        let (types, is_array) =
            (self.fields(ty, variant)?, self.table.shallow(ty).head() == Some(Head::Array));
        let field = |(i, pat)| Ok((i, self.pat(pat, &types[if is_array { 0 } else { i }], mode, first)?));
        Ok(Pat::Fields(variant, fields.into_iter().map(field).collect::<Result<_>>()?))
    }

    fn equal_to(&mut self, pat: &syn::Pat, value: Expr<'a>, ty: &Ty) -> Result<Pat<'a>> {
        self.fit(pat, &value.ty, ty)?;
        Ok(Pat::Compare(vec![(Binary { op: Op::Eq, swapped: false }, value)]))
    }

    fn variant(
        &mut self,
        pat: &syn::Pat,
        qself: Option<&'a syn::QSelf>,
        path: &'a syn::Path,
        namespace: Namespace,
        ty: &Ty,
    ) -> Result<usize> {
        match self.named(qself, path, namespace)? {
            Named::Variant(found, variant) => self.fit(pat, &found, ty).map(|()| variant),
            Named::Value(_) => Err(Error::new_spanned(path, "expected a struct or a variant")),
        }
    }
}

/// Which of `len` fields each pattern of a list stands for, given that `..` stands for any number.
fn positions<'a>(
    whole: &syn::Pat,
    pats: impl IntoIterator<Item = &'a syn::Pat>,
    len: usize,
) -> Result<Vec<(usize, &'a syn::Pat)>> {
    let mut pats: Vec<_> = pats.into_iter().collect();
    let is_rest = |pat: &syn::Pat| matches!(pat, syn::Pat::Rest(_));
    if let Some(named) = pats.iter().find(|pat| matches!(pat, syn::Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) if is_rest(inner))) {
        return Err(Error::new_spanned(named, "kernels cannot bind the rest of an array; bind its elements one by one"));
    }
    let rest = pats.iter().position(|pat| is_rest(pat));
    pats.retain(|pat| !is_rest(pat));
    if pats.len() > len || (rest.is_none() && pats.len() < len) {
        return Err(Error::new_spanned(
            whole,
            format!("this pattern has {} parts, but the value has {len}", pats.len()),
        ));
    }
    let skipped = len - pats.len();
    Ok(pats
        .into_iter()
        .enumerate()
        .map(|(i, pat)| (if rest.is_some_and(|rest| i >= rest) { i + skipped } else { i }, pat))
        .collect())
}
