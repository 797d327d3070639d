//! The misses whose causes have been worked out. They still count as misses.

struct Known {
    /// Parts of the names of the files.
    files: &'static [&'static str],
    /// A part of the names of the cases.
    case: &'static str,
    /// A part of what is seen, so that another fault in the same file is not taken for this one.
    symptom: &'static str,
    cause: &'static str,
}

const KNOWN: &[Known] = &[
    Known {
        files: &["/call-clobbers-amdgcn.cl"],
        case: "",
        symptom: "(0xabcd1234)",
        cause: "the case assumes an older calling convention, in which a called function kept s40 and v32",
    },
    Known {
        files: &["-float-pow-"],
        case: "",
        symptom: "is 0.0 (0x0), not inf",
        cause: "the case expects infinity from pow(2147483647, -infinity), which is 0",
    },
    Known {
        files: &["-remquo-", "-sincos-", "-fract-", "-frexp-", "-modf-", "-lgamma_r-"],
        case: "_local",
        symptom: "of argument 1 is",
        cause: "in the case, all work-items write their second result to one local variable",
    },
    Known {
        files: &["/vstorea_half-", "/vloada_half-"],
        case: "3",
        symptom: "",
        cause: "ROCm's vloada_half3 and vstorea_half3 move four halves, and the case allows for three",
    },
    Known {
        files: &["/include-directories.cl"],
        case: "",
        symptom: "'include_test.h' file not found",
        cause: "Debian's package leaves out the header",
    },
];

pub fn cause(path: &str, case: &str, symptom: &str) -> Option<&'static str> {
    let applies = |known: &&Known| {
        known.files.iter().any(|file| path.contains(file))
            && case.contains(known.case)
            && symptom.contains(known.symptom)
    };
    KNOWN.iter().find(applies).map(|known| known.cause)
}
