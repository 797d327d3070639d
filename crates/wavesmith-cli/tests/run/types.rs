//! Arguments whose numbers the kernel would misread.

use crate::support::*;
use wavesmith_testkit::{Scratch, assert_has};

#[test]
fn the_command_warns_of_a_wrong_type_and_runs() {
    let scratch = Scratch::new();
    let parameters = "float *p, float by, int2 pair, char *bytes";
    let global = parameters.replace("float *", "global float *").replace("char *", "global char *");
    scratch.write("cl.hsaco", opencl("gfx1100", &format!("kernel void k({global}) {{ *bytes = 7; }}")));
    scratch.write("hip.hsaco", hip("gfx1100", &format!("__global__ void k({parameters}) {{ *bytes = 7; }}")));
    for file in ["cl.hsaco", "hip.hsaco"] {
        let warnings = |arguments: &str| {
            let arguments = arguments.replace(' ', " --arg ");
            let ran =
                scratch.run(&format!("wavesmith run {file} --grid 1 --block 1 --arg {arguments} --print 3"));
            assert_eq!((ran.status, &*ran.stdout), (Some(0), "7\n"), "{}", ran.stderr);
            ran.stderr
        };
        assert_eq!(warnings("f32[1] f32=2 u32=1:i32=2 i64[1]"), "");
        assert_eq!(warnings("null f32=2 i32=1,2 u8[1]"), "");
        assert_has(
            warnings("f64[1] f32=2 i32=1,2 u8[1]"),
            &["warning: argument 0", "it is float*, so it takes float32, not float64"],
        );
        assert_has(
            warnings("f32[1] i32=2 i32=1,2 u8[1]"),
            &["argument 1", "it is float, so it takes float32, not int32"],
        );
        assert_has(warnings("f32[1] f32=2 i32=1:f32=2 u8[1]"), &["argument 2", "takes int32, not float32"]);
    }
}
