//! Fixes the occupancy first, and then schedules and allocates within the registers that it leaves.

use super::{assign::Assignment, prove::prove};
use crate::{
    context::Context,
    lower::Layout,
    machine::{Bank, Liveness, Program, peak_demand, schedule},
    unsupported::{Result, Unsupported},
};
use wavesmith_target::Usage;

/// Rows of registers leave gaps, so the scheduler stays this far below a limit.
const SLACK: [u32; 2] = [16, 4];

/// The most VGPRs with which a SIMD holds so many waves.
fn vgprs_for(context: &Context<'_>, waves: u32) -> u32 {
    let file = context.processor().vgprs(context.platform.wave_size);
    (file.total / waves.max(1) / file.granule * file.granule).min(context.processor().max_numbered_vgprs())
}

fn waves_with(context: &Context<'_>, layout: &Layout, vgprs: u32) -> u32 {
    let (kernel, wave_size) = (context.kernel, context.platform.wave_size);
    let smallest_group = if kernel.required_group_size.is_some() { kernel.largest_group } else { 1 };
    let (workgroup_sizes, wgp_mode) = (smallest_group..=kernel.largest_group, context.wgp_mode());
    let usage = Usage {
        wave_size,
        vgprs,
        granted_vgprs: vgprs,
        sgprs: 0,
        lds: layout.lds_size,
        workgroup_sizes,
        wgp_mode,
    };
    context.processor().occupancy(&usage).waves_per_simd
}

/// `checks` has the result proved.
pub fn schedule_and_allocate(
    context: &Context<'_>,
    layout: &Layout,
    program: &mut Program,
    checks: bool,
) -> Result<Assignment> {
    let processor = context.processor();
    let group_waves = context.kernel.largest_group.div_ceil(context.platform.wave_size.lanes());
    let fewest_waves = group_waves
        .div_ceil(processor.simds_per_workgroup(context.wgp_mode()))
        .max(context.kernel.fewest_waves);
    let limits = [processor.max_numbered_sgprs(), vgprs_for(context, fewest_waves)];
    let liveness = Liveness::of(program);
    let least = peak_demand(program, &liveness)[Bank::Vector as usize] as u32;
    let wanted = vgprs_for(context, waves_with(context, layout, least)).min(limits[1]);

    // Each attempt hides less latency than the one before, and needs fewer registers.
    let attempts =
        [([limits[0], wanted], true), ([limits[0] - SLACK[0], (least + wanted) / 2], false), ([0, 0], false)];
    let (original, mut best, mut shortage) =
        (program.blocks.clone(), None::<(u32, Assignment, _)>, Bank::Vector);
    for (count, (room, is_generous)) in attempts.into_iter().enumerate() {
        if count > 0 {
            program.blocks.clone_from(&original);
        }
        schedule(program, &liveness, [0, 1].map(|bank| room[bank] as i32 - SLACK[bank] as i32), processor);
        match Assignment::of(context, program, &liveness, limits, is_generous && context.may_replay()) {
            Ok(assignment) => {
                let vgprs = assignment.counts[Bank::Vector as usize];
                let waves = waves_with(context, layout, vgprs);
                if best.as_ref().is_none_or(|(most, ..)| waves > *most) {
                    best = Some((waves, assignment, std::mem::take(&mut program.blocks)));
                }
                if vgprs <= wanted {
                    break;
                }
            }
            Err(bank) => shortage = bank,
        }
    }
    let name = if shortage == Bank::Scalar { "SGPRs" } else { "VGPRs" };
    let too_many = || Unsupported(format!("it needs more than {} {name}", limits[shortage as usize]));
    let (_, assignment, blocks) = best.ok_or_else(too_many)?;
    program.blocks = blocks;
    if checks {
        prove(program, &assignment, processor.has_unified_vgprs()).expect("the allocation is right");
    }
    Ok(assignment)
}
