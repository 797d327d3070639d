//! Every relocation type, and the layout of unusual sections.

use crate::oracle::{Descriptors::Same, assert_same, link_like_lld};
use crate::tools::{assemble, assemble_for, executable, link_as, lld, refusal, relocatable, try_link};
use crate::view::{BASE, View, number};
use wavesmith_link::{Options, OutputKind};

/// Symbols below and above the code, of each visibility.
const TARGETS: &str = "
    .section .rodata; .long 0
    .globl low; .hidden low; .type low,@object; low: .quad 1
    .data; .long 0
    .globl high; .protected high; .type high,@object; high: .quad 2
    .globl open; .type open,@object; open: .quad 3
    .globl number; .hidden number; .set number, 0x1122334455667788
    .globl small; .hidden small; .set small, 0x55667788";

/// `;` starts a comment in this assembly language, but here it parts statements.
pub fn object(statements: &str) -> Vec<u8> {
    assemble(&statements.replace(';', "\n"))
}

/// An object with one relocation, at the symbol `here`.
fn relocation(section: &str, kind: &str, target: &str) -> Vec<u8> {
    object(&format!(".section {section}; .quad 0; here: .quad 0; .reloc here, R_AMDGPU_{kind}, {target}"))
}

#[test]
fn pc_relative_types_hold_the_distance() {
    let targets = object(TARGETS);
    for (kind, width, shift) in [("REL32", 4, 0), ("REL64", 8, 0), ("REL32_LO", 4, 0), ("REL32_HI", 4, 32)] {
        for target in ["low", "high"] {
            let linked =
                link_like_lld(&[&relocation(".text", kind, &format!("{target}+12")), &targets], Same);
            let view = View::new(&linked);
            let distance = (view.address(target) + 12).wrapping_sub(view.address("here"));
            assert_eq!(view.loaded("here", width), number(&(distance >> shift).to_le_bytes()[..width]));
        }
    }
}

#[test]
fn got_types_lead_to_a_slot_with_the_address() {
    let targets = object(TARGETS);
    for kind in ["GOTPCREL", "GOTPCREL32_LO"] {
        for target in ["low", "high", "open"] {
            let linked = link_like_lld(&[&relocation(".text", kind, &format!("{target}+4")), &targets], Same);
            let view = View::new(&linked);
            let slot = view.address("here") + view.loaded("here", 4) - 4;
            assert_eq!(number(&view.load(BASE, &[])[slot as usize..][..8]), BASE + view.address(target));
        }
    }
    let linked = link_like_lld(&[&relocation(".data", "GOTPCREL32_HI", "open"), &targets], Same);
    assert_eq!(View::new(&linked).loaded("here", 4), 0xffff_ffff, "the GOT lies below the data");
    let linked = link_like_lld(&[&relocation(".text", "GOTPCREL", "number"), &targets], Same);
    assert_eq!(number(View::new(&linked).section(".got").data), 0x1122_3344_5566_7788);
}

#[test]
fn pointers_are_left_to_the_loader() {
    let targets = object(TARGETS);
    for target in ["low", "high", "open", "here"] {
        let linked = link_like_lld(&[&relocation(".data", "ABS64", &format!("{target}-8")), &targets], Same);
        let view = View::new(&linked);
        assert_eq!(view.loaded("here", 8), BASE + view.address(target) - 8);
    }
}

#[test]
fn addresses_that_lld_rejects_are_left_to_the_loader_too() {
    let targets = object(TARGETS);
    for (section, kind, width, shift) in
        [(".text", "ABS32_LO", 4, 0), (".text", "ABS32_HI", 4, 32), (".rodata", "ABS64", 8, 0)]
    {
        for target in ["low", "open", "here"] {
            let linked = executable(&[&relocation(section, kind, &format!("{target}+4")), &targets]);
            let view = View::new(&linked);
            let address = BASE + view.address(target) + 4;
            assert_eq!(view.loaded("here", width), number(&(address >> shift).to_le_bytes()[..width]));
        }
    }
}

#[test]
fn plain_numbers_are_stored_at_once() {
    let targets = object(TARGETS);
    for (kind, target, value) in [
        ("ABS64", "number+1", 0x1122_3344_5566_7789),
        ("ABS32_LO", "number", 0x5566_7788),
        ("ABS32_HI", "number", 0x1122_3344),
        ("ABS32", "small", 0x5566_7788),
        ("NONE", "number", 0),
    ] {
        let linked = executable(&[&relocation(".text", kind, target), &targets]);
        assert_eq!(View::new(&linked).loaded("here", 8), value, "{kind}");
    }
}

#[test]
fn a_branch_reaches_exactly_its_range() {
    let branch = object(".text; here: s_branch 0; .reloc here, R_AMDGPU_REL16, there");
    let landing = |gap| object(&format!(".text; .zero {gap}; .globl there; .hidden there; there: s_endpgm"));
    let forward = link_like_lld(&[&branch, &landing(4 * 0x7fff)], Same);
    assert_eq!(View::new(&forward).loaded("here", 2), 0x7fff);
    let backward = link_like_lld(&[&landing(0), &branch], Same);
    assert_eq!(View::new(&backward).loaded("here", 2), 0xfffe);
    assert_eq!(
        refusal(&[&branch, &landing(4 * 0x8000)]),
        "the reference to 'there' from .text+0x0 in a.o is out of range: 131076 does not fit R_AMDGPU_REL16"
    );
}

