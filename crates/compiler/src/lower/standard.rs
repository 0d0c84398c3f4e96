//! What Rust's standard traits do for a type: the impl that the user wrote, or else the derived or built-in one.
//!
//! An impl that is written outside the module cannot be seen, so a type with neither is refused.

use super::value::{Function, Place, Value};
use super::{Flow, Lowerer};
use crate::ir::{Atom, Op};
use crate::resolve::LIBRARY;
use crate::scalar::Scalar;
use crate::types::tree::{Binary, Instance};
use crate::types::{Checker, Env, Head, Ty};

const EQUAL: Binary = Binary { op: Op::Eq, swapped: false };
const LESS: Binary = Binary { op: Op::Lt, swapped: false };

impl<'a> Lowerer<'a, '_> {
    /// The method of the user's impl of a standard trait.
    pub(super) fn handwritten(&self, name: &str, method: &str, ty: &Ty) -> Flow<Option<Instance>> {
        Ok(Checker::new(self.program, Env::new(LIBRARY)).handwritten(name, method, ty)?)
    }

    pub(super) fn call_handwritten(&mut self, method: Instance, args: Vec<Value<'a>>) -> Flow<Value<'a>> {
        self.call(&Value::Function(Function::Item(method).into()), args)
    }

    pub(super) fn require_derived(&self, ty: &Ty, name: &str) -> Flow<()> {
        if self.program.derives(ty, name) {
            return self.require_bounds_of_derive(ty, name);
        }
        let ty = self.show(ty);
        self.error(format!(
            "`{ty}` has no `{name}` that kernels can see; derive it, or write the impl in the module"
        ))
    }

    /// A derive asks its trait of each argument, and of each associated type among the fields. Where a type of the user's
    /// lacks that, an impl outside the module can take the derive's place.
    pub(super) fn require_bounds_of_derive(&self, ty: &Ty, name: &str) -> Flow<()> {
        let (items, Some(Head::Adt(adt))) = (&self.program.items, ty.head()) else { return Ok(()) };
        if items.in_library(items.adts[adt].scope) {
            return Ok(());
        }
        if items.drops_projection(adt) {
            return self.error(format!(
                "kernels cannot tell whether the derived `{name}` holds for `{}`; write the impl, or give the \
                 associated type in its fields as `<T as Trait>::Name`",
                self.show(ty)
            ));
        }
        let mut asked = ty.args().to_vec();
        if items.adts[adt].has_projection() {
            asked.extend(self.program.parts(ty)?.iter().flat_map(Ty::subtypes));
        }
        asked.iter().try_for_each(|argument| self.require_visible(argument, name))
    }

    /// Refuses a type of the user's, or a reference to one, unless it has the trait in a way that kernels can see.
    fn require_visible(&self, ty: &Ty, name: &str) -> Flow<()> {
        let method = match name {
            "PartialEq" => "eq",
            "PartialOrd" => "partial_cmp",
            "Ord" => "cmp",
            "Clone" => "clone",
            _ => "default",
        };
        let lacks_it =
            || self.error(format!("`{}` has no `{name}`, which a derive here asks of it", self.show(ty)));
        match (ty.head(), name) {
            _ if self.handwritten(name, method, ty)?.is_some() => Ok(()),
            (Some(Head::Ref), "Clone") => Ok(()),
            (Some(Head::Ref | Head::RefMut), "Clone" | "Default") => lacks_it(),
            (_, "Clone" | "Default") if Checker::new(self.program, Env::new(LIBRARY)).may_lack_size(ty) => {
                lacks_it()
            }
            (Some(Head::Ref | Head::RefMut), _) => self.require_visible(&ty.args()[0], name),
            (Some(Head::Adt(_)), "Clone") => self.is_cloned_by_copying(ty).map(drop),
            _ => self.require_derived(ty, name),
        }
    }

    /// Whether the test holds for the type, or for one that a value of it holds.
    pub(super) fn any_part(&self, ty: &Ty, test: &impl Fn(&Ty) -> Flow<bool>) -> Flow<bool> {
        let parts = match ty.head() {
            None | Some(Head::Fn) => Vec::new(),
            Some(Head::Array) => vec![ty.args()[0].clone()],
            _ => self.program.parts(ty)?.to_vec(),
        };
        parts.iter().try_fold(test(ty)?, |found, part| Ok(found || self.any_part(part, test)?))
    }

    pub(super) fn default(&mut self, ty: &Ty) -> Flow<Value<'a>> {
        if let Some(scalar) = ty.scalar() {
            return Ok(Value::Scalar(Atom::zero(scalar)));
        }
        if let Some(own) = self.handwritten("Default", "default", ty)? {
            return self.call_handwritten(own, Vec::new());
        }
        self.require_derived(ty, "Default")?;
        let variant = self.program.as_enum(ty).map(|adt| {
            let mut variants = self.program.items.adts[adt].variants.iter();
            variants.position(|variant| variant.attrs.iter().any(|attr| attr.path().is_ident("default")))
        });
        match variant {
            Some(Some(variant)) => self.variant(ty, variant, Value::unit()),
            None if self.columns(ty)?.is_some() && ty.pointee().is_none() => Ok(Value::Parts(
                self.part_types(ty)?.iter().map(|part| self.default(part)).collect::<Flow<_>>()?,
            )),
            _ => self.error(format!("`{}` has no default in kernels", self.show(ty))),
        }
    }

    /// The built-in impls of `From`: a type from itself, and a number from another.
    pub(super) fn convert(&mut self, value: &Value<'a>, from: &Ty, to: &Ty) -> Flow<Value<'a>> {
        match (from.scalar(), to.scalar()) {
            _ if from == to => Ok(value.clone()),
            (Some(_), Some(to)) => Ok(Value::Scalar(self.cast(value.atom(), to))),
            _ => self.error(format!(
                "there is no `impl From<{}> for {}` that kernels can see; write one in the module",
                self.show(from),
                self.show(to)
            )),
        }
    }

    /// Whether `Ord::cmp` gives `Greater`.
    pub(super) fn exceeds(&mut self, a: Place<'a>, b: Place<'a>) -> Flow<Atom> {
        let (a, b) = (self.behind_references(a)?, self.behind_references(b)?);
        let Some(own) = self.handwritten("Ord", "cmp", &a.ty)? else {
            self.any_part(&a.ty, &|part| self.require_derived_order(part).map(|()| false))?;
            return self.compare(LESS, &b, &a);
        };
        let tag = self.call_handwritten(own, vec![a.borrow(), b.borrow()])?.part(0).atom();
        Ok(self.ir.op(Op::Lt, [Atom::zero(self.ir.ty(tag)), tag]))
    }

    fn require_derived_order(&self, ty: &Ty) -> Flow<()> {
        match self.handwritten("Ord", "cmp", ty)? {
            None => self.require_derived(ty, "Ord"),
            Some(_) => self.error(format!(
                "kernels do not use the `Ord` of `{}` inside another type; compare with a closure",
                self.show(ty)
            )),
        }
    }

    /// Refuses a type whose `Ord` may have a `min` or a `max` of its own.
    pub(super) fn require_usual_extremes(&self, ty: &Ty) -> Flow<()> {
        // A reference has Rust's own `Ord` if its target has one. Otherwise the user may have written it.
        let target = std::iter::successors(Some(ty), |ty| ty.pointee()).last().expect("it starts with one");
        if self.handwritten("Ord", "cmp", target)?.is_none() {
            self.require_derived(target, "Ord")
        } else if self.handwritten("Ord", "min", ty)?.or(self.handwritten("Ord", "max", ty)?).is_some() {
            self.error(format!("`{}` has a `min` or a `max` of its own; call that method", self.show(ty)))
        } else {
            Ok(())
        }
    }

    pub(super) fn compare(
        &mut self,
        Binary { op, swapped }: Binary,
        a: &Place<'a>,
        b: &Place<'a>,
    ) -> Flow<Atom> {
        let depth = |ty: &Ty| std::iter::successors(Some(ty), |ty| ty.pointee()).count();
        if depth(&a.ty) != depth(&b.ty) {
            return self.error("kernels cannot compare a value with a reference; add a `*`");
        }
        // Rust orders only references of one kind, so any other impl is the user's.
        let kinds = |ty: &Ty| ty.behind().map(|ty| ty.head() == Some(Head::RefMut)).collect::<Vec<_>>();
        if matches!(op, Op::Lt | Op::Le) && kinds(&a.ty) != kinds(&b.ty) {
            return self.error("kernels cannot order a `&` and a `&mut`; add a `*` to each");
        }
        let (a, b) = (self.behind_references(a.clone())?, self.behind_references(b.clone())?);
        let (a, b) = if swapped { (b, a) } else { (a, b) };
        if let Some(scalar) = a.ty.scalar() {
            let mut args = [self.load(&a)?.atom(), self.load(&b)?.atom()];
            if scalar == Scalar::Bool {
                args = args.map(|flag| self.cast(flag, Scalar::I32));
            }
            return Ok(self.ir.op(op, args));
        }
        if a.ty.head() == Some(Head::Fn) {
            return self.error("in a kernel a function has no address to compare; use an enum");
        }
        let (own_eq, is_order) = (self.handwritten("PartialEq", "eq", &a.ty)?, matches!(op, Op::Lt | Op::Le));
        let has_own_order = || self.handwritten("PartialOrd", "partial_cmp", &a.ty).map(|own| own.is_some());
        if a.window.is_some()
            || is_order && (own_eq.is_some() || has_own_order()?)
            || self.hides_own_ne(&a.ty)?
        {
            return self.error(format!(
                "kernels cannot compare `{}` in this way; compare its fields, or derive the comparison",
                self.show(&a.ty)
            ));
        }
        if own_eq.is_none() {
            self.require_derived(&a.ty, if is_order { "PartialOrd" } else { "PartialEq" })?;
        }
        let own = if op == Op::Ne { self.handwritten("PartialEq", "ne", &a.ty)? } else { own_eq };
        match own {
            Some(own) => Ok(self.call_handwritten(own, vec![a.borrow(), b.borrow()])?.atom()),
            None if op == Op::Ne => self.compare(EQUAL, &a, &b).map(|equal| self.ir.op(Op::Not, [equal])),
            None if op == Op::Eq && self.is_derived_over_own_eq(&a.ty)? => {
                self.derived_eq(|this| this.compare_parts(op, &a, &b))
            }
            None => self.compare_parts(op, &a, &b),
        }
    }

    /// Whether it is a type of the user's with several parts, in one of which there is a hand-written `eq`.
    fn is_derived_over_own_eq(&self, ty: &Ty) -> Flow<bool> {
        let items = &self.program.items;
        let has_several =
            |adt: usize| items.adts[adt].variants.iter().any(|variant| variant.fields.len() > 1);
        Ok(matches!(ty.head(), Some(Head::Adt(adt)) if has_several(adt))
            && self.any_part(ty, &|part| Ok(self.handwritten("PartialEq", "eq", part)?.is_some()))?)
    }

    /// Whether Rust compares the parts of an array or a tuple by `eq` or by `ne` is up to its version.
    fn hides_own_ne(&self, ty: &Ty) -> Flow<bool> {
        let has_own = |part: &Ty| Ok(self.handwritten("PartialEq", "ne", part)?.is_some());
        Ok(matches!(ty.head(), Some(Head::Array | Head::Tuple))
            && self.program.items.associated.contains_key("ne")
            && self.any_part(ty, &has_own)?)
    }

    /// Part by part, as the derived impls do: the first that differs decides.
    fn compare_parts(&mut self, op: Op, a: &Place<'a>, b: &Place<'a>) -> Flow<Atom> {
        let (mut less, mut same) = (Atom::FALSE, Atom::TRUE);
        let is_enum = self.program.as_enum(&a.ty).is_some();
        for i in 0..self.part_types(&a.ty)?.len() {
            let (x, y) = (self.field(a, i)?, self.field(b, i)?);
            let present = if is_enum && i > 0 { self.is_variant(a, i - 1)? } else { Atom::TRUE };
            if op != Op::Eq {
                let counts = self.ir.op(Op::And, [same, present]);
                let decides = self.and(counts, |this| this.compare(LESS, &x, &y))?;
                less = self.ir.op(Op::Or, [less, decides]);
            }
            let absent = self.ir.op(Op::Not, [present]);
            same = self.and(same, |this| this.or(absent, |this| this.compare(EQUAL, &x, &y)))?;
        }
        Ok(if op == Op::Lt { less } else { self.ir.op(Op::Or, [less, same]) })
    }
}
