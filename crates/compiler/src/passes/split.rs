//! Replaces an array that is only indexed by constants with a slot for each element.
//!
//! Each element can then be uniform, or dead, by itself.

use std::collections::BTreeMap;
use std::mem;

use crate::ir::{self, Atom, Function, Rhs, Slot, Stmt, Variable};

/// For each array that is split, the slot of each element that is used.
type Elements = BTreeMap<Slot, BTreeMap<u64, Slot>>;

/// Says whether it split any.
pub fn run(function: &mut Function) -> bool {
    let (mut elements, mut dynamic) = (Elements::new(), Vec::new());
    ir::walk(&function.body, &mut |stmt| match *stmt {
        Stmt::Declare(slot) if function.slots[slot.0].len != 1 => _ = elements.insert(slot, BTreeMap::new()),
        Stmt::Let(_, Rhs::Get(slot, index)) | Stmt::Set(slot, index, _) => {
            match (index, elements.get_mut(&slot)) {
                (Atom::Const(index), Some(used)) => _ = used.insert(index.bits, slot),
                (Atom::Temp(_), _) => dynamic.push(slot),
                _ => {}
            }
        }
        _ => {}
    });
    dynamic.iter().for_each(|slot| _ = elements.remove(slot));
    for element in elements.values_mut().flat_map(BTreeMap::values_mut) {
        function.slots.push(Variable { len: 1, ..function.slots[element.0].clone() });
        *element = Slot(function.slots.len() - 1);
    }
    rewrite(&mut function.body, &elements);
    !elements.is_empty()
}

fn rewrite(stmts: &mut Vec<Stmt>, elements: &Elements) {
    for mut stmt in mem::take(stmts) {
        stmt.blocks_mut().into_iter().for_each(|block| rewrite(block, elements));
        match &mut stmt {
            Stmt::Declare(slot) if elements.contains_key(slot) => {
                stmts.extend(elements[slot].values().map(|&element| Stmt::Declare(element)));
                continue;
            }
            Stmt::Let(_, Rhs::Get(slot, index)) | Stmt::Set(slot, index, _) => {
                if let (Some(used), Atom::Const(at)) = (elements.get(slot), *index) {
                    (*slot, *index) = (used[&at.bits], Atom::index(0));
                }
            }
            _ => {}
        }
        stmts.push(stmt);
    }
}
