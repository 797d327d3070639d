//! What each processor has, by name. Other crates ask here, and never compare version numbers.

use crate::processor::{Generation, Processor, WaveSize};

/// Families that differ from the rest of their generation.
impl Processor {
    /// gfx942, gfx950 and their generic processor.
    #[inline]
    fn is_cdna3_or_later(self) -> bool {
        self.generation() == Generation::Gfx9 && self.version().minor >= 4
    }

    /// gfx1250 and gfx1251.
    #[inline]
    pub(crate) fn is_gfx125(self) -> bool {
        self.generation() == Generation::Gfx12 && self.version().minor == 5
    }
}

/// What the tools can do.
impl Processor {
    /// Whether LLVM can disassemble its code.
    pub fn has_disassembler(self) -> bool {
        self.generation() >= Generation::Gfx8
    }

    /// Whether Wavesmith's emulator runs its code.
    pub fn is_emulated(self) -> bool {
        self.has_disassembler() && !self.is_gfx125()
    }

    /// Whether it has images, and the emulator runs them.
    pub fn has_emulated_images(self) -> bool {
        self.has_images() && self.generation() >= Generation::Gfx9
    }

    /// The value of the device library's `__oclc_ISA_version`, such as 9010 for gfx90a.
    pub fn library_isa_number(self) -> u32 {
        let version = self.version();
        u32::from(version.major) * 1000 + u32::from(version.minor) * 100 + u32::from(version.stepping)
    }
}

