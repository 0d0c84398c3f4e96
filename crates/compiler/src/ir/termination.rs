//! Proves that a loop ends.
//!
//! It does if it has a counter: an integer to which every round adds one odd number, and which a test in every
//! round keeps from one value. Integers wrap, so the counter would come to that value.

use std::collections::{HashMap, HashSet};

use super::{Atom, Function, Label, Op, Rhs, Slot, Stmt, Temp, walk};

/// What has happened on every way from the start of a round to one place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    Stepped(Slot),
    /// The temporary, which is a value of that counter, has been kept from that number.
    Tested(Slot, Temp, Excluded),
}

/// A number that is the same in every round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Excluded {
    Least,
    Greatest,
    Value(Atom),
}

/// `None` where no way leads.
type Facts = Option<HashSet<Fact>>;

fn common(a: Facts, b: Facts) -> Facts {
    match (a, b) {
        (Some(a), Some(b)) => Some(&a & &b),
        (a, b) => a.or(b),
    }
}

/// Whether the loop with this body is sure to end, if the loops inside it do.
pub fn is_finite(function: &Function, body: &[Stmt]) -> bool {
    let mut round = Round::new(function, body);
    round.follow(body, Some(HashSet::new())).is_none_or(|facts| {
        facts
            .iter()
            .any(|fact| matches!(*fact, Fact::Tested(slot, ..) if facts.contains(&Fact::Stepped(slot))))
    })
}

struct Round<'f> {
    /// The temporaries of the body. Any other is the same in every round.
    definitions: HashMap<Temp, &'f Rhs>,
    /// The slots that only one step changes, each with its value after that.
    counters: HashMap<Slot, Atom>,
    /// The facts at the end of each block, from the breaks so far.
    exits: HashMap<Label, Facts>,
}

impl<'f> Round<'f> {
    fn new(function: &Function, body: &'f [Stmt]) -> Self {
        let (mut definitions, mut counters, mut others) = (HashMap::new(), HashMap::new(), HashSet::new());
        walk(body, &mut |stmt| match stmt {
            Stmt::Let(temp, rhs) => _ = definitions.insert(*temp, rhs),
            Stmt::Set(slot, _, value) => others.extend(counters.insert(*slot, *value).map(|_| *slot)),
            Stmt::Declare(slot) => _ = others.insert(*slot),
            Stmt::Loop(inner) => walk(inner, &mut |repeated| {
                if let Stmt::Set(slot, ..) = repeated {
                    others.insert(*slot);
                }
            }),
            _ => {}
        });
        let mut round = Self { definitions, counters: HashMap::new(), exits: HashMap::new() };
        counters.retain(|slot, value| {
            let variable = &function.slots[slot.0];
            variable.len == 1
                && variable.ty.is_int()
                && !others.contains(slot)
                && round.is_step(*slot, *value)
        });
        round.counters = counters;
        round
    }

    fn definition(&self, atom: Atom) -> Option<&'f Rhs> {
        let Atom::Temp(temp) = atom else { return None };
        self.definitions.get(&temp).copied()
    }

    fn reads(&self, slot: Slot, atom: Atom) -> bool {
        matches!(self.definition(atom), Some(Rhs::Get(read, _)) if *read == slot)
    }

    fn is_step(&self, slot: Slot, value: Atom) -> bool {
        matches!(
            self.definition(value),
            Some(Rhs::Op(Op::Add | Op::Sub, args))
                if self.reads(slot, args[0]) && args[1].as_const().is_some_and(|step| step.bits % 2 == 1)
        )
    }

    /// The facts after the statements, given those before them.
    fn follow(&mut self, stmts: &[Stmt], mut facts: Facts) -> Facts {
        for stmt in stmts {
            facts = match *stmt {
                Stmt::Set(slot, ..) if self.counters.contains_key(&slot) => {
                    with(facts, [Fact::Stepped(slot)])
                }
                Stmt::Check(condition, _) => with(facts, self.tests(condition, true)),
                Stmt::If(condition, ref then, ref otherwise) => {
                    let [holds, fails] =
                        [true, false].map(|is| with(facts.clone(), self.tests(condition, is)));
                    common(self.follow(then, holds), self.follow(otherwise, fails))
                }
                Stmt::Block(label, ref body) => {
                    common(self.follow(body, facts), self.exits.remove(&label).flatten())
                }
                Stmt::Loop(ref body) => {
                    self.follow(body, facts);
                    None
                }
                Stmt::Break(label) => {
                    let exit = self.exits.entry(label).or_default();
                    *exit = common(exit.take(), facts);
                    None
                }
                _ => facts,
            };
        }
        facts
    }

    /// What follows where the condition has that value.
    fn tests(&self, condition: Atom, holds: bool) -> Vec<Fact> {
        let (mut found, mut open, mut seen) = (Vec::new(), vec![(condition, holds)], HashSet::new());
        while let Some((condition, holds)) = open.pop() {
            let Some(Rhs::Op(op, args)) = self.definition(condition) else { continue };
            match (op, holds) {
                _ if !seen.insert((condition, holds)) => {}
                (Op::Not, _) => open.push((args[0], !holds)),
                (Op::And, true) | (Op::Or, false) => open.extend(args.iter().map(|&part| (part, holds))),
                // The lesser of two numbers is not the greatest of its type, whatever the other is.
                (Op::Lt, true) | (Op::Le, false) => {
                    let (lesser, greater) = if holds { (args[0], args[1]) } else { (args[1], args[0]) };
                    found.extend(self.tested(lesser, Excluded::Greatest));
                    found.extend(self.tested(greater, Excluded::Least));
                }
                (Op::Ne, true) | (Op::Eq, false) => {
                    let sides = [(args[0], args[1]), (args[1], args[0])].into_iter();
                    let beside_fixed = sides.filter(|&(_, other)| self.definition(other).is_none());
                    found.extend(
                        beside_fixed.filter_map(|(side, fixed)| self.tested(side, Excluded::Value(fixed))),
                    );
                }
                _ => {}
            }
        }
        found
    }

    /// The fact that it has been tested, if it is a value of a counter.
    fn tested(&self, atom: Atom, excluded: Excluded) -> Option<Fact> {
        let Atom::Temp(temp) = atom else { return None };
        let mut counters = self.counters.iter();
        let (&slot, _) = counters.find(|&(&slot, &next)| atom == next || self.reads(slot, atom))?;
        Some(Fact::Tested(slot, temp, excluded))
    }
}

fn with(facts: Facts, more: impl IntoIterator<Item = Fact>) -> Facts {
    facts.map(|facts| facts.into_iter().chain(more).collect())
}
