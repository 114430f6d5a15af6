//! Where an example's picture goes. No file is replaced, unless `--output` names it.

#![allow(dead_code, reason = "each example uses a part")]

use image::{DynamicImage, ImageFormat};
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub enum Output {
    /// The first of `NAME.png`, `NAME-2.png`, … that does not exist.
    Numbered(&'static str),
    /// A file that must not exist.
    New(PathBuf),
    /// What `--output` names.
    Replaced(PathBuf),
}

impl Output {
    /// Takes `--output FILE` or `-o FILE` out of the arguments of the example with this name.
    pub fn take(name: &'static str, args: &mut Vec<PathBuf>) -> Result<Self> {
        let Some(at) = args.iter().position(|arg| matches!(arg.to_str(), Some("-o" | "--output"))) else {
            return Ok(Self::Numbered(name));
        };
        let path = args.get(at + 1).ok_or("`--output` needs the name of a file")?.clone();
        args.drain(at..at + 2);
        format_of(&path).map(|_| Self::Replaced(path))
    }

    /// That of an example that takes no other arguments.
    pub fn from_command_line(name: &'static str) -> Result<Self> {
        let mut args = std::env::args_os().skip(1).map(PathBuf::from).collect();
        let output = Self::take(name, &mut args)?;
        if args.is_empty() { Ok(output) } else { Err(format!("usage: {name} [--output FILE]").into()) }
    }

    /// Writes the picture, in the format that the file's extension says, and gives the file's name.
    pub fn write(&self, picture: impl Into<DynamicImage>) -> Result<PathBuf> {
        let mut path = match self {
            Self::Numbered(name) => format!("{name}.png").into(),
            Self::New(path) | Self::Replaced(path) => path.clone(),
        };
        let mut bytes = Cursor::new(Vec::new());
        picture.into().write_to(&mut bytes, format_of(&path)?)?;
        let is_taken =
            |file: &io::Result<File>| matches!(file, Err(error) if error.kind() == ErrorKind::AlreadyExists);
        let mut file =
            if let Self::Replaced(_) = self { File::create(&path) } else { File::create_new(&path) };
        let mut number = 1;
        while is_taken(&file) {
            let Self::Numbered(name) = self else {
                return Err(format!("{path:?} exists; to replace it, name it with `--output`").into());
            };
            number += 1;
            path = format!("{name}-{number}.png").into();
            file = File::create_new(&path);
        }
        match file.and_then(|mut file| file.write_all(bytes.get_ref())) {
            Ok(()) => Ok(path),
            Err(error) => Err(format!("cannot write {path:?}: {error}").into()),
        }
    }
}

fn format_of(path: &Path) -> Result<ImageFormat> {
    match ImageFormat::from_path(path) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => Ok(format),
        _ => Err(format!("cannot write {path:?}: its name must end in .png, .jpg or .jpeg").into()),
    }
}
