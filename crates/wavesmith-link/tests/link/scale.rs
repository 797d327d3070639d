//! Programs too large for recursion, for quadratic work, or for ELF's 16-bit section numbers.

use crate::oracle::{Descriptors, link_like_lld};
use crate::tools::{assemble, compile, executable, relocatable};
use crate::view::View;

#[test]
fn a_long_chain_of_calls_is_followed_to_its_end() {
    const LENGTH: usize = 40_000;
    let half = |parity| {
        let function = |index: usize| {
            let vgprs = if index + 1 == LENGTH { 99 } else { 1 };
            let call =
                if index + 1 == LENGTH { "s_nop 0".into() } else { format!(".long f{}@rel32@lo", index + 1) };
            format!(
                ".globl f{index}\n.hidden f{index}\nf{index}: {call}\n.set f{index}.num_vgpr, {vgprs}
                 .set f{index}.numbered_sgpr, 1\n.set f{index}.private_seg_size, 2\n"
            )
        };
        assemble(&(parity..LENGTH).step_by(2).map(function).collect::<String>())
    };
    let kernel = compile("gfx90a", &[], "FUNCTION void f0(); KERNEL void k() { f0(); }");
    let linked = executable(&[kernel, half(0), half(1)]);
    let view = View::new(&linked);
    assert_eq!(
        (view.figure("k", ".vgpr_count"), view.descriptor("k").private_segment_size),
        (99, 2 * LENGTH as u32)
    );
}

#[test]
fn more_than_65535_sections_are_read_and_written() {
    let group = |index| {
        format!(
            ".section .data.v{index},\"awG\",@progbits,v{index},comdat\n.weak v{index}\nv{index}: .long {index}\n"
        )
    };
    let object = assemble(&format!("s_nop 0\n{}", (0..34_000).map(group).collect::<String>()));
    let joined = relocatable(&[&object, &object]);
    assert!(View::new(&joined).sections.len() > 0xffff);
    assert_eq!(View::new(&link_like_lld(&[joined], Descriptors::Same)).loaded("v33999", 4), 33_999);
}
