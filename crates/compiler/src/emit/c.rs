//! What ISPC and CUDA C spell alike.
//!
//! The two differ from each other and from Rust in how they promote integers, and in both a signed
//! overflow is undefined. So every integer result is cast to its type, and what may overflow is
//! computed unsigned. Each language's prelude defines the short type names and the `pl_` helpers.

use super::{Dialect, Printer, memories, memory_name, symbol};
use crate::ir::{Access, Atom, Const, Function, Lanes, Op, Rhs, Source, Stmt, Variable, is_finite};
use crate::scalar::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub enum C {
    Ispc,
    Cuda,
}

impl C {
    pub fn ty(self, ty: Scalar, varying: bool) -> String {
        match (self, varying) {
            (Self::Ispc, false) => format!("uniform {ty}"),
            // Without a word, ISPC would take the variability of what is cast.
            (Self::Ispc, true) => format!("varying {ty}"),
            (Self::Cuda, _) => ty.to_string(),
        }
    }

    /// Declares a pointer for each memory. `address` gives the expression for a word of the frame.
    pub fn declare_memories(printer: &mut Printer<'_, Self>, address: impl Fn(usize) -> String) {
        let (this, function) = (printer.dialect, printer.function);
        for memory in memories(function) {
            let name = memory_name(function, memory);
            printer.line(match &function.memories[memory.0].source {
                Source::Own { word, .. } | Source::Buffer { word, .. } | Source::Value { word } => {
                    format!("const pl_address {name} = {};", address(*word))
                }
                Source::Table(values) => {
                    // Floats go in as their bits, since not every one has a literal.
                    let ty = values[0].ty.unsigned();
                    let list: Vec<_> = values
                        .iter()
                        .map(|value| format!("{:#x}{}", value.bits, if ty.size() == 8 { "ull" } else { "u" }))
                        .collect();
                    format!("static const {} {name}_data[{}] = {{{}}};\nconst pl_address {name} = (pl_address)&{name}_data[0];", this.ty(ty, false), list.len(), list.join(", "))}
            });
        }
    }

    /// `<` or `<=` of floats, where an operand may turn out to be a constant zero. Both compilers would take a
    /// choice by it for a minimum or a maximum, which can give the zero of the other sign.
    fn hidden_order(self, function: &Function, op: Op, args: &[Atom], operands: &[String]) -> String {
        match self {
            Self::Cuda => {
                format!("pl::{}({})", if op == Op::Lt { "less" } else { "at_most" }, operands.join(", "))
            }
            Self::Ispc => {
                // One is enough, and one that the lanes share costs least.
                let (mut operands, hidden) = (operands.to_vec(), usize::from(function.is_varying(args[0])));
                operands[hidden] = format!("pl_hidden_{}({})", function.ty(args[0]), operands[hidden]);
                operands.join(&format!(" {} ", symbol(op).expect("it is a comparison")))
            }
        }
    }

