"""Arrays as images, and samplers."""

import numpy as np
import pytest
import wavesmith
from wavesmith import Image, LaunchError, Sampler

SOURCE = """
kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, s, convert_float2(at) + (float2)(1, 0.5f)));
}
typedef read_only image3d_t volume;
kernel void corner(volume in, global int *out) { *out = read_imagei(in, (int4)(3, 2, 1, 0)).y; }
kernel void both(write_only image1d_t a, global float *b) { write_imagef(a, 0, (float4)1); b[1] = 2; }
"""
SHAPE = {"global_size": (5, 3), "block": (5, 3), "check": True}


@pytest.fixture(scope="module")
def code():
    return wavesmith.build(SOURCE, arch="gfx1100", language="opencl")


def test_views_are_read_and_written_as_images(code):
    picture = np.arange(60, dtype=np.float32).reshape(5, 3, 4).transpose(1, 0, 2)
    picture.flags.writeable = False
    canvas = np.full((3, 10, 4), -1, np.float32)
    code.kernel("shift").launch(picture, Sampler(addressing="clamp", filter="linear"), canvas[:, ::2], **SHAPE)
    to_the_right = np.pad(picture[:, 1:], [(0, 0), (0, 1), (0, 0)])
    np.testing.assert_array_equal(canvas[:, ::2], (picture + to_the_right) / 2)
    assert (canvas[:, 1::2] == -1).all()


def test_an_order_and_a_type_can_be_stated(code):
    pixels, out = np.tile(np.uint8([0, 51, 255, 102]), (3, 5, 1)), np.zeros((3, 5, 4), np.float32)
    code.kernel("shift").launch(Image(pixels, order="bgra", type="unorm_int8"), Sampler(), out, **SHAPE)
    np.testing.assert_array_equal(out, np.tile(np.float32([1, 0.2, 0, 0.4]), (3, 5, 1)))


def test_small_integers_get_a_warning_and_a_typedef_needs_a_geometry(code):
    volume, out = -np.arange(48, dtype=np.int16).reshape(2, 3, 4, 2), np.zeros(1, np.int32)
    with pytest.raises(LaunchError, match="state which kind of image a volume is"):
        code.kernel("corner").launch(volume, out, grid=1, block=1)
    with pytest.warns(RuntimeWarning, match="taken as signed_int16; state that, or snorm_int16"):
        code.kernel("corner").launch(Image(volume, geometry="image3d_t"), out, grid=1, block=1)
    assert out[0] == volume[1, 2, 3, 1]


def test_mistakes_are_refused(code):
    plane = np.zeros((3, 5), np.float32)
    for arguments, message in [
        ((plane.astype(np.float64), Sampler(), plane), "argument 0 .* not float64"),
        ((plane.astype(np.complex64), Sampler(), plane), "real numbers"),
        ((None, Sampler(), plane), "an image takes an array"),
        ((plane, 0, plane), r"takes wavesmith.Sampler\(\), not int"),
        ((plane, Sampler(filter="cubic"), plane), "'cubic' is no word for a sampler"),
        ((plane, Sampler(), np.broadcast_to(plane, (3, 5))), "it is read-only, and the kernel may write it"),
        ((plane[:0], Sampler(), plane), "height of an image2d_t must be 1 to 16384, not 0"),
    ]:
        with pytest.raises(LaunchError, match=message):
            code.kernel("shift").launch(*arguments, **SHAPE)
    with pytest.raises(LaunchError, match="overlaps argument 1"):
        code.kernel("both").launch(plane[0], plane[0], grid=1, block=1)
