//! The functions of the library that have no body, because the language cannot say what they do.

use super::value::{At, Place, Value};
use super::{Flow, Lowerer, Precision};
use crate::ir::{ATOMICS, Atom, Op, Rhs};
use crate::resolve::{Def, Namespace, attribute, text};
use crate::scalar::Scalar;
use crate::types::tree::Instance;
use crate::types::{Head, Ty};

/// The math functions whose names differ in C.
const C_NAMES: [(&str, &str); 4] = [("ln", "log"), ("powf", "pow"), ("exp_m1", "expm1"), ("ln_1p", "log1p")];

impl<'a> Lowerer<'a, '_> {
    /// The result of a call, if the function is marked `#[intrinsic]` or `#[math]`.
    pub(super) fn intrinsic(&mut self, instance: &Instance, args: &[Value<'a>]) -> Flow<Option<Value<'a>>> {
        let function = &self.program.items.functions[instance.id];
        let name = text(&function.sig.ident);
        let atoms = || args.iter().map(Value::atom).collect::<Vec<_>>();
        let scalar = |i: usize| instance.args[i].scalar().expect("its bounds make it a scalar").machine();
        if attribute(function.attrs, "math").is_some() {
            if self.precision == Precision::FastOnGpu && !["log", "powi", "sin_cos"].contains(&name.as_str())
            {
                let renamed = C_NAMES.iter().find(|(ours, _)| *ours == name).map(|(_, theirs)| theirs);
                let native = renamed
                    .or(parlane_math::NAMES.iter().find(|known| **known == name))
                    .expect("it is a math function");
                return Ok(Some(Value::Scalar(self.ir.apply(Op::Native(native), atoms()))));
            }
            let module = if scalar(0) == Scalar::F32 { "single" } else { "double" };
            return self
                .call_library(&format!("math::{module}::{name}"), Vec::new(), args.to_vec())
                .map(Some);
        }
        if attribute(function.attrs, "intrinsic").is_none() {
            return Ok(None);
        }
        let op = match name.as_str() {
            "sqrt" => Op::Sqrt,
            "floor" => Op::Floor,
            "ceil" => Op::Ceil,
            "round_ties_even" => Op::RoundEven,
            "mul_add" if self.precision == Precision::Exact => Op::Fma,
            "mul_add" => Op::MulAdd,
            "min" => Op::Min,
            "max" => Op::Max,
            "ones" => Op::CountOnes,
            "zeros_above" => Op::LeadingZeros,
            "zeros_below" => Op::TrailingZeros,
            "bitcast" => Op::Bitcast(scalar(1)),
            "size_of" => return Ok(Some(Value::Scalar(Atom::index(self.size_of(&instance.args[0])?)))),
            "default" => return self.default(&instance.args[0]).map(Some),
            "clone" => return self.target(args[0].clone()).and_then(|place| self.clone_of(&place)).map(Some),
            "convert" => return self.convert(&args[0], &instance.args[0], &instance.args[1]).map(Some),
            "exceeds" => {
                let (a, b) = (self.target(args[0].clone())?, self.target(args[1].clone())?);
                return Ok(Some(Value::Scalar(self.exceeds(a, b)?)));
            }
            "has_usual_extremes" => {
                return self.require_usual_extremes(&instance.args[0]).map(|()| Some(Value::unit()));
            }
            "without_changes" => return self.without_changes(&args[0]).map(Some),
            "can_be_cut_off" => return self.can_be_cut_off(&args[0]).map(|()| Some(Value::unit())),
            "cannot_resume" => {
                return self.error(
                    "here Rust may go on after the `None` of a `map_while` or a `scan`; call `fuse` directly after that",
                );
            }
            "clone_unseen" => return self.clone_unseen(&args[0]).map(Some),
            "from_fn" => {
                let Ty::Const(len) = instance.args[1] else {
                    return self.error("the length of this array must be known; add a type annotation");
                };
                let items =
                    (0..len as usize).map(|i| self.call(&args[0], vec![Value::Scalar(Atom::index(i))]));
                return Ok(Some(Value::Parts(items.collect::<Flow<_>>()?)));
            }
            "at_if" | "at_if_mut" => return self.item_if(&instance.args[0], args).map(Some),
            _ => return self.on_reference(&name, args).map(Some),
        };
        Ok(Some(Value::Scalar(self.ir.apply(op, atoms()))))
    }

    fn size_of(&self, ty: &Ty) -> Flow<usize> {
        ty.scalar().map_or_else(|| Ok(self.element(ty)?.size()), |scalar| Ok(scalar.size()))
    }

    /// An `Option` of a reference to an element. One into memory needs no branch, so its index stays a
    /// plain sum, which is what lets a gang load it as a row.
    fn item_if(&mut self, item: &Ty, args: &[Value<'a>]) -> Flow<Value<'a>> {
        let (place, index, condition) = (self.target(args[0].clone())?, args[1].atom(), args[2].atom());
        let option = |tag, item| Value::parts([Value::Scalar(tag), Value::Absent, Value::parts([item])]);
        if matches!(place.at, At::Memory { .. }) {
            return Ok(option(condition, Place { exists: condition, ..self.item(&place, index)? }.borrow()));
        }
        let Def::Adt(adt) = self.program.library("core::option::Option", Namespace::Type) else {
            unreachable!("it is an enum")
        };
        let ty = Ty::new(Head::Adt(adt), [item.clone().reference(false)]);
        self.branch(
            condition,
            &ty,
            |this| Ok(option(Atom::TRUE, this.item(&place, index)?.borrow())),
            |_| Ok(option(Atom::FALSE, Value::Absent)),
        )
    }

    /// The intrinsics of slices and atomics.
    fn on_reference(&mut self, name: &str, args: &[Value<'a>]) -> Flow<Value<'a>> {
        let place = self.target(args[0].clone())?;
        let rest: Vec<_> = args[1..].iter().map(Value::atom).collect();
        Ok(match (name, ATOMICS.iter().find(|atomic| **atomic == name), &place.at) {
            ("len", ..) => Value::Scalar(self.len(&place)),
            ("at", ..) => self.item(&place, rest[0])?.borrow(),
            ("part", ..) => {
                let start = self.ir.op(Op::Add, [place.window.expect("it is a slice").0, rest[0]]);
                Place { window: Some((start, rest[1])), ..place }.borrow()
            }
            (_, Some(operation), &At::Memory { memory, offset }) => {
                let access = Self::access(memory, place.ty.args()[0].scalar().expect("an atomic is a number"), offset);
                Value::Scalar(self.ir.emit(access.ty, Rhs::Atomic(operation, access, rest)))
            }
            _ => return self.error("kernels cannot choose among different atomic buffers at run time; update each in its own branch"),
        })
    }
}
