//! One launch of a kernel, from the caller's request to the end of its last work-group.

mod arguments;
mod check;
mod dispatch;
mod group;
mod images;
mod in_flight;
mod kernargs;
mod output;
mod request;
mod run;
mod schedule;
mod shape;
mod stall;
mod start;

pub use arguments::describe_argument;
pub use check::check;
pub use dispatch::Dispatch;
pub use group::Failure;
pub use in_flight::{InFlight, Shortage};
pub use kernargs::UNLISTED_SPACING;
pub use output::Output;
pub use request::{Argument, Launch};
pub(crate) use request::{Given, Pixels};
pub use run::{Run, Serve};
pub use schedule::Outcome;
pub use start::Start;
