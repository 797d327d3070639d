//! Format tables, printf buffers and hostcall packets.
//!
//! The first byte chooses the transport. A buffer's input is the table's entries, one a line,
//! then a NUL, then the records. Hostcall's input is the slots of one lane, 64 bytes each.

#![no_main]

use std::cell::RefCell;
use std::ops::Range;
use wavesmith_printf::{BadAddress, Ending, Formats, Heap, Hostcall, Memory, PrintfBuffer};

struct Block(RefCell<Vec<u8>>);

impl Block {
    fn new(size: u64) -> Self {
        Self(vec![0; size as usize].into())
    }

    fn range(&self, address: u64, length: usize) -> Result<Range<usize>, BadAddress> {
        let end = (address as usize).checked_add(length).filter(|end| *end <= self.0.borrow().len());
        Ok(address as usize..end.ok_or(BadAddress(address))?)
    }

    fn word(&self, address: u64) -> u64 {
        let mut word = [0; 8];
        self.read(address, &mut word).expect("the word is in the block");
        u64::from_le_bytes(word)
    }

    fn put(&self, address: u64, bytes: &[u8]) {
        self.write(address, bytes).expect("the bytes fit in the block");
    }
}

impl Memory for Block {
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAddress> {
        bytes.copy_from_slice(&self.0.borrow()[self.range(address, bytes.len())?]);
        Ok(())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), BadAddress> {
        let range = self.range(address, bytes.len())?;
        self.0.borrow_mut()[range].copy_from_slice(bytes);
        Ok(())
    }

    fn swap(&self, address: u64, value: u64) -> Result<u64, BadAddress> {
        self.range(address, 8)?;
        let old = self.word(address);
        self.write(address, &value.to_le_bytes()).map(|()| old)
    }
}

struct FullHeap;

impl Heap for FullHeap {
    fn allocate(&mut self, _size: u64, _alignment: u64) -> Option<u64> {
        None
    }

    fn free(&mut self, _address: u64) -> bool {
        false
    }
}

fn buffer(input: &[u8], ending: Ending) {
    let mut parts = input.splitn(2, |byte| *byte == 0);
    let Ok(formats) = Formats::parse(parts.next().unwrap_or_default().split(|byte| *byte == b'\n')) else {
        return;
    };
    let records = parts.next().unwrap_or_default();
    let buffer = PrintfBuffer::new(formats, records.len() as u64);
    // The table decides the size, and a host that cannot allocate it does not launch.
    if buffer.size() > 1 << 20 {
        return;
    }
    let memory = Block::new(buffer.size());
    buffer.prepare(&memory, 0).expect("the buffer fits");
    memory.put(0, &(records.len() as u32).to_le_bytes());
    memory.put(8, records);
    let _ = buffer.drain(&memory, 0, ending, &mut |_, _| {});
}

fn hostcall(slots: &[u8], damage_lists: bool) {
    const READY_STACK: u64 = 32;
    let memory = Block::new(Hostcall::size(2));
    let mut hostcall = Hostcall::new(&memory, 0, 2).expect("the block fits");
    let (header, slot) = (memory.word(0) + 24, memory.word(8) + 4096);
    for contents in slots.chunks(64) {
        let (next, lanes, ready_printf) = (0, 1, 1 << 32 | 2);
        memory.put(header, &[next, lanes, ready_printf].map(u64::to_le_bytes).concat());
        memory.put(READY_STACK, &1u64.to_le_bytes());
        memory.put(if damage_lists { header - 24 } else { slot }, contents);
        let _ = hostcall.serve(&memory, &mut FullHeap, &mut |_, _| {});
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, input)) = bytes.split_first() else { return };
    match choice % 4 {
        0 => buffer(input, Ending::Completed),
        1 => buffer(input, Ending::Interrupted),
        2 => hostcall(input, false),
        _ => hostcall(input, true),
    }
});
