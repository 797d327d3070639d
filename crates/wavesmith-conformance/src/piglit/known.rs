//! The misses whose causes have been worked out. They still count as misses.

struct Known {
    /// Parts of the names of the files.
    files: &'static [&'static str],
    /// Empty for all.
    gpus: &'static [&'static str],
    /// A part of what is seen, so that another fault in the same file is not taken for this one.
    symptom: &'static str,
    cause: &'static str,
}

const KNOWN: &[Known] = &[];

pub fn cause(path: &str, gpu: &str, symptom: &str) -> Option<&'static str> {
    let applies = |known: &&Known| {
        known.files.iter().any(|file| path.contains(file))
            && (known.gpus.is_empty() || known.gpus.contains(&gpu))
            && symptom.contains(known.symptom)
    };
    KNOWN.iter().find(applies).map(|known| known.cause)
}
