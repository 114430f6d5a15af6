//! Reading, drawing and writing pictures.

use crate::Result;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, Luma};
use morok::Tensor;
use std::io::Cursor;
use std::path::Path;

/// Reads a PNG or JPEG, whatever its name, and turns it the way its EXIF data says.
pub fn read(path: &Path) -> Result<DynamicImage> {
    let picture = std::fs::read(path).map_err(Into::into).and_then(|bytes| decode(&bytes));
    picture.map_err(|error| {
        let one_line = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        format!("cannot read {path:?}: {one_line}").into()
    })
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let format = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) if !is_whole_jpeg(bytes) => return Err("the JPEG is cut short".into()),
        Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png)) => format,
        _ => return Err("it is neither a PNG nor a JPEG".into()),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;

    // The decoder would abort if a header claimed more pixels than memory holds.
    let (width, height) = decoder.dimensions();
    let mut room = Vec::<u8>::new();
    if room.try_reserve(usize::try_from(decoder.total_bytes())?).is_err() {
        return Err(format!("{width}×{height} pixels do not fit in memory").into());
    }
    drop(std::hint::black_box(room));

    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Whether the end marker follows the start of the pixels. The decoder would fill missing ones with grey.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    loop {
        rest = match *rest {
            [0xff, 0xda, ..] => return rest.windows(2).any(|marker| marker == [0xff, 0xd9]),
            // Segments are skipped whole, because one may hold a thumbnail with its own markers.
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
}

/// The brightness of each pixel over a white ground, in 0..1, with the outermost repeated `margin` times.
pub fn brightness(picture: &DynamicImage, margin: usize) -> Result<Tensor<f32>> {
    let pixels = picture.to_luma_alpha16();
    let (width, height) = (pixels.width() as usize, pixels.height() as usize);
    let inside = |at: usize, len: usize| at.saturating_sub(margin).min(len - 1) as u32;
    Ok(Tensor::try_from_fn([height + 2 * margin, width + 2 * margin], |[i, j]| {
        let [grey, alpha] = pixels[(inside(j, width), inside(i, height))].0.map(|x| f32::from(x) / 65535.0);
        grey * alpha + (1.0 - alpha)
    })?)
}

/// Writes a PNG, whatever the name.
pub fn write(path: &Path, grey: &Tensor<u8>) -> Result<()> {
    let (width, height) = (grey.shape()[1].try_into()?, grey.shape()[0].try_into()?);
    let mut png = Cursor::new(Vec::new());
    image::write_buffer_with_format(
        &mut png,
        grey.as_slice(),
        width,
        height,
        image::ColorType::L8,
        ImageFormat::Png,
    )?;
    std::fs::write(path, png.into_inner()).map_err(|error| format!("cannot write {path:?}: {error}").into())
}

/// A sun with rays, over three ranges of hills.
pub fn draw() -> DynamicImage {
    let scene = GrayImage::from_fn(1920, 1080, |column, row| {
        let (x, y) = (column as f32 / 1080.0, row as f32 / 1080.0);
        let ridge = |range: f32| {
            0.4 + 0.15 * range + 0.06 * (x * 5.0 + range * 2.0).sin() + 0.015 * (x * 9.0 * range).sin()
        };
        let (distance, angle) = ((x - 1.25).hypot(y - 0.27), (y - 0.27).atan2(x - 1.25));
        let shade = match [3.0, 2.0, 1.0].into_iter().find(|&range| y > ridge(range)) {
            Some(range) => 0.65 - 0.2 * range,
            None if distance < 0.1 => 1.0,
            None if (0.13..0.22).contains(&distance) && (angle * 14.0).sin() > 0.3 => 0.9,
            None => 0.6 + 0.2 * y,
        };
        Luma([(255.0 * shade) as u8])
    });
    scene.into()
}
