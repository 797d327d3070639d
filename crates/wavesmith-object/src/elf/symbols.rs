use super::{Elf, Names, SHN_XINDEX, Section, section_at};
use crate::Result;
use crate::reader::{Field, Reader};
use std::collections::hash_map::{Entry, HashMap};

const SHT_SYMTAB: u32 = 2;
const SHT_RELA: u32 = 4;
const SHT_DYNSYM: u32 = 11;
const SHT_SYMTAB_SHNDX: u32 = 18;
const SYMBOL_SIZE: u64 = 24;
const RELOCATION_SIZE: u64 = 24;

/// An entry of `.symtab` or `.dynsym`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// The name. A section's symbol has the section's name.
    pub name: &'a str,
    /// The address or, in a relocatable, the offset in the section.
    pub value: u64,
    /// The size in bytes.
    pub size: u64,
    /// What it names.
    pub kind: SymbolKind,
    /// Whether other objects see it.
    pub binding: Binding,
    /// Whether the runtime sees it.
    pub visibility: Visibility,
    /// Where it is defined.
    pub section: SymbolSection,
    /// Where this entry is in the outermost file.
    pub entry_offset: u64,
}

/// An `STT_*` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SymbolKind {
    NoType,
    Object,
    Function,
    Section,
    File,
    Common,
    /// A kernel in code object version 2.
    LegacyKernel,
    Other(u8),
}

/// An `STB_*` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Binding {
    Local,
    Global,
    Weak,
    Other(u8),
}

/// An `STV_*` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Visibility {
    Default,
    Internal,
    Hidden,
    Protected,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolSection {
    /// Not in this file.
    Undefined,
    /// In the section of this index, which exists.
    Index(usize),
    /// Nowhere: the value is a plain number.
    Absolute,
    /// Under another reserved index, such as that of common or LDS symbols.
    Reserved(u16),
}

/// A place that the linker or the loader fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation<'a> {
    /// The place's address or, in a relocatable, its offset in the section.
    pub offset: u64,
    /// An `R_AMDGPU_*` number.
    pub kind: u32,
    /// The symbol, if it has one.
    pub symbol: Option<Symbol<'a>>,
    /// The addend.
    pub addend: i64,
}

impl Symbol<'_> {
    /// Whether it is a kernel's or another function's code, in this file.
    pub fn is_function(&self) -> bool {
        self.is_defined() && matches!(self.kind, SymbolKind::Function | SymbolKind::LegacyKernel)
    }

    /// Whether this file defines the symbol.
    pub fn is_defined(&self) -> bool {
        self.section != SymbolSection::Undefined
    }
}

