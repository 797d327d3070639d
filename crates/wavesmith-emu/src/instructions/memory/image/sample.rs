//! Samples and gathers: the choice of mip levels, and the filters.

use super::{
    address::Address,
    axis::{Axis, Neighbours, Reach, WHOLE},
    pixels::fetch,
};
use crate::{
    float::{Format, Half},
    image::{Addressing, Descriptor, Filter, Geometry, Level, SamplerState},
    instructions::memory::rows::Lanes,
    op::{Cause, Environment, Stop},
    pixel_format::Number,
    simd::{Row, mask_where},
    state::Wave,
};

/// An image, a sampler, and what a row of lanes asks of them.
pub struct Request<'a> {
    pub image: &'a Descriptor,
    pub state: &'a SamplerState,
    pub address: &'a Address,
    /// The format of the result.
    pub float: Format,
}

type Components = Result<[Row; 4], Stop>;

#[inline(always)]
fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

impl Request<'_> {
    /// Whether a sample's level of detail changes anything.
    #[inline(always)]
    pub fn depends_on_level(image: &Descriptor, state: &SamplerState) -> bool {
        (image.last_level != 0 && state.sampler.level_filter.is_some())
            || state.sampler.filter != state.minifying_filter
    }

    #[inline(always)]
    pub fn sample(&self, environment: &Environment, wave: &mut Wave, lanes: Lanes) -> Components {
        let filter = self.state.sampler.filter;
        let sum = if Self::depends_on_level(self.image, self.state) {
            self.between_levels(environment, wave, lanes)?
        } else if filter == Filter::Linear {
            self.in_level(environment, wave, lanes, 0, filter, Format::Single)?
        } else {
            return self.in_level(environment, wave, lanes, 0, filter, self.float);
        };
        Ok(self.narrowed(sum))
    }

    /// One component of the four pixels around each position, anticlockwise from the lower left, with y growing downward.
    pub fn gather(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        mut lanes: Lanes,
        component: usize,
    ) -> Components {
        let (details, mut gathered) = (self.levels_of_detail(), [Row::ZERO; 4]);
        let numbers = Row::from_fn(|lane| self.nearest_level(float(details[lane])));
        while let Some((number, alike)) = lanes.take_alike(&numbers) {
            let level = self.image.surface.level(number);
            let [x, y, slice] = self.neighbours(&level, Reach::Both)?;
            for (corner, (right, below)) in gathered.iter_mut().zip([(0, 1), (1, 1), (1, 0), (0, 0)]) {
                let pixels = [&x.pixels[right], &y.pixels[below], &slice.pixels[0]];
                let components = fetch(environment, wave, alike, (self.image, &level), pixels, self.float)?;
                corner.blend(&components[component], alike.mask);
            }
        }
        Ok(gathered)
    }

    /// From single precision to the result's format.
    #[inline(always)]
    fn narrowed(&self, mut components: [Row; 4]) -> [Row; 4] {
        if self.float == Format::Half && !self.has_integers() {
            components.iter_mut().for_each(|row| row.update(|bits| Half(float(bits)).to_bits().into()));
        }
        components
    }

    #[inline(always)]
    fn has_integers(&self) -> bool {
        matches!(self.image.format.number, Number::Integer { .. })
    }

    fn refuse_integers(&self) -> Result<(), Cause> {
        let problem = "a linear filter for an image of integers, which has no defined result";
        if self.has_integers() { Err(Cause::Descriptor(problem)) } else { Ok(()) }
    }

    /// The bits of a float for each lane, within the sampler's range.
    fn levels_of_detail(&self) -> Row {
        let sampler = &self.state.sampler;
        let size = self.image.surface.size.map(|side| if sampler.normalized { side as f32 } else { 1.0 });
        Row::from_fn(|lane| {
            let asked =
                self.address.derivatives.as_ref().map_or(float(self.address.level[lane]), |directions| {
                    let squared = |along: &[Row; 3]| {
                        (0..3).map(|axis| (float(along[axis][lane]) * size[axis]).powi(2)).sum::<f32>()
                    };
                    squared(&directions[0]).max(squared(&directions[1])).log2() / 2.0
                });
            (asked + sampler.level_bias).max(sampler.level_range[0]).min(sampler.level_range[1]).to_bits()
        })
    }

    fn nearest_level(&self, detail: f32) -> u32 {
        self.state.sampler.level_filter.map_or(0, |_| ((detail + 0.5) as u32).min(self.image.last_level))
    }

    #[inline(never)]
    fn between_levels(&self, environment: &Environment, wave: &mut Wave, mut lanes: Lanes) -> Components {
        let (sampler, details) = (&self.state.sampler, self.levels_of_detail());
        // The level in steps of 1/256, and in the lowest bit whether the image is minified.
        let choices = Row::from_fn(|lane| {
            let detail = float(details[lane]);
            let steps = match sampler.level_filter {
                Some(Filter::Linear) => {
                    ((detail * WHOLE as f32).round() as u32).min(self.image.last_level * WHOLE)
                }
                _ => self.nearest_level(detail) * WHOLE,
            };
            steps << 1 | u32::from(detail > 0.0)
        });
        let mut result = [Row::ZERO; 4];
        while let Some((choice, alike)) = lanes.take_alike(&choices) {
            let filter = if choice & 1 == 1 { self.state.minifying_filter } else { sampler.filter };
            let (number, weight) = ((choice >> 1) / WHOLE, (choice >> 1) % WHOLE);
            let mut sum = self.in_level(environment, wave, alike, number, filter, Format::Single)?;
            if weight != 0 {
                self.refuse_integers()?;
                let next = self.in_level(environment, wave, alike, number + 1, filter, Format::Single)?;
                let share = weight as f32 / WHOLE as f32;
                for (row, next) in sum.iter_mut().zip(next) {
                    *row = Row::from_fn(|lane| {
                        ((1.0 - share) * float(row[lane]) + share * float(next[lane])).to_bits()
                    });
                }
            }
            result.iter_mut().zip(sum).for_each(|(row, sum)| row.blend(&sum, alike.mask));
        }
        Ok(result)
    }

    /// A linear filter needs `format` to be single precision.
    #[inline(always)]
    fn in_level(
        &self,
        environment: &Environment,
        wave: &mut Wave,
        lanes: Lanes,
        number: u32,
        filter: Filter,
        format: Format,
    ) -> Components {
        let level = self.image.surface.level(number);
        if filter == Filter::Nearest {
            let reach = if self.state.truncates { Reach::Truncated } else { Reach::Nearest };
            let [x, y, slice] = self.neighbours(&level, reach)?;
            let pixels = [&x.pixels[0], &y.pixels[0], &slice.pixels[0]];
            return fetch(environment, wave, lanes, (self.image, &level), pixels, format);
        }
        self.refuse_integers()?;
        let axes = self.neighbours(&level, Reach::Both)?;
        // Adding to -0 keeps the sign of a zero.
        let mut sum = [Row::splat((-0f32).to_bits()); 4];
        for corner in 0..1 << self.filtered_axes() {
            let sides = [corner & 1, corner >> 1 & 1, corner >> 2];
            let weights = Row::from_fn(|lane| {
                let weight = |axis: usize| {
                    if sides[axis] == 1 { axes[axis].weight[lane] } else { WHOLE - axes[axis].weight[lane] }
                };
                weight(0) * weight(1) * weight(2)
            });
            // A pixel without weight is not read, so it may be unset, infinite or another wave's to write.
            let lanes = lanes.within(mask_where(|lane| weights[lane] != 0));
            if lanes.mask == 0 {
                continue;
            }
            let pixels = [&axes[0].pixels[sides[0]], &axes[1].pixels[sides[1]], &axes[2].pixels[sides[2]]];
            let components = fetch(environment, wave, lanes, (self.image, &level), pixels, format)?;
            for (sum, component) in sum.iter_mut().zip(&components) {
                let share = |lane: usize| weights[lane] as i32 as f32 / WHOLE.pow(3) as f32;
                let more =
                    Row::from_fn(|lane| (float(sum[lane]) + share(lane) * float(component[lane])).to_bits());
                sum.blend(&more, lanes.mask);
            }
        }
        Ok(sum)
    }

    #[inline(always)]
    fn filtered_axes(&self) -> usize {
        match self.image.surface.geometry {
            Geometry::D1 | Geometry::D1Array => 1,
            Geometry::D3 => 3,
            _ => 2,
        }
    }

    /// For x, y and the slice.
    #[inline(always)]
    fn neighbours(&self, level: &Level, reach: Reach) -> Result<[Neighbours; 3], Cause> {
        let (geometry, sampler, address) = (self.image.surface.geometry, &self.state.sampler, self.address);
        let mut all = [Neighbours::only(Row::ZERO), Neighbours::only(Row::ZERO), Neighbours::only(Row::ZERO)];
        for (index, neighbours) in all.iter_mut().enumerate().take(self.filtered_axes()) {
            let mut axis = Axis {
                size: level.size[index],
                addressing: sampler.addressing[index],
                is_normalized: sampler.normalized,
            };
            let mut coordinates = address.coordinates[index];
            if geometry == Geometry::Cube {
                if reach == Reach::Both && !self.state.has_separate_faces {
                    return Err(Cause::LeftOut("its sampler filters across the faces of a cube"));
                }
                (axis.addressing, axis.is_normalized) = (Addressing::ClampToEdge, true);
                // The device library's go from 0 to 1 across a face, and those of graphics drivers from 1 to 2.
                coordinates
                    .update(|bits| if float(bits) > 1.0 { (float(bits) - 1.0).to_bits() } else { bits });
            }
            let offsets =
                Row::from_fn(|lane| ((address.offsets[lane] << (26 - 8 * index)) as i32 >> 26) as u32);
            *neighbours = axis.neighbours(&coordinates, &offsets, reach);
        }
        if geometry.has_slices() && geometry != Geometry::D3 {
            let last = level.size[2] - 1;
            all[2] = Neighbours::only(Row::from_fn(|lane| {
                let layer = float(address.coordinates[2][lane]).round_ties_even() as u32;
                // The faces of one cube are eight from those of the next.
                if geometry == Geometry::Cube {
                    (layer / 8).min(last / 6) * 6 + (layer % 8).min(5)
                } else {
                    layer.min(last)
                }
            }));
        }
        Ok(all)
    }
}
