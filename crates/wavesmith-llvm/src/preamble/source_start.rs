//! Finds the includes that a source starts with, which can be precompiled along with its forced headers.

use crate::{
    files::{BUILT_IN, Files},
    headers::{Token, Tokens},
    invocation::Invocation,
};
use std::collections::HashSet;
use wavesmith_job::{Diagnostic, Place};

/// The name of the file that holds a start.
const FILE_NAME: &str = "<start of the source>";

/// The first directives of a source, as a file of their own. It leaves out comments and blank lines, so that sources
/// with the same includes share it.
#[derive(Clone, Default)]
pub struct SourceStart {
    pub text: String,
    /// How many bytes of the source it stands for.
    pub length: usize,
    /// For each line of `text`, its number in the source.
    lines: Vec<u32>,
}

impl SourceStart {
    /// The starts that are worth precompiling, the longest first. A header of the user's own is the likeliest to be
    /// refused, so the second has none.
    pub fn candidates(source: &[u8], path: &str, invocation: &Invocation, files: &Files<'_>) -> Vec<Self> {
        let lookups_before = files.lookup_count();
        let mut includes = Includes::new(invocation, files);
        let (mut start, mut longest, mut without_own) = (Self::default(), None, None);
        let (mut depth, mut library_headers) = (0, 0);
        for (number, end, line) in leading_directives(source) {
            let Some(Token::Directive(name, rest)) = Tokens::new(line.as_bytes()).next() else { break };
            match (name, rest) {
                (b"include", [b'"' | b'<', ..]) => includes.follow(rest, folder_of(path)),
                (b"if" | b"ifdef" | b"ifndef", _) => depth += 1,
                (b"endif", _) if depth > 0 => depth -= 1,
                (b"elif" | b"else", _) if depth > 0 => {}
                (b"define" | b"undef", _) => {}
                _ => break,
            }
            start.text += line;
            start.lines.extend((number..).take(line.lines().count()));
            start.length = end;
            // The user's own headers are small and often edited. They are taken only to reach a library's.
            if depth == 0 && includes.from_libraries.len() > library_headers {
                library_headers = includes.from_libraries.len();
                longest = Some(start.clone());
                if includes.own.is_empty() {
                    without_own = Some(start.clone());
                }
            }
        }
        files.truncate_lookups(lookups_before);
        let mut candidates: Vec<_> = [longest, without_own].into_iter().flatten().collect();
        candidates.dedup_by_key(|start| start.length);
        candidates
    }

    /// Where to put the file. It lies beside the source only if that can matter, so that other folders can share it.
    pub fn path(&self, source_path: &str) -> String {
        if self.text.contains('"') || self.text.contains("__has_include") {
            let folder = source_path.rfind('/').map_or("", |slash| &source_path[..=slash]);
            format!("{folder}{FILE_NAME}")
        } else {
            format!("{BUILT_IN}/{FILE_NAME}")
        }
    }

