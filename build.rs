//! Tells dependent build scripts that ISPC is wanted, and compiles this crate's own ISPC code.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Cargo passes the variable on to programs that it runs, and so to any build that they start.
    #[cfg(not(feature = "ispc"))]
    println!("cargo::rustc-env=PARLANE_ISPC_MANIFEST=");
    #[cfg(feature = "ispc")]
    {
        let include = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("ispc");
        println!("cargo::metadata=include={}", include.display());
        println!("cargo::rerun-if-env-changed=PARLANE_CHECKOUT");
        let whole_checkout = std::env::var_os("PARLANE_CHECKOUT").is_some();
        parlane_build::compile_parlane(&include, whole_checkout);
    }
}
