//! Writes random, well-typed kernels. All have the parameters of `runner/src/lib.rs`.

use fastrand::Rng;

mod effects;

const INTEGERS: [&str; 9] = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "usize"];
const FLOATS: [&str; 2] = ["f32", "f64"];
const PARAMS: &str = "at: Index<2>, own: &mut [i32; 3], byte: &mut u8, small: &i8, pair: &[i16; 2], word: &u32, \
    long: &i64, point: &[f32; 3], real: &f64, bytes: &[u8], longs: &[u64], grid: Grid<f32, 2>, n: i32, scale: f32";
/// The values that the parameters give.
const INPUTS: [(&str, &str); 19] = [
    ("at[0]", "usize"),
    ("at[1]", "usize"),
    ("at.flat()", "usize"),
    ("bytes.len()", "usize"),
    ("grid.dim(1)", "usize"),
    ("own[0]", "i32"),
    ("own[2]", "i32"),
    ("n", "i32"),
    ("(*byte)", "u8"),
    ("(*small)", "i8"),
    ("pair[0]", "i16"),
    ("pair[1]", "i16"),
    ("(*word)", "u32"),
    ("(*long)", "i64"),
    ("point[0]", "f32"),
    ("point[1]", "f32"),
    ("point[2]", "f32"),
    ("scale", "f32"),
    ("(*real)", "f64"),
];

#[derive(Clone)]
struct Local {
    name: String,
    ty: &'static str,
    mutable: bool,
    /// The length, if it is an array.
    len: Option<usize>,
}

/// The mutable locals that are not numbers.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `[bool; 9]`
    Flags,
    /// `Option<&u64>`
    Link,
}

struct Writer {
    random: Rng,
    locals: Vec<Local>,
    /// Those of the kernel's outermost block.
    others: Vec<(Form, String)>,
    labels: Vec<String>,
    names: usize,
    /// Whether operations that can fault may go unguarded.
    reckless: bool,
    /// The name and the type of a function `(T, &mut T) -> T`, once it is written.
    helper: Option<(String, &'static str)>,
    /// A struct with hand-written impls, once it is written.
    wrapper: Option<effects::Wrapper>,
    returns: &'static str,
}

/// The kernel `k{seed}`, with a helper function and a struct.
pub fn kernel(seed: u64) -> String {
    let mut random = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let reckless = random.u8(..5) == 0;
    let mut writer = Writer {
        random,
        locals: Vec::new(),
        others: Vec::new(),
        labels: Vec::new(),
        names: 0,
        reckless,
        helper: None,
        wrapper: None,
        returns: "",
    };
    let (ty, name) = (writer.number(), format!("h{seed}"));
    writer.locals = vec![Local::fixed("a", ty), Local { mutable: true, ..Local::fixed("(*b)", ty) }];
    writer.returns = ty;
    let helper = format!(
        "{}fn {name}(a: {ty}, b: &mut {ty}) -> {ty} {{\n{}{}\n}}\n",
        if seed.is_multiple_of(3) { "#[cold]\n" } else { "" },
        writer.statement(1),
        writer.value(ty, 1)
    );
    let wrapper = writer.wrapper(format!("W{seed}"));
    writer.helper = Some((name, ty));
    writer.returns = "u64";
    writer.locals = INPUTS.iter().map(|&(name, ty)| Local::fixed(name, ty)).collect();
    writer.locals.extend(
        [("own[1]", "i32"), ("(*byte)", "u8")]
            .map(|(name, ty)| Local { mutable: true, ..Local::fixed(name, ty) }),
    );
    let mut body: String = (0..2).map(|_| writer.declaration()).collect();
    body.extend([Form::Flags, Form::Link].map(|form| writer.other_declaration(form)));
    body.extend((0..writer.random.usize(1..4)).map(|_| writer.statement(2)));
    body += &writer.effect();
    let kept = writer.locals[INPUTS.len() + 2..].to_vec();
    let digest = kept.iter().fold("0u64".to_owned(), |digest, local| {
        let value = local
            .len
            .map_or(local.name.clone(), |len| format!("{}[{}]", local.name, writer.random.usize(..len)));
        format!("({digest}).rotate_left(19) ^ {}", bits(&value, local.ty))
    });
    let digest = writer.others.clone().into_iter().fold(digest, |digest, (form, name)| match form {
        Form::Flags => format!("({digest}) ^ {name}[{}] as u64", writer.random.usize(..9)),
        Form::Link => format!("({digest}) ^ {name}.map_or(2, |found| *found)"),
    });
    format!("{helper}{wrapper}#[kernel]\npub fn k{seed}({PARAMS}) -> u64 {{\n{body}{digest}\n}}\n")
}

/// The value as a `u64`. Any NaN equals any NaN.
fn bits(value: &str, ty: &str) -> String {
    if FLOATS.contains(&ty) {
        format!("(if {value}.is_nan() {{ 1 }} else {{ {value}.to_bits() as u64 }})")
    } else {
        format!("({value} as u64)")
    }
}

impl Local {
    fn fixed(name: &str, ty: &'static str) -> Self {
        Self { name: name.to_owned(), ty, mutable: false, len: None }
    }
}

impl Writer {
    fn one<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn number(&mut self) -> &'static str {
        if self.random.u8(..3) == 0 { self.one(&["f32", "f32", "f64"]) } else { self.one(&INTEGERS) }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn in_kernel(&self) -> bool {
        self.helper.is_some()
    }

