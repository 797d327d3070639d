//! Lets Clang's flags stand among our own, by wrapping each in a hidden option before clap sees it.

use std::ffi::OsString;
use wavesmith_job::options::takes_a_value;

/// The hidden option that holds one word of Clang's flags.
pub const WRAPPER: &str = "clang-flag";
/// The hidden option that holds `-x LANGUAGE` as `POSITION:LANGUAGE`, counting the inputs before it.
pub const LANGUAGE: &str = "language-from";

/// Clang's flags that start with two dashes. Any other such word is left for clap to correct.
const LONG_PREFIXES: &[&str] = &[
    "--cuda-",
    "--define-macro",
    "--gpu-",
    "--hip-",
    "--include",
    "--no-offload",
    "--offload-",
    "--rocm-",
    "--save-temps",
    "--std=",
    "--sysroot",
    "--target=",
    "--undefine-macro",
];

pub fn wrap(words: Vec<OsString>, cli: &clap::Command) -> Vec<OsString> {
    let subcommand = words.get(1).and_then(|name| cli.find_subcommand(name));
    let Some(subcommand) = subcommand
        .filter(|command| command.get_arguments().any(|argument| argument.get_long() == Some(WRAPPER)))
    else {
        return words;
    };
    let own = |word: &str| {
        let long = word.strip_prefix("--").and_then(|rest| rest.split('=').next());
        let short = word.strip_prefix('-').and_then(|letter| letter.parse().ok());
        subcommand.get_arguments().find(|argument| {
            (long.is_some() && argument.get_long() == long)
                || (short.is_some() && argument.get_short() == short)
        })
    };
    let mut words = words.into_iter();
    let mut wrapped: Vec<OsString> = words.by_ref().take(2).collect();
    let mut inputs = 0;
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let is_clangs =
            !text.starts_with("--") || LONG_PREFIXES.iter().any(|prefix| text.starts_with(prefix));
        if text == "--" {
            wrapped.extend([word].into_iter().chain(words.by_ref()));
        } else if !text.starts_with('-') || text == "-" {
            inputs += 1;
            wrapped.push(word);
        } else if let Some(argument) = own(&text) {
            wrapped.push(word);
            wrapped.extend(
                (argument.get_action().takes_values() && !text.contains('=')).then(|| words.next()).flatten(),
            );
        } else if !is_clangs || text == "-h" || text.starts_with("-o") {
            wrapped.push(word);
        } else if let Some(joined) = text.strip_prefix("-x") {
            let language = if joined.is_empty() { words.next().unwrap_or_default() } else { joined.into() };
            wrapped.push(format!("--{LANGUAGE}={inputs}:{}", language.display()).into());
        } else {
            let value = takes_a_value(&text).then(|| words.next()).flatten();
            wrapped.extend(
                [word].into_iter().chain(value).map(|word| format!("--{WRAPPER}={}", word.display()).into()),
            );
        }
    }
    wrapped
}
