//! The code that was generated for a kernel, for people to read.

/// What the compiler made of one overload of a kernel. A bound `#[kernel]` gives it with `.code()`.
///
/// ```
/// let (mut y, x) = ([0.0f32], [1.0f32]);
/// let code = parlane::vectorized!(|y: &mut f32, x: &f32| *y = *x + 2.0, &mut y, &x).code();
/// println!("{}\n{}\n{}", code.rust, code.ispc, code.cuda);
/// # assert!(code.cuda.contains("+ 2.0f"));
/// ```
///
/// The text is for reading. Its form can change in any release.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Code {
    /// The code of the `scalar` and `rust-*` paths.
    pub rust: &'static str,
    /// The code of the `ispc-*` paths.
    pub ispc: &'static str,
    /// The code for one item on a GPU.
    pub cuda: &'static str,
    /// What was chosen for the CPU, and what costs: widths, gathers, divergent loops.
    pub report: &'static str,
}

impl Code {
    #[doc(hidden)]
    pub const fn new(
        rust: &'static str,
        ispc: &'static str,
        cuda: &'static str,
        report: &'static str,
    ) -> Self {
        Self { rust, ispc, cuda, report }
    }
}
