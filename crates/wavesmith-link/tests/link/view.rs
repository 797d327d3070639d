//! An ELF file as the `object` crate reads it, and as AMD's loader loads it.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym};
use std::ops::Range;
use wavesmith_object::{KernelDescriptor, Value};

pub struct View<'a> {
    pub bytes: &'a [u8],
    pub header: &'a FileHeader64<LE>,
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol>,
}

pub struct Section<'a> {
    pub name: String,
    pub header: &'a elf::SectionHeader64<LE>,
    /// Where its header lies in the file.
    pub position: usize,
    pub data: &'a [u8],
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    pub name: String,
    pub section: String,
    pub value: u64,
    pub size: u64,
    pub binding: elf::SymbolBind,
    pub kind: elf::SymbolType,
    pub visibility: elf::SymbolVisibility,
}

impl Section<'_> {
    pub fn is_loaded(&self) -> bool {
        self.header.sh_flags(LE).contains(elf::SHF_ALLOC)
    }

    pub fn addresses(&self) -> Range<u64> {
        self.header.sh_addr(LE)..self.header.sh_addr(LE) + self.header.sh_size(LE)
    }
}

impl<'a> View<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let header = FileHeader64::<LE>::parse(bytes).unwrap();
        let table = header.sections(LE, bytes).unwrap();
        let text = |name| String::from_utf8_lossy(name).into_owned();
        let sections: Vec<_> = (table.iter().enumerate())
            .map(|(index, section)| Section {
                name: text(table.section_name(LE, section).unwrap()),
                header: section,
                position: header.e_shoff(LE) as usize + 64 * index,
                data: section.data(LE, bytes).unwrap(),
            })
            .collect();
        let mut view = Self { bytes, header, sections, symbols: Vec::new() };
        view.symbols = view.symbol_table(elf::SHT_SYMTAB);
        view
    }

    fn symbol_table(&self, kind: elf::SectionType) -> Vec<Symbol> {
        let table = self.header.sections(LE, self.bytes).unwrap().symbols(LE, self.bytes, kind).unwrap();
        let symbol = |(index, symbol): (_, &elf::Sym64<LE>)| Symbol {
            name: String::from_utf8_lossy(table.symbol_name(LE, symbol).unwrap()).into(),
            section: match table.symbol_section(LE, symbol, index).unwrap() {
                Some(section) => self.sections[section.0].name.clone(),
                None => format!("{:#x}", symbol.st_shndx(LE).0),
            },
            value: symbol.st_value(LE),
            size: symbol.st_size(LE),
            binding: symbol.st_bind(),
            kind: symbol.st_type(),
            visibility: symbol.st_visibility(),
        };
        table.enumerate().map(symbol).collect()
    }

    pub fn segments(&self) -> &'a [elf::ProgramHeader64<LE>] {
        self.header.program_headers(LE, self.bytes).unwrap()
    }

    #[track_caller]
    pub fn section(&self, name: &str) -> &Section<'a> {
        self.sections.iter().find(|section| section.name == name).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        self.symbols.iter().any(|symbol| symbol.name == name)
    }

    #[track_caller]
    pub fn address(&self, name: &str) -> u64 {
        self.symbols.iter().find(|symbol| symbol.name == name).unwrap().value
    }

    /// The memory of the code object once it is loaded at `base`, by the rules of AMD's loader.
    pub fn load(&self, base: u64, imports: &[(&str, u64)]) -> Vec<u8> {
        let mut memory = Vec::new();
        for segment in self.segments().iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD) {
            let start = segment.p_vaddr(LE) as usize;
            assert!(
                start >= memory.len() && (start == 0) == memory.is_empty(),
                "segments must ascend from 0"
            );
            memory.resize(start, 0);
            memory.extend(segment.data(LE, self.bytes).unwrap());
            memory.resize(start + segment.p_memsz(LE) as usize, 0);
        }
        let symbols = self.symbol_table(elf::SHT_DYNSYM);
        let tables = self.sections.iter().filter_map(|section| section.header.rela(LE, self.bytes).unwrap());
        for entry in tables.flat_map(|(entries, _)| entries) {
            let (info, addend) = (entry.r_info.get(LE), entry.r_addend(LE));
            let symbol = &symbols[(info >> 32) as usize];
            let value = match symbol.kind {
                _ if info == 13 => base,
                elf::STT_OBJECT | elf::STT_FUNC => base + symbol.value,
                _ => imports.iter().find(|(name, _)| *name == symbol.name).expect("an import is missing").1,
            };
            let value = value.wrapping_add_signed(addend).to_le_bytes();
            let part = match info as u32 {
                1 | 6 => &value[..4],
                2 => &value[4..],
                3 | 13 => &value[..],
                other => panic!("the loader does not know relocation type {other}"),
            };
            memory[entry.r_offset(LE) as usize..][..part.len()].copy_from_slice(part);
        }
        memory
    }

    /// The little-endian number of `width` bytes at a symbol, after loading at [`BASE`].
    pub fn loaded(&self, name: &str, width: usize) -> u64 {
        number(&self.load(BASE, &[])[self.address(name) as usize..][..width])
    }

    pub fn descriptor(&self, kernel: &str) -> KernelDescriptor {
        let section = self.section(".rodata");
        let offset = self.address(&format!("{kernel}.kd")) - section.addresses().start;
        KernelDescriptor::parse(&section.data[offset as usize..]).unwrap()
    }

    /// The metadata, which must be in one note.
    pub fn metadata(&self) -> Value<'a> {
        let mut notes =
            self.section(".note").header.notes(LE, self.bytes).unwrap().unwrap().map(Result::unwrap);
        let first = notes.next().unwrap();
        assert!(first.name() == b"AMDGPU" && notes.all(|note| note.name() != b"AMDGPU"));
        Value::from_msgpack(first.desc()).unwrap()
    }

    pub fn kernels(&self) -> Vec<Value<'a>> {
        self.metadata().get("amdhsa.kernels").unwrap().as_list().unwrap().to_vec()
    }

    pub fn kernel(&self, name: &str) -> Value<'a> {
        self.kernels().into_iter().find(|kernel| kernel.get(".name").unwrap().as_str() == Some(name)).unwrap()
    }

    pub fn figure(&self, kernel: &str, key: &str) -> u64 {
        self.kernel(kernel).get(key).map_or(0, |value| value.as_u64().unwrap())
    }
}

/// Adding an address to it carries into the high half.
pub const BASE: u64 = 0x7f12_ffff_ff00;

pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
