//! The two frameworks that the programs are written with.

/// How a program lists, selects and reports its cases.
#[derive(Clone, Copy)]
pub enum Framework {
    GoogleTest,
    Thrust,
}

/// What a line says of the case that was running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    /// The program has left it out itself, or expects it to fail.
    Skipped,
    Failed,
}

impl Framework {
    pub fn list_option(self) -> &'static str {
        match self {
            Self::GoogleTest => "--gtest_list_tests",
            Self::Thrust => "--list",
        }
    }

    /// The names, in the order in which they run.
    pub fn cases(self, listing: &str) -> Vec<String> {
        let (mut group, mut cases) = ("", Vec::new());
        for line in listing.lines() {
            let name = line.split_whitespace().next().unwrap_or_default();
            match self {
                Self::Thrust if !name.is_empty() => cases.push(line.into()),
                Self::GoogleTest if line.starts_with("  ") && !group.is_empty() => {
                    cases.push(format!("{group}{name}"))
                }
                _ => group = if name.ends_with('.') { name } else { "" },
            }
        }
        cases.retain(|name| !name.contains("DISABLED_"));
        cases
    }

    pub fn select(self, cases: &[String]) -> Vec<String> {
        match self {
            Self::GoogleTest => vec![format!("--gtest_filter={}", cases.join(":"))],
            Self::Thrust => ["--verbose".into()].into_iter().chain(cases.iter().cloned()).collect(),
        }
    }

    /// Whether it says why a case has failed only after the last case.
    pub fn explains_at_the_end(self) -> bool {
        matches!(self, Self::Thrust)
    }

    /// `None` unless the line ends this case.
    pub fn ending(self, line: &str, case: &str) -> Option<Ending> {
        let marks = match self {
            Self::GoogleTest => ["[       OK ]", "[  SKIPPED ]", "[  FAILED  ]", "[  FAILED  ]"],
            Self::Thrust => ["[PASS]", "[KNOWN FAILURE]", "[FAILURE]", "[ERROR]"],
        };
        let endings = [Ending::Passed, Ending::Skipped, Ending::Failed, Ending::Failed];
        marks.into_iter().zip(endings).find_map(|(mark, ending)| {
            let mut words = line.split_once(mark)?.1.split([' ', ',']);
            words.any(|word| word == case).then_some(ending)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_gives_whole_names() {
        let listing = "Running main()\nScan/0.  # TypeParam = int\n  Small\n  DISABLED_Huge\nSort.\n  Keys/1  # GetParam() = 2\n";
        assert_eq!(Framework::GoogleTest.cases(listing), ["Scan/0.Small", "Sort.Keys/1"]);
    }

    #[test]
    fn only_its_own_line_ends_a_case() {
        let ending = |line| Framework::GoogleTest.ending(line, "Sort.Keys/1");
        assert_eq!(ending("[       OK ] Sort.Keys/1 (3 ms)"), Some(Ending::Passed));
        assert_eq!(ending("[  FAILED  ] Sort.Keys/1, where GetParam() = 2"), Some(Ending::Failed));
        assert_eq!(ending("[       OK ] Sort.Keys/10 (3 ms)"), None);
        assert_eq!(ending("[ RUN      ] Sort.Keys/1"), None);
    }
}
