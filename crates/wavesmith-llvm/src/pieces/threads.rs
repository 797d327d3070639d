//! The threads that work on pieces.

use super::partition::{MOST_PIECES, Partition, Piece};
use crate::{
    ir::{Context, Machine, MachineKey, Module},
    stack,
};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use std::{
    cell::OnceCell,
    cmp::Reverse,
    sync::{Mutex, PoisonError},
};

/// The threads and their machines, kept between jobs.
#[derive(Default)]
pub struct PieceThreads {
    /// Started by the first large module. `None` if there is one core, or if threads cannot be started.
    pool: OnceCell<Option<ThreadPool>>,
    /// What the last job's machines were made for. The job before it may have had others, as comgr's steps do.
    last_key: MachineKey,
    /// A machine serves one thread at a time.
    idle_machines: Mutex<Vec<Machine>>,
}

impl PieceThreads {
    /// What `work` makes of each piece, in order. LLVM's messages go to the context of `module`.
    ///
    /// `own_machine` serves if there are no threads. The threads use others like it.
    pub fn map(
        &mut self,
        module: &Module<'_>,
        partition: &Partition,
        own_machine: &Machine,
        work: impl Fn(&Module<'_>, &Machine) -> Vec<u8> + Sync,
    ) -> Vec<Vec<u8>> {
        let key = own_machine.key();
        if self.last_key != *key {
            let earlier_key = std::mem::replace(&mut self.last_key, key.clone());
            let idle = self.idle_machines.get_mut().unwrap_or_else(PoisonError::into_inner);
            let is_other_step = |own: &MachineKey| *own == earlier_key && own.processor == key.processor;
            idle.retain(|machine| machine.key() == key || is_other_step(machine.key()));
        }
        let discards_names = module.context.discards_names();
        let bitcode = module.bitcode();
        let work_on = |(index, piece): (usize, &Piece), machine: &Machine| {
            let context = Context::new(&Default::default());
            context.discard_names(discards_names);
            let bytes = work(&context.read_piece(&bitcode, &piece.roles), machine);
            (index, bytes, context.take_messages())
        };
        let idle_machines = || self.idle_machines.lock().unwrap_or_else(PoisonError::into_inner);
        let work_on_thread = |piece| {
            let idle = idle_machines().extract_if(.., |machine| machine.key() == key).next();
            let machine = idle.unwrap_or_else(|| Machine::new(key));
            let result = work_on(piece, &machine);
            idle_machines().extend(Some(machine).filter(Machine::is_reusable));
            result
        };

        // The heaviest start first, so that no thread is left with a long piece at the end.
        let mut queue: Vec<_> = partition.pieces.iter().enumerate().collect();
        queue.sort_by_key(|(_, piece)| Reverse(piece.weight));
        let mut results: Vec<_> = match self.pool.get_or_init(start_threads) {
            Some(pool) => pool.install(|| queue.into_iter().par_bridge().map(work_on_thread).collect()),
            None => queue.into_iter().map(|piece| work_on(piece, own_machine)).collect(),
        };
        results.sort_by_key(|(index, ..)| *index);

        let mut outputs = Vec::new();
        for (_, bytes, messages) in results {
            module.context.add_messages(messages);
            outputs.push(bytes);
        }
        outputs
    }
}

fn start_threads() -> Option<ThreadPool> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if cores == 1 {
        return None;
    }
    let builder = ThreadPoolBuilder::new().num_threads(cores.min(MOST_PIECES)).stack_size(stack::size());
    builder.start_handler(|_| stack::record_top()).build().ok()
}
