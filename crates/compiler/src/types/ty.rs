//! Types, and the table that infers them.

use std::rc::Rc;

use crate::scalar::Scalar;

/// The ways in which a method can take its receiver, in the order in which they are tried: by value, and then
/// by a reference that is not mutable, or is.
pub const BORROWS: [Option<bool>; 3] = [None, Some(false), Some(true)];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Scalar(Scalar),
    /// The value of a const generic parameter.
    Const(i128),
    /// Not inferred yet.
    Var(usize),
    App(Head, Rc<[Ty]>),
}

/// What is applied to the arguments of a compound type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Tuple,
    /// The element and the length.
    Array,
    Slice,
    Ref,
    RefMut,
    /// The parameters, then the result. All calls are inlined, so the value says which code it is.
    Fn,
    Adt(usize),
    /// A type that a generic function knows only by its bounds. The first argument is what it stands for, and
    /// `Program::as_generic` says what it is.
    Generic(usize),
}

impl Ty {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const USIZE: Self = Self::Scalar(Scalar::Usize);

    pub fn new(head: Head, args: impl IntoIterator<Item = Self>) -> Self {
        Self::App(head, args.into_iter().collect())
    }

    pub fn unit() -> Self {
        Self::new(Head::Tuple, [])
    }

    pub fn reference(self, mutable: bool) -> Self {
        Self::new(if mutable { Head::RefMut } else { Head::Ref }, [self])
    }

    pub fn args(&self) -> &[Self] {
        match self {
            Self::App(_, args) => args,
            _ => &[],
        }
    }

    pub fn head(&self) -> Option<Head> {
        match self {
            Self::App(head, _) => Some(*head),
            _ => None,
        }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    pub fn is_generic(&self) -> bool {
        matches!(self.head(), Some(Head::Generic(_)))
    }

    pub fn holds_generic(&self) -> bool {
        self.contains(&Self::is_generic)
    }

    /// The type as it is in every instance: its generic parts no longer say what they stand for.
    pub fn without_instances(&self) -> Self {
        self.replaced(&|part| match part {
            Self::App(head @ Head::Generic(_), args) => {
                let others = args[1..].iter().map(Self::without_instances);
                Some(Self::new(*head, [Self::unit()].into_iter().chain(others)))
            }
            _ => None,
        })
    }

    /// What it refers to, if it is a reference.
    pub fn pointee(&self) -> Option<&Self> {
        matches!(self.head(), Some(Head::Ref | Head::RefMut)).then(|| &self.args()[0])
    }

    /// The type in which a method is looked for after this one.
    pub fn next_behind(&self) -> Option<Self> {
        match self.head()? {
            Head::Array => Some(Self::new(Head::Slice, [self.args()[0].clone()])),
            _ => self.pointee().cloned(),
        }
    }

    /// The type, and each one in which a method is looked for after it.
    pub fn behind(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::next_behind)
    }

    /// The type with each of `BORROWS`.
    pub fn receivers(&self) -> [Self; 3] {
        BORROWS.map(|borrow| borrow.map_or(self.clone(), |mutable| self.clone().reference(mutable)))
    }

    /// The element and the length, if it is an array whose length is known.
    pub fn array(&self) -> Option<(&Self, usize)> {
        match (self.head(), self.args()) {
            (Some(Head::Array), [element, Self::Const(len)]) => Some((element, *len as usize)),
            _ => None,
        }
    }

    /// The type, and each one inside it.
    pub fn subtypes(&self) -> Vec<Self> {
        [self.clone()].into_iter().chain(self.args().iter().flat_map(Self::subtypes)).collect()
    }

    /// The type, in which `change` has replaced some parts.
    pub fn replaced(&self, change: &impl Fn(&Self) -> Option<Self>) -> Self {
        change(self).unwrap_or_else(|| match self {
            Self::App(head, args) => Self::new(*head, args.iter().map(|arg| arg.replaced(change))),
            other => other.clone(),
        })
    }

    /// Whether the test holds for this type or one inside it.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.args().iter().any(|arg| arg.contains(test))
    }
}

/// What a variable can become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Any,
    /// The type of an integer literal.
    Int,
    /// The type of a float literal.
    Float,
}

