//! In each of these a derive or a macro does more than its name says.
#![allow(unused)]

#[parlane::kernels]
mod derived {
    use core::marker;

    pub struct Counted(pub u32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            Self(self.0 + 100)
        }
    }

    impl Copy for Counted {}

    #[derive(Clone, marker::Copy)]
    pub enum ByPath {
        Only(Counted),
    }

    #[derive(Copy)]
    #[rustfmt::skip]
    #[derive(Clone)]
    pub enum Apart {
        Only(Counted),
    }

    #[kernel]
    pub fn may_copy(x: &u32) {
        let _ = (ByPath::Only(Counted(*x)).clone(), Apart::Only(Counted(*x)).clone());
    }
}

macro_rules! expect {
    () => {
        return 7
    };
}

mod renamed {
    macro_rules! leave {
        () => {
            return 7
        };
    }

    pub(crate) use leave as todo;
}

#[parlane::kernels]
mod messages {
    #[kernel]
    pub fn has_the_name_of_an_attribute(x: &u32) -> u8 {
        assert!(*x < 5, "{}", expect!() as u8);
        1
    }

    #[kernel]
    pub fn has_a_standard_name_in_a_path(x: &u32) -> u8 {
        assert!(*x < 5, "{}", super::renamed::todo!() as u8);
        1
    }
}

macro_rules! word {
    () => {
        u64
    };
}

#[parlane::kernels]
mod repeated {
    pub struct Field(pub word!());
}

macro_rules! after {
    ($statement:stmt; $whole:expr) => {
        #[parlane::kernels]
        mod fragments {
            pub struct Word;

            impl core::ops::Neg for Word {
                type Output = u8;

                fn neg(self) -> u8 {
                    1
                }
            }

            impl core::ops::Sub<Word> for () {
                type Output = u8;

                fn sub(self, _: Word) -> u8 {
                    2
                }
            }

            #[kernel]
            pub fn has_two_statements() -> u8 {
                $statement -Word
            }

            #[kernel]
            pub fn has_one_expression() -> u8 {
                $whole
            }
        }
    };
}

after!((); assert! { true } - Word);

fn main() {
    parlane::Tensor::<repeated::Field>::zeros(&parlane::Device::cpu(), 1);
}
