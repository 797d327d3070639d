//! Optimises and generates a large module in pieces, on several cores.
//!
//! The pieces follow from the module alone, and each is worked on in a context of its own, so the bytes do not
//! depend on the number of cores.

mod plan;

pub use plan::{Phase, Plan};

use crate::{
    ir::{Context, Machine, MachineKey, Module},
    worker,
};
use std::sync::atomic::{AtomicUsize, Ordering};

/// A machine for each extra thread, kept from the last job.
#[derive(Default)]
pub struct Crew {
    key: MachineKey,
    machines: Vec<Option<Machine>>,
}

impl Crew {
    /// What `work` makes of each piece, in order. LLVM's messages go to the context of `module`.
    pub fn work(
        &mut self,
        module: &Module<'_>,
        plan: &Plan,
        (key, machine): (&MachineKey, &Machine),
        work: impl Fn(&Module<'_>, &Machine) -> Vec<u8> + Sync,
    ) -> Vec<Vec<u8>> {
        if self.key != *key {
            *self = Self { key: key.clone(), machines: Vec::new() };
        }
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(plan.pieces.len());
        self.machines.resize_with(self.machines.len().max(threads - 1), || None);

        let mut heaviest_first: Vec<_> = plan.pieces.iter().enumerate().collect();
        heaviest_first.sort_by_key(|(_, piece)| std::cmp::Reverse(piece.weight));
        let (bitcode, taken) = (module.bitcode(), AtomicUsize::new(0));
        let take_pieces = &|machine: &Machine| {
            let next = || heaviest_first.get(taken.fetch_add(1, Ordering::Relaxed));
            let finish = |(index, piece): &(usize, &plan::Piece)| {
                let context = Context::new(&Default::default());
                let bytes = work(&context.read_piece(&bitcode, &piece.roles), machine);
                (*index, bytes, context.take_messages())
            };
            std::iter::from_fn(next).map(finish).collect::<Vec<_>>()
        };
        let mut done = std::thread::scope(|scope| {
            // A thread that cannot be started leaves its share to the others.
            let helpers: Vec<_> = self.machines[..threads - 1]
                .iter_mut()
                .filter_map(|slot| {
                    worker::spawn(scope, move || take_pieces(slot.get_or_insert_with(|| Machine::new(key))))
                        .ok()
                })
                .collect();
            let own = take_pieces(machine);
            helpers
                .into_iter()
                .flat_map(|helper| helper.join().expect("a panic ends the process"))
                .chain(own)
                .collect::<Vec<_>>()
        });
        done.sort_by_key(|(index, ..)| *index);
        let hand_over = |(_, bytes, messages)| {
            module.context.add_messages(messages);
            bytes
        };
        done.into_iter().map(hand_over).collect()
    }
}
