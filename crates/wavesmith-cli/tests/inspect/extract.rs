use crate::{assert_mentions, clang_bundle, scratch};
use wavesmith::inspect::{Binary, Selection};
use wavesmith_object::bundle;

#[test]
fn gives_the_bytes_that_the_bundler_does() {
    let scratch = scratch();
    clang_bundle(&scratch, "k", "gfx906:xnack-,gfx11-generic,gfx1100 --offload-compress");
    for (arch, target) in [("gfx1100", "gfx1100"), ("gfx1103", "gfx11-generic"), ("gfx906", "gfx906:xnack-")]
    {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        scratch
            .run(&format!(
                "clang-offload-bundler-22 -unbundle -type=bc -input=k -targets={id} -output=theirs"
            ))
            .succeeded();
        for choice in [format!("--arch {arch}"), format!("--id {id}")] {
            scratch.run(&format!("wavesmith extract k {choice} -o ours")).succeeded();
            assert_eq!(scratch.read("ours"), scratch.read("theirs"));
        }
    }
    let message = "there is no code for gfx906:xnack+, only for gfx11-generic, gfx1100, gfx906:xnack-";
    assert_mentions(&scratch.run("wavesmith extract k --arch gfx906:xnack+ -o none").failed(1), &[message]);
    assert_mentions(
        &scratch.run("wavesmith extract k --arch gfx1100 -o ./k").failed(2),
        &["would overwrite"],
    );
}

#[test]
fn a_choice_is_never_made_silently() {
    let scratch = scratch();
    let error = scratch.run("wavesmith extract librocrand.so --arch gfx90a -o out").failed(1);
    assert_mentions(&error, &["a target must be chosen from gfx90a:xnack+, gfx90a:xnack-"]);

    clang_bundle(&scratch, "a", "gfx1100");
    scratch.write("kernels.hip", "__attribute__((global)) void other() {}");
    clang_bundle(&scratch, "b", "gfx1100");
    scratch.write("both", [scratch.read("a"), scratch.read("b")].concat());
    assert_mentions(
        &scratch.run("wavesmith extract both --arch gfx1100 -o out").failed(1),
        &["groups 0, 1", "--group"],
    );
    for (choice, output) in
        [("--group 1 -o out", "out"), ("--kernel other -o out2", "out2"), ("-o .", "1-gfx1100.hsaco")]
    {
        scratch.run(&format!("wavesmith extract both --arch gfx1100 {choice}")).succeeded();
        assert_eq!(scratch.read(output), scratch.read("b")[4096..]);
    }
}

#[test]
fn an_id_cannot_lead_out_of_the_folder_or_hide_another_entry() {
    let scratch = scratch();
    let id = "hip-spirv64-amd-amdhsa--/../../x";
    scratch.write("k", bundle::write(&[(id, "first"), (id, "second")], 1)).write("out/keep", "");
    scratch.run("wavesmith extract k -o out").succeeded();
    assert_eq!(scratch.read("out/0-_______x.bin"), b"first");
    assert_eq!(scratch.read("out/0-_______x.1.bin"), b"second");
}

#[test]
fn addresses_are_looked_up_inside_a_bundle() {
    let scratch = scratch();
    clang_bundle(&scratch, "k", "gfx90a,gfx1100 -g --offload-compress");
    let binary = Binary::open(scratch.path("k")).unwrap();
    let selection = Selection::all().target("gfx1100".parse::<wavesmith::Target>().unwrap());
    let report = binary.report(&selection).unwrap();
    let kernel = &report.groups[0].entries[0].kernels[1];
    let entry = kernel.descriptor.as_ref().unwrap().entry_address.unwrap();
    let frames = binary.symbolizer(&selection).unwrap().frames(entry).unwrap();
    scratch.write("one", binary.extract_one(&selection).unwrap().bytes);
    let expected = scratch.run(&format!("llvm-symbolizer-22 --no-demangle --obj=one {entry:#x}")).succeeded();
    let position =
        format!("{}\n{}:{}:", kernel.name, frames[0].file.as_ref().unwrap(), frames[0].line.unwrap());
    assert!(expected.starts_with(&position), "{expected} is not at {position}");
}
