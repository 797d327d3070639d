//! Every format and geometry is read and written, against the rules in section 8.3 of OpenCL 1.2's specification.

use super::support::*;
use half::f16;
use wavesmith::run::{Argument, ChannelOrder, ChannelType, Geometry, ImageFormat, ImageShape};
use wavesmith_conformance::Random;

/// The three kinds of read and write are the same instructions, so floats stand for integers here.
const SOURCE: &str = "
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define AT int i = get_global_id(0); int4 c = (int4)(i % size.x, i / size.x % size.y, i / size.x / size.y, 0)
#define BOTH(type, at, part) \\
    kernel void read_##type(read_only type in, int4 size, global float4 *p) { AT; p[i]part = read_imagef(in, at); } \\
    kernel void write_##type(write_only type out, int4 size, global float4 *p) { AT; write_imagef(out, at, p[i]part); }
BOTH(image1d_t, c.x,) BOTH(image1d_buffer_t, c.x,) BOTH(image1d_array_t, c.xz,) BOTH(image2d_t, c.xy,)
BOTH(image2d_array_t, c,) BOTH(image3d_t, c,) BOTH(image2d_depth_t, c.xy, .x) BOTH(image2d_array_depth_t, c, .x)
kernel void halves(read_write image2d_t image, global half4 *p) {
    int2 at = (int2)(get_global_id(0), 0);
    p[at.x] = read_imageh(image, at);
    write_imageh(image, at, p[at.x].wzyx);
}
kernel void query(read_only image3d_t a, read_only image2d_array_t b, read_only image1d_buffer_t c, global int *p) {
    vstore4(get_image_dim(a), 0, p);
    vstore4((int4)(get_image_dim(b), (int)get_image_array_size(b), get_image_width(c)), 1, p);
    p[8] = get_image_channel_order(a) == CLK_BGRA && get_image_channel_data_type(a) == CLK_SNORM_INT8;
}";

/// For each channel from the lowest bit on, its letter and its width.
fn channels(format: ImageFormat) -> Vec<(char, u32)> {
    let letters = match format.order().name() {
        "intensity" | "luminance" | "depth" => "r",
        name => name.trim_start_matches('s'),
    };
    match format.channel_type().name() {
        "unorm_short_555" => vec![('b', 5), ('g', 5), ('r', 5), ('x', 1)],
        "unorm_short_565" => vec![('b', 5), ('g', 6), ('r', 5)],
        "unorm_int_101010" => vec![('b', 10), ('g', 10), ('r', 10), ('x', 2)],
        name => {
            let width = name
                .rsplit_once("int")
                .map_or(if name == "float" { 32 } else { 16 }, |(_, bits)| bits.parse().unwrap());
            letters.chars().map(|letter| (letter, width)).collect()
        }
    }
}

fn is_srgb(format: ImageFormat, letter: char) -> bool {
    format.order().name().starts_with('s') && letter != 'a'
}

/// The start of the type's name, such as `unorm`.
fn kind(format: ImageFormat) -> &'static str {
    format.channel_type().name().split('_').next().unwrap()
}

fn decode(format: ImageFormat, pixel: &[u8]) -> [u32; 4] {
    let mut rest = pixel.iter().rev().fold(0u128, |all, &byte| all << 8 | u128::from(byte));
    let mut colour = [0, 0, 0, if kind(format).ends_with("signed") { 1 } else { 1f32.to_bits() }];
    for (letter, width) in channels(format) {
        let unsigned = (rest % (1 << width)) as i64;
        let (signed, most) = (unsigned - (unsigned >> (width - 1) << width), ((1i64 << width) - 1) as f64);
        rest >>= width;
        let fraction = unsigned as f64 / most;
        let value = match kind(format) {
            "unorm" if is_srgb(format, letter) && fraction <= 0.04045 => {
                ((fraction / 12.92) as f32).to_bits()
            }
            "unorm" if is_srgb(format, letter) => (((fraction + 0.055) / 1.055).powf(2.4) as f32).to_bits(),
            "unorm" => (fraction as f32).to_bits(),
            "snorm" => ((signed as f64 / (most / 2.0).floor()).max(-1.0) as f32).to_bits(),
            "signed" => signed as u32,
            "half" => f16::from_bits(unsigned as u16).to_f32().to_bits(),
            _ => unsigned as u32,
        };
        if let Some(component) = "rgba".find(letter) {
            colour[component] = value;
        }
    }
    match format.order() {
        ChannelOrder::Intensity => [colour[0]; 4],
        ChannelOrder::Luminance => [colour[0], colour[0], colour[0], colour[3]],
        ChannelOrder::Depth => [colour[0], 0, 0, 0],
        _ => colour,
    }
}

fn encode(format: ImageFormat, colour: [u32; 4]) -> Vec<u8> {
    let (mut pixel, mut at) = (0u128, 0);
    for (letter, width) in channels(format) {
        let bits = "rgba".find(letter).map_or(0, |component| colour[component]);
        let (value, most) = (f64::from(f32::from_bits(bits)), (1i64 << width) - 1);
        let curved = if value <= 0.0031308 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
        let channel = match kind(format) {
            "unorm" if is_srgb(format, letter) => (curved.clamp(0.0, 1.0) * 255.0).round_ties_even() as i64,
            "unorm" => (value.clamp(0.0, 1.0) * most as f64).round_ties_even() as i64,
            "snorm" => (value.clamp(-1.0, 1.0) * (most / 2) as f64).round_ties_even() as i64,
            "signed" => i64::from(bits as i32).clamp(-most / 2 - 1, most / 2),
            "unsigned" => i64::from(bits).min(most),
            "half" => f16::from_f64(value).to_bits().into(),
            _ => bits.into(),
        };
        pixel |= ((channel & most) as u128) << at;
        at += width;
    }
    pixel.to_le_bytes()[..at as usize / 8].to_vec()
}

