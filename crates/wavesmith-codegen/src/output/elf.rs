//! Writes kernels as a relocatable object.

use super::{kernel::CompiledKernel, metadata};
use crate::{
    context::Platform,
    source::{Module, Storage, Variable},
    table::Table,
};
use foldhash::HashMap;
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind,
    SymbolFlags, SymbolKind, SymbolScope, elf,
    write::{Object, Relocation, SectionId, Symbol, SymbolId, SymbolSection},
};
use wavesmith_isa::Operand;
use wavesmith_object::{BackendNote, KernelDescriptor, relocation};

const OS_ABI_HSA: u8 = 64;
const METADATA_NOTE: u32 = 32;
/// Where a descriptor has the distance to its kernel.
const ENTRY_FIELD: u64 = 16;

/// What goes into an object.
pub struct Contents<'a> {
    /// The module that the kernels come from.
    pub module: &'a Module,
    /// The kernels.
    pub kernels: Vec<CompiledKernel<'a>>,
    /// The module's formats for printf.
    pub printf_formats: &'a [&'a [u8]],
    /// Which back end has made each kernel of the module, LLVM's included.
    pub notes: &'a [BackendNote],
}

struct Writer {
    object: Object<'static>,
    text: SectionId,
    data: SectionId,
    variables: HashMap<u32, SymbolId>,
}

/// The bytes of an object for `platform`, whose instructions `table` has.
pub fn write_object(platform: Platform, table: &Table, contents: Contents<'_>) -> Vec<u8> {
    // The library knows no AMD GPU, and only the header's machine differs from this one's.
    let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    object.flags = FileFlags::Elf {
        os_abi: elf::OsAbi(OS_ABI_HSA),
        abi_version: platform.version.elf_abi_version(),
        e_flags: elf::FileFlags(platform.target.elf_flags()),
    };
    let text = object.add_section(Vec::new(), b".text".into(), SectionKind::Text);
    let data = object.add_section(Vec::new(), b".rodata".into(), SectionKind::ReadOnlyData);
    let mut writer = Writer { object, text, data, variables: HashMap::default() };
    let mut described = Vec::new();
    for kernel in contents.kernels {
        writer.pad_text(filler(table, &["S_NOP"]), KernelDescriptor::ENTRY_ALIGNMENT, 0);
        writer.add_kernel(contents.module, &kernel);
        described.push(kernel.metadata);
    }
    if !described.is_empty() {
        // A wave fetches beyond its last instruction.
        let processor = platform.target.processor();
        let line = if processor.has_half_registers() { 128 } else { 64 };
        writer.pad_text(
            filler(table, &["S_CODE_END", "S_NOP"]),
            line,
            processor.instruction_prefetch_bytes(),
        );
        writer.add_metadata(&metadata::of_object(platform, described, contents.printf_formats).to_msgpack());
    }
    let notes = writer.object.add_section(Vec::new(), BackendNote::SECTION.into(), SectionKind::Other);
    writer.object.append_section_data(notes, &BackendNote::write_all(contents.notes), 1);
    let mut bytes = writer.object.write().expect("the object is well formed");
    let (header, _) = object::from_bytes_mut::<elf::FileHeader64<object::LittleEndian>>(&mut bytes)
        .expect("it has a header");
    header.e_machine.set(object::LittleEndian, elf::EM_AMDGPU);
    bytes
}

/// The first of these instructions that the GPU has.
fn filler(table: &Table, names: &[&str]) -> [u8; 4] {
    let form = &names.iter().find_map(|name| table.find(name)).expect("every GPU has s_nop").long;
    let mut bytes = Vec::new();
    table.encode(form, &[Operand::Immediate(0)][..form.opcode.slots.len()], &mut bytes);
    bytes.try_into().expect("it is one word")
}

impl Writer {
    /// Fills up to a multiple of `align`, and then `extra` bytes more.
    fn pad_text(&mut self, word: [u8; 4], align: u64, extra: u64) {
        let size = self.object.section(self.text).data().len() as u64;
        let words = (size.next_multiple_of(align) + extra - size) / 4;
        self.object.append_section_data(self.text, &word.repeat(words as usize), 4);
    }

