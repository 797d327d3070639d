//! `wavesmith check`: what it takes, what it prints, and code that is right or damaged. `rules` has the rules.

use crate::support::*;
use wavesmith::{Target, run::FindingKind};
use wavesmith_conformance::{Random, check_without_run};
use wavesmith_isa::{CodePiece, DecodeRequest};
use wavesmith_testkit::{Scratch, assert_has, compiler, installed};

const MISSING_WAIT: &str = r#"kernel void k(global int *p) {
  int v;
  __asm volatile("global_load_dword %0, %1, off" WAIT : "=v"(v) : "v"(p));
  p[1] = v;
}
kernel void other(global int *p) { p[1] = p[0]; }
"#;

fn with_sources() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("wrong.cl", MISSING_WAIT.replace("WAIT", ""));
    scratch.write("right.cl", MISSING_WAIT.replace("WAIT", r#""\n s_waitcnt vmcnt(0)""#));
    scratch
}

#[test]
fn a_missing_wait_in_source_is_found_at_its_lines_with_and_without_a_run() {
    let scratch = with_sources();
    let launch = "--arch gfx942 --kernel k --grid 1 --block 1 --arg i32[2] --check=waits,hazards";
    for (command, options, status) in [("check", "--arch gfx942", 1), ("run", launch, 3)] {
        let text = scratch.run(&format!("wavesmith {command} wrong.cl {options}")).failed(status);
        assert_has(
            text,
            &["wrong.cl:4:8: error: missing-wait in 'k'", "wrong.cl:3:3", "`s_waitcnt vmcnt(0)`"],
        );
        let finished = scratch.run(&format!("wavesmith {command} right.cl {options}"));
        assert_eq!((finished.status, &*finished.stderr), (Some(0), ""));
    }
}

#[test]
fn every_form_of_machine_code_is_taken() {
    let scratch = with_sources();
    for (name, status) in [("wrong", 1), ("right", 0)] {
        for (output, options) in [
            ("k.hsaco", ""),
            ("k.o", "-c"),
            ("k.s", "-S"),
            ("k.bc", "--emit bitcode"),
            ("k.hipfb", "--arch gfx1031"),
        ] {
            scratch
                .run(&format!("wavesmith build {name}.cl --arch gfx1100 {options} -o {output}"))
                .succeeded();
        }
        scratch.run("llvm-ar-22 rc k.a k.o").succeeded();
        for file in ["k.hsaco", "k.o", "k.s", "k.bc", "k.hipfb", "k.a"] {
            let text = scratch.run(&format!("wavesmith check {file}")).failed(status);
            assert_eq!(text.contains("missing-wait in 'k'"), status == 1, "{file}: {text}");
        }
    }
}

#[test]
fn a_bundles_findings_name_their_gpu_and_options_choose_among_them() {
    let scratch = with_sources();
    scratch.run("wavesmith build wrong.cl --arch gfx1100 --arch gfx1031 -o k.hipfb").succeeded();
    assert_has(scratch.run("wavesmith check k.hipfb").failed(1), &["(gfx1100 code", "(gfx1031 code"]);
    assert!(!scratch.run("wavesmith check k.hipfb --arch gfx1031").failed(1).contains("gfx1100"));
    scratch.run("wavesmith check k.hipfb --kernel other").succeeded();
    assert_has(scratch.run("wavesmith check k.hipfb --kernel none").failed(1), &["none"]);
    assert_has(scratch.run("wavesmith check k.hipfb --arch gfx942").failed(1), &["gfx942"]);
}

#[test]
fn findings_are_lines_of_json() {
    let text = with_sources().run("wavesmith check wrong.cl --arch gfx1100 --message-format json").failed(1);
    let finding: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!((&finding["kind"], &finding["kernel"]), (&"missing-wait".into(), &"k".into()));
    let lines = [0, 1].map(|site| finding["sites"][site]["source"][0]["line"].as_u64());
    assert_eq!(lines, [Some(4), Some(3)]);
    assert!(finding["sites"][0]["work_item"].is_null());
}

#[test]
fn bare_instructions_need_no_symbol_and_findings_name_their_lines() {
    let scratch = Scratch::new();
    scratch.write("k.s", "v_mov_b32 v1, 0\nv_mov_b32_dpp v2, v1 row_shr:1\ns_endpgm\n");
    assert_has(scratch.run("wavesmith check k.s --arch gfx90a").failed(1), &["k.s:2", "k.s:1", "`s_nop 1`"]);
    scratch.run("wavesmith check k.s --arch gfx1100").succeeded();
}

#[test]
fn code_for_either_setting_of_xnack_can_be_checked_for_one() {
    let scratch = Scratch::new();
    scratch.write("k", assembly("gfx90a", &[], "s_load_dword s4, s[0:1], 0\ns_load_dword s0, s[0:1], 4"));
    assert_has(scratch.run("wavesmith check k").failed(1), &["XNACK"]);
    scratch.run("wavesmith check k --arch gfx90a:xnack-").succeeded();
}

#[test]
fn a_kernel_must_be_aligned_and_must_end() {
    let scratch = Scratch::new();
    let source = assembly_source("gfx1100", &[], "");
    scratch.write("shifted.s", source.replace("k:\n", "s_nop 0\nk:\n"));
    scratch.write("open.s", source.replace("s_endpgm", "s_nop 0"));
    scratch.run("wavesmith build shifted.s --arch gfx1100 -c -o shifted.o").succeeded();
    assert_has(scratch.run("wavesmith check shifted.o").failed(1), &["to 256 bytes"]);
    assert_has(scratch.run("wavesmith check shifted.s --arch gfx1100").failed(1), &["256"]);
    assert_has(scratch.run("wavesmith check open.s --arch gfx1100").failed(1), &["runs past the end"]);
}

#[test]
fn memory_must_be_mapped_where_the_gpu_prefetches() {
    let scratch = Scratch::new();
    scratch.write(
        "last.ld",
        "SECTIONS { .dynsym : { *(.dynsym) } .dynamic : { *(.dynamic) } .text 0x2000 : { *(.text) } }",
    );
    // The code ends 92 bytes before the end of a page.
    let code = ".globl f\n.type f,@function\nf:\n.rept 1000\nv_nop\n.endr\ns_endpgm\n";
    for (padding, status) in [("", 1), (".rept 96\ns_code_end\n.endr", 0)] {
        scratch.write("f.s", format!("{code}{padding}"));
        scratch.run("wavesmith build f.s --arch gfx1100 -c -o f.o").succeeded();
        scratch.run("ld.lld-22 -shared -T last.ld f.o -o f.hsaco").succeeded();
        let text = scratch.run("wavesmith check f.hsaco").failed(status);
        assert_eq!(
            text.contains("fetches 384 bytes past the last instruction, and 92"),
            status == 1,
            "{text}"
        );
    }
}

#[test]
fn a_library_that_an_older_compiler_built_has_no_findings() {
    let library = installed("librocrand").join("librocrand.so.1");
    for gpu in ["gfx803", "gfx90a:xnack+", "gfx1030"] {
        Scratch::new().run(&format!("wavesmith check {} --arch {gpu}", library.display())).succeeded();
    }
}

#[test]
fn what_holds_no_known_machine_code_is_an_error() {
    let scratch = with_sources();
    assert_has(scratch.run("wavesmith check /bin/sh").failed(1), &["/bin/sh"]);
    assert_has(scratch.run("wavesmith check absent.hsaco").failed(1), &["absent.hsaco"]);
    scratch.write("k.cl", "kernel void k() {}");
    assert_has(
        scratch.run("wavesmith check k.cl --arch gfx1250").failed(1),
        &["rules of gfx1250 are not known"],
    );
}

/// A function for each of `bodies`.
fn functions_of<'a>(gpu: &str, bodies: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let function = |(number, bytes): (usize, &[u8])| {
        let bytes: Vec<_> = bytes.iter().map(u8::to_string).collect();
        format!(".type f{number},@function\nf{number}:\n.byte {}\ns_endpgm\n", bytes.join(","))
    };
    compile(&build(gpu, "k.s", &bodies.enumerate().map(function).collect::<String>()))
}

