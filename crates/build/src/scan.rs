//! Finds the kernels in a package's source. The build script runs before macros expand, so it reads
//! the files itself.

use std::fs;
use std::path::{Path, PathBuf};

use parlane_compiler::closure::{self, Vectorized};
use parlane_compiler::{Ispc, attribute};
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

use crate::{Result, at};

/// The folders in which cargo looks for targets, and so those in which a new file matters.
const TARGET_FOLDERS: [&str; 4] = ["src", "tests", "benches", "examples"];

/// Lists the Rust files under `folder`, less those of other packages and of builds.
pub fn files(folder: &Path, into: &mut Vec<PathBuf>) -> Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder).map_err(at(folder))?.flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        // A link to a folder is not followed: it could lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if ["Cargo.toml", "CACHEDIR.TAG"].iter().all(|mark| !path.join(mark).exists()) {
                files(&path, into)?;
            }
        } else if path.extension().is_some_and(|extension| extension == "rs") && path.is_file() {
            into.push(path);
        }
    }
    Ok(())
}

/// Has cargo run the build script again when a kernel may have changed.
pub fn watch(root: &Path, files: &[PathBuf]) {
    let folders = TARGET_FOLDERS.map(|name| root.join(name));
    let elsewhere = files.iter().filter(|file| !folders.iter().any(|folder| file.starts_with(folder)));
    for path in folders.iter().filter(|folder| folder.exists()).chain(elsewhere) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// The overloads of each kernel in a file. What does not compile is left out: if it is part of a
/// target, the macro reports it, at the right place.
pub fn kernels(file: &Path) -> Vec<Vec<Ispc>> {
    let mut finder = Finder::default();
    let text =
        fs::read_to_string(file).ok().filter(|text| text.contains("kernels") || text.contains("vectorized"));
    if let Some(syntax) = text.and_then(|text| syn::parse_file(&text).ok()) {
        finder.visit_file(&syntax);
    }
    finder.kernels
}

#[derive(Default)]
struct Finder {
    kernels: Vec<Vec<Ispc>>,
}

impl Finder {
    fn compile(&mut self, items: &[syn::Item]) {
        let kernels = parlane_compiler::compile(&mut items.to_vec(), None)
            .into_iter()
            .flat_map(|module| module.kernels)
            .flatten();
        self.kernels.extend(
            kernels.map(|kernel| kernel.overloads.iter().filter_map(|overload| overload.ispc()).collect()),
        );
    }

    fn vectorized(&mut self, arguments: TokenStream) {
        if let Ok(Vectorized { kernel: syn::Expr::Closure(closure), .. }) = syn::parse2(arguments)
            && let Ok(items) = closure::items(&closure)
        {
            self.compile(&items);
        }
    }

    /// Looks for `vectorized!` in the arguments of another macro, such as `assert!`.
    fn search(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (i, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else { continue };
            if matches!(&tokens[..i], [.., TokenTree::Ident(name), TokenTree::Punct(_)] if name == "vectorized")
            {
                self.vectorized(group.stream());
            }
            self.search(group.stream());
        }
    }
}

impl Visit<'_> for Finder {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if let (Some(_), Some((_, items))) = (attribute(&module.attrs, "kernels"), &module.content) {
            self.compile(items);
        }
        visit::visit_item_mod(self, module);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        if invocation.path.segments.last().is_some_and(|last| last.ident == "vectorized") {
            self.vectorized(invocation.tokens.clone());
        }
        self.search(invocation.tokens.clone());
    }
}
