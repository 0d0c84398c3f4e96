//! Types that have a name in only a part of the module. rustc is asked about those too, and they must still build.

use parlane::{Device, Result, kernels, transform, vectorized};

use crate::common::Suite;
use crate::{gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: private_types_meet_bounds, constants_can_call_functions);
    tests!(suite: a_closure_can_declare_a_type);
}

#[kernels]
mod k {
    pub trait Size {
        fn size(&self) -> i32;
    }

    pub struct Pair<T>(pub T, pub T);

    impl<T: Size> Pair<T> {
        pub fn total(&self) -> i32 {
            self.0.size() + self.1.size()
        }
    }

    impl<T: core::ops::Neg<Output = T>> core::ops::Neg for Pair<T> {
        type Output = Self;

        fn neg(self) -> Self {
            Self(-self.0, -self.1)
        }
    }

    pub mod shapes {
        pub use self::ball::Ball;

        mod ball {
            pub struct Ball(pub i32);

            impl super::super::Size for Ball {
                fn size(&self) -> i32 {
                    self.0
                }
            }
        }
    }

    mod rods {
        use super::{Pair, Size};

        struct Rod(i32);

        impl Size for Rod {
            fn size(&self) -> i32 {
                self.0
            }
        }

        impl core::ops::Neg for Rod {
            type Output = Self;

            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        pub fn total(x: i32) -> i32 {
            (-Pair(Rod(x), Rod(1))).total()
        }
    }

    fn of_local_types<T>(_: T, x: &i32) -> i32 {
        #[derive(Default)]
        struct Count(i32);

        struct Lent<'a, F>(&'a i32, F);

        impl Size for Count {
            fn size(&self) -> i32 {
                self.0
            }
        }

        impl<F> Size for Lent<'_, F> {
            fn size(&self) -> i32 {
                *self.0
            }
        }

        Pair(Count::default(), Count(*x)).total() + Lent(x, || ()).size() + Lent(x, x).size()
    }

    #[kernel]
    pub fn totals(x: &i32) -> [i32; 3] {
        [Pair(shapes::Ball(*x), shapes::Ball(2)).total(), rods::total(*x), of_local_types(0u8, x)]
    }

    const fn twice(count: usize) -> usize {
        count * 2
    }

    #[kernel]
    pub fn lengths(_: &i32) -> [usize; 2] {
        [[0u8; twice(1 + 2)].len(), [0u8; 2usize.pow(3)].len()]
    }
}

fn private_types_meet_bounds(device: &Device) -> Result<()> {
    gives!(device, k::totals, [10] => [[12, -11, 30]]);
    Ok(())
}

fn constants_can_call_functions(device: &Device) -> Result<()> {
    gives!(device, k::lengths, [0] => [[6, 8]]);
    Ok(())
}

fn a_closure_can_declare_a_type() -> Result<()> {
    let mut out = [0];
    let kernel = vectorized!(
        |x: &i32| {
            #[derive(Clone, Default)]
            struct Sum(i32);
            Sum::default().clone().0 + *x
        },
        &[7]
    );
    transform(&Device::cpu(), &mut out, kernel)?;
    assert_eq!(out, [7]);
    Ok(())
}
