//! What the checks and the profile make of kernels with images. The other files see that they find nothing false.

use super::support::*;
use wavesmith::run::{Argument, ChannelOrder, ChannelType, Check, Geometry, Launch, Report, RunOptions};
use wavesmith_testkit::assert_has;

/// Runs two work-groups of 64 on an image of 64 by 2 pixels. In `body`, `unset` was never set.
fn report(gpu: &str, order: ChannelOrder, body: &str) -> Report {
    let source = format!(
        "kernel void k(read_write image2d_t image) {{
            local float tile[128];
            int2 at = (int2)(get_local_id(0), get_group_id(0));
            tile[at.x] = at.y;
            barrier(CLK_LOCAL_MEM_FENCE);
            float unset = tile[127 - at.x];
            {body};
        }}"
    );
    let image = shape(Geometry::D2, order, ChannelType::Float, [64, 2, 1]);
    let mut pixels = vec![0f32; 128 * image.format.channels() as usize];
    let launch = Launch::new().grid([2]).block([64]).arg(Argument::image(image, &mut pixels));
    let mut module = load(&format!("{gpu} --for-checks"), &source);
    module.run(launch, RunOptions::new().check(Check::ALL).profile(true)).unwrap()
}

#[track_caller]
fn only_finding(gpu: &str, order: ChannelOrder, body: &str) -> String {
    let findings = report(gpu, order, body).findings;
    assert_eq!(findings.len(), 1, "{gpu}: {body}: {findings:#?}");
    findings[0].to_string()
}

#[test]
fn a_race_names_its_pixel() {
    for gpu in ["gfx906", "gfx1201"] {
        let finding = only_finding(
            gpu,
            ChannelOrder::R,
            "if (at.x == 5) write_imagef(image, (int2)(5, 1), (float4)at.y)",
        );
        assert_has(finding, &["race", "pixel (5, 1) of argument 0"]);
    }
}

#[test]
fn an_unset_component_matters_only_if_the_image_has_a_channel_for_it() {
    let body = "write_imagef(image, at, (float4)(1, unset, 2, 3))";
    for gpu in ["gfx906", "gfx1100", "gfx1201"] {
        assert_eq!(report(gpu, ChannelOrder::R, body).findings.len(), 0, "{gpu}");
        assert_has(only_finding(gpu, ChannelOrder::Rg, body), &["never set"]);
        // The code of gfx9 does not say how many coordinates follow the first.
        let at = if gpu == "gfx906" { "as_int(unset), at.y" } else { "at.x, as_int(unset)" };
        let finding =
            only_finding(gpu, ChannelOrder::R, &format!("write_imagef(image, (int2)({at}), (float4)1)"));
        assert_has(finding, &["never set decides an address"]);
    }
}

#[test]
fn the_profile_counts_the_bytes_of_pixels() {
    let report = report("gfx1100", ChannelOrder::Rgba, "write_imagef(image, at, read_imagef(image, at) + 1)");
    assert_eq!(report.findings.len(), 0);
    assert_eq!(report.profile.unwrap().total.bytes_wanted, 2 * 128 * 16);
}
