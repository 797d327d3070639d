//! Goes through a wave's active lanes a row at a time.

use crate::{
    op::{Environment, Step, Translation, vector_op},
    simd::{ROW, Row, mask_where},
    state::{Sgpr, Wave},
};

/// Some lanes of one row.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub half: usize,
    pub mask: u32,
}

impl Lanes {
    #[inline(always)]
    pub fn within(self, mask: u32) -> Self {
        Self { mask: self.mask & mask, ..self }
    }

    /// Removes the first lane and all that have its value, and gives the value and those lanes.
    #[inline(always)]
    pub fn take_alike(&mut self, values: &Row) -> Option<(u32, Self)> {
        let value = values[self.first()];
        let alike = self.within(mask_where(|lane| values[lane] == value));
        self.mask &= !alike.mask;
        (alike.mask != 0).then_some((value, alike))
    }

    #[inline(always)]
    pub fn first(self) -> usize {
        self.mask.trailing_zeros() as usize % ROW
    }
}

/// An instruction that does `body` for each row with an active lane.
pub fn for_each_row(
    body: impl Fn(&Environment, &mut Wave, Lanes) -> Step + Send + Sync + 'static,
) -> Translation {
    vector_op(
        #[inline(always)]
        move |environment, wave| {
            each_row_with(
                wave,
                #[inline(always)]
                |wave, lanes| body(environment, wave, lanes),
            )
        },
    )
}

/// Does `body` for each row with an active lane.
#[inline(always)]
pub fn each_row_with(wave: &mut Wave, body: impl Fn(&mut Wave, Lanes) -> Step) -> Step {
    for half in 0..wave.machine.halves {
        let mask = wave.scalar(Sgpr::EXEC.plus(half));
        if mask != 0 {
            body(wave, Lanes { half, mask })?;
        }
    }
    Ok(())
}
