//! Wraps a kernel's body for the layouts and the consumer of one launch.
//!
//! The result is a struct `pl::Kernel`, which is both the parameter block and the code that runs
//! one item. A consumer's source, under `kernels/`, is written against it.

use super::fault::ITEM_BITS;
use super::tuning;
use super::types::{Types, foreign_pointer};
use crate::element::{ScalarType, Type};
use crate::kernel::{CudaBody, Def, Param, ParamKind};
use crate::launch::{Consumer, Launch};
use crate::operator::How;

/// The most buffers in a launch: one for each parameter, and two outputs.
pub(super) const MAX_OPERANDS: usize = 34;

/// The code around a kernel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shell {
    /// Each thread takes that many consecutive items.
    Map {
        width: u8,
    },
    /// A map in which many items touch no element.
    Sparse,
    /// A map whose transposed operands go through shared memory.
    Tiles,
    /// `ranks` are those of the kept and the reduced axes, or 0 where they are dense.
    Reduce {
        how: How,
        total: &'static Type,
        ranks: [u8; 2],
        /// For a reduction by pairs.
        pairs: Option<tuning::Batch>,
    },
    Scan {
        how: How,
    },
    Compact,
}

impl Shell {
    pub fn operator(self) -> Option<How> {
        if let Self::Reduce { how, .. } | Self::Scan { how } = self { Some(how) } else { None }
    }

    pub fn fold(self) -> Option<&'static Def> {
        if let Some(How::Fold(def)) = self.operator() { Some(def) } else { None }
    }
}

/// `pl::Access` in `launch.cuh`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Access {
    #[default]
    Any,
    /// The consecutive items of a thread share one element.
    Repeat,
    /// It goes through shared memory.
    Tile,
    /// A grid whose last stride is 1.
    Rows,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Operand {
    /// For an own-element operand the rank of its merged layout, or 0 if it is dense.
    pub rank: u8,
    pub access: Access,
}

/// All that the wrapped source depends on.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub def: &'static Def,
    returns: Option<&'static Type>,
    pub shell: Shell,
    /// The number of buffers that the consumer adds.
    outputs: usize,
    /// Whether items need 64-bit indices.
    long: bool,
    /// Whether the whole buffers can be indexed with 32 bits.
    narrow: bool,
    pub operands: [Operand; MAX_OPERANDS],
}

impl Recipe {
    #[inline]
    pub fn new(launch: &Launch<'_>, shell: Shell) -> Self {
        let outputs = match launch.consumer {
            Consumer::Map(None) => 0,
            Consumer::Compact { .. } => 2,
            _ => 1,
        };
        // Indices past the last item are formed too, so the limit leaves room.
        // A reduction along an empty axis has outputs, and no items.
        let counts = launch.consumer.outputs().map(|out| out.layout.shape().count());
        let long = counts.chain([launch.extent.count()]).any(|count| count > i32::MAX as usize);
        let narrow = launch.call.def.traits.narrows && launch.call.is_narrow(launch.extent);
        Self {
            def: launch.call.def,
            returns: launch.returns,
            shell,
            outputs,
            long,
            narrow,
            operands: [Operand::default(); MAX_OPERANDS],
        }
    }

