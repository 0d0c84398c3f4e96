//! Turns varying control flow into masks.
//!
//! Each region (see `uniform`) has a mask of the lanes that run it. That mask is never empty where it
//! matters: a region with loads, checks or loops is skipped without lanes, and is left when its last
//! lane leaves. So uniform code inside it runs only if some item would run it.

use std::collections::HashMap;
use std::mem;

use super::expand;
use super::linear::Shadows;
use crate::ir::{self, Access, Atom, Builder, Function, Label, Lanes, Op, Rhs, Slot, Source, Stmt, Temp};
use crate::scalar::Scalar;

/// Running this many statements with no lanes costs less than testing for that.
const NOT_WORTH_SKIPPING: usize = 16;

pub fn run(function: Function, divergent: &[bool]) -> Function {
    let (ir, body) = Builder::rebuild(function);
    let mut pass = Predicate {
        ir,
        divergent,
        regions: Vec::new(),
        label_depths: HashMap::new(),
        slot_depths: HashMap::new(),
        shadows: Shadows::default(),
    };
    let (live, end) = (pass.ir.emit(Scalar::Bool, Rhs::Live), pass.ir.label());
    pass.region(live, end, body);
    pass.ir.finish()
}

struct Region {
    mask: Slot,
    end: Label,
    /// How many jumps so far have taken lanes from this region to the end of one around it.
    losses: usize,
}

struct Predicate<'d> {
    ir: Builder,
    divergent: &'d [bool],
    regions: Vec<Region>,
    /// The number of regions around the statements of each block, and around each declaration.
    label_depths: HashMap<Label, usize>,
    slot_depths: HashMap<Slot, usize>,
    shadows: Shadows,
}