    fn operation(self, op: Op, from: Scalar, result: &Variable, operands: &[String]) -> String {
        let (a, to) = (&operands[0], result.ty);
        let cast = |ty: Scalar| format!("({})", self.ty(ty, result.varying));
        // CUDA would promote a narrow unsigned type to `int`, whose product can overflow.
        let unsigned = if self == Self::Cuda && from.size() < 4 { Scalar::U32 } else { from.unsigned() };
        let as_unsigned = |operand: &String| {
            if unsigned == from { operand.clone() } else { format!("{}{operand}", cast(unsigned)) }
        };
        let call = |name: &str| format!("{name}({})", operands.join(", "));
        let helper = |name: &str| call(&format!("pl_{name}_{from}"));
        match (op, symbol(op)) {
            (Op::Add | Op::Sub | Op::Mul | Op::Shl, Some(symbol)) if from.is_int() => {
                let value = format!("{} {symbol} {}", as_unsigned(a), as_unsigned(&operands[1]));
                if unsigned == from { value } else { format!("{}({value})", cast(to)) }
            }
            // Some versions of ISPC take `!=` to be false for a NaN.
            (Op::Ne, _) if from.is_float() => format!("!({a} == {})", operands[1]),
            (_, Some(symbol))
                if to.is_int() && to.size() < 4
                    || (to == Scalar::Bool && from == to && self == Self::Cuda) =>
            {
                format!("{}({a} {symbol} {})", cast(to), operands[1])
            }
            (_, Some(symbol)) => format!("{a} {symbol} {}", operands[1]),
            (Op::Neg, _) if from.is_int() => {
                format!("{}({} - {})", cast(to), self.constant(Const::int(unsigned, 0)), as_unsigned(a))
            }
            // Some versions of ISPC negate by subtracting from zero, which loses the sign of a zero.
            (Op::Neg, _) => helper("neg"),
            (Op::Not, _) if from == Scalar::Bool => format!("!{a}"),
            (Op::Not, _) => format!("{}~{a}", cast(to)),
            (Op::Select, _) if result.varying && self == Self::Ispc => call(&format!("pl_select_{to}")),
            (Op::Select, _) => format!("{a} ? {} : {}", operands[1], operands[2]),
            (Op::Min | Op::Max, _) => format!(
                "{}{}({}{a}, {}{})",
                cast(to),
                if op == Op::Min { "min" } else { "max" },
                cast(to),
                cast(to),
                operands[1]
            ),
            // ISPC goes through a signed type for some unsigned conversions; the prelude gets them right.
            (Op::Convert(_), _) if from.is_float() != to.is_float() => call(&format!("pl_{from}_to_{to}")),
            (Op::Convert(_), _) => format!("{}{a}", cast(to)),
            (Op::Saturate(_), _) => call(&format!("pl_saturate_{to}")),
            (Op::Bitcast(_), _) if to.is_float() => call(&format!("pl_{to}_from_bits")),
            (Op::Bitcast(_), _) => helper("to_bits"),
            (Op::Fma, _) => format!(
                "pl_fma_{to}({})",
                operands
                    .iter()
                    .map(|operand| format!("{}{operand}", cast(to)))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            (Op::MulAdd, _) => helper("mul_add"),
            (Op::Sqrt, _) => call("sqrt"),
            (Op::Floor, _) => call("floor"),
            (Op::Ceil, _) => call("ceil"),
            (Op::RoundEven, _) => call(if self == Self::Ispc { "round" } else { "rint" }),
            (Op::Native(name), _) => call(&format!("{name}{}", if to == Scalar::F32 { "f" } else { "" })),
            (Op::CountOnes, _) => helper("count_ones"),
            (Op::LeadingZeros, _) => helper("leading_zeros"),
            (Op::TrailingZeros, _) => helper("trailing_zeros"),
            _ => unreachable!("the rest are operators"),
        }
    }
}

fn may_be_float_zero(function: &Function, atom: Atom) -> bool {
    function.ty(atom).is_float() && atom.as_const().is_none_or(|value| value.as_float() == 0.0)
}

/// A GPU unrolls a loop that then has up to this many statements. Its counter becomes a constant, and
/// its loads overlap.
const MOST_UNROLLED: u64 = 4000;

/// The statements that a loop runs in all, or a huge number unless it ends with a test of its counter.
fn unrolled_size(body: &[Stmt]) -> u64 {
    fn size(stmts: &[Stmt]) -> u64 {
        let each = |stmt: &Stmt| match stmt {
            Stmt::Loop(body) => unrolled_size(body),
            Stmt::Block(_, body) => size(body),
            Stmt::If(_, then, otherwise) => size(then).saturating_add(size(otherwise)),
            _ => 1,
        };
        stmts.iter().map(each).fold(0, u64::saturating_add)
    }
    match body {
        [
            ..,
            Stmt::Let(_, Rhs::Op(Op::Eq, args)),
            Stmt::If(..),
            Stmt::Let(_, Rhs::Op(Op::Add, _)),
            Stmt::Set(..),
        ] => {
            args[1].as_const().map_or(u64::MAX, |last| size(body).saturating_mul(last.bits.saturating_add(1)))
        }
        _ => u64::MAX,
    }
}

/// The element that an access names, in each lane.
fn place(access: &Access, memory: &str, index: &str) -> String {
    let form = match access.lanes {
        Lanes::One => "pl_at",
        Lanes::Row(_) => "pl_row",
        Lanes::Scattered(_) => "pl_each",
        Lanes::Field { step, at, .. } => {
            return format!("pl_field({}, {memory}, {index}, {step}, {at})", access.ty);
        }
    };
    format!("{form}({}, {memory}, {index})", access.ty)
}

/// The arguments of the prelude's shuffles, if the access is to a field that they can reach.
fn packed(function: &Function, access: &Access, memory: &str, index: &str) -> Option<String> {
    match (access.lanes, &function.memories[access.memory.0].source) {
        (Lanes::Field { step, at, .. }, Source::Own { packed: true, .. }) => {
            Some(format!("{}, {memory}, {index}, {step}, {at}", access.ty))
        }
        _ => None,
    }
}

impl Dialect for C {
    fn constant(&self, value: Const) -> String {
        let ty = value.ty;
        match ty {
            Scalar::Bool => (value.bits == 1).to_string(),
            // ISPC reads a literal as an f64 and then rounds it, and the suffix for an f64 varies by version.
            Scalar::F32
                if value.as_float() == 0.0 && value.bits == 0 || (value.as_float() as f32).is_normal() =>
            {
                let short = format!("{:e}", value.as_float() as f32);
                let digits = if short.parse::<f64>().is_ok_and(|read| Const::float(ty, read) == value) {
                    short
                } else {
                    format!("{:e}", value.as_float())
                };
                let (mantissa, exponent) = digits.split_once('e').expect("it has an exponent");
                let point = if mantissa.contains('.') { "" } else { ".0" };
                super::grouped(format!(
                    "{mantissa}{point}{}f",
                    if exponent == "0" { String::new() } else { format!("e{exponent}") }
                ))
            }
            Scalar::F32 | Scalar::F64 => {
                format!("pl_{ty}_from_bits(pl_{}({:#x}))", ty.unsigned(), value.bits)
            }
            // In ISPC a bare literal may be as narrow as the gang's mask, so the prelude widens and casts it.
            _ if value.as_int().unsigned_abs() < 1 << 31 => format!("pl_{ty}({})", value.as_int()),
            _ => format!("pl_{ty}({:#x})", value.bits),
        }
    }

