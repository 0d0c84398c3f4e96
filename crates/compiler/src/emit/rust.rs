//! Rust: a loop over the items, which the runtime compiles for each instruction set.

use super::{Dialect, Printer, memories, memory_name, symbol};
use crate::ir::{Access, Atom, Const, Function, Op, Rhs, Source, Stmt, Variable};

use crate::manifest::Isa;
use crate::plan::Plan;

/// Defines the runtime's entries. The text names only primitives and absolute paths, so it needs a
/// module of its own.
pub fn source(function: &Function, plan: &Plan) -> String {
    let mut text = items(function);
    if plan.as_loop.is_some() {
        return text + "::parlane::__rust_entries!();\n";
    }
    text += "use ::parlane::__private::lanes::{self, Lane, Lanes};\n";
    text += &super::lanes::source(&plan.general, "gangs");
    text.extend(plan.narrow.as_ref().map(|narrow| super::lanes::source(narrow, "narrow_gangs")));
    let (narrows, avx2, avx512) =
        (plan.narrow.is_some(), plan.width(Isa::Avx2) / 8, plan.width(Isa::Avx512) / 16);
    let whole = if narrows { "narrow_gangs" } else { "gangs" };
    text + &format!(
        "::parlane::__rust_entries!({whole}, gangs, {narrows}, {}, {avx2}, {avx512});\n",
        plan.size
    )
}

/// As `source`, for a kernel that combines two values of that size and alignment.
pub fn combiner(function: &Function, size: usize, align: usize) -> String {
    items(function) + &format!("::parlane::__combiner_entries!({size} {align});\n")
}

/// A function for the items `item..count`, whose parameter `FMA` says whether fusing is fast.
fn items(function: &Function) -> String {
    let mut printer = Printer::new(function, Rust);
    printer.line(
        "#[inline(always)]\nunsafe fn items<const FMA: bool, const SCALAR: bool>\
         (frame: *const u64, mut item: u64, count: u64) -> u64 {\nunsafe {\nlet fuses = FMA;",
    );
    declare_memories(&mut printer);
    printer.statements(&function.prologue);
    printer.line("while item < count {");
    printer.statements(&function.body);
    // The optimiser would vectorise the `scalar` path too, and it is meant to be the plain one.
    printer.line("if SCALAR { ::core::hint::black_box(()); }\nitem = item.wrapping_add(1);\n}\n0\n}\n}");
    printer.text
}

pub(super) fn declare_memories(printer: &mut Printer<'_, impl Dialect>) {
    let function = printer.function;
    for memory in memories(function) {
        let name = memory_name(function, memory);
        printer.line(match &function.memories[memory.0].source {
            Source::Own { word, .. } | Source::Buffer { word, .. } | Source::Value { word } => {
                format!("let {name} = *frame.add({word}) as *mut u8;")
            }
            Source::Table(values) => {
                let list: Vec<_> = values.iter().map(|&value| Rust.constant(value)).collect();
                format!("let {name} = (const {{ &[{}] }}).as_ptr() as *mut u8;", list.join(", "))
            }
        });
    }
}

pub(super) struct Rust;

fn address(access: &Access, memory: &str, index: &str) -> String {
    format!("({memory} as *mut {}).offset({index} as isize)", access.ty)
}

impl Dialect for Rust {
    const COLD: Option<&str> = Some("::core::hint::cold_path();");

    fn constant(&self, value: Const) -> String {
        let text = match value.ty {
            crate::scalar::Scalar::Bool => return (value.bits == 1).to_string(),
            ty if ty.is_int() => format!("{}{ty}", value.as_int()),
            ty if !value.as_float().is_finite() => format!("{ty}::from_bits({:#x})", value.bits),
            ty @ crate::scalar::Scalar::F32 => format!("{:?}{ty}", value.as_float() as f32),
            ty => format!("{:?}{ty}", value.as_float()),
        };
        super::grouped(text)
    }

