//! Rust for a gang: varying values are vectors of the runtime's `lanes` module, on the gang `S`.

use super::rust::{Rust, declare_memories};
use super::{Dialect, Printer};
use crate::ir::{Access, Atom, Const, Function, Lanes, Op, Rhs, Source, Stmt, Variable};
use crate::scalar::Scalar::{self, *};

/// Defines a function that runs the items `first..count`. With `FULL` they are whole gangs.
pub fn source(function: &Function, name: &str) -> String {
    let mut printer = Printer::new(function, Gang);
    printer.line(format!(
        "#[inline(always)]\nunsafe fn {name}<S: Lanes, const FULL: bool>(frame: *const u64, mut first: u64, count: u64) -> u64 {{\nunsafe {{\nlet fuses = S::FUSES;"
    ));
    declare_memories(&mut printer);
    printer.statements(&function.prologue);
    printer.line(
        "while first < count {\nlet live = if FULL { S::splat(true) } else { S::first(count - first) };",
    );
    printer.statements(&function.body);
    printer.line("first = first.wrapping_add(S::N as u64);\n}\n0\n}\n}");
    printer.text
}

struct Gang;

fn spread(ty: Scalar, value: &str) -> String {
    format!("{ty}::spread::<S>({value})")
}

/// An operand as a vector.
fn vector(function: &Function, atom: Atom, text: &str) -> String {
    if function.is_varying(atom) { text.to_owned() } else { spread(function.ty(atom), text) }
}

/// An operand inside a closure over `lane`.
fn in_lane(function: &Function, atom: Atom, text: &str) -> String {
    if function.is_varying(atom) {
        format!("{}::get::<S>(&{text}, lane)", function.ty(atom))
    } else {
        text.to_owned()
    }
}

fn call(method: &str, operands: &[impl AsRef<str>]) -> String {
    format!("S::{method}({})", operands.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", "))
}

/// Extends the low bits of 32-bit lanes, as a narrower type is held.
fn wrap(ty: Scalar, value: String) -> String {
    let constant = |value: u32| format!("S::splat32({value})");
    match 32u32.saturating_sub(ty.bits()) {
        0 => value,
        unused if ty.is_signed() => {
            call("shr_i32", &[call("shl32", &[value, constant(unused)]), constant(unused)])
        }
        unused => call("and32", &[value, constant(u32::MAX >> unused)]),
    }
}

/// The type whose operations serve this one.
fn held(ty: Scalar) -> Scalar {
    if ty.size() < 4 { I32 } else { ty }
}

fn convert(from: Scalar, to: Scalar, value: String) -> String {
    let step = |from: Scalar, to: Scalar, value: String| call(&format!("{from}_to_{to}"), &[value]);
    match (from.size() == 8, to.size() == 8) {
        _ if from.is_float() || to.is_float() => step(held(from), held(to), value),
        (false, true) => step(held(from), I64, value),
        (true, false) => wrap(to, step(I64, I32, value)),
        _ if to.range().0 <= from.range().0 && from.range().1 <= to.range().1 => value,
        _ => wrap(to, value),
    }
}

