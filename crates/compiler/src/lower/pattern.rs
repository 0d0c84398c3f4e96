//! Tests values against patterns, and binds their names.

use std::rc::Rc;

use super::place::SHORT_ARRAY;
use super::value::{At, Place, Value};
use super::{Flow, Lowerer};
use crate::ir::{Atom, Fault, Op};
use crate::types::tree::Pat;
use crate::types::{Head, Ty};

/// Why a value is known to match a pattern.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Tested,
    /// rustc has checked that it must. Memory safety does not rest on that, since rustc may have seen other constants.
    Exhaustive,
}

impl<'a> Lowerer<'a, '_> {
    /// The tuple of a variant's fields, or else the place itself.
    fn payload(&mut self, place: &Place<'a>, variant: usize) -> Flow<Place<'a>> {
        if self.program.as_enum(&place.ty).is_some() {
            self.field(place, 1 + variant)
        } else {
            Ok(place.clone())
        }
    }

    pub(super) fn is_variant(&mut self, place: &Place<'a>, variant: usize) -> Flow<Atom> {
        let Some(adt) = self.program.as_enum(&place.ty) else { return Ok(Atom::TRUE) };
        let tag = self.field(place, 0).and_then(|tag| self.load(&tag))?.atom();
        Ok(match Atom::Const(self.program.tag(adt, variant)?) {
            Atom::TRUE => tag,
            Atom::FALSE => self.ir.op(Op::Not, [tag]),
            wanted => self.ir.op(Op::Eq, [tag, wanted]),
        })
    }

    pub(super) fn test(&mut self, pat: &Pat<'a>, place: &Place<'a>) -> Flow<Atom> {
        match pat {
            _ if !pat.looks() => Ok(Atom::TRUE),
            Pat::Wild => Ok(Atom::TRUE),
            Pat::Bind { inner, .. } => self.test(inner, place),
            Pat::Deref(inner) => self
                .load(place)
                .and_then(|value| self.target(value))
                .and_then(|place| self.test(inner, &place)),
            Pat::Fields(variant, fields) => {
                let is_variant = self.is_variant(place, *variant)?;
                fields.iter().try_fold(is_variant, |so_far, (index, field)| {
                    self.and(so_far, |this| {
                        this.payload(place, *variant)
                            .and_then(|all| this.field(&all, *index))
                            .and_then(|part| this.test(field, &part))
                    })
                })
            }
            Pat::Compare(tests) => tests.iter().try_fold(Atom::TRUE, |so_far, (operator, bound)| {
                if self
                    .any_part(&place.ty, &|part| Ok(self.handwritten("PartialEq", "eq", part)?.is_some()))?
                {
                    return self.error(
                        "a constant in a pattern passes over a hand-written `eq`; write the pattern out",
                    );
                }
                let bound = Place::of(place.ty.clone(), self.value(bound)?);
                let holds = self.compare(*operator, place, &bound)?;
                Ok(self.ir.op(Op::And, [so_far, holds]))
            }),
            Pat::Or(cases) => cases
                .iter()
                .try_fold(Atom::FALSE, |so_far, case| self.or(so_far, |this| this.test(case, place))),
        }
    }

    /// The values of the names that a matching pattern binds.
    fn capture(
        &mut self,
        pat: &Pat<'a>,
        place: &Place<'a>,
        fit: Fit,
        into: &mut Vec<(usize, Value<'a>)>,
    ) -> Flow<()> {
        let mut locals = Vec::new();
        pat.locals(&mut locals);
        match pat {
            _ if locals.is_empty() => {}
            Pat::Wild | Pat::Compare(_) => {}
            Pat::Bind { local, by_ref, inner } => {
                into.push((
                    *local,
                    if by_ref.is_some() { place.clone().borrow() } else { self.load(place)? },
                ));
                self.capture(inner, place, fit, into)?;
            }
            Pat::Deref(inner) => self
                .load(place)
                .and_then(|value| self.target(value))
                .and_then(|place| self.capture(inner, &place, fit, into))?,
            Pat::Fields(variant, fields) => {
                let all = self.payload(place, *variant)?;
                if matches!(all.at, At::Value(Value::Absent)) {
                    // No path that leads here builds this variant.
                    return Err(self.unreachable());
                }
                let leads_to_memory =
                    |ty: &Ty| Ok(matches!(ty.head(), Some(Head::Ref | Head::RefMut | Head::Fn)));
                if fit == Fit::Exhaustive && self.any_part(&all.ty, &leads_to_memory)? {
                    let is_variant = self.is_variant(place, *variant)?;
                    self.check(is_variant, Fault::OutOfBounds)?;
                }
                fields.iter().try_for_each(|(index, field)| {
                    self.field(&all, *index).and_then(|part| self.capture(field, &part, fit, into))
                })?;
            }
            Pat::Or(cases) => {
                locals.sort_unstable();
                let ty = Ty::new(
                    Head::Tuple,
                    locals.iter().map(|&local| self.resolve(&self.frame.body.locals[local].ty)),
                );
                let values = self.capture_any(cases, place, fit, &ty)?;
                into.extend(locals.into_iter().enumerate().map(|(i, local)| (local, values.part(i))));
            }
        }
        Ok(())
    }

    /// What the first matching case binds, as a tuple in the order of the locals.
    fn capture_any(&mut self, cases: &[Pat<'a>], place: &Place<'a>, fit: Fit, ty: &Ty) -> Flow<Value<'a>> {
        let (matches, first_fit) =
            if cases.len() == 1 { (Atom::TRUE, fit) } else { (self.test(&cases[0], place)?, Fit::Tested) };
        let first = |this: &mut Self| {
            let mut values = Vec::new();
            this.capture(&cases[0], place, first_fit, &mut values)?;
            values.sort_by_key(|&(local, _)| local);
            Ok(Value::parts(values.into_iter().map(|(_, value)| value)))
        };
        self.branch(matches, ty, first, |this| this.capture_any(&cases[1..], place, fit, ty))
    }

    pub(super) fn bind(&mut self, pat: &Pat<'a>, place: &Place<'a>, fit: Fit) -> Flow<()> {
        let mut values = Vec::new();
        self.capture(pat, place, fit, &mut values)?;
        let body = Rc::clone(&self.frame.body);
        for (id, value) in values {
            let (local, ty) = (&body.locals[id], self.resolve(&body.locals[id].ty));
            let name = Some(local.name.as_str()).filter(|name| !body.in_library && !name.is_empty());
            // A long array is stored once here, and not each time that it is indexed.
            let is_long = ty.array().is_some_and(|(_, len)| len > SHORT_ARRAY) && !value.is_const();
            let place = if local.mutable || is_long {
                self.variable(&ty, name, Some(&value))?
            } else {
                name.into_iter().for_each(|name| self.name(&value, name));
                Place::of(ty, value)
            };
            self.frame.locals[id] = Some(Rc::new(place));
        }
        Ok(())
    }

    fn name(&mut self, value: &Value<'a>, name: &str) {
        match value {
            Value::Scalar(Atom::Temp(temp)) => {
                _ = self.ir.function.temps[temp.0].name.get_or_insert_with(|| name.to_owned())
            }
            Value::Parts(parts) => parts.iter().for_each(|part| self.name(part, name)),
            _ => {}
        }
    }

    /// `let x;`
    pub(super) fn declare(&mut self, pat: &Pat<'a>) -> Flow<()> {
        let (mut locals, body) = (Vec::new(), Rc::clone(&self.frame.body));
        pat.locals(&mut locals);
        for id in locals {
            let place =
                self.variable(&self.resolve(&body.locals[id].ty), Some(&body.locals[id].name), None)?;
            self.frame.locals[id] = Some(Rc::new(place));
        }
        Ok(())
    }
}
