//! In each of these a choice depends on a type that the kernel compiler learns too late, or reads in the wrong place.
#![allow(unused, non_camel_case_types)]

#[parlane::kernels]
mod refused {
    pub struct Word(pub u32);

    impl core::ops::Mul<u32> for Word {
        type Output = core::ops::Range<u32>;

        fn mul(self, end: u32) -> Self::Output {
            self.0..end
        }
    }

    impl core::ops::Mul<u8> for Word {
        type Output = ();

        fn mul(self, _: u8) {}
    }

    #[kernel]
    pub fn resumes_a_late_range() -> u32 {
        let end = 9;
        let mut range = Word(1) * end;
        let _: u32 = end;
        (&mut range).next();
        range.start
    }

    impl core::ops::Index<Word> for (u32,) {
        type Output = u32;

        fn index(&self, _: Word) -> &u32 {
            &1
        }
    }

    #[kernel]
    pub fn indexes_by_an_unknown(x: &u32) -> u32 {
        (&(*x,))[Default::default()]
    }

    impl Default for Word {
        fn default() -> Self {
            Self(0)
        }
    }

    impl From<u8> for Word {
        fn from(_: u8) -> Self {
            Self(1)
        }
    }

    fn made<T: Default>() -> T
    where
        Word: From<u8>,
    {
        T::from(Default::default())
    }

    #[kernel]
    pub fn converts_by_another_types_bound() -> Word {
        made()
    }

    #[kernel]
    pub fn names_another_index(at: parlane::Index<1>) -> usize {
        *<parlane::Index<1> as core::ops::Index<Key>>::index(&at, Default::default())
    }

    #[derive(Default)]
    pub struct Key;

    trait Viewed<u8>: AsRef<u8> {}

    impl Viewed<Word> for Option<u32> {}

    fn view<T: Viewed<Word>>(value: T) {
        value.as_ref();
    }

    #[kernel]
    pub fn has_a_parameter_with_a_primitives_name(x: &u32) {
        view(Some(*x));
    }
}

impl AsRef<refused::Word> for Option<u32> {
    fn as_ref(&self) -> &refused::Word {
        &refused::Word(0)
    }
}

#[parlane::kernels]
mod confirmed {
    #[kernel]
    pub fn meets_a_standard_trait_first(x: &u32) {
        (&mut Some(*x)).as_ref();
    }
}

impl std::ops::Index<refused::Key> for parlane::Index<1> {
    type Output = usize;

    fn index(&self, _: refused::Key) -> &usize {
        &99
    }
}

fn main() {}
