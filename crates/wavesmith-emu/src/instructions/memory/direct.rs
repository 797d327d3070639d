//! The short way through the most common accesses: whole dwords, with all active lanes of a row in one window.
//!
//! The direction and the size are known when the emulator is compiled. Any other row, and every row that observers
//! have to hear of, goes the general way.

use super::{
    element::Element,
    rows::{Lanes, each_row_with},
    transfer::Transfer,
};
use crate::{
    memory::CheckedLanes,
    op::{Environment, Handler, Step, common_op},
    simd::with_vectors,
    state::{Vgpr, Wave},
};
use std::{hint::black_box, sync::Arc};

/// Finds the memory behind an instruction's addresses.
pub trait Addresses: Copy + Send + Sync + 'static {
    /// Moves the dwords of all `lanes`, or else does nothing and returns false.
    fn serve<const LOADS: bool, const DWORDS: usize>(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        lanes: Lanes,
    ) -> bool;
}

/// The general way through one row.
pub type GeneralRow = Arc<dyn Fn(&Environment, &mut Wave, Lanes) -> Step + Send + Sync>;

/// `body` must be `#[inline(always)]`.
pub fn general_row(
    body: impl Fn(&Environment, &mut Wave, Lanes) -> Step + Send + Sync + 'static,
) -> GeneralRow {
    Arc::new(move |environment, wave, lanes| {
        with_vectors(
            environment,
            wave,
            #[inline(always)]
            |environment, wave| body(environment, wave, lanes),
        )
    })
}

/// The handler of an instruction that does `transfer` at `addresses`.
pub fn handler(transfer: &Transfer, addresses: impl Addresses, general: GeneralRow) -> Handler {
    let direct = match *transfer {
        Transfer::Load { element: Element { size: 4, .. }, .. } => of_kind::<true, 1>(addresses, &general),
        Transfer::Load { element: Element { size: 8, .. }, .. } => of_kind::<true, 2>(addresses, &general),
        Transfer::Load { element: Element { size: 16, .. }, .. } => of_kind::<true, 4>(addresses, &general),
        Transfer::Store { element: Element { size: 4, .. }, .. } => of_kind::<false, 1>(addresses, &general),
        Transfer::Store { element: Element { size: 8, .. }, .. } => of_kind::<false, 2>(addresses, &general),
        Transfer::Store { element: Element { size: 16, .. }, .. } => of_kind::<false, 4>(addresses, &general),
        _ => None,
    };
    direct.unwrap_or_else(|| only_general(general))
}

pub fn only_general(general: GeneralRow) -> Handler {
    Box::new(move |environment, wave| each_row_with(wave, |wave, lanes| general(environment, wave, lanes)))
}

fn of_kind<const LOADS: bool, const DWORDS: usize>(
    addresses: impl Addresses,
    general: &GeneralRow,
) -> Option<Handler> {
    let general = general.clone();
    common_op(
        #[inline(always)]
        move |environment, wave| {
            each_row_with(
                wave,
                #[inline(always)]
                |wave, lanes| {
                    // Otherwise the compiler prepares for every case before the loop, which runs once or twice.
                    let (addresses, environment) = black_box((&addresses, environment));
                    if !wave.log.is_on() && addresses.serve::<LOADS, DWORDS>(environment, wave, lanes) {
                        return Ok(());
                    }
                    general(environment, wave, lanes)
                },
            )
        },
    )
}

/// Moves dwords between checked lanes and the registers from `first` on. If other threads share the memory, they
/// must see each lane's dwords move at once.
#[inline(always)]
pub fn move_dwords<const LOADS: bool, const DWORDS: usize>(
    checked: &CheckedLanes,
    is_shared: bool,
    wave: &mut Wave,
    first: Vgpr,
    half: usize,
) {
    let rows = wave.vectors.run_mut::<DWORDS>(first, half);
    if is_shared && DWORDS > 1 {
        return if LOADS { checked.load_whole(rows) } else { checked.store_whole(rows) };
    }
    for (dword, row) in rows.iter_mut().enumerate() {
        if LOADS { checked.load::<4>(4 * dword, row) } else { checked.store::<4>(4 * dword, row) }
    }
}
