//! What OpenCL's functions do not reach: mip levels, cubes, gathers, offsets, 16-bit addresses, atomics and queries.

use super::support::*;
use wavesmith::Processor;
use wavesmith::run::{
    Addressing, Argument, ChannelOrder, ChannelType, FaultKind, Filter, Geometry, ImageFormat, Launch,
    Module, RunError, RunOptions, Sampler,
};
use wavesmith_emu::image::ImageLayout;
use wavesmith_testkit::assert_has;

const DECLARATIONS: &str = r#"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef constant uint *handle;
float4 __ockl_image_load_lod_2D(handle, int2, int), __ockl_image_load_2Da(handle, int4);
void __ockl_image_store_lod_2D(handle, int2, int, float4);
float4 __ockl_image_sample_lod_2D(handle, handle, float2, float), __ockl_image_sample_CMa(handle, handle, float4);
float4 __ockl_image_sample_grad_2D(handle, handle, float2, float2, float2), __ockl_image_gather4g_2D(handle, handle, float2);
#define LLVM(name) __asm("llvm.amdgcn.image." name)
#define SAMPLED int8, int4, bool, int, int
float4 offset(int, int, float, float, SAMPLED) LLVM("sample.lz.o.2d.v4f32.f32.v8i32.v4i32");
float4 narrow(int, half, half, half, SAMPLED) LLVM("sample.l.2d.v4f32.f16.v8i32.v4i32");
float4 narrow_steps(int, half, half, half, half, half, half, SAMPLED) LLVM("sample.d.2d.v4f32.f16.f16.v8i32.v4i32");
float2 some(int, short, short, int8, int, int) LLVM("load.2d.v2f32.i16.v8i32");
float4 sizes(int, int, int8, int, int) LLVM("getresinfo.2d.v4f32.i32.v8i32");
int add(int, int, int, int8, int, int) LLVM("atomic.add.2d.i32.i32.v8i32");
int least(int, int, int, int8, int, int) LLVM("atomic.smin.2d.i32.i32.v8i32");
long swap(long, long, int, int, int8, int, int) LLVM("atomic.cmpswap.2d.i64.i32.v8i32");
#define KERNEL(name, ...) kernel void name(handle t, handle s, global float4 *all) { \
    int8 T = *(constant int8 *)t; int4 S = *(constant int4 *)s; \
    global float4 *p = all + get_global_id(0); int4 i = convert_int4(*p); __VA_ARGS__; }
"#;

const KERNELS: &str = "
KERNEL(load_level, *p = __ockl_image_load_lod_2D(t, i.xy, i.z))
KERNEL(store_level, __ockl_image_store_lod_2D(t, i.xy, i.z, p->wwww))
KERNEL(load_layer, *p = __ockl_image_load_2Da(t, i))
KERNEL(sample_level, *p = __ockl_image_sample_lod_2D(t, s, p->xy, p->z))
KERNEL(sample_steps, *p = __ockl_image_sample_grad_2D(t, s, p->xy, (float2)(p->z, 0), (float2)(0, p->w)))
KERNEL(sample_cubes, *p = __ockl_image_sample_CMa(t, s, *p))
KERNEL(gather, *p = __ockl_image_gather4g_2D(t, s, p->xy))
KERNEL(sample_offset, *p = offset(15, (i.z & 63) | (i.w & 63) << 8, p->x, p->y, T, S, false, 0, 0))
KERNEL(sample_narrow, *p = narrow(15, p->x, p->y, p->z, T, S, false, 0, 0))
KERNEL(sample_narrow_steps, *p = narrow_steps(15, p->z, 0, 0, p->w, p->x, p->y, T, S, false, 0, 0))
KERNEL(load_some, *p = some(10, i.x, i.y, T, 0, 0).xyxy)
KERNEL(query, *p = convert_float4(as_int4(sizes(15, i.x, T, 0, 0))))
KERNEL(atomics, least(i.w, i.x, i.y + 1, T, 0, 0); p->x = add(i.z, i.x, i.y, T, 0, 0))
KERNEL(wide_swap, p->x = swap((long)i.z << 32, i.w, i.x, i.y, T, 0, 0))";

/// An image in an allocation, as a runtime makes it.
struct Texture {
    layout: ImageLayout,
    address: u64,
    words: [u32; 12],
}

