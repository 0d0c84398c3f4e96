//! Finds the kernels of a module, and takes each overload through the passes.

use std::panic::{self, AssertUnwindSafe};

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Error, Ident, Item, Result, Token};

use crate::fold::combiner_name;
use crate::grouping::Ungroup;
use crate::ir::{Function, Site};
use crate::lower::{self, Element, Precision};
use crate::plan::Plan;
use crate::program::{Arena, Program};
use crate::reference::Notes;
use crate::resolve::{Def, Function as Declared, Items, Namespace, attribute, text};
use crate::scalar::Scalar;
use crate::signature::{self, Kind, Param, TypeList};
use crate::types::Ty;
use crate::types::tree::Instance;
use crate::{Ispc, emit, passes};

/// The most bytes of an item's local arrays. A gang holds a copy for each lane, on a thread's stack.
const MAX_LOCAL_BYTES: usize = 16 << 10;

/// A compiled `#[kernels]` module.
pub struct Module {
    /// Its kernels, those of nested modules too, in the order of the source.
    /// A combiner that does not compile is no error, until `fold!` asks for it.
    pub kernels: Vec<Result<Kernel>>,
    /// What to change in the user's own copy of the code.
    pub notes: Notes,
    /// For a closure: items that make rustc confirm its meaning, when they stand beside it.
    pub around: TokenStream,
}

/// A `#[kernel]` function.
pub struct Kernel {
    /// The types of each type parameter, in the order of their declaration.
    pub lists: Vec<TypeList>,
    /// The parameters.
    pub params: Vec<Param>,
    /// One for each choice of types.
    pub overloads: Vec<Overload>,
}

/// A kernel, for one choice of types.
pub struct Overload {
    /// The type of each type parameter.
    pub types: Vec<Scalar>,
    /// The element of each parameter, as this compiler understood it.
    pub elements: Vec<Element>,
    /// What an item returns, and whether that is inside an `Option`.
    pub output: Option<(Element, bool)>,
    /// The places where it can fault.
    pub sites: Vec<Site>,
    pub(crate) function: Function,
    pub(crate) planar: bool,
    /// A kernel that only combines two values for `fold!` has none.
    pub(crate) plan: Option<Plan>,
    /// The code of a `fast` kernel for the GPU.
    pub(crate) fast: Option<Function>,
}

impl Overload {
    /// The Rust code, for a module of its own.
    pub fn rust(&self) -> String {
        match &self.plan {
            Some(plan) => emit::rust::source(&self.function, plan),
            None => emit::rust::combiner(&self.function, self.elements[0].size(), self.elements[0].align()),
        }
    }

    /// The ISPC code.
    pub fn ispc(&self) -> Option<Ispc> {
        self.plan.as_ref().map(|plan| Ispc::new(plan, self.fast.is_some()))
    }

    /// The CUDA code: a function `pl_body`.
    pub fn cuda(&self, params: &[Param]) -> String {
        let (general, narrow) =
            passes::for_threads(self.fast.as_ref().unwrap_or(&self.function), &strides(params));
        let general = emit::cuda::source(&general, params);
        narrow.map_or(general.clone(), |narrow| {
            format!("#if PL_NARROW\n{}#else\n{general}#endif\n", emit::cuda::source(&narrow, params))
        })
    }

    /// What was chosen for the CPU, and what costs.
    pub fn report(&self) -> String {
        self.plan.as_ref().map(Plan::to_string).unwrap_or_default()
    }
}

