//! The kernels of the demo, each written once.

pub use once::*;

/// The weight of a neighbour is exp(-SPACE * pixels² - range * units²): a Gaussian of 2.5 pixels,
/// times one of 3 cm.
pub const SPACE: f32 = 0.5 / (2.5 * 2.5);

pub const VOXELS: [usize; 3] = [256; 3];
/// Where the camera stands in the volume: a turn about y, and a shift.
const ANGLE: f64 = 0.1;
const SHIFT: [f64; 3] = [0.05, -0.02, 0.1];

/// How a frame's values and pixels stand for points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    pub units_per_metre: f32,
    /// In pixels, along x and y.
    pub focal: [f32; 2],
    pub centre: [f32; 2],
}

impl Sensor {
    /// The Kinect of the TUM RGB-D frames, and of the generated scene.
    pub const TUM: Self = Self { units_per_metre: 5000.0, focal: [525.0; 2], centre: [319.5, 239.5] };

    /// The filter's `range`: see `SPACE`.
    pub const fn range(self) -> f32 {
        let spread = self.units_per_metre * 3.0 / 100.0;
        0.5 / (spread * spread)
    }

    pub fn camera(self, limit: f32) -> Camera {
        Camera { focal: self.focal, centre: self.centre, units: self.units_per_metre, limit }
    }
}

impl Volume {
    /// A cube of 4 m in front of the origin.
    pub const CUBE: Self = {
        let voxel = 4.0 / VOXELS[0] as f32;
        Self { corner: [-2.0, -2.0, 0.0], voxel, truncation: 4.0 * voxel }
    };
}

impl Pose {
    /// A turn about the y axis, and then a shift.
    fn new(angle: f64, [x, y, z]: [f64; 3]) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self([[cos, 0.0, sin, x], [0.0, 1.0, 0.0, y], [-sin, 0.0, cos, z]].map(|row| row.map(|x| x as f32)))
    }

    pub fn of_camera() -> Self {
        Self::new(ANGLE, SHIFT)
    }

    /// The inverse of `of_camera`.
    pub fn to_camera() -> Self {
        let ((sin, cos), [x, y, z]) = (ANGLE.sin_cos(), SHIFT);
        Self::new(-ANGLE, [sin * z - cos * x, -y, -sin * x - cos * z])
    }
}

#[parlane::kernels]
mod once {
    use parlane::prelude::*;

    pub struct Camera {
        pub focal: [f32; 2],
        pub centre: [f32; 2],
        /// The depth of one metre, and the metres from which readings are dropped.
        pub units: f32,
        pub limit: f32,
    }

    impl Camera {
        fn point(&self, row: usize, col: usize, z: f32) -> [f32; 3] {
            [
                (col as f32 - self.centre[0]) * z / self.focal[0],
                (row as f32 - self.centre[1]) * z / self.focal[1],
                z,
            ]
        }
    }

    pub struct Pose(pub [[f32; 4]; 3]);

    impl Pose {
        fn apply(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
            self.0.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
        }
    }

    /// In metres.
    pub struct Volume {
        pub corner: [f32; 3],
        pub voxel: f32,
        pub truncation: f32,
    }

    /// A 7x7 bilateral filter, which leaves out pixels with no reading.
    #[kernel]
    pub fn bilateral(at: Index<2>, depth: Grid<u16, 2>, space: f32, range: f32) -> f32 {
        let centre = f32::from(depth[at]);
        if centre == 0.0 {
            return 0.0;
        }
        let (mut sum, mut total) = (0.0, 0.0);
        for dy in -3..4isize {
            for dx in -3..4isize {
                if let Some(&value) =
                    depth.get([at[0].wrapping_add_signed(dy), at[1].wrapping_add_signed(dx)])
                    && value != 0
                {
                    let (value, near) = (f32::from(value), (dx * dx + dy * dy) as f32 * space);
                    let weight = (-near - (value - centre) * (value - centre) * range).exp();
                    sum += weight * value;
                    total += weight;
                }
            }
        }
        sum / total
    }

    /// The same, with fused multiply-add and a GPU's own `exp`.
    #[kernel(fast)]
    pub fn bilateral_fast(at: Index<2>, depth: Grid<u16, 2>, space: f32, range: f32) -> f32 {
        bilateral(at, depth, space, range)
    }

    #[kernel]
    pub fn unproject(at: Index<2>, depth: &u16, camera: Camera) -> Option<[f32; 3]> {
        let z = f32::from(*depth) / camera.units;
        (z > 0.0 && z < camera.limit).then(|| camera.point(at[0], at[1], z))
    }

