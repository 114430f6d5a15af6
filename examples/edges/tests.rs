use super::*;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageFormat, Luma, Rgba, RgbaImage};
use morok::Tensor;
use std::fs;
use std::io::Cursor;

/// A directory for one test, removed afterwards.
struct Directory(PathBuf);

impl Directory {
    fn new(test: &str) -> Self {
        let path = std::env::temp_dir().join(format!("morok-edges-{}-{test}", std::process::id()));
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    /// Runs the example on a file with these bytes and a misleading name.
    fn edges_of(&self, bytes: &[u8]) -> Result<GrayImage> {
        let (input, output) = (self.0.join("input.gif"), self.0.join("output.png"));
        fs::write(&input, bytes).unwrap();
        command(vec![input, "--output".into(), output.clone()])?;
        Ok(image::load_from_memory_with_format(&fs::read(output).unwrap(), ImageFormat::Png)
            .unwrap()
            .into_luma8())
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn png(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn jpeg(picture: &GrayImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 100).encode_image(picture).unwrap();
    bytes
}

/// 24×8: dark in the first 8 columns, white in the rest.
fn step() -> GrayImage {
    GrayImage::from_fn(24, 8, |x, _| Luma([if x < 8 { 200 } else { 255 }]))
}

/// The edges of `step` along a row. The filters spread a step as 1, 3, 3, 1, times 16, and the gain is 12.
fn step_edges(at: u32) -> u8 {
    let weight = match at {
        6 | 9 => 1.0,
        7 | 8 => 3.0,
        _ => 0.0,
    };
    (weight * 16.0 * 12.0 * 55.0 / 255.0) as u8
}

#[test]
fn the_kernel_agrees_with_plain_loops() {
    for (height, width) in [(5, 5), (5, 41), (37, 5), (23, 67)] {
        // Multiples of 1/64 keep every sum exact.
        let x =
            Tensor::from_fn([height, width], |[i, j]| ((i * i * 7 + j * j * 3 + i * j) % 64) as f32 / 64.0);
        assert_eq!(edges(&x).unwrap().as_slice(), plain_edges(x.as_slice(), width));
    }
}

#[test]
fn every_kind_of_pixel_gives_the_same_edges() {
    let directory = Directory::new("kinds");
    let grey = DynamicImage::from(step());
    let see_through =
        RgbaImage::from_fn(24, 8, |x, _| Rgba(if x < 8 { [200, 200, 200, 255] } else { [0; 4] }));
    let files = [
        png(step()),
        png(grey.to_luma16()),
        png(grey.to_luma_alpha8()),
        png(grey.to_rgb8()),
        png(grey.to_rgba16()),
        png(see_through),
        jpeg(&step()),
    ];
    for file in files {
        assert_eq!(
            directory.edges_of(&file).unwrap(),
            GrayImage::from_fn(24, 8, |x, _| Luma([step_edges(x)]))
        );
    }
}

#[test]
fn tiny_pictures_keep_their_size() {
    let directory = Directory::new("tiny");
    for (width, height) in [(1, 1), (1, 9), (9, 1), (2, 3)] {
        let flat = GrayImage::from_pixel(width, height, Luma([90]));
        for file in [jpeg(&flat), png(flat)] {
            assert_eq!(directory.edges_of(&file).unwrap(), GrayImage::new(width, height));
        }
    }
}

#[test]
fn exif_orientation_is_honoured() {
    // An APP1 segment whose one entry, 0x0112, asks for a quarter turn clockwise.
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut file = jpeg(&step());
    file.splice(2..2, *exif);
    let turned = GrayImage::from_fn(8, 24, |_, y| Luma([step_edges(y)]));
    assert_eq!(Directory::new("exif").edges_of(&file).unwrap(), turned);
}

#[test]
fn a_missing_or_broken_file_is_one_line_and_writes_nothing() {
    let directory = Directory::new("broken");
    let (png, jpeg) = (png(step()), jpeg(&step()));
    let files =
        [&b""[..], b"some text", &png[..20], &png[..png.len() - 30], &jpeg[..3], &jpeg[..jpeg.len() - 4]];
    let broken = files.map(|file| directory.edges_of(file).unwrap_err());
    let output = directory.0.join("output.png");
    let unreadable = [directory.0.join("no\nfile"), directory.0.clone()]
        .map(|path| command(vec![path, output.clone()]).unwrap_err());
    for message in broken.iter().chain(&unreadable).map(ToString::to_string) {
        assert!(message.starts_with("cannot read") && !message.contains('\n'), "{message}");
    }
    assert!(!output.exists());
}

#[test]
fn the_input_is_never_overwritten() {
    let directory = Directory::new("same");
    let (input, link) = (directory.0.join("input.png"), directory.0.join("link.png"));
    fs::write(&input, png(step())).unwrap();
    fs::hard_link(&input, &link).unwrap();
    for output in [&input, &directory.0.join(".").join("input.png"), &link] {
        assert!(
            command(vec![input.clone(), "-o".into(), output.clone()])
                .unwrap_err()
                .to_string()
                .contains("is the input")
        );
    }
    assert_eq!(fs::read(&input).unwrap(), png(step()));
    let nowhere = directory.0.join("missing").join("output.png");
    assert!(command(vec![input, nowhere]).unwrap_err().to_string().starts_with("cannot write"));
}

#[test]
fn only_the_option_replaces_a_file() {
    let directory = Directory::new("replace");
    let [a, b, c] = ["a.png", "b.jpg", "c.png"].map(|name| directory.0.join(name));
    fs::write(&a, png(step())).unwrap();
    fs::write(&b, "precious").unwrap();
    assert!(command(vec![a.clone(), b.clone()]).unwrap_err().to_string().contains("`--output`"));
    assert!(command(vec![a.clone(), b.clone(), c]).unwrap_err().to_string().starts_with("usage"));
    assert_eq!(fs::read(&b).unwrap(), b"precious");
    command(vec!["--output".into(), b.clone(), a]).unwrap();
    assert_eq!(image::guess_format(&fs::read(&b).unwrap()).unwrap(), ImageFormat::Jpeg);
}

#[test]
fn an_output_has_the_format_of_its_name() {
    let directory = Directory::new("formats");
    let write = |name: &str| Output::New(directory.0.join(name)).write(step());
    for (name, format) in [("a.PNG", ImageFormat::Png), ("a.jpeg", ImageFormat::Jpeg)] {
        assert_eq!(image::guess_format(&fs::read(write(name).unwrap()).unwrap()).unwrap(), format);
    }
    for name in ["a.gif", "a"] {
        assert!(write(name).unwrap_err().to_string().contains("must end in .png"));
        assert!(!directory.0.join(name).exists());
    }
}

#[test]
fn each_run_without_a_name_makes_a_new_file() {
    let directory = Directory::new("numbered");
    let stem = directory.0.join("edges").display().to_string().leak();
    fs::write(directory.0.join("edges.png"), "precious").unwrap();
    for name in ["edges-2.png", "edges-3.png"] {
        assert_eq!(Output::Numbered(stem).write(step()).unwrap(), directory.0.join(name));
    }
    assert_eq!(fs::read(directory.0.join("edges.png")).unwrap(), b"precious");
}
