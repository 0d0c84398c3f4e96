//! Takes 16-bit depth frames through a filter, a point cloud, normals, a TSDF volume and a ray-cast view.

mod by_hand;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod frame;
mod kernels;
mod scene;
mod sensor;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use parlane::{Backend, Device};

use crate::common::{Outcome, ensure};
use crate::frame::Frame;
use crate::kernels::Sensor;
use crate::scene::Scene;
use crate::sensor::SensorOptions;

/// A voxel has 16 mm.
const MOST_RENDERING_ERROR_MM: f32 = 16.0;

/// Filters a depth frame on every back end, then builds a point cloud with normals and a TSDF volume, and renders that.
#[derive(Parser)]
struct Options {
    /// 16-bit grey PNGs from a camera at rest, with 0 for no reading [default: a generated scene]
    #[arg(value_name = "DEPTH.png")]
    frames: Vec<PathBuf>,
    #[command(flatten)]
    sensor: SensorOptions,
    /// Use only this device beside the closure: cpu, cuda, cuda:N or best [default: all at hand]
    #[arg(long)]
    device: Option<Device>,
    /// Drop readings from this many metres on
    #[arg(long, default_value_t = 4.0, value_parser = positive)]
    limit: f32,
    /// The folder for filtered.png, cloud.ply and volume.png
    #[arg(long, default_value = "depth-out")]
    out: PathBuf,
}

fn positive(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&metres| metres > 0.0).ok_or("write a number of metres above 0")
}

fn written(path: &Path, write: impl FnOnce(&Path) -> Outcome) -> Outcome {
    write(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}

fn demo(options: &Options) -> Outcome {
    let (frames, sensor) = match Frame::read_all(&options.frames)? {
        frames if frames.is_empty() => (vec![Frame::generated()], Sensor::TUM),
        frames => options.sensor.sensor(frames[0].shape).map(|sensor| (frames, sensor))?,
    };
    println!("using {sensor}\n");
    compare::back_ends(&frames[0], sensor, options.device)?;

    let device = options.device.unwrap_or_else(Device::best);
    let scene = Scene::build(&device, &frames, sensor, options.limit)?;
    let [x, y, z] = scene.centroid;
    println!(
        "\non {device}:\n  {} points within {} m, centroid {x:.6}, {y:.6}, {z:.6}",
        scene.points.len(),
        options.limit
    );
    println!("  {} of 256³ voxels updated", scene.voxels_seen);
    if let Some(error) = scene.rendering_error().map(|units| units * 1e3 / sensor.units_per_metre) {
        println!("  the ray-cast depths lie a median of {error:.1} mm from the frame's");
        ensure(error < MOST_RENDERING_ERROR_MM || frames.len() > 1, "the volume does not show the frame")?;
    }
    ensure(
        scene == Scene::build(&Device::cpu().with_backend(Backend::Scalar)?, &frames, sensor, options.limit)?,
        "the scalar path gives other bits",
    )?;
    println!("  all with the bits of the scalar path\n");

    fs::create_dir_all(&options.out)
        .map_err(|error| format!("cannot make {}: {error}", options.out.display()))?;
    written(&options.out.join("filtered.png"), |path| {
        Ok(frames[0].before_and_after(&scene.filtered, sensor).save(path)?)
    })?;
    written(&options.out.join("cloud.ply"), |path| Ok(scene.write_ply(path)?))?;
    written(&options.out.join("volume.png"), |path| {
        Ok(frames[0].before_and_after(&scene.rendered, sensor).save(path)?)
    })
}

fn main() -> ExitCode {
    common::finish(demo(&Options::parse()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sensor(arguments: &str, shape: [usize; 2]) -> Result<String, String> {
        let options = Options::try_parse_from(arguments.split(' ')).map_err(|error| error.to_string())?;
        options.sensor.sensor(shape).map(|sensor| sensor.to_string())
    }

    #[test]
    fn it_takes_the_sensor_and_never_guesses() {
        let (full, half) = ([480, 640], [240, 320]);
        for (arguments, shape, expected) in [
            ("depth a.png --preset redwood", full, "--units-per-metre 1000 --camera 525,525,319.5,239.5"),
            ("depth a.png --preset tum --camera 1,2,3,4", half, "--units-per-metre 5000 --camera 1,2,3,4"),
            (
                "depth a.png --units-per-metre 256 --camera 1,2,3,-4",
                full,
                "--units-per-metre 256 --camera 1,2,3,-4",
            ),
        ] {
            assert_eq!(sensor(arguments, shape).as_deref(), Ok(expected));
        }
        for (arguments, shape, expected) in [
            ("depth a.png", full, "--units-per-metre 5000"),
            ("depth a.png --camera 1,2,3,4", full, "no scale"),
            ("depth a.png --units-per-metre 1000", full, "no camera"),
            ("depth a.png --preset tum", half, "This frame is 320x240"),
            ("depth a.png --units-per-metre 0", full, "above 0"),
            ("depth a.png --camera 525,525,nan,1", full, "four numbers"),
            ("depth a.png --preset tum --limit nan", full, "metres above 0"),
            ("depth --preset tum", full, "<DEPTH.png>"),
        ] {
            let message = sensor(arguments, shape).unwrap_err();
            assert!(message.contains(expected), "{arguments}: {message}");
        }
    }
}