    fn expression(
        &self,
        function: &Function,
        result: &Variable,
        rhs: &Rhs,
        place: &str,
        operands: &[String],
    ) -> String {
        let (op, from) = match rhs {
            Rhs::Op(op, args) => (*op, function.ty(args[0])),
            Rhs::Word(word) => return format!("*frame.add({word})"),
            Rhs::Item => return "item".to_owned(),
            Rhs::Load(access) => return format!("*{}", address(access, place, &operands[0])),
            Rhs::Atomic(operation, access, _) => {
                let cell = format!(
                    "(*({} as *const ::parlane::Atomic<{}>))",
                    address(access, place, &operands[0]),
                    access.ty
                );
                return format!("{cell}.{operation}({})", operands[1..].join(", "));
            }
            _ => unreachable!("this is for gangs"),
        };
        let (a, to) = (&operands[0], result.ty);
        let method = match op {
            Op::Add if from.is_int() => "wrapping_add",
            Op::Sub if from.is_int() => "wrapping_sub",
            Op::Mul if from.is_int() => "wrapping_mul",
            Op::Neg if from.is_int() => "wrapping_neg",
            Op::Shl | Op::Shr => {
                return format!(
                    "{a}.wrapping_{}({} as u32)",
                    if op == Op::Shl { "shl" } else { "shr" },
                    operands[1]
                );
            }
            Op::Neg => return format!("-{a}"),
            Op::Not => return format!("!{a}"),
            Op::Select => return format!("if {a} {{ {} }} else {{ {} }}", operands[1], operands[2]),
            Op::Min | Op::Max => {
                return format!(
                    "::core::cmp::{}({a}, {})",
                    if op == Op::Min { "min" } else { "max" },
                    operands[1]
                );
            }
            Op::Convert(_) if from.is_float() && to.is_int() => {
                return format!("{a}.to_int_unchecked::<{to}>()");
            }
            Op::Convert(_) | Op::Saturate(_) => return format!("{a} as {to}"),
            Op::Bitcast(_) if to.is_float() => return format!("{to}::from_bits({a})"),
            Op::Bitcast(_) => "to_bits",
            Op::MulAdd => {
                return format!(
                    "if fuses {{ {a}.mul_add({b}, {c}) }} else {{ {a} * {b} + {c} }}",
                    b = operands[1],
                    c = operands[2]
                );
            }
            Op::Fma => "mul_add",
            Op::Sqrt => "sqrt",
            Op::Floor => "floor",
            Op::Ceil => "ceil",
            Op::RoundEven => "round_ties_even",
            Op::CountOnes => "count_ones",
            Op::LeadingZeros => "leading_zeros",
            Op::TrailingZeros => "trailing_zeros",
            _ => return format!("{a} {} {}", symbol(op).expect("the rest are operators"), operands[1]),
        };
        format!("{a}.{method}({})", operands[1..].join(", "))
    }

    fn define(&self, variable: &Variable, name: &str, value: &str) -> String {
        format!("let {name}: {} = {value};", variable.ty)
    }

    fn declare(&self, variable: &Variable, name: &str) -> String {
        let zero = self.constant(Const::int(variable.ty, 0));
        match variable.len {
            1 => format!("let mut {name} = {zero};"),
            len => format!("let mut {name} = [{zero}; {len}];"),
        }
    }

    fn element(&self, _: &Variable, name: &str, index: &str, _: bool) -> String {
        format!("{name}[{index} as usize]")
    }

    fn store(&self, _: &Function, access: &Access, memory: &str, _: &[Atom], operands: &[String]) -> String {
        format!("*{} = {};", address(access, memory, &operands[0]), operands[1])
    }

    fn check(&self, condition: &str, _: bool, site: usize) -> String {
        format!("if !{condition} {{ return {} << 32 | item; }}", site + 1)
    }

    fn open_if(&self, condition: &str) -> String {
        format!("if {condition} {{")
    }

    fn open_loop(&self, _: &Function, _: &[Stmt]) -> &'static str {
        "loop {"
    }

    fn block(&self, label: &str) -> [String; 2] {
        [format!("'{label}: {{"), "}".to_owned()]
    }

    fn leave(&self, label: &str) -> String {
        format!("break '{label};")
    }
}
