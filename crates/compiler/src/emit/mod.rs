//! Prints the IR as Rust, ISPC or CUDA C.
//!
//! The walk over statements, the names and the layout of the text are shared. A [`Dialect`] says how
//! each piece is spelt, and the two C-like ones share most of that too.

mod c;
pub mod cuda;
pub mod ispc;
mod lanes;
pub mod rust;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use crate::ir::{self, Access, Atom, Const, Function, Memory, Rhs, Slot, Stmt, Temp, Variable};

/// An expression that is used once is printed at its use, if it is no longer than this.
const INLINE_LENGTH: usize = 56;

/// How one language spells each piece. Operands come ready to be used inside an expression.
trait Dialect {
    /// Whether each vector gets a name, since an operand may be evaluated once for each lane.
    const NAMES_VECTORS: bool = false;
    /// The statement that tells the optimiser that what follows seldom runs.
    const COLD: Option<&str> = None;

    fn constant(&self, value: Const) -> String;
    /// `place` is the name of the slot or the memory, if `rhs` has one.
    fn expression(
        &self,
        function: &Function,
        result: &Variable,
        rhs: &Rhs,
        place: &str,
        operands: &[String],
    ) -> String;
    fn define(&self, variable: &Variable, name: &str, value: &str) -> String;
    fn declare(&self, variable: &Variable, name: &str) -> String;
    /// An element of an array slot.
    fn element(&self, slot: &Variable, name: &str, index: &str, index_varies: bool) -> String;
    /// Sets a slot, given the index and the value, if a plain assignment will not do.
    fn assign(&self, _: &Function, _: &Variable, _name: &str, _: [Atom; 2], _: &[String]) -> Option<String> {
        None
    }
    /// The operands are those of the access, and then the value.
    fn store(
        &self,
        function: &Function,
        access: &Access,
        memory: &str,
        atoms: &[Atom],
        operands: &[String],
    ) -> String;
    fn check(&self, condition: &str, varies: bool, site: usize) -> String;
    fn open_if(&self, condition: &str) -> String;
    fn open_loop(&self, function: &Function, body: &[Stmt]) -> &'static str;
    /// What comes before and after the statements of a block.
    fn block(&self, label: &str) -> [String; 2];
    fn leave(&self, label: &str) -> String;
}

struct Printer<'f, D> {
    function: &'f Function,
    dialect: D,
    text: String,
    indent: usize,
    uses: HashMap<Temp, usize>,
    temps: HashMap<Temp, String>,
    slots: HashMap<Slot, String>,
    labels: HashMap<ir::Label, String>,
    /// Numbers the names, so that they are distinct and none is a keyword.
    names: usize,
}

/// The name as an ASCII identifier.
fn plain(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
    Some(letters.trim_start_matches(|c: char| !c.is_ascii_alphabetic()))
        .filter(|name| !name.is_empty())
        .unwrap_or("v")
        .to_owned()
}

fn memory_name(function: &Function, memory: Memory) -> String {
    format!("{}_m{}", plain(&function.memories[memory.0].name), memory.0)
}

/// The memories that the code touches.
fn memories(function: &Function) -> BTreeSet<Memory> {
    let mut used = BTreeSet::new();
    for stmts in [&function.prologue, &function.body] {
        ir::walk(stmts, &mut |stmt| used.extend(stmt.access().map(|access| access.memory)));
    }
    used
}

/// The expression, in parentheses unless it is a name or a call.
fn grouped(expression: String) -> String {
    let mut depth = 0;
    let is_loose = expression.char_indices().any(|(i, c)| {
        let at_top = depth == 0;
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        at_top && (c == ' ' || (i == 0 && !c.is_ascii_alphanumeric()))
    });
    if is_loose { format!("({expression})") } else { expression }
}

impl<'f, D: Dialect> Printer<'f, D> {
    fn new(function: &'f Function, dialect: D) -> Self {
        let mut uses = HashMap::new();
        // What the prologue computes stays there, so a use in the body counts as many.
        for (stmts, defined_here) in [(&function.prologue, false), (&function.body, true)] {
            ir::walk(stmts, &mut |stmt| {
                if let (Stmt::Let(temp, _), false) = (stmt, defined_here) {
                    *uses.entry(*temp).or_default() += 1;
                }
                for atom in stmt.operands() {
                    if let Atom::Temp(temp) = atom {
                        *uses.entry(temp).or_default() += 1;
                    }
                }
            });
        }
        Self {
            function,
            dialect,
            text: String::new(),
            indent: 0,
            uses,
            temps: HashMap::new(),
            slots: HashMap::new(),
            labels: HashMap::new(),
            names: 0,
        }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        for line in line.as_ref().lines() {
            self.indent -= usize::from(line.starts_with('}'));
            writeln!(self.text, "{:1$}{line}", "", 4 * self.indent).expect("a String takes any text");
            self.indent += usize::from(line.ends_with('{'));
        }
    }