    pub fn source(&self) -> String {
        let mut kernel = Wrapper {
            recipe: *self,
            types: Types::default(),
            members: String::new(),
            own: Vec::new(),
            args: Vec::new(),
            words: Vec::new(),
            operand: 0,
        };
        self.def.params.iter().enumerate().for_each(|(i, param)| kernel.param(i, param));
        let returns = self.returns.unwrap_or(&Type::Scalar(ScalarType::U8));
        let out = kernel.types.name(returns);
        let total = if let Shell::Reduce { total, .. } = self.shell
            && total != returns
        {
            kernel.types.name(total)
        } else {
            out.clone()
        };
        ["results", "count"][..self.outputs].iter().for_each(|name| kernel.own(name, &total, true));
        let (body, call) = kernel.body();
        let Wrapper { types, members, own, .. } = kernel;
        let (extent, position, row) = match self.def.index_rank() {
            ..=1 => (String::new(), "Array<Item, 1>{i}", "end".to_owned()),
            rank => (
                format!("    Shape<{rank}> extent;\n"),
                "extent.position(i)",
                format!("extent.inner[{}].size", rank - 2),
            ),
        };
        let each =
            |text: fn(&str, &str) -> String| own.iter().map(|(name, ty)| text(name, ty)).collect::<String>();
        format!(
            "#define PL_NARROW {narrow}\n#define PL_ITEM_BITS {ITEM_BITS}\n{prelude}{body}\n#line 1 \"parlane\"\n{generated}namespace pl {{\ntypedef {item} Item;\n}}\n{launch}\nnamespace pl {{\n{types}\
             typedef {out} Out;\ntypedef {total} Total;\n\
             #define PL_IS_LONG {is_long}\n#define PL_IS_TINY {is_tiny}\n#define PL_OWN(X){own}\n#define PL_RESULTS(X){results}\n\
             struct Kernel {{\n    uint64_t first, end;\n{extent}{members}    Faults faults;\n\
             \x20   __device__ Item row() const {{ return (Item){row}; }}\n\
             \x20   __device__ __forceinline__ auto position(Item i) const {{ return {position}; }}\n\
             \x20   __device__ __forceinline__ uint32_t attempt(Item i, Array<Item, {rank}> at,{pointers} Out* out, uint8_t* keep) const {{\n        {call}\n    }}\n\
             \x20   template <typename... Args> __device__ __forceinline__ void body(Item i, Args... args) const {{\n\
             \x20       if (const uint32_t site = attempt(i, args...)) faults.report(0, site - 1, i);\n    }}\n\
             \x20   __device__ __forceinline__ void run(Item i, Out* out, uint8_t* keep) const {{ body(i, position(i),{elements} out, keep); }}\n\
             }};\n}}\n{shell}",
            prelude =
                concat!(include_str!("../../kernels/parlane.cuh"), include_str!("../../kernels/compare.cuh")),
            generated = self.shell.fold().map_or(String::new(), |def| self.fold_source(def)),
            launch = include_str!("../../kernels/launch.cuh"),
            types = types.declarations,
            item = if self.long { "uint64_t" } else { "uint32_t" },
            own = each(|name, _| format!(" X({name})")),
            results = if self.outputs > 0 { " X(results)" } else { "" },
            pointers = each(|name, ty| format!(" {ty}* {name},")),
            elements = each(|name, _| format!(" {name}.at(i),")),
            is_long = u8::from(!tuning::is_short(self.def.traits.cost)),
            is_tiny = u8::from(self.def.traits.cost.is_some_and(|cost| cost <= tuning::MOST_TINY_COST)),
            narrow = u8::from(self.narrow),
            rank = self.def.index_rank().max(1),
            shell = self.shell_source(),
        )
    }

    fn fold_source(&self, def: &Def) -> String {
        let CudaBody::Generated(source) = def.cuda else { unreachable!("a fold is generated code") };
        let prelude = if matches!(self.def.cuda, CudaBody::Generated(_)) {
            ""
        } else {
            include_str!("../../kernels/generated.cuh")
        };
        format!("namespace pl_fold {{\n{prelude}{source}\n}}\n#define PL_FOLD\n")
    }

    fn shell_source(&self) -> String {
        let operators = include_str!("../../kernels/operators.cuh");
        let operator = |how| match how {
            How::Builtin(name) => format!("{operators}namespace pl {{ typedef {name} Operator; }}\n"),
            How::Fold(_) => format!("{operators}namespace pl {{ typedef Fold Operator; }}\n"),
        };
        let look_back = include_str!("../../kernels/look_back.cuh");
        match self.shell {
            Shell::Map { width } => {
                format!("#define PL_WIDTH {width}\n{}", include_str!("../../kernels/map.cuh"))
            }
            Shell::Sparse => include_str!("../../kernels/sparse.cuh").to_owned(),
            Shell::Tiles => include_str!("../../kernels/tiles.cuh").to_owned(),
            Shell::Reduce { how, ranks: [kept, reduced], pairs, .. } => {
                let order = if let Some(tuning::Batch { consecutive, rows }) = pairs {
                    let source = include_str!("../../kernels/pairs.cuh");
                    format!("#define PL_CONSECUTIVE {consecutive}\n#define PL_ROWS {rows}\n{source}")
                } else {
                    include_str!("../../kernels/reduce.cuh").to_owned()
                };
                format!("{}#define PL_KEPT {kept}\n#define PL_REDUCED {reduced}\n{order}", operator(how))
            }
            Shell::Scan { how } => {
                format!("{}{look_back}{}", operator(how), include_str!("../../kernels/scan.cuh"))
            }
            Shell::Compact => {
                let items = tuning::compact_items(self.returns.map_or(0, Type::size));
                format!(
                    "{operators}{look_back}#define PL_ITEMS {items}\n{}",
                    include_str!("../../kernels/compact.cuh")
                )
            }
        }
    }
}

impl PartialEq for Recipe {
    /// Equal constants can share an address, and so can two kernels that differ only in their results.
    fn eq(&self, other: &Self) -> bool {
        let Self { def, returns, shell, outputs, long, narrow, operands } = self;
        std::ptr::eq(*def, other.def)
            && (*outputs, *long, *narrow) == (other.outputs, other.long, other.narrow)
            && *returns == other.returns
            && *shell == other.shell
            && *operands == other.operands
    }
}

