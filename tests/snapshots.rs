//! The generated code, for a kernel with a loop, a branch, a neighbour and a check.

use parlane::{View, kernels, vectorized};

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel]
    pub fn halvings(at: Index<1>, x: &[u32], floor: u32) -> u8 {
        let (mut value, mut steps) = (x[at[0] + 1], 0);
        while value > floor {
            value /= 2;
            steps += 1;
        }
        steps
    }
}

#[test]
fn generated_code() -> parlane::Result<()> {
    let code = vectorized!(k::halvings, View::from_slice(&[0], 1)?, 1).code();
    for (name, text) in
        [("rust", code.rust), ("ispc", code.ispc), ("cuda", code.cuda), ("report", code.report)]
    {
        insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(name, text) });
    }
    Ok(())
}