impl Texture {
    /// `value` gives each dword from x, y, the slice, the level and its place in the pixel.
    fn new(module: &mut Module, layout: ImageLayout, value: impl Fn([u32; 5]) -> u32) -> Self {
        let address = module.allocate(layout.byte_size() as usize + 255).unwrap().next_multiple_of(256);
        for (number, level) in (0..).map_while(|number| Some((number, layout.level(number)?))) {
            let ([width, height, slices], dwords) = (level.size, layout.format().pixel_size() / 4);
            for (slice, y) in (0..slices * height).map(|row| (row / height, row % height)) {
                let row: Vec<_> = (0..width * dwords)
                    .map(|it| value([it / dwords, y, slice, number, it % dwords]))
                    .collect();
                let offset =
                    level.offset + u64::from(slice) * level.slice_pitch + u64::from(y) * level.row_pitch;
                module.write(address + offset, bytemuck::cast_slice(&row)).unwrap();
            }
        }
        Self { layout, address, words: layout.descriptor(address).unwrap() }
    }

    /// Each pixel holds its x, y, slice and level.
    fn of_places(module: &mut Module, geometry: Geometry, size: [u32; 3], levels: u32) -> Self {
        let layout = layout(module, geometry, ChannelOrder::Rgba, ChannelType::Float, size)
            .with_levels(levels)
            .unwrap();
        Self::new(module, layout, |place| (place[place[4] as usize] as f32).to_bits())
    }

    #[track_caller]
    fn ask<const N: usize>(
        &self,
        module: &mut Module,
        kernel: &str,
        sampler: Sampler,
        mut values: [[f32; 4]; N],
    ) -> [[f32; 4]; N] {
        let sampler = sampler.descriptor(module.target().processor());
        let arguments =
            [Argument::read_only(&self.words), Argument::read_only(&sampler), Argument::buffer(&mut values)];
        launch(module, kernel, N as u32, arguments);
        values
    }

    fn dword(&self, module: &Module, x: u64, y: u64) -> i32 {
        let mut bytes = [0; 4];
        module.read(self.address + y * self.layout.row_pitch() + 4 * x, &mut bytes).unwrap();
        i32::from_le_bytes(bytes)
    }
}

fn layout(
    module: &Module,
    geometry: Geometry,
    order: ChannelOrder,
    channel_type: ChannelType,
    size: [u32; 3],
) -> ImageLayout {
    ImageLayout::new(
        module.target().processor(),
        geometry,
        ImageFormat::new(order, channel_type).unwrap(),
        size,
    )
    .unwrap()
}

fn floats<const N: usize>(values: [[i16; 4]; N]) -> [[f32; 4]; N] {
    values.map(|four| four.map(f32::from))
}

fn check_levels(module: &mut Module) {
    let image = Texture::of_places(module, Geometry::D2, [16, 8, 1], 4);
    let plain = Sampler::default();
    let asked =
        floats([[15, 7, 0, 0], [3, 1, 2, 0], [4, 1, 2, 0], [1, 0, 3, 0], [0, 0, 4, 0], [-1, 0, 0, 0]]);
    let expected = floats([[15, 7, 0, 0], [3, 1, 0, 2], [0; 4], [1, 0, 0, 3], [0; 4], [0; 4]]);
    assert_eq!(image.ask(module, "load_level", plain, asked), expected);
    let sizes = floats([[16, 8, 1, 4], [2, 1, 1, 4], [0, 0, 0, 4]]);
    assert_eq!(image.ask(module, "query", plain, floats([[0; 4], [3; 4], [4; 4]])), sizes);

    let nearest = Sampler { normalized: true, level_filter: Some(Filter::Nearest), ..plain };
    let at_levels = [0.0, 0.75, 2.25, 9.0].map(|level| [0.8, 0.3, level, 0.0]);
    let expected = floats([[12, 2, 0, 0], [6, 1, 0, 1], [3, 0, 0, 2], [1, 0, 0, 3]]);
    for kernel in ["sample_level", "sample_narrow"] {
        assert_eq!(image.ask(module, kernel, nearest, at_levels), expected, "{kernel}");
    }
    // A step of 1/16 across, or 1/8 down, is one pixel.
    let steps = [[1.0 / 16.0, 0.0], [0.0, 0.25], [0.25, 0.125], [4.0, 4.0]].map(|[x, y]| [0.8, 0.3, x, y]);
    for kernel in ["sample_steps", "sample_narrow_steps"] {
        assert_eq!(image.ask(module, kernel, nearest, steps), expected, "{kernel}");
    }
    let between =
        Sampler { level_filter: Some(Filter::Linear), level_bias: -0.5, level_range: [0.0, 2.0], ..nearest };
    let expected =
        [[12.0, 2.0, 0.0, 0.0], [10.5, 1.75, 0.0, 0.25], [3.75, 0.25, 0.0, 1.75], [3.0, 0.0, 0.0, 2.0]];
    assert_eq!(image.ask(module, "sample_level", between, at_levels), expected);

    image.ask(module, "store_level", plain, floats([[2, 1, 1, 77], [16, 0, 0, 88], [0, 0, 4, 99]]));
    let expected = floats([[77; 4], [2, 1, 0, 0], [0, 1, 0, 0]]);
    assert_eq!(
        image.ask(module, "load_level", plain, floats([[2, 1, 1, 0], [2, 1, 0, 0], [0, 1, 0, 0]])),
        expected
    );
}