/// The members of `pl::Kernel` so far, and the arguments that they make for the body.
struct Wrapper {
    recipe: Recipe,
    types: Types,
    members: String,
    /// The name and the type of each own-element parameter.
    own: Vec<(String, String)>,
    /// For a hand-written body.
    args: Vec<String>,
    /// For a generated body: the words of a CPU frame that starts at this item.
    words: Vec<String>,
    operand: usize,
}

impl Wrapper {
    fn member(&mut self, ty: String, name: &str) {
        self.members += &format!("    {ty} {name};\n");
    }

    fn buffer(&mut self, ty: String, name: &str) {
        self.member(ty, name);
        self.operand += 1;
    }

    fn own(&mut self, name: &str, ty: &str, written: bool) {
        let Operand { rank, access } = self.recipe.operands[self.operand];
        self.buffer(format!("Own<{ty}, {rank}, Access::{access:?}, {written}>"), name);
    }

    fn param(&mut self, i: usize, param: &Param) {
        let (name, ty, written) = (format!("p{i}"), self.types.name(param.ty), param.kind.writes());
        let pointer = |address: String| foreign_pointer(param.ty, &address, !written);
        match param.kind {
            ParamKind::Write | ParamKind::Read => {
                self.own(&name, &ty, written);
                self.args.push(pointer(format!("{name} - i")));
                self.words.push(name.clone());
                self.own.push((name, ty));
            }
            ParamKind::Value(_) => {
                self.member(format!("Value<{ty}>"), &name);
                self.words.push(format!("&{name}.value"));
                self.args.push(match param.ty {
                    Type::Scalar(ScalarType::Bool) => format!("(uint8_t){name}.value"),
                    Type::Scalar(_) => format!("{name}.value"),
                    _ => pointer(format!("&{name}.value")),
                });
            }
            ParamKind::Slice | ParamKind::Atomic => {
                self.buffer(format!("Slice<{ty}>"), &name);
                self.words.extend([format!("{name}.ptr"), self.size(format!("{name}.len"))]);
                self.args.extend([pointer(format!("{name}.ptr")), format!("(int64_t){name}.len")]);
            }
            ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) => {
                let has_rows = self.recipe.operands[self.operand].access == Access::Rows;
                self.buffer(format!("Grid<{ty}, {rank}>"), &name);
                self.words.push(format!("{name}.ptr"));
                let sizes: Vec<_> = (0..rank).map(|axis| self.size(format!("{name}.dims[{axis}]"))).collect();
                let stride = |axis| match (has_rows && axis == rank - 1, self.recipe.narrow) {
                    (true, _) => "1".to_owned(),
                    (_, true) => format!("(int32_t){name}.strides[{axis}]"),
                    _ => format!("{name}.strides[{axis}]"),
                };
                self.words.extend(sizes.into_iter().chain((0..rank).map(stride)));
                self.args.push(pointer(format!("{name}.ptr")));
                self.args.extend((0..rank).map(|axis| format!("(int64_t){name}.dims[{axis}]")));
            }
            ParamKind::Index(1) => self.words.push("i".to_owned()),
            ParamKind::Index(rank) => self.words.extend((0..rank).map(|axis| format!("at.item[{axis}]"))),
        }
    }

    /// The cast tells the compiler that the high half is zero.
    fn size(&self, word: String) -> String {
        if self.recipe.narrow { format!("(uint32_t){word}") } else { word }
    }

    /// The kernel's own source, and the statements that call it and return a fault's site plus one, or 0.
    fn body(&mut self) -> (String, String) {
        let list = |items: &[String]| items.iter().map(|item| format!(", {item}")).collect::<String>();
        match self.recipe.def.cuda {
            CudaBody::None => unreachable!("a kernel without a CUDA body is refused before this"),
            CudaBody::Generated(source) => (
                format!("{}{source}", include_str!("../../kernels/generated.cuh")),
                format!("return pl_body(i, out, keep{});", list(&self.words)),
            ),
            CudaBody::Foreign { function, source } => {
                self.args.extend(self.recipe.returns.map(|ty| foreign_pointer(ty, "out - i", false)));
                // `#line` makes the compiler's log count lines as the user's own file does.
                (
                    format!("#line 1 \"{function}.cu\"\n{source}"),
                    format!(
                        "::{function}((int64_t)i, (int64_t)i + 1{});\n        return 0;",
                        list(&self.args)
                    ),
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Element;
    use crate::kernel::plain::Kernels;

    #[test]
    fn one_kernel_with_two_results_has_two_programs() {
        let def = Kernels::<u8>::COPY;
        let recipe = |returns| Recipe {
            def,
            returns: Some(returns),
            shell: Shell::Map { width: 1 },
            outputs: 1,
            long: false,
            narrow: false,
            operands: [Operand::default(); MAX_OPERANDS],
        };
        assert!(recipe(u8::TYPE) == recipe(u8::TYPE));
        assert!(recipe(u8::TYPE) != recipe(bool::TYPE));
    }
}
