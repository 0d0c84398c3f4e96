//! Connects a kernel's function to the runtime's frame.

use std::rc::Rc;

use syn::Error;

use super::value::{At, Place, Value};
use super::{Element, Flow, Lowerer, Precision, Stop, reached};
use crate::ir::{self, Atom, Op, Rhs, Source, Stmt};
use crate::program::Program;
use crate::resolve::text;
use crate::scalar::Scalar;
use crate::signature::{KEEP_WORD, Kind, OUT_WORD, PLANE_WORD, Param, START_WORD};
use crate::types::tree::Instance;
use crate::types::{Head, Ty};

/// Shuffling beats gathering for elements of up to this many bytes.
const MAX_PACKED_BYTES: usize = 32;
/// Results of up to this many bytes can be planar, if all their scalars have one size.
const MAX_PLANAR_BYTES: usize = 1024;

/// One overload of a kernel.
pub struct Lowered {
    pub function: ir::Function,
    /// The element of each parameter, as this compiler understood it.
    pub elements: Vec<Element>,
    /// What an item returns, and whether that is inside an `Option`.
    pub output: Option<(Element, bool)>,
    /// Whether it can store its results field by field.
    pub planar: bool,
}

pub fn kernel(
    program: &Program<'_>,
    instance: &Instance,
    params: &[Param],
    precision: Precision,
) -> syn::Result<Lowered> {
    let (body, sig) = (program.body(instance)?, program.items.functions[instance.id].sig);
    let mut lowerer = Lowerer::new(program, Rc::clone(&body), precision);
    let blame = |tokens: &dyn quote::ToTokens, stop| match stop {
        Stop::Error(error) => Error::new_spanned(tokens, error),
        Stop::Diverged => unreachable!("making an argument cannot fault"),
    };
    let (mut args, mut elements) = (Vec::new(), Vec::new());
    for (param, (_, ty)) in params.iter().zip(&body.code.params) {
        let (value, element) =
            lowerer.argument(param, &body.table.erased(ty)).map_err(|stop| blame(&param.ty, stop))?;
        args.push(value);
        elements.push(element);
    }
    let returned = body.table.erased(&body.code.value.ty);
    let optional = program.is(&returned, "Option");
    let stored = Some(if optional { returned.args()[0].clone() } else { returned })
        .filter(|ty| optional || *ty != Ty::unit());
    let output =
        stored.as_ref().map(|ty| lowerer.element(ty)).transpose().map_err(|stop| blame(&sig.output, stop))?;
    let planar = !optional && output.as_ref().is_some_and(can_be_planar);
    reached(lowerer.enter(&body.code, args).and_then(|value| match &stored {
        None => Ok(()),
        Some(ty) if planar => lowerer.planar_result(ty, &value),
        Some(ty) => lowerer.result(ty, optional, &value),
    }))?;
    Ok(Lowered {
        function: lowerer.finish(),
        elements,
        output: output.map(|element| (element, optional)),
        planar,
    })
}

/// The runtime steps through a plane by the element's alignment, which an empty array can raise above any
/// scalar's size.
fn can_be_planar(element: &Element) -> bool {
    element.size() <= MAX_PLANAR_BYTES && {
        let leaves = element.leaves();
        leaves.len() > 1 && leaves.iter().all(|(scalar, _)| scalar.size() == element.align())
    }
}