    fn local(&mut self, wanted: impl Fn(&Local) -> bool) -> Option<Local> {
        let fitting: Vec<_> = self.locals.iter().filter(|local| wanted(local)).cloned().collect();
        // The latest are the likeliest, so that values build on each other.
        let last = fitting.len().checked_sub(1)?;
        Some(fitting[self.random.usize(..=last).max(self.random.usize(..=last))].clone())
    }

    fn local_of(&self, form: Form) -> Option<String> {
        self.others.iter().find(|other| other.0 == form).map(|other| other.1.clone())
    }

    fn place(&mut self, local: &Local) -> String {
        match local.len {
            None => local.name.clone(),
            Some(len) if self.random.u8(..3) == 0 => format!("{}[{}]", local.name, self.random.usize(..len)),
            Some(len) => format!("{}[{}]", local.name, self.index(&len.to_string())),
        }
    }

    fn index(&mut self, len: &str) -> String {
        let index = self.loose_index();
        match self.random.u8(..4) {
            0 if self.reckless => index,
            0 | 1 => format!("{index} % {len}"),
            _ => format!("{index}.min({len} - 1)"),
        }
    }

    /// An index that is often in bounds, in the forms that the compiler narrows or turns into rows.
    fn loose_index(&mut self) -> String {
        let (step, ty) = (self.random.i32(-3..4), self.number());
        match self.random.u8(..7) {
            0 if self.in_kernel() => format!("at[1].wrapping_add_signed({step})"),
            1 if self.in_kernel() => format!("((at[1] as i32 + {}) as usize)", self.leaf("i32")),
            2 if self.in_kernel() => {
                format!("(at[{}] {} {})", self.random.u8(..2), self.one(&["+", "-", "*"]), self.leaf("usize"))
            }
            3 => format!("({} as usize + {})", self.leaf(ty), step.abs()),
            _ => format!("({} as usize)", self.leaf(ty)),
        }
    }

    fn literal(&mut self, ty: &str) -> String {
        match self.random.u8(..8) {
            0 => format!("{ty}::{}", self.one(&["MIN", "MAX"])),
            _ if FLOATS.contains(&ty) => format!(
                "({}{ty})",
                self.one(&[
                    "0.0", "-0.0", "0.5", "1.0", "-1.5", "0.1", "3.0", "255.5", "1e9", "-3e9", "1e-40"
                ])
            ),
            1 if ty.starts_with('i') => format!("(-{}{ty})", self.random.u8(1..9)),
            _ => format!("{}{ty}", self.one(&[0, 1, 2, 3, 4, 7, 8, 10, 31, 64, 100, 127])),
        }
    }

