//! What a closure captures.
//!
//! A closure refers to the variables of the frame where it was made. But Rust captures places, and not
//! variables: without `move` a closure still takes what it consumes, and of `*r` it borrows only the target.
//! The variable can then get another value while the closure lives. So those parts are copied when the
//! closure is made.

use std::collections::{BTreeMap, BTreeSet};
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

impl Access {
    fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Assign)
    }
}

/// What a closure does with one variable.
#[derive(Default)]
struct Usage {
    consumes: bool,
    assignments: usize,
    /// The way to each part that it may write, as indices into `Program::parts`. A reference has one part.
    written: Vec<Vec<usize>>,
}

/// A variable, or a part of it.
struct Path {
    local: usize,
    steps: Vec<usize>,
    /// Whether it lies in the variable itself, and not behind a reference there.
    is_inside: bool,
}

type Usages = BTreeMap<usize, Usage>;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn closure(&mut self, code: &Rc<Closure<'a>>) -> Flow<Value<'a>> {
        let (mut frame, mut usages) = (self.frame.clone(), Usages::new());
        // The library's closures only borrow.
        let is_examined = !code.is_move && !frame.body.in_library;
        if is_examined {
            self.examine(&code.value, Access::Take, &mut usages)?;
        }
        for local in BTreeSet::from_iter(code.uses.iter().copied()) {
            let Some(place) = frame.locals[local].clone().filter(|_| code.is_move || is_examined) else {
                continue;
            };
            let Usage { consumes, assignments, written } = usages.remove(&local).unwrap_or_default();
            // What the closure changes stays in the variable, where only an assignment outside it could show
            // that.
            if consumes && !written.is_empty() && self.assignments_to(local)? > assignments {
                let name = &frame.body.locals[local].name;
                return self.error(format!(
                    "a kernel's closure cannot both change and consume `{name}`; move that into a `let mut` inside it"
                ));
            }
            self.has_shared_capture |= consumes && !written.is_empty();
            let at = if code.is_move {
                At::Value(self.load(&place)?)
            } else if consumes && written.is_empty() {
                let taken = Place::of(place.ty.clone(), self.load(&place)?);
                self.with_references_copied(&taken, &[])?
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

    /// The place, with a copy of each shared reference in it or behind it that the closure does not write.
    fn with_references_copied(&mut self, place: &Place<'a>, written: &[&[usize]]) -> Flow<At<'a>> {
        // Rust captures an array as a whole.
        if matches!(place.at, At::Value(Value::Absent))
            || matches!(place.ty.head(), Some(Head::Array | Head::Slice))
            || written.iter().any(|steps| steps.is_empty())
            || !self.any_part(&place.ty, &|ty| Ok(ty.head() == Some(Head::Ref)))?
        {
            return Ok(place.at.clone());
        }
        let inside =
            |i: usize| written.iter().filter_map(|steps| steps.strip_prefix(&[i])).collect::<Vec<_>>();
        if place.ty.pointee().is_some() {
            let Value::Ref(target) = self.load_if_there(place)? else { return Ok(place.at.clone()) };
            let at = self.with_references_copied(&target, &inside(0))?;
            return Ok(At::Value(Place { at, ..(*target).clone() }.borrow()));
        }
        let count = self.part_types(&place.ty)?.len();
        let field = |i| {
            let field = Place { exists: place.exists, ..self.field(place, i)? };
            self.with_references_copied(&field, &inside(i))
        };
        let fields = (0..count).map(field).collect::<Flow<Rc<[_]>>>()?;
        let as_value = |at: &At<'a>| if let At::Value(value) = at { Some(value.clone()) } else { None };
        let values = fields.iter().map(as_value).collect::<Option<_>>();
        Ok(values.map_or(At::Fields(fields), |values| At::Value(Value::Parts(values))))
    }

    /// Notes what is done with the part of that type.
    fn note(&self, path: Path, ty: &Ty, access: Access, usages: &mut Usages) -> Flow<()> {
        let (usage, takes) = (usages.entry(path.local).or_default(), access == Access::Take);
        usage.consumes |= path.is_inside && takes && self.is_moved(ty)?;
        usage.assignments += usize::from(path.is_inside && access == Access::Assign);
        if access.writes() || takes && self.can_write_through(&self.resolve(ty))? {
            usage.written.push(path.steps);
        }
        Ok(())
    }

    /// Notes the parts of `source` that an assignment to `place` takes. As in a pattern, a `_` takes nothing.
    fn note_assigned(&self, place: &Expr<'a>, source: Path, usages: &mut Usages) -> Flow<()> {
        match &place.kind {
            Kind::Discard => Ok(()),
            Kind::Build { variant, fields, .. } => {
                let is_enum = self.program.as_enum(&self.resolve(&place.ty)).is_some();
                let all = if is_enum { source.part(1 + variant) } else { source };
                fields.iter().try_for_each(|(i, field)| self.note_assigned(field, all.part(*i), usages))
            }
            _ => self.note(source, &place.ty, Access::Take, usages),
        }
    }

    fn note_moves(&self, locals: &[usize], usages: &mut Usages) -> Flow<()> {
        for &local in locals {
            usages.entry(local).or_default().consumes |= self.is_moved(&self.frame.body.locals[local].ty)?;
        }
        Ok(())
    }

    fn examine(&self, expr: &Expr<'a>, access: Access, usages: &mut Usages) -> Flow<()> {
        if let Some(path) = Path::of(expr) {
            return self.note(path, &expr.ty, access, usages);
        }
        // Nothing moves out of an element.
        let of_whole = if access.writes() { Access::Write } else { Access::Read };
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
            Kind::Assign(place, value) if let Some(source) = Path::of(value) => {
                self.note_assigned(place, source, usages)?;
                vec![(place, Access::Assign)]
            }
            Kind::Assign(place, value) | Kind::AssignOp(_, _, place, value) => {
                vec![(place, Access::Assign), taken(value)]
            }
            // Of a base, only the fields that are not given are taken.
            Kind::Build { fields, base: Some(base), .. } if let Some(whole) = Path::of(base) => {
                for (i, ty) in self.part_types(&self.resolve(&base.ty))?.iter().enumerate() {
                    if fields.iter().all(|(given, _)| *given != i) {
                        self.note(whole.part(i), ty, Access::Take, usages)?;
                    }
                }
                fields.iter().map(|(_, field)| taken(field)).collect()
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
            Kind::Named(locals) => self.note_moves(locals, usages).map(|()| Vec::new())?,
            Kind::Closure(inner) => {
                if inner.is_move {
                    self.note_moves(&inner.uses, usages)?;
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

    /// What matching a value against these patterns does with it. It notes the parts of a variable that they
    /// write.
    fn matched<'e>(
        &self,
        value: &'e Expr<'a>,
        pats: &[&Pat<'a>],
        usages: &mut Usages,
    ) -> Flow<(&'e Expr<'a>, Access)> {
        let Some(path) = Path::of(value) else {
            return Ok((
                value,
                if pats.iter().any(|pat| pat.borrows()) { Access::Write } else { Access::Read },
            ));
        };
        let (usage, mut bound) = (usages.entry(path.local).or_default(), Vec::new());
        for pat in pats {
            self.note_borrows(pat, &self.resolve(&value.ty), &path.steps, usage)?;
            pat.locals(&mut bound);
        }
        for local in bound.into_iter().filter(|_| path.is_inside) {
            usage.consumes |= self.is_moved(&self.frame.body.locals[local].ty)?;
        }
        Ok((value, Access::Read))
    }

    /// Notes where the pattern binds a `&mut` into the part that `steps` lead to.
    fn note_borrows(&self, pat: &Pat<'a>, ty: &Ty, steps: &[usize], usage: &mut Usage) -> Flow<()> {
        match pat {
            Pat::Wild | Pat::Compare(_) => Ok(()),
            Pat::Bind { by_ref, inner, .. } => {
                if by_ref.map_or_else(|| self.can_write_through(ty), Ok)? {
                    usage.written.push(steps.to_vec());
                }
                self.note_borrows(inner, ty, steps, usage)
            }
            Pat::Deref(inner) => self.note_borrows(inner, &ty.args()[0], &[steps, &[0]].concat(), usage),
            Pat::Fields(variant, fields) => {
                let (mut types, mut steps) = (self.part_types(ty)?, steps.to_vec());
                if self.program.as_enum(ty).is_some() {
                    steps.push(1 + variant);
                    types = self.part_types(&types[1 + variant])?;
                }
                fields.iter().try_for_each(|(i, pat)| {
                    self.note_borrows(pat, &types[*i], &[&steps[..], &[*i]].concat(), usage)
                })
            }
            Pat::Or(cases) => cases.iter().try_for_each(|case| self.note_borrows(case, ty, steps, usage)),
        }
    }

    fn can_write_through(&self, ty: &Ty) -> Flow<bool> {
        self.any_part(ty, &|part| Ok(part.head() == Some(Head::RefMut)))
    }

    /// Whether taking a value of that type may move it. A `&mut` is borrowed anew, and no variable that holds
    /// one changes.
    fn is_moved(&self, ty: &Ty) -> Flow<bool> {
        let ty = self.resolve(ty);
        let not_copy = &self.frame.body.not_copy;
        Ok(match ty.head() {
            Some(Head::RefMut) => false,
            // A generic parameter may stand for it.
            Some(Head::Ref) => not_copy.contains(&ty),
            _ => {
                // rustc goes by the generic type, whose fields may be `Copy` in this instance alone.
                let is_generic = |part: &Ty| {
                    let Some(Head::Adt(id)) = part.head() else { return false };
                    let items = &self.program.items;
                    self.frame.body.is_generic
                        && !items.in_library(items.adts[id].scope)
                        && !part.args().is_empty()
                };
                ty.contains(&|part| not_copy.contains(part) || is_generic(part)) || !self.is_copy(&ty)?
            }
        })
    }
}

fn taken<'e, 'a>(expr: &'e Expr<'a>) -> (&'e Expr<'a>, Access) {
    (expr, Access::Take)
}

impl Path {
    fn part(&self, index: usize) -> Self {
        Self { steps: [&self.steps[..], &[index]].concat(), ..*self }
    }

    /// What the expression names, if that is all that it does.
    fn of(expr: &Expr<'_>) -> Option<Self> {
        let (base, step, is_field) = match &expr.kind {
            Kind::Local(local) => return Some(Self { local: *local, steps: Vec::new(), is_inside: true }),
            Kind::Field(base, field) => (base, *field, true),
            Kind::Deref(reference) => (reference, 0, false),
            _ => return None,
        };
        let mut path = Self::of(base)?;
        path.steps.push(step);
        path.is_inside &= is_field;
        Some(path)
    }
}
