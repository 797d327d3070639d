//! Clang's flags. Every interface reads them through this module, so that they mean the same everywhere.
//!
//! [`flags`] groups words into flags, [`Meaning`] says what one flag means to us, and [`ClangFlags`] is what a
//! whole command line asks for. Clang's driver, in the worker, reads the flags that mean nothing to us.

mod backend;
mod level;
mod meaning;
mod parsed;
mod spellings;
mod words;

pub use backend::Backend;
pub use level::OptLevel;
pub use meaning::{DependencyFlag, LastStep, Meaning};
pub use parsed::{ClangFlags, FromFlag, HipHeaders, OutputFlags, for_hip, without};
pub use spellings::{
    BACKEND_FLAG, DEFAULT_LIBRARIES_FLAG, DEFAULT_VERSION_FLAG, FOR_CHECKS_FLAG, HIP_HEADERS_FLAG,
    IF_LLVM_FLAG, LLVM_19_FLAG, NO_REUSE_FLAG, is_long_flag, takes_a_value,
};
pub use words::{Flag, check_values, flags};
