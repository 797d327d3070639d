//! Raises one kernel's descriptor and metadata to cover its callees.

use super::figures::Needs;
use super::functions::ASSUMED_STACK;
use wavesmith_object::{KernelDescriptor, UserSgpr, Value};
use wavesmith_target::{CodeObjectVersion, Processor, Usage, WaveSize};

const LARGEST_GROUP: &str = ".max_flat_workgroup_size";

pub struct Grant<'g, 'a> {
    pub processor: Processor,
    pub version: CodeObjectVersion,
    pub descriptor: KernelDescriptor,
    /// `Value::Nil` if the kernel has no metadata.
    pub metadata: &'g mut Value<'a>,
    /// Whether LLVM compiled the kernel. Its prologue then sets up a stack for any call.
    pub is_compiled: bool,
}

/// Work-groups that had to become smaller.
pub struct Shrunk {
    pub vgprs: u64,
    pub from: u64,
    pub to: u64,
}

/// Raises the field of `width` bits at `shift` to at least `value`, which fits.
fn raise_field(word: &mut u32, shift: u32, width: u32, value: u64) {
    let mask = ((1 << width) - 1) << shift;
    *word = *word & !mask | (*word & mask).max((value as u32) << shift & mask);
}

fn at_most(what: &str, needed: u64, limit: u64, processor: Processor) -> Result<(), String> {
    if needed > limit {
        return Err(format!("that is {needed} {what}, and {processor} allows {limit}"));
    }
    Ok(())
}

impl Grant<'_, '_> {
    /// Adds what `callees` need to what the kernel has, or says why that cannot be done.
    pub fn cover(&mut self, callees: Needs) -> Result<Option<Shrunk>, String> {
        let granted = self.descriptor.granted_vgprs(self.processor);
        self.cover_vgprs(callees)?;
        self.cover_sgprs(callees)?;
        self.cover_stack(callees)?;
        if callees.barriers > 0 && self.is_gfx125() {
            at_most("named barriers", callees.barriers, 16, self.processor)?;
            raise_field(&mut self.descriptor.rsrc3, 14, 3, callees.barriers.div_ceil(4));
        }
        if callees.prints {
            self.add_printf_buffer()?;
        }
        if self.descriptor.granted_vgprs(self.processor) == granted {
            Ok(None)
        } else {
            self.fit_work_groups()
        }
    }

    /// Writes the fields that may have changed into the descriptor's 64 bytes.
    pub fn store(&self, bytes: &mut [u8]) {
        let descriptor = &self.descriptor;
        let words = [descriptor.private_segment_size, descriptor.rsrc3, descriptor.rsrc1, descriptor.rsrc2];
        for (offset, word) in [4, 44, 48, 52].into_iter().zip(words) {
            bytes[offset..][..4].copy_from_slice(&word.to_le_bytes());
        }
        bytes[56..58].copy_from_slice(&descriptor.properties.to_le_bytes());
    }

    fn is_gfx125(&self) -> bool {
        let version = self.processor.version();
        (version.major, version.minor) == (12, 5)
    }

    fn number(&self, key: &str) -> Option<u64> {
        self.metadata.get(key)?.as_u64()
    }

    fn raise_number(&mut self, key: &'static str, value: u64) {
        if value > self.number(key).unwrap_or(0) {
            self.metadata.set(key, Value::Unsigned(value));
        }
    }

    fn cover_vgprs(&mut self, callees: Needs) -> Result<(), String> {
        let processor = self.processor;
        at_most("VGPRs", callees.vgprs, if self.is_gfx125() { 1024 } else { 256 }, processor)?;
        at_most("AGPRs", callees.agprs, 256, processor)?;
        let total = match self.descriptor.accum_offset(processor).map(u64::from) {
            // AGPRs start where VGPRs end, so more VGPRs move the kernel's own AGPRs up.
            Some(old_offset) => {
                let room = u64::from(self.descriptor.granted_vgprs(processor)).saturating_sub(old_offset);
                let own_agprs = self.number(".agpr_count").map_or(room, |count| count.min(room));
                let offset = old_offset.max(callees.vgprs.next_multiple_of(4));
                raise_field(&mut self.descriptor.rsrc3, 0, 6, offset / 4 - 1);
                match own_agprs.max(callees.agprs) {
                    0 => callees.vgprs,
                    agprs => offset + agprs,
                }
            }
            None => callees.vgprs.max(callees.agprs),
        };
        let granule = u64::from(processor.vgpr_encoding_granule(self.descriptor.wave_size()));
        at_most("vector registers", total, 64 * granule, processor)?;
        raise_field(&mut self.descriptor.rsrc1, 0, 6, total.max(1).div_ceil(granule) - 1);
        self.raise_number(".vgpr_count", total);
        self.raise_number(".agpr_count", callees.agprs);
        Ok(())
    }

    fn cover_sgprs(&mut self, callees: Needs) -> Result<(), String> {
        // VCC, the XNACK mask and the flat scratch base take the registers after the numbered ones.
        let (limit, special) = match self.processor.version().major {
            ..=7 => (104, 4),
            8 | 9 => (102, 6),
            _ => (106, 2),
        };
        at_most("SGPRs", callees.sgprs, limit, self.processor)?;
        let total = callees.sgprs + special;
        if self.processor.version().major < 10 {
            raise_field(&mut self.descriptor.rsrc1, 6, 4, total.div_ceil(8) - 1);
        }
        self.raise_number(".sgpr_count", total);
        Ok(())
    }

