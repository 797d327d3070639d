use crate::support::{build, compile, errors, on_each_route, only_error, run};
use wavesmith::Emit;
use wavesmith_object::CodeObject;
use wavesmith_testkit::assert_has;

fn descriptor(name: &str, line: &str) -> String {
    format!(
        ".text\n{name}: s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel {name}\n{line}\n\
         .amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel\n"
    )
}

#[test]
fn a_descriptor_that_contradicts_xnack_gives_one_error_with_the_target_to_use() {
    for (gpu, value, right) in [
        ("gfx90a", 0, "gfx90a:xnack-"),
        ("gfx942:sramecc+:xnack+", 0, "gfx942:sramecc+:xnack-"),
        ("gfx90a:xnack-", 1, "gfx90a:xnack+"),
    ] {
        let line = format!(".amdhsa_reserve_xnack_mask {value}");
        let source = descriptor("a", &line) + &descriptor("b", &line);
        assert_has(only_error(&build(gpu, "k.s", &*source)), &["k.s:6:", &format!("use {right}")]);
        compile(&build(right, "k.s", &*source).emit(Emit::Object));
        let ir = format!("module asm \"{}\"", source.replace('\n', "\\0A"));
        assert_has(only_error(&build(gpu, "k.ll", ir)), &[&format!("use {right}")]);
    }
    let source = descriptor("a", ".amdhsa_reserve_xnack_mask 1");
    assert_has(only_error(&build("gfx1030", "k.s", source)), &["gfx1030", "no xnack"]);
}

#[test]
fn a_wrong_line_in_a_descriptor_hides_no_other_error_and_brings_no_false_one() {
    let source = descriptor("a", ".amdhsa_wavefront_size32 1")
        + ".amdhsa_next_free_vgpr 1\n.text\ns_nothing\n"
        + &descriptor("b", ".amdhsa_misspelled 1");
    let errors = errors(&build("gfx90a", "k.s", source));
    let lines: Vec<_> = errors.iter().map(|error| error.place.as_ref().unwrap().line.unwrap()).collect();
    assert_eq!(lines, [6, 11, 13, 19], "{errors:#?}");
}

#[test]
fn signed_dot_products_in_inline_assembly_are_signed_on_every_gpu() {
    let source = r#"extern "C" __global__ void k(int *x) {
      int a = x[0], b = x[1];
      asm("v_dot4_i32_i8 %0, %1, %2, 0 ; bytes" : "=v"(x[0]) : "v"(a), "v"(b));
      asm("s_nop 0\n\tL%=: V_DOT8_I32_I4 %0, %1, %2, 1 clamp\n\ts_nop 4" : "=v"(x[1]) : "v"(a), "v"(b));
    }"#;
    let (a, b) = (0x80ff_7f91_u32 as i32, 0x03fe_81c5);
    let part = |word: i32, bits: u32, index: u32| word << (32 - bits * (index + 1)) >> (32 - bits);
    let dot = |bits| (0..32 / bits).map(|index| part(a, bits, index) * part(b, bits, index)).sum::<i32>();
    for gpu in ["gfx906", "gfx1031", "gfx1101", "gfx1151 -O0", "gfx1201"] {
        for code in on_each_route(gpu, "k.hip", source) {
            assert_eq!(run(&code, "k", 1, &[a, b]), [dot(8), dot(4) + 1], "{gpu}");
        }
    }
}

#[test]
fn signed_dot_products_in_assembly_files_are_signed_however_they_are_written() {
    let code = |gpu, text: &str| {
        let build = build(gpu, "k.s", text).header("dot.inc", "v_dot4_i32_i8 v0, v1, v2, v3\n");
        let object = compile(&build.emit(Emit::Object)).bytes;
        CodeObject::parse(&object).unwrap().section(".text").unwrap().data.to_vec()
    };
    for gpu in ["gfx1100", "gfx1201"] {
        let signed = code(gpu, "v_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[1,1,0]");
        assert_ne!(signed, code(gpu, "v_dot4_i32_iu8 v0, v1, v2, v3 ; not v_dot4_i32_i8 v0"));
        for text in [
            "start: v_dot4_i32_i8 v0, v1, v2, v3 // no neg_lo",
            "v_dot4_i32_i8_e64 v0, v1, v2, v3",
            ".include \"dot.inc\"",
            ".macro dot type\nv_dot4_i32_\\type v0, v1, v2, v3\n.endm\ndot i8",
        ] {
            assert_eq!(code(gpu, text), signed, "{gpu}: {text}");
        }
        assert_eq!(
            code(gpu, "v_dot8_i32_i4 v0, v1, 0x12345, v3 clamp\nv_dot4_i32_i8 v0, v1, v2, v3 neg_lo:[0,1,0]"),
            code(
                gpu,
                "v_dot8_i32_iu4 v0, v1, 0x12345, v3 neg_lo:[1,1,0] clamp\nv_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[0,1,0]"
            )
        );
    }
    // There it is an instruction of its own, and bits 61 to 63 are clear.
    assert_eq!(code("gfx1030", "v_dot4_i32_i8 v0, v1, v2, v3")[7] >> 5, 0);
}