fn check_samples(module: &mut Module) {
    let plain = Sampler::default();
    let wide = layout(module, Geometry::D2, ChannelOrder::Rgba, ChannelType::Float, [4, 4, 1]);
    // gfx1010 has no pitch but the least.
    let wide = wide
        .with_pitches(if module.target().processor().name() == "gfx1010" { 256 } else { 768 }, 0)
        .unwrap();
    let image =
        Texture::new(module, wide, |[x, y, _, _, channel]| ((100 * channel + 10 * y + x) as f32).to_bits());
    let linear = Sampler { filter: Filter::Linear, ..plain };
    let expected = floats([[121, 122, 112, 111], [130, 130, 130, 130]]);
    assert_eq!(image.ask(module, "gather", linear, [[1.75, 2.25, 0.0, 0.0], [0.0, 4.0, 0.0, 0.0]]), expected);
    assert_eq!(image.ask(module, "load_some", plain, floats([[3, 2, 0, 0]])), floats([[123, 323, 123, 323]]));
    let repeating = Sampler {
        normalized: true,
        addressing: [Addressing::Repeat, Addressing::ClampToEdge, Addressing::Repeat],
        ..plain
    };
    let moved = image.ask(module, "sample_offset", repeating, [[0.3, 0.3, 1.0, -1.0], [0.3, 0.3, -2.0, 9.0]]);
    assert_eq!(moved.map(|colour| colour[0]), [2.0, 33.0]);

    // The faces and their axes are those of OpenGL's table of cube map faces. The device library divides by the major
    // axis with its sign, which turns the negative faces by half a turn.
    let cubes = Texture::of_places(module, Geometry::Cube, [2, 2, 12], 1);
    let directions =
        floats([[2, 1, 1, 0], [-2, 1, 1, 0], [1, 2, 1, 0], [1, -2, 1, 1], [1, 1, 2, 1], [1, -1, -2, 1]]);
    let expected =
        floats([[0, 0, 0, 0], [0, 1, 1, 0], [1, 1, 2, 0], [0, 1, 9, 0], [1, 0, 10, 0], [1, 0, 11, 0]]);
    assert_eq!(
        cubes.ask(module, "sample_cubes", Sampler { normalized: true, ..plain }, directions),
        expected
    );

    // AMD's runtime copies every geometry as an array of planes. On gfx9 it gives a 1D array's layer as y.
    let is_gfx9 = module.target().processor().name().starts_with("gfx9");
    for (geometry, size, at, expected) in [
        (Geometry::D1, [4, 1, 1], [3, 0, 0, 0], [3, 0, 0, 0]),
        (Geometry::D2, [4, 3, 1], [3, 2, 0, 0], [3, 2, 0, 0]),
        (Geometry::D3, [4, 3, 2], [3, 2, 1, 0], [3, 2, 1, 0]),
        (Geometry::D1Array, [4, 1, 3], if is_gfx9 { [3, 2, 0, 0] } else { [3, 0, 2, 0] }, [3, 0, 2, 0]),
    ] {
        let image = Texture::of_places(module, geometry, size, 1);
        assert_eq!(image.ask(module, "load_layer", plain, floats([at])), floats([expected]), "{geometry}");
    }
}

