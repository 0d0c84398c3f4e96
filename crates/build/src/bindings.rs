//! Reads the signatures of exported functions from bindgen's output.

use std::collections::{BTreeMap, HashMap};

use parlane_compiler::manifest::ForeignParam;
use quote::ToTokens;
use syn::visit::Visit;
use syn::{FnArg, ForeignItemFn, ItemStruct, ReturnType, Type};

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

/// The functions that return nothing, by their names without `prefix`.
pub fn exports(bindings: &str, prefix: &str) -> syn::Result<BTreeMap<String, Vec<ForeignParam>>> {
    let file = syn::parse_file(bindings)?;
    let mut items = Items::default();
    items.visit_file(&file);
    let export = |function: &&ForeignItemFn| {
        let name = function.sig.ident.to_string().strip_prefix(prefix)?.to_owned();
        let params = function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(items.param(&typed.ty)),
            FnArg::Receiver(_) => None,
        });
        matches!(function.sig.output, ReturnType::Default).then(|| (name, params.collect()))
    };
    Ok(items.functions.iter().filter_map(export).collect())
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
                    Some(item) => format!(
                        "({})",
                        item.fields.iter().map(|field| self.describe(&field.ty) + ",").collect::<String>()
                    ),
                    None => name,
                }
            }
            // Nothing in Rust fits this name, which is right for a pointer inside an element.
            _ => "pointer".to_owned(),
        }
    }
}
