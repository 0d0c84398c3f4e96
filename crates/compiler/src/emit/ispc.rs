//! ISPC: a loop over gangs of items.
//!
//! All control flow is uniform, and masks are plain values. So the code does not depend on how a
//! version of ISPC masks `break`, `return` or division, and labelled jumps become `goto`.

use super::Printer;
use super::c::C;
use crate::ir::{self, Function};
use crate::manifest::Isa;
use crate::plan::Plan;
use crate::signature::NARROW_WORD;

/// A body of up to this many statements is printed twice, so that full gangs run without a mask.
const WORTH_TWO_COPIES: usize = 2000;

/// The ISPC code of one overload.
#[derive(Clone)]
pub struct Ispc {
    /// Defines the entry `PL_ENTRY`. It needs `ispc/generated.isph`.
    pub source: String,
    /// Whether products and sums may be fused.
    pub fast: bool,
    /// Whether it needs the prelude with `PL_HAS_ATOMICS` defined.
    pub has_atomics: bool,
    widths: [usize; 3],
}

/// A function that runs the whole gangs from `pl_first` on, or all of them with a mask. Unless it is
/// `unmasked`, ISPC passes it a mask of its own, and applies that to every store.
fn gangs(function: &Function, full: bool) -> String {
    let mut printer = Printer::new(function, C::Ispc);
    let name = if full { "whole" } else { "masked" };
    printer.line(format!("static unmasked uniform u64 PL_ENTRY_{name}(const uniform u64 pl_frame[], uniform u64 pl_first, const uniform u64 pl_count) {{"));
    C::declare_memories(&mut printer, |word| format!("(pl_address)pl_frame[{word}]"));
    printer.statements(&function.prologue);
    printer.line(format!("const uniform bool pl_full = {full};"));
    printer.line(if full { "for (; pl_first + programCount <= pl_count; pl_first += programCount) {\nconst varying bool pl_live = true;" }
else { "for (; pl_first < pl_count; pl_first += programCount) {\nconst varying bool pl_live = programIndex < (uniform i32)(pl_count - pl_first);" });
    printer.statements(&function.body);
    printer.line("}\nreturn 0;\n}");
    printer.text
}

impl Ispc {
    pub(crate) fn new(plan: &Plan, fast: bool) -> Self {
        let (mut source, mut entry) = (gangs(&plan.general, false), String::new());
        if plan.size <= WORTH_TWO_COPIES {
            source += &gangs(plan.narrow.as_ref().unwrap_or(&plan.general), true);
            let allowed = if plan.narrow.is_some() {
                format!("pl_word({NARROW_WORD}) != 0")
            } else {
                "true".to_owned()
            };
            entry = format!("    pl_run_whole(PL_ENTRY_whole, {allowed});\n");
        }
        source += &format!(
            "export uniform u64 PL_ENTRY(const uniform u64 pl_frame[], const uniform u64 pl_count) {{\n    uniform u64 pl_first = 0;\n{entry}    pl_run_rest(PL_ENTRY_masked);\n}}\n"
        );
        let has_atomics =
            ir::any(&plan.general.body, |stmt| matches!(stmt, ir::Stmt::Let(_, ir::Rhs::Atomic(..))));
        Self { source, fast, has_atomics, widths: Isa::ALL.map(|isa| plan.ispc_width(isa)) }
    }

    /// Names the code in the manifest and in symbols. The build script and the macro each compile the
    /// kernel, so a match means that what was built is what the macro would have asked for.
    pub fn key(&self) -> String {
        let built = format!("{:?} {} {}", self.widths, self.fast, self.source);
        format!("k{:032x}", xxhash_rust::xxh3::xxh3_128(built.as_bytes()))
    }

    /// The number of lanes in a gang.
    pub fn width(&self, isa: Isa) -> usize {
        self.widths[isa as usize]
    }
}
