//! Follows `#if` far enough to skip the branches that are off, such as a test's launch under `#ifdef TEST`.

use super::{
    expression::{Facts, evaluate},
    tokens::{Token, Tokens},
};
use std::collections::HashMap;

/// True, false or unknown.
type Truth = Option<bool>;

/// Whether a macro in the compiler's style is defined is unknown, unless it is in one of these.
const ONE: &str =
    "__AMDGCN__ __AMDGPU__ __AMD__ __HIPCC__ __HIP_DEVICE_COMPILE__ __HIP__ __clang__ __linux__";
const DEFINED: &str = "__GNUC__ __HIP_PLATFORM_AMD__ __cplusplus __has_include";
const UNDEFINED: &str = "_MSC_VER _WIN32 _WIN64 __APPLE__ __CUDACC_RTC__ __CUDACC__ __CUDA_ARCH__ __CUDA__ __HIPCC_RTC__ \
                         __HIP_PLATFORM_NVCC__ __HIP_PLATFORM_NVIDIA__ __NVCC__ __OPENCL_C_VERSION__ __OPENCL_VERSION__";

/// One open `#if`.
struct Level {
    /// Whether the present branch is taken.
    is_taken: Truth,
    /// Whether it or an earlier one is.
    any_is_taken: Truth,
}

#[derive(Clone)]
enum Macro {
    Undefined,
    /// It has no body here if that is unknown, or takes arguments.
    Defined(Option<Vec<u8>>),
    Unknown,
}

pub struct Conditions<'a> {
    /// Those that a flag or a directive has named.
    macros: HashMap<Vec<u8>, Macro>,
    levels: Vec<Level>,
    has_header: &'a dyn Fn(&str) -> bool,
}

impl<'a> Conditions<'a> {
    /// `has_header` answers for `__has_include(<name>)`.
    pub fn new(has_header: &'a dyn Fn(&str) -> bool) -> Self {
        Self { macros: HashMap::new(), levels: Vec::new(), has_header }
    }

    /// Whether the text at this point may be compiled.
    pub fn may_be_on(&self) -> bool {
        self.levels.iter().all(|level| level.is_taken != Some(false))
    }

    fn set_macro(&mut self, name: &[u8], meaning: Macro) {
        if self.may_be_on() {
            let is_certain = self.levels.iter().all(|level| level.is_taken == Some(true));
            self.macros.insert(name.into(), if is_certain { meaning } else { Macro::Unknown });
        }
    }

    pub fn follow(&mut self, directive: &[u8], rest: &[u8]) {
        let name = match Tokens::new(rest).next() {
            Some(Token::Word(name)) => name,
            _ => b"",
        };
        let condition = match directive {
            b"define" => {
                let body = rest.strip_prefix(name).filter(|body| !body.starts_with(b"("));
                return self.set_macro(name, Macro::Defined(body.map(Vec::from)));
            }
            b"undef" => return self.set_macro(name, Macro::Undefined),
            b"endif" => {
                self.levels.pop();
                return;
            }
            b"if" | b"elif" => evaluate(rest, self).map(|value| value != 0),
            b"ifdef" | b"elifdef" => self.is_defined(name),
            b"ifndef" | b"elifndef" => not(self.is_defined(name)),
            b"else" => Some(true),
            _ => return,
        };
        if directive.starts_with(b"if") {
            self.levels.push(Level { is_taken: condition, any_is_taken: condition });
        } else if let Some(level) = self.levels.last_mut() {
            level.is_taken = and(not(level.any_is_taken), condition);
            level.any_is_taken = not(and(not(level.any_is_taken), not(condition)));
        }
    }