#[test]
fn every_opcode_can_be_checked_also_with_bits_flipped_and_among_others() {
    let mut random = Random::new(1);
    for gpu in ["gfx803", "gfx950", "gfx1010", "gfx1201"] {
        let processor = gpu.parse::<Target>().unwrap().processor();
        let wave_size = processor.default_wave_size();
        let bytes = compiler().instruction_set(processor, wave_size).unwrap();
        let pieces = vec![CodePiece { address: 0, bytes: bytes.clone() }];
        let request = DecodeRequest { processor, wave_size, pieces, with_operands: false, with_text: false };
        let decoded = compiler().decode(request).unwrap().instructions;
        let mut all: Vec<_> =
            decoded.iter().map(|it| bytes[it.address as usize..it.end() as usize].to_vec()).collect();
        assert!(all.len() > 1000, "{gpu}");
        for mut flipped in all.clone() {
            for _ in 0..3 {
                let bit = random.below(8 * flipped.len());
                flipped[bit / 8] ^= 1 << (bit % 8);
            }
            all.push(flipped);
        }
        let mut mixed = Vec::new();
        for _ in 0..all.len() / 4 {
            mixed.push((0..8).flat_map(|_| all[random.below(all.len())].clone()).collect::<Vec<_>>());
        }
        let code = functions_of(gpu, all.iter().chain(&mixed).map(Vec::as_slice));
        let findings =
            check_without_run(compiler(), &code, None).unwrap_or_else(|error| panic!("{gpu}: {error}"));
        assert!(findings.iter().any(|finding| finding.kind == FindingKind::MissingWait), "{gpu}");
    }
}

