//! rustc exports `#[no_mangle]` functions without a version, so each name is a jump written in assembly.

#[macro_export]
macro_rules! symbol {
    ($name:ident, $version:expr, $target:path) => {
        ::core::arch::global_asm!(
            concat!(".globl \"", stringify!($name), $version, "\""),
            concat!(".type \"", stringify!($name), $version, "\", %function"),
            ".p2align 2",
            concat!("\"", stringify!($name), $version, "\":"),
            $crate::jump!(),
            entry = sym $target,
        );
    };
}

#[cfg(target_arch = "x86_64")]
#[macro_export]
macro_rules! jump {
    () => {
        "jmp {entry}"
    };
}

#[cfg(target_arch = "aarch64")]
#[macro_export]
macro_rules! jump {
    () => {
        "b {entry}"
    };
}
