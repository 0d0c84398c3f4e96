//! Depth frames: read from a PNG or generated, and drawn as a picture.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageReader, Rgb, RgbImage};
use parlane::{Device, Tensor};

use super::kernels::Sensor;

/// Row-major depths. 0 stands for no reading.
#[derive(Debug)]
pub struct Frame {
    pub shape: [usize; 2],
    pub depths: Vec<u16>,
}

impl Frame {
    pub fn read(path: &Path) -> Result<Self, String> {
        let failure = |why: String| format!("cannot read {}: {why}", path.display());
        let mut reader = ImageReader::open(path).map_err(|error| failure(error.to_string()))?;
        reader.set_format(image::ImageFormat::Png);
        match reader.decode() {
            // Grey with a `tRNS` chunk is decoded with an alpha channel, which says nothing of depth.
            Ok(image @ (DynamicImage::ImageLuma16(_) | DynamicImage::ImageLumaA16(_))) => Ok(Self {
                shape: [image.height() as usize, image.width() as usize],
                depths: image.into_luma16().into_raw(),
            }),
            Ok(other) => {
                let (channels, bits) = (other.color().channel_count(), other.color().bits_per_pixel());
                let bits = bits / u16::from(channels);
                Err(failure(format!(
                    "it is {bits}-bit with {channels} channel(s), but a depth frame is 16-bit grey"
                )))
            }
            Err(error) => Err(failure(format!("it is cut off, damaged or not a PNG ({error})"))),
        }
    }

    /// Frames of one size.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>, String> {
        let frames = paths.iter().map(|path| Self::read(path)).collect::<Result<Vec<_>, _>>()?;
        let size =
            |i: usize| format!("{} is {}x{}", paths[i].display(), frames[i].shape[1], frames[i].shape[0]);
        match frames.iter().position(|frame| frame.shape != frames[0].shape) {
            Some(other) => {
                Err(format!("the frames must be from one camera, but {} and {}", size(0), size(other)))
            }
            None => Ok(frames),
        }
    }

    pub fn on(&self, device: &Device) -> parlane::Result<Tensor<u16>> {
        Tensor::from_slice(device, &self.depths)?.reshape(self.shape)
    }

    /// A ball on a floor before a wall, as `Sensor::TUM` sees it, with noise and holes.
    pub fn generated() -> Self {
        let (shape, Sensor { units_per_metre, focal: [fx, fy], centre: [cx, cy] }) =
            ([480, 640], Sensor::TUM);
        let depth = |i: usize| {
            let (x, y) = (((i % shape[1]) as f32 - cx) / fx, ((i / shape[1]) as f32 - cy) / fy);
            // Where the ray (x, y, 1) meets a ball of radius 0.5 at (0.2, 0.3, 2).
            let (a, b) = (x * x + y * y + 1.0, 0.2 * x + 0.3 * y + 2.0);
            let ball = (b - (b * b - a * 3.88).sqrt()) / a;
            let floor = if y > 0.0 { 0.8 / y } else { f32::INFINITY };
            let metres = (3.2 / (1.0 - 0.3 * x)).min(floor).min(ball);
            let random = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let random = (random ^ random >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 48;
            let noise = (random as f32 / 65536.0 - 0.5) * 0.004 * metres * metres;
            if random.is_multiple_of(97) { 0 } else { ((metres + noise) * units_per_metre) as u16 }
        };
        Self { shape, depths: (0..shape[0] * shape[1]).map(depth).collect() }
    }

    /// The frame and other depths of its shape side by side, lit so that noise shows as roughness.
    pub fn before_and_after(&self, filtered: &[f32], sensor: Sensor) -> RgbImage {
        let [rows, cols] = self.shape;
        let raw: Vec<f32> = self.depths.iter().map(|&depth| depth.into()).collect();
        RgbImage::from_fn(2 * cols as u32, rows as u32, |x, y| {
            let (depths, row, col) =
                (if (x as usize) < cols { &raw[..] } else { filtered }, y as usize, x as usize % cols);
            let centre = depths[row * cols + col];
            let slope = |row: usize, col: usize| match depths[row.min(rows - 1) * cols + col.min(cols - 1)] {
                0.0 => 0.0,
                next => (next - centre) * sensor.focal[0] / centre,
            };
            if centre == 0.0 {
                return Rgb([20, 20, 30]);
            }
            let (dx, dy) = (slope(row, col + 1), slope(row + 1, col));
            let light = ((0.77 - 0.4 * dx - 0.5 * dy) / (1.0 + dx * dx + dy * dy).sqrt()).clamp(0.1, 1.0);
            let far = (centre / sensor.units_per_metre / 5.0).min(1.0);
            Rgb([255.0 - 130.0 * far, 215.0, 140.0 + 115.0 * far].map(|tint| (tint * light) as u8))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_was_written_and_names_what_is_wrong() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("frame.png");
        let why = || Frame::read(&path).unwrap_err();
        assert!(why().contains("frame.png") && why().contains("os error 2"), "{}", why());

        let frame = Frame::generated();
        image::ImageBuffer::<image::Luma<u16>, _>::from_raw(640, 480, &frame.depths[..])
            .unwrap()
            .save(&path)
            .unwrap();
        let read = Frame::read(&path).unwrap();
        assert_eq!((read.shape, read.depths), (frame.shape, frame.depths));

        let bytes = std::fs::read(&path).unwrap();
        for len in [0, 20, bytes.len() / 2] {
            std::fs::write(&path, &bytes[..len]).unwrap();
            assert!(why().contains("cut off"), "{}", why());
        }

        // The chunk that makes 0 transparent, with its length and its checksum, goes after the 33 bytes of the head.
        let transparent = [&[0, 0, 0, 2][..], b"tRNS", &[0, 0, 0x76, 0x93, 0xcd, 0x38]].concat();
        std::fs::write(&path, [&bytes[..33], &transparent, &bytes[33..]].concat()).unwrap();
        assert!(image::open(&path).unwrap().color().has_alpha());
        assert!(Frame::read(&path).unwrap().depths == Frame::generated().depths);

        let small = folder.path().join("small.png");
        image::ImageBuffer::<image::Luma<u16>, Vec<_>>::new(4, 3).save(&small).unwrap();
        let mixed = Frame::read_all(&[path.clone(), small]).unwrap_err();
        assert!(mixed.contains("frame.png is 640x480") && mixed.contains("small.png is 4x3"), "{mixed}");

        image::GrayImage::new(4, 4).save(&path).unwrap();
        assert!(why().contains("8-bit"), "{}", why());
    }
}
