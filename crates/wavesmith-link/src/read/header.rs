//! The ELF header: is this an object that can be linked, and for what?

use super::File;
use crate::error::LinkError;
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, SectionHeader64};
use wavesmith_target::{CodeObjectVersion, Target};

pub struct Header<'a> {
    pub target: Target,
    pub version: CodeObjectVersion,
    pub sections: &'a [SectionHeader64<LE>],
    pub section_names: &'a SectionHeader64<LE>,
}

pub fn read<'a>(file: File<'_, 'a>) -> Result<Header<'a>, LinkError> {
    if !file.bytes.starts_with(&elf::ELFMAG) {
        return Err(file.unsupported(match file.bytes {
            [] => "it is empty",
            [b'B', b'C', 0xc0, 0xde, ..] => "it is LLVM bitcode, which must be compiled first",
            _ => "it is neither an ELF object nor an archive",
        }));
    }
    let bytes = file.slice(0, size_of::<FileHeader64<LE>>() as u64, || "the ELF header".into())?;
    let header = &file.table::<FileHeader64<LE>>(bytes, "the ELF header")?[0];
    let (target, version) = identify(file, header).map_err(|reason| file.unsupported(reason))?;

    let entry_size = size_of::<SectionHeader64<LE>>() as u64;
    if u64::from(header.e_shentsize.get(LE)) != entry_size {
        let problem = format!("section headers have {entry_size} bytes, not {}", header.e_shentsize.get(LE));
        return Err(file.damaged(file.offset_of(&header.e_shentsize), problem));
    }
    let table = |count: u64| {
        let what = "the section table";
        let bytes = file.slice(header.e_shoff.get(LE), count.saturating_mul(entry_size), || what.into())?;
        file.table::<SectionHeader64<LE>>(bytes, what)
    };
    // Numbers too large for the header's fields are kept in the first section header.
    let sections = match header.e_shnum.get(LE) {
        0 => table(table(1)?[0].sh_size.get(LE))?,
        count => table(count.into())?,
    };
    let names = match (header.e_shstrndx.get(LE), sections.first()) {
        (elf::SHN_XINDEX, Some(first)) => first.sh_link.get(LE) as usize,
        (index, _) => index.0.into(),
    };
    let section_names = sections.get(names).filter(|section| section.sh_type.get(LE) == elf::SHT_STRTAB);
    let section_names = section_names.ok_or_else(|| {
        let problem = format!("section names are said to be in section {names}, which is no string table");
        file.damaged(file.offset_of(&header.e_shstrndx), problem)
    })?;
    Ok(Header { target, version, sections, section_names })
}

fn identify(file: File<'_, '_>, header: &FileHeader64<LE>) -> Result<(Target, CodeObjectVersion), String> {
    let ident = &header.e_ident;
    let machine = header.e_machine.get(LE);
    if machine != elf::EM_AMDGPU {
        return Err(format!("it is for another machine ({machine:?}), not for an AMD GPU"));
    }
    if ident.class != elf::ELFCLASS64 || ident.data != elf::ELFDATA2LSB {
        return Err("it is not 64-bit little-endian ELF".into());
    }
    if ident.os_abi.0 != crate::write::OS_ABI_AMDHSA {
        return Err(format!("its OS ABI is {}, not AMDHSA; build it for amdgcn-amd-amdhsa", ident.os_abi.0));
    }
    match header.e_type.get(LE) {
        elf::ET_REL => {}
        elf::ET_DYN | elf::ET_EXEC => return Err("it is an executable, not a relocatable object".into()),
        other => {
            let offset = file.offset_of(&header.e_type);
            return Err(format!("its ELF type, at byte {offset:#x}, is {}, not relocatable", other.0));
        }
    }
    let version = CodeObjectVersion::from_elf_abi_version(ident.abi_version).ok_or_else(|| {
        format!(
            "it has code object version {}; only 4, 5 and 6 are supported",
            u32::from(ident.abi_version) + 2
        )
    })?;
    let flags = header.e_flags.get(LE).0;
    let target = Target::from_elf_flags(flags).map_err(|error| error.to_string())?;
    let generic_version = |flags: u32| flags >> 24;
    let (found, known) = (generic_version(flags), generic_version(target.elf_flags()));
    if found != known {
        return Err(format!("it has generic version {found}, where {target} has {known}"));
    }
    Ok((target, version))
}
