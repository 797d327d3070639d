//! The symbols of a code object, and where its addresses are in the file.

use crate::{
    boundary::{Failure, Result},
    data::Item,
    numbering::Kind,
    state::{Handle, new_handles, state},
};
use std::sync::Arc;
use wavesmith_object::elf::{self, Elf, SymbolKind};

#[derive(Clone)]
pub struct Symbol {
    name: String,
    /// An `amd_comgr_symbol_type_t`.
    kind: i32,
    size: u64,
    is_undefined: bool,
    value: u64,
}

impl Symbol {
    fn new(symbol: &elf::Symbol<'_>) -> Self {
        let kind = match symbol.kind {
            SymbolKind::NoType => 0,
            SymbolKind::Object => 1,
            SymbolKind::Function => 2,
            SymbolKind::Section => 3,
            SymbolKind::File => 4,
            SymbolKind::Common => 5,
            SymbolKind::LegacyKernel => 10,
            SymbolKind::Other(_) => -1,
        };
        let is_undefined = !symbol.is_defined();
        Self { name: symbol.name.into(), kind, size: symbol.size, is_undefined, value: symbol.value }
    }

    fn of(handle: Handle) -> Result<Self> {
        let state = state();
        let (first, table) = state.symbols.range(..=handle).next_back().ok_or(Failure::Invalid)?;
        table.get((handle - first) as usize).cloned().ok_or(Failure::Invalid)
    }
}

/// An object's symbols, and the handle of the first. There is no call to destroy one, so they last as long as
/// the object's contents.
fn table(data: Handle) -> Result<(Handle, Arc<[Symbol]>)> {
    let known = |state: &crate::state::State| {
        let first = state.data.get(data).ok()?.derived.symbols?;
        Some((first, Arc::clone(state.symbols.get(&first)?)))
    };
    if let Some(found) = known(&state()) {
        return Ok(found);
    }
    let item = Item::of_kind(data, &[Kind::RELOCATABLE, Kind::EXECUTABLE])?;
    let file = Elf::parse(item.bytes()?).map_err(|_| Failure::Error)?;
    let symbols = if item.kind == Kind::EXECUTABLE { file.dynamic_symbols() } else { file.symbols() };
    let symbols: Arc<[_]> = symbols.map_err(|_| Failure::Error)?.iter().map(Symbol::new).collect();

    let mut state = state();
    // Another thread may have been quicker.
    if let Some(found) = known(&state) {
        return Ok(found);
    }
    let first = new_handles(symbols.len());
    state.data.get_mut(data)?.derived.symbols = Some(first);
    state.symbols.insert(first, Arc::clone(&symbols));
    Ok((first, symbols))
}

pub mod entry {
    use super::*;
    use crate::boundary::{Out, Status, Text, UserData, guard};
    use wavesmith_object::CodeObject;

    pub extern "C" fn iterate_symbols(
        data: Handle,
        callback: Option<extern "C" fn(Handle, UserData) -> Status>,
        user_data: UserData,
    ) -> Status {
        guard(|| {
            let callback = callback.ok_or(Failure::Invalid)?;
            let (first, symbols) = table(data)?;
            // Only a real status stops it, since AMD's Python bindings pass a callback that returns nothing.
            (first..).take(symbols.len()).try_for_each(|symbol| match callback(symbol, user_data) {
                1 => Err(Failure::Error),
                2 => Err(Failure::Invalid),
                3 => Err(Failure::OutOfResources),
                _ => Ok(()),
            })
        })
    }

    pub extern "C" fn symbol_lookup(data: Handle, name: Text, symbol: Out<Handle>) -> Status {
        guard(|| {
            let (name, (first, symbols)) = (name.get()?, table(data)?);
            let index = symbols.iter().position(|symbol| symbol.name.as_bytes() == name);
            symbol.put_with(|| Ok(first + index.ok_or(Failure::Error)? as u64))
        })
    }

    pub extern "C" fn symbol_get_info(symbol: Handle, attribute: u32, value: Out<u8>) -> Status {
        guard(|| {
            let symbol = Symbol::of(symbol)?;
            match attribute {
                0 => value.cast().put(symbol.name.len()),
                1 => value.put_all(&[symbol.name.as_bytes(), &[0]].concat()),
                2 => value.cast().put(symbol.kind),
                3 => value.cast().put(symbol.size),
                4 => value.cast().put(symbol.is_undefined),
                5 => value.cast().put(symbol.value),
                _ => Err(Failure::Invalid),
            }
        })
    }

    pub extern "C" fn map_elf_virtual_address_to_code_object_offset(
        data: Handle,
        address: u64,
        offset: Out<u64>,
        slice_size: Out<u64>,
        no_bits: Out<bool>,
    ) -> Status {
        guard(|| {
            let item = Item::of_kind(data, &[Kind::EXECUTABLE])?;
            let object = CodeObject::parse(item.bytes()?).map_err(|_| Failure::Error)?;
            let (segment, within) = (object.segments().iter().filter(|segment| segment.is_loaded()))
                .filter_map(|segment| Some((segment, address.checked_sub(segment.address)?)))
                .find(|(segment, within)| *within < segment.memory_size)
                .ok_or(Failure::Invalid)?;
            let in_file = segment.data.len() as u64;
            offset.put(segment.offset.wrapping_add(within))?;
            slice_size.put(if within < in_file { in_file } else { segment.memory_size } - within)?;
            no_bits.put(within >= in_file)
        })
    }
}
