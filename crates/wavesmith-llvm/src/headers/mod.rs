//! Which headers a source gets: the light ones, which are all built in, or the full ones that hipcc would give it.

mod choice;
mod conditions;
mod expression;
mod full;
mod host;
mod light;
mod names;
mod needs;
mod tokens;

pub use choice::{add, explain_failure};
pub use tokens::{Token, Tokens};
