//! Mangled names, hiprtc's name expressions, and demangling.

use crate::{
    boundary::{Failure, Result},
    data::Item,
    host::Host,
    numbering::Kind,
    state::Handle,
};
use std::collections::HashMap;
use wavesmith_job::{BitcodeNames, NAME_EXPRESSION};
use wavesmith_object::elf::{Elf, Relocation, SymbolKind};

/// A symbol as LLVM words it. Without a worker the wording may differ a little.
pub fn demangle(name: &str) -> String {
    if !name.trim_start_matches('.').starts_with('_') || !name.trim_start_matches(['.', '_']).starts_with('Z')
    {
        return name.into();
    }
    Host::get().compiler.demangle(name).unwrap_or_else(|_| wavesmith_job::demangle(name))
}

fn names(data: Handle) -> Result<BitcodeNames> {
    let item = Item::of_kind(data, &[Kind::BITCODE, Kind::EXECUTABLE])?;
    if item.kind == Kind::BITCODE {
        return Host::get().compiler.bitcode_names(item.bytes()?.into()).map_err(|_| Failure::Error);
    }
    in_executable(item.bytes()?).map_err(|_| Failure::Error)
}

fn in_executable(bytes: &[u8]) -> wavesmith_object::Result<BitcodeNames> {
    let file = Elf::parse(bytes)?;
    let (symbols, relocations) = (file.dynamic_symbols()?, file.dynamic_relocations()?);
    let pointers: HashMap<_, _> = relocations.iter().map(|pointer| (pointer.offset, pointer)).collect();
    let entities = symbols.iter().filter(|symbol| symbol.is_defined() && symbol.kind != SymbolKind::NoType);
    let entities: HashMap<_, _> = entities.map(|symbol| (symbol.value, symbol.name)).collect();
    let address = |pointer: &Relocation<'_>| {
        pointer.symbol.map_or(0, |base| base.value).wrapping_add_signed(pointer.addend)
    };
    let text_at = |address: u64| {
        let mut loaded = file.segments().iter().filter(|segment| segment.is_loaded());
        let rest = loaded.find_map(|segment| {
            segment.data.get(address.checked_sub(segment.address)? as usize..).filter(|rest| !rest.is_empty())
        })?;
        Some(String::from_utf8_lossy(rest.split(|byte| *byte == 0).next()?).into_owned())
    };
    let expression = |pair: u64| {
        let (text, entity) = (pointers.get(&pair)?, pointers.get(&pair.checked_add(8)?)?);
        let named = entity.symbol.filter(|_| entity.addend == 0).map(|symbol| symbol.name);
        Some((text_at(address(text))?, named.or_else(|| entities.get(&address(entity)).copied())?.into()))
    };
    let pairs = symbols.iter().filter(|symbol| symbol.name.contains(NAME_EXPRESSION));
    Ok(BitcodeNames {
        symbols: symbols.iter().map(|symbol| symbol.name.into()).collect(),
        expressions: pairs.filter_map(|symbol| expression(symbol.value)).collect(),
    })
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Out, Status, Text, guard, require},
        state::state,
    };

    pub extern "C" fn populate_mangled_names(data: Handle, count: Out<usize>) -> Status {
        guard(|| {
            let symbols = names(data)?.symbols;
            count.put(symbols.len())?;
            state().data.get_mut(data).map(|data| data.derived.mangled_names = symbols)
        })
    }

    pub extern "C" fn get_mangled_name(
        data: Handle,
        index: usize,
        size: Out<usize>,
        name: Out<u8>,
    ) -> Status {
        guard(|| {
            let state = state();
            let data = state.data.get(data)?;
            require(matches!(data.item.kind, Kind::BITCODE | Kind::EXECUTABLE))?;
            size.give_text(&name, data.derived.mangled_names.get(index).ok_or(Failure::Error)?.as_bytes())
        })
    }

    pub extern "C" fn populate_name_expression_map(data: Handle, count: Out<usize>) -> Status {
        guard(|| {
            let expressions: HashMap<_, _> = names(data)?.expressions.into_iter().collect();
            count.put(expressions.len())?;
            state().data.get_mut(data).map(|data| data.derived.name_expressions = expressions)
        })
    }

    pub extern "C" fn map_name_expression_to_symbol_name(
        data: Handle,
        size: Out<usize>,
        expression: Text,
        name: Out<u8>,
    ) -> Status {
        guard(|| {
            let state = state();
            let symbol = state.data.get(data)?.derived.name_expressions.get(expression.utf8()?);
            size.give_text(&name, symbol.ok_or(Failure::Invalid)?.as_bytes())
        })
    }

    pub extern "C" fn demangle_symbol_name(mangled: Handle, demangled: Out<Handle>) -> Status {
        guard(|| {
            let item = Item::of_kind(mangled, &[Kind::BYTES])?;
            let bytes = item.bytes()?;
            let text =
                str::from_utf8(bytes).map_or_else(|_| bytes.into(), |name| demangle(name).into_bytes());
            demangled.put_with(|| state().give_to_caller(Item::new(Kind::BYTES, "", text)))
        })
    }
}