    /// For each point that `unproject` keeps, the normal of the filtered surface, toward the camera.
    #[kernel]
    pub fn normal(at: Index<2>, depth: &u16, filtered: Grid<f32, 2>, camera: Camera) -> Option<[f32; 3]> {
        unproject(at, depth, camera)?;
        let [right, left, below, above] =
            [[0, 1], [0, -1], [1, 0], [-1, 0]].map(|[dy, dx]| neighbour(at, dy, dx, filtered, camera));
        let (u, v) = (minus(below, above), minus(right, left));
        let cross = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        Some(unit(cross).unwrap_or([0.0, 0.0, -1.0]))
    }

    /// The point of a neighbouring pixel, or that of the pixel itself at an edge or a hole.
    fn neighbour(at: Index<2>, dy: isize, dx: isize, filtered: Grid<f32, 2>, camera: Camera) -> [f32; 3] {
        let (row, col, own) = (at[0].wrapping_add_signed(dy), at[1].wrapping_add_signed(dx), filtered[at]);
        match filtered.get([row, col]) {
            Some(&depth) if (depth - own).abs() < 0.05 * own => camera.point(row, col, depth / camera.units),
            _ => camera.point(at[0], at[1], own / camera.units),
        }
    }

    fn minus(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
        [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
    }

    fn unit(v: [f32; 3]) -> Option<[f32; 3]> {
        let length = (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]).sqrt();
        (length > 0.0).then(|| v.map(|x| x / length))
    }

    /// Adds a frame to one voxel's running mean of the truncated distance to the surface.
    #[kernel]
    pub fn integrate(
        distance: &mut f32,
        weight: &mut f32,
        at: Index<3>,
        depth: Grid<u16, 2>,
        camera: Camera,
        to_camera: Pose,
        volume: Volume,
    ) {
        let Volume { corner, voxel, truncation } = volume;
        let [x, y, z] = to_camera.apply([
            at[2] as f32 * voxel + corner[0],
            at[1] as f32 * voxel + corner[1],
            at[0] as f32 * voxel + corner[2],
        ]);
        let [rows, cols] = depth.shape();
        let (u, v) = (camera.focal[0] * x / z + camera.centre[0], camera.focal[1] * y / z + camera.centre[1]);
        if !(z > 0.0 && u >= 0.0 && v >= 0.0 && u <= (cols - 1) as f32 && v <= (rows - 1) as f32) {
            return;
        }
        let metres = f32::from(depth[[v as usize, u as usize]]) / camera.units;
        if metres > 0.0 && metres <= camera.limit && metres - z >= -truncation {
            *distance = (*distance * *weight + ((metres - z) / truncation).min(1.0)) / (*weight + 1.0);
            *weight += 1.0;
        }
    }

    /// The same, with fused multiply-add.
    #[kernel(fast)]
    pub fn integrate_fast(
        distance: &mut f32,
        weight: &mut f32,
        at: Index<3>,
        depth: Grid<u16, 2>,
        camera: Camera,
        to_camera: Pose,
        volume: Volume,
    ) {
        integrate(distance, weight, at, depth, camera, to_camera, volume);
    }

    /// The distance at a point, by trilinear interpolation, if all eight voxels have been seen.
    fn sample(
        point: [f32; 3],
        distances: Grid<f32, 3>,
        weights: Grid<f32, 3>,
        volume: Volume,
    ) -> Option<f32> {
        let [x, y, z] = minus(point, volume.corner).map(|x| x / volume.voxel);
        if x < 0.0 || y < 0.0 || z < 0.0 {
            return None;
        }
        let mut sum = 0.0;
        for corner in 0..8usize {
            let voxel =
                [z as usize + (corner >> 2), y as usize + (corner >> 1 & 1), x as usize + (corner & 1)];
            if *weights.get(voxel)? == 0.0 {
                return None;
            }
            let share = (1.0 - (z - voxel[0] as f32).abs())
                * (1.0 - (y - voxel[1] as f32).abs())
                * (1.0 - (x - voxel[2] as f32).abs());
            sum += share * distances[voxel];
        }
        Some(sum)
    }

    /// The depth at which a pixel's ray first enters the surface, in the camera's units, or 0.
    #[kernel]
    pub fn cast(
        at: Index<2>,
        distances: Grid<f32, 3>,
        weights: Grid<f32, 3>,
        camera: Camera,
        pose: Pose,
        volume: Volume,
    ) -> f32 {
        let (mut z, mut step, mut before) = (0.3, 0.0, 0.0);
        while z < camera.limit.min(8.0) {
            match sample(pose.apply(camera.point(at[0], at[1], z)), distances, weights, volume) {
                Some(now) if before > 0.0 && now <= 0.0 => {
                    return (z - step * now / (now - before)) * camera.units;
                }
                Some(now) => before = now,
                None => before = 0.0,
            }
            step = volume.voxel.max(0.6 * before * volume.truncation);
            z += step;
        }
        0.0
    }
}