    fn leaf(&mut self, ty: &'static str) -> String {
        match (self.random.u8(..8), self.local(|local| local.ty == ty && local.len.is_none())) {
            (0, _) => self.literal(ty),
            (3.., Some(local)) => local.name,
            _ => format!(
                "({} as {ty})",
                self.local(|local| local.len.is_none()).expect("there are parameters").name
            ),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let (ty, inner) = (self.number(), depth.saturating_sub(1));
        match self.random.u8(..9) {
            8 if let Some(flags) = self.local_of(Form::Flags) => format!("{flags}[{}]", self.index("9")),
            0 | 1 if depth > 0 => format!(
                "({} {} {})",
                self.condition(inner),
                self.one(&["&&", "||", "&", "|", "^", "=="]),
                self.condition(inner)
            ),
            2 if depth > 0 => format!("(!{})", self.condition(inner)),
            3 if FLOATS.contains(&ty) => {
                format!("{}.{}()", self.value(ty, inner), self.one(&["is_nan", "is_finite", "is_normal"]))
            }
            3 | 4 if !FLOATS.contains(&ty) => {
                format!("({} & {} == 0)", self.value(ty, inner), self.random.u8(1..8))
            }
            _ => format!(
                "({} {} {})",
                self.value(ty, inner),
                self.one(&["<", "<=", ">", ">=", "<", ">", "==", "!="]),
                self.leaf(ty)
            ),
        }
    }

    fn value(&mut self, ty: &'static str, depth: usize) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.random.u8(..20) {
            0 | 1 => {
                let from = self.number();
                format!("({} as {ty})", self.value(from, inner))
            }
            2 => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.condition(inner),
                self.value(ty, inner),
                self.leaf(ty)
            ),
            3 => format!(
                "(match {} {{ 0 | 5 => {}, 1..=60 if {} => {}, m @ 200.. => m as {ty}, _ => {} }})",
                self.leaf("u8"),
                self.leaf(ty),
                self.condition(0),
                self.value(ty, inner),
                self.leaf(ty)
            ),
            4 => format!("({} as u8 as {ty})", self.condition(inner)),
            5 | 6 if let Some(array) = self.local(|local| local.len.is_some()) => {
                format!("({} as {ty})", self.place(&array))
            }
            9 if let Some(link) = self.local_of(Form::Link) => {
                format!("({link}.copied().unwrap_or(3) as {ty})")
            }
            7 | 8 if self.in_kernel() => format!("({} as {ty})", self.read()),
            _ if FLOATS.contains(&ty) => self.float(ty, inner),
            _ => self.integer(ty, inner),
        }
    }

    fn read(&mut self) -> String {
        let slice = self.one(&["bytes", "longs"]);
        match self.random.u8(..4) {
            0 => format!("{slice}[{}]", self.index(&format!("{slice}.len()"))),
            1 => format!("{slice}.get({}).map_or(7, |found| *found)", self.loose_index()),
            2 => format!("grid[[{}, {}]]", self.index("grid.dim(0)"), self.index("grid.dim(1)")),
            _ => format!(
                "grid.get([{}, {}]).copied().unwrap_or(2.5)",
                self.one(&["at[0]", "1", "(*word as usize)"]),
                self.loose_index()
            ),
        }
    }

    fn float(&mut self, ty: &'static str, depth: usize) -> String {
        let (a, b) = (self.value(ty, depth), self.value(ty, depth / 2));
        match self.random.u8(..32) {
            0..5 => format!(
                "{a}.{}()",
                self.one(&[
                    "abs",
                    "floor",
                    "ceil",
                    "round",
                    "trunc",
                    "fract",
                    "sqrt",
                    "recip",
                    "signum",
                    "round_ties_even"
                ])
            ),
            // Rust leaves open which zero these give.
            5..8 => format!("({a}.{}({b}) + 0.0)", self.one(&["min", "max"])),
            8 => format!("{a}.mul_add({b}, {})", self.leaf(ty)),
            9 => format!("{a}.clamp(-2.0, 100.5)"),
            10 => format!("(-{a})"),
            11 if self.random.bool() => format!("({a} % {b})"),
            12 if self.random.bool() => format!(
                "Float::{}({a})",
                self.one(&["exp", "ln", "sin", "atan", "tanh", "cbrt", "log2", "acos"])
            ),
            _ => format!("({a} {} {b})", self.one(&["+", "-", "*", "/", "+", "*"])),
        }
    }