    fn name(&mut self, name: Option<&str>) -> String {
        self.names += 1;
        name.map_or(format!("t{}", self.names), |name| format!("{}_{}", plain(name), self.names))
    }

    fn atom(&self, atom: Atom) -> String {
        match atom {
            Atom::Const(value) => self.dialect.constant(value),
            Atom::Temp(temp) => self.temps[&temp].clone(),
        }
    }

    fn slot(&self, slot: Slot, index: Atom) -> String {
        match self.function.slots[slot.0].len {
            1 => self.slots[&slot].clone(),
            _ => self.dialect.element(
                &self.function.slots[slot.0],
                &self.slots[&slot],
                &self.atom(index),
                self.function.is_varying(index),
            ),
        }
    }

    fn statements(&mut self, stmts: &[Stmt]) {
        let (usual, cold) = stmts.split_at(self.function.usual_len(stmts));
        usual.iter().for_each(|stmt| self.statement(stmt));
        if let Some(hint) = D::COLD.filter(|_| !cold.is_empty()) {
            self.line(hint);
        }
        cold.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        let (function, operands) =
            (self.function, stmt.operands().into_iter().map(|atom| self.atom(atom)).collect::<Vec<_>>());
        match *stmt {
            Stmt::Let(temp, ref rhs) => {
                let variable = &function.temps[temp.0];
                let value = match *rhs {
                    Rhs::Get(slot, index) => self.slot(slot, index),
                    Rhs::Load(access) | Rhs::Atomic(_, access, _) => self.dialect.expression(
                        function,
                        variable,
                        rhs,
                        &memory_name(function, access.memory),
                        &operands,
                    ),
                    _ => self.dialect.expression(function, variable, rhs, "", &operands),
                };
                let is_simple = matches!(rhs, Rhs::Op(..))
                    && !(variable.varying && D::NAMES_VECTORS)
                    && variable.name.is_none()
                    && value.len() <= INLINE_LENGTH;
                if is_simple && self.uses.get(&temp) == Some(&1) {
                    self.temps.insert(temp, grouped(value));
                } else {
                    let read = if let Rhs::Get(slot, _) = rhs {
                        function.slots[slot.0].name.as_deref()
                    } else {
                        None
                    };
                    let name = self.name(variable.name.as_deref().or(read));
                    self.line(self.dialect.define(variable, &name, &value));
                    self.temps.insert(temp, name);
                }
            }
            Stmt::Declare(slot) => {
                let name = self.name(function.slots[slot.0].name.as_deref());
                self.line(self.dialect.declare(&function.slots[slot.0], &name));
                self.slots.insert(slot, name);
            }
            Stmt::Set(slot, index, value) => {
                let special = self.dialect.assign(
                    function,
                    &function.slots[slot.0],
                    &self.slots[&slot],
                    [index, value],
                    &operands,
                );
                self.line(
                    special.unwrap_or_else(|| format!("{} = {};", self.slot(slot, index), operands[1])),
                );
            }
            Stmt::Store(ref access, _) => self.line(self.dialect.store(
                function,
                access,
                &memory_name(function, access.memory),
                &stmt.operands(),
                &operands,
            )),
            Stmt::Check(condition, site) => {
                self.line(self.dialect.check(&operands[0], function.is_varying(condition), site))
            }
            Stmt::If(_, ref then, ref otherwise) => {
                self.line(self.dialect.open_if(&operands[0]));
                self.statements(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.statements(otherwise);
                }
                self.line("}");
            }
            Stmt::Block(label, ref body) => {
                let name = self.name(Some("end"));
                let [open, close] = self.dialect.block(&name);
                self.labels.insert(label, name);
                self.line(open);
                self.statements(body);
                self.line(close);
            }
            Stmt::Loop(ref body) => {
                self.line(self.dialect.open_loop(function, body));
                self.statements(body);
                self.line("}");
            }
            Stmt::Break(label) => self.line(self.dialect.leave(&self.labels[&label])),
            Stmt::Hole(_) => unreachable!("lowering fills every hole"),
        }
    }
}

/// The operator that Rust and C both have for an operation.
fn symbol(op: ir::Op) -> Option<&'static str> {
    use ir::Op::*;
    let symbols =
        [(Add, "+"), (Sub, "-"), (Mul, "*"), (Div, "/"), (Rem, "%"), (And, "&"), (Or, "|"), (Xor, "^")];
    let more = [(Shl, "<<"), (Shr, ">>"), (Eq, "=="), (Ne, "!="), (Lt, "<"), (Le, "<=")];
    symbols.into_iter().chain(more).find(|&(known, _)| known == op).map(|(_, symbol)| symbol)
}
