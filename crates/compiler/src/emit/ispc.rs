//! ISPC: a loop over gangs of items.
//!
//! All control flow is uniform, and masks are plain values. So the code does not depend on how a
//! version of ISPC masks `break`, `return` or division, and labelled jumps become `goto`.

use super::Printer;
use super::c::C;
use crate::ir::{self, Function};
use crate::manifest::Isa;

/// A body of up to this many statements is printed twice, so that full gangs run without a mask.
const WORTH_TWO_COPIES: usize = 200;

/// The ISPC code of one overload.
#[derive(Clone)]
pub struct Ispc {
    /// Defines the entry `PL_ENTRY`. It needs `ispc/generated.isph`.
    pub source: String,
    /// Whether products and sums may be fused.
    pub fast: bool,
    /// Whether it needs the prelude with `PL_HAS_ATOMICS` defined.
    pub has_atomics: bool,
}

impl Ispc {
    /// `function` is the code for a gang.
    pub(crate) fn new(function: &Function, fast: bool) -> Self {
        let mut printer = Printer::new(function, C::Ispc);
        printer
            .line("export uniform u64 PL_ENTRY(const uniform u64 pl_frame[], const uniform u64 pl_count) {");
        C::declare_memories(&mut printer, |word| format!("(pl_address)pl_frame[{word}]"));
        printer.statements(&function.prologue);
        printer.line("uniform u64 pl_first = 0;");
        if ir::size(&function.body) <= WORTH_TWO_COPIES {
            printer.line("for (; pl_first + programCount <= pl_count; pl_first += programCount) {\nconst varying bool pl_live = true;");
            printer.statements(&function.body);
            printer.line("}");
        }
        printer.line("for (; pl_first < pl_count; pl_first += programCount) {");
        printer.line("const varying bool pl_live = programIndex < (uniform i32)(pl_count - pl_first);");
        printer.statements(&function.body);
        printer.line("}\nreturn 0;\n}");
        let has_atomics =
            ir::any(&function.body, |stmt| matches!(stmt, ir::Stmt::Let(_, ir::Rhs::Atomic(..))));
        Self { source: printer.text, fast, has_atomics }
    }

    /// Names the code in the manifest and in symbols. The build script and the macro each compile the
    /// kernel, so a match means that what was built is what the macro would have asked for.
    pub fn key(&self) -> String {
        format!("k{:032x}", xxhash_rust::xxh3::xxh3_128_with_seed(self.source.as_bytes(), self.fast.into()))
    }

    /// The number of lanes in a gang.
    pub fn width(&self, isa: Isa) -> usize {
        match isa {
            Isa::Sse4 => 4,
            Isa::Avx2 => 8,
            Isa::Avx512 => 16,
        }
    }
}
