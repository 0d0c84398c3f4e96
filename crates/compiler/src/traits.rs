//! What the runtime can make use of in a kernel's code.

use std::collections::{BTreeSet, HashMap};

use crate::Overload;
use crate::ir::{self, Atom, Function, Op, Rhs, Source, Stmt, Temp};
use crate::signature::{Kind, Param};
use crate::stack::Stack;

/// The fields of the runtime's `Traits`, which documents them.
#[allow(missing_docs, reason = "documented there")]
pub struct Traits {
    pub cost: Option<u32>,
    pub planar: bool,
    pub narrows: bool,
    pub copies: bool,
    pub sparse: bool,
    pub fast: bool,
    pub avoids_ispc: bool,
    pub overwrites: u32,
    pub stack: Stack,
}

impl Overload {
    /// What the runtime can make use of.
    pub fn traits(&self, params: &[Param]) -> Traits {
        let (function, plan, body) = (&self.function, self.plan.as_ref(), &self.function.body);
        let returns_input = matches!(params, [Param { kind: Kind::Read, .. }])
            && self.output.as_ref() == Some(&(self.elements[0].clone(), false));
        let is_own = |stmt: &Stmt| own_word(function, stmt).is_some();
        let overwritten = params.iter().zip(&self.elements).enumerate().filter(|(_, (param, element))| {
            param.kind == Kind::Write && overwrites(function, param.word, element.leaves().len())
        });
        Traits {
            cost: (!ir::any(body, |stmt| matches!(stmt, Stmt::Loop(_))))
                .then(|| ir::size(body).max(1) as u32),
            planar: self.planar,
            narrows: plan.is_some_and(|plan| plan.narrow.is_some()),
            copies: returns_input && only_moves(function, params[0].word),
            sparse: self.output.is_none() && !always(body, &is_own),
            fast: self.fast.is_some(),
            avoids_ispc: plan.is_some_and(|plan| plan.has_fma),
            overwrites: overwritten.fold(0, |bits, (i, _)| bits | 1 << i),
            stack: Stack::of(function, plan),
        }
    }
}

/// The frame's word for the item's own element that the statement touches.
fn own_word(function: &Function, stmt: &Stmt) -> Option<usize> {
    match function.memories[stmt.access()?.memory.0].source {
        Source::Own { word, .. } => Some(word),
        _ => None,
    }
}

/// Whether all that an item does is to store its own scalar at that word, as its own scalar at another.
fn only_moves(function: &Function, word: usize) -> bool {
    let [
        Stmt::Let(item, Rhs::Item),
        load @ Stmt::Let(loaded, Rhs::Load(from)),
        store @ Stmt::Store(to, value),
    ] = &function.body[..]
    else {
        return false;
    };
    own_word(function, load) == Some(word)
        && own_word(function, store).is_some()
        && [from.index, to.index] == [Atom::Temp(*item); 2]
        && *value == Atom::Temp(*loaded)
}

/// Whether every item that does not fault runs a statement among these that passes the test.
fn always(stmts: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    for stmt in stmts {
        let passes = match stmt {
            Stmt::Block(_, body) => always(body, test),
            Stmt::If(_, then, otherwise) => always(then, test) && always(otherwise, test),
            _ => test(stmt),
        };
        if passes || may_leave(stmt) {
            return passes;
        }
    }
    false
}

/// Whether it has a `Break` of a block around it.
fn may_leave(stmt: &Stmt) -> bool {
    let mut inner = Vec::new();
    ir::any(std::slice::from_ref(stmt), |stmt| match stmt {
        Stmt::Block(label, _) => {
            inner.push(*label);
            false
        }
        Stmt::Break(label) => !inner.contains(label),
        _ => false,
    })
}

/// Whether every item stores all the scalars of its element at that word, and loads none.
fn overwrites(function: &Function, word: usize, scalars: usize) -> bool {
    let (mut definitions, mut stored, mut loads) = (HashMap::new(), BTreeSet::new(), false);
    ir::walk(&function.body, &mut |stmt| {
        if let Stmt::Let(temp, rhs) = stmt {
            definitions.insert(*temp, rhs);
            loads |= own_word(function, stmt) == Some(word);
        }
    });
    let offset = |stmt: &Stmt| {
        let access = stmt.access().filter(|_| own_word(function, stmt) == Some(word))?;
        Some(fixed_offset(&definitions, access.index)? * access.ty.size() as u64)
    };
    ir::walk(&function.body, &mut |stmt| stored.extend(offset(stmt)));
    !loads
        && stored.len() == scalars
        && stored.iter().all(|&at| always(&function.body, &|stmt| offset(stmt) == Some(at)))
}

/// The index for item 0, if it depends on nothing but the item.
fn fixed_offset(definitions: &HashMap<Temp, &Rhs>, index: Atom) -> Option<u64> {
    let temp = match index {
        Atom::Const(value) => return Some(value.bits),
        Atom::Temp(temp) => temp,
    };
    let part = |atom: &Atom| fixed_offset(definitions, *atom);
    match definitions.get(&temp)? {
        Rhs::Item => Some(0),
        Rhs::Op(Op::Add, args) => part(&args[0])?.checked_add(part(&args[1])?),
        Rhs::Op(Op::Mul, args) => part(&args[0])?.checked_mul(part(&args[1])?),
        Rhs::Op(Op::Shl, args) => part(&args[0])?.checked_shl(part(&args[1])? as u32),
        _ => None,
    }
}