/// The operation on vectors, unless it goes lane by lane.
fn operation(op: Op, ty: Scalar, args: &[String]) -> Option<String> {
    let (bits, a) = (ty.bits().max(32), args[0].clone());
    let plain = |name: &str| if ty.is_float() { format!("{name}_{ty}") } else { format!("{name}{bits}") };
    let typed = |name: &str| call(&format!("{name}_{}", held(ty)), args);
    let with = |name: &str, constant: u64| {
        call(&format!("{name}{bits}"), &[a.clone(), format!("S::splat{bits}({constant:#x})")])
    };
    let not = |mask: String| call("not", &[mask]);
    Some(match op {
        Op::And | Op::Or | Op::Xor | Op::Not | Op::Select if ty == Bool => {
            call(&format!("{op:?}").to_lowercase(), args)
        }
        Op::And | Op::Or | Op::Xor | Op::Select | Op::Eq => {
            call(&plain(&format!("{op:?}").to_lowercase()), args)
        }
        Op::Add | Op::Sub | Op::Mul | Op::Shl => {
            wrap(ty, call(&plain(&format!("{op:?}").to_lowercase()), args))
        }
        Op::Ne => not(call(&plain("eq"), args)),
        Op::Le if ty.is_int() => not(call(&format!("lt_{}", held(ty)), &[&args[1], &a])),
        Op::Div if ty.is_int() => return None,
        Op::Div
        | Op::Shr
        | Op::Lt
        | Op::Le
        | Op::Min
        | Op::Max
        | Op::Sqrt
        | Op::Floor
        | Op::Ceil
        | Op::Fma => typed(&format!("{op:?}").to_lowercase()),
        Op::RoundEven => typed("round"),
        Op::MulAdd => typed("mul_add"),
        Op::Neg if ty.is_float() => with("xor", 1 << (bits - 1)),
        Op::Neg => wrap(ty, call(&plain("sub"), &[format!("S::splat{bits}(0)"), a])),
        Op::Not => with("xor", u64::MAX >> (64 - if ty.is_signed() { bits } else { ty.bits() })),
        Op::Convert(to) => convert(ty, to, a),
        Op::Bitcast(_) => a,
        _ => return None,
    })
}

/// The address of a scalar, typed by its size. It is outside the buffer if lane 0 is idle.
fn address(access: &Access, memory: &str, index: &str) -> String {
    format!("({memory} as *mut {}).wrapping_offset({index} as isize)", access.ty.unsigned())
}

/// The arguments of the runtime's functions for one field of the gang's own elements.
fn field(function: &Function, access: &Access, step: usize, field: usize) -> String {
    let packed = matches!(function.memories[access.memory.0].source, Source::Own { packed: true, .. });
    if packed {
        format!("packed::<S, FULL, {step}, {field}>")
    } else {
        format!("spaced::<S, {}, {step}, {field}>", access.ty.unsigned())
    }
}

impl Dialect for Gang {
    const NAMES_VECTORS: bool = true;
    const COLD: Option<&str> = Rust::COLD;

    fn constant(&self, value: Const) -> String {
        Rust.constant(value)
    }

    fn expression(
        &self,
        function: &Function,
        result: &Variable,
        rhs: &Rhs,
        memory: &str,
        operands: &[String],
    ) -> String {
        let atoms = rhs.operands();
        let each = |form: fn(&Function, Atom, &str) -> String| -> Vec<_> {
            atoms.iter().zip(operands).map(|(&atom, text)| form(function, atom, text)).collect()
        };
        let (ty, vectors) = (result.ty, each(vector));
        match rhs {
            Rhs::FirstItem => "first".to_owned(),
            Rhs::Width => "S::N as u64".to_owned(),
            Rhs::Any(_) => call("any", &vectors),
            _ if !result.varying => Rust.expression(function, result, rhs, memory, operands),
            Rhs::Item => "S::add64(S::splat64(first), S::i32_to_i64(S::iota()))".to_owned(),
            Rhs::Live => "live".to_owned(),
            Rhs::Op(Op::Select, _) if !function.is_varying(atoms[0]) => {
                Rust.expression(function, result, rhs, "", &[&operands[..1], &vectors[1..]].concat())
            }
            Rhs::Op(op, args) => operation(*op, function.ty(args[usize::from(*op == Op::Select)]), &vectors)
                .unwrap_or_else(|| {
                    format!(
                        "{ty}::build::<S>(|lane| {})",
                        Rust.expression(function, result, rhs, "", &each(in_lane))
                    )
                }),
            Rhs::Atomic(..) => {
                let mut scalars = each(in_lane);
                scalars.remove(1);
                format!(
                    "lanes::each::<S, {ty}>({}, |lane| {})",
                    vectors[1],
                    Rust.expression(function, result, rhs, memory, &scalars)
                )
            }
            Rhs::Load(access) => {
                let (bits, mask, index_ty) = (ty.bits(), &vectors[1], function.ty(access.index));
                let loaded = match access.lanes {
                    Lanes::Row(_) => {
                        format!("S::load{bits}({}, {mask})", address(access, memory, &operands[0]))
                    }
                    Lanes::Field { step, at, .. } => {
                        format!(
                            "lanes::load_{}({}, {mask})",
                            field(function, access, step, at),
                            address(access, memory, &operands[0])
                        )
                    }
                    _ if index_ty == I32 => {
                        format!("S::gather{bits}({memory}.cast(), {}, {mask})", vectors[0])
                    }
                    _ => format!(
                        "lanes::gather::<S, u{bits}, {index_ty}>({memory}.cast(), {}, {mask})",
                        vectors[0]
                    ),
                };
                if ty.is_signed() { wrap(ty, loaded) } else { loaded }
            }
            Rhs::Word(_) | Rhs::Get(..) => unreachable!("a word is uniform, and the printer reads slots"),
        }
    }

