//! Finds what can differ between the lanes of a gang.
//!
//! A *region* is code that only some of the lanes around it run: an arm of a varying `If`, or a block
//! that some lanes leave before others. A slot stays uniform if it is only set in the region that
//! declares it, since the lanes that are idle there never read it again.

use crate::ir::{Function, Stmt};

/// Marks the temporaries and slots that vary. It gives, for each label, whether its block is a region.
pub fn analyse(function: &mut Function) -> Vec<bool> {
    function.temps.iter_mut().chain(&mut function.slots).for_each(|variable| variable.varying = false);
    let body = std::mem::take(&mut function.body);
    let mut analysis = Analysis {
        divergent: vec![false; function.labels],
        label_depths: vec![0; function.labels],
        slot_depths: vec![0; function.slots.len()],
        function,
        changed: true,
    };
    while std::mem::take(&mut analysis.changed) {
        analysis.visit(&body, 0);
    }
    analysis.function.body = body;
    analysis.divergent
}

struct Analysis<'f> {
    function: &'f mut Function,
    divergent: Vec<bool>,
    /// The number of regions around the statements of each block, and around each declaration.
    label_depths: Vec<usize>,
    slot_depths: Vec<usize>,
    changed: bool,
}

impl Analysis<'_> {
    fn visit(&mut self, stmts: &[Stmt], depth: usize) {
        for stmt in stmts {
            match *stmt {
                Stmt::Let(temp, ref rhs) => self.function.temps[temp.0].varying = self.function.varies(rhs),
                Stmt::Declare(slot) => self.slot_depths[slot.0] = depth,
                Stmt::Set(slot, index, value)
                    if depth > self.slot_depths[slot.0]
                        || self.function.is_varying(index)
                        || self.function.is_varying(value) =>
                {
                    self.changed |= !std::mem::replace(&mut self.function.slots[slot.0].varying, true);
                }
                Stmt::If(condition, ref then, ref otherwise) => {
                    let depth = depth + usize::from(self.function.is_varying(condition));
                    self.visit(then, depth);
                    self.visit(otherwise, depth);
                }
                Stmt::Block(label, ref body) => {
                    self.label_depths[label.0] = depth + usize::from(self.divergent[label.0]);
                    self.visit(body, self.label_depths[label.0]);
                }
                Stmt::Loop(ref body) => self.visit(body, depth),
                Stmt::Break(label) if depth > self.label_depths[label.0] => {
                    self.changed |= !std::mem::replace(&mut self.divergent[label.0], true)
                }
                _ => {}
            }
        }
    }
}
