//! The two ways in which OpenCL's built-ins with generic pointers are mangled.
//!
//! Clang 22 leaves a generic pointer unmarked. Older Clangs, which built ROCm 6's libraries and the programs that
//! were linked to them, mark it with `U3AS0`. Either kind of program may meet either kind of library.

use super::LibraryIndex;

impl LibraryIndex {
    /// The library's own name for the function `name`, if it has that function.
    pub fn own_name_for<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        if self.has(name) {
            return Some(name);
        }
        let stem = mangled_stem(name).filter(|_| name.contains('P'))?;
        let wanted = without_generic_marks(name);
        self.names_starting_with(stem).find(|own| without_generic_marks(own) == wanted)
    }
}

/// The `_Z6vload2` of `_Z6vload2mPKf`.
fn mangled_stem(name: &str) -> Option<&str> {
    let digits = name.strip_prefix("_Z")?.split(|letter: char| !letter.is_ascii_digit()).next()?;
    name.get(..(2 + digits.len()).checked_add(digits.parse().ok()?)?)
}

/// An atomic's second `memory_order` refers to its first by number. The mark can count as a type, which shifts that
/// number.
fn without_generic_marks(name: &str) -> String {
    name.replace("U3AS0", "").replace("memory_orderS4_", "memory_orderS3_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manglings_have_one_stem_and_one_unmarked_form() {
        assert_eq!(mangled_stem("_Z6vload2mPU3AS0Kf"), Some("_Z6vload2"));
        assert_eq!(without_generic_marks("_Z6vload2mPU3AS0Kf"), "_Z6vload2mPKf");
        assert_eq!(["vload2", "_Z99short", "_ZN1a1bE"].map(mangled_stem), [None; 3]);
    }
}
