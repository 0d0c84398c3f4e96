//! Tells dependent build scripts that ISPC is wanted, and compiles this crate's own ISPC code.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "ispc")]
    {
        let include = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("ispc");
        println!("cargo::metadata=include={}", include.display());
        println!("cargo::rerun-if-env-changed=PARLANE_CHECKOUT");
        let whole_checkout = std::env::var_os("PARLANE_CHECKOUT").is_some();
        parlane_build::compile_parlane(&include, whole_checkout);
    }
}
