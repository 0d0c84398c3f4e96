//! Takes 16-bit depth frames through a filter, a point cloud, normals, a TSDF volume and a ray-cast view.

mod by_hand;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod frame;
mod kernels;
mod scene;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use parlane::{Backend, Device};

use crate::common::{Outcome, ensure};
use crate::frame::{Frame, UNITS_PER_METRE};
use crate::scene::Scene;

/// A voxel has 16 mm.
const MOST_RENDERING_ERROR_MM: f32 = 16.0;

/// Filters a depth frame on every back end, then builds a point cloud with normals and a TSDF volume, and renders that.
#[derive(Parser)]
struct Options {
    /// 16-bit grey PNGs from a camera at rest: 5000 units to the metre, 0 for no reading [default: a generated scene]
    #[arg(value_name = "DEPTH.png")]
    frames: Vec<PathBuf>,
    /// Use only this device beside the closure: cpu, cuda, cuda:N or best [default: all at hand]
    #[arg(long)]
    device: Option<Device>,
    /// Drop readings from this many metres on
    #[arg(long, default_value_t = 4.0)]
    limit: f32,
    /// The folder for filtered.png, cloud.ply and volume.png
    #[arg(long, default_value = "depth-out")]
    out: PathBuf,
}

fn written(path: &Path, write: impl FnOnce(&Path) -> Outcome) -> Outcome {
    write(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}

fn demo(options: &Options) -> Outcome {
    let mut frames = options.frames.iter().map(|path| Frame::read(path)).collect::<Result<Vec<_>, _>>()?;
    if frames.is_empty() {
        frames.push(Frame::generated());
    }
    compare::back_ends(&frames[0], options.device)?;

    let device = options.device.unwrap_or_else(Device::best);
    let scene = Scene::build(&device, &frames, options.limit)?;
    let [x, y, z] = scene.centroid;
    println!(
        "\non {device}:\n  {} points within {} m, centroid {x:.6}, {y:.6}, {z:.6}",
        scene.points.len(),
        options.limit
    );
    println!("  {} of 256³ voxels updated", scene.voxels_seen);
    if let Some(error) = scene.rendering_error().map(|units| units * 1e3 / UNITS_PER_METRE) {
        println!("  the ray-cast depths lie a median of {error:.1} mm from the frame's");
        ensure(error < MOST_RENDERING_ERROR_MM || frames.len() > 1, "the volume does not show the frame")?;
    }
    ensure(
        scene == Scene::build(&Device::cpu().with_backend(Backend::Scalar)?, &frames, options.limit)?,
        "the scalar path gives other bits",
    )?;
    println!("  all with the bits of the scalar path\n");

    fs::create_dir_all(&options.out)
        .map_err(|error| format!("cannot make {}: {error}", options.out.display()))?;
    written(&options.out.join("filtered.png"), |path| {
        Ok(frames[0].before_and_after(&scene.filtered).save(path)?)
    })?;
    written(&options.out.join("cloud.ply"), |path| Ok(scene.write_ply(path)?))?;
    written(&options.out.join("volume.png"), |path| {
        Ok(frames[0].before_and_after(&scene.rendered).save(path)?)
    })
}

fn main() -> ExitCode {
    common::finish(demo(&Options::parse()))
}