    /// Moves the places that are in the start's file back to the source, which diagnostics know by `name`.
    pub fn restore_places(&self, diagnostic: &mut Diagnostic, name: &str) {
        if let Some(Place { file, line, .. }) = &mut diagnostic.place
            && file.ends_with(FILE_NAME)
        {
            *file = name.into();
            *line = line.and_then(|line| self.lines.get(line as usize - 1).copied());
        }
        for note in &mut diagnostic.notes {
            self.restore_places(note, name);
        }
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// The directives before the first token, each with the number of its first line and the offset of its end.
///
/// Clang will not see these lines, so this stops at anything that it might read differently or warn of.
fn leading_directives(source: &[u8]) -> Vec<(u32, usize, &str)> {
    let text = source.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let (mut directives, mut offset, mut number, mut is_in_comment) = (Vec::new(), 0, 1, false);
    while let Some(line) = joined_line(&text[offset..]) {
        let is_directive = !is_in_comment && line.trim_start_matches([' ', '\t']).starts_with('#');
        let has_loose_backslash = line.lines().any(|it| !it.ends_with('\\') && it.trim_end().ends_with('\\'));
        if has_loose_backslash || line.contains("??") || line.contains('\0') {
            break;
        }
        offset += line.len();
        if is_directive {
            let whole = line.replace("\\\n", "");
            if whole.rsplit_once("/*").is_some_and(|(_, comment)| !comment.contains("*/")) {
                break;
            }
            directives.push((number, offset, line));
        } else if line.contains("\\\n") || !has_only_comments(line, &mut is_in_comment) {
            break;
        }
        number += line.lines().count() as u32;
    }
    directives
}

/// The first line with its line break, and the lines that backslashes join to it.
fn joined_line(text: &str) -> Option<&str> {
    let (end, _) = text.match_indices('\n').find(|(at, _)| !text[..*at].ends_with('\\'))?;
    Some(&text[..=end])
}

fn has_only_comments(mut line: &str, is_in_comment: &mut bool) -> bool {
    loop {
        if *is_in_comment {
            let (inside, after) = line.split_once("*/").map_or((line, None), |(it, rest)| (it, Some(rest)));
            // Clang warns of this.
            if inside.contains("/*") {
                return false;
            }
            let Some(after) = after else { return true };
            (line, *is_in_comment) = (after, false);
        }
        line = line.trim_start_matches([' ', '\t', '\n']);
        match line.strip_prefix("/*") {
            Some(inside) => (line, *is_in_comment) = (inside, true),
            None => return line.is_empty() || line.starts_with("//"),
        }
    }
}

/// Follows includes through the user's own headers, roughly. A mistake here costs only time.
struct Includes<'a> {
    files: &'a Files<'a>,
    folders: Vec<&'a str>,
    /// The numbers of the files that were found for a name in quotes.
    own: HashSet<u64>,
    /// All other names.
    from_libraries: HashSet<String>,
}

impl<'a> Includes<'a> {
    fn new(invocation: &'a Invocation, files: &'a Files<'a>) -> Self {
        let folders = invocation.include_folders().collect();
        Self { files, folders, own: HashSet::new(), from_libraries: HashSet::new() }
    }

    fn follow(&mut self, operand: &[u8], beside: &str) {
        let mut pending = vec![(String::from_utf8_lossy(operand).into_owned(), beside.to_owned())];
        while let Some((operand, beside)) = pending.pop() {
            let Some(name) = operand.split(['"', '<', '>']).nth(1) else { continue };
            let found = [&*beside].iter().chain(&self.folders).filter(|_| operand.starts_with('"')).find_map(
                |folder| {
                    let path = format!("{folder}/{name}");
                    Some((self.files.text(&path)?, path))
                },
            );
            let Some(((text, number), path)) = found else {
                self.from_libraries.insert(name.into());
                continue;
            };
            if self.own.insert(number) {
                for token in Tokens::new(&text) {
                    if let Token::Directive(b"include", operand) = token {
                        pending.push((String::from_utf8_lossy(operand).into(), folder_of(&path).into()));
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(text: &str) -> Vec<u32> {
        leading_directives(text.as_bytes()).iter().map(|(number, ..)| *number).collect()
    }

    #[test]
    fn directives_are_found_among_comments_until_the_first_token() {
        assert_eq!(
            numbers("// a\n/* b\n#c */ /**/\n\n #define A \\\n 1\n#if A /* d */\nint a;\n#endif\n"),
            [5, 7]
        );
        assert_eq!(numbers("#a\n#b"), [1]);
    }

    #[test]
    fn whatever_is_odd_ends_them() {
        for odd in
            ["// \\\n", "// \\ \n", "// ??/\n", "/* /* */\n", "/* *\\\n/\n", "#a /*\n*/\n", "/**/ #a\n"]
        {
            assert_eq!(numbers(&format!("#a\n{odd}#b\n")), [1], "{odd}");
        }
    }
}
