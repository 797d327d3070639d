//! What crosses the pipe between a caller and a worker.

mod diagnostic;

pub use diagnostic::{Diagnostic, Excerpt, Place, Severity};
