//! Gives a loop that lanes leave one by one its own copies of the slots that it changes.
//!
//! Lanes that have left never read a copy, so it is set without a blend, and a counter stays uniform.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use crate::ir::{self, Atom, Builder, Function, Op, Rhs, Slot, Stmt};

pub fn run(function: Function, divergent: &[bool]) -> Function {
    let (ir, body) = Builder::rebuild(function);
    let mut pass =
        Localise { ir, divergent, reads_left: HashMap::new(), declared_in: HashMap::new(), loops: 0 };
    count_reads(&body, &mut pass.reads_left);
    pass.ir.block = pass.sequence(body);
    pass.ir.finish()
}

fn count_reads(stmts: &[Stmt], reads: &mut HashMap<Slot, usize>) {
    ir::walk(stmts, &mut |stmt| {
        if let Stmt::Let(_, Rhs::Get(slot, _)) = stmt {
            *reads.entry(*slot).or_default() += 1;
        }
    });
}

struct Localise<'d> {
    ir: Builder,
    divergent: &'d [bool],
    /// The reads of each slot that the pass has not reached.
    reads_left: HashMap<Slot, usize>,
    /// The number of loops around each declaration so far, and around the current statement.
    declared_in: HashMap<Slot, usize>,
    loops: usize,
}

impl Localise<'_> {
    fn sequence(&mut self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        let outer = mem::take(&mut self.ir.block);
        for mut stmt in stmts {
            match &mut stmt {
                Stmt::Declare(slot) => _ = self.declared_in.insert(*slot, self.loops),
                Stmt::Let(_, Rhs::Get(slot, _)) => *self.reads_left.entry(*slot).or_default() -= 1,
                Stmt::Block(label, body)
                    if self.divergent[label.0] && body.iter().any(|stmt| matches!(stmt, Stmt::Loop(_))) =>
                {
                    self.copy_slots(body);
                }
                _ => {}
            }
            let repeats = usize::from(matches!(stmt, Stmt::Loop(_)));
            self.loops += repeats;
            stmt.blocks_mut().into_iter().for_each(|block| *block = self.sequence(mem::take(block)));
            self.loops -= repeats;
            self.ir.push(stmt);
        }
        mem::replace(&mut self.ir.block, outer)
    }

    fn copy_slots(&mut self, body: &mut Vec<Stmt>) {
        let (mut reads, mut only_counts) = (HashMap::new(), BTreeMap::new());
        count_reads(body, &mut reads);
        // The temporaries that are a slot's value plus constants.
        let mut counted = HashSet::new();
        ir::walk(body, &mut |stmt| match *stmt {
            Stmt::Let(temp, Rhs::Get(slot, _)) => _ = counted.insert((Atom::Temp(temp), slot)),
            Stmt::Let(temp, Rhs::Op(Op::Add | Op::Sub, ref args)) if args[1].as_const().is_some() => {
                let slot = reads.keys().find(|&&slot| counted.contains(&(args[0], slot)));
                counted.extend(slot.map(|&slot| (Atom::Temp(temp), slot)));
            }
            Stmt::Set(slot, _, value) => {
                *only_counts.entry(slot).or_insert(true) &= counted.contains(&(value, slot))
            }
            _ => {}
        });
        let (mut copies, mut start) = (HashMap::new(), Vec::new());
        for (slot, only_counts) in only_counts {
            let (Some(&loops), Some(&inside)) = (self.declared_in.get(&slot), reads.get(&slot)) else {
                continue;
            };
            let variable = self.ir.function.slots[slot.0].clone();
            let read_later = loops < self.loops || self.reads_left[&slot] > inside;
            if variable.len == 1 && (only_counts || !read_later) {
                let (first, copy) = (self.ir.get(slot), self.ir.slot(variable.ty, 1, variable.name));
                start.extend([Stmt::Declare(copy), Stmt::Set(copy, Atom::index(0), first)]);
                self.reads_left.extend([(slot, self.reads_left[&slot] - inside), (copy, inside)]);
                copies.insert(slot, (copy, read_later));
            }
        }
        redirect(body, &copies);
        body.splice(0..0, start);
    }
}

/// Each copy comes with whether its original must be kept up to date.
fn redirect(stmts: &mut Vec<Stmt>, copies: &HashMap<Slot, (Slot, bool)>) {
    for mut stmt in mem::take(stmts) {
        stmt.blocks_mut().into_iter().for_each(|block| redirect(block, copies));
        match &mut stmt {
            Stmt::Let(_, Rhs::Get(slot, _)) => *slot = copies.get(slot).map_or(*slot, |&(copy, _)| copy),
            Stmt::Set(slot, index, value) if copies.contains_key(slot) => {
                let (copy, keeps_original) = copies[slot];
                stmts.extend(keeps_original.then_some(Stmt::Set(*slot, *index, *value)));
                *slot = copy;
            }
            _ => {}
        }
        stmts.push(stmt);
    }
}
