//! Which words are Clang's flags, and which of those take the next word as their value.

/// Ours, not Clang's: the code object version to use when neither the flags nor the inputs name one.
pub const DEFAULT_VERSION_FLAG: &str = "--default-code-object-version=";

/// Ours, not Clang's: the device libraries to use when no other flag names a folder that is there.
pub const DEFAULT_LIBRARIES_FLAG: &str = "--default-device-libs=";

/// Ours, not Clang's: bitcode is written so that LLVM 19 can read it too.
pub const LLVM_19_FLAG: &str = "--bitcode-for-llvm-19";

/// Ours, not Clang's: the build takes nothing from earlier ones, and leaves nothing for later ones.
pub const NO_REUSE_FLAG: &str = "--no-reuse";

/// Ours, not Clang's: `-g`, and the optimiser leaves the mistakes that the emulator's checks look for as they are.
pub const FOR_CHECKS_FLAG: &str = "--for-checks";

/// Ours, not Clang's: `light` or `full`, in place of the rule that chooses HIP's headers.
pub const HIP_HEADERS_FLAG: &str = "--hip-headers=";

/// Ours, not Clang's: `llvm`, `fast` or `fast-only`.
pub const BACKEND_FLAG: &str = "--backend=";

/// Ours, not Clang's: the flag after the `=` counts only if the build chooses LLVM's back end. It is for flags that a
/// tool adds unasked, such as `-g`, which would make our own back end fall back.
pub const IF_LLVM_FLAG: &str = "--if-llvm=";

/// Ours, not Clang's: our back end adds a note with each kernel's form after each of its passes.
pub const TRACE_BACKEND_FLAG: &str = "--trace-backend";

/// Whether `flag`, written on its own, takes the next word as its value.
pub fn takes_a_value(flag: &str) -> bool {
    // A job asks this thousands of times, mostly of flags that their length and first letter rule out.
    static LENGTHS_BY_LETTER: [u64; 256] = {
        let (mut lengths, mut at) = ([0; 256], 0);
        while at < TAKE_A_VALUE.len() {
            lengths[TAKE_A_VALUE[at].as_bytes()[1] as usize] |= 1 << (TAKE_A_VALUE[at].len() % 64);
            at += 1;
        }
        lengths
    };
    let [b'-', letter, ..] = *flag.as_bytes() else { return false };
    let may_be_listed = LENGTHS_BY_LETTER[letter as usize] >> (flag.len() % 64) & 1 == 1;
    (may_be_listed && TAKE_A_VALUE.binary_search(&flag).is_ok())
        || (letter == b'X'
            && ["-Xarch_", "-Xoffload-linker", "-Xopenmp-target="]
                .iter()
                .any(|start| flag.starts_with(start)))
}

/// Whether a word that starts with two dashes is one of Clang's flags for a kernel.
pub fn is_long_flag(word: &str) -> bool {
    LONG_FLAG_STARTS.iter().any(|start| word.starts_with(start))
}

const LONG_FLAG_STARTS: &[&str] = &[
    "--all-warnings",
    "--analyze",
    "--ansi",
    "--assemble",
    "--comments",
    "--compile",
    "--config",
    "--coverage",
    "--cuda-",
    "--debug",
    "--define-macro",
    "--dependencies",
    "--embed-dir=",
    "--end-no-unused-arguments",
    "--extra-warnings",
    "--for-checks",
    "--for-linker",
    "--gcc-",
    "--gpu-",
    "--hip-",
    "--imacros",
    "--include",
    "--language",
    "--no-cuda-",
    "--no-default-config",
    "--no-gpu-bundle-output",
    "--no-line-commands",
    "--no-offload",
    "--no-pedantic",
    "--no-reuse",
    "--no-standard-",
    "--no-system-header-prefix",
    "--no-undefined",
    "--no-warnings",
    "--offload-",
    "--offloadlib",
    "--optimize",
    "--param",
    "--pedantic",
    "--pipe",
    "--preprocess",
    "--print-missing-file-dependencies",
    "--rocm-",
    "--save-temps",
    "--shared",
    "--signed-char",
    "--start-no-unused-arguments",
    "--std",
    "--sysroot",
    "--system-header-prefix",
    "--target=",
    "--trace-backend",
    "--trigraphs",
    "--undefine-macro",
    "--unsigned-char",
    "--user-dependencies",
    "--warn",
    "--write-",
];

