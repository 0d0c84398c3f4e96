//! Reads the signatures of exported functions from bindgen's output.

use std::collections::{BTreeMap, HashMap};

use parlane_compiler::manifest::ForeignParam;
use quote::ToTokens;
use syn::visit::Visit;
use syn::{FnArg, ForeignItemFn, ItemStruct, ReturnType, Type};

// Nothing in Rust fits these names. They stand in the error that says so.
const POINTER: &str = "pointer";
const OVERALIGNED: &str = "a_struct_with_extra_alignment";
const VARIES: &str = "a_type_that_varies_with_the_instruction_set";

#[derive(Default)]
struct Items<'a> {
    structs: HashMap<String, &'a ItemStruct>,
    functions: Vec<&'a ForeignItemFn>,
}

impl<'a> Visit<'a> for Items<'a> {
    fn visit_item_struct(&mut self, item: &'a ItemStruct) {
        self.structs.insert(item.ident.to_string(), item);
    }

    fn visit_foreign_item_fn(&mut self, item: &'a ForeignItemFn) {
        self.functions.push(item);
    }
}

/// Adds the functions that return nothing, by their names without `prefix`. Each comes once for each
/// instruction set.
pub fn add_exports(
    all: &mut BTreeMap<String, Vec<ForeignParam>>,
    bindings: &str,
    prefix: &str,
) -> syn::Result<()> {
    let file = syn::parse_file(bindings)?;
    let mut items = Items::default();
    items.visit_file(&file);
    let export = |function: &&ForeignItemFn| {
        let name = function.sig.ident.to_string().strip_prefix(prefix)?.to_owned();
        let params = function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(items.param(&typed.ty)),
            FnArg::Receiver(_) => None,
        });
        matches!(function.sig.output, ReturnType::Default).then(|| (name, params.collect::<Vec<_>>()))
    };
    for (name, params) in items.functions.iter().filter_map(export) {
        let known = all.entry(name).or_insert_with(|| params.clone());
        let differ_in_length = known.len() != params.len();
        for (known, param) in known.iter_mut().zip(params) {
            if differ_in_length || *known != param {
                VARIES.clone_into(&mut known.ty);
            }
        }
    }
    Ok(())
}

/// Whether the struct asks for more alignment than any number has, as a short vector or a `varying` field
/// does.
fn is_overaligned(item: &ItemStruct) -> bool {
    let reprs = item.attrs.iter().filter(|attr| attr.path().is_ident("repr"));
    let mut alignments =
        reprs.filter_map(|attr| attr.parse_args::<syn::MetaList>().ok()?.parse_args::<syn::LitInt>().ok());
    alignments.any(|bytes| bytes.base10_parse().is_ok_and(|bytes: usize| bytes > size_of::<u64>()))
}

impl Items<'_> {
    fn param(&self, ty: &Type) -> ForeignParam {
        match ty {
            Type::Ptr(pointer) => ForeignParam { pointer: true, ty: self.describe(&pointer.elem) },
            _ => ForeignParam { pointer: false, ty: self.describe(ty) },
        }
    }

    fn describe(&self, ty: &Type) -> String {
        match ty {
            Type::Array(array) => format!("[{};{}]", self.describe(&array.elem), array.len.to_token_stream()),
            Type::Path(path) => {
                let name = path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
                match self.structs.get(&name) {
                    Some(item) if is_overaligned(item) => OVERALIGNED.to_owned(),
                    Some(item) => format!(
                        "({})",
                        item.fields.iter().map(|field| self.describe(&field.ty) + ",").collect::<String>()
                    ),
                    None => name,
                }
            }
            _ => POINTER.to_owned(),
        }
    }
}
