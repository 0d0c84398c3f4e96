//! Wraps a kernel's body for the layouts of one launch.
//!
//! The result is a struct `pl::Kernel`, which is both the parameter block and the code that runs
//! one item. A consumer's source, under `kernels/`, is written against it.

use std::fmt::Write;
use std::hash::{Hash, Hasher};

use crate::Shape;
use crate::element::{ScalarType, Type};
use crate::kernel::{CudaBody, Def, Param, ParamKind};

/// The most buffers in a launch: one for each parameter, and the output.
pub(super) const MAX_OPERANDS: usize = 33;

/// All that the wrapped source depends on.
#[derive(Clone, Copy)]
pub(super) struct Variant {
    pub def: &'static Def,
    pub returns: Option<&'static Type>,
    /// Whether the block ends with a buffer for the results.
    pub stores: bool,
    /// Whether items need 64-bit indices.
    pub long: bool,
    /// The extent's rank if the kernel asks for coordinates, else 1.
    pub index_rank: u8,
    /// For each own-element operand the rank of its merged layout, or 0 if it is dense.
    pub ranks: [u8; MAX_OPERANDS],
}

impl Variant {
    pub fn new(def: &'static Def, extent: &Shape, returns: Option<&'static Type>, stores: bool) -> Self {
        let ranks =
            def.params.iter().map(|param| if let ParamKind::Index(rank) = param.kind { rank } else { 1 });
        let index_rank = ranks.max().unwrap_or(1) as u8;
        Self {
            def,
            returns,
            stores,
            long: extent.count() > u32::MAX as usize,
            index_rank,
            ranks: [0; MAX_OPERANDS],
        }
    }

    /// The number of buffers.
    pub fn operands(&self) -> usize {
        self.def.params.iter().filter(|param| param.kind.is_buffer()).count() + usize::from(self.stores)
    }

    /// The kernel decides `returns` and `index_rank`.
    fn key(&self) -> (usize, bool, bool, &[u8]) {
        (std::ptr::from_ref(self.def).addr(), self.stores, self.long, &self.ranks)
    }

    /// The source up to and including `pl::Kernel`.
    pub fn source(&self) -> String {
        let mut kernel = Wrapper {
            variant: self,
            types: Types::default(),
            members: String::new(),
            args: Vec::new(),
            words: Vec::new(),
            operand: 0,
            written: 0,
        };
        self.def.params.iter().enumerate().for_each(|(i, param)| kernel.param(i, param));
        let returns = self.returns.unwrap_or(&Type::Scalar(ScalarType::U8));
        let out = kernel.types.name(returns);
        let target = if self.stores {
            kernel.own("results", &out, true);
            "results.at(i)"
        } else {
            "nullptr"
        };
        let (body, call) = match self.def.cuda {
            CudaBody::None => unreachable!("a kernel without a CUDA body is refused before this"),
            CudaBody::Generated(source) => {
                let words: String = kernel.words.iter().map(|word| format!(", {word}")).collect();
                (
                    format!("{}{source}", include_str!("../../kernels/generated.cuh")),
                    format!("if (uint32_t site = pl_body(i, out, keep{words})) faults.report(site - 1, i);"),
                )
            }
            CudaBody::Foreign { function, source } => {
                if self.returns.is_some() {
                    kernel.args.push(foreign_pointer(returns, "out - i", false));
                }
                let args: String = kernel.args.iter().map(|arg| format!(", {arg}")).collect();
                // `#line` makes the compiler's log count lines as the user's own file does.
                (
                    format!("#line 1 \"{function}.cu\"\n{source}"),
                    format!("::{function}((int64_t)i, (int64_t)i + 1{args});"),
                )
            }
        };
        let Wrapper { types, members, written, .. } = kernel;
        let (extent, position) = match self.index_rank {
            1 => (String::new(), ""),
            rank => (format!("    Shape<{rank}> extent;\n"), "        const auto at = extent.position(i);\n"),
        };
        format!(
            "{prelude}{body}\n#line 1 \"parlane\"\n{launch}\nnamespace pl {{\n{types}\
             typedef {item} Item;\ntypedef {out} Out;\n\
             struct Kernel {{\n    uint64_t count;\n    Faults<{operands}, {written}ull> faults;\n{extent}{members}\
             \x20   __device__ Out* target(Item i) const {{ return {target}; }}\n\
             \x20   __device__ __forceinline__ void run(Item i, Out* out, uint8_t* keep) const {{\n{position}        {call}\n    }}\n\
             }};\n}}\n",
            prelude = include_str!("../../kernels/parlane.cuh"),
            launch = include_str!("../../kernels/launch.cuh"),
            types = types.declarations,
            item = if self.long { "uint64_t" } else { "uint32_t" },
            operands = self.operands(),
        )
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// The members of `pl::Kernel` so far, and the arguments that they make for the body.
struct Wrapper<'a> {
    variant: &'a Variant,
    types: Types,
    members: String,
    /// For a hand-written body.
    args: Vec<String>,
    /// For a generated body: the words of a CPU frame that starts at this item.
    words: Vec<String>,
    operand: usize,
    written: u64,
}

impl Wrapper<'_> {
    fn member(&mut self, ty: String, name: &str) {
        writeln!(self.members, "    {ty} {name};").expect("a String takes any text");
    }