/// `#[kernel(T = [f32, f64], fast)]`
#[derive(Default)]
struct Options {
    lists: Vec<TypeList>,
    fast: bool,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            if input.peek2(Token![=]) {
                options.lists.push(input.parse()?);
            } else {
                let word: Ident = input.parse()?;
                if word != "fast" {
                    return Err(Error::new(
                        word.span(),
                        "`#[kernel]` takes `fast`, and lists of types such as `T = [f32, f64]`",
                    ));
                }
                options.fast = true;
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

/// Whether this is `#[kernel]`, by whichever path.
pub fn is_kernel_attribute(attr: &Attribute) -> bool {
    attribute(std::slice::from_ref(attr), "kernel").is_some()
}

/// Compiles the contents of a `#[kernels]` module, or the items that stand for a closure.
pub fn compile(items: &mut [Item], closure: Option<&syn::ExprClosure>) -> Result<Module> {
    items.iter_mut().for_each(|item| Ungroup.visit_item_mut(item));
    crate::resolve::drop_raw_marks(items);
    crate::opaque::name_types(items);
    let items = &*items;
    let tokens = || quote::quote!(#(#items)*);
    let run = || {
        let arena = Arena::default();
        let mut program = Program::new(&arena, tokens(), closure.is_some());
        let root = program.items.add_module(items)?;
        declare_types(&mut program.items)?;
        let marked = |&id: &usize| program.items.functions[id].attrs.iter().any(is_kernel_attribute);
        let (mut kernels, mut errors) = (Vec::new(), None::<Error>);
        for id in (0..program.items.functions.len()).filter(marked) {
            let is_combiner = crate::fold::is_combiner(&program.items.functions[id].sig.ident);
            let compile = || kernel(&program, id);
            let outcome = if is_combiner { program.tentatively(compile) } else { compile() };
            match (&outcome, &mut errors) {
                (Err(_), _) if is_combiner => {}
                (Err(error), Some(errors)) => errors.combine(error.clone()),
                (Err(error), None) => errors = Some(error.clone()),
                (Ok(_), _) => {}
            }
            kernels.push(outcome);
        }
        errors.map_or(Ok(()), Err)?;
        let notes = Notes::of(&program, tokens())?;
        let code = closure.map(|closure| crate::resolve::without_raw_marks(closure.to_token_stream()));
        let around = code.map(|code| notes.around(&program, root, code));
        Ok(Module { kernels, notes, around: around.unwrap_or_default() })
    };
    // The passes count on what rustc checks, and they run before it does.
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
        Err(Error::new_spanned(
            tokens(),
            "parlane could not compile this. If rustc reports no other error in it, that is a bug in parlane",
        ))
    })
}

/// `vectorized!` and `fold!` find the type that the macro puts beside a function. This declares those types, and refuses
/// a module in which one of them has the name of another function.
fn declare_types(items: &mut Items<'_>) -> Result<()> {
    let has_type = |&id: &usize| {
        let Declared { attrs, sig, home, .. } = &items.functions[id];
        let combiner = combiner_name(&sig.ident);
        let is_combiner =
            |other: &Declared<'_>| other.home.scope == home.scope && other.sig.ident == combiner;
        !items.in_library(home.scope)
            && home.owner.is_none()
            && (attrs.iter().any(is_kernel_attribute) || items.functions.iter().any(is_combiner))
    };
    let typed: Vec<_> = (0..items.functions.len()).filter(has_type).collect();
    for id in typed {
        let (scope, name) = (items.functions[id].home.scope, &items.functions[id].sig.ident);
        // The type would take a trait of that name out of scope. Those that kernels do not know start with a
        // capital.
        if matches!(items.type_of_globs(scope, &text(name)), Some(Def::Trait(_)))
            || items.has_open_glob(scope) && text(name).starts_with(char::is_uppercase)
        {
            return Err(Error::new(
                name.span(),
                "a glob may bring in a trait of this name; rename the function",
            ));
        }
        items.declare_type(id);
    }
    let is_users_module = |&scope: &usize| !items.in_library(scope) && items.scopes[scope].block.is_none();
    for scope in (0..items.scopes.len()).filter(is_users_module) {
        for (name, span) in items.written_names(scope) {
            let [ty, value] = [Namespace::Type, Namespace::Value].map(|of| items.declared(scope, &name, of));
            // An import of what kernels do not know may be a value alone.
            let ty = if ty == Some(None) { items.type_of_globs(scope, &name) } else { ty.flatten() };
            if matches!(ty, Some(Def::Function(_))) && value.flatten() != ty {
                let message = "a glob brings in a function of this name for `vectorized!` or `fold!`, and \
                               another hides it; rename one";
                return Err(Error::new(span, message));
            }
        }
    }
    Ok(())
}

fn kernel(program: &Program<'_>, id: usize) -> Result<Kernel> {
    let function = &program.items.functions[id];
    let (sig, attr) = (function.sig, attribute(function.attrs, "kernel").expect("it is marked"));
    if function.home.owner.is_some() || program.items.is_inside_block(function.home.scope) {
        return Err(Error::new_spanned(
            attr,
            "a kernel is a free function of the module; move it there, and call this from it",
        ));
    }
    let Options { mut lists, fast } = match attr.meta {
        syn::Meta::Path(_) => Options::default(),
        _ => attr.parse_args()?,
    };
    if let Some(param) = sig.generics.const_params().next() {
        return Err(Error::new_spanned(
            param,
            "a kernel has no const parameters; call a generic function from one kernel for each value",
        ));
    }
    let take = |param: &syn::TypeParam| match lists.iter().position(|list| list.name == param.ident) {
        Some(found) => Ok(lists.remove(found)),
        None => Err(Error::new_spanned(
            param,
            format!("list the types of this parameter: `#[kernel({} = [f32, f64])]`", param.ident),
        )),
    };
    let ordered = sig.generics.type_params().map(take).collect::<Result<Vec<_>>>()?;
    if let Some(extra) = lists.first() {
        return Err(Error::new(
            extra.name.span(),
            "give one list for each type parameter of the function, and no others",
        ));
    }
    let typed = sig
        .inputs
        .iter()
        .filter_map(|input| if let syn::FnArg::Typed(typed) = input { Some(typed) } else { None });
    let params = signature::params(typed)?;
    let overload = |types: Vec<Scalar>| {
        let instance = Instance { id, args: types.iter().copied().map(Ty::Scalar).collect() };
        let mut sites = Vec::new();
        let mut lowered = |precision| {
            let mut lowered = lower::kernel(program, &instance, &params, precision)?;
            lowered.function = passes::optimise(lowered.function);
            lowered.function.number_sites(&mut sites);
            check_locals(&lowered.function, &sig.ident).map(|()| lowered)
        };
        let lower::Lowered { function, elements, output, planar } =
            lowered(if fast { Precision::Fast } else { Precision::Exact })?;
        let fast = fast.then(|| lowered(Precision::FastOnGpu)).transpose()?.map(|lowered| lowered.function);
        let plan = (!crate::fold::is_combiner(&sig.ident)).then(|| Plan::new(&function, &strides(&params)));
        Ok(Overload { types, elements, output, sites, function, planar, plan, fast })
    };
    let overloads =
        signature::overloads(&ordered, sig.ident.span())?.into_iter().map(overload).collect::<Result<_>>()?;
    Ok(Kernel { lists: ordered, params, overloads })
}

fn check_locals(function: &Function, name: &Ident) -> Result<()> {
    match function.array_bytes() {
        bytes if bytes > MAX_LOCAL_BYTES => Err(Error::new_spanned(
            name.to_token_stream(),
            format!(
                "the local arrays of this kernel take {bytes} bytes, and the limit is {MAX_LOCAL_BYTES}; keep the data in a tensor"
            ),
        )),
        _ => Ok(()),
    }
}

/// The words of the frame that can be negative.
fn strides(params: &[Param]) -> Vec<usize> {
    let of = |param: &Param| {
        if let Kind::Grid(rank) = param.kind {
            param.word + 1 + rank..param.word + 1 + 2 * rank
        } else {
            0..0
        }
    };
    params.iter().flat_map(of).collect()
}
