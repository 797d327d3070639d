//! Makes functions, simplifying as it goes. Every pass writes its result through a [`Builder`].

mod accesses;
mod bitwise;
mod builder;
mod comparisons;
mod control;
mod floats;
mod forwarding;
mod integers;
mod shorthand;
mod simplify;

pub use builder::Builder;
pub use control::Variable;
pub use forwarding::Clobber;
