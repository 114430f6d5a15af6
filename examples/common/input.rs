//! Reads the user's pictures, for `edges` and for the `classify` of models/.

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::io::Cursor;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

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

/// How a shade in 0..1 looks over the white ground that a transparent picture is taken to have.
pub fn over_white(shade: f32, alpha: f32) -> f32 {
    shade * alpha + (1.0 - alpha)
}
