//! An output that names an input.

use crate::shell;
use wavesmith_testkit::{Scratch, assert_has, installed};

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.cl", "#include <n.h>\nkernel void k(global int *p, global int *q) { *p = N; }");
    scratch.write("inc/n.h", "#define N 1").write("forced.h", "// forced");
    scratch.write("k.s", ".data\n.incbin \"data.bin\"").write("data.bin", "data").write("options.txt", "-w");
    shell(&scratch, "ln -s inc/n.h soft.h; ln inc/n.h hard.h").succeeded();
    scratch
}

#[track_caller]
fn assert_refused(scratch: &Scratch, words: &str, status: i32) {
    let contents = || {
        shell(
            scratch,
            "find . -type f ! -name '.wavesmith*' ! -path ./out/report.json | sort | xargs sha256sum",
        )
        .succeeded()
    };
    let before = contents();
    assert_has(shell(scratch, &format!("\"$0\" {words}")).failed(status), &["would overwrite"]);
    assert_eq!(contents(), before, "{words}");
}

#[test]
fn a_build_writes_over_nothing_that_it_read() {
    let scratch = project();
    for outputs in [
        "-o ./k.cl",
        "-o inc/../inc/n.h",
        "-o soft.h",
        "-o hard.h -MD",
        "-o forced.h -include forced.h",
        "-o options.txt @options.txt",
        "-E -o inc/n.h",
        "-MD -MF k.cl",
        "-MMD -MF inc/n.h",
        "-M -MF inc/n.h",
        "-MD -MF new -o ./new",
        "--arch gfx942 -o inc/n.h",
    ] {
        assert_refused(&scratch, &format!("build k.cl -Iinc --arch gfx1100 {outputs}"), 2);
    }
    assert_refused(&scratch, "build k.s --arch gfx1100 -o data.bin", 2);
    assert_refused(&scratch, "build -x cl - -Iinc --arch gfx1100 -o k.cl <k.cl", 2);
    scratch.run("wavesmith build k.cl -Iinc --arch gfx1100 -o /dev/null -MD -MF /dev/null").succeeded();
}

#[test]
fn a_buffer_is_saved_over_no_input_but_its_own_file() {
    let scratch = project();
    let run = "run k.cl -Iinc --arch gfx1100 --grid 1 --block 1";
    scratch.run(&format!("wavesmith {run} --arg i32[1] --arg i32[1] --save 1=x.npy")).succeeded();
    for saved in ["0=k.cl", "0=inc/n.h", "1=x.npy"] {
        assert_refused(&scratch, &format!("{run} --arg x.npy --arg 'i32[1]' --save {saved}"), 2);
    }
    scratch.run(&format!("wavesmith {run} --arg x.npy --arg i32[1] --save 0=x.npy")).succeeded();
    assert!(scratch.read("x.npy").ends_with(&[1, 0, 0, 0]));
}

#[test]
fn extract_and_batch_write_over_no_input() {
    let scratch = project();
    scratch.run("wavesmith build k.cl -Iinc --arch gfx1100,gfx942 -o 0-gfx942.hsaco").succeeded();
    assert_refused(&scratch, "extract 0-gfx942.hsaco -o .", 2);
    assert_refused(&scratch, "extract - --arch gfx942 -o 0-gfx942.hsaco <0-gfx942.hsaco", 2);

    scratch.write("report.json", r#"{"sources": "k.cl", "targets": "gfx1100", "output": "."}"#);
    assert_refused(&scratch, "batch report.json", 2);
    scratch
        .write("out/gfx1100/k.hsaco", "kernel void k() {}")
        .write("via.cl", "#include \"out/gfx1100/k.hsaco\"");
    for source in ["out/gfx1100/k.hsaco", "via.cl"] {
        scratch.write("m.json", format!(r#"{{"sources": {{"path": "{source}", "name": "k", "language": "cl"}}, "targets": "gfx1100"}}"#));
        assert_refused(&scratch, "batch m.json", 1);
    }
}

#[test]
fn the_device_library_is_not_written_over_its_source() {
    let scratch = Scratch::new();
    for name in ["opencl.bc", "ocml.bc", "ockl.bc"] {
        scratch.write(&format!("libs/{name}"), std::fs::read(installed("device-libs").join(name)).unwrap());
    }
    assert_refused(&scratch, "device-lib --device-libs libs -o libs/ocml.bc", 2);
}