    fn buffer(&mut self, ty: String, name: &str, written: bool) {
        self.member(ty, name);
        self.written |= u64::from(written) << self.operand;
        self.operand += 1;
    }

    fn own(&mut self, name: &str, ty: &str, written: bool) {
        match self.variant.ranks[self.operand] {
            0 => self.buffer(format!("Dense<{ty}>"), name, written),
            rank => self.buffer(format!("Strided<{ty}, {rank}>"), name, written),
        }
    }

    fn param(&mut self, i: usize, param: &Param) {
        let (name, ty, written) = (format!("p{i}"), self.types.name(param.ty), param.kind.writes());
        let pointer = |address: String| foreign_pointer(param.ty, &address, !written);
        match param.kind {
            ParamKind::Write | ParamKind::Read => {
                self.own(&name, &ty, written);
                self.words.push(format!("{name}.at(i)"));
                self.args.push(pointer(format!("{name}.at(i) - i")));
            }
            ParamKind::Value(_) => {
                self.member(format!("Value<{ty}>"), &name);
                self.words.push(format!("&{name}.value"));
                self.args.push(match param.ty {
                    Type::Scalar(_) => format!("{name}.value"),
                    _ => pointer(format!("&{name}.value")),
                });
            }
            ParamKind::Slice | ParamKind::Atomic => {
                self.buffer(format!("Slice<{ty}>"), &name, written);
                self.words.extend([format!("{name}.ptr"), format!("{name}.len")]);
                self.args.extend([pointer(format!("{name}.ptr")), format!("(int64_t){name}.len")]);
            }
            ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) => {
                self.buffer(format!("Strided<{ty}, {rank}>"), &name, written);
                self.words.push(format!("{name}.ptr"));
                self.words.extend(
                    ["shape.dims", "strides"]
                        .iter()
                        .flat_map(|list| (0..rank).map(move |axis| format!("p{i}.{list}[{axis}]"))),
                );
                self.args.push(pointer(format!("{name}.ptr")));
                self.args.extend((0..rank).map(|axis| format!("(int64_t){name}.shape.dims[{axis}]")));
            }
            ParamKind::Index(1) => self.words.push("i".to_owned()),
            ParamKind::Index(rank) => self.words.extend((0..rank).map(|axis| format!("at.item[{axis}]"))),
        }
    }
}

/// An address as a hand-written body takes it: arrays are seen as what they are made of.
fn foreign_pointer(ty: &Type, address: &str, constant: bool) -> String {
    let qualifier = if constant { "const " } else { "" };
    match *ty {
        Type::Scalar(scalar) => format!("({qualifier}{}*)({address})", scalar_name(scalar)),
        Type::Array(item, _) => foreign_pointer(item, address, constant),
        Type::Struct(_) => {
            let bytes = format!("{qualifier}Array<uint8_t, {}>", ty.size());
            format!("AnyStruct<{bytes}>{{({bytes}*)({address})}}")
        }
    }
}

pub(super) fn scalar_name(scalar: ScalarType) -> &'static str {
    match scalar {
        ScalarType::Bool | ScalarType::U8 => "uint8_t",
        ScalarType::U16 => "uint16_t",
        ScalarType::U32 => "uint32_t",
        ScalarType::U64 | ScalarType::Usize => "uint64_t",
        ScalarType::I8 => "int8_t",
        ScalarType::I16 => "int16_t",
        ScalarType::I32 => "int32_t",
        ScalarType::I64 => "int64_t",
        ScalarType::F32 => "float",
        ScalarType::F64 => "double",
    }
}

/// C++ types with the layouts of elements.
#[derive(Default)]
struct Types {
    declarations: String,
    count: usize,
}

impl Types {
    fn name(&mut self, ty: &Type) -> String {
        match *ty {
            // C++ has no type of size 0. Nothing reads such a value, so a byte stands in.
            _ if ty.size() == 0 => "uint8_t".to_owned(),
            Type::Scalar(scalar) => scalar_name(scalar).to_owned(),
            Type::Array(item, len) => format!("Array<{}, {len}>", self.name(item)),
            Type::Struct(fields) => {
                let sized = fields.iter().enumerate().filter(|(_, field)| field.size() > 0);
                let fields: String = sized.map(|(i, field)| format!(" {} f{i};", self.name(field))).collect();
                self.count += 1;
                let (name, size) = (format!("Struct{}", self.count), ty.size());
                self.declarations +=
                    &format!("struct {name} {{{fields} }};\nstatic_assert(sizeof({name}) == {size});\n");
                name
            }
        }
    }
}
