//! With debug assertions this constant is 1 to rustc, and in a kernel it is 4. No code may count on their agreeing.
#![forbid(unsafe_code)]

#[parlane::kernels]
mod k {
    const LEN: usize = {
        let mut len = 4;
        debug_assert!({
            len = 1;
            true
        });
        len
    };

    pub struct Put(pub usize);

    impl core::ops::Shl<&mut [u32; 1]> for Put {
        type Output = ();

        fn shl(self, own: &mut [u32; LEN]) {
            own[self.0] = 1;
        }
    }

    #[kernel]
    pub fn operates(own: &mut [u32; 1], at: usize) {
        Put(at) << own;
    }

    pub struct Row<const N: usize>(pub [u32; N]);

    impl Default for Row<1> {
        fn default() -> Row<LEN> {
            Row([1; LEN])
        }
    }

    #[kernel]
    pub fn takes(own: &mut Row<1>) {
        core::mem::take(own);
    }

    #[repr(u8)]
    enum Maybe<'a> {
        Nothing = LEN as u8,
        Just(&'a u32) = 4,
    }

    #[kernel]
    pub fn reads(all: &[u32]) -> u32 {
        if let Maybe::Just(x) = all.first().map_or(Maybe::Nothing, Maybe::Just) { *x } else { 0 }
    }
}

fn main() {}
