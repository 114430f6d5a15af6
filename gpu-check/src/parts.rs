//! The files that `gpu-check/build` appends to this program.

use flate2::read::GzDecoder;
use tempfile::TempDir;

use crate::Result;

/// The digits at the end of the file, which say where its archive starts.
const DIGITS: usize = 16;

/// A folder that holds them until it is dropped.
pub fn unpack() -> Result<TempDir> {
    let file = std::fs::read(std::env::current_exe()?)?;
    let archive = file.split_last_chunk::<DIGITS>().and_then(|(rest, digits)| {
        let start: usize = str::from_utf8(digits).ok()?.parse().ok()?;
        rest.get(start..)
    });
    let archive =
        archive.ok_or("this binary holds no suites and no peers; make one with `gpu-check/build`")?;
    let folder = tempfile::tempdir()?;
    tar::Archive::new(GzDecoder::new(archive)).unpack(&folder)?;
    Ok(folder)
}