    fn integer(&mut self, ty: &'static str, depth: usize) -> String {
        let (a, b) = (self.value(ty, depth), self.value(ty, depth / 2));
        match self.random.u8(..20) {
            0 if self.reckless => format!("({a} {} {b})", self.one(&["/", "%"])),
            0 => format!(
                "{a}.{}({b}).unwrap_or(9)",
                self.one(&["checked_div", "checked_rem", "checked_add", "checked_mul"])
            ),
            1 => format!("({a} {} {})", self.one(&["/", "%"]), self.one(&[2, 3, 7, 8, 10, 127])),
            2 => format!("{a}.{}({b} & 62 | 1)", self.one(&["div_euclid", "rem_euclid", "wrapping_div"])),
            3 | 4 => format!("({a} {} {})", self.one(&["<<", ">>"]), self.leaf("u32")),
            5 | 6 => format!(
                "{a}.{}({b})",
                self.one(&["min", "max", "min", "saturating_add", "saturating_sub", "saturating_mul"])
            ),
            7 => format!(
                "({a}.{}() as {ty})",
                self.one(&["count_ones", "leading_zeros", "trailing_zeros", "swap_bytes", "wrapping_neg"])
            ),
            8 => format!("(!{a})"),
            10 => {
                let from = self.one(&INTEGERS);
                format!("{ty}::try_from({}).unwrap_or({a})", self.leaf(from))
            }
            9 => format!("{a}.rotate_left({})", self.leaf("u32")),
            _ => format!("({a} {} {b})", self.one(&["+", "-", "*", "&", "|", "^", "+", "-"])),
        }
    }

    fn declaration(&mut self) -> String {
        let (name, ty) = (self.name(), self.number());
        let len = (self.random.u8(..6) == 0).then(|| self.one(&[2, 5, 11]));
        let value = len.map_or(self.value(ty, 2), |len| format!("[{}; {len}]", self.leaf(ty)));
        self.locals.push(Local { name: name.clone(), ty, mutable: true, len });
        format!("let mut {name} = {value};\n")
    }

    /// One kernel in four has each form.
    fn other_declaration(&mut self, form: Form) -> String {
        if self.random.u8(..4) != 0 {
            return String::new();
        }
        let value = match form {
            Form::Flags => format!("[{}; 9]", self.condition(0)),
            Form::Link => self.link(),
        };
        let name = self.name();
        format!("let mut {} = {value};\n", self.others.push_mut((form, name)).1)
    }

    /// The reference in a `None` leads far outside the buffer.
    fn link(&mut self) -> String {
        let found = format!("longs.get({})", self.loose_index());
        match (self.random.u8(..4), self.local_of(Form::Link)) {
            (0, Some(old)) => format!("{found}.or({old})"),
            (1, Some(old)) => format!("{old}.and_then(|to| longs.get(*to as usize))"),
            (2, _) => format!("if {} {{ Some(&5) }} else {{ {found} }}", self.condition(0)),
            _ => found,
        }
    }

    fn assignment(&mut self) -> String {
        match self.random.u8(..4) {
            0 if let Some(flags) = self.local_of(Form::Flags) => {
                return format!("{flags}[{}] ^= {};\n", self.index("9"), self.condition(0));
            }
            1 if let Some(link) = self.local_of(Form::Link) => return format!("{link} = {};\n", self.link()),
            _ => {}
        }
        let local = self.local(|local| local.mutable).expect("there is a mutable parameter");
        format!(
            "{} {} {};\n",
            self.place(&local),
            self.one(&["=", "+=", "+=", "-=", "*="]),
            self.value(local.ty, 1)
        )
    }

