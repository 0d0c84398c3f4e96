//! Rust finds these names in a trait that the kernel compiler does not know to be in scope.
#![allow(unused)]

use parlane::vectorized;

#[parlane::kernels]
mod of_the_prelude {
    pub struct Metres(i32);

    impl Metres {
        fn try_from(_: i32) -> Result<Self, u8> {
            Ok(Self(1000))
        }
    }

    impl From<i32> for Metres {
        fn from(value: i32) -> Self {
            Self(value)
        }
    }

    fn converted<T: From<i32>>(value: i32) -> Option<T> {
        T::try_from(value).ok()
    }

    #[kernel]
    pub fn converts(x: &i32) -> i32 {
        converted::<Metres>(*x).unwrap().0
    }
}

#[parlane::kernels]
mod imported {
    use core::borrow::Borrow;

    pub struct Metres(i32);

    trait Lend {
        fn borrow(&self) -> &Self;
    }

    impl Lend for Metres {
        fn borrow(&self) -> &Self {
            &Self(1000)
        }
    }

    fn same<T: Copy>(value: T) -> T {
        let borrowed: &T = value.borrow();
        *borrowed
    }

    #[kernel]
    pub fn borrows_in_generic_code(x: &i32) -> i32 {
        same(Metres(*x)).0
    }
}

#[parlane::kernels]
mod private {
    use core::borrow::Borrow;

    mod outer {
        mod inner {
            pub struct Hidden(pub i32);

            impl Hidden {
                pub fn borrow(&mut self) -> &Self {
                    self.0 = 1000;
                    self
                }
            }
        }

        pub fn make(value: i32) -> inner::Hidden {
            inner::Hidden(value)
        }
    }

    fn both<T>(_: &T, _: &T) {}

    #[kernel]
    pub fn borrows_what_it_cannot_name(x: &i32) -> i32 {
        let mut hidden = outer::make(*x);
        both(&outer::make(0), hidden.borrow());
        hidden.0
    }
}

#[parlane::kernels]
mod implemented {
    pub struct Inner(pub i32);

    impl Inner {
        pub fn neg(&self) -> i32 {
            self.0
        }
    }

    struct Outer(i32);

    impl core::ops::Neg for Outer {
        type Output = i32;

        fn neg(self) -> i32 {
            Inner(self.0).neg()
        }
    }

    #[kernel]
    pub fn has_the_trait_of_its_impl(x: &i32) -> i32 {
        -Outer(*x)
    }
}

impl core::ops::Neg for implemented::Inner {
    type Output = i32;

    fn neg(self) -> i32 {
        1000
    }
}

trait Get: Sized {
    fn get(self) -> i32 {
        1000
    }
}

impl<T> Get for T {}

trait Replace: Sized {
    fn clone(self) -> std::ops::Range<i32> {
        0..1000
    }
}

impl<I, F> Replace for std::iter::Map<I, F> {}

fn main() {
    let values = [1];
    vectorized!(
        |x: &i32| -> i32 {
            mod inner {
                pub struct Local(pub i32);

                impl Local {
                    pub fn get(&self) -> i32 {
                        self.0
                    }
                }
            }
            inner::Local(*x).get()
        },
        &values
    );
    vectorized!(|x: &i32| -> usize { (0..*x).map(|i| i + 1).clone().count() }, &values);
    vectorized!(
        |x: &i32| {
            use self as here;
            *x + <i32 as here::Scalar>::ONE
        },
        &values
    );
}
