//! Expressions, as values and as places.

use std::mem;
use std::rc::Rc;

use super::pattern::Fit;
use super::value::{Function, Place, Value};
use super::{Flow, Frame, Lowerer, MAX_NESTING, MAX_OPERATIONS, MAX_STEPS};
use crate::ir::{Atom, Const, Op};
use crate::resolve::{Def, Namespace, attribute};
use crate::scalar::Scalar;
use crate::types::Ty;
use crate::types::tree::{Binary, Callee, Closure, Expr, Instance, Kind};

/// A function can be inside itself without recursion, through a closure that it is given. Past this
/// many times it is taken for recursion.
const MAX_REENTRIES: usize = 8;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn count_step(&mut self) -> Flow<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.ir.function.temps.len() > MAX_OPERATIONS {
            return self.error(format!("with its calls inlined, this kernel has more than {MAX_OPERATIONS} operations; use loops, or split it"));
        }
        Ok(())
    }

    /// Lowers an expression, with errors and faults pointing at it.
    pub(super) fn at<T>(&mut self, expr: &Expr<'a>, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.count_step()?;
        if self.nesting == MAX_NESTING {
            return self.error(format!("with its calls inlined, this nests more than {MAX_NESTING} expressions deep; give a part a name with `let`"));
        }
        let outer = self.source;
        self.source = expr.source.filter(|_| !self.frame.body.in_library).or(outer);
        self.nesting += 1;
        let result = lower(self);
        self.nesting -= 1;
        self.source = outer;
        result
    }

    /// The place that an expression names, or a temporary that holds its value.
    pub(super) fn place(&mut self, expr: &Expr<'a>, mutable: bool) -> Flow<Place<'a>> {
        if expr.is_place() {
            return self.at(expr, |this| this.named_place(expr, mutable));
        }
        let (value, ty) = (self.value(expr)?, self.resolve(&expr.ty));
        if mutable { self.variable(&ty, None, Some(&value)) } else { Ok(Place::of(ty, value)) }
    }

    fn named_place(&mut self, expr: &Expr<'a>, mutable: bool) -> Flow<Place<'a>> {
        match &expr.kind {
            Kind::Local(local) => match &self.frame.locals[*local] {
                Some(place) => Ok((**place).clone()),
                None => self.error("this name has no value here"),
            },
            Kind::Field(base, index) => self.place(base, mutable).and_then(|base| self.field(&base, *index)),
            Kind::Deref(reference) => self.value(reference).and_then(|reference| self.target(reference)),
            Kind::Unsize(array) => self
                .place(array, mutable)
                .map(|array| Place { window: Some((Atom::index(0), self.len(&array))), ..array }),
            Kind::Index(base, index) => self.indexed(base, index, mutable),
            Kind::CustomIndex { base, index, read, write } => {
                self.refuse_hidden_write(*read, &self.resolve(&expr.ty))?;
                let args = vec![self.place(base, mutable)?.borrow(), self.value(index)?];
                let Some(callee) = (if mutable { *write } else { Some(*read) }) else {
                    return self.error(
                        "there is no `impl IndexMut` for this that kernels can see; write one in the module",
                    );
                };
                let callee = self.callee(callee).expect("indexing is never built in");
                self.call(&callee, args).and_then(|reference| self.target(reference))
            }
            _ => unreachable!("it is not a place"),
        }
    }

    pub(super) fn update(&mut self, op: Op, place: &Place<'a>, value: Atom) -> Flow<Value<'a>> {
        let old = self.load(place).and_then(|old| self.number(old))?;
        let new = self.arithmetic(op, old, value)?;
        self.store(place, &Value::Scalar(new)).map(|()| Value::unit())
    }

    pub(super) fn callee(&self, callee: Callee) -> Option<Value<'a>> {
        self.frame.body.callee(callee).map(|instance| Value::Function(Rc::new(Function::Item(instance))))
    }

    pub(super) fn value(&mut self, expr: &Expr<'a>) -> Flow<Value<'a>> {
        self.at(expr, |this| match &expr.kind {
            _ if expr.is_place() => this.named_place(expr, false).and_then(|place| this.load(&place)),
            Kind::Call(function, args) => {
                let function = this.value(function)?;
                let args = args.iter().map(|arg| this.value(arg)).collect::<Flow<_>>()?;
                this.call(&function, args)
            }
            Kind::Binary(operator, callee, left, right) => this.binary(*operator, *callee, left, right),
            Kind::Block(stmts, tail) => this.block(stmts, tail.as_deref(), &expr.ty),
            Kind::If(condition, then, otherwise) => {
                this.conditional(condition, then, otherwise.as_deref(), &this.resolve(&expr.ty))
            }
            _ => this.compute(expr),
        })
    }

    /// The kinds that seldom nest. Apart from `value`, their locals stay off the stack of those that do.
    fn compute(&mut self, expr: &Expr<'a>) -> Flow<Value<'a>> {
        let ty = self.resolve(&expr.ty);
        let scalar = || ty.scalar().expect("a literal is a scalar");
        Ok(match &expr.kind {
            Kind::Int(value) => Value::Scalar(Atom::int(scalar(), *value)),
            Kind::Float(digits) => {
                let value = if scalar() == Scalar::F32 {
                    digits.parse::<f32>().map(f64::from)
                } else {
                    digits.parse()
                };
                Value::Scalar(Atom::Const(Const::float(scalar(), value.or_else(|error| self.error(error))?)))
            }
            Kind::Named(_) => Value::unit(),
            Kind::Const(instance) => self.program.constant(&self.frame.body.instance(instance))?,
            Kind::Function(callee) => self.callee(*callee).expect("a function is never built in"),
            Kind::Closure(code) => self.closure(code)?,
            Kind::Build { variant, fields, base } => self.build(&ty, *variant, fields, base.as_deref())?,
            Kind::Repeat(item) => {
                self.columns(&ty)?;
                Value::parts(vec![self.value(item)?; ty.array().map_or(0, |(_, len)| len)])
            }
            Kind::Borrow { place, mutable } => self.place(place, *mutable)?.borrow(),
            Kind::Unary(op, callee, operand) => match (self.callee(*callee), self.value(operand)?) {
                (Some(function), operand) => self.call(&function, vec![operand])?,
                (None, operand) => {
                    Value::Scalar(self.number(operand).map(|operand| self.ir.op(*op, [operand]))?)
                }
            },
            Kind::AssignOp(operator, callee, place, value) => {
                self.compound_assignment(*operator, *callee, place, value)?
            }
            Kind::And(left, right) => Value::Scalar(
                self.value(left)
                    .and_then(|left| self.and(left.atom(), |this| Ok(this.value(right)?.atom())))?,
            ),
            Kind::Or(left, right) => Value::Scalar(
                self.value(left)
                    .and_then(|left| self.or(left.atom(), |this| Ok(this.value(right)?.atom())))?,
            ),
            Kind::Assign(place, value) => {
                self.value(value).and_then(|value| self.assign(place, &value)).map(|()| Value::unit())?
            }
            Kind::Cast(value) => self.cast_expr(value, &ty)?,
            Kind::Match(value, arms) => self.choose(value, arms, &ty)?,
            Kind::Labelled(target, body) => self.labelled(*target, &ty, |this| this.value(body))?,
            Kind::Loop(body) => self.repeat(|this| this.value(body).map(drop))?,
            Kind::For(values, body) => self.for_each(values, body).map(|()| Value::unit())?,
            Kind::Break(target, value) => {
                let value = value.as_ref().map_or(Ok(Value::unit()), |value| self.value(value))?;
                self.jump(*target, value)?
            }
            Kind::Require(fault, condition) => self
                .value(condition)
                .and_then(|holds| self.check(holds.atom(), *fault))
                .map(|()| Value::unit())?,
            _ => self.error("this cannot stand here")?,
        })
    }

    fn binary(
        &mut self,
        operator: Binary,
        callee: Callee,
        left: &Expr<'a>,
        right: &Expr<'a>,
    ) -> Flow<Value<'a>> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        if let Some(function) = self.callee(callee) {
            return self.call(&function, vec![a, b]);
        }
        Ok(Value::Scalar(if operator.compares() {
            self.compare(
                operator,
                &Place::of(self.resolve(&left.ty), a),
                &Place::of(self.resolve(&right.ty), b),
            )?
        } else {
            let (a, b) = (self.number(a)?, self.number(b)?);
            self.arithmetic(operator.op, a, b)?
        }))
    }

    fn cast_expr(&mut self, value: &Expr<'a>, to: &Ty) -> Flow<Value<'a>> {
        let (from, value) = (self.resolve(&value.ty), self.value(value)?);
        match (to.scalar(), value) {
            (Some(to), Value::Scalar(atom)) => Ok(Value::Scalar(self.cast(atom, to))),
            (Some(to), value) if self.program.as_enum(&from).is_some() => {
                Ok(Value::Scalar(self.cast(value.part(0).atom(), to)))
            }
            (_, value) if from == *to => Ok(value),
            _ => self.error(format!(
                "kernels cannot cast `{}` to `{}`; `as` converts between numbers",
                self.show(&from),
                self.show(to)
            )),
        }
    }

    fn build(
        &mut self,
        ty: &Ty,
        variant: usize,
        fields: &[(usize, Expr<'a>)],
        base: Option<&Expr<'a>>,
    ) -> Flow<Value<'a>> {
        let mut values =
            fields.iter().map(|(index, value)| Ok((*index, self.value(value)?))).collect::<Flow<Vec<_>>>()?;
        if let Some(Value::Parts(rest)) = base.map(|base| self.value(base)).transpose()? {
            values.extend(
                rest.iter().cloned().enumerate().filter(|(i, _)| fields.iter().all(|(given, _)| given != i)),
            );
        }
        values.sort_by_key(|&(index, _)| index);
        let whole = if self.program.as_enum(ty).is_some() {
            self.program.parts(ty)?[1 + variant].clone()
        } else {
            ty.clone()
        };
        if !values.iter().map(|&(index, _)| index).eq(0..self.part_types(&whole)?.len()) {
            return self.error("each field needs one value");
        }
        self.variant(ty, variant, Value::parts(values.into_iter().map(|(_, value)| value)))
    }

    /// The value of that variant with these fields. A struct is its fields.
    pub(super) fn variant(&mut self, ty: &Ty, variant: usize, fields: Value<'a>) -> Flow<Value<'a>> {
        let Some(adt) = self.program.as_enum(ty) else { return Ok(fields) };
        let mut parts = vec![Value::Absent; self.program.parts(ty)?.len()];
        (parts[0], parts[1 + variant]) =
            (Value::Scalar(Atom::Const(self.program.tag(adt, variant)?)), fields);
        Ok(Value::parts(parts))
    }

    fn assign(&mut self, place: &Expr<'a>, value: &Value<'a>) -> Flow<()> {
        match &place.kind {
            Kind::Discard => Ok(()),
            Kind::Build { variant, fields, .. } => {
                let is_enum = self.program.as_enum(&self.resolve(&place.ty)).is_some();
                let all = if is_enum { value.part(1 + variant) } else { value.clone() };
                fields.iter().try_for_each(|(index, field)| self.assign(field, &all.part(*index)))
            }
            _ if place.is_place() => {
                self.place(place, true).and_then(|place| self.store(&place, value))
            }
            _ => self.error("kernels assign to variables, fields and elements, and to tuples, arrays and structs of those"),
        }
    }

    pub(super) fn call_library(
        &mut self,
        path: &str,
        types: Vec<Ty>,
        args: Vec<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let Def::Function(id) = self.program.library(path, Namespace::Value) else {
            unreachable!("{path} is a function")
        };
        self.call_item(&Instance { id, args: types }, args)
    }

    pub(super) fn call(&mut self, function: &Value<'a>, args: Vec<Value<'a>>) -> Flow<Value<'a>> {
        let Value::Function(function) = function else { return Err(self.unreachable()) };
        match &**function {
            Function::Item(instance) => self.call_item(instance, args),
            Function::Closure(code, frame) => self.call_in(frame.clone(), code, args),
            Function::LoopBody { code, frame, exits } => {
                let iterators = self.exits.split_off(*exits);
                let result = self.call_in(frame.clone(), code, args);
                self.exits.extend(iterators);
                result
            }
        }
    }

    fn call_item(&mut self, instance: &Instance, args: Vec<Value<'a>>) -> Flow<Value<'a>> {
        let function = &self.program.items.functions[instance.id];
        let in_library = self.program.items.in_library(function.home.scope);
        if in_library
            && !function.attrs.is_empty()
            && let Some(value) = self.intrinsic(instance, &args)?
        {
            return Ok(value);
        }
        if !in_library && self.calls.iter().filter(|&call| call == instance).count() == MAX_REENTRIES {
            return self.error(format!(
                "`{}` calls itself, and kernels have no recursion; write a loop, with an array as its stack. If it \
                 means a number's own method of that name, rename the trait's",
                function.sig.ident
            ));
        }
        // An error inside the library is about the user's call of it.
        let body = self
            .program
            .body(instance)
            .or_else(|error| if in_library { self.error(error) } else { Err(error.into()) })?;
        let was_cold = self.ir.cold;
        self.ir.cold |= attribute(function.attrs, "cold").is_some();
        self.calls.push(instance.clone());
        let result = self.call_in(Frame::new(Rc::clone(&body)), &body.code, args);
        self.calls.pop();
        self.ir.cold = was_cold;
        result
    }

    fn call_in(&mut self, frame: Frame<'a>, code: &Closure<'a>, args: Vec<Value<'a>>) -> Flow<Value<'a>> {
        let caller = mem::replace(&mut self.frame, frame);
        let result = self.enter(code, args);
        self.frame = caller;
        result
    }

    /// Runs code of the current frame.
    pub(super) fn enter(&mut self, code: &Closure<'a>, args: Vec<Value<'a>>) -> Flow<Value<'a>> {
        self.labelled(code.target, &self.resolve(&code.value.ty), |this| {
            for ((pat, ty), value) in code.params.iter().zip(args) {
                let ty = this.resolve(ty);
                let place = if pat.borrows() {
                    this.variable(&ty, None, Some(&value))?
                } else {
                    Place::of(ty, value)
                };
                this.bind(pat, &place, Fit::Exhaustive)?;
            }
            this.value(&code.value)
        })
    }
}
