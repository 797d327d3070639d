//! Images and samplers as arguments of `wavesmith run`.

use wavesmith_testkit::{Finished, Scratch, assert_has};

const SOURCE: &str = "
kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, s, convert_float2(at) + (float2)(1, 0.5f)));
}";

fn run(scratch: &Scratch, arguments: &str) -> Finished {
    scratch
        .write("k.cl", SOURCE)
        .run(&format!("wavesmith run k.cl --arch gfx1100 --grid 1 --block 2,2 {arguments}"))
}

#[test]
fn images_come_from_values_and_files_and_are_printed_and_saved() {
    let scratch = Scratch::new();
    let first = "--arg f32[2,2]=0,1,0.5,0.25 --arg sampler=linear --arg f32[2,2] --print 2 --save 2=x.npy";
    assert_eq!(run(&scratch, first).succeeded(), "0.5 1 0.375 0.25\n");
    assert_has(String::from_utf8_lossy(&scratch.read("x.npy")), &["'<f4'", "(2, 2)"]);
    let second = "--arg x.npy --arg sampler=clamp --arg u8[2,2,4]=9:bgra,unorm_int8 --print 2 --check";
    assert_eq!(run(&scratch, second).succeeded(), "0 0 255 255 0 0 0 255 0 0 64 255 0 0 0 255\n");
    let third = "--arg x.npy:a --arg sampler --arg f16[2,2,2]:ra --print 2";
    assert_eq!(run(&scratch, third).succeeded(), "0 1 0 1 0 0.25 0 0.25\n");
}

#[test]
fn small_integers_without_a_stated_type_get_a_warning() {
    let finished = run(&Scratch::new(), "--arg u8[2,2]=7 --arg sampler --arg u32[2,2] --print 2");
    assert_has(&finished.stderr, &["warning: argument 0", "taken as unsigned_int8", "unorm_int8"]);
    assert_eq!(finished.succeeded(), "7 7 7 7\n");
}

#[test]
fn a_mistake_in_an_image_or_a_sampler_is_named() {
    let scratch = Scratch::new();
    for (image, sampler, status, text) in [
        (
            "f32[4]",
            "sampler",
            1,
            "takes an array of the shape [height, width] or [height, width, channels], not [4]",
        ),
        ("f32[2,2,3]", "sampler", 1, "no pixels of three channels"),
        ("f64[2,2]", "sampler", 1, "not float64"),
        ("f32[2,2]:unorm_int8", "sampler", 1, "float32 cannot hold channels of the type unorm_int8"),
        ("f32[2,2]:rgba", "sampler", 1, "the last axis has the length 4, not 1"),
        ("f32[2,2,4]:bgra", "sampler", 1, "no images with the order bgra and the type float"),
        ("f32[0,2]", "sampler", 1, "the height of an image2d_t must be 1 to 16384, not 0"),
        ("f32[2,2]:image1d_array_t", "sampler", 1, "it is an image1d_array_t"),
        ("null", "sampler", 1, "takes an image as argument 0"),
        ("f32[2,2]", "u32=1", 1, "takes a sampler as argument 1"),
        ("f32[2,2]", "f32[2]:r", 1, "it is no image"),
        ("f32[2,2]:rgbw", "sampler", 2, "'rgbw' is neither a channel order"),
        ("f32[2,2]", "sampler=cubic", 2, "'cubic' is no word for a sampler"),
        ("f32[2,2]", "sampler=linear,nearest", 2, "'nearest' is the second of its kind"),
    ] {
        assert_has(
            run(&scratch, &format!("--arg {image} --arg {sampler} --arg f32[2,2]")).failed(status),
            &[text],
        );
    }
}