impl Sort {
    /// The type of a literal that nothing constrains.
    pub fn fallback(self) -> Option<Ty> {
        match self {
            Self::Int => Some(Ty::Scalar(Scalar::I32)),
            Self::Float => Some(Ty::Scalar(Scalar::F64)),
            Self::Any => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Table {
    vars: Vec<(Sort, Option<Ty>)>,
    /// The variables that were bound, in order, so that a trial can be undone.
    trail: Vec<usize>,
}

impl Table {
    pub fn fresh(&mut self, sort: Sort) -> Ty {
        self.vars.push((sort, None));
        Ty::Var(self.vars.len() - 1)
    }

    /// The type, with its outermost variable replaced if that is known.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Ty::Var(var) = ty
            && let Some(bound) = &self.vars[*var].1
        {
            ty = bound;
        }
        ty.clone()
    }

    /// The type, with every known variable replaced.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        match self.shallow(ty) {
            Ty::App(head, args) => Ty::new(head, args.iter().map(|arg| self.resolve(arg))),
            other => other,
        }
    }

    /// As `resolve`, and with each generic type replaced by the one that it stands for.
    pub fn erased(&self, ty: &Ty) -> Ty {
        match self.shallow(ty) {
            Ty::App(Head::Generic(_), args) => self.erased(&args[0]),
            Ty::App(head, args) => Ty::new(head, args.iter().map(|arg| self.erased(arg))),
            other => other,
        }
    }

    /// Whether no variable is left in the type, not even a literal's.
    pub fn is_known(&self, ty: &Ty) -> bool {
        match self.shallow(ty) {
            Ty::Var(_) => false,
            ty => ty.args().iter().all(|arg| self.is_known(arg)),
        }
    }

    /// The sort of a type that is not known yet.
    pub fn sort(&self, ty: &Ty) -> Option<Sort> {
        match self.shallow(ty) {
            Ty::Var(var) => Some(self.vars[var].0),
            _ => None,
        }
    }

    pub fn is_int(&self, ty: &Ty) -> bool {
        self.sort(ty) == Some(Sort::Int) || self.shallow(ty).scalar().is_some_and(Scalar::is_int)
    }

    pub fn is_float(&self, ty: &Ty) -> bool {
        self.sort(ty) == Some(Sort::Float) || self.shallow(ty).scalar().is_some_and(Scalar::is_float)
    }

    pub fn is_scalar(&self, ty: &Ty) -> bool {
        self.is_int(ty) || self.is_float(ty) || self.shallow(ty) == Ty::BOOL
    }

    /// Makes the two types equal, or changes nothing.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let mark = self.mark();
        let unified = self.merge(a, b);
        if !unified {
            self.undo(mark);
        }
        unified
    }

    fn merge(&mut self, a: &Ty, b: &Ty) -> bool {
        match (self.shallow(a), self.shallow(b)) {
            (a, b) if a == b => true,
            (Ty::App(head, a), Ty::App(other, b)) => {
                head == other && a.len() == b.len() && a.iter().zip(&*b).all(|(a, b)| self.merge(a, b))
            }
            (a, b) => self.bind(&a, &b) || self.bind(&b, &a),
        }
    }

    fn bind(&mut self, var: &Ty, to: &Ty) -> bool {
        let &Ty::Var(id) = var else { return false };
        let fits = match self.vars[id].0 {
            Sort::Any => !self.resolve(to).contains(&|inner| inner == var),
            Sort::Int => self.is_int(to),
            Sort::Float => self.is_float(to),
        };
        if fits {
            self.vars[id].1 = Some(to.clone());
            self.trail.push(id);
        }
        fits
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for var in self.trail.drain(mark..) {
            self.vars[var].1 = None;
        }
    }

    /// Gives each open variable of these sorts the type that rustc falls back to. `Any` is left only
    /// by expressions that never give a value.
    pub fn fall_back(&mut self, sorts: &[Sort]) {
        for (sort, bound) in self.vars.iter_mut().filter(|(sort, _)| sorts.contains(sort)) {
            bound.get_or_insert_with(|| sort.fallback().unwrap_or_else(Ty::unit));
        }
    }
}
