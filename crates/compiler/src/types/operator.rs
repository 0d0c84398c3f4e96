//! The expressions with an operator. Which impl each takes is left to `operation`.

use syn::{BinOp, Result};

use super::operation::Builtin;
use super::tree::{Binary, Expr, Kind};
use super::{Checker, Ty};
use crate::ir::Op;

/// The operator, the name of its trait, and whether it assigns.
fn classify(op: &BinOp) -> Option<(Binary, &'static str, bool)> {
    macro_rules! operators {
        ($($plain:ident $assign:ident $op:ident),*) => {
            match op {
                $(BinOp::$plain(_) => (Op::$op, stringify!($plain), false), BinOp::$assign(_) => (Op::$op, stringify!($assign), true),)*
                BinOp::Eq(_) => (Op::Eq, "PartialEq", false),
                BinOp::Ne(_) => (Op::Ne, "PartialEq", false),
                BinOp::Lt(_) | BinOp::Gt(_) => (Op::Lt, "PartialOrd", false),
                BinOp::Le(_) | BinOp::Ge(_) => (Op::Le, "PartialOrd", false),
                _ => return None,
            }
        };
    }
    let (operation, name, assigns) = operators!(
        Add AddAssign Add, Sub SubAssign Sub, Mul MulAssign Mul, Div DivAssign Div, Rem RemAssign Rem, BitAnd BitAndAssign And,
        BitOr BitOrAssign Or, BitXor BitXorAssign Xor, Shl ShlAssign Shl, Shr ShrAssign Shr
    );
    Some((Binary { op: operation, swapped: matches!(op, BinOp::Gt(_) | BinOp::Ge(_)) }, name, assigns))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn binary(&mut self, binary: &'a syn::ExprBinary) -> Result<Expr<'a>> {
        let Some((operator, name, assigns)) = classify(&binary.op) else {
            let left = Box::new(self.coerced(&binary.left, &Ty::BOOL)?);
            let right = Box::new(self.coerced(&binary.right, &Ty::BOOL)?);
            return Ok(self.node(
                if matches!(binary.op, BinOp::And(_)) {
                    Kind::And(left, right)
                } else {
                    Kind::Or(left, right)
                },
                Ty::BOOL,
            ));
        };
        let (left, right) = (self.infer(&binary.left)?, self.infer(&binary.right)?);
        // rustc coerces it to suit a bound, which need not be the one that the checker takes.
        if self.has_any_bound() {
            self.confirm_coerced(&binary.right, &right.ty, false);
        }
        self.operate(operator, name, assigns, left, right)
    }

    pub(super) fn operate(
        &mut self,
        operator: Binary,
        name: &str,
        assigns: bool,
        left: Expr<'a>,
        right: Expr<'a>,
    ) -> Result<Expr<'a>> {
        let (builtin, output) = match operator.op {
            _ if operator.compares() => (Builtin::Comparison, Ty::BOOL),
            Op::Shl | Op::Shr => (Builtin::Shift, self.fresh()),
            _ => (Builtin::Arithmetic, self.fresh()),
        };
        let callee = self.ask(name, vec![left.ty.clone(), right.ty.clone()], output.clone(), builtin)?;
        let (left, right) = (Box::new(left), Box::new(right));
        Ok(match assigns {
            true => self.node(Kind::AssignOp(operator, callee, left, right), Ty::unit()),
            false => self.node(Kind::Binary(operator, callee, left, right), output),
        })
    }

    pub(super) fn unary(&mut self, op: Op, operand: Expr<'a>) -> Result<Expr<'a>> {
        let output = self.fresh();
        let callee = self.ask(
            if op == Op::Neg { "Neg" } else { "Not" },
            vec![operand.ty.clone()],
            output.clone(),
            Builtin::Arithmetic,
        )?;
        Ok(self.node(Kind::Unary(op, callee, Box::new(operand)), output))
    }
}
