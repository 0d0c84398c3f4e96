//! Chooses how a kernel runs on SIMD lanes, and tells its author.

use std::collections::HashMap;
use std::fmt;

use crate::ir::{self, Atom, Function, Lanes, Op, Rhs, Source, Stmt};
use crate::manifest::Isa;
use crate::passes;
use crate::scalar::Scalar;

/// Past this many statements, compiling vectors takes minutes.
const MAX_GANG_SIZE: usize = 20_000;
/// The most bytes of local arrays for all the lanes of a gang, which lie on a thread's stack.
const MAX_GANG_BYTES: usize = 128 << 10;
/// rustc vectorises a straight line of up to this many operations as well as we do, and sooner.
const SHORT_LINE: usize = 12;

/// The code for gangs, and what it costs.
pub struct Plan {
    /// For any launch.
    pub general: Function,
    /// For launches whose indices fit 32 bits, if that differs.
    pub narrow: Option<Function>,
    /// Why the Rust paths run a loop over single items, if they do.
    pub as_loop: Option<&'static str>,
    pub size: usize,
    pub has_fma: bool,
    /// Without what `#[cold]` functions compute, since the width should suit the code that usually runs.
    costs: Costs,
    array_bytes: usize,
    has_cold: bool,
}

#[derive(Default)]
struct Costs {
    /// The most vectors that are in use at once. One of 64-bit numbers counts twice.
    live: usize,
    /// The size in bytes of the widest varying number, indices apart.
    widest: usize,
    rows: usize,
    shuffles: usize,
    gathers: usize,
    scatters: usize,
    lane_loops: usize,
    divergent_loops: usize,
}

impl Plan {
    pub fn new(function: &Function, strides: &[usize]) -> Self {
        let (general, narrow) = passes::for_gangs(function, strides);
        let (gangs, size) = (narrow.as_ref().unwrap_or(&general), ir::size(&general.body));
        let (costs, array_bytes) = (Costs::of(gangs), gangs.array_bytes());
        let uses = |wanted: fn(Op) -> bool| {
            ir::any(&function.body, |stmt| matches!(stmt, &Stmt::Let(_, Rhs::Op(op, _)) if wanted(op)))
        };
        // rustc's own vectors would meet the bug that the runtime's `opaque` avoids.
        let selects_bits = costs.widest >= 4
            && uses(|op| op == Op::Select)
            && ir::any(
                &function.body,
                |stmt| matches!(stmt, Stmt::Let(temp, Rhs::Op(Op::Or | Op::Xor | Op::Not, _)) if function.temps[temp.0].ty.is_int()),
            );
        let is_straight = !ir::any(&function.body, |stmt| !matches!(stmt, Stmt::Let(..) | Stmt::Store(..)))
            && !uses(|op| matches!(op, Op::Saturate(_)))
            && !selects_bits
            && narrow.is_none()
            && costs.lane_loops + costs.shuffles == 0;
        let as_loop = if size > MAX_GANG_SIZE || 16 * array_bytes > MAX_GANG_BYTES {
            Some("it is too large for vectors")
        } else if is_straight && (costs.widest < 4 || ir::size(&function.body) <= SHORT_LINE) {
            Some("it is a short straight line, which rustc vectorises")
        } else {
            None
        };
        let has_cold = ir::any(&gangs.body, |stmt| gangs.is_cold(stmt));
        // A cold shuffle counts too, since ISPC unrolls it for the whole gang.
        let costs = match has_cold {
            true => Costs { shuffles: costs.shuffles, ..Costs::of(&without_cold(gangs)) },
            false => costs,
        };
        let has_fma = uses(|op| op == Op::Fma);
        Self { general, narrow, as_loop, size, has_fma, costs, array_bytes, has_cold }
    }

    /// The most vectors that are in use at once, in cold code too.
    pub fn live(&self) -> usize {
        most_live(&self.general)
    }

