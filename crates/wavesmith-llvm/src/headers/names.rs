//! The names that a source takes from the full headers, as against those that it declares itself.

use super::tokens::Token;
use crate::files::only_full_hip_headers_have;
use std::collections::HashSet;

/// What `<<<` calls. A source that declares either of them can launch with the light headers.
const LAUNCH_FUNCTIONS: [&[u8]; 2] = [b"__hipPushCallConfiguration", b"hipConfigureCall"];

#[derive(Default)]
pub struct Names {
    of_hip: HashSet<Vec<u8>>,
    of_host: HashSet<Vec<u8>>,
    has_launch: bool,
    /// A member may be used before it is declared, so the two are compared only at the end.
    own: HashSet<Vec<u8>>,
    /// Between `enum` and the end of its list.
    is_in_enum: bool,
}

impl Names {
    pub fn declare(&mut self, name: &[u8]) {
        self.own.insert(name.into());
    }

    pub fn see(&mut self, previous: Token<'_>, token: Token<'_>, next: Option<Token<'_>>) {
        match token {
            // `operator<<<T>` is a template's specialisation.
            Token::Launch => self.has_launch |= previous != Token::Word(b"operator"),
            Token::Word(b"enum") => self.is_in_enum = true,
            Token::Punctuation(b'}' | b';' | b')') => self.is_in_enum = false,
            Token::Word(name) => {
                let is_hips = only_full_hip_headers_have(name) || LAUNCH_FUNCTIONS.contains(&name);
                if !is_hips && !is_host_function(name) && !is_in_host_namespace(name) {
                    return;
                }
                let is_listed = self.is_in_enum && matches!(previous, Token::Punctuation(b'{' | b','));
                if is_listed || is_declaration(previous, next) {
                    self.declare(name);
                } else if matches!(previous, Token::Punctuation(b'.' | b'>')) {
                    // It is a member.
                } else if is_hips {
                    self.of_hip.insert(name.into());
                } else if (is_host_function(name) && next == Some(Token::Punctuation(b'(')))
                    || (is_in_host_namespace(name) && previous == Token::Punctuation(b':'))
                {
                    self.of_host.insert(name.into());
                }
            }
            _ => {}
        }
    }

    pub fn needs_hip(&self) -> bool {
        let can_launch = LAUNCH_FUNCTIONS.iter().any(|name| self.own.contains(*name));
        (self.has_launch && !can_launch) || !self.of_hip.is_subset(&self.own)
    }

    pub fn needs_host(&self) -> bool {
        !self.of_host.is_subset(&self.own)
    }
}

/// Whether the name between these is being declared, as in `int name(`, `auto name =` or `typedef int name;`.
fn is_declaration(previous: Token<'_>, next: Option<Token<'_>>) -> bool {
    match (previous, next) {
        (Token::Word(b"return" | b"else" | b"do" | b"throw" | b"const" | b"new" | b"sizeof"), _) => false,
        (Token::Word(_), Some(Token::Punctuation(sign))) => b"(;{=,)[".contains(&sign),
        (Token::Punctuation(b'*' | b'&' | b'}'), Some(Token::Punctuation(b';'))) => true,
        (Token::Punctuation(b'*'), Some(Token::Punctuation(b'('))) => true,
        _ => false,
    }
}

/// The usual things that host code takes from `<chrono>` and the like, whose light forms lack them.
fn is_in_host_namespace(name: &[u8]) -> bool {
    matches!(
        name,
        b"high_resolution_clock" | b"random_device" | b"steady_clock" | b"system_clock" | b"this_thread"
    )
}

/// The same for `<cstdlib>`, `<cstdio>` and `<time.h>`.
#[rustfmt::skip]
fn is_host_function(name: &[u8]) -> bool {
    matches!(
        name,
        b"aligned_alloc" | b"atof" | b"atoi" | b"atol" | b"atoll" | b"clock_gettime" | b"drand48" | b"exit"
            | b"fclose" | b"fflush" | b"fgets" | b"fopen" | b"fputs" | b"fread" | b"fscanf" | b"fwrite"
            | b"getenv" | b"perror" | b"posix_memalign" | b"qsort" | b"realloc" | b"scanf" | b"snprintf"
            | b"sprintf" | b"sscanf" | b"strtod" | b"strtof" | b"strtol" | b"strtoul" | b"time"
    )
}