impl<'a> Elf<'a> {
    /// The symbols of `.symtab`, without the null entry.
    pub fn symbols(&self) -> Result<Vec<Symbol<'a>>> {
        self.symbols_of_kind(SHT_SYMTAB)
    }

    /// The symbols of `.dynsym`, without the null entry.
    pub fn dynamic_symbols(&self) -> Result<Vec<Symbol<'a>>> {
        self.symbols_of_kind(SHT_DYNSYM)
    }

    /// The symbols of `.symtab` or, if that was stripped, of `.dynsym`.
    pub fn best_symbols(&self) -> Result<Vec<Symbol<'a>>> {
        let symbols = self.symbols()?;
        if symbols.is_empty() { self.dynamic_symbols() } else { Ok(symbols) }
    }

    /// The bytes in the file that a symbol covers.
    pub fn symbol_data(&self, symbol: &Symbol<'_>) -> Result<&'a [u8]> {
        Ok(self.symbol_reader(symbol, symbol.size)?.bytes)
    }

    pub(crate) fn symbol_reader(&self, symbol: &Symbol<'_>, size: u64) -> Result<Reader<'a>> {
        let field = |name, place, value| Field { name, offset: symbol.entry_offset + place, value };
        let read = || {
            let SymbolSection::Index(index) = symbol.section else {
                return Err(field("st_shndx", 6, 0).error("names no section"));
            };
            let section = section_at(&self.sections, field("st_shndx", 6, index as u64))?;
            let start =
                if self.is_relocatable() { symbol.value } else { symbol.value.wrapping_sub(section.address) };
            section.reader().range(field("st_value", 8, start), field("st_size", 16, size))
        };
        read().map_err(|error| error.within(format_args!("symbol {}", symbol.name)))
    }

    /// The relocations that a loader applies.
    pub fn dynamic_relocations(&self) -> Result<Vec<Relocation<'a>>> {
        Ok(self.relocations(|target| target == 0)?.into_iter().map(|(_, relocation)| relocation).collect())
    }

    /// The relocations of each section whose index is `wanted`, with that index.
    pub fn relocations(&self, wanted: impl Fn(usize) -> bool) -> Result<Vec<(usize, Relocation<'a>)>> {
        let mut all = Vec::new();
        let mut tables = HashMap::new();
        let mut total = 0;
        for section in
            self.sections.iter().filter(|section| section.kind == SHT_RELA && wanted(section.info as usize))
        {
            if let Entry::Vacant(slot) = tables.entry(section.link) {
                let table = section_at(&self.sections, section.link_field())?;
                total += table.data.len();
                slot.insert(self.symbol_table(section.link as usize)?);
            }
            total += section.data.len();
            if total > self.bytes().len() {
                return Err(crate::Error::new("relocations", section.offset, "they overlap other tables"));
            }
            let symbols = &tables[&section.link];
            let read = |record| Ok((section.info as usize, Relocation::read(record, symbols)?));
            let relocations = section.reader().records("relocation", RELOCATION_SIZE, read);
            all.extend(relocations.map_err(|error| error.within(section.name))?);
        }
        Ok(all)
    }

    fn symbols_of_kind(&self, kind: u32) -> Result<Vec<Symbol<'a>>> {
        let index = self.sections.iter().position(|section| section.kind == kind);
        index.map_or(Ok(Vec::new()), |index| self.symbol_table(index))
    }

    fn symbol_table(&self, index: usize) -> Result<Vec<Symbol<'a>>> {
        let table = &self.sections[index];
        let holds_indexes =
            |section: &&Section| section.kind == SHT_SYMTAB_SHNDX && section.link as usize == index;
        let large_indexes = self.sections.iter().find(holds_indexes).map(Section::reader).unwrap_or_default();
        let read = || {
            let mut names = Names::new(section_at(&self.sections, table.link_field())?);
            table.reader().records("symbol", SYMBOL_SIZE, |record| {
                let mut large_index = large_indexes;
                large_index.skip((record.offset - table.offset) / SYMBOL_SIZE * 4);
                self.read_symbol(record, &mut names, large_index)
            })
        };
        let mut symbols = read().map_err(|error| error.within(table.name))?;
        symbols.drain(..symbols.len().min(1));
        Ok(symbols)
    }

    fn read_symbol(
        &self,
        mut record: Reader<'a>,
        names: &mut Names<'a>,
        mut large_index: Reader<'a>,
    ) -> Result<Symbol<'a>> {
        let entry_offset = record.offset;
        let mut name = names.get(record.field::<4>("st_name")?)?;
        let (info, other, mut index) =
            (record.u8("st_info")?, record.u8("st_other")?, record.field::<2>("st_shndx")?);
        let kind = match info & 0xf {
            0 => SymbolKind::NoType,
            1 => SymbolKind::Object,
            2 => SymbolKind::Function,
            3 => SymbolKind::Section,
            4 => SymbolKind::File,
            5 => SymbolKind::Common,
            10 => SymbolKind::LegacyKernel,
            other => SymbolKind::Other(other),
        };
        let section = match index.value {
            0 => SymbolSection::Undefined,
            0xfff1 => SymbolSection::Absolute,
            0xff00..SHN_XINDEX => SymbolSection::Reserved(index.value as u16),
            _ => {
                if index.value == SHN_XINDEX && !large_index.is_empty() {
                    index = large_index.field::<4>("extended section index")?;
                }
                let section = section_at(&self.sections, index)?;
                if kind == SymbolKind::Section && name.is_empty() {
                    name = section.name;
                }
                SymbolSection::Index(index.value as usize)
            }
        };
        let binding = match info >> 4 {
            0 => Binding::Local,
            1 => Binding::Global,
            2 => Binding::Weak,
            other => Binding::Other(other),
        };
        let visibilities =
            [Visibility::Default, Visibility::Internal, Visibility::Hidden, Visibility::Protected];
        let visibility = visibilities[usize::from(other & 3)];
        let (value, size) = (record.u64("st_value")?, record.u64("st_size")?);
        Ok(Symbol { name, value, size, kind, binding, visibility, section, entry_offset })
    }
}

impl<'a> Relocation<'a> {
    fn read(mut record: Reader<'_>, symbols: &[Symbol<'a>]) -> Result<Self> {
        let (offset, kind) = (record.u64("r_offset")?, record.u32("r_info")?);
        let index = record.field::<4>("r_info")?;
        let missing =
            || index.error(format_args!("names symbol {}, but the last is {}", index.value, symbols.len()));
        let symbol =
            index.value.checked_sub(1).map(|index| symbols.get(index as usize).copied().ok_or_else(missing));
        Ok(Self { offset, kind, symbol: symbol.transpose()?, addend: record.u64("r_addend")? as i64 })
    }
}
