//! Makes a sample of the file in which rocBLAS's test program finds its cases.
//!
//! The whole has a million and a half, and takes minutes to read each time that the program starts.

use crate::Random;
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    os::unix::fs::FileExt,
    path::Path,
};
use wavesmith_testkit::DEBIAN_LIBRARIES;

const WHOLE: &str = "usr/share/rocblas/2.47.0/test/rocblas_gtest.data";
/// Beside the loader, which the program takes for its own executable.
const SAMPLE: &str = "rocblas_gtest.data";
const RECORDS: usize = 200;
/// The header is one record between two marks of this length, of which this is the second.
const MARK: &[u8; 8] = b"ROCblas\0";
/// The category of the cases with small sizes.
const QUICK: &[u8] = b"quick\0";

pub fn write_sample(root: &Path) -> io::Result<()> {
    let (whole, mut sample) = (File::open(root.join(WHOLE))?, vec![0; 4096]);
    whole.read_exact_at(&mut sample, 0)?;
    let mark =
        sample.windows(MARK.len()).position(|bytes| bytes == MARK).ok_or(io::ErrorKind::InvalidData)?;
    let (header, mut record) = (mark + MARK.len(), vec![0; mark - MARK.len()]);
    sample.truncate(header);
    let count = (whole.metadata()?.len() as usize - header) / record.len();
    let (mut random, mut chosen) = (Random::new(1), BTreeMap::new());
    for number in (0..count).map(|_| random.below(count)) {
        let offset = header + number * record.len();
        whole.read_exact_at(&mut record, offset as u64)?;
        if record.windows(QUICK.len()).any(|bytes| bytes == QUICK) {
            chosen.insert(number, record.clone());
        }
        if chosen.len() == RECORDS {
            break;
        }
    }
    sample.extend(chosen.into_values().flatten());
    fs::write(root.join(DEBIAN_LIBRARIES).join(SAMPLE), sample)
}
