//! Reaches the pixels at integer coordinates. Outside the image they read as zero, and take no writes.

use crate::{
    float::Format,
    image::{Descriptor, Level},
    instructions::memory::{components::load_to_staging, rows::Lanes, transfer::Transfer},
    op::{Environment, Step, Stop},
    simd::{ROW, Row, mask_where},
    state::{Vgpr, Wave},
};

/// Carries out `transfer` at x, y and a slice of one level.
#[inline(always)]
pub fn reach(
    transfer: &Transfer,
    environment: &Environment,
    wave: &mut Wave,
    lanes: Lanes,
    (image, level): (&Descriptor, &Level),
    [x, y, slice]: [&Row; 3],
) -> Step {
    let [width, height, slices] = level.size;
    let inside = mask_where(|lane| (x[lane] < width) & (y[lane] < height) & (slice[lane] < slices));
    // Each factor has 32 bits, which is what vector code multiplies.
    let (pixel_size, row_pitch) = (u64::from(image.surface.pixel_size), u64::from(level.row_pitch as u32));
    let mut address = [Row::ZERO; 2];
    for lane in 0..ROW {
        let row = slice[lane].wrapping_mul(height).wrapping_add(y[lane]);
        let whole =
            image.address + level.offset + u64::from(row) * row_pitch + u64::from(x[lane]) * pixel_size;
        (address[0][lane], address[1][lane]) = (whole as u32, (whole >> 32) as u32);
    }
    transfer.in_global(environment, wave, lanes.within(inside), &address)?;
    if lanes.mask & !inside != 0 {
        transfer.skip(wave, lanes.within(!inside));
    }
    Ok(())
}

/// The same, where each lane names its level.
#[inline(always)]
pub fn reach_in_levels(
    transfer: &Transfer,
    environment: &Environment,
    wave: &mut Wave,
    mut lanes: Lanes,
    image: &Descriptor,
    (coordinates, levels): (&[Row; 3], &Row),
) -> Step {
    while let Some((number, alike)) = lanes.take_alike(levels) {
        if number > image.last_level {
            transfer.skip(wave, alike);
        } else {
            reach(
                transfer,
                environment,
                wave,
                alike,
                (image, &image.surface.level(number)),
                coordinates.each_ref(),
            )?;
        }
    }
    Ok(())
}

/// Red, green, blue and alpha of the pixels in one level.
#[inline(always)]
pub fn fetch(
    environment: &Environment,
    wave: &mut Wave,
    lanes: Lanes,
    (image, level): (&Descriptor, &Level),
    coordinates: [&Row; 3],
    float: Format,
) -> Result<[Row; 4], Stop> {
    reach(&load_to_staging(image.surface.pixel_size), environment, wave, lanes, (image, level), coordinates)?;
    Ok(staged(wave, lanes, image, float))
}

/// Red, green, blue and alpha of the pixels that have just been loaded.
#[inline(always)]
pub fn staged(wave: &mut Wave, lanes: Lanes, image: &Descriptor, float: Format) -> [Row; 4] {
    image.format.read_rows(wave.vectors.run_mut(Vgpr::STAGING, lanes.half), image.selectors, float)
}
