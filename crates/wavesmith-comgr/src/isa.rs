//! ISA names and their metadata.

use crate::{
    boundary::{Failure, Result, require},
    metadata::Node,
    numbering::Major,
};
use wavesmith_target::{Processor, Setting, TRIPLE, Target};

/// Reads a full ISA name. Unlike the command line, comgr takes no other spelling.
pub fn parse(name: &str) -> Result<Target> {
    let target: Target = name.parse().map_err(|_| Failure::Invalid)?;
    let processor = Target::from(target.processor()).isa_name();
    require(name.split(':').next() == Some(&processor) && name.trim() == name).map(|()| target)
}

pub fn is_spirv(name: &str) -> bool {
    Major::get() == Major::Three
        && matches!(name, "spirv64-amd-amdhsa--amdgcnspirv" | "spirv64-amd-amdhsa-unknown-amdgcnspirv")
}

/// The figures on which the two major versions differ.
struct Limits {
    lds_bytes: u32,
    waves_per_cu: u32,
    /// The granule, the total and the addressable number.
    vgprs: [u32; 3],
}

const SIMDS_PER_CU: u32 = 4;

impl Limits {
    /// What the hardware has, which is what 3.x reports.
    fn actual(processor: Processor) -> Self {
        let vgprs = processor.vgprs(processor.default_wave_size());
        Self {
            lds_bytes: processor.lds_limit(),
            waves_per_cu: SIMDS_PER_CU * processor.max_waves_per_simd(),
            vgprs: [vgprs.granule, vgprs.total, vgprs.addressable],
        }
    }

    /// What 2.8 reports, since its clients were tuned to that.
    fn of_version_2(processor: Processor) -> Self {
        let actual = Self::actual(processor);
        let vgprs = match processor.version().major {
            ..=9 => [4, 256, 256],
            10 => [8, 256, 256],
            _ => actual.vgprs,
        };
        Self { lds_bytes: actual.lds_bytes.max(64 << 10), waves_per_cu: 40, vgprs }
    }
}

fn describe(name: &str) -> Result<Node> {
    let target = parse(name)?;
    let processor = target.processor();
    let limits = Major::choose(Limits::of_version_2(processor), Limits::actual(processor));
    let (sgprs, version) = (processor.sgprs(), processor.version());
    let identity =
        [("Name", name), ("Environment", ""), ("Processor", processor.name()), ("Version", "1.0.0")];
    let triple = ["Architecture", "Vendor", "OS"].into_iter().zip(TRIPLE.split('-'));
    let figures = [
        ("TrapHandlerEnabled", 1),
        ("LocalMemorySize", limits.lds_bytes),
        ("EUsPerCU", SIMDS_PER_CU),
        ("MaxWavesPerCU", limits.waves_per_cu),
        ("MaxFlatWorkGroupSize", Processor::MAX_WORKGROUP_SIZE),
        ("SGPRAllocGranule", sgprs.granule),
        ("TotalNumSGPRs", sgprs.total),
        ("AddressableNumSGPRs", sgprs.addressable),
        ("VGPRAllocGranule", limits.vgprs[0]),
        ("TotalNumVGPRs", limits.vgprs[1]),
        ("AddressableNumVGPRs", limits.vgprs[2]),
        ("LDSBankCount", processor.lds_banks()),
    ];
    let has_images = !matches!((version.major, version.minor), (9, 4..) | (12, 5));
    let figures = figures.into_iter().chain(Major::choose(None, Some(("ImageSupport", has_images.into()))));
    let features = [
        processor.has_sramecc().then_some(("sramecc", target.sramecc())),
        processor.has_xnack().then_some(("xnack", target.xnack())),
    ];
    let word = |setting| match setting {
        Setting::Any => "any",
        Setting::Off => "off",
        Setting::On => "on",
    };
    let features =
        features.into_iter().flatten().map(|(feature, setting)| (feature, Node::text(word(setting))));
    let texts = identity.into_iter().chain(triple).map(|(key, text)| (key, Node::text(text)));
    let figures = figures.map(|(key, figure)| (key, Node::text(figure)));
    Ok(Node::map(texts.chain(figures).chain([("Features", Node::map(features))])))
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Out, Status, Text, guard},
        data::Item,
        host::Host,
        numbering::Kind,
        state::Handle,
    };
    use std::ffi::c_char;
    use wavesmith_object::CodeObject;

    pub extern "C" fn get_isa_count(count: Out<usize>) -> Status {
        guard(|| count.put(Processor::all().count()))
    }

    pub extern "C" fn get_isa_name(index: usize, name: Out<*const c_char>) -> Status {
        guard(|| name.put(Host::get().isa_names.get(index).ok_or(Failure::Invalid)?.as_ptr()))
    }

    pub extern "C" fn get_isa_metadata(name: Text, metadata: Out<Handle>) -> Status {
        guard(|| metadata.put_with(|| Ok(describe(name.utf8()?)?.into_handle())))
    }

    /// Unlike the other getters, this always reports the true size: profilers call it once, with a fixed buffer.
    pub extern "C" fn get_data_isa_name(data: Handle, size: Out<usize>, name: Out<u8>) -> Status {
        guard(|| {
            let item = Item::of_kind(data, &[Kind::RELOCATABLE, Kind::EXECUTABLE])?;
            let isa_name = format!("{TRIPLE}--{}", CodeObject::parse(item.bytes()?)?.target_id()?);
            size.give_text(&name, isa_name.as_bytes())?;
            size.put(isa_name.len() + 1)
        })
    }
}