fn check_atomics(module: &mut Module) {
    let plain = Sampler::default();
    let image = Texture::new(
        module,
        layout(module, Geometry::D2, ChannelOrder::R, ChannelType::SignedInt32, [2, 2, 1]),
        |_| 5,
    );
    let old = image.ask(module, "atomics", plain, floats([[1, 0, 10, -3], [1, 0, 100, 2], [2, 0, 7, 0]]));
    assert_eq!(old.map(|it| it[0]), [5.0, 15.0, 0.0]);
    assert_eq!([(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| image.dword(module, x, y)), [5, 115, 5, -3]);

    let pairs = layout(module, Geometry::D2, ChannelOrder::Rg, ChannelType::UnsignedInt32, [2, 1, 1]);
    let image = Texture::new(module, pairs, |[.., dword]| 5 * (1 - dword));
    assert_eq!(
        image.ask(module, "wide_swap", plain, floats([[0, 0, 9, 5], [1, 0, 9, 6]])).map(|it| it[0]),
        [5.0; 2]
    );
    assert_eq!([0, 1, 2, 3].map(|x| image.dword(module, x, 0)), [0, 9, 5, 0]);
}

#[test]
fn the_other_image_instructions_give_what_their_arithmetic_says() {
    // gfx90a has only plain samples.
    for gpu in
        GPUS.into_iter().filter(|&gpu| gpu != "gfx90a").chain(["gfx1201 -O0", "gfx1030 -mwavefrontsize64"])
    {
        println!("{gpu}");
        let mut module = load(gpu, &[DECLARATIONS, KERNELS].concat());
        check_levels(&mut module);
        check_samples(&mut module);
        check_atomics(&mut module);
    }
}

#[test]
fn a_descriptor_that_is_not_emulated_or_makes_no_sense_is_a_fault() {
    let mut module = load("gfx1100", &[DECLARATIONS, KERNELS].concat());
    let image = Texture::of_places(&mut module, Geometry::D2, [4, 4, 1], 1).words;
    let sampler =
        Sampler { filter: Filter::Linear, ..Sampler::default() }.descriptor(module.target().processor());
    // The word, counted through the image's and then the sampler's, and the bits to flip in it.
    for (word, bits, kind, text) in [
        (3, 27 << 20, FaultKind::Unimplemented, "tiled or compressed"),
        (6, 1 << 21, FaultKind::Unimplemented, "tiled or compressed"),
        (3, 7 << 28, FaultKind::Unimplemented, "multisampled"),
        (3, 1 << 12, FaultKind::Unimplemented, "skips the first levels"),
        (1, 1 << 27, FaultKind::Unimplemented, "none of the formats"),
        (3, 9 << 28, FaultKind::Code, "a descriptor that is not an image's"),
        (1, 1 << 20, FaultKind::Code, "a linear filter for an image of integers"),
        (12, 1, FaultKind::Unimplemented, "mirrors once"),
        (14, 2 << 20, FaultKind::Unimplemented, "anisotropic"),
        (15, 3 << 30, FaultKind::Unimplemented, "a border"),
    ] {
        let (mut words, mut values) = ([&image[..], &sampler].concat(), [1f32; 4]);
        words[word] ^= bits;
        let arguments = [
            Argument::read_only(&words[..12]),
            Argument::read_only(&words[12..]),
            Argument::buffer(&mut values),
        ];
        let outcome = module.run(Launch::new().kernel("sample_level").args(arguments), RunOptions::new());
        let Err(RunError::Fault(fault)) = outcome else { panic!("{text}: {outcome:?}") };
        assert_eq!(fault.kind, kind, "{fault}");
        assert_has(fault, &["reached image_sample_l", text]);
    }
}

/// The numbers are put together by hand from the fields in the headers of AMD's runtime.
#[test]
fn descriptors_have_the_layouts_of_the_hardware() {
    let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::Float).unwrap();
    let (selectors, height) = (0o7654, 49 << 14);
    for (gpu, second, third, fifth) in [
        ("gfx906", 14 << 20 | 7 << 26, 99 | height, 111 << 13),
        ("gfx1010", 77 << 20 | 3 << 30, 24 | height | 1 << 31, 0),
        ("gfx1030", 77 << 20 | 3 << 30, 24 | height | 1 << 31, 111),
        ("gfx1100", 63 << 20 | 3 << 30, 24 | height, 111),
        ("gfx1201", 63 << 17 | 3 << 30, 24 | height, 111),
    ] {
        let layout =
            ImageLayout::new(Processor::from_name(gpu).unwrap(), Geometry::D2, format, [100, 50, 1]).unwrap();
        let expected =
            [0x3456_789a, 0x12 | second, third, selectors | 9 << 28, fifth, 0, 0, 0, 15, 8, 100, 0];
        assert_eq!(layout.descriptor(0x1234_5678_9a00), Ok(expected), "{gpu}");
        assert!(layout.descriptor(0x1234_5678_9a80).is_err() && layout.with_pitches(1600, 0).is_err());
    }
}