#[test]
fn encodings_that_crash_llvm_are_kept_from_it() {
    let reading_lds_directly = [0xfe, 0x06, 0x00, 0x68];
    let permuting_agprs = [0x00, 0x00, 0x7e, 0xda, 0x01, 0x02, 0x00, 0x00];
    let code = functions_of("gfx942", [&reading_lds_directly[..], &permuting_agprs].into_iter());
    assert_eq!(check_without_run(compiler(), &code, None).unwrap(), []);
    let barrier_with_literal = [0xff, 0x4e, 0x80, 0xbe];
    let code = functions_of("gfx1201", [&barrier_with_literal[..]].into_iter());
    assert_has(&check_without_run(compiler(), &code, None).unwrap()[0], &["bytes that are no instruction"]);
}

#[test]
fn damaged_files_give_findings_or_errors() {
    let code = opencl("gfx1100 -g", &MISSING_WAIT.replace("WAIT", ""));
    let (mut random, mut errors) = (Random::new(2), 0);
    for _ in 0..300 {
        let mut damaged = code.clone();
        for _ in 0..20 {
            let at = random.below(damaged.len());
            damaged[at] = [0, 0xff, 0x80, damaged[at] ^ 4][random.below(4)];
        }
        errors += usize::from(check_without_run(compiler(), &damaged, None).is_err());
    }
    assert!((1..300).contains(&errors), "{errors}");
}

#[test]
fn code_with_very_many_paths_takes_little_time() {
    let arm = |number| {
        format!(
            "s_cbranch_scc0 over{number}\nv_mov_b32 v1, s{}\nds_store_b32 v0, v0\nover{number}:\n",
            number % 100
        )
    };
    let calls = |callee, register| format!("s_call_b64 s[{register}:{register}+1], {callee}\n").repeat(200);
    let (first, second, third) = (calls("a", 10), calls("b", 12), calls("c", 14));
    let body = format!(
        "{}s_barrier_signal -1\n{first}s_endpgm\na:\n{second}s_setpc_b64 s[10:11]\nb:\n{third}s_setpc_b64 s[12:13]\n\
         c:\ns_setpc_b64 s[14:15]",
        (0..60).map(arm).collect::<String>()
    );
    let start = std::time::Instant::now();
    check_without_run(compiler(), &assembly("gfx1201", &[], &body), None).unwrap();
    assert!(start.elapsed().as_secs() < 60);
}
