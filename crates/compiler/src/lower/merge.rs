//! Where paths of control meet, and their values become one.

use std::mem;

use super::value::{At, Place, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Atom, Label, Op, Stmt};
use crate::scalar::Scalar;
use crate::types::tree::Target;
use crate::types::{Head, Ty};

/// Computing both sides of a branch beats branching up to this many operations.
const CHEAP_BRANCH: usize = 24;

/// A block that is being lowered, and the jumps to its end so far.
pub struct Exit<'a> {
    target: Target,
    label: Label,
    pub edges: Vec<Edge<'a>>,
}

/// A path into a merge: its value, and the hole at its end.
#[derive(Clone)]
pub struct Edge<'a> {
    hole: usize,
    value: Value<'a>,
}

/// The numbers of temporaries and slots before the paths parted. Older ones are in scope at the merge.
#[derive(Clone, Copy)]
struct Before {
    temps: usize,
    slots: usize,
}

impl<'a> Lowerer<'a, '_> {
    fn before(&self) -> Before {
        Before { temps: self.ir.function.temps.len(), slots: self.ir.function.slots.len() }
    }

    fn edge(&mut self, block: &mut Vec<Stmt>, value: Value<'a>) -> Edge<'a> {
        self.holes.push(Vec::new());
        block.push(Stmt::Hole(self.holes.len() - 1));
        Edge { hole: self.holes.len() - 1, value }
    }

    /// Leaves the innermost block with that target.
    pub(super) fn jump<T>(&mut self, target: Target, value: Value<'a>) -> Flow<T> {
        let mut block = mem::take(&mut self.ir.block);
        let edge = self.edge(&mut block, value);
        let exit = self
            .exits
            .iter_mut()
            .rev()
            .find(|exit| exit.target == target)
            .expect("a jump is inside its target");
        exit.edges.push(edge);
        block.push(Stmt::Break(exit.label));
        self.ir.block = block;
        Err(Stop::Diverged)
    }

    /// A block that `jump` can leave.
    pub(super) fn labelled(
        &mut self,
        target: Target,
        ty: &Ty,
        lower: impl FnOnce(&mut Self) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let (before, label) = (self.before(), self.ir.label());
        self.exits.push(Exit { target, label, edges: Vec::new() });
        let (mut body, mut value) = self.nested(lower)?;
        let mut edges = self.exits.pop().expect("it was pushed above").edges;
        if value.is_none() && edges.len() == 1 && matches!(body.last(), Some(&Stmt::Break(to)) if to == label)
        {
            body.truncate(body.len() - 2);
            value = edges.pop().map(|edge| edge.value);
        }
        if edges.is_empty() {
            self.ir.block.append(&mut body);
            return value.ok_or(Stop::Diverged);
        }
        edges.extend(value.map(|value| self.edge(&mut body, value)));
        self.merge(Stmt::Block(label, body), edges, ty, before)
    }

    pub(super) fn branch(
        &mut self,
        condition: Atom,
        ty: &Ty,
        then: impl FnOnce(&mut Self) -> Flow<Value<'a>>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value<'a>>,
    ) -> Flow<Value<'a>> {
        match condition {
            Atom::TRUE => return then(self),
            Atom::FALSE => return otherwise(self),
            _ => {}
        }
        let before = self.before();
        let ((mut first, a), (mut second, b)) = (self.nested(then)?, self.nested(otherwise)?);
        let (a, b) = match (a, b) {
            (Some(a), Some(b)) => (a, b),
            // What follows is reached from one side only, so that side needs no block.
            (Some(a), None) => {
                let leaves = self.ir.op(Op::Not, [condition]);
                self.ir.push(Stmt::If(leaves, second, Vec::new()));
                self.ir.block.append(&mut first);
                return Ok(a);
            }
            (None, b) => {
                self.ir.push(Stmt::If(condition, first, Vec::new()));
                self.ir.block.append(&mut second);
                return b.ok_or(Stop::Diverged);
            }
        };
        let is_pure = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, rhs) if self.ir.function.can_speculate(rhs));
        if first.len() + second.len() <= CHEAP_BRANCH
            && first.iter().chain(&second).all(is_pure)
            && a.is_plain(&|_| true)
            && b.is_plain(&|_| true)
        {
            self.ir.block.extend(first.into_iter().chain(second));
            return Ok(self.select(condition, &a, &b));
        }
        let edges = vec![self.edge(&mut first, a), self.edge(&mut second, b)];
        self.merge(Stmt::If(condition, first, second), edges, ty, before)
    }

    /// `if condition { then }`
    pub(super) fn when(&mut self, condition: Atom, then: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        self.branch(condition, &Ty::unit(), |this| then(this).map(|()| Value::unit()), |_| Ok(Value::unit()))
            .map(drop)
    }

    /// `condition && rest`
    pub(super) fn and(&mut self, condition: Atom, rest: impl FnOnce(&mut Self) -> Flow<Atom>) -> Flow<Atom> {
        Ok(self
            .branch(
                condition,
                &Ty::BOOL,
                |this| rest(this).map(Value::Scalar),
                |_| Ok(Value::Scalar(Atom::FALSE)),
            )?
            .atom())
    }

    /// `condition || rest`
    pub(super) fn or(&mut self, condition: Atom, rest: impl FnOnce(&mut Self) -> Flow<Atom>) -> Flow<Atom> {
        Ok(self
            .branch(
                condition,
                &Ty::BOOL,
                |_| Ok(Value::Scalar(Atom::TRUE)),
                |this| rest(this).map(Value::Scalar),
            )?
            .atom())
    }

    /// Chooses between two plain values.
    pub(super) fn select(&mut self, condition: Atom, a: &Value<'a>, b: &Value<'a>) -> Value<'a> {
        match (a, b) {
            (&Value::Scalar(a), &Value::Scalar(Atom::FALSE)) => {
                Value::Scalar(self.ir.op(Op::And, [condition, a]))
            }
            (&Value::Scalar(Atom::TRUE), &Value::Scalar(b)) => {
                Value::Scalar(self.ir.op(Op::Or, [condition, b]))
            }
            (&Value::Scalar(a), &Value::Scalar(b)) => {
                Value::Scalar(self.ir.op(Op::Select, [condition, a, b]))
            }
            (Value::Parts(a), Value::Parts(b)) => {
                Value::parts(a.iter().zip(&**b).map(|(a, b)| self.select(condition, a, b)))
            }
            (Value::Absent, only) | (only, _) => only.clone(),
        }
    }

    /// Emits `stmt`, inside which the edges end, with slots around it for what differs among them.
    fn merge(&mut self, stmt: Stmt, edges: Vec<Edge<'a>>, ty: &Ty, before: Before) -> Flow<Value<'a>> {
        let mut declarations = Vec::new();
        let (mut reads, value) = self.nested(|this| this.join(edges, ty, before, &mut declarations))?;
        self.ir.block.append(&mut declarations);
        self.ir.push(stmt);
        self.ir.block.append(&mut reads);
        value.ok_or(Stop::Diverged)
    }

    fn join(
        &mut self,
        edges: Vec<Edge<'a>>,
        ty: &Ty,
        before: Before,
        declarations: &mut Vec<Stmt>,
    ) -> Flow<Value<'a>> {
        let present = || edges.iter().filter(|edge| !matches!(edge.value, Value::Absent));
        match present().next().map(|edge| edge.value.clone()) {
            None => Ok(Value::Absent),
            Some(Value::Scalar(_)) => {
                let atoms: Vec<_> = present().map(|edge| (edge.hole, edge.value.atom())).collect();
                Ok(Value::Scalar(self.join_atoms(&atoms, before, declarations)))
            }
            Some(Value::Parts(_)) => {
                let mut parts = Vec::new();
                for (i, ty) in self.part_types(ty)?.iter().enumerate() {
                    let part = edges.iter().map(|edge| Edge { hole: edge.hole, value: edge.value.part(i) });
                    parts.push(self.join(part.collect(), ty, before, declarations)?);
                }
                Ok(Value::parts(parts))
            }
            Some(Value::Ref(_)) => {
                let place = |edge: &Edge<'a>| match &edge.value {
                    Value::Ref(place) => Some((edge.hole, (**place).clone())),
                    _ => None,
                };
                let exists = |edge: &Edge<'a>| place(edge).map_or(Atom::FALSE, |(_, place)| place.exists);
                let exists: Vec<_> = edges.iter().map(|edge| (edge.hole, exists(edge))).collect();
                let places: Vec<_> = edges.iter().filter_map(place).collect();
                let joined = self.join_places(&places, before, declarations)?;
                Ok(Place { exists: self.join_atoms(&exists, before, declarations), ..joined }.borrow())
            }
            Some(_) => self.error(
                "kernels cannot choose among closures, functions or iterators at run time; put the choice \
                 inside one of them",
            ),
        }
    }

    fn join_atoms(&mut self, atoms: &[(usize, Atom)], before: Before, declarations: &mut Vec<Stmt>) -> Atom {
        let first = atoms[0].1;
        if atoms.iter().all(|&(_, atom)| atom == first)
            && !matches!(first, Atom::Temp(temp) if temp.0 >= before.temps)
        {
            return first;
        }
        let ty: Scalar = self.ir.ty(first);
        let slot = self.ir.slot(ty, 1, None);
        declarations.push(Stmt::Declare(slot));
        for &(hole, atom) in atoms.iter().filter(|&&(_, atom)| atom != Atom::zero(ty)) {
            self.holes[hole].push(Stmt::Set(slot, Atom::index(0), atom));
        }
        self.ir.get(slot)
    }

    /// The same storage, in terms that still hold after the merge. There is none for a value, or for a
    /// variable that ends there.
    fn outliving(
        &mut self,
        hole: usize,
        at: &At<'a>,
        before: Before,
        declarations: &mut Vec<Stmt>,
    ) -> Option<At<'a>> {
        let mut carry = |this: &mut Self, atom| this.join_atoms(&[(hole, atom)], before, declarations);
        Some(match at {
            &At::Memory { memory, offset } => At::Memory { memory, offset: carry(self, offset) },
            At::Slots { columns, index } if columns.iter().all(|slot| slot.0 < before.slots) => {
                At::Slots { columns: columns.clone(), index: carry(self, *index) }
            }
            At::Fields(_) if at.some_slot().is_some_and(|slot| slot.0 < before.slots) => {
                self.outliving_part(hole, at, before, declarations)?
            }
            At::Either(first, sides) => {
                let first = carry(self, *first);
                At::Either(
                    first,
                    [
                        self.outliving(hole, &sides[0], before, declarations)?,
                        self.outliving(hole, &sides[1], before, declarations)?,
                    ]
                    .into(),
                )
            }
            _ => return None,
        })
    }

    /// As `outliving`, for a part of a variable that does. A closure may have copied that part on this path.
    fn outliving_part(
        &mut self,
        hole: usize,
        at: &At<'a>,
        before: Before,
        declarations: &mut Vec<Stmt>,
    ) -> Option<At<'a>> {
        match at {
            At::Value(value) => self.outliving_value(hole, value, before, declarations).map(At::Value),
            At::Fields(fields) => {
                let fields =
                    fields.iter().map(|field| self.outliving_part(hole, field, before, declarations));
                fields.collect::<Option<_>>().map(At::Fields)
            }
            _ => self.outliving(hole, at, before, declarations),
        }
    }

    fn outliving_value(
        &mut self,
        hole: usize,
        value: &Value<'a>,
        before: Before,
        declarations: &mut Vec<Stmt>,
    ) -> Option<Value<'a>> {
        let mut carry = |this: &mut Self, atom| this.join_atoms(&[(hole, atom)], before, declarations);
        Some(match value {
            Value::Scalar(atom) => Value::Scalar(carry(self, *atom)),
            Value::Parts(parts) => {
                let parts = parts.iter().map(|part| self.outliving_value(hole, part, before, declarations));
                Value::Parts(parts.collect::<Option<_>>()?)
            }
            Value::Ref(place) => {
                let window = place.window.map(|(start, len)| (carry(self, start), carry(self, len)));
                let exists = carry(self, place.exists);
                let at = self.outliving_part(hole, &place.at, before, declarations)?;
                Place { ty: place.ty.clone(), at, window, exists }.borrow()
            }
            Value::Function(_) | Value::Absent => value.clone(),
        })
    }

    /// Whichever of the places the path came by.
    fn either(
        &mut self,
        places: &[(usize, Place<'a>)],
        before: Before,
        declarations: &mut Vec<Stmt>,
    ) -> Option<At<'a>> {
        let ((hole, place), rest) = places.split_first()?;
        let first = self.outliving(*hole, &place.at, before, declarations)?;
        if rest.is_empty() {
            return Some(first);
        }
        let taken = self.join_atoms(&[(*hole, Atom::TRUE), (rest[0].0, Atom::FALSE)], before, declarations);
        Some(At::Either(taken, [first, self.either(rest, before, declarations)?].into()))
    }

    /// References into one variable or buffer differ by an index, and those into several by a choice.
    /// Those to values, which never change, become a reference to a copy.
    fn join_places(
        &mut self,
        places: &[(usize, Place<'a>)],
        before: Before,
        declarations: &mut Vec<Stmt>,
    ) -> Flow<Place<'a>> {
        let first = &places[0].1;
        let index_in_first = |(hole, place): &(usize, Place<'a>)| match (&first.at, &place.at) {
            (At::Memory { memory: a, .. }, At::Memory { memory: b, offset }) if a == b => {
                Some((*hole, *offset))
            }
            (At::Slots { columns: a, .. }, At::Slots { columns: b, index })
                if a == b && a.iter().all(|slot| slot.0 < before.slots) =>
            {
                Some((*hole, *index))
            }
            _ => None,
        };
        let indices = places.iter().map(index_in_first).collect::<Option<Vec<_>>>();
        let either = if indices.is_none() { self.either(places, before, declarations) } else { None };
        if places.iter().any(|(_, place)| place.ty != first.ty)
            || (indices.is_none() && either.is_none() && first.ty.head() == Some(Head::Slice))
        {
            return self.error("kernels cannot choose among these slices at run time; read the element in each branch instead");
        }
        let at = match (indices.map(|indices| self.join_atoms(&indices, before, declarations)), &first.at) {
            (Some(offset), &At::Memory { memory, .. }) => At::Memory { memory, offset },
            (Some(index), At::Slots { columns, .. }) => At::Slots { columns: columns.clone(), index },
            _ if let Some(either) = either => either,
            _ => {
                let mut copies = Vec::new();
                for &(hole, ref place) in places {
                    // Of a slice the whole array is copied, since its window is joined below.
                    let whole = Place { window: None, ..place.clone() };
                    let (mut loads, value) = self.nested(|this| this.load_if_there(&whole))?;
                    self.holes[hole].append(&mut loads);
                    copies.extend(value.map(|value| Edge { hole, value }));
                }
                At::Value(self.join(copies, &first.ty, before, declarations)?)
            }
        };
        let windows = places
            .iter()
            .map(|&(hole, ref place)| place.window.map(|(start, len)| ((hole, start), (hole, len))));
        let window = windows.collect::<Option<(Vec<_>, Vec<_>)>>();
        let window = window.map(|(starts, lens)| {
            (self.join_atoms(&starts, before, declarations), self.join_atoms(&lens, before, declarations))
        });
        Ok(Place { window, ..Place::new(first.ty.clone(), at) })
    }
}