    fn define(&self, variable: &Variable, name: &str, value: &str) -> String {
        if variable.varying { format!("let {name} = {value};") } else { Rust.define(variable, name, value) }
    }

    fn declare(&self, variable: &Variable, name: &str) -> String {
        let zero = spread(variable.ty, &self.constant(Const::int(variable.ty, 0)));
        match variable.len {
            _ if !variable.varying => Rust.declare(variable, name),
            1 => format!("let mut {name} = {zero};"),
            len => format!("let mut {name} = [{zero}; {len}];"),
        }
    }

    fn element(&self, slot: &Variable, name: &str, index: &str, index_varies: bool) -> String {
        match (index_varies, slot.varying) {
            (false, _) => Rust.element(slot, name, index, false),
            (true, false) => {
                format!("{}::build::<S>(|lane| {name}[u64::get::<S>(&{index}, lane) as usize])", slot.ty)
            }
            (true, true) => format!("lanes::pick::<S, {}>(&{name}, {index})", slot.ty),
        }
    }

    fn assign(
        &self,
        function: &Function,
        slot: &Variable,
        name: &str,
        atoms: [Atom; 2],
        operands: &[String],
    ) -> Option<String> {
        let value = vector(function, atoms[1], &operands[1]);
        slot.varying.then(|| match slot.len {
            1 => format!("{name} = {value};"),
            _ if function.is_varying(atoms[0]) => {
                format!("lanes::place::<S, {}>(&mut {name}, {}, {value});", slot.ty, operands[0])
            }
            _ => format!("{name}[{} as usize] = {value};", operands[0]),
        })
    }

    fn store(
        &self,
        function: &Function,
        access: &Access,
        memory: &str,
        atoms: &[Atom],
        operands: &[String],
    ) -> String {
        let [index, mask, value] = [0, 1, 2].map(|i| vector(function, atoms[i], &operands[i]));
        let (bits, first) = (access.ty.bits(), address(access, memory, &operands[0]));
        match access.lanes {
            Lanes::Row(_) => format!("S::store{bits}({first}, {mask}, {value});"),
            Lanes::Field { step, at, .. } => {
                format!("lanes::store_{}({first}, {mask}, {value});", field(function, access, step, at))
            }
            _ => format!(
                "lanes::scatter::<S, u{bits}, {}>({memory}.cast(), {index}, {mask}, {value});",
                function.ty(access.index)
            ),
        }
    }

    fn check(&self, condition: &str, varies: bool, site: usize) -> String {
        let (fine, site) = (if varies { condition.to_owned() } else { spread(Bool, condition) }, site + 1);
        format!(
            "if let Some(lane) = lanes::first_failing::<S>({fine}) {{ return {site} << 32 | first + lane; }}"
        )
    }

    fn open_if(&self, condition: &str) -> String {
        Rust.open_if(condition)
    }

    fn open_loop(&self, function: &Function, body: &[Stmt]) -> &'static str {
        Rust.open_loop(function, body)
    }

    fn block(&self, label: &str) -> [String; 2] {
        Rust.block(label)
    }

    fn leave(&self, label: &str) -> String {
        Rust.leave(label)
    }
}
