//! Folds constants, shares repeated work, forwards what slots hold, and moves what is the same for
//! every item into the prologue.

use std::collections::{HashMap, HashSet};
use std::mem;

use crate::ir::{self, Atom, Builder, Function, Op, Rhs, Slot, Stmt, Temp};

pub fn run(function: Function) -> Function {
    let (ir, body) = Builder::rebuild(function);
    let mut pass = Simplify {
        ir,
        replaced: HashMap::new(),
        computed: HashMap::new(),
        scope: Vec::new(),
        hoisted: HashSet::new(),
        held: HashMap::new(),
    };
    pass.sequence(body);
    pass.ir.finish()
}

/// What is not worth doing twice.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Work {
    Value(Rhs),
    Check(Atom),
}

/// What is known of a slot's contents.
#[derive(Clone, Default)]
struct Contents {
    /// Whether the elements that are not listed are still zero.
    zeroed: bool,
    elements: HashMap<Atom, Atom>,
}

struct Simplify {
    ir: Builder,
    replaced: HashMap<Temp, Atom>,
    computed: HashMap<Work, Atom>,
    /// The keys of `computed` that end with the blocks that are open.
    scope: Vec<Work>,
    hoisted: HashSet<Temp>,
    held: HashMap<Slot, Contents>,
}

impl Simplify {
    /// Emits the statements, and says whether control reaches their end.
    fn sequence(&mut self, stmts: Vec<Stmt>) -> bool {
        stmts.into_iter().all(|stmt| self.statement(stmt))
    }

    fn nested(&mut self, stmts: Vec<Stmt>) -> (Vec<Stmt>, bool) {
        let (outer, scope, held) = (mem::take(&mut self.ir.block), self.scope.len(), self.held.clone());
        let ends = self.sequence(stmts);
        self.scope.drain(scope..).for_each(|work| _ = self.computed.remove(&work));
        self.held = held;
        (mem::replace(&mut self.ir.block, outer), ends)
    }

    fn forget_writes(&mut self, stmts: &[Stmt]) {
        ir::walk(stmts, &mut |stmt| {
            if let Stmt::Set(slot, ..) = stmt {
                self.held.remove(slot);
            }
        });
    }

    fn remember(&mut self, work: Work, value: Atom) {
        self.computed.insert(work.clone(), value);
        self.scope.push(work);
    }

    fn statement(&mut self, mut stmt: Stmt) -> bool {
        stmt.map(|atom| {
            if let Atom::Temp(temp) = atom { self.replaced.get(&temp).copied().unwrap_or(atom) } else { atom }
        });
        let (stmt, ends) = match stmt {
            Stmt::Let(temp, rhs) => {
                self.value(temp, rhs);
                return true;
            }
            Stmt::Declare(slot) => {
                self.held.insert(slot, Contents { zeroed: true, ..Contents::default() });
                (stmt, true)
            }
            Stmt::Set(slot, index, _) if self.ir.function.is_past_the_end(slot, index) => return true,
            Stmt::Set(slot, index, value) => {
                let contents = self.held.entry(slot).or_default();
                match index {
                    Atom::Const(_) => _ = contents.elements.insert(index, value),
                    Atom::Temp(_) => *contents = Contents::default(),
                }
                (stmt, true)
            }
            Stmt::Check(condition, _)
                if condition == Atom::TRUE || self.computed.contains_key(&Work::Check(condition)) =>
            {
                return true;
            }
            Stmt::Check(condition, _) => {
                self.remember(Work::Check(condition), Atom::TRUE);
                (stmt, condition != Atom::FALSE)
            }
            Stmt::If(Atom::Const(condition), then, otherwise) => {
                return self.sequence(if condition.bits == 1 { then } else { otherwise });
            }
            Stmt::If(condition, then, otherwise) => {
                let arms = [self.nested(then), self.nested(otherwise)];
                // An arm that leaves does not change what the statements after it see.
                arms.iter().filter(|(_, ends)| *ends).for_each(|(arm, _)| self.forget_writes(arm));
                let [(then, first_ends), (otherwise, second_ends)] = arms;
                (Stmt::If(condition, then, otherwise), first_ends || second_ends)
            }
            Stmt::Block(label, mut body) => {
                let leaves = |stmt: &Stmt| matches!(stmt, &Stmt::Break(to) if to == label);
                body.pop_if(|last| leaves(last));
                if !ir::any(&body, leaves) {
                    return self.sequence(body);
                }
                let (body, ends) = self.nested(body);
                self.forget_writes(&body);
                let ends = ends || ir::any(&body, leaves);
                (Stmt::Block(label, body), ends)
            }
            Stmt::Loop(body) => {
                self.forget_writes(&body);
                (Stmt::Loop(self.nested(body).0), false)
            }
            Stmt::Break(_) => (stmt, false),
            Stmt::Store(..) | Stmt::Hole(_) => (stmt, true),
        };
        self.ir.push(stmt);
        ends
    }

    fn value(&mut self, temp: Temp, mut rhs: Rhs) {
        // Widening an integer and then cutting it again is one conversion.
        if let Rhs::Op(Op::Convert(to), args) = &mut rhs
            && let Some(Rhs::Op(Op::Convert(via), inner)) = self.ir.definition(args[0])
            && to.is_int()
            && via.is_int()
            && self.ir.ty(inner[0]).is_int()
            && to.size() <= via.size()
        {
            args[0] = inner[0];
        }
        let function = &self.ir.function;
        let (known, repeats) = match &rhs {
            Rhs::Op(op, args) => (self.ir.fold(*op, args), true),
            Rhs::Any(condition) => {
                (Some(*condition).filter(|&condition| !function.is_varying(condition)), true)
            }
            Rhs::Get(slot, index) if function.is_past_the_end(*slot, *index) => {
                (Some(Atom::zero(function.slots[slot.0].ty)), false)
            }
            Rhs::Get(slot, index @ Atom::Const(_)) => {
                let zero = Atom::zero(function.slots[slot.0].ty);
                (
                    self.held
                        .get(slot)
                        .and_then(|held| held.elements.get(index).copied().or(held.zeroed.then_some(zero))),
                    false,
                )
            }
            Rhs::Get(..) | Rhs::Atomic(..) => (None, false),
            Rhs::Load(access) => (None, !function.is_written(access.memory)),
            _ => (None, true),
        };
        let work = Work::Value(rhs.clone());
        if let Some(known) = known.or_else(|| self.computed.get(&work).copied()) {
            if let (Atom::Temp(kept), Some(name)) = (known, self.ir.function.temps[temp.0].name.clone()) {
                self.ir.function.temps[kept.0].name.get_or_insert(name);
            }
            self.replaced.insert(temp, known);
            return;
        }
        let is_fixed = |atom: Atom| !matches!(atom, Atom::Temp(temp) if !self.hoisted.contains(&temp));
        let hoists = repeats
            && !matches!(rhs, Rhs::Item | Rhs::FirstItem | Rhs::Live)
            && function.can_speculate(&rhs)
            && rhs.operands().into_iter().all(is_fixed);
        let value = self.ir.define(temp, rhs.clone());
        match rhs {
            _ if hoists => {
                self.ir.function.prologue.extend(self.ir.block.pop());
                // The prologue always runs.
                self.ir.function.temps[temp.0].cold = false;
                self.hoisted.insert(temp);
                self.computed.insert(work, value);
            }
            _ if repeats => self.remember(work, value),
            Rhs::Get(slot, index @ Atom::Const(_)) => {
                _ = self.held.entry(slot).or_default().elements.insert(index, value)
            }
            _ => {}
        }
    }
}
