//! The few macros that kernels have.

use quote::ToTokens;
use syn::{Error, Result, Token};

use super::tree::{Arm, Binary, Expr, Kind, Pat, Stmt};
use super::{Checker, Ty};
use crate::copies::matches_arguments;
use crate::ir::{Fault, Op};
use crate::resolve::{is_known_macro, standard_name, text};
use crate::tokens::{macro_paths, macros_in, mentions};

impl<'a> Checker<'a, '_> {
    pub(super) fn macro_call(&mut self, invocation: &'a syn::Macro) -> Result<Expr<'a>> {
        let value = self.evaluated_part(invocation)?;
        if self.in_library() || invocation.path.is_ident("matches") {
            return Ok(value);
        }
        let named =
            self.visible.iter().filter(|known| mentions(&invocation.tokens, &|name| *name == known.name));
        let named: Vec<_> = named.map(|known| known.local).collect();
        if named.is_empty() {
            return Ok(value);
        }
        self.uses.extend(&named);
        let (ty, named) = (value.ty.clone(), Stmt::Expr(self.node(Kind::Named(named), Ty::unit())));
        Ok(self.node(Kind::Block(vec![named], Some(Box::new(value))), ty))
    }

    fn evaluated_part(&mut self, invocation: &'a syn::Macro) -> Result<Expr<'a>> {
        let name = standard_name(invocation).map(text).unwrap_or_default();
        // A message and its arguments are not evaluated: a fault shows the macro's text instead.
        let leading = |count: usize| {
            self.program.arguments(invocation, |input| {
                let args = input.parse_terminated(crate::grouping::expr, Token![,])?;
                if args.len() < count {
                    return Err(Error::new_spanned(invocation, "this macro needs more arguments"));
                }
                args.iter().skip(count).try_for_each(refuse_leaving)?;
                // Before further arguments there stands a format string, and a macro there gives a literal.
                let message = args.iter().skip(count + usize::from(args.len() > count + 1));
                message.filter(|_| !name.starts_with("debug")).try_for_each(refuse_unknown_macros)?;
                Ok(args.into_iter().take(count).collect())
            })
        };
        let (fault, condition) = match name.as_str() {
            "assert" => {
                // Rust takes any type whose `!` gives a `bool`.
                let condition = self.infer(leading(1)?[0])?;
                self.unify(&Ty::BOOL, &condition.ty)?;
                (Fault::Assertion, condition)
            }
            "in_bounds" if self.in_library() => {
                (Fault::OutOfBounds, self.coerced(leading(1)?[0], &Ty::BOOL)?)
            }
            "assert_eq" | "assert_ne" => {
                let args = leading(2)?;
                let (left, right) = (self.infer(args[0])?, self.infer(args[1])?);
                // Both call `eq`, even where the type has an `ne` of its own.
                let equal =
                    self.operate(Binary { op: Op::Eq, swapped: false }, "PartialEq", false, left, right)?;
                (Fault::Assertion, if name == "assert_eq" { equal } else { self.unary(Op::Not, equal)? })
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                leading(0)?;
                return Ok(
                    self.never(Kind::Require(Fault::Assertion, Box::new(self.node(Kind::Int(0), Ty::BOOL))))
                );
            }
            // Kernels have release semantics in every build.
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                leading(0)?;
                if !macros_in(invocation.tokens.clone()).is_empty() {
                    self.note_hidden_exit();
                }
                return Ok(self.node(Kind::Block(Vec::new(), None), Ty::unit()));
            }
            "matches" => return self.matches(invocation),
            "print" | "println" | "eprint" | "eprintln" | "dbg" => {
                return Err(Error::new_spanned(
                    &invocation.path,
                    "kernels cannot print; write the value to an output, or check it with `assert!`",
                ));
            }
            "vec" => {
                return Err(Error::new_spanned(
                    &invocation.path,
                    "kernels cannot allocate; use an array of fixed size",
                ));
            }
            _ => {
                return Err(Error::new_spanned(
                    &invocation.path,
                    "kernels have the macros `assert!` and its kin, `panic!` and its kin, and `matches!`; write a function",
                ));
            }
        };
        Ok(self.node(Kind::Require(fault, Box::new(condition)), Ty::unit()))
    }

    fn matches(&mut self, invocation: &'a syn::Macro) -> Result<Expr<'a>> {
        let arguments = self.program.arguments(invocation, |input| Ok(vec![matches_arguments(input)?]))?;
        let syn::Expr::Let(test) = arguments[0] else { unreachable!("they are parsed as one") };
        let value = self.infer(&test.expr)?;
        let head = self.arm_head(&test.pat, &value.ty)?;
        let yes = self.arm(head, |checker| Ok(checker.node(Kind::Int(1), Ty::BOOL)))?;
        let no = Arm { pat: Pat::Wild, guard: None, value: self.node(Kind::Int(0), Ty::BOOL) };
        Ok(self.node(Kind::Match(Box::new(value), vec![yes, no]), Ty::BOOL))
    }
}

/// A message that could leave the function would keep Rust from panicking. A jump also gives its target a
/// type.
fn refuse_leaving(message: &syn::Expr) -> Result<()> {
    let refusal = super::syntax::exit(message).map(|exit| {
        Error::new_spanned(
            exit,
            "kernels never evaluate a message or a `debug_assert!`; put this in a `let` before it",
        )
    });
    refusal.map_or(Ok(()), Err)
}

/// Such a macro could hide what `refuse_leaving` looks for.
fn refuse_unknown_macros(message: &syn::Expr) -> Result<()> {
    let unknown = macro_paths(message.to_token_stream()).into_iter().find(|path| !is_known_macro(path));
    let refusal = "kernels cannot see what this macro does in a message; leave it out";
    unknown.map_or(Ok(()), |path| Err(Error::new(path[path.len() - 1].span(), refusal)))
}
