//! What the fuzz targets share with the damage tests.

#[path = "../crates/wavesmith-object/tests/read/exercise.rs"]
pub mod exercise;
