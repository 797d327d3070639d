//! The analyses of a function, and the passes that copy it forward into a better one.

mod breaks;
mod induction;
mod mirrors;
mod rewrite;
mod rewriter;
mod rounds;
mod simulation;
mod sink;
mod slots;
mod uniformity;
mod unroll;
mod usage;

pub use rewrite::{Pass, rewrite};
pub use rewriter::Rewriter;
pub use rounds::optimize;
pub use sink::sink;
pub use uniformity::{Spread, Uniformity};
pub use usage::Usage;
