//! Queues and their indices. Every access has the strongest order, so one function serves for all its variants.

use super::call::{attempt, call};
use crate::{
    abi::{Address, Agent, Handle, Pointer, UserData},
    properties::QUEUE_SIZES,
    queue::{ErrorCallback, Queue},
    status::{Error, Status, require, valid},
};
use std::sync::atomic::Ordering::SeqCst;

pub extern "C" fn hsa_queue_create(
    agent: Handle,
    size: u32,
    kind: u32,
    callback: ErrorCallback,
    data: UserData,
    _scratch_hint: u32,
    _lds_hint: u32,
    address: Pointer<Address>,
) -> Status {
    call(|runtime| {
        require(Agent::from_handle(agent)? == Agent::Gpu, Error::INVALID_AGENT)?;
        valid(size.is_power_of_two() && size <= *QUEUE_SIZES.end() && !address.is_null())?;
        let queue = Queue::start(&runtime.gpu, size.max(*QUEUE_SIZES.start()), kind, (callback, data))?;
        address.write(runtime.queues.insert(queue.address(), queue))
    })
}

pub extern "C" fn hsa_queue_destroy(queue: Address) -> Status {
    call(|runtime| runtime.queues.remove(queue).map(|queue| queue.close(&runtime.gpu)))
}

fn with_queue<T: Default>(queue: Address, body: impl FnOnce(&Queue) -> T) -> T {
    let outcome = attempt(|runtime| {
        runtime.abort_if_forked();
        Ok(body(&*runtime.queues.get(queue)?))
    });
    outcome.unwrap_or_default()
}

pub extern "C" fn load_read_index(queue: Address) -> u64 {
    with_queue(queue, |queue| queue.read_index().load(SeqCst))
}

pub extern "C" fn load_write_index(queue: Address) -> u64 {
    with_queue(queue, |queue| queue.write_index().load(SeqCst))
}

pub extern "C" fn store_write_index(queue: Address, index: u64) {
    with_queue(queue, |queue| queue.write_index().store(index, SeqCst));
}

pub extern "C" fn add_write_index(queue: Address, count: u64) -> u64 {
    with_queue(queue, |queue| queue.write_index().fetch_add(count, SeqCst))
}

pub extern "C" fn compare_and_swap_write_index(queue: Address, expected: u64, index: u64) -> u64 {
    with_queue(queue, |queue| {
        let (Ok(old) | Err(old)) = queue.write_index().compare_exchange(expected, index, SeqCst, SeqCst);
        old
    })
}