    /// The bytes of one lane's local arrays in ISPC.
    pub fn ispc_array_bytes(&self) -> usize {
        self.general.array_bytes_as(Scalar::in_ispc_array)
    }

    /// The number of lanes. More of them hide latency, until they run out of registers.
    pub fn width(&self, isa: Isa) -> usize {
        let Costs { live, gathers, scatters, lane_loops, .. } = self.costs;
        let (lanes, registers) = match isa {
            Isa::Sse4 => return 4,
            Isa::Avx2 => (8, 16),
            Isa::Avx512 => (16, 32),
        };
        // A processor hides a few spills behind the arithmetic, but no width makes up for work lane by lane.
        let most = if scatters + lane_loops > 0 || self.array_bytes > 256 {
            1
        } else if gathers > 0 || self.size > 1500 {
            2
        } else {
            4
        };
        lanes * [4, 2].into_iter().find(|&k| k <= most && k * live <= registers * 3 / 2).unwrap_or(1)
    }

    /// As `width`, for ISPC, whose shuffles, gathers and masked loads are slow in its widest gangs.
    pub fn ispc_width(&self, isa: Isa) -> usize {
        let Costs { shuffles, gathers, widest, .. } = self.costs;
        match isa {
            Isa::Avx512
                if widest < 4
                    && !self.has_cold
                    && shuffles + gathers == 0
                    && self.narrow.is_none()
                    && 64 * self.ispc_array_bytes() <= MAX_GANG_BYTES =>
            {
                64
            }
            // A short line is limited by memory, and a wide gang would only make its tail slow.
            Isa::Avx512 if shuffles + gathers > 0 || self.as_loop.is_some() => 16,
            Isa::Avx2 if shuffles > 0 => 8,
            Isa::Avx2 => self.width(isa).min(16),
            _ => self.width(isa),
        }
    }
}

impl Costs {
    fn of(function: &Function) -> Self {
        let mut costs = Self { live: most_live(function), ..Self::default() };
        costs.count(function, &function.body);
        costs
    }

    fn count(&mut self, function: &Function, stmts: &[Stmt]) {
        for stmt in stmts {
            match stmt {
                Stmt::Let(temp, rhs) => {
                    let value = &function.temps[temp.0];
                    self.widest =
                        self.widest.max(if value.varying && *rhs != Rhs::Item { value.ty.size() } else { 0 });
                    self.lane_loops += usize::from(match rhs {
                        Rhs::Op(Op::Div | Op::Rem, _) => value.varying && value.ty.is_int(),
                        Rhs::Get(_, index) => function.is_varying(*index),
                        _ => matches!(rhs, Rhs::Atomic(..)),
                    });
                }
                Stmt::Set(_, index, _) => self.lane_loops += usize::from(function.is_varying(*index)),
                // The other arm is for lanes that turn out not to be in a row, which is rare.
                Stmt::If(_, then, _) if matches!(then.first().and_then(Stmt::access), Some(access) if matches!(access.lanes, Lanes::Row(_))) =>
                {
                    self.count(function, then);
                }
                Stmt::If(_, then, otherwise) => {
                    [then, otherwise].into_iter().for_each(|arm| self.count(function, arm))
                }
                Stmt::Block(_, body) => self.count(function, body),
                Stmt::Loop(body) => {
                    let mut declared = Vec::new();
                    let changes_mask = |stmt: &Stmt| match stmt {
                        Stmt::Declare(slot) => {
                            declared.push(*slot);
                            false
                        }
                        Stmt::Set(slot, ..) => function.masks.contains(slot) && !declared.contains(slot),
                        _ => false,
                    };
                    self.divergent_loops += usize::from(ir::any(body, changes_mask));
                    self.count(function, body);
                }
                _ => {}
            }
            let Some(access) = stmt.access() else { continue };
            *match (access.lanes, &function.memories[access.memory.0].source, stmt) {
                (Lanes::One, ..) | (.., Stmt::Let(_, Rhs::Atomic(..))) => continue,
                (Lanes::Row(_), ..) => &mut self.rows,
                (Lanes::Field { .. }, Source::Own { packed: true, .. }, _) => &mut self.shuffles,
                (.., Stmt::Store(..)) => &mut self.scatters,
                _ => &mut self.gathers,
            } += 1;
        }
    }
}

