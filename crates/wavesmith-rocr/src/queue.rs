//! A ring of packets, which the host and kernels fill, and the thread that works through it.

use crate::{
    abi::{Address, UserData},
    gpu::Gpu,
    packet::{self, EMPTY, Request},
    signal::{self, Comparison, Condition, Signal},
    status::{Error, Result, Status},
    table::new_handle,
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};
use wavesmith::Diagnostic;
use wavesmith_emu::Device;
use wavesmith_runtime::arena::Mapping;

/// The words of `amd_queue_t`, which is followed by the ring.
const TYPE_AND_FEATURES: usize = 0;
const RING: usize = 1;
const DOORBELL: usize = 2;
const SIZE: usize = 3;
const ID: usize = 4;
const WRITE_INDEX: usize = 7;
const APERTURES: usize = 8;
const READ_INDEX: usize = 16;
const HEADER_WORDS: usize = 512;

const RUNS_KERNELS: u64 = 1;
const COOPERATIVE: u32 = 2;
/// How long to leave a thread that has taken a slot to fill it, when another has rung for a later one.
const FILLING_TIME: Duration = Duration::from_micros(20);

pub type ErrorCallback = Option<extern "C" fn(Status, Address, UserData)>;

pub struct Queue {
    memory: Arc<Mapping>,
    slots: u64,
    is_cooperative: bool,
    /// Holds the index of the last packet that is ready.
    doorbell: Signal,
    /// Becomes 0 when the queue is destroyed.
    is_open: Signal,
    on_error: (ErrorCallback, UserData),
}

impl Queue {
    pub fn start(
        gpu: &'static Gpu,
        slots: u32,
        kind: u32,
        on_error: (ErrorCallback, UserData),
    ) -> Result<Arc<Self>> {
        let words = HEADER_WORDS + slots as usize * packet::WORDS;
        let queue = Arc::new(Self {
            memory: gpu.memory.allocate_own(8 * words as u64, "a queue")?,
            slots: slots.into(),
            is_cooperative: kind == COOPERATIVE,
            doorbell: gpu.signals.create(&gpu.memory, -1)?,
            is_open: gpu.signals.create(&gpu.memory, 1)?,
            on_error,
        });
        queue.doorbell.make_doorbell();
        for (word, value) in [
            (TYPE_AND_FEATURES, u64::from(kind) | RUNS_KERNELS << 32),
            (RING, queue.address() + 8 * HEADER_WORDS as u64),
            (DOORBELL, queue.doorbell.handle()),
            (SIZE, queue.slots),
            (ID, new_handle()),
            (APERTURES, bytemuck::cast(Device::APERTURES)),
        ] {
            queue.memory.words()[word].store(value, SeqCst);
        }
        (0..queue.slots).for_each(|index| queue.slot(index)[0].store(EMPTY.into(), SeqCst));
        let served = queue.clone();
        thread::Builder::new().spawn(move || served.serve(gpu)).map_err(|_| Error::OUT_OF_RESOURCES)?;
        Ok(queue)
    }

    pub fn address(&self) -> Address {
        self.memory.address()
    }

    pub fn write_index(&self) -> &AtomicU64 {
        &self.memory.words()[WRITE_INDEX]
    }

    pub fn read_index(&self) -> &AtomicU64 {
        &self.memory.words()[READ_INDEX]
    }

    /// Its thread ends after the packet that it is at.
    pub fn close(&self, gpu: &Gpu) {
        gpu.signals.change(self.is_open, |_| 0);
    }

    fn slot(&self, index: u64) -> &[AtomicU64] {
        &self.memory.words()[HEADER_WORDS + (index % self.slots) as usize * packet::WORDS..][..packet::WORDS]
    }

    /// False if the queue is closed first.
    fn wait_for_any(&self, gpu: &Gpu, conditions: &[Condition]) -> bool {
        let all = [&[Condition::is_zero(self.is_open)], conditions].concat();
        gpu.signals.wait_for_any(&all, Duration::MAX).is_some_and(|(position, _)| position > 0)
    }

    fn serve(&self, gpu: &Gpu) {
        let mut index = 0;
        while self.wait_for_any(gpu, &[Condition::new(self.doorbell, Comparison::AtLeast, index as i64)]) {
            let slot = self.slot(index);
            if slot[0].load(SeqCst) as u8 == EMPTY {
                thread::sleep(FILLING_TIME);
                continue;
            }
            let words = std::array::from_fn(|word| slot[word].load(SeqCst));
            let start = signal::now();
            // A failed GPU still ends each packet, so that nothing waits for ever.
            if !gpu.has_failed() {
                let outcome = catch_unwind(AssertUnwindSafe(|| self.carry_out(gpu, &words)));
                if let Err(error) = outcome.unwrap_or(Err(Error::GENERAL)) {
                    self.fail(gpu, error);
                }
            }
            slot[0].store(words[0] & !0xff | u64::from(EMPTY), SeqCst);
            index += 1;
            self.read_index().store(index, SeqCst);
            gpu.signals.complete(packet::completion(gpu, &words).unwrap_or_default(), start);
        }
        gpu.memory.remove(self.address());
        gpu.signals.destroy(self.doorbell);
        gpu.signals.destroy(self.is_open);
    }

    fn carry_out(&self, gpu: &Gpu, words: &[u64; packet::WORDS]) -> Result {
        let request =
            packet::completion(gpu, words).and_then(|_| packet::read(gpu, words, self.is_cooperative));
        let request = request.map_err(|problem| {
            gpu.reports.tell(&Diagnostic::error(format!("a packet in a queue {problem}")));
            Error::INVALID_PACKET
        })?;
        let wait =
            |conditions: &[Condition]| _ = self.wait_for_any(gpu, &[conditions, &[gpu.failure()]].concat());
        match request {
            Request::Dispatch(_, packet) if packet.items.contains(&0) => {}
            Request::Dispatch(kernel, packet) => gpu.run(&kernel, &packet)?,
            Request::WaitForAny(conditions) if conditions.is_empty() => {}
            Request::WaitForAny(conditions) => wait(&conditions),
            Request::WaitForAll(conditions) => conditions.chunks(1).for_each(wait),
        }
        Ok(())
    }

    fn fail(&self, gpu: &Gpu, error: Error) {
        gpu.reports.send_profiles();
        match self.on_error {
            (Some(callback), data) => callback(error.0, self.address(), data),
            // As in AMD's library. The program would otherwise take the results for good ones.
            (None, _) => process::abort(),
        }
        // Only now, so that no wait ends before the runtime knows.
        gpu.fail();
    }
}
