//! Code that shows which of its functions the library calls, how often and in what order.

use super::{INTEGERS, Local, Writer};

#[derive(Clone)]
pub(super) struct Wrapper {
    name: String,
    /// The type of its field.
    ty: &'static str,
    /// With an `ne` of its own it cannot be compared as a part of something.
    has_ne: bool,
}

impl Writer {
    /// A struct whose impls are unrelated to each other, and to what would be derived.
    pub(super) fn wrapper(&mut self, name: String) -> String {
        let ty = self.one(&INTEGERS);
        self.locals = vec![Local::fixed("self.0", ty)];
        let cloned = self.value(ty, 1);
        self.locals.push(Local::fixed("other.0", ty));
        let method = |writer: &mut Self, name: &str| {
            format!("fn {name}(&self, other: &Self) -> bool {{ {} }}\n", writer.condition(0))
        };
        let (eq, ne) =
            (method(self, "eq"), if self.random.bool() { method(self, "ne") } else { String::new() });
        let [partial, total] = [(); 2].map(|()| format!("{}.cmp(&{})", self.leaf(ty), self.leaf(ty)));
        self.wrapper = Some(Wrapper { name: name.clone(), ty, has_ne: !ne.is_empty() });
        format!(
            "pub struct {name}({ty});\n\
             impl Clone for {name} {{ fn clone(&self) -> Self {{ Self({cloned}) }} }}\n\
             impl PartialEq for {name} {{\n{eq}{ne}}}\n\
             impl Eq for {name} {{}}\n\
             impl PartialOrd for {name} {{\n\
             fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {{ Some({partial}) }}\n}}\n\
             impl Ord for {name} {{ fn cmp(&self, other: &Self) -> core::cmp::Ordering {{ {total} }} }}\n"
        )
    }

    /// A statement that declares what it has seen.
    pub(super) fn effect(&mut self) -> String {
        let seen = self.name();
        let text = if self.random.bool() { self.calls_impls(&seen) } else { self.calls_closures(&seen) };
        self.locals.push(Local::fixed(&seen, "u32"));
        text
    }

    fn calls_impls(&mut self, seen: &str) -> String {
        let Wrapper { name, ty, has_ne } = self.wrapper.clone().expect("it is written before the kernel");
        let [a, b, c] = [(); 3].map(|()| format!("{name}({})", self.leaf(ty)));
        let equality = self.one(&["==", "!="]);
        let extreme = self.one(&["min", "max"]);
        let mut values = vec![
            format!("{a}.clone().0"),
            format!("[{a}, {b}].clone()[1].0"),
            format!("Some(({a}, 1)).clone().unwrap().0.0"),
            format!("{a} {equality} {b}"),
            format!("&{a} {equality} &{b}"),
            format!("[{a}, {b}].contains(&{c})"),
            format!("[{a}, {b}, {c}].iter().{extreme}().unwrap().0"),
        ];
        if !has_ne {
            values.push(format!("[{a}, {b}] {equality} [{c}, {a}]"));
            values.push(format!("Some(({a}, {b})) {equality} Some(({c}, {a}))"));
        }
        let value = self.one(&values);
        format!("let {seen} = ({value}) as u32;\n")
    }

    fn calls_closures(&mut self, seen: &str) -> String {
        let mut logs = Vec::new();
        // Each closure has a log of its own, since two cannot borrow one.
        let mut logging = |writer: &mut Self, params: &str, value: &str| {
            let log = logs.push_mut(writer.name());
            format!("|{params}| {{ {log} = {log} * 7 + x as u32 + 1; {value} }}")
        };
        let count = |writer: &mut Self| format!("({} & 3) as usize", writer.leaf("u8"));
        let mut chain = format!("(0..{} & 7).map({})", self.leaf("i32"), logging(self, "x", "x * 3"));
        // Passing over items is refused after a `rev` or a `chain` of a `take` that may be empty.
        let (mut has_take, mut can_pass) = (false, true);
        match self.random.u8(..5) {
            0 => {
                chain += &format!(".take({}).rev()", count(self));
                can_pass = false;
            }
            1 => chain += ".rev()",
            _ => {}
        }
        for _ in 0..self.random.usize(..4) {
            chain += &match self.random.u8(..8) {
                0 => {
                    has_take = true;
                    format!(".take({})", count(self))
                }
                1 if can_pass => {
                    format!(".filter({}).skip({})", logging(self, "&x", "x & 2 == 0"), count(self))
                }
                2 => format!(".take_while({})", logging(self, "&x", "x != 9")),
                3 => format!(".skip_while({})", logging(self, "&x", "x & 4 == 0")),
                4 => format!(".map_while({}).fuse()", logging(self, "x", "(x % 7 != 6).then_some(x + 1)")),
                5 => {
                    can_pass &= !has_take;
                    ".chain(1..3)".to_owned()
                }
                6 if can_pass => format!(".step_by({} + 1)", count(self)),
                _ => format!(".map({})", logging(self, "x", "x ^ 5")),
            };
        }
        chain += &match self.random.u8(..7) {
            0 => ".count()".to_owned(),
            1 => ".last().unwrap_or(1)".to_owned(),
            2 if can_pass => format!(".nth({}).unwrap_or(1)", count(self)),
            3 => format!(".any({})", logging(self, "x", "x > 7")),
            4 => format!(".position({}).unwrap_or(9)", logging(self, "x", "x & 1 == 1")),
            5 => format!(".min_by_key({}).unwrap_or(1)", logging(self, "&x", "x % 4")),
            _ => ".fold(0, |sum, x| sum * 5 + x)".to_owned(),
        };
        let declared: String = logs.iter().map(|log| format!("let mut {log} = 0u32;\n")).collect();
        let digest: String = logs.iter().map(|log| format!(" * 31 + {log}")).collect();
        format!("{declared}let {seen} = {chain} as u32;\nlet {seen} = {seen}{digest};\n")
    }
}