#[test]
fn references_that_cannot_hold_their_value_are_refused() {
    let targets = object(TARGETS);
    for (kind, target, problem) in [
        ("ABS32", "low", "has 32 bits for a 64-bit address"),
        ("ABS32", "number", "does not fit R_AMDGPU_ABS32"),
        ("REL32", "high+0x80000000", "does not fit R_AMDGPU_REL32"),
        ("REL32_LO", "number", "is PC-relative, but the symbol is a plain number"),
        ("RELATIVE64", "low", "has type 13, which no object may hold"),
    ] {
        let message = refusal(&[&relocation(".text", kind, target), &targets]);
        assert!(message.contains(problem), "{message}");
    }
    let lds = object(".amdgpu_lds shared, 64, 16; .text; v_mov_b32 v0, shared@abs32@lo");
    assert!(refusal(&[relocatable(&[lds])]).contains("'shared' from .text+0x4 in a.o needs an LDS address"));
}

#[test]
fn a_pc_relative_reference_binds_to_a_default_symbol() {
    let objects = [relocation(".text", "REL32_LO", "open+4"), object(TARGETS)];
    let (ours, theirs) = (executable(&objects), lld("-shared -Bsymbolic", &objects));
    let [ours, theirs] = [&ours, &theirs].map(|file| View::new(file));
    assert_eq!(ours.loaded("here", 4), ours.address("open") + 4 - ours.address("here"));
    assert_eq!(ours.address("open") - ours.section(".data").addresses().start, 12);
    assert_eq!(theirs.loaded("here", 4), theirs.address("open") + 4 - theirs.address("here"));
}

#[test]
fn a_global_with_no_type_is_not_taken_for_an_import() {
    let linked = executable(&[object(".data; .globl label; label: .quad 0; here: .quad label")]);
    let view = View::new(&linked);
    assert_eq!(view.loaded("here", 8), BASE + view.address("label"));
}

#[test]
fn undefined_symbols_can_be_left_to_the_loader() {
    let allow = |objects: &[&Vec<u8>]| {
        link_as(OutputKind::Executable, Options::default().allow_undefined(true), objects)
    };
    let user = object(".text; s_add_u32 s0, s0, outside@gotpcrel32@lo+4; .data; here: .quad outside+8");
    assert!(try_link(&[&user]).is_err());
    let linked = allow(&[&user]).unwrap().bytes;
    assert_same(&linked, &lld("-shared", &[&user]), Same);
    let view = View::new(&linked);
    assert_eq!(
        number(&view.load(BASE, &[("outside", 0x5000)])[view.address("here") as usize..][..8]),
        0x5008
    );

    let error = |object| allow(&[&object]).unwrap_err().to_string();
    assert!(error(relocation(".text", "REL32_LO", "outside")).ends_with("must be defined in this link"));
    assert!(error(object(".hidden outside; .data; .quad outside")).starts_with("undefined symbol 'outside'"));
}

#[test]
fn unusual_sections_are_laid_out_as_lld_does() {
    for source in [
        "",
        ".bss; .zero 100000; .section .tail,\"aw\",@progbits; .long 1",
        ".section .rodata; .p2align 14; .long 1; .text; .p2align 13; s_endpgm; .data; .p2align 16; .long 2",
        ".section .mine,\"a\",@progbits; .long 1; .section .other,\"ax\",@progbits; s_endpgm; .text; s_nop 0",
        ".section .data.rel.ro.x,\"aw\",@progbits; x: .quad x; .section .bss.y,\"aw\",@nobits; .zero 4",
        ".section .handle,\"aw\",@progbits; h: .quad 0; .text; s_nop 0
         .section .text.block,\"axo\",@progbits,h; block: s_endpgm",
        ".section .rodata.x,\"a\",@nobits; .zero 32; .section .rodata; .long 7",
        ".comm shared, 24, 16; .data; .quad shared",
    ] {
        println!("{source}");
        let object = object(&format!(".text; s_endpgm; {source}"));
        link_like_lld(&[relocatable(&[&object])], Same);
        link_like_lld(&[object], Same);
    }
    link_like_lld(&[assemble_for("gfx11-generic", ".data\n.long 1")], Same);
}

#[test]
fn equal_strings_and_constants_are_kept_once() {
    let strings = |number, first| {
        object(&format!(
            ".section .rodata.str1.1,\"aMS\",@progbits,1; .Lown: .asciz \"{first}\"; .Lboth: .asciz \"shared\"
             .section .rodata.cst8,\"aM\",@progbits,8; .p2align 3; .quad {number}; .Lnine: .quad 9
             .data; own{number}: .quad .Lown; both{number}: .quad .Lboth; tail{number}: .quad .Lboth+3
             nine{number}: .quad .Lnine"
        ))
    };
    let objects = [strings(1, "one"), strings(2, "second")];
    let size = |file: &[u8]| View::new(file).section(".rodata").data.len();
    for linked in [executable(&objects), executable(&[relocatable(&objects)])] {
        assert_eq!(size(&linked), size(&lld("-shared", &objects)));
        let view = View::new(&linked);
        let memory = view.load(BASE, &[]);
        let expected: [(_, &[u8]); 5] = [
            ("own1", b"one\0"),
            ("own2", b"second\0"),
            ("both2", b"shared\0"),
            ("tail2", b"red\0"),
            ("nine2", b"\x09\0"),
        ];
        for (pointer, text) in expected {
            assert!(memory[(view.loaded(pointer, 8) - BASE) as usize..].starts_with(text), "{pointer}");
        }
        assert_eq!(view.loaded("both1", 8), view.loaded("both2", 8));
    }
}
