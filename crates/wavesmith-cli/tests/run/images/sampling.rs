//! Every geometry, addressing mode and filter, against the formulas in section 8.2 of OpenCL 1.2's specification.

use super::support::*;
use wavesmith::run::{Argument, ChannelOrder, ChannelType, Geometry, Module, Sampler};
use wavesmith_conformance::Random;

const SOURCE: &str = "
#define SAMPLE(type, at) kernel void sample_##type(read_only type in, sampler_t s, global float4 *p) { \\
    p += get_global_id(0); *p = read_imagef(in, s, at); }
SAMPLE(image1d_t, p->x) SAMPLE(image1d_array_t, p->xz) SAMPLE(image2d_t, p->xy) SAMPLE(image2d_array_t, *p) SAMPLE(image3d_t, *p)
constant sampler_t outer = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
kernel void program_scope(read_only image2d_t in, sampler_t unused, global float4 *p) {
    p += get_global_id(0); *p = read_imagef(in, outer, p->xy);
}
kernel void kernel_scope(read_only image2d_t in, sampler_t unused, global float4 *p) {
    const sampler_t inner = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    p += get_global_id(0); *p = read_imagef(in, inner, p->xy);
}";
const LANES: usize = 80;

struct Case<'a> {
    geometry: Geometry,
    size: [u32; 3],
    /// 4, or 2 for an image without alpha.
    channels: usize,
    normalized: bool,
    addressing: &'a str,
    filter: &'a str,
}

impl Case<'_> {
    fn is_filtered(&self, axis: usize) -> bool {
        self.size[axis] > 1 && (axis < 2 || self.geometry == Geometry::D3)
    }

    /// The pixels along one axis, each with its weight.
    fn taps(&self, axis: usize, s: f64) -> Vec<(i64, f64)> {
        let (size, w) = (i64::from(self.size[axis]), f64::from(self.size[axis]));
        if !self.is_filtered(axis) {
            return vec![((s.round_ties_even() as i64).clamp(0, size - 1), 1.0)];
        }
        let u = match self.addressing {
            "repeat" => (s - s.floor()) * w,
            "mirrored_repeat" => (s - 2.0 * (0.5 * s).round_ties_even()).abs() * w,
            _ if self.normalized => s * w,
            _ => s,
        };
        let address = |i: f64| match self.addressing {
            "repeat" => (i as i64).rem_euclid(size),
            "clamp" => (i as i64).clamp(-1, size),
            _ => (i as i64).clamp(0, size - 1),
        };
        if self.filter == "nearest" {
            return vec![(address(u.floor()), 1.0)];
        }
        let first = (u - 0.5).floor();
        vec![(address(first), 1.0 - (u - 0.5 - first)), (address(first + 1.0), u - 0.5 - first)]
    }

    fn expected(&self, pixels: &[f32], at: [f32; 4]) -> [f64; 4] {
        let ([width, height, slices], mut sum) = (self.size.map(i64::from), [0.0; 4]);
        for (z, c) in self.taps(2, at[2].into()) {
            for (y, b) in self.taps(1, at[1].into()) {
                for (x, a) in self.taps(0, at[0].into()) {
                    let mut colour = [0.0, 0.0, 0.0, if self.channels == 4 { 0.0 } else { 1.0 }];
                    if (0..width).contains(&x) && (0..height).contains(&y) && (0..slices).contains(&z) {
                        let start = ((z * height + y) * width + x) as usize * self.channels;
                        colour[..self.channels].copy_from_slice(&pixels[start..][..self.channels]);
                    }
                    sum.iter_mut().zip(colour).for_each(|(sum, value)| *sum += a * b * c * f64::from(value));
                }
            }
        }
        sum
    }

    /// In sixteenths of a pixel, which a GPU's weights hold exactly. A normalised one keeps off the edges of pixels,
    /// which it could not name exactly.
    fn coordinate(&self, axis: usize, random: &mut Random) -> f32 {
        let size = self.size[axis] as f32;
        let sixteenths = (random.bits() % (80 * u64::from(self.size[axis]))) as f32;
        let pixels = sixteenths / 16.0 - 2.0 * size;
        match self.normalized && self.is_filtered(axis) {
            true => (pixels + 1.0 / 32.0) / size,
            false => pixels / 2.0,
        }
    }

    fn compare(&self, gpu: &str, module: &mut Module, kernel: &str, random: &mut Random) {
        let count = self.size.iter().product::<u32>() as usize * self.channels;
        let pixels: Vec<f32> = (0..count).map(|_| (random.bits() % 2000) as f32 / 1000.0 - 1.0).collect();
        let asked: Vec<_> =
            (0..LANES).map(|_| [0, 1, 2, 2].map(|axis| self.coordinate(axis, random))).collect();
        let order = if self.channels == 4 { ChannelOrder::Rgba } else { ChannelOrder::Rg };
        let image =
            Argument::read_only_image(shape(self.geometry, order, ChannelType::Float, self.size), &pixels);
        let words = format!("{},{}", self.addressing, self.filter);
        let sampler = Sampler { normalized: self.normalized, ..words.parse().unwrap() };
        let mut results = asked.clone();
        launch(
            module,
            kernel,
            LANES as u32,
            [image, Argument::sampler(sampler), Argument::buffer(&mut results)],
        );
        for (at, result) in asked.into_iter().zip(results) {
            let expected = self.expected(&pixels, at);
            let agrees = result
                .iter()
                .zip(expected)
                .all(|(&result, expected)| (f64::from(result) - expected).abs() < 1e-4);
            assert!(agrees, "{gpu} {kernel} {sampler:?} at {at:?}: {result:?}, not {expected:?}");
        }
    }
}

