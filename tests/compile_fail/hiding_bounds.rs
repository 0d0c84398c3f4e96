//! Each of these bounds changes an associated type for Rust, or is not one that Rust assumes.
#![allow(unused)]

#[parlane::kernels]
mod hides {
    use core::ops::{Deref, Not};

    fn inverted(word: &u32) -> u32
    where
        for<'a> &'a u32: Not,
    {
        _ = !word;
        0
    }

    #[kernel]
    pub fn the_output_of_an_operator(x: &u32) -> u32 {
        inverted(x)
    }

    fn looped<const N: usize>(words: [u32; N])
    where
        core::array::IntoIter<u32, N>: Iterator,
    {
        for _ in words {}
    }

    #[kernel]
    pub fn the_item_of_an_iterator(x: &u32) {
        looped([*x]);
    }

    fn first<T: Copy>(words: &[u32]) -> T
    where
        usize: core::slice::SliceIndex<[u32], Output = T>,
    {
        *words.get(0usize).unwrap()
    }

    #[kernel]
    pub fn an_element(words: &[u32]) -> u32 {
        first::<u32>(words)
    }

    fn indexed<T, U: Copy>(words: &[T]) -> U
    where
        [T]: core::ops::Index<usize, Output = U>,
    {
        words[0]
    }

    #[kernel]
    pub fn the_output_of_an_index(words: &[u32]) -> u32 {
        indexed::<u32, u32>(words)
    }

    fn by_path<T, U>(words: [T; 1])
    where
        [T; 1]: IntoIterator<Item = U>,
    {
        <[T; 1]>::into_iter(words).count();
    }

    #[kernel]
    pub fn the_item_of_an_array(x: &u32) {
        by_path::<u32, u32>([*x]);
    }

    fn ignored<I: core::slice::SliceIndex<[u32]>>(_: &<[u32] as core::ops::Index<I>>::Output) {}

    #[kernel]
    pub fn the_output_of_a_generic_index(x: &u32) {
        ignored::<usize>(x);
    }

    fn called<T, F: Fn(u32) -> u32>(function: &&F)
    where
        for<'a> &'a F: Fn(u32) -> T,
    {
    }

    #[kernel]
    pub fn the_result_of_a_call() {
        called::<u32, _>(&&|x: u32| x);
    }
}

#[parlane::kernels]
mod is_lost {
    mod elsewhere {
        pub trait Unimported {
            const KIND: u32 = 1;
        }

        impl<T> Unimported for T {}
    }

    pub trait Imported {
        const KIND: u32 = 2;
    }

    impl<T> Imported for T {}

    pub trait Holder
    where
        Self::Held: elsewhere::Unimported,
    {
        type Held;
    }

    impl Holder for u8 {
        type Held = u32;
    }

    fn kind<T, H: Holder<Held = T>>() -> u32 {
        T::KIND
    }

    #[kernel]
    pub fn once_its_type_is_a_parameter() -> u32 {
        kind::<u32, u8>()
    }
}

#[parlane::kernels]
mod is_on_another_type {
    pub trait Holder {
        type Held: IntoIterator<Item: Copy>;

        fn held(&self) -> Self::Held;
    }

    impl Holder for u8 {
        type Held = [u8; 1];

        fn held(&self) -> [u8; 1] {
            [*self]
        }
    }

    fn take<H: Holder>(holder: &H) {
        holder.held();
    }

    #[kernel]
    pub fn which_may_be_a_parameter(x: &u8) {
        take(x);
    }
}

#[parlane::kernels]
mod hides_a_result {
    pub trait Maker {
        fn make(self) -> impl Sized;
    }

    impl Maker for &u32 {
        fn make(self) -> u32 {
            1
        }
    }

    fn made<'a>(x: &'a u32)
    where
        &'a u32: Maker,
    {
        x.make();
    }

    #[kernel]
    pub fn of_a_method(x: &u32) {
        made(x);
    }
}

#[parlane::kernels]
mod gives_a_future {
    pub struct Word;

    fn called(function: impl AsyncFn(u32) -> Word) {
        function(1);
    }

    #[kernel]
    pub fn in_place_of_its_result() {
        called(|_| Word);
    }
}

impl Future for gives_a_future::Word {
    type Output = Self;

    fn poll(self: std::pin::Pin<&mut Self>, _: &mut std::task::Context<'_>) -> std::task::Poll<Self> {
        std::task::Poll::Pending
    }
}

#[parlane::kernels]
mod is_not_met {
    use core::ops::Range;

    pub trait Holder {
        type Held;
    }

    impl Holder for u8 {
        type Held = Range<u32>;
    }

    pub struct Holding<H: Holder>(H::Held);

    pub struct Value<T>(T);

    impl<T> Value<T> {
        fn held<H: Holder<Held = T>>(self) -> Holding<H> {
            Holding(self.0)
        }
    }

    /// The kernel compiler's `into_iter` gives no range, so the field would get a value of another layout.
    #[kernel]
    pub fn by_the_types_of_kernels(x: &u32) -> u32 {
        Value((1..*x).into_iter()).held::<u8>().0.end
    }
}

fn main() {}
