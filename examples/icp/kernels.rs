//! The kernels of point-to-plane ICP.

pub use plane::*;

#[parlane::kernels]
mod plane {
    use parlane::prelude::*;

    /// One pair's share of the normal equations for a small turn and a shift: the 21 entries of the lower
    /// triangle of JᵀJ, the 6 of Jᵀr, r² and 1.
    #[kernel]
    pub fn terms(source: &[f32; 3], target: &[f32; 3], normal: &[f32; 3]) -> [f32; 29] {
        let (p, n) = (*source, *normal);
        let residual = (p[0] - target[0]) * n[0] + (p[1] - target[1]) * n[1] + (p[2] - target[2]) * n[2];
        let jacobian = [
            p[1] * n[2] - p[2] * n[1],
            p[2] * n[0] - p[0] * n[2],
            p[0] * n[1] - p[1] * n[0],
            n[0],
            n[1],
            n[2],
        ];
        let (mut out, mut next) = ([0.0; 29], 0);
        for row in 0..6 {
            for col in 0..=row {
                out[next] = jacobian[row] * jacobian[col];
                next += 1;
            }
            out[21 + row] = jacobian[row] * residual;
        }
        out[27] = residual * residual;
        out[28] = 1.0;
        out
    }

    pub struct Sample {
        pub point: [f32; 3],
        pub normal: [f32; 3],
    }

    /// A hilly surface over the square from -1 to 1, which has `side` samples each way.
    #[kernel]
    pub fn hills(at: Index<2>, side: usize) -> Sample {
        let [x, y] = [at[1], at[0]].map(|i| 2.0 * i as f32 / side as f32 - 1.0);
        let (z, slope_x, slope_y) = (
            0.2 * (3.0 * x).sin() * (2.0 * y).cos(),
            0.6 * (3.0 * x).cos() * (2.0 * y).cos(),
            -0.4 * (3.0 * x).sin() * (2.0 * y).sin(),
        );
        let length = (1.0 + slope_x * slope_x + slope_y * slope_y).sqrt();
        Sample { point: [x, y, z], normal: [-slope_x / length, -slope_y / length, 1.0 / length] }
    }

    #[kernel]
    pub fn moved(sample: &Sample, pose: [[f32; 4]; 3]) -> [f32; 3] {
        apply(pose, sample.point)
    }

    fn apply(pose: [[f32; 4]; 3], [x, y, z]: [f32; 3]) -> [f32; 3] {
        pose.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
    }

    /// Pairs a point with the sample above or below it, if there is one.
    #[kernel]
    pub fn matched_terms(source: &[f32; 3], target: Grid<Sample, 2>, pose: [[f32; 4]; 3]) -> [f32; 29] {
        let point = apply(pose, *source);
        let [row, col] = [point[1], point[0]]
            .map(|x| ((x + 1.0) / 2.0 * target.shape()[0] as f32).round() as isize as usize);
        match target.get([row, col]) {
            Some(sample) => terms(&point, &sample.point, &sample.normal),
            None => [0.0; 29],
        }
    }
}