    fn expression(
        &self,
        function: &Function,
        result: &Variable,
        rhs: &Rhs,
        memory: &str,
        operands: &[String],
    ) -> String {
        match rhs {
            Rhs::Op(op @ (Op::Lt | Op::Le), args)
                if args.iter().all(|&arg| may_be_float_zero(function, arg)) =>
            {
                self.hidden_order(function, *op, args, operands)
            }
            Rhs::Op(op, args) => self.operation(*op, function.ty(args[0]), result, operands),
            Rhs::Word(word) => format!("pl_word({word})"),
            Rhs::Item => "pl_item".to_owned(),
            Rhs::FirstItem => "pl_first".to_owned(),
            Rhs::Width => "(uniform u64)programCount".to_owned(),
            Rhs::Live => "pl_live".to_owned(),
            Rhs::Any(_) => format!("any({})", operands[0]),
            Rhs::Load(access @ Access { lanes: Lanes::One, .. }) => place(access, memory, &operands[0]),
            Rhs::Load(access) if let Some(field) = packed(function, access, memory, &operands[0]) => {
                format!("pl_load_packed({field}, {})", operands[1])
            }
            // Only an `if` masks a load, so `define` turns this pair into one.
            Rhs::Load(access) => format!("{}\0{}", operands[1], place(access, memory, &operands[0])),
            Rhs::Atomic(operation, access, _) => {
                format!("pl_{operation}_{}({memory}, {})", access.ty, operands.join(", "))
            }
            Rhs::Get(..) => unreachable!("the printer reads slots"),
        }
    }

    fn define(&self, variable: &Variable, name: &str, value: &str) -> String {
        match value.split_once('\0') {
            Some((mask, place)) => {
                format!("{}\nif ((varying bool){mask}) {name} = {place};", self.declare(variable, name))
            }
            None => format!("const {} {name} = {value};", self.ty(variable.ty, variable.varying)),
        }
    }

    fn declare(&self, variable: &Variable, name: &str) -> String {
        let (ty, zero) = (self.ty(variable.ty, variable.varying), self.constant(Const::int(variable.ty, 0)));
        match (variable.len, self) {
            (1, _) => format!("{ty} {name} = {zero};"),
            (len, Self::Cuda) => format!("{ty} {name}[{len}] = {{}};"),
            (len, Self::Ispc) => {
                let ty = self.ty(variable.ty.in_ispc_array(), variable.varying);
                format!(
                    "{ty} {name}[{len}];\nfor (uniform i32 i = 0; i < pl_i32({len}); ++i) {name}[i] = {zero};"
                )
            }
        }
    }

    fn element(&self, _: &Variable, name: &str, index: &str, index_varies: bool) -> String {
        let index = format!("({}){index}", self.ty(Scalar::I32, index_varies));
        if index_varies && *self == Self::Ispc {
            format!("{name}[pl_offset({index})]")
        } else {
            format!("{name}[{index}]")
        }
    }

    fn store(
        &self,
        function: &Function,
        access: &Access,
        memory: &str,
        _: &[Atom],
        operands: &[String],
    ) -> String {
        if let Some(field) = packed(function, access, memory, &operands[0]) {
            return format!("pl_store_packed({field}, {}, {});", operands[1], operands[2]);
        }
        let assignment =
            format!("{} = {};", place(access, memory, &operands[0]), operands[operands.len() - 1]);
        if access.lanes == Lanes::One {
            assignment
        } else {
            format!("if ((varying bool){}) {assignment}", operands[1])
        }
    }

    fn check(&self, condition: &str, _: bool, site: usize) -> String {
        format!("pl_check({condition}, {});", site + 1)
    }

    fn open_if(&self, condition: &str) -> String {
        format!("if ({condition}) {{")
    }

    fn open_loop(&self, function: &Function, body: &[Stmt]) -> &'static str {
        match self {
            Self::Cuda if !is_finite(function, body) => "while (true) {\npl_may_not_end();",
            Self::Cuda if unrolled_size(body) <= MOST_UNROLLED => "#pragma unroll\nwhile (true) {",
            _ => "while (true) {",
        }
    }

    fn block(&self, label: &str) -> [String; 2] {
        ["{".to_owned(), format!("}} {label}:;")]
    }

    fn leave(&self, label: &str) -> String {
        format!("goto {label};")
    }
}
