//! The misses whose causes have been worked out. They still count as misses.

struct Known {
    /// Parts of the program's name, of the case's, and of what it prints.
    marks: [&'static str; 3],
    cause: &'static str,
}

const KNOWN: &[Known] = &[
    Known {
        marks: ["thrust_copy", "TestCopyIfNonTrivial", "values are not equal"],
        cause: "its assignment operator reads its target, which rocPRIM 5.7 leaves as unset LDS",
    },
    Known {
        marks: ["block_sort", "SortKeyInputSizeNotMultiple", "made an out-of-bounds read"],
        cause: "the test's kernel loads whole blocks, and so goes beyond its allocation's last page",
    },
];

pub fn cause(program: &str, case: &str, output: &str) -> Option<&'static str> {
    let applies = |known: &&Known| {
        [program, case, output].iter().zip(known.marks).all(|(text, mark)| text.contains(mark))
    };
    KNOWN.iter().find(applies).map(|known| known.cause)
}
