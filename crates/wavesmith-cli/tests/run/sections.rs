//! Kernels that walk from `__start_SECTION` to `__stop_SECTION`.

use crate::support::*;
use wavesmith::run::{Argument, Launch};
use wavesmith::{Emit, Input};
use wavesmith_testkit::assert_has;

const WALK: &str = r#"
    extern ATTRIBUTES global int __start_list[], __stop_list[];
    kernel void k(global int *p) { for (global int *q = __start_list; q < __stop_list; q++) *p = *p * 10 + *q; }"#;

fn members(first: u32) -> String {
    format!(r#"__attribute__((section("list"))) global int a{first} = {first}, b{first} = {first} + 1;"#)
}

#[test]
fn every_member_of_a_section_lies_between_its_bounds_in_order() {
    for flags in ["gfx1100 -O0", "gfx942 -O3", "gfx1100 -O3 -fvisibility=hidden -fdata-sections"] {
        let flags = format!("{flags} -cl-std=CL2.0");
        let object = compile(&build(&flags, "object.cl", &members(5)).emit(Emit::Object));
        for attributes in ["", "__attribute__((weak))"] {
            let program = build(&flags, "k.cl", &(members(1) + &WALK.replace("ATTRIBUTES", attributes)))
                .input(Input::new("more.cl", members(3)))
                .input(Input::object("object.o", object.clone()));
            assert_eq!(results(&compile(&program), 1, 1), [123_456], "{flags} {attributes}");
        }
    }
}

#[test]
fn a_module_of_many_kernels_has_each_member_once() {
    let work = "p[1] = p[p[2]] / p[3];".repeat(40);
    let kernels: String = (0..8)
        .map(|n| {
            format!(
                r#"
            __attribute__((used, section("list"))) static global int member{n} = {n} + 1;
            kernel void other{n}(volatile global int *p) {{ {work} p[0] = member{n}; }}"#
            )
        })
        .rev()
        .collect();
    let code = opencl("gfx1100 -cl-std=CL2.0", &(kernels + &WALK.replace("ATTRIBUTES", "")));
    let mut digits = [0u32];
    run(&code, Launch::new().kernel("k").arg(Argument::buffer(&mut digits))).completed();
    assert_eq!(digits, [87_654_321]);
}

#[test]
fn without_the_section_weak_bounds_are_empty_and_strong_ones_undefined() {
    let weak = opencl("gfx1100 -cl-std=CL2.0", &WALK.replace("ATTRIBUTES", "__attribute__((weak))"));
    assert_eq!(results(&weak, 1, 1), [0]);
    let strong = build("gfx1100 -cl-std=CL2.0", "k.cl", &WALK.replace("ATTRIBUTES", ""));
    assert_has(wavesmith_testkit::compiler().build(&strong).unwrap_err(), &["__start_list"]);
}
