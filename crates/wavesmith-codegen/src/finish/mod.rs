//! From real registers to bytes: copies, branches, encodings, and what hardware needs between instructions.

mod branches;
mod copies;
mod encode;
mod hazards;
mod hints;
mod listing;
mod packed;
mod pairs;
mod partners;
mod shorten;
mod waits;

pub use encode::Code;

use crate::{context::Context, machine::Program, unsupported::Result};

pub fn finish(context: &Context<'_>, mut program: Program) -> Result<Code> {
    copies::lower(context, &mut program)?;
    branches::simplify(context, &mut program)?;
    packed::pack(context, &mut program);
    shorten::shorten(context, &mut program);
    pairs::pair(context, &mut program);
    let mut listing = listing::Listing::of(context, program)?;
    waits::insert(context, &mut listing)?;
    hazards::remedy(context, &mut listing)?;
    hints::add(context, &mut listing)?;
    encode::encode(context, &listing)
}