    fn meaning(&self, name: &[u8]) -> Macro {
        let is_in = |list: &str| list.split(' ').any(|known| known.as_bytes() == name);
        let mut parts = name.rsplit(|byte| *byte == b'_').filter(|part| !part.is_empty());
        let is_guard = matches!(parts.next(), Some(b"H" | b"HPP" | b"CUH"));
        // The reader defines the macro of the GPU that the job is for.
        let is_other_gpu = name.starts_with(b"__gfx");
        if let Some(known) = self.macros.get(name) {
            known.clone()
        } else if is_in(ONE) {
            Macro::Defined(Some(b"1".into()))
        } else if is_in(DEFINED) {
            Macro::Defined(None)
        } else if is_in(UNDEFINED) || is_guard || is_other_gpu {
            Macro::Undefined
        } else if name.starts_with(b"_") || name.starts_with(b"HIP_") {
            Macro::Unknown
        } else {
            Macro::Undefined
        }
    }
}

impl Facts for Conditions<'_> {
    fn is_defined(&self, name: &[u8]) -> Truth {
        match self.meaning(name) {
            Macro::Undefined => Some(false),
            Macro::Defined(_) => Some(true),
            Macro::Unknown => None,
        }
    }

    fn body(&self, name: &[u8]) -> Option<Vec<u8>> {
        match self.meaning(name) {
            Macro::Undefined => Some(b"0".into()),
            Macro::Defined(body) => body,
            Macro::Unknown => None,
        }
    }

    fn has_header(&self, name: &str) -> bool {
        (self.has_header)(name)
    }
}

fn not(truth: Truth) -> Truth {
    truth.map(|truth| !truth)
}

fn and(one: Truth, other: Truth) -> Truth {
    if one == Some(false) || other == Some(false) { Some(false) } else { one.and(other) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_known_only_where_its_macros_are() {
        let mut conditions = Conditions::new(&|name| name == "a/b.h");
        for definition in ["SET 1", "LEVEL (SET + 2)", "SUM 1 + 1", "CALL(x) 0", "LOOP LOOP + LOOP + LOOP"] {
            conditions.follow(b"define", definition.as_bytes());
        }
        for (text, value) in [
            ("0", Some(0)),
            ("defined SET && !defined(UNSET)", Some(1)),
            ("UNSET || (defined(__CUDACC__) && __x > 1)", Some(0)),
            ("!__HIP_DEVICE_COMPILE__ // why", Some(0)),
            ("__has_include(<a/b.h>) + __has_include(<c>)", Some(1)),
            ("__has_builtin(f(x)) && 0", Some(0)),
            ("1 || 0 && 0", Some(1)),
            ("LEVEL * 0x10 - 010 - 1'000UL / 100 % 7 << 1", Some(74)),
            ("LEVEL >= 4 || LEVEL <= 2 || LEVEL != 3 || UNSET == 1 || -1 > ~0", Some(0)),
            ("6 & 3 | 8 ^ 1", Some(11)),
            ("0 ? 1 : SET ? 2 : 3", Some(2)),
            ("defined(__gfx90a__) || defined(_MY_H_)", Some(0)),
            ("SUM * 2", None),
            ("CALL(1)", None),
            ("LOOP", None),
            ("1 / 0", None),
            ("1 +", None),
            ("1 2", None),
            ("HIP_VERSION >= 1", None),
        ] {
            assert_eq!(evaluate(text.as_bytes(), &conditions), value, "{text}");
        }
    }

    #[test]
    fn a_branch_is_off_if_its_condition_fails_or_an_earlier_one_holds() {
        let mut conditions = Conditions::new(&|_| false);
        for (directive, rest, may_be_on) in [
            ("ifdef", "__unknown", true),
            ("define", "PERHAPS", true),
            ("elif", "1", true),
            ("else", "", false),
            ("define", "NEVER", false),
            ("endif", "", true),
            ("ifndef", "PERHAPS", true),
            ("else", "", true),
            ("ifdef", "NEVER", false),
        ] {
            conditions.follow(directive.as_bytes(), rest.as_bytes());
            assert_eq!(conditions.may_be_on(), may_be_on, "#{directive} {rest}");
        }
    }
}