/// Beyond what most channels hold. The floats are halves too, whose rounding the specification leaves open.
fn component(format: ImageFormat, random: &mut Random) -> u32 {
    match kind(format).ends_with("signed") {
        true => (random.bits() as i32 >> (random.bits() % 32)) as u32,
        false => f16::from_f32((random.bits() % 3000) as f32 / 1000.0 - 1.5).to_f32().to_bits(),
    }
}

fn formats() -> impl Iterator<Item = ImageFormat> {
    let with_each_type =
        |&order| ChannelType::ALL.iter().filter_map(move |&it| ImageFormat::new(order, it).ok());
    ChannelOrder::ALL.iter().flat_map(with_each_type)
}

/// Every format as a plane and as a buffer, and some for each other geometry.
fn shapes() -> Vec<ImageShape> {
    use Geometry::*;
    let mut shapes = Vec::new();
    for (index, format) in formats().enumerate() {
        let mut add = |geometry, size| shapes.push(ImageShape { geometry, format, size });
        add(D2, [35, 2, 1]);
        if !is_srgb(format, 'r') && !format.channel_type().name().contains("short") {
            add(D1Buffer, [70, 1, 1]);
        }
        if format.order() == ChannelOrder::Depth {
            add(D2Depth, [10, 7, 1]);
            add(D2ArrayDepth, [5, 2, 7]);
        }
        match index % 8 {
            0 => add(D1, [70, 1, 1]),
            1 => add(D1Array, [35, 1, 2]),
            2 => add(D2Array, [2, 7, 5]),
            3 => add(D3, [7, 5, 2]),
            _ => {}
        }
    }
    shapes
}

#[test]
fn every_format_is_read_and_written_as_the_specification_says() {
    let (mut random, is_nan) = (Random::new(2), |bits| f32::from_bits(bits).is_nan());
    assert_eq!(formats().count(), 92);
    for (gpu, mut module) in modules(SOURCE) {
        // The format makes no difference to the code, which takes long at -O0.
        let step = if gpu.ends_with("-O0") { 11 } else { 1 };
        for shape @ ImageShape { geometry, format, size: [width, height, _] } in
            shapes().into_iter().step_by(step)
        {
            let (size, pixel_size) =
                (|| Argument::value([width, height, 0, 0]), format.pixel_size() as usize);
            let mut pixels: Vec<_> = (0..70 * pixel_size).map(|_| random.bits() as u8).collect();
            let mut colours = [[0u32; 4]; 70];
            let arguments =
                [Argument::read_only_image(shape, &pixels), size(), Argument::buffer(&mut colours)];
            launch(&mut module, &format!("read_{geometry}"), 70, arguments);
            for (pixel, colour) in pixels.chunks(pixel_size).zip(colours) {
                let expected = decode(format, pixel);
                let agrees = |(a, b)| a == b || (kind(format) == "half" && is_nan(a) && is_nan(b));
                assert!(
                    colour.into_iter().zip(expected).all(agrees),
                    "{gpu} {shape:?}: {colour:x?}, not {expected:x?}"
                );
            }

            let colours = [(); 70].map(|()| [(); 4].map(|()| component(format, &mut random)));
            let arguments = [Argument::image(shape, &mut pixels), size(), Argument::read_only(&colours)];
            launch(&mut module, &format!("write_{geometry}"), 70, arguments);
            for (pixel, colour) in pixels.chunks(pixel_size).zip(colours) {
                assert_eq!(pixel, encode(format, colour), "{gpu} {shape:?} {colour:x?}");
                assert_eq!(pixel, format.encode(colour), "{format:?} {colour:x?}");
            }
        }

        let (mut pixels, mut read) = ([[0u8, 51, 102, 255], [255, 0, 0, 204]], [[0u16; 4]; 2]);
        let image = Argument::image(
            shape(Geometry::D2, ChannelOrder::Rgba, ChannelType::UnormInt8, [2, 1, 1]),
            &mut pixels,
        );
        launch(&mut module, "halves", 2, [image, Argument::buffer(&mut read)]);
        let expected =
            [[0.0, 0.2, 0.4, 1.0], [1.0, 0.0, 0.0, 0.8]].map(|it| it.map(|it| f16::from_f64(it).to_bits()));
        assert_eq!((read, pixels), (expected, [[255, 102, 51, 0], [204, 0, 0, 255]]), "{gpu}");

        let (zeros, mut answers) = ([0u32; 30], [0; 9]);
        let images =
            [(Geometry::D3, [5, 3, 2]), (Geometry::D2Array, [2, 5, 3]), (Geometry::D1Buffer, [30, 1, 1])]
                .map(|(geometry, size)| {
                    Argument::read_only_image(
                        shape(geometry, ChannelOrder::Bgra, ChannelType::SnormInt8, size),
                        &zeros,
                    )
                });
        launch(&mut module, "query", 1, images.into_iter().chain([Argument::buffer(&mut answers)]));
        assert_eq!(answers, [5, 3, 2, 0, 2, 5, 3, 30, 1], "{gpu}");
    }
}
