//! The misses on AMD's OpenCL whose causes have been worked out.

/// A part of the name of the program and its case, a part of what is printed, and the cause.
const KNOWN: &[(&str, &str, &str)] = &[];

pub fn cause(name: &str, output: &str) -> Option<&'static str> {
    KNOWN.iter().find(|(part, symptom, _)| name.contains(part) && output.contains(symptom)).map(|it| it.2)
}