    fn block(&mut self, depth: usize, bound: Option<Local>) -> String {
        let known = self.locals.len();
        self.locals.extend(bound);
        let mut body: String = (0..self.random.usize(..2)).map(|_| self.statement(depth)).collect();
        body += &self.assignment();
        body.extend((self.random.u8(..3) == 0).then(|| self.statement(depth)));
        self.locals.truncate(known);
        body
    }

    fn repetition(&mut self, depth: usize) -> String {
        let (label, name) = (format!("'{}", self.name()), self.name());
        let (rounds, limit) = (self.leaf("i32"), self.random.u8(2..4));
        let head = match self.random.u8(..6) {
            5 => format!(
                "{label}: for {name} in {{ let rounds = {rounds}; {} }} {{",
                self.one(&[
                    "(0..rounds & 3).flat_map(|row| row..3)",
                    "(0i32..).take_while(move |x| x * x < rounds & 31)",
                    "(-2..5).filter(move |x| x & 1 != rounds & 3).skip(1).take(3)",
                ])
            ),
            0 => format!("{label}: for {name} in 0..{limit}i32 {{"),
            1 => format!(
                "{label}: for {name} in {} {{",
                self.one(&[
                    format!("-1..{rounds} % 6"),
                    format!("({rounds} % 4..=4).rev()"),
                    format!("(0..{rounds} & 15).step_by(3)")
                ])
            ),
            2 => format!("let mut {name} = {rounds} & 7;\n{label}: while {name} > 0 {{\n{name} -= 1;"),
            3 => format!(
                "let mut {name} = 0i32;\n{label}: while {name} < 6 && {} {{\n{name} += 1;",
                self.condition(0)
            ),
            _ => format!(
                "let mut {name} = 0i32;\n{label}: loop {{\n{name} += 2;\nif {name} > ({rounds} & 7) {{ break; }}"
            ),
        };
        self.labels.push(label);
        let body = self.block(depth, Some(Local::fixed(&name, "i32")));
        self.labels.pop();
        // A counter that outlives its loop can be read afterwards.
        self.locals.extend(head.starts_with("let").then(|| Local::fixed(&name, "i32")));
        format!("{head}\n{body}}}\n")
    }

    fn statement(&mut self, depth: usize) -> String {
        match (self.random.u8(..16), depth.checked_sub(1)) {
            (0..3, Some(depth)) => format!("if {} {{\n{}}}\n", self.condition(1), self.block(depth, None)),
            (3, Some(depth)) => format!(
                "if {} {{\n{}}} else {{\n{}}}\n",
                self.condition(1),
                self.block(depth, None),
                self.block(depth, None)
            ),
            (4..9, Some(depth)) => self.repetition(depth),
            (..10, _) if !self.labels.is_empty() => {
                let label = self.one(&self.labels.clone());
                format!("if {} {{ {} {label}; }}\n", self.condition(0), self.one(&["break", "continue"]))
            }
            (10, _) => format!(
                "if {} && {} {{ return {}; }}\n",
                self.condition(0),
                self.condition(0),
                self.leaf(self.returns)
            ),
            (11, _) if self.reckless => format!("assert!({} || {});\n", self.condition(0), self.condition(0)),
            (11 | 12, _) if let Some((helper, ty)) = self.helper.clone() => {
                let (state, result, first) = (self.name(), self.name(), self.leaf(ty));
                let call = format!(
                    "let mut {state} = {first};\nlet {result} = {helper}({}, &mut {state});\n",
                    self.leaf(ty)
                );
                self.locals.extend([Local::fixed(&state, ty), Local::fixed(&result, ty)]);
                call
            }
            (13, _) => self.declaration(),
            (14, _) if self.in_kernel() => self.effect(),
            _ => self.assignment(),
        }
    }
}
