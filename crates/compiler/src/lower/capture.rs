//! What a closure captures.
//!
//! A closure refers to the variables of the frame where it was made. But Rust captures places, and not variables: without
//! `move` a closure still takes what it consumes, and of `*r` it borrows only the target. The variable can then get
//! another value while the closure lives. So those parts are copied when the closure is made.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::value::{At, Function, Place, Value};
use super::{Flow, Lowerer};
use crate::types::tree::{Closure, Expr, Kind, Pat, Stmt};
use crate::types::{Head, Ty};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    /// As `Write`, or else the left side of a destructuring assignment.
    Assign,
    /// It is copied or moved.
    Take,
}

/// What a closure does with one variable.
#[derive(Default)]
struct Usage {
    consumes: bool,
    assignments: usize,
    /// The fields that lead to each part which it writes.
    written: Vec<Vec<usize>>,
}

type Usages = BTreeMap<usize, Usage>;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn closure(&mut self, code: &Rc<Closure<'a>>) -> Flow<Value<'a>> {
        let mut frame = self.frame.clone();
        let is_stored = |place: &&Rc<Place<'a>>| matches!(place.at, At::Slots { .. } | At::Fields(_));
        let stored =
            |&local: &usize| Some((local, Rc::clone(frame.locals[local].as_ref().filter(is_stored)?)));
        let variables: BTreeMap<_, _> = code.uses.iter().filter_map(stored).collect();
        let mut usages = Usages::new();
        // The library's closures only borrow.
        let is_examined = !code.is_move && !frame.body.in_library && !variables.is_empty();
        if is_examined {
            self.examine(&code.value, Access::Take, &mut usages)?;
        }
        for (local, place) in variables.into_iter().filter(|_| code.is_move || is_examined) {
            let Usage { consumes, assignments, written } = usages.remove(&local).unwrap_or_default();
            // What the closure changes stays in the variable, where only an assignment outside it could show that.
            if consumes && !written.is_empty() && self.assignments_to(local)? > assignments {
                let name = &frame.body.locals[local].name;
                return self.error(format!(
                    "a kernel's closure cannot both change and consume `{name}`; move that into a `let mut` inside it"
                ));
            }
            let at = if code.is_move || consumes && written.is_empty() {
                At::Value(self.load(&place)?)
            } else {
                self.with_references_copied(&place, &written.iter().map(Vec::as_slice).collect::<Vec<_>>())?
            };
            frame.locals[local] = Some(Rc::new(Place::new(place.ty.clone(), at)));
        }
        Ok(Value::Function(Rc::new(Function::Closure(Rc::clone(code), frame))))
    }

    /// How many the whole function has.
    fn assignments_to(&self, local: usize) -> Flow<usize> {
        let mut usages = Usages::new();
        self.examine(&self.frame.body.code.value, Access::Take, &mut usages)?;
        Ok(usages.remove(&local).unwrap_or_default().assignments)
    }

    /// The place, with a copy of each shared reference in it that the closure does not write.
    fn with_references_copied(&mut self, place: &Place<'a>, written: &[&[usize]]) -> Flow<At<'a>> {
        let is_reference = |ty: &Ty| Ok(ty.head() == Some(Head::Ref));
        // Rust captures an array as a whole.
        if matches!(place.at, At::Value(_))
            || written.iter().any(|fields| fields.is_empty())
            || place.ty.array().is_some()
            || !self.any_part(&place.ty, &is_reference)?
        {
            return Ok(place.at.clone());
        }
        if place.ty.pointee().is_some() {
            return self.load(place).map(At::Value);
        }
        let fields = (0..self.part_types(&place.ty)?.len()).map(|i| {
            let inside: Vec<_> = written.iter().filter_map(|fields| fields.strip_prefix(&[i])).collect();
            self.field(place, i).and_then(|field| self.with_references_copied(&field, &inside))
        });
        Ok(At::Fields(fields.collect::<Flow<_>>()?))
    }

    fn examine(&self, expr: &Expr<'a>, access: Access, usages: &mut Usages) -> Flow<()> {
        let writes = matches!(access, Access::Write | Access::Assign);
        if let Some((local, fields)) = as_fields(expr) {
            let usage = usages.entry(local).or_default();
            usage.consumes |= access == Access::Take && self.is_moved(&expr.ty)?;
            usage.assignments += usize::from(access == Access::Assign);
            usage.written.extend(writes.then_some(fields));
            return Ok(());
        }
        // Nothing moves out of an element.
        let of_whole = if writes { Access::Write } else { Access::Read };
        let parts: Vec<(&Expr<'a>, Access)> = match &expr.kind {
            Kind::Int(_)
            | Kind::Float(_)
            | Kind::Local(_)
            | Kind::Const(_)
            | Kind::Function(_)
            | Kind::Discard => Vec::new(),
            Kind::Field(base, _) | Kind::Unsize(base) => vec![(base, of_whole)],
            Kind::Index(base, index) | Kind::CustomIndex { base, index, .. } => {
                vec![(base, of_whole), taken(index)]
            }
            Kind::Deref(reference) => vec![(reference, Access::Read)],
            Kind::Borrow { place, mutable } => {
                vec![(place, if *mutable { Access::Write } else { Access::Read })]
            }
            Kind::Assign(place, value) | Kind::AssignOp(_, _, place, value) => {
                vec![(place, Access::Assign), taken(value)]
            }
            Kind::Build { fields, base, .. } => {
                let of_field = if access == Access::Assign { access } else { Access::Take };
                fields.iter().map(|(_, field)| (field, of_field)).chain(base.as_deref().map(taken)).collect()
            }
            Kind::Binary(operator, _, left, right) if operator.compares() => {
                vec![(left, Access::Read), (right, Access::Read)]
            }
            Kind::Binary(_, _, left, right) | Kind::And(left, right) | Kind::Or(left, right) => {
                vec![taken(left), taken(right)]
            }
            Kind::Repeat(inner)
            | Kind::Unary(_, _, inner)
            | Kind::InEitherOrder(inner)
            | Kind::Cast(inner)
            | Kind::Labelled(_, inner)
            | Kind::Loop(inner)
            | Kind::Require(_, inner) => vec![taken(inner)],
            Kind::Break(_, value) => value.as_deref().map(taken).into_iter().collect(),
            Kind::Call(function, args) => {
                args.iter().map(taken).chain([(&**function, Access::Read)]).collect()
            }
            Kind::If(condition, then, otherwise) => {
                [condition, then].into_iter().chain(otherwise).map(|part| taken(part)).collect()
            }
            Kind::For(values, body) => vec![taken(values), taken(&body.value)],
            Kind::Closure(inner) => {
                for &local in inner.uses.iter().filter(|_| inner.is_move) {
                    usages.entry(local).or_default().consumes |=
                        self.is_moved(&self.frame.body.locals[local].ty)?;
                }
                vec![taken(&inner.value)]
            }
            Kind::Let(pat, value) => vec![self.matched(value, &[pat], usages)?],
            Kind::Match(value, arms) => {
                let rest = arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.value])).map(taken);
                let pats: Vec<_> = arms.iter().map(|arm| &arm.pat).collect();
                rest.chain([self.matched(value, &pats, usages)?]).collect()
            }
            Kind::Block(stmts, tail) => {
                let mut parts: Vec<_> = tail.as_deref().map(taken).into_iter().collect();
                for stmt in stmts {
                    match stmt {
                        Stmt::Expr(expr) => parts.push(taken(expr)),
                        Stmt::Let { pat, value, otherwise } => {
                            parts.extend(
                                value
                                    .as_ref()
                                    .map(|value| self.matched(value, &[pat], usages))
                                    .transpose()?,
                            );
                            parts.extend(otherwise.iter().map(taken));
                        }
                    }
                }
                parts
            }
        };
        parts.into_iter().try_for_each(|(part, access)| self.examine(part, access, usages))
    }

    /// What matching a value against these patterns does with it. It notes the parts of a variable that they write.
    fn matched<'e>(
        &self,
        value: &'e Expr<'a>,
        pats: &[&Pat<'a>],
        usages: &mut Usages,
    ) -> Flow<(&'e Expr<'a>, Access)> {
        let Some((variable, fields)) = as_fields(value) else {
            return Ok((
                value,
                if pats.iter().any(|pat| pat.borrows()) { Access::Write } else { Access::Read },
            ));
        };
        let (usage, mut bound) = (usages.entry(variable).or_default(), Vec::new());
        for pat in pats {
            self.note_borrows(pat, &self.resolve(&value.ty), fields.clone(), usage)?;
            pat.locals(&mut bound);
        }
        for local in bound {
            usage.consumes |= self.is_moved(&self.frame.body.locals[local].ty)?;
        }
        Ok((value, Access::Read))
    }

    /// Notes where the pattern binds a `&mut` into the part that `fields` lead to.
    fn note_borrows(&self, pat: &Pat<'a>, ty: &Ty, mut fields: Vec<usize>, usage: &mut Usage) -> Flow<()> {
        match pat {
            _ if !pat.borrows() => {}
            Pat::Fields(variant, inner) if ty.array().is_none() => {
                let mut types = self.program.parts(ty)?;
                if self.program.as_enum(ty).is_some() {
                    fields.push(1 + variant);
                    types = self.program.parts(&types[1 + variant])?;
                }
                for (i, pat) in inner {
                    self.note_borrows(pat, &types[*i], [&fields[..], &[*i]].concat(), usage)?;
                }
            }
            Pat::Or(cases) => {
                cases.iter().try_for_each(|case| self.note_borrows(case, ty, fields.clone(), usage))?
            }
            _ => usage.written.push(fields),
        }
        Ok(())
    }

    /// Whether taking a value of that type may move it. A `&mut` is borrowed anew, and no variable that holds one changes.
    fn is_moved(&self, ty: &Ty) -> Flow<bool> {
        let ty = self.resolve(ty);
        let is_generic = ty.contains(&|part| self.frame.body.not_copy.contains(part));
        Ok(ty.pointee().is_none() && (is_generic || !self.is_copy(&ty)?))
    }
}

fn taken<'e, 'a>(expr: &'e Expr<'a>) -> (&'e Expr<'a>, Access) {
    (expr, Access::Take)
}

/// The variable and the fields of it that the expression names, if that is all that it does.
fn as_fields(expr: &Expr<'_>) -> Option<(usize, Vec<usize>)> {
    match &expr.kind {
        Kind::Local(local) => Some((*local, Vec::new())),
        Kind::Field(base, field) => {
            as_fields(base).map(|(local, fields)| (local, [fields, vec![*field]].concat()))
        }
        _ => None,
    }
}
