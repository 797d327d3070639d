//! Images are read, sampled and written as by LLVM's code.

use crate::support::*;
use wavesmith::run::{Argument, ChannelOrder, ChannelType, Geometry, ImageFormat, ImageShape, Launch};

const SOURCE: &str = "
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void k(read_only IMAGE from, write_only IMAGE to, global float4 *out) {
    int4 own = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    out += 4 * get_global_linear_id();
    out[0] = read_imagef(from, own.AT);
    out[1] = read_imagef(from, nearest, (own - 1).AT);
    for (int i = 0; i < own.x; i++)
        out[2] += read_imagef(from, linear, (convert_float4(own + i) * 0.375f).AT);
    out[3] = (float4)(get_image_width(from), read_imagef(from, own.AT).wy, get_image_channel_order(to));
    if (own.x != 2) write_imagef(to, own.AT, out[0].wzyx);
}";

#[test]
fn each_geometry_gives_llvms_results() {
    let pixels: Vec<_> = (0..8 * 4 * 2 * 4).map(|at| (at * 37 % 101) as f32).collect();
    let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::Float).unwrap();
    for gpu in ["gfx90a", "gfx1031", "gfx1100", "gfx1201"] {
        for (geometry, flags, size) in [
            (Geometry::D1, "-DIMAGE=image1d_t -DAT=x", [8, 1, 1]),
            (Geometry::D2, "-DIMAGE=image2d_t -DAT=xy", [8, 4, 1]),
            (Geometry::D2Array, "-DIMAGE=image2d_array_t -DAT=xyzw", [8, 4, 2]),
            (Geometry::D3, "-DIMAGE=image3d_t -DAT=xyzw", [8, 4, 2]),
        ] {
            let (shape, length) =
                (ImageShape { geometry, format, size }, 4 * size.iter().product::<u32>() as usize);
            let [ours, right] =
                by_both(&build(&format!("{gpu} -cl-std=CL2.0 {flags}"), "k.cl", SOURCE)).map(|code| {
                    let (mut written, mut out) = (vec![0f32; length], vec![0f32; 4 * length]);
                    let arguments = [
                        Argument::read_only_image(shape, &pixels[..length]),
                        Argument::image(shape, &mut written),
                        Argument::buffer(&mut out),
                    ];
                    run_checked(&mut load(&code), Launch::new().block(size).args(arguments)).unwrap();
                    (written, out)
                });
            assert_eq!(ours, right, "{gpu} {flags}");
            assert_eq!(ours.1[..4], pixels[..4]);
        }
    }
}
