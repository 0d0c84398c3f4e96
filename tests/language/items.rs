//! Functions, structs, enums, traits, modules and overloads.

use parlane::{Device, Float, Index, Result, Tensor, kernels, parallel_for, transform, vectorized};

use self::geometry::{Hit, Ray, Vec3};
use crate::common::{Suite, tensor};
use crate::harness::edges;
use crate::{agree, gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: structs, generics, enums_and_traits, shadowed_names, two_type_parameters, a_generic_caller, same_name, closures, fast);
}

#[kernels]
mod geometry {
    use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg, Sub};

    use parlane::Float;

    #[derive(Debug, Default, PartialEq)]
    pub struct Vec3<T> {
        pub x: T,
        pub y: T,
        pub z: T,
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Ray {
        pub id: u8,
        pub origin: Vec3<f32>,
        pub direction: [f32; 3],
    }

    #[derive(Debug, Default)]
    pub struct Hit(pub bool, pub f64, pub Vec3<f32>, pub u16);

    impl<T: Float> Vec3<T> {
        const UP: Self = Self { x: T::ZERO, y: T::ONE, z: T::ZERO };

        fn dot(&self, other: Self) -> T {
            self.x * other.x + self.y * other.y + self.z * other.z
        }

        fn normalize(&mut self) {
            *self = *self * self.dot(*self).sqrt().recip();
        }
    }

    impl<T> From<[T; 3]> for Vec3<T> {
        fn from([x, y, z]: [T; 3]) -> Self {
            Self { x, y, z }
        }
    }

    impl<T: Float> Add for Vec3<T> {
        type Output = Self;
        fn add(self, other: Self) -> Self::Output {
            Vec3 { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
        }
    }

    impl<T: Float> AddAssign for Vec3<T> {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    impl<T: Float> Mul<T> for Vec3<T> {
        type Output = Self;
        fn mul(self, by: T) -> Self {
            [self.x, self.y, self.z].map(|part| part * by).into()
        }
    }

    impl Mul<Vec3<f32>> for f32 {
        type Output = Vec3<f32>;
        fn mul(self, vector: Vec3<f32>) -> Vec3<f32> {
            vector * self
        }
    }

    impl<T: Float> Neg for Vec3<T> {
        type Output = Self;
        fn neg(self) -> Self {
            self * T::of(-1)
        }
    }

    impl<T: Float> Sub for Vec3<T> {
        type Output = Self;
        fn sub(self, other: Self) -> Self {
            self + -other
        }
    }

    impl<T> Index<usize> for Vec3<T> {
        type Output = T;
        fn index(&self, axis: usize) -> &T {
            match axis {
                0 => &self.x,
                1 => &self.y,
                _ => &self.z,
            }
        }
    }

    impl<T> IndexMut<usize> for Vec3<T> {
        fn index_mut(&mut self, axis: usize) -> &mut T {
            match axis {
                0 => &mut self.x,
                1 => &mut self.y,
                _ => &mut self.z,
            }
        }
    }

    mod sphere {
        use super::*;

        pub(super) fn distance(Ray { origin, direction, .. }: &Ray, radius: f32) -> Option<f32> {
            let along = origin.dot(Vec3::from(*direction));
            let square = along * along - origin.dot(*origin) + radius * radius;
            (square >= 0.0).then(|| -along - square.sqrt())
        }
    }

    #[kernel]
    pub fn trace(ray: &Ray, radius: &f32) -> Hit {
        let Some(t) = sphere::distance(ray, *radius) else {
            return Hit { 3: ray.id.into(), ..Default::default() };
        };
        let mut normal = ray.origin + t * Vec3::from(ray.direction);
        normal.normalize();
        normal += Vec3::UP - Vec3 { z: 2.0, ..normal };
        for axis in 0..3 {
            normal[axis] *= 2.0;
        }
        normal[ray.id as usize % 3] -= 1.0;
        Hit(normal != Vec3::default(), normal[ray.id as usize / 2] as f64, normal, 7)
    }
}

#[kernels]
mod k {
    use parlane::prelude::*;

    type Matrix<T, const R: usize, const C: usize> = [[T; C]; R];

    fn product<T: Number, const R: usize, const K: usize, const C: usize>(
        a: &Matrix<T, R, K>,
        b: &Matrix<T, K, C>,
    ) -> Matrix<T, R, C> {
        core::array::from_fn(|r| core::array::from_fn(|c| (0..K).map(|k| a[r][k] * b[k][c]).sum()))
    }

    fn order<T: PartialOrd>(low: &mut T, high: &mut T) {
        if *high < *low {
            core::mem::swap(low, high);
        }
    }

    fn twice(mut x: f64, step: impl Fn(f64) -> f64) -> f64 {
        for _ in 0..2 {
            x = step(x);
        }
        x
    }

    #[kernel(T = [f32, i32])]
    pub fn generics<T>(a: &T, b: &T) -> [[T; 2]; 2]
    where
        T: Number,
    {
        let (mut low, mut high) = (*a, *b);
        order(&mut low, &mut high);
        let far = twice(low.cast(), |x| x * x + high.cast::<f64>()).cast::<T>();
        product(
            &[[low, T::ONE, far], [T::of(2.5), high.min(T::of(3)), T::ZERO]],
            &[[high, low.abs()], [T::ONE; 2], [T::ONE, T::ZERO]],
        )
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    enum Shape {
        Point,
        Circle(f32),
        Box { width: f32, height: i32 },
    }

    #[derive(Clone, Copy)]
    enum Level {
        Low = -2,
        High,
        Top = 40,
    }

    trait Area {
        const SCALE: f32 = 2.0;
        fn area(&self) -> f32;
        fn scaled(&self) -> f32 {
            self.area() * Self::SCALE
        }
    }

    impl Area for Shape {
        fn area(&self) -> f32 {
            match *self {
                Self::Point => 0.0,
                Self::Circle(radius) => std::f32::consts::PI * radius.powi(2),
                Self::Box { width, height } => width * height as f32,
            }
        }
    }

    fn shape(n: i32) -> Shape {
        use Shape::*;
        [Point, Circle(n as f32), Box { width: 0.5, height: n }][n.rem_euclid(3) as usize]
    }

    #[kernel]
    pub fn enums_and_traits(a: &i32, b: &i32) -> [f32; 3] {
        let level = match a.cmp(b) {
            std::cmp::Ordering::Less => Level::Low,
            std::cmp::Ordering::Equal => Level::High,
            std::cmp::Ordering::Greater => Level::Top,
        };
        let larger = if shape(*a) < shape(*b) { shape(*b) } else { shape(*a) };
        [larger.scaled() + Area::area(&larger), level as i32 as f32, f32::from((*a, *b) >= (2, 3))]
    }

    #[allow(non_camel_case_types, non_snake_case)]
    pub mod shadows {
        type f32 = u8;

        fn Some(x: f32) -> f32 {
            x / 2
        }

        // These are keywords in ISPC or CUDA C.
        #[kernel]
        pub fn r#in(new: &f32, uniform: &f32) -> f32 {
            let (print, threadIdx, größe) = (Some(*new), *uniform, f32::MAX);
            print.wrapping_add(threadIdx) ^ größe
        }
    }

    #[kernel(T = [bool, i8, u16, i32, u32, i64, u64, f32, f64], U = [bool, i8, u8, i32, u32, i64, u64, f32, f64])]
    pub fn convert<T: Scalar, U: Scalar>(x: &T, _: &U) -> U {
        x.cast()
    }

    #[kernel(T = [f32, f64])]
    pub fn saxpy<T: Float>(y: &mut T, x: &T, a: T) {
        *y += a * *x;
    }

    #[kernel]
    pub fn scale(x: &i32) -> i32 {
        x * 2
    }

    #[kernel(fast, T = [f32, f64])]
    pub fn fast<T: Float>(x: &T) -> T {
        *x * *x - x.exp() * x.sin() + x.ln_1p().powf(*x) + x.sin_cos().1
    }
}

#[kernels]
mod other {
    #[kernel]
    pub fn scale(x: &i32) -> i32 {
        x * 3
    }
}

fn structs(device: &Device) -> Result<()> {
    let ray = |id: u8| Ray {
        id,
        origin: Vec3 { x: f32::from(id) * 0.3, y: 0.2, z: -5.0 },
        direction: [0.0, 0.0, 1.0],
    };
    agree!(device, geometry::trace, (0..9).map(ray).collect::<Vec<_>>(), [0.1, 1.0, 1.5, 2.0, 9.0]);
    assert!(matches!(geometry::trace(&ray(0), &1.0), Hit(true, ..)));
    Ok(())
}

fn generics(device: &Device) -> Result<()> {
    agree!(device, k::generics, edges::<f32>(), edges::<f32>());
    agree!(device, k::generics, [-3, 0, 2, 9], [-5, 1, 4]);
    Ok(())
}

fn enums_and_traits(device: &Device) -> Result<()> {
    agree!(device, k::enums_and_traits, (-4..9).collect::<Vec<_>>(), (-4..9).collect::<Vec<_>>());
    Ok(())
}

fn shadowed_names(device: &Device) -> Result<()> {
    gives!(device, k::shadows::r#in, [9u8], [1u8] => [250u8]);
    Ok(())
}

fn two_type_parameters(device: &Device) -> Result<()> {
    macro_rules! from {
        ($($from:ty)*) => { $(from!(@ $from: bool i8 u8 i32 u32 i64 u64 f32 f64);)* };
        (@ $from:ty: $($to:ty)*) => { $(agree!(device, k::convert, edges::<$from>(), [<$to>::default()]);)* };
    }
    from!(bool i8 u16 i32 u32 i64 u64 f32 f64);
    Ok(())
}

fn a_generic_caller(device: &Device) -> Result<()> {
    fn run<T: Float>(device: &Device) -> Result<Vec<T>> {
        let (x, mut y) = (tensor(device, &[T::ONE, T::of(2)]), Tensor::zeros(device, 2)?);
        parallel_for(device, 2, vectorized!(k::saxpy, &mut y, &x, T::of(1.5)))?;
        y.to_vec()
    }
    assert_eq!((run::<f32>(device)?, run::<f64>(device)?), (vec![1.5, 3.0], vec![1.5, 3.0]));
    Ok(())
}

fn same_name(device: &Device) -> Result<()> {
    gives!(device, k::scale, [5] => [10]);
    gives!(device, other::scale, [5] => [15]);
    Ok(())
}

fn closures(device: &Device) -> Result<()> {
    let (x, mut y) = (tensor(device, &[1.0f32, 2.0, 3.0]), Tensor::<f32>::zeros(device, 3)?);
    parallel_for(device, 3, vectorized!(|y: &mut f32, x: &f32| *y = *x + 2.0, &mut y, &x))?;
    let mut pairs = Tensor::zeros(device, 3)?;
    let early = vectorized!(
        |at: Index<1>, y: &f32, by: f32| {
            if at[0] == 1 {
                return [0.0; 2];
            }
            [y * by, Float::exp(0.0)]
        },
        &y,
        10.0
    );
    assert_eq!(
        transform(device, &mut pairs, early).and_then(|()| pairs.to_vec())?,
        [[30.0, 1.0], [0.0, 0.0], [50.0, 1.0]]
    );
    Ok(())
}

fn fast(device: &Device) -> Result<()> {
    fn run<T: Float>(device: &Device, tolerance: f64) -> Result<()> {
        let x: Vec<T> = (1..100).map(|i| T::of(f64::from(i) / 40.0)).collect();
        let mut out = Tensor::zeros(device, x.len())?;
        transform(device, &mut out, vectorized!(k::fast, &tensor(device, &x)))?;
        assert!(
            out.to_vec()?
                .iter()
                .zip(&x)
                .all(|(&found, x)| (found - k::fast(x)).abs().cast::<f64>() < tolerance)
        );
        Ok(())
    }
    run::<f32>(device, 1e-5).and(run::<f64>(device, 1e-13))
}
