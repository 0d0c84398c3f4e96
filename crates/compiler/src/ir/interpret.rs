//! Runs the code of a constant while compiling.

use super::{Atom, Const, Function, Label, Rhs, Source, Stmt};

/// The most statements that one constant may run.
const MAX_STEPS: usize = 5_000_000;

/// The last value of each temporary, or why the code cannot finish.
pub fn interpret(function: &Function) -> Result<Vec<Option<Const>>, String> {
    let mut machine = Machine {
        function,
        temps: vec![None; function.temps.len()],
        slots: vec![Vec::new(); function.slots.len()],
        steps: 0,
    };
    machine.run(&function.body)?;
    Ok(machine.temps)
}

struct Machine<'a> {
    function: &'a Function,
    temps: Vec<Option<Const>>,
    slots: Vec<Vec<Const>>,
    steps: usize,
}

impl Machine<'_> {
    fn value(&self, atom: Atom) -> Const {
        match atom {
            Atom::Const(value) => value,
            Atom::Temp(temp) => self.temps[temp.0].expect("a temporary is defined before its uses"),
        }
    }

    fn compute(&self, rhs: &Rhs) -> Option<Const> {
        let index = |atom: Atom| self.value(atom).bits as usize;
        match rhs {
            Rhs::Op(op, args) => {
                Const::apply(*op, &args.iter().map(|&arg| self.value(arg)).collect::<Vec<_>>())
            }
            Rhs::Get(slot, at) => Some(self.slots[slot.0][index(*at)]),
            Rhs::Load(access) => match &self.function.memories[access.memory.0].source {
                Source::Table(values) => Some(values[index(access.index)]),
                _ => None,
            },
            _ => None,
        }
    }

    /// Gives the label of a `Break` that is still under way.
    fn run(&mut self, stmts: &[Stmt]) -> Result<Option<Label>, String> {
        self.steps += stmts.len() + 1;
        if self.steps > MAX_STEPS {
            return Err(format!("it takes more than {MAX_STEPS} steps; pass the values in a tensor"));
        }
        for stmt in stmts {
            let leaving = match *stmt {
                Stmt::Let(temp, ref rhs) => {
                    self.temps[temp.0] =
                        Some(self.compute(rhs).ok_or("it depends on what only a launch knows")?);
                    None
                }
                Stmt::Declare(slot) => {
                    let variable = &self.function.slots[slot.0];
                    self.slots[slot.0] = vec![Const::int(variable.ty, 0); variable.len];
                    None
                }
                Stmt::Set(slot, at, value) => {
                    let at = self.value(at).bits as usize;
                    self.slots[slot.0][at] = self.value(value);
                    None
                }
                Stmt::Check(condition, site) if self.value(condition).bits == 0 => {
                    return Err(format!("`{}` fails", self.function.sites[site].code));
                }
                Stmt::If(condition, ref then, ref otherwise) => {
                    self.run(if self.value(condition).bits == 1 { then } else { otherwise })?
                }
                Stmt::Block(label, ref body) => self.run(body)?.filter(|&target| target != label),
                Stmt::Loop(ref body) => loop {
                    if let Some(target) = self.run(body)? {
                        break Some(target);
                    }
                },
                Stmt::Break(label) => Some(label),
                Stmt::Check(..) | Stmt::Store(..) | Stmt::Hole(_) => None,
            };
            if leaving.is_some() {
                return Ok(leaving);
            }
        }
        Ok(None)
    }
}