    fn symbol(
        &mut self,
        name: String,
        kind: SymbolKind,
        scope: SymbolScope,
        contents: Option<(SectionId, &[u8], u64)>,
    ) -> SymbolId {
        let (section, flags) = (SymbolSection::Undefined, SymbolFlags::None);
        let id = self.object.add_symbol(Symbol {
            name: name.into(),
            value: 0,
            size: 0,
            kind,
            scope,
            weak: false,
            section,
            flags,
        });
        if let Some((section, bytes, align)) = contents {
            self.object.add_symbol_data(id, section, bytes, align);
        }
        id
    }

    fn relocate(
        &mut self,
        section: SectionId,
        offset: u64,
        kind: &relocation::Kind,
        symbol: SymbolId,
        addend: u64,
    ) {
        let flags = RelocationFlags::Elf { r_type: elf::RelocationType(kind.number) };
        let relocation = Relocation { offset, symbol, addend: addend as i64, flags };
        self.object.add_relocation(section, relocation).expect("ELF takes any relocation");
    }

    fn add_kernel(&mut self, module: &Module, kernel: &CompiledKernel<'_>) {
        let (source, mut descriptor) = (kernel.source, [0; KernelDescriptor::SIZE]);
        kernel.descriptor.write(&mut descriptor);
        let code = Some((self.text, kernel.bytes(), KernelDescriptor::ENTRY_ALIGNMENT));
        let entry = self.symbol(source.name.clone(), SymbolKind::Text, SymbolScope::Dynamic, code);
        let descriptor = Some((self.data, &descriptor[..], KernelDescriptor::SIZE as u64));
        let descriptor =
            self.symbol(format!("{}.kd", source.name), SymbolKind::Data, SymbolScope::Dynamic, descriptor);
        // The descriptor's distance to the code has to be known when linking, so nothing may take the code's place.
        let entry_visibility =
            if source.visibility == elf::STV_DEFAULT.0 { elf::STV_PROTECTED.0 } else { source.visibility };
        for (symbol, kind, visibility) in
            [(entry, elf::STT_FUNC, entry_visibility), (descriptor, elf::STT_OBJECT, source.visibility)]
        {
            let binding = if source.is_weak { elf::STB_WEAK } else { elf::STB_GLOBAL };
            let st_info = elf::SymbolInfo(binding.0 << 4 | kind.0);
            self.object.symbol_mut(symbol).flags =
                SymbolFlags::Elf { st_info, st_other: elf::SymbolOther(visibility) };
        }
        let [start, described_at] = [entry, descriptor].map(|symbol| self.object.symbol(symbol).value);
        self.relocate(self.data, described_at + ENTRY_FIELD, &relocation::REL64, entry, ENTRY_FIELD);
        for reference in &kernel.code.references {
            let symbol = self.variable(reference.variable, &module.variables[reference.variable as usize]);
            let kind = if reference.is_high { &relocation::REL32_HI } else { &relocation::REL32_LO };
            self.relocate(
                self.text,
                start + u64::from(reference.offset),
                kind,
                symbol,
                reference.addend.into(),
            );
        }
    }

    fn variable(&mut self, index: u32, variable: &Variable) -> SymbolId {
        if let Some(&known) = self.variables.get(&index) {
            return known;
        }
        let name = variable.name.clone();
        let symbol = match variable.contents.as_deref().filter(|_| variable.storage == Storage::Own) {
            Some(bytes) => self.symbol(
                name,
                SymbolKind::Data,
                SymbolScope::Compilation,
                Some((self.data, bytes, variable.align.into())),
            ),
            None => self.symbol(name, SymbolKind::Unknown, SymbolScope::Dynamic, None),
        };
        self.variables.insert(index, symbol);
        symbol
    }

    fn add_metadata(&mut self, metadata: &[u8]) {
        const OWNER: &[u8; 8] = b"AMDGPU\0\0";
        let mut note = [7, metadata.len() as u32, METADATA_NOTE].map(u32::to_le_bytes).concat();
        note.extend(OWNER.iter().chain(metadata));
        note.resize(note.len().next_multiple_of(4), 0);
        let section = self.object.add_section(Vec::new(), b".note".into(), SectionKind::Note);
        self.object.section_mut(section).flags =
            SectionFlags::Elf { sh_type: elf::SHT_NOTE, sh_flags: elf::SHF_ALLOC };
        self.object.append_section_data(section, &note, 4);
    }
}