fn without_cold(function: &Function) -> Function {
    fn cut(function: &Function, stmts: &mut Vec<Stmt>) {
        stmts.truncate(function.usual_len(stmts));
        stmts.iter_mut().flat_map(Stmt::blocks_mut).for_each(|block| cut(function, block));
    }
    let mut usual = function.clone();
    cut(function, &mut usual.body);
    usual
}

/// An estimate, which takes a value to be in use from its definition to its last mention.
fn most_live(function: &Function) -> usize {
    let (mut spans, mut position) = (HashMap::new(), 0);
    ir::walk(&function.body, &mut |stmt| {
        position += 1;
        let temp = |atom: Atom| if let Atom::Temp(temp) = atom { Some((false, temp.0)) } else { None };
        let mut mentioned: Vec<_> = stmt.operands().into_iter().filter_map(temp).collect();
        match *stmt {
            Stmt::Let(temp, Rhs::Get(slot, _)) => mentioned.extend([(false, temp.0), (true, slot.0)]),
            Stmt::Let(temp, _) => mentioned.push((false, temp.0)),
            Stmt::Set(slot, ..) => mentioned.push((true, slot.0)),
            _ => {}
        }
        mentioned.into_iter().for_each(|key| spans.entry(key).or_insert((position, position)).1 = position);
    });
    let mut changes = vec![0; position + 1];
    for ((is_slot, id), (from, to)) in spans {
        let variable = if is_slot { &function.slots[id] } else { &function.temps[id] };
        if variable.varying && variable.len == 1 && variable.ty != crate::scalar::Scalar::Bool {
            let registers = variable.ty.size().div_ceil(4) as isize;
            changes[from] += registers;
            changes[to] -= registers;
        }
    }
    changes.iter().fold((0, 0), |(live, most), change| (live + change, most.max(live + change))).1 as usize
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Costs { live, rows, shuffles, gathers, scatters, lane_loops, divergent_loops, widest, .. } =
            self.costs;
        match self.as_loop {
            Some(why) => writeln!(f, "Rust: a loop over items, since {why}")?,
            None => writeln!(
                f,
                "Rust: {} lanes on AVX-512, {} on AVX2, 8 elsewhere",
                self.width(Isa::Avx512),
                self.width(Isa::Avx2)
            )?,
        }
        let [sse4, avx2, avx512] = Isa::ALL.map(|isa| self.ispc_width(isa));
        writeln!(f, "ISPC: {avx512} lanes on AVX-512, {avx2} on AVX2, {sse4} on SSE4")?;
        writeln!(f, "size: {} operations, up to {live} vectors in use", self.size)?;
        let lines = [
            (rows, "vector loads and stores"),
            (shuffles, "fields shuffled out of or into arrays and structs"),
            (gathers, "gathers: reads at indices that differ from lane to lane"),
            (
                scatters,
                "scatters: writes that go lane by lane; smaller elements of 32-bit numbers avoid them",
            ),
            (
                lane_loops,
                "other steps that go lane by lane: atomics, 64-bit division, local arrays at varying indices",
            ),
            (divergent_loops, "divergent loops: a gang takes as long as its slowest lane"),
        ];
        lines
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| writeln!(f, "{count} {what}"))?;
        let notes = [
            (self.narrow.is_some(), "indices have 32 bits while every size is below 2^29"),
            (self.has_cold, "the counts leave out `#[cold]` code, such as that for very large angles"),
            (widest == 8, "64-bit numbers vary between lanes, and take two registers each"),
            (self.has_fma, "ISPC has no exact `mul_add`, so a Rust path is preferred"),
        ];
        notes.iter().filter(|(applies, _)| *applies).try_for_each(|(_, note)| writeln!(f, "{note}"))
    }
}
