//! Answers whether one node comes before another.
//!
//! Most questions are about nodes that lie close, which a short search answers. Once the searches have cost as much
//! as a table of all answers would, that is made, if there is memory for it. So neither way costs much more than
//! the better one.

use super::order::{Order, grow, room_for};
use crate::Result;

/// The table costs about as much as this many steps of a search, for each node.
const STEPS_PER_ROW: usize = 64;

#[derive(Default)]
pub(super) struct Paths {
    table: Table,
    /// The steps of the searches since the table was made.
    spent: usize,
    /// For each node, the last search that has reached it.
    seen: Vec<u64>,
    searches: u64,
    open: Vec<usize>,
}

/// For each of the first `nodes` nodes, a bit for each that comes before it.
#[derive(Default)]
struct Table {
    nodes: usize,
    bits: Vec<u64>,
    /// Whether any of those has gained an edge since. A bit that is set still holds then.
    is_stale: bool,
}

impl Table {
    fn of(order: &Order) -> Result<Self> {
        let (nodes, words) = (order.ranks.len(), order.ranks.len().div_ceil(64));
        let (mut bits, mut row) = (room_for(nodes * words)?, room_for(words)?);
        bits.resize(nodes * words, 0u64);
        for node in order.sorted()? {
            row.clear();
            row.resize(words, 0u64);
            for &earlier in order.before[node].iter().rev() {
                if row[earlier / 64] >> (earlier % 64) & 1 == 0 {
                    row.iter_mut().zip(&bits[earlier * words..]).for_each(|(word, other)| *word |= other);
                    row[earlier / 64] |= 1 << (earlier % 64);
                }
            }
            bits[node * words..][..words].copy_from_slice(&row);
        }
        Ok(Self { nodes, bits, is_stale: false })
    }

    /// The answer, if it has it.
    fn leads(&self, from: usize, to: usize) -> Option<bool> {
        let bit = || self.bits[to * self.nodes.div_ceil(64) + from / 64] >> (from % 64) & 1 == 1;
        if to >= self.nodes {
            return None;
        }
        let is_set = from < self.nodes && bit();
        (is_set || !self.is_stale).then_some(is_set)
    }
}

impl Paths {
    /// Makes sure that a search in a graph of that many nodes has the memory.
    pub fn reserve(&mut self, nodes: usize) -> Result<()> {
        let more = nodes.saturating_sub(self.seen.len());
        self.open.clear();
        grow(&mut self.seen, more).and(grow(&mut self.open, nodes))?;
        self.seen.resize(self.seen.len() + more, 0);
        Ok(())
    }

    /// Call this for each edge that is added, with the node that it leads to.
    pub fn note_edge(&mut self, to: usize) {
        self.table.is_stale |= to < self.table.nodes;
    }

    /// Frees the table. Call this when nodes are removed.
    pub fn forget(&mut self) {
        (self.table, self.spent) = Default::default();
    }

    /// Whether there is a path of one edge or more.
    pub fn leads(&mut self, order: &Order, from: usize, to: usize) -> bool {
        if order.ranks[from] >= order.ranks[to] || order.after[from].is_empty() {
            return false;
        } else if order.before[to].contains(&from) {
            return true;
        }
        if self.spent > STEPS_PER_ROW * order.ranks.len() {
            self.forget();
            self.table = Table::of(order).unwrap_or_default();
        }
        self.searches += 1;
        self.open.clear();
        self.open.push(to);
        while let Some(node) = self.open.pop() {
            match self.table.leads(from, node) {
                Some(true) => return true,
                Some(false) => continue,
                None => self.spent += order.before[node].len(),
            }
            for &earlier in
                order.before[node].iter().filter(|&&earlier| order.ranks[earlier] >= order.ranks[from])
            {
                if earlier == from {
                    return true;
                } else if std::mem::replace(&mut self.seen[earlier], self.searches) != self.searches {
                    self.open.push(earlier);
                }
            }
        }
        false
    }
}