    fn cover_stack(&mut self, callees: Needs) -> Result<(), String> {
        let is_open_ended = callees.dynamic_stack || callees.recursion;
        let mut stack = callees.stack.saturating_add(self.descriptor.private_segment_size.into());
        if is_open_ended && self.version == CodeObjectVersion::V4 {
            stack = stack.max(ASSUMED_STACK);
        } else if is_open_ended {
            self.descriptor.properties |= 1 << 11;
            self.metadata.set(".uses_dynamic_stack", Value::Bool(true));
        }
        let version = self.processor.version();
        let per_wave: u64 = match version.major {
            ..=10 => ((1 << 13) - 1) * 1024,
            11 => ((1 << 15) - 1) * 256,
            _ => ((1 << 18) - 1) * 256,
        };
        at_most(
            "bytes of stack",
            stack,
            per_wave / u64::from(self.descriptor.wave_size().lanes()),
            self.processor,
        )?;
        self.descriptor.private_segment_size = stack as u32;
        self.raise_number(".private_segment_fixed_size", stack);

        if (callees.stack > 0 || is_open_ended) && !self.descriptor.uses_private_segment() {
            let hardware_sets_up_scratch = version.major >= 11 || (version.major == 9 && version.minor >= 4);
            let asks = |sgpr| self.descriptor.wants(sgpr);
            let has_base = asks(UserSgpr::PrivateSegmentBuffer) || asks(UserSgpr::FlatScratchInit);
            if !(hardware_sets_up_scratch || (self.is_compiled && has_base)) {
                return Err("they use a stack, and the kernel does not set one up".into());
            }
            self.descriptor.rsrc2 |= 1;
        }
        Ok(())
    }

    /// A kernel asks for the printf buffer only if its own module prints.
    fn add_printf_buffer(&mut self) -> Result<(), String> {
        const KIND: &str = ".value_kind";
        let is_opencl = self.metadata.get(".language").and_then(Value::as_str) == Some("OpenCL C");
        let Some(Value::List(arguments)) = self.metadata.get_mut(".args") else { return Ok(()) };
        let is = |argument: &Value<'_>, kind| argument.get(KIND).and_then(Value::as_str) == Some(kind);
        let offset_of = |argument: &Value<'_>| argument.get(".offset").and_then(Value::as_u64);
        let distance = if self.version == CodeObjectVersion::V4 { 24 } else { 32 };
        let start =
            arguments.iter().find(|argument| is(argument, "hidden_global_offset_x")).and_then(offset_of);
        let Some(offset) = start.and_then(|start| start.checked_add(distance)) else { return Ok(()) };
        let position = arguments.iter().take_while(|argument| offset_of(argument) < Some(offset)).count();
        let kind = Value::Text(b"hidden_printf_buffer".into());
        match arguments.get_mut(position).filter(|argument| offset_of(argument) == Some(offset)) {
            // OpenCL runtimes never fill in the hostcall buffer, so its slot is free.
            Some(slot) if is(slot, "hidden_hostcall_buffer") && !is_opencl => {
                return Err(
                    "they use the printf buffer, whose one slot in code object version 4 the kernel \
                            has for hostcall; use version 5"
                        .into(),
                );
            }
            Some(slot) => slot.set(KIND, kind),
            None => {
                let fields =
                    [(".offset", Value::Unsigned(offset)), (".size", Value::Unsigned(8)), (KIND, kind)];
                arguments.insert(position, Value::Map(fields.map(|(key, value)| (key.into(), value)).into()));
            }
        }
        Ok(())
    }

    /// All waves of a work-group must be resident at once, so more registers allow fewer of them.
    fn fit_work_groups(&mut self) -> Result<Option<Shrunk>, String> {
        let Some(from) = self.number(LARGEST_GROUP) else { return Ok(None) };
        let (wave_size, wgp_mode) = (self.descriptor.wave_size(), self.descriptor.wgp_mode());
        let vgprs = self.descriptor.granted_vgprs(self.processor);
        let usage = Usage {
            wave_size,
            vgprs,
            granted_vgprs: vgprs,
            sgprs: 0,
            lds: 0,
            workgroup_sizes: 1..=1,
            wgp_mode,
        };
        let waves = self.processor.occupancy(&usage).waves_per_simd;
        let is_half_a_wgp = self.processor.has_wave_size(WaveSize::Wave32) && !wgp_mode && !self.is_gfx125();
        let simds = if is_half_a_wgp { 2 } else { 4 };
        let to = u64::from(waves * simds * wave_size.lanes());
        if from <= to {
            return Ok(None);
        }
        let sizes = self.metadata.get(".reqd_workgroup_size").and_then(Value::as_list).unwrap_or_default();
        let required = sizes.iter().filter_map(Value::as_u64).fold(1, u64::saturating_mul);
        if required > to {
            return Err(format!(
                "with {vgprs} vector registers a work-group holds {to} work-items, and the kernel requires {required}"
            ));
        }
        self.metadata.set(LARGEST_GROUP, Value::Unsigned(to));
        Ok(Some(Shrunk { vgprs: vgprs.into(), from, to }))
    }
}