#[test]
fn samples_follow_the_specification() {
    use Geometry::*;
    let mut random = Random::new(1);
    let images =
        [(D1, [7, 1, 1]), (D1Array, [5, 1, 3]), (D2, [19, 6, 1]), (D2Array, [3, 5, 4]), (D3, [17, 3, 5])];
    let modes = [
        (false, "clamp"),
        (false, "clamp_to_edge"),
        (true, "clamp"),
        (true, "clamp_to_edge"),
        (true, "repeat"),
        (true, "mirrored_repeat"),
    ];
    for (gpu, mut module) in modules(SOURCE) {
        for (geometry, size) in images {
            for (normalized, addressing) in modes {
                for (filter, channels) in [("nearest", 4), ("nearest", 2), ("linear", 4), ("linear", 2)] {
                    let case = Case { geometry, size, channels, normalized, addressing, filter };
                    case.compare(&gpu, &mut module, &format!("sample_{geometry}"), &mut random);
                }
            }
        }
        let plane = |normalized, addressing, filter| Case {
            geometry: D2,
            size: [9, 5, 1],
            channels: 4,
            normalized,
            addressing,
            filter,
        };
        plane(true, "mirrored_repeat", "linear").compare(&gpu, &mut module, "program_scope", &mut random);
        plane(false, "clamp", "nearest").compare(&gpu, &mut module, "kernel_scope", &mut random);
    }
}

/// The device library turns a normalised coordinate into that of a pixel's edge, with a rounded reciprocal.
#[test]
fn every_pixel_of_a_wide_image_is_found_by_its_normalised_centre() {
    let mut module = load("gfx1100", SOURCE);
    for width in [41, 1000, 12289, 16383, 16384] {
        let pixels: Vec<_> = (0..width).map(|x| x as f32).collect();
        let mut results: Vec<_> = pixels.iter().map(|x| [(x + 0.5) / width as f32; 4]).collect();
        let launch =
            wavesmith::run::Launch::new().kernel("sample_image1d_t").global([width]).block([64]).args([
                Argument::read_only_image(
                    shape(Geometry::D1, ChannelOrder::R, ChannelType::Float, [width, 1, 1]),
                    &pixels,
                ),
                Argument::sampler("normalized".parse().unwrap()),
                Argument::buffer(&mut results),
            ]);
        module.run(launch, wavesmith::run::RunOptions::new()).unwrap();
        assert!(results.iter().map(|colour| colour[0]).eq(pixels), "{width}");
    }
}

#[test]
fn coordinates_that_are_huge_or_no_numbers_stay_within_the_image() {
    let mut module = load("gfx1201", SOURCE);
    let image = shape(Geometry::D2, ChannelOrder::R, ChannelType::Float, [3, 2, 1]);
    for addressing in ["clamp_to_edge", "repeat", "mirrored_repeat"] {
        for filter in ["nearest", "linear"] {
            let mut results =
                [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e30, 3e17, -1e-30].map(|at| [at; 4]);
            let sampler = Argument::sampler(format!("normalized,{addressing},{filter}").parse().unwrap());
            let arguments =
                [Argument::read_only_image(image, &[5f32; 6]), sampler, Argument::buffer(&mut results)];
            launch(&mut module, "sample_image2d_t", 7, arguments);
            assert_eq!(results, [[5.0, 0.0, 0.0, 1.0]; 7], "{addressing} {filter}");
        }
    }
}