/// Those of Clang's driver, and the front end's `-target-feature`. They are sorted, for a binary search.
const TAKE_A_VALUE: &[&str] = &[
    "--CLASSPATH",
    "--analyzer-output",
    "--assert",
    "--backend",
    "--bootclasspath",
    "--classpath",
    "--config",
    "--define-macro",
    "--dyld-prefix",
    "--encoding",
    "--extdirs",
    "--for-linker",
    "--force-link",
    "--imacros",
    "--include",
    "--include-directory",
    "--include-directory-after",
    "--include-prefix",
    "--include-with-prefix",
    "--include-with-prefix-after",
    "--include-with-prefix-before",
    "--language",
    "--library-directory",
    "--mhwdiv",
    "--no-system-header-prefix",
    "--output",
    "--output-class-directory",
    "--param",
    "--prefix",
    "--print-file-name",
    "--print-prog-name",
    "--resource",
    "--rtlib",
    "--serialize-diagnostics",
    "--specs",
    "--std",
    "--stdlib",
    "--sysroot",
    "--system-header-prefix",
    "--undefine-macro",
    "--vfsoverlay",
    "-A",
    "-B",
    "-D",
    "-F",
    "-G",
    "-I",
    "-L",
    "-MF",
    "-MJ",
    "-MQ",
    "-MT",
    "-T",
    "-U",
    "-V",
    "-Xanalyzer",
    "-Xassembler",
    "-Xclang",
    "-Xclangas",
    "-Xcuda-fatbinary",
    "-Xcuda-ptxas",
    "-Xlinker",
    "-Xmicrosoft-visualc-tools-root",
    "-Xmicrosoft-visualc-tools-version",
    "-Xmicrosoft-windows-sdk-root",
    "-Xmicrosoft-windows-sdk-version",
    "-Xmicrosoft-windows-sys-root",
    "-Xopenmp-target",
    "-Xpreprocessor",
    "-Zlinker-input",
    "-alias_list",
    "-allowable_client",
    "-arch",
    "-arch_only",
    "-b",
    "-bundle_loader",
    "-ccc-gcc-name",
    "-ccc-install-dir",
    "-client_name",
    "-compatibility_version",
    "-current_version",
    "-cxx-isystem",
    "-darwin-target-variant",
    "-darwin-target-variant-triple",
    "-dependency-dot",
    "-dependency-file",
    "-dsym-dir",
    "-dumpdir",
    "-dylib_file",
    "-dylinker_install_name",
    "-e",
    "-exported_symbols_list",
    "-fdebug-compilation-dir",
    "-fexperimental-openacc-macro-override",
    "-filelist",
    "-fmodule-implementation-of",
    "-fmodules-user-build-path",
    "-fnew-alignment",
    "-force_load",
    "-framework",
    "-ftrapv-handler",
    "-gen-cdb-fragment-path",
    "-hlsl-entry",
    "-iapinotes-modules",
    "-idirafter",
    "-iframework",
    "-iframeworkwithsysroot",
    "-imacros",
    "-image_base",
    "-imultilib",
    "-include",
    "-include-pch",
    "-init",
    "-install_name",
    "-interface-stub-version=",
    "-iprefix",
    "-iquote",
    "-isysroot",
    "-isystem",
    "-isystem-after",
    "-ivfsoverlay",
    "-iwithprefix",
    "-iwithprefixbefore",
    "-iwithsysroot",
    "-l",
    "-lazy_framework",
    "-lazy_library",
    "-meabi",
    "-mllvm",
    "-mmlir",
    "-module-dependency-dir",
    "-mthread-model",
    "-multiply_defined",
    "-multiply_defined_unused",
    "-o",
    "-object-file-name",
    "-pagezero_size",
    "-read_only_relocs",
    "-reexport_framework",
    "-reexport_library",
    "-resource-dir",
    "-rpath",
    "-seg1addr",
    "-seg_addr_table",
    "-seg_addr_table_filename",
    "-segs_read_only_addr",
    "-segs_read_write_addr",
    "-serialize-diagnostics",
    "-specs",
    "-stdlib++-isystem",
    "-sub_library",
    "-sub_umbrella",
    "-target",
    "-target-feature",
    "-u",
    "-umbrella",
    "-undefined",
    "-unexported_symbols_list",
    "-validator-version",
    "-vfsoverlay",
    "-weak_framework",
    "-weak_library",
    "-weak_reference_mismatches",
    "-working-directory",
    "-x",
    "-z",
];

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_sorted() {
        assert!(super::TAKE_A_VALUE.is_sorted());
    }
}
