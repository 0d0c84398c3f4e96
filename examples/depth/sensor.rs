//! What a depth PNG does not say about itself: its scale, and the camera that took it.

use std::fmt;

use clap::{Args, ValueEnum};

use crate::kernels::Sensor;

/// The size of the frames that the presets' cameras are for, as rows and columns.
const PRESET_SHAPE: [usize; 2] = [480, 640];

/// The data sets whose sensors are known by name.
#[derive(Clone, Copy, ValueEnum)]
pub enum Preset {
    /// TUM RGB-D
    Tum,
    /// Redwood, and Augmented ICL-NUIM
    Redwood,
    /// 7-Scenes
    #[value(name = "7-scenes")]
    SevenScenes,
}

impl Preset {
    fn sensor(self) -> Sensor {
        match self {
            Self::Tum => Sensor::TUM,
            Self::Redwood => Sensor { units_per_metre: 1000.0, ..Sensor::TUM },
            Self::SevenScenes => {
                Sensor { units_per_metre: 1000.0, focal: [585.0; 2], centre: [320.0, 240.0] }
            }
        }
    }
}

#[derive(Args)]
pub struct SensorOptions {
    /// The scale and the camera of a data set's 640x480 frames. The next two options override either
    #[arg(long, requires = "frames", ignore_case = true)]
    preset: Option<Preset>,
    /// The value that stands for one metre: 1000 for millimetres
    #[arg(long, value_name = "N", requires = "frames", value_parser = finite_and_positive)]
    units_per_metre: Option<f32>,
    /// The focal lengths and the principal point, in pixels
    #[arg(long, value_name = "FX,FY,CX,CY", requires = "frames", value_parser = camera)]
    camera: Option<[f32; 4]>,
}

fn finite_and_positive(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|&x: &f32| x > 0.0 && x.is_finite()).ok_or("write a number above 0")
}

fn camera(text: &str) -> Result<[f32; 4], &'static str> {
    let finite = |part: &str| part.trim().parse().ok().filter(|x: &f32| x.is_finite());
    let numbers: Option<Vec<_>> = text.split(',').map(finite).collect();
    let numbers = numbers.and_then(|numbers| <[f32; 4]>::try_from(numbers).ok());
    numbers
        .filter(|&[fx, fy, ..]| fx > 0.0 && fy > 0.0)
        .ok_or("write four numbers with commas, the first two above 0")
}

impl SensorOptions {
    /// The sensor of frames of that shape, or a message that asks for what is missing.
    pub fn sensor(&self, shape @ [rows, cols]: [usize; 2]) -> Result<Sensor, String> {
        let preset = self.preset.map(Preset::sensor);
        let units = self.units_per_metre.or(preset.map(|sensor| sensor.units_per_metre));
        let camera = self.camera.map(|[fx, fy, cx, cy]| ([fx, fy], [cx, cy]));
        let camera =
            camera.or(preset.filter(|_| shape == PRESET_SHAPE).map(|sensor| (sensor.focal, sensor.centre)));
        let missing = match (units, camera) {
            (Some(units_per_metre), Some((focal, centre))) => {
                return Ok(Sensor { units_per_metre, focal, centre });
            }
            (None, None) => {
                "neither its scale nor its camera. Give --units-per-metre N and --camera FX,FY,CX,CY"
            }
            (None, Some(_)) => "no scale. Give --units-per-metre N",
            (Some(_), None) => "no camera. Give --camera FX,FY,CX,CY",
        };
        let usual = Preset::value_variants().iter().map(|preset| {
            let name = preset.to_possible_value().expect("none is hidden");
            format!("\n  --preset {:<9} is {}", name.get_name(), preset.sensor())
        });
        let [preset_rows, preset_cols] = PRESET_SHAPE;
        let resized = match shape {
            PRESET_SHAPE => String::new(),
            _ => format!(
                "\nThis frame is {cols}x{rows}, so their cameras do not fit it. Resizing a frame scales its camera."
            ),
        };
        let usual: String = usual.collect();
        Err(format!(
            "a PNG holds {missing}. The usual values, for {preset_cols}x{preset_rows}:{usual}{resized}"
        ))
    }
}

/// As the options that give it.
impl fmt::Display for Sensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { units_per_metre, focal: [fx, fy], centre: [cx, cy] } = self;
        write!(f, "--units-per-metre {units_per_metre} --camera {fx},{fy},{cx},{cy}")
    }
}
