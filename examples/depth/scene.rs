//! From depth frames to a point cloud, a TSDF volume and a view of it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use parlane::reduce::{self, Sum};
use parlane::{Device, Result, Tensor, compact, ops, parallel_for, parallel_reduce, transform, vectorized};

use crate::common::progress;
use crate::frame::Frame;
use crate::kernels::{self as k, Pose, SPACE, Sensor, VOXELS, Volume};

/// The volume is of all the frames, and the rest of the first.
#[derive(PartialEq)]
pub struct Scene {
    pub filtered: Vec<f32>,
    pub points: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub centroid: [f32; 3],
    pub voxels_seen: usize,
    /// The depths that the camera would measure of the volume.
    pub rendered: Vec<f32>,
}

impl Scene {
    pub fn build(device: &Device, frames: &[Frame], sensor: Sensor, limit: f32) -> Result<Self> {
        let shape = frames[0].shape;
        let (camera, depth) = (sensor.camera(limit), frames[0].on(device)?);
        let mut filtered = Tensor::zeros(device, shape)?;
        transform(device, &mut filtered, vectorized!(k::bilateral, &depth, SPACE, sensor.range()))?;

        let points = compact(device, shape, vectorized!(k::unproject, &depth, camera))?;
        let normals = compact(device, shape, vectorized!(k::normal, &depth, &filtered, camera))?;
        let sum = parallel_reduce(device, points.len(), vectorized!(ops::copy, &points), Sum)?;

        let (volume, to_camera) = (Volume::CUBE, Pose::to_camera());
        let (mut distances, mut weights) = (Tensor::zeros(device, VOXELS)?, Tensor::zeros(device, VOXELS)?);
        for (done, frame) in frames.iter().enumerate() {
            let depth = frame.on(device)?;
            parallel_for(
                device,
                VOXELS,
                vectorized!(k::integrate, &mut distances, &mut weights, &depth, camera, to_camera, volume),
            )?;
            progress("integrating", done + 1, frames.len());
        }
        let mut rendered = Tensor::zeros(device, shape)?;
        transform(
            device,
            &mut rendered,
            vectorized!(k::cast, &distances, &weights, camera, Pose::of_camera(), volume),
        )?;

        Ok(Self {
            filtered: filtered.to_vec()?,
            points: points.to_vec()?,
            normals: normals.to_vec()?,
            centroid: sum.map(|sum| sum / points.len().max(1) as f32),
            voxels_seen: reduce::count(device, VOXELS, vectorized!(|weight: &f32| *weight > 0.0, &weights))?,
            rendered: rendered.to_vec()?,
        })
    }

    /// The median distance between the rendered and the filtered depths, where there are both.
    pub fn rendering_error(&self) -> Option<f32> {
        let both = self.rendered.iter().zip(&self.filtered).filter(|&(&a, &b)| a > 0.0 && b > 0.0);
        let mut errors: Vec<_> = both.map(|(a, b)| (a - b).abs()).collect();
        errors.sort_by(f32::total_cmp);
        errors.get(errors.len() / 2).copied()
    }

    pub fn write_ply(&self, path: &Path) -> io::Result<()> {
        let mut file = BufWriter::new(File::create(path)?);
        let properties =
            ["x", "y", "z", "nx", "ny", "nz"].map(|name| format!("property float {name}\n")).concat();
        write!(
            file,
            "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{properties}end_header\n",
            self.points.len()
        )?;
        self.points
            .iter()
            .zip(&self.normals)
            .flat_map(|(point, normal)| point.iter().chain(normal))
            .try_for_each(|x| file.write_all(&x.to_le_bytes()))?;
        file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A wall at 2 m that fills the view, in two scales and two sizes.
    #[test]
    fn the_cloud_follows_the_sensor() -> Result<()> {
        let half = Sensor { units_per_metre: 1000.0, focal: [262.5, 131.25], centre: [159.5, 119.5] };
        for (sensor, shape, depth) in [(Sensor::TUM, [480, 640], 10_000), (half, [240, 320], 2000)] {
            let frame = Frame { shape, depths: vec![depth; shape[0] * shape[1]] };
            let scene = Scene::build(&Device::cpu(), &[frame], sensor, 4.0)?;
            let [x, y] = [0, 1].map(|axis| -2.0 * sensor.centre[axis] / sensor.focal[axis]);
            assert_eq!((scene.points[0], scene.centroid[2]), ([x, y, 2.0], 2.0));
        }
        Ok(())
    }

    /// The figures are Open3D 0.20's for the frame `tum_depth.png` of its 0.12 test data.
    #[test]
    #[ignore = "needs that frame's path in PARLANE_DEPTH_FRAME"]
    fn the_counts_match_open3d() -> Result<()> {
        let frames = [Frame::read(std::env::var_os("PARLANE_DEPTH_FRAME").unwrap().as_ref()).unwrap()];
        let [near, far] = [
            Scene::build(&Device::best(), &frames, Sensor::TUM, 4.0)?,
            Scene::build(&Device::best(), &frames, Sensor::TUM, 100.0)?,
        ];
        assert_eq!((near.points.len(), far.points.len(), near.voxels_seen), (244_280, 248_250, 1_219_268));
        let expected = [-0.002102, 0.015911, 2.39694, -0.003647, -0.025823, 2.477113];
        assert!(
            [near.centroid, far.centroid]
                .concat()
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 1e-6)
        );
        Ok(())
    }
}