/// Units and registers.
impl Processor {
    /// The wave size that compilers choose unless told otherwise.
    pub fn default_wave_size(self) -> WaveSize {
        if self.has_wave_size(WaveSize::Wave32) { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// Whether the processor can run waves of this size.
    pub fn has_wave_size(self, size: WaveSize) -> bool {
        match size {
            WaveSize::Wave32 => self.generation() >= Generation::Gfx10,
            WaveSize::Wave64 => !self.is_gfx125(),
        }
    }

    /// Whether it has image instructions.
    pub fn has_images(self) -> bool {
        !self.is_cdna3_or_later() && !self.is_gfx125()
    }

    /// Whether a sample can work out a mip level from derivatives. On gfx90a it reads the first level.
    pub fn has_sample_derivatives(self) -> bool {
        self.has_images() && !self.has_unified_vgprs()
    }

    /// Whether the descriptor of a linear image can give the pitch of its rows. `has_slices` for an array or a volume.
    pub fn has_image_pitch(self, has_slices: bool) -> bool {
        let version = (self.generation(), self.version().minor);
        self.generation() < Generation::Gfx10 || (version >= (Generation::Gfx10, 3) && !has_slices)
    }

    /// Whether compute units come in pairs, over which one work-group can spread.
    pub fn has_workgroup_processors(self) -> bool {
        self.generation() >= Generation::Gfx10 && !self.is_gfx125()
    }

    /// Whether it has named barriers, which a kernel's descriptor must ask for.
    pub fn has_named_barriers(self) -> bool {
        self.is_gfx125()
    }

    /// Whether accesses give their scope as `sc0` and `sc1`, and the L2 cache has to be written back.
    pub fn has_scope_bits(self) -> bool {
        self.is_cdna3_or_later()
    }

    /// Whether VGPRs and AGPRs are cut from one register file, as from gfx90a on.
    #[inline]
    pub fn has_unified_vgprs(self) -> bool {
        self.is_cdna3_or_later() || (self.generation() == Generation::Gfx9 && self.version().stepping == 10)
    }

    /// Whether AGPRs have a register file of their own, as large as that of the VGPRs.
    pub fn has_separate_agprs(self) -> bool {
        self.name() == "gfx908"
    }

    /// Whether every wave gets all the SGPRs, whatever its kernel's descriptor says.
    #[inline]
    pub fn has_fixed_sgprs(self) -> bool {
        self.generation() >= Generation::Gfx10
    }

    /// Whether a fault in the hardware makes every kernel ask for exactly 96 SGPRs.
    pub fn has_sgpr_init_bug(self) -> bool {
        matches!(self.name(), "gfx802" | "gfx805")
    }

    /// Whether vector stores have a wait counter apart from that of loads.
    pub fn has_store_counter(self) -> bool {
        self.generation() >= Generation::Gfx10
    }

    /// Whether samples, ray queries and scalar loads have wait counters of their own too.
    pub fn has_split_counters(self) -> bool {
        self.generation() >= Generation::Gfx12
    }

    /// Whether the `MODE` register has the IEEE and DX10 clamp bits.
    #[inline]
    pub fn has_ieee_and_dx10_modes(self) -> bool {
        self.generation() < Generation::Gfx12
    }
}

/// What decides how long instructions take.
impl Processor {
    /// The clock cycles from one instruction of a wave to the next, at best. LLVM's latencies count in these steps.
    pub fn cycles_per_issue(self) -> u32 {
        if self.generation() < Generation::Gfx10 { 4 } else { 1 }
    }

    /// Whether the vector ALU can begin an instruction before the last has finished, and has a part of its own for
    /// transcendental functions.
    pub fn has_pipelined_vector_alu(self) -> bool {
        self.generation() >= Generation::Gfx10
    }

    /// Whether WMMA takes half as long as on gfx11, and half that again for 8-bit values.
    pub fn has_fast_wmma(self) -> bool {
        self.generation() >= Generation::Gfx12
    }

    /// The bytes in a line of a compute unit's vector cache.
    pub fn vector_cache_line(self) -> u32 {
        if self.generation() >= Generation::Gfx10 || self.is_cdna3_or_later() { 128 } else { 64 }
    }

    /// Whether most reads of LDS have 64 banks, and not just [`Self::lds_banks`].
    pub fn has_wide_lds_reads(self) -> bool {
        self.generation() == Generation::Gfx9 && self.version().minor == 5
    }

    /// Whether LDS serves reads of 12 and 16 bytes to groups of lanes that are not all neighbours.
    pub fn has_interleaved_lds_reads(self) -> bool {
        self.lds_banks() == 32 && self.generation() < Generation::Gfx12
    }
}

/// What a wave finds in its registers when it starts.
impl Processor {
    /// Whether the hardware points `flat_scratch` at a wave's scratch, so that no prologue has to.
    #[inline]
    pub fn has_architected_scratch(self) -> bool {
        self.generation() >= Generation::Gfx11 || self.is_cdna3_or_later()
    }

    /// Whether `flat_scratch` holds an address. Otherwise it holds a size and an offset.
    #[inline]
    pub fn has_flat_scratch_address(self) -> bool {
        self.generation() >= Generation::Gfx9
    }

    /// Whether `flat_scratch` is reached with `s_getreg` and `s_setreg`, and is no SGPR.
    #[inline]
    pub fn has_flat_scratch_hardware_register(self) -> bool {
        self.generation() >= Generation::Gfx10
    }

    /// Whether the work-item's x, y and z are packed into `v0`.
    #[inline]
    pub fn has_packed_workitem_ids(self) -> bool {
        self.generation() >= Generation::Gfx11 || self.has_unified_vgprs()
    }

    /// Whether the work-group's x, y and z are in trap temporaries, and not after the user SGPRs.
    #[inline]
    pub fn has_architected_workgroup_ids(self) -> bool {
        self.generation() >= Generation::Gfx12
    }

    /// Whether a kernel can have 32 user SGPRs, for which its descriptor has a sixth bit.
    pub fn has_32_user_sgprs(self) -> bool {
        self.is_gfx125()
    }
}

/// Instructions that exist, or that behave differently, only on some processors.
impl Processor {
    /// Whether 8-bit floats have no infinity and no -0, unlike those of the OCP standard.
    #[inline]
    pub fn has_fnuz_floats(self) -> bool {
        self.generation() == Generation::Gfx9 && self.version().minor == 4
    }

    /// Whether there are 32-bit vector additions and subtractions that give no carry.
    #[inline]
    pub fn has_add_without_carry(self) -> bool {
        self.generation() >= Generation::Gfx9
    }

    /// Whether a 16-bit operand names one half of a VGPR, as in `v1.h`.
    pub fn has_half_registers(self) -> bool {
        self.generation() >= Generation::Gfx11
    }

    /// Whether `v_min`, `v_max` and `v_med3` flush denormals when the mode says so.
    #[inline]
    pub fn has_min_max_denormal_modes(self) -> bool {
        self.generation() >= Generation::Gfx9
    }

    /// Whether `v_sin` and `v_cos` take angles beyond 256 turns.
    #[inline]
    pub fn has_full_range_sine(self) -> bool {
        self.generation() >= Generation::Gfx10
    }

    /// Whether `v_cmpx` writes a scalar destination as well as `exec`.
    #[inline]
    pub fn has_cmpx_destination(self) -> bool {
        self.generation() < Generation::Gfx10
    }

    /// Whether integer dot products take each operand's sign from a `neg_lo` bit.
    pub fn has_mixed_sign_dot_products(self) -> bool {
        self.generation() >= Generation::Gfx11
    }

    /// Whether DPP can shift and rotate the whole wave, and broadcast from one row to the next.
    #[inline]
    pub fn has_dpp_wave_shifts(self) -> bool {
        matches!(self.generation(), Generation::Gfx8 | Generation::Gfx9)
    }

    /// Whether `ds_swizzle_b32` has the rotation and FFT patterns.
    #[inline]
    pub fn has_swizzle_rotate_and_fft(self) -> bool {
        self.generation() >= Generation::Gfx9
    }

    /// Whether `ds_permute` and `ds_bpermute` reach from one half of a wave64 to the other.
    #[inline]
    pub fn has_whole_wave64_permute(self) -> bool {
        !matches!(self.generation(), Generation::Gfx10 | Generation::Gfx11)
    }

    /// Whether `m0` limits the addresses of LDS instructions.
    #[inline]
    pub fn has_lds_limit_in_m0(self) -> bool {
        self.generation() < Generation::Gfx9
    }

    /// Whether a formatted access has two 16-bit components in a register, and not one.
    pub fn has_packed_16_bit_components(self) -> bool {
        (self.generation(), self.version().minor) >= (Generation::Gfx8, 1)
    }

    /// Whether a formatted store fills the channels that it has no component for with its first, and not with zero.
    pub fn has_first_component_as_default(self) -> bool {
        self.generation() >= Generation::Gfx12
    }

    /// Whether a bit of `MODE` makes a wave skip its vector instructions.
    pub fn has_vector_skip(self) -> bool {
        self.generation() < Generation::Gfx10
    }

    /// Whether a wave can give its VGPRs back early, with `s_sendmsg`.
    #[inline]
    pub fn has_vgpr_release_message(self) -> bool {
        self.generation() >= Generation::Gfx11
    }

    /// Whether global memory has an atomic subtraction that stops at zero.
    pub fn has_global_saturating_subtract(self) -> bool {
        (self.generation(), self.version().minor) >= (Generation::Gfx10, 3)
    }

    /// Whether LDS has an atomic subtraction that stops at zero.
    pub fn has_lds_saturating_subtract(self) -> bool {
        self.generation() >= Generation::Gfx12
    }

    /// Whether a wave's scratch has addresses in global memory, where atomics work on it.
    pub fn has_globally_addressable_scratch(self) -> bool {
        self.is_gfx125()
    }

    /// Whether `s_trap` may do nothing, so that LLVM follows it with code that halts the wave.
    pub fn has_simulated_trap(self) -> bool {
        self.generation() == Generation::Gfx11
    }
}

/// What Wavesmith's own back end asks.
impl Processor {
    /// Whether that back end knows its code for waves of this size.
    pub fn has_own_back_end(self, size: WaveSize) -> bool {
        match self.generation() {
            Generation::Gfx9 => self.has_unified_vgprs(),
            Generation::Gfx10 => self.version().minor >= 3 && size == WaveSize::Wave32,
            Generation::Gfx11 | Generation::Gfx12 => !self.is_gfx125() && size == WaveSize::Wave32,
            _ => false,
        }
    }

    /// Whether every atomic works on any memory, as long as its scope is not the whole system.
    pub fn has_agent_atomics_on_any_memory(self) -> bool {
        self.is_cdna3_or_later() || self.generation() >= Generation::Gfx12
    }

    /// Whether an atomic sum of floats in global memory keeps denormals.
    pub fn has_denormal_float_atomics(self) -> bool {
        self.is_cdna3_or_later() || self.generation() >= Generation::Gfx11
    }

    /// Whether a wave32 can issue two simple vector instructions as one.
    pub fn has_dual_issue(self) -> bool {
        self.generation() >= Generation::Gfx11
    }

    /// Whether a carry that is not wanted can go to the register `null`.
    pub fn has_null_register(self) -> bool {
        self.generation() >= Generation::Gfx10
    }
}
