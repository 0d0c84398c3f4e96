//! Removes what no store, check or branch depends on.

use crate::ir::{self, Atom, Function, Rhs, Stmt};

struct Live {
    temps: Vec<bool>,
    slots: Vec<bool>,
    changed: bool,
}

pub fn remove(function: &mut Function) {
    let mut live = Live {
        temps: vec![false; function.temps.len()],
        slots: vec![false; function.slots.len()],
        changed: true,
    };
    // One pass from the end finds it all, but for what a loop carries backwards.
    while std::mem::take(&mut live.changed) {
        live.mark(&function.body);
        live.mark(&function.prologue);
    }
    live.sweep(&mut function.prologue);
    live.sweep(&mut function.body);
}

impl Live {
    /// Whether the statement itself matters, apart from those inside it.
    fn matters(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Let(_, Rhs::Atomic(..)) => true,
            Stmt::Let(temp, _) => self.temps[temp.0],
            Stmt::Declare(slot) | Stmt::Set(slot, ..) => self.slots[slot.0],
            Stmt::If(..) | Stmt::Block(..) => false,
            _ => true,
        }
    }

    /// Says whether any of the statements is live.
    fn mark(&mut self, stmts: &[Stmt]) -> bool {
        let mut any = false;
        for stmt in stmts.iter().rev() {
            let inner = match stmt {
                Stmt::If(_, then, otherwise) => self.mark(otherwise) | self.mark(then),
                Stmt::Block(_, body) | Stmt::Loop(body) => self.mark(body),
                _ => false,
            };
            if inner || self.matters(stmt) {
                any = true;
                for atom in stmt.operands() {
                    if let Atom::Temp(temp) = atom {
                        self.temps[temp.0] = true;
                    }
                }
                if let Stmt::Let(_, Rhs::Get(slot, _)) = stmt {
                    self.changed |= !std::mem::replace(&mut self.slots[slot.0], true);
                }
            }
        }
        any
    }

    fn sweep(&self, stmts: &mut Vec<Stmt>) {
        stmts.retain_mut(|stmt| {
            stmt.blocks_mut().into_iter().for_each(|block| self.sweep(block));
            self.matters(stmt) || ir::size(std::slice::from_ref(stmt)) > 1
        });
    }
}
