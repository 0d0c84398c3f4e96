//! Exports a kernel with the same name as one of the application's.

parlane::foreign_kernel! {
    // SAFETY: the body touches items start..end of `v` and nothing else.
    unsafe extern {
        pub fn scale(v: &mut f32) {
            ispc: "scale",
            wide: |v| v.iter_mut().for_each(|v| *v *= 3.0),
        }
    }
}

#[parlane::kernels]
pub mod once {
    #[kernel]
    pub fn scale(v: &mut f32) {
        *v *= 3.0;
    }
}
