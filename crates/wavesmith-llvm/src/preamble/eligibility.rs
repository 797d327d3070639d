//! Decides whether a precompiled header means exactly what its text does.
//!
//! Clang saves declarations and macros, but only a part of the other state in its preprocessor and its semantic
//! analysis. So we accept only pragmas that are known to leave no state, or only state that Clang saves.

use crate::{ffi::Findings, files::BUILT_IN, invocation::Invocation};
use wavesmith_job::{Language, options::HipHeaders};

/// Flags with which no header is precompiled. Some bring their own precompiled header. The others emit unused
/// declarations, and Clang never loads those from a precompiled header.
const EXCLUDING_FLAGS: &[&str] = &[
    "-include-pch",
    "-fmodules",
    "-verify",
    "-femit-all-decls",
    "-fkeep-static-consts",
    "-fkeep-persistent-storage-variables",
    "-fforce-emit-vtables",
    "-debug-info-kind=unused-types",
];

/// The starts of flags with which the full headers are not precompiled. These rules were not proved with them.
const EXCLUDING_FULL_HEADERS: &[&str] = &[
    "-debug-info-macro",
    "-fcoverage-mapping",
    "-fdelayed-template-parsing",
    "-fembed-bitcode",
    "-ffat-lto-objects",
    "-fincremental-extensions",
    "-fms-",
    "-fopenmp",
    "-fpch-",
    "-fprofile",
    "-fsanitize",
    "--hipstdpar",
];

/// The starts of pragmas, without their spaces, that concern one file or statement, or whose effect is saved
/// or watched for.
const HARMLESS: &[&str] = &[
    "once",
    "message",
    "GCCwarning",
    "GCCdiagnostic",
    "clangdiagnostic",
    "unroll",
    "nounroll",
    "GCCunroll",
    "clangloop",
    "GCCsystem_header",
    "clangsystem_header",
];
/// These last to the end of their scope. [`Findings`] tells if that is beyond the headers.
const SCOPED: &[&str] = &[
    "clangfpcontract(off)",
    "clangfpcontract(on)",
    "clangfpcontract(fast)",
    "STDCFP_CONTRACTON",
    "STDCFP_CONTRACTOFF",
    "OPENCLFP_CONTRACTON",
    "OPENCLFP_CONTRACTOFF",
    "GCCvisibilitypush(default)",
    "GCCvisibilitypush(hidden)",
    "GCCvisibilitypop",
];

pub fn flags_allow(invocation: &Invocation) -> bool {
    if EXCLUDING_FLAGS.iter().any(|flag| invocation.has(flag)) {
        return false;
    }
    if invocation.headers == HipHeaders::Light {
        return true;
    }
    let excludes = |word: &String| EXCLUDING_FULL_HEADERS.iter().any(|start| word.starts_with(start));
    // The host's side of relocatable code is forced to include its device code, which is new each time.
    let suits_host = !describes_declarations(invocation) && !invocation.has("-fgpu-rdc");
    invocation.language == Language::Hip
        && !invocation.cc1.iter().any(excludes)
        && (invocation.has("-fcuda-is-device") || suits_host)
}

/// Whether the includes at the start of the source may be precompiled too. The light headers are too small to gain.
pub fn flags_allow_source_start(invocation: &Invocation) -> bool {
    invocation.headers == HipHeaders::Full && !describes_declarations(invocation)
}

/// Debug information lists each `using` as it is parsed, so a precompiled header would lose them. The device's side
/// leaves out those of forced headers in any case.
fn describes_declarations(invocation: &Invocation) -> bool {
    invocation.last_joined("-debug-info-kind=").is_some_and(|kind| !kind.starts_with("line-"))
}

/// Whether a flag differs from source to source, and means nothing until code is made.
pub fn is_only_for_code(word: &str) -> bool {
    word.starts_with("-cuid=")
}

/// Follows the pragmas of the headers, in order.
#[derive(Default)]
pub struct Pragmas {
    has_unknown: bool,
    /// The operands of each `push_macro` that has not been popped.
    pushed_macros: Vec<String>,
}

impl Pragmas {
    pub fn record(&mut self, file: &str, text: &str) {
        // Clang's predefined text is in no file.
        if file.is_empty() || file.starts_with(BUILT_IN) {
            return;
        }
        let text: String = text.split("//").next().unwrap_or_default().split_whitespace().collect();
        if let Some(name) = text.strip_prefix("push_macro") {
            self.pushed_macros.push(name.into());
        } else if let Some(name) = text.strip_prefix("pop_macro") {
            match self.pushed_macros.iter().rposition(|pushed| pushed == name) {
                Some(position) => drop(self.pushed_macros.remove(position)),
                None => self.has_unknown = true,
            }
        } else {
            let is_extension = text.starts_with("OPENCLEXTENSION") && text.ends_with(":enable");
            self.has_unknown |= !(is_extension
                || SCOPED.contains(&&*text)
                || HARMLESS.iter().any(|start| text.starts_with(start)));
        }
    }
}

/// The weak functions of HIP's headers and the initialiser of `<iostream>`, which tests show to come out the same.
const KNOWN_DEFINITIONS: &[&str] =
    &["__assert_fail", "__assertfail", "__cxa_deleted_virtual", "__cxa_pure_virtual", "__ioinit"];

/// `definitions` names what the headers emit whether or not it is used.
pub fn means_the_same_as_text(pragmas: &Pragmas, findings: &Findings, definitions: &[String]) -> bool {
    !(pragmas.has_unknown
        || !pragmas.pushed_macros.is_empty()
        || findings.leaves_float_pragma
        || findings.leaves_visibility_pragma
        || findings.uses_clock_or_counter
        // Each compile defines `__DATE__` and the like anew.
        || findings.undefines_built_in_macro
        // The file that is precompiled has another name than the source, and other lines.
        || findings.uses_place_in_input
        // Clang is to warn of a macro or a private field unless the source uses it, and would forget to.
        || findings.awaits_use
        // Such a symbol must stay in the code object, for the host to find.
        || findings.host_uses_device_symbol
        // Lambdas and the like at file scope are numbered as they are met, and the numbers are in symbols' names.
        || findings.has_unnamed_class
        // One, such as that of HIP's `warpSize`, can be made to keep its number.
        || findings.unnamed_system_classes > 1
        // Clang would emit these after all the headers and not in their place, and loses aliases.
        || definitions.iter().any(|name| !KNOWN_DEFINITIONS.contains(&name.as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(texts: &[&str]) -> bool {
        let mut pragmas = Pragmas::default();
        for text in texts {
            pragmas.record("a.h", text);
        }
        means_the_same_as_text(&pragmas, &Findings::default(), &[])
    }

    #[test]
    fn pragmas_must_be_known_and_balanced() {
        assert!(accepts(&["once", "push_macro(\"A\")", "pop_macro( \"A\" ) // done"]));
        assert!(accepts(&["GCC diagnostic push", "clang diagnostic pop"]));
        assert!(!accepts(&["push_macro(\"A\")", "pop_macro(\"B\")"]));
        assert!(!accepts(&["pack(1)"]));
    }
}