impl Predicate<'_> {
    fn current(&self) -> &Region {
        &self.regions[self.regions.len() - 1]
    }

    fn mask(&mut self) -> Atom {
        self.ir.get(self.current().mask)
    }

    fn nested(&mut self, emit: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = mem::take(&mut self.ir.block);
        emit(self);
        mem::replace(&mut self.ir.block, outer)
    }

    fn branch(&mut self, condition: Atom, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let stmt = Stmt::If(condition, self.nested(then), self.nested(otherwise));
        self.ir.push(stmt);
    }

    fn varying_slot(&mut self, ty: Scalar, name: Option<String>) -> Slot {
        let slot = self.ir.slot(ty, 1, name);
        self.ir.function.slots[slot.0].varying = true;
        self.ir.push(Stmt::Declare(slot));
        slot
    }

    fn region(&mut self, lanes: Atom, end: Label, stmts: Vec<Stmt>) {
        let body = self.nested(|pass| {
            let mask = pass.varying_slot(Scalar::Bool, Some("mask".to_owned()));
            pass.ir.function.masks.push(mask);
            pass.ir.set(mask, lanes);
            pass.regions.push(Region { mask, end, losses: 0 });
            pass.label_depths.insert(end, pass.regions.len());
            pass.sequence(stmts);
            pass.regions.pop();
        });
        self.ir.push(Stmt::Block(end, body));
    }

    fn sequence(&mut self, stmts: Vec<Stmt>) {
        for stmt in stmts {
            let (losses, opens_region) = (self.current().losses, self.opens_region(&stmt));
            self.statement(stmt);
            if opens_region && self.current().losses != losses {
                let (mask, end) = (self.mask(), self.current().end);
                let any = self.ir.emit(Scalar::Bool, Rhs::Any(mask));
                let none = self.ir.op(Op::Not, [any]);
                self.ir.push(Stmt::If(none, vec![Stmt::Break(end)], Vec::new()));
            }
        }
    }

    fn opens_region(&self, stmt: &Stmt) -> bool {
        match *stmt {
            Stmt::If(condition, ..) => self.ir.function.is_varying(condition),
            Stmt::Block(label, _) => self.divergent[label.0],
            _ => false,
        }
    }

    fn statement(&mut self, stmt: Stmt) {
        let opens_region = self.opens_region(&stmt);
        match stmt {
            Stmt::Let(temp, rhs) => {
                self.ir.cold = self.ir.function.temps[temp.0].cold;
                self.value(temp, rhs);
                self.ir.cold = false;
            }
            Stmt::Declare(slot) => {
                self.slot_depths.insert(slot, self.regions.len());
                self.ir.push(stmt);
            }
            Stmt::Set(slot, index, mut value) => {
                let safe_index = self.for_idle_lanes(index, Atom::index(0));
                if self.slot_depths[&slot] < self.regions.len() {
                    let (mask, old) =
                        (self.mask(), self.ir.emit(self.ir.ty(value), Rhs::Get(slot, safe_index)));
                    value = self.ir.op(Op::Select, [mask, value, old]);
                }
                self.ir.push(Stmt::Set(slot, safe_index, value));
            }
            Stmt::Store(access, value) => {
                let mask = self.mask();
                self.access(access, mask, |pass, access| pass.ir.push(Stmt::Store(access, value)))
            }
            Stmt::Check(condition, site) => {
                let check = |pass: &mut Self| {
                    let (mask, condition) = (pass.mask(), pass.shadows.recompute(&mut pass.ir, condition));
                    let idle = pass.ir.op(Op::Not, [mask]);
                    let fine = pass.ir.op(Op::Or, [idle, condition]);
                    pass.ir.push(Stmt::Check(fine, site));
                };
                let certain = self.shadows.truth(&self.ir, condition).everywhere;
                let doubtful = self.ir.op(Op::Not, [certain]);
                self.branch(doubtful, check, |_| ());
            }
            Stmt::If(condition, then, otherwise) if opens_region => {
                let (mask, negated) = (self.mask(), self.ir.op(Op::Not, [condition]));
                for (condition, arm) in
                    [(condition, then), (negated, otherwise)].into_iter().filter(|(_, arm)| !arm.is_empty())
                {
                    let (lanes, end) = (self.ir.op(Op::And, [mask, condition]), self.ir.label());
                    let runs = if self.is_harmless(&arm) {
                        Atom::TRUE
                    } else {
                        self.ir.emit(Scalar::Bool, Rhs::Any(lanes))
                    };
                    self.branch(runs, |pass| pass.region(lanes, end, arm), |_| ());
                }
            }
            Stmt::If(condition, then, otherwise) => {
                self.branch(condition, |pass| pass.sequence(then), |pass| pass.sequence(otherwise))
            }
            Stmt::Block(label, body) if opens_region => {
                let mask = self.mask();
                self.region(mask, label, body);
            }
            Stmt::Block(label, body) => {
                self.label_depths.insert(label, self.regions.len());
                let body = self.nested(|pass| pass.sequence(body));
                self.ir.push(Stmt::Block(label, body));
            }
            Stmt::Loop(body) => {
                let body = self.nested(|pass| pass.sequence(body));
                self.ir.push(Stmt::Loop(body));
            }
            Stmt::Break(label) => self.leave(label),
            Stmt::Hole(_) => unreachable!("lowering fills every hole"),
        }
    }

    /// Whether an arm is short, not cold, and safe to run with no lanes.
    fn is_harmless(&self, arm: &[Stmt]) -> bool {
        let risky = |stmt: &Stmt| match stmt {
            Stmt::Let(_, rhs) => !self.ir.function.can_speculate(rhs) || self.ir.function.is_cold(stmt),
            Stmt::Set(slot, index, _) => !self.ir.function.can_speculate(&Rhs::Get(*slot, *index)),
            Stmt::Store(..) | Stmt::Check(..) | Stmt::Loop(_) => true,
            _ => false,
        };
        ir::size(arm) <= NOT_WORTH_SKIPPING && !ir::any(arm, risky)
    }

    /// The current lanes leave every region up to that of the label, where they wait.
    fn leave(&mut self, label: Label) {
        let (outermost, innermost) = (self.label_depths[&label] - 1, self.regions.len() - 1);
        if outermost == innermost {
            return self.ir.push(Stmt::Break(label));
        }
        let leaving = self.mask();
        let staying = self.ir.op(Op::Not, [leaving]);
        for region in &mut self.regions[outermost..innermost] {
            let old = self.ir.get(region.mask);
            let new = self.ir.op(Op::And, [old, staying]);
            self.ir.set(region.mask, new);
            region.losses += 1;
        }
        self.ir.push(Stmt::Break(self.current().end));
    }

    /// An idle lane may hold any value, so it gets a safe one.
    fn for_idle_lanes(&mut self, value: Atom, safe: Atom) -> Atom {
        if !self.ir.function.is_varying(value) {
            return value;
        }
        let mask = self.mask();
        self.ir.op(Op::Select, [mask, value, safe])
    }

    fn value(&mut self, temp: Temp, rhs: Rhs) {
        let rhs = match rhs {
            Rhs::Get(slot, index) => Rhs::Get(slot, self.for_idle_lanes(index, Atom::index(0))),
            Rhs::Op(op @ (Op::Div | Op::Rem), ref args)
                if self.ir.ty(args[0]).is_int() && self.ir.function.varies(&rhs) =>
            {
                // The processor divides in every lane, and traps on a zero or an overflow in any.
                let ty = self.ir.ty(args[0]);
                let (a, b) = match self.ir.function.is_varying(args[1]) {
                    true => (args[0], self.for_idle_lanes(args[1], Atom::int(ty, 1))),
                    false if ty.is_signed() && !self.ir.function.can_speculate(&rhs) => {
                        (self.for_idle_lanes(args[0], Atom::zero(ty)), args[1])
                    }
                    false => (args[0], args[1]),
                };
                expand::divide(&mut self.ir, op, a, b).map_or(Rhs::Op(op, vec![a, b]), Rhs::same)
            }
            Rhs::Load(access) if self.ir.function.is_varying(access.index) => {
                // Every lane that has an item can read its own element, which spares full gangs the mask.
                let mask = if self.own_field(&access).is_some() {
                    self.ir.emit(Scalar::Bool, Rhs::Live)
                } else {
                    self.mask()
                };
                let loaded = self.varying_slot(access.ty, None);
                self.access(access, mask, |pass, access| {
                    let value = pass.ir.emit(access.ty, Rhs::Load(access));
                    pass.ir.set(loaded, value);
                });
                Rhs::Get(loaded, Atom::index(0))
            }
            Rhs::Atomic(operation, access, args) => {
                Rhs::Atomic(operation, Access { lanes: Lanes::Scattered(self.mask()), ..access }, args)
            }
            rhs => rhs,
        };
        self.ir.define(temp, rhs);
        self.shadows.derive(&mut self.ir, temp);
    }

    /// `(step, at)`, if the access is to scalar `at` of the item's own element, which has `step` of them.
    fn own_field(&self, access: &Access) -> Option<(usize, usize)> {
        fn affine(ir: &Builder, index: Atom) -> Option<(usize, usize)> {
            match ir.definition(index)? {
                Rhs::Item => Some((1, 0)),
                Rhs::Op(op @ (Op::Add | Op::Mul), args) => {
                    let (constant, other) = args[1]
                        .as_const()
                        .map(|c| (c, args[0]))
                        .or(args[0].as_const().map(|c| (c, args[1])))?;
                    let ((step, at), constant) =
                        (affine(ir, other)?, usize::from(u16::try_from(constant.bits).ok()?));
                    Some(if *op == Op::Add {
                        (step, at + constant)
                    } else {
                        (step * constant, at * constant)
                    })
                    .filter(|&(step, at)| at < step && step < 1 << 20)
                }
                _ => None,
            }
        }
        affine(&self.ir, access.index)
            .filter(|_| matches!(self.ir.function.memories[access.memory.0].source, Source::Own { .. }))
    }

    /// Touches a row of memory where the lanes' indices turn out to be consecutive, else each by itself.
    fn access(&mut self, access: Access, mask: Atom, emit: impl Fn(&mut Self, Access)) {
        if let Some((step @ 2.., at)) = self.own_field(&access) {
            let first = self.ir.emit(Scalar::U64, Rhs::FirstItem);
            let index = self.ir.op(Op::Mul, [first, Atom::index(step)]);
            return emit(self, Access { index, lanes: Lanes::Field { mask, step, at }, ..access });
        }
        let scattered = |pass: &mut Self| {
            let index = pass.shadows.recompute(&mut pass.ir, access.index);
            emit(pass, Access { index, lanes: Lanes::Scattered(mask), ..access });
        };
        match self.shadows.row(access.index) {
            Some(row) => self.branch(
                row.holds,
                |pass| emit(pass, Access { index: row.first, lanes: Lanes::Row(mask), ..access }),
                scattered,
            ),
            None => emit(self, Access { lanes: Lanes::Scattered(mask), ..access }),
        }
    }
}
