//! Estimates from above how much stack a kernel's frame takes on each path.

use crate::ir::{self, Function, Lanes, Op, Rhs, Stmt};
use crate::manifest::Isa;
use crate::plan::Plan;

/// The runtime's entry that folds a tile has a combiner's code this many times.
const COMBINER_COPIES: usize = 5;

/// The fields of the runtime's `Stack`, which documents them.
#[allow(missing_docs, reason = "documented there")]
pub struct Stack {
    pub scalar: [usize; 2],
    pub rust: [usize; 2],
    pub ispc: usize,
}

impl Stack {
    /// An optimiser needs places for the values that are in use at once. Without one each statement has its own, and
    /// more for copies of its operands. Masked 64-bit stores take the most: 76 bytes a lane, over both bodies.
    pub(crate) fn of(function: &Function, plan: Option<&Plan>) -> Self {
        let (statements, arrays) =
            (ir::size(&function.body) + function.prologue.len(), function.array_bytes());
        let scalar = [16 * statements + 2 * arrays, 128 * statements + 4 * arrays];
        // An optimiser spreads uniform values over vectors before the loop, also where it vectorises that itself.
        // `live` counts neither those nor masks.
        let hoisted = 128 * statements;
        let as_loop = [scalar[0] + hoisted, scalar[1]];
        let Some(plan) = plan else {
            return Self { scalar, rust: as_loop.map(|bytes| COMBINER_COPIES * bytes), ispc: 0 };
        };
        // In a gang of several vectors it may keep a place for every temporary. What goes lane by lane has more:
        // up to 41 bytes a lane were measured.
        let held =
            32 * plan.live() + temporary_bytes(&plan.general) * 3 / 2 + 64 * steps_by_lanes(&plan.general);
        // Rust's gangs widen a byte to 32 bits, and have a body for whole gangs and one for the rest.
        let (lanes, widened) = (plan.width(Isa::Avx512), 8 * arrays);
        let gangs = [lanes * (held + widened), lanes * (128 * plan.size + 4 * widened)];
        Self {
            scalar,
            rust: [0, 1].map(|build| as_loop[build] + if plan.as_loop.is_some() { 0 } else { gangs[build] }),
            ispc: plan.ispc_width(Isa::Avx512) * (held + 2 * plan.ispc_array_bytes()) + hoisted,
        }
    }
}

/// How many statements of a gang may go lane by lane.
fn steps_by_lanes(gang: &Function) -> usize {
    use Op::{CountOnes, Div, Fma, LeadingZeros, Rem, Saturate, TrailingZeros};
    let mut count = 0;
    ir::walk(&gang.body, &mut |stmt| {
        count += usize::from(match *stmt {
            Stmt::Let(temp, Rhs::Op(op, _)) if gang.temps[temp.0].varying => {
                matches!(op, CountOnes | LeadingZeros | TrailingZeros | Fma | Saturate(_))
                    || matches!(op, Div | Rem) && gang.temps[temp.0].ty.is_int()
            }
            Stmt::Let(_, Rhs::Get(_, index)) | Stmt::Set(_, index, _) => gang.is_varying(index),
            Stmt::Check(condition, _) => gang.is_varying(condition),
            _ => stmt.access().is_some_and(|access| access.lanes != Lanes::One),
        });
    });
    count
}

/// The bytes that one lane has of all the temporaries of a gang.
fn temporary_bytes(gang: &Function) -> usize {
    let mut bytes = 0;
    ir::walk(&gang.body, &mut |stmt| match stmt {
        Stmt::Let(temp, _) if gang.temps[temp.0].varying => bytes += gang.temps[temp.0].ty.size().max(4),
        _ => {}
    });
    bytes
}
