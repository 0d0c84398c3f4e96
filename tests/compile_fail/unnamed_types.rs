//! Each claim here is about a type or a trait that has no name where the claim would stand.
#![allow(unused)]

#[parlane::kernels]
mod k {
    pub trait Small {}

    pub struct Wrapped<U>(pub Option<U>, pub i32);

    impl<T: Small, U> From<T> for Wrapped<U> {
        fn from(_: T) -> Self {
            Self(None, 1)
        }
    }

    #[kernel]
    pub fn converts_to_itself() -> i32 {
        struct Local;
        Wrapped::<Local>::from(Wrapped(Some(Local), 2)).1
    }

    #[kernel]
    pub fn has_an_impl_beside_a_macro() -> i32 {
        #[derive(Default)]
        struct Local(i32);

        fn on_the_host() {
            println!();
            impl Local {
                fn default() -> Self {
                    Self(2)
                }
            }
        }
        Local::default().0
    }
}

impl exported::traits::Cost<u16> for exported::types::Exported {
    fn cost() -> i32 {
        2
    }
}

#[parlane::kernels]
mod moved {
    pub mod library {
        pub trait Get: Sized {
            fn get(self) -> i32 {
                2
            }
        }

        pub struct Wrapped<T>(pub T);

        impl<T> Wrapped<T> {
            fn get(&self) -> i32 {
                1
            }
        }

        trait Size {
            fn size(&self) -> i32 {
                1
            }
        }

        impl<T> Size for Wrapped<T> {}

        fn on_the_host() {
            println!();
            impl<T> Wrapped<T> {
                fn size(&self) -> i32 {
                    2
                }
            }
        }

        pub fn both<T>(wrapped: Wrapped<T>) -> i32 {
            wrapped.size() + wrapped.get()
        }
    }

    #[kernel]
    pub fn passes_a_local_type() -> i32 {
        struct Local;
        library::both(library::Wrapped(Local))
    }
}

impl<T> moved::library::Get for moved::library::Wrapped<T> {}

mod u8 {
    pub fn from<T>(_: T) -> u8 {
        99
    }
}

#[parlane::kernels]
mod exported {
    pub mod traits {
        pub use self::hidden::Cost;

        mod hidden {
            pub trait Cost<A> {
                fn cost() -> i32;
            }
        }
    }

    pub mod types {
        pub use self::hidden::Exported;

        mod hidden {
            pub struct Exported;
        }
    }

    impl traits::Cost<u8> for types::Exported {
        fn cost() -> i32 {
            1
        }
    }

    #[kernel]
    pub fn has_another_impl_outside() -> i32 {
        <types::Exported as traits::Cost<u16>>::cost()
    }
}

fn beside_a_module_of_constants() {
    mod u32 {
        pub const NUMBER: u32 = 9;
    }

    parlane::vectorized!(|| {
        trait Numbered {
            const NUMBER: u32 = 1;
        }

        impl Numbered for u32 {}

        u32::NUMBER
    });
}

fn main() {
    parlane::vectorized!(
        |x: &i32| -> i64 {
            struct Local(i32);

            impl From<Local> for u8 {
                fn from(local: Local) -> u8 {
                    local.0 as u8
                }
            }
            u8::from(Local(*x)) as i64
        },
        &[0]
    );
}
