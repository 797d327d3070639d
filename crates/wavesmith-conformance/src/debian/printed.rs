//! What a program prints while one case runs.

/// The lines of a failed case that are kept.
const MOST_LINES: usize = 40;
/// In the first line of `exec`'s report of a kernel.
const REPORT: &str = "error: kernel '";
/// In the last line of that report, if the kernel wrote past an allocation and went on.
const WENT_ON: &str = "note: the program goes on";

/// The first lines, less the reports of writes that `exec` let pass. Those are no failure of the case.
#[derive(Default)]
pub struct Printed {
    lines: Vec<String>,
    /// How many lines came before the latest report.
    before_report: usize,
    has_overrun: bool,
}

impl Printed {
    /// Forgets what came before the case.
    pub fn start_with(&mut self, line: String) {
        self.lines.clear();
        self.push(line);
    }

    pub fn push(&mut self, line: String) {
        if line.contains(REPORT) {
            self.before_report = self.lines.len();
        }
        if line.contains(WENT_ON) {
            self.lines.truncate(self.before_report);
            self.has_overrun = true;
        } else if self.lines.len() < MOST_LINES {
            self.lines.push(line);
        }
    }

    /// Keeps the start of a framework's explanation, however much came before it.
    pub fn push_explanation(&mut self, lines: impl Iterator<Item = String>) {
        self.lines.extend(lines.take(MOST_LINES));
    }

    pub fn shows_failure(&self) -> bool {
        self.lines.iter().any(|line| line.ends_with(": Failure") || line.contains("error: "))
    }

    pub fn has_overrun(&self) -> bool {
        self.has_overrun
    }

    pub fn text(&self) -> String {
        self.lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &str) -> Printed {
        let mut printed = Printed::default();
        text.lines().for_each(|line| printed.push(line.into()));
        printed
    }

    #[test]
    fn a_write_that_was_let_pass_is_counted_and_hides_no_failure() {
        let fault = "error: kernel 'merge' made an out-of-bounds write\n  at merge.hpp:3\n";
        let overrun = format!("{fault}note: the program goes on, as on a GPU\n");
        for (text, has_overrun, shows_failure) in [
            (fault.to_owned(), false, true),
            (overrun.clone(), true, false),
            (format!("{overrun}{fault}"), true, true),
            (format!("test.cpp:7: Failure\n{overrun}"), true, true),
        ] {
            let printed = printed(&text);
            assert_eq!(
                (printed.has_overrun(), printed.shows_failure()),
                (has_overrun, shows_failure),
                "{text}"
            );
        }
    }
}