impl<'a> Lowerer<'a, '_> {
    fn word(&mut self, word: usize) -> Atom {
        self.ir.emit(Scalar::U64, Rhs::Word(word))
    }

    /// A word that holds a value for the frame's first item, advanced to this item.
    fn counted(&mut self, word: usize) -> Value<'a> {
        let args = [self.word(word), self.ir.emit(Scalar::U64, Rhs::Item)];
        Value::Scalar(self.ir.op(Op::Add, args))
    }

    /// The whole buffer that a word points to.
    fn buffer(&mut self, name: &str, source: Source, element: &Ty, len: Atom) -> Place<'a> {
        let at = At::Memory { memory: self.memory(name, source), offset: Atom::index(0) };
        Place {
            window: Some((Atom::index(0), len)),
            ..Place::new(Ty::new(Head::Slice, [element.clone()]), at)
        }
    }

    /// This item's element of a dense operand.
    fn own(&mut self, name: &str, word: usize, written: bool, element: &Ty) -> Flow<Place<'a>> {
        let layout = self.element(element)?;
        let packed =
            layout.size() <= MAX_PACKED_BYTES && layout.leaves().iter().all(|(scalar, _)| scalar.size() == 4);
        let (all, item) = (
            self.buffer(name, Source::Own { word, written, packed }, element, Atom::index(0)),
            self.ir.emit(Scalar::U64, Rhs::Item),
        );
        self.item(&all, item)
    }

    fn argument(&mut self, param: &Param, ty: &Ty) -> Flow<(Value<'a>, Element)> {
        let (name, word, kind) = (text(&param.name), param.word, param.kind);
        let slice =
            ty.pointee().filter(|inner| inner.head() == Some(Head::Slice)).map(|slice| &slice.args()[0]);
        let atomic = slice.filter(|item| self.program.is(item, "Atomic"));
        let has_rank =
            |name, rank| self.program.is(ty, name) && ty.args().last() == Some(&Ty::Const(rank as i128));
        // The kind was read from the syntax, which an alias or another type of the same name can fool.
        let element = match kind {
            Kind::Write | Kind::Read => ty.pointee().filter(|_| slice.is_none()),
            Kind::Value => Some(ty),
            Kind::Slice => slice,
            Kind::Atomic => atomic.map(|atomic| &atomic.args()[0]),
            Kind::Grid(rank) => ty.args().first().filter(|_| has_rank("Grid", rank)),
            Kind::Index(rank) => Some(&Ty::USIZE).filter(|_| has_rank("Index", rank)),
        };
        let Some(element) =
            element.filter(|element| !element.contains(&|inner| self.program.is(inner, "Atomic")))
        else {
            return self.error("write this parameter as `&mut T`, `&T`, `T`, `&[T]`, `&[Atomic<T>]`, `Grid<T, N>` or `Index<N>`, with no alias for the whole");
        };
        let layout = self.element(element)?;
        if kind == Kind::Atomic && !matches!(layout, Element::Scalar(scalar) if scalar.size() >= 4) {
            return self.error("an `Atomic` holds a 32- or 64-bit integer or float");
        }
        let mut words = |first: usize, count: usize, ty: Scalar| {
            Value::parts((first..first + count).map(|word| {
                let bits = self.word(word);
                Value::Scalar(self.ir.convert(bits, ty))
            }))
        };
        let value = match kind {
            Kind::Write | Kind::Read => self.own(&name, word, kind.writes(), element)?.borrow(),
            Kind::Value => {
                let at =
                    At::Memory { memory: self.memory(&name, Source::Value { word }), offset: Atom::index(0) };
                self.load(&Place::new(ty.clone(), at))?
            }
            Kind::Slice | Kind::Atomic => {
                let len = self.word(word + 1);
                self.buffer(
                    &name,
                    Source::Buffer { word, written: kind.writes() },
                    atomic.unwrap_or(element),
                    len,
                )
                .borrow()
            }
            Kind::Grid(rank) => {
                let (dims, strides) =
                    (words(word + 1, rank, Scalar::U64), words(word + 1 + rank, rank, Scalar::U64));
                Value::parts([
                    self.buffer(&name, Source::Buffer { word, written: false }, element, Atom::index(0))
                        .borrow(),
                    dims,
                    strides,
                ])
            }
            Kind::Index(rank) => {
                let outer = words(word, rank - 1, Scalar::U64);
                let coords =
                    (0..rank - 1).map(|axis| outer.part(axis)).chain([self.counted(word + rank - 1)]);
                Value::parts([Value::parts(coords), self.counted(START_WORD)])
            }
        };
        Ok((value, layout))
    }

    fn result(&mut self, ty: &Ty, optional: bool, value: &Value<'a>) -> Flow<()> {
        let out = self.own("results", OUT_WORD, true, ty)?;
        if !optional {
            return self.store(&out, value);
        }
        let keep = self.own("keep", KEEP_WORD, true, &Ty::BOOL)?;
        self.store(&keep, &value.part(0))?;
        // What is stored for a `None` is never read, and storing it anyway needs no mask.
        self.store(&out, &value.part(2).part(0))
    }

    /// As `result`, but if the frame asks for it each scalar goes to an array of its own, which a gang
    /// stores, and a reduction loads, without shuffles.
    fn planar_result(&mut self, ty: &Ty, value: &Value<'a>) -> Flow<()> {
        fn flatten(value: &Value<'_>, into: &mut Vec<Atom>) {
            match value {
                Value::Parts(parts) => parts.iter().for_each(|part| flatten(part, into)),
                _ => into.push(value.atom()),
            }
        }
        let (plane, leaves, mut atoms) = (self.word(PLANE_WORD), self.element(ty)?.leaves(), Vec::new());
        flatten(value, &mut atoms);
        let in_planes = |this: &mut Self| {
            let memory = this.memory("planes", Source::Own { word: OUT_WORD, written: true, packed: false });
            for ((scalar, offset), atom) in leaves.into_iter().zip(atoms) {
                let args = [
                    this.ir.op(Op::Mul, [plane, Atom::index(offset / scalar.size())]),
                    this.ir.emit(Scalar::U64, Rhs::Item),
                ];
                let access = Self::access(memory, scalar, this.ir.op(Op::Add, args));
                let stored = this.cast(atom, access.ty);
                this.ir.push(Stmt::Store(access, stored));
            }
            Ok(Value::unit())
        };
        let is_planar = self.ir.op(Op::Ne, [plane, Atom::index(0)]);
        self.branch(is_planar, &Ty::unit(), in_planes, |this| {
            this.result(ty, false, value).map(|()| Value::unit())
        })
        .map(drop)
    }
}
