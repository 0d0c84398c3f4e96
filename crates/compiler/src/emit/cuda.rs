//! CUDA C: a function for one item, which the runtime wraps for its layouts and its consumer.

use super::Printer;
use super::c::C;
use crate::ir::Function;
use crate::signature::{KEEP_WORD, Kind, OUT_WORD, PLANE_WORD, Param, START_WORD};

/// Defines `pl_body`, whose parameters are the words of the frame, with addresses as pointers. It
/// returns a fault's site plus one, or 0. It needs `kernels/compare.cuh` and `kernels/generated.cuh`.
pub fn source(function: &Function, params: &[Param]) -> String {
    let mut words = vec![
        format!("u64 w{START_WORD}"),
        format!("const void* w{OUT_WORD}"),
        format!("const void* w{KEEP_WORD}"),
    ];
    for param in params {
        let is_address = |word| word == param.word && !matches!(param.kind, Kind::Index(_));
        words.extend(
            (param.word..param.word + param.kind.words())
                .map(|word| format!("{} w{word}", if is_address(word) { "const void*" } else { "u64" })),
        );
    }
    let mut printer = Printer::new(function, C::Cuda);
    printer.line(format!("__device__ __forceinline__ u32 pl_body({}) {{", words.join(", ")));
    printer.line(format!("const u64 w{PLANE_WORD} = 0;"));
    C::declare_memories(&mut printer, |word| format!("w{word}"));
    printer.statements(&function.prologue);
    printer.statements(&function.body);
    printer.line("return 0;\n}");
    printer.text
}
