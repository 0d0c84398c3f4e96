//! The edges of a graph: cycles, levels and races.

use std::collections::{BTreeMap, BTreeSet};

/// The buffers that a node touches, each with whether it writes it.
pub(super) type Touches = BTreeMap<usize, bool>;

/// For each node, those that it comes right after. There is never a cycle.
#[derive(Clone, Default)]
pub(super) struct Order {
    pub before: Vec<BTreeSet<usize>>,
    after: Vec<BTreeSet<usize>>,
}

/// Two nodes without a path between them, and the buffer that the first writes and the second touches.
pub(super) struct Race(pub [usize; 2], pub usize);

impl Order {
    pub fn add_node(&mut self) {
        self.before.push(BTreeSet::new());
        self.after.push(BTreeSet::new());
    }

    /// The nodes of a path from `from` to `to`, both included.
    pub fn path(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let (mut parents, mut open) = (BTreeMap::new(), vec![from]);
        while let Some(node) = open.pop() {
            if node == to {
                let mut path: Vec<_> =
                    std::iter::successors(Some(to), |node| parents.get(node).copied()).collect();
                path.reverse();
                return Some(path);
            }
            for &next in &self.after[node] {
                parents.entry(next).or_insert_with(|| {
                    open.push(next);
                    node
                });
            }
        }
        None
    }

    /// There is no path from `to` to `from`.
    pub fn add_edge(&mut self, from: usize, to: usize) {
        self.before[to].insert(from);
        self.after[from].insert(to);
    }

    /// Adds `node` and all that comes before it to `seen`, which has all that comes before its own.
    pub fn ancestors(&self, node: usize, seen: &mut BTreeSet<usize>) {
        let mut open = vec![node];
        while let Some(node) = open.pop() {
            if seen.insert(node) {
                open.extend(&self.before[node]);
            }
        }
    }

    /// The nodes in groups, each of which needs only the groups before it.
    pub fn levels(&self) -> Vec<Vec<usize>> {
        let mut waiting: Vec<_> = self.before.iter().map(BTreeSet::len).collect();
        let first: Vec<_> = (0..waiting.len()).filter(|&node| waiting[node] == 0).collect();
        let next = |level: &Vec<usize>| {
            let mut is_ready = |&node: &usize| {
                waiting[node] -= 1;
                waiting[node] == 0
            };
            Some(level.iter().flat_map(|&node| &self.after[node]).copied().filter(&mut is_ready).collect())
        };
        std::iter::successors(Some(first), next).take_while(|level| !level.is_empty()).collect()
    }

    pub fn race<'a>(&self, touches: impl Fn(usize) -> &'a Touches) -> Option<Race> {
        // For each node, a bit for each that comes before it.
        let mut reached = vec![Vec::new(); self.before.len()];
        // For each buffer, its last writer and the readers since. Those come after all its earlier users.
        let mut users = BTreeMap::<usize, (Option<usize>, Vec<usize>)>::new();
        for node in self.levels().into_iter().flatten() {
            let mut bits = vec![0u64; reached.len().div_ceil(64)];
            for &earlier in &self.before[node] {
                bits.iter_mut().zip(&reached[earlier]).for_each(|(word, other)| *word |= other);
                bits[earlier / 64] |= 1 << (earlier % 64);
            }
            let is_apart = |other: &usize| bits[other / 64] >> (other % 64) & 1 == 0;
            for (&buffer, &writes) in touches(node) {
                let (writer, readers) = users.entry(buffer).or_default();
                if let Some(writer) = writer.filter(is_apart) {
                    return Some(Race([writer, node], buffer));
                } else if !writes {
                    readers.push(node);
                } else if let Some(reader) = readers.drain(..).find(is_apart) {
                    return Some(Race([node, reader], buffer));
                } else {
                    *writer = Some(node);
                }
            }
            reached[node] = bits;
        }
        None
    }
}
