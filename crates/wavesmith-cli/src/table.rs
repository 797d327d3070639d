//! Aligned columns for people to read.

use std::io::{self, Write};
pub use wavesmith_job::printable;

/// "1 kernel" or "2 kernels".
pub fn counted(count: impl TryInto<u8> + std::fmt::Display + Copy, noun: &str) -> String {
    format!("{count} {noun}{}", if count.try_into().is_ok_and(|count| count == 1) { "" } else { "s" })
}

/// Writes rows under `headings`, leaving out any column that is empty in every row.
pub fn write_table<const N: usize>(
    out: &mut dyn Write,
    indent: usize,
    headings: [&str; N],
    rows: &[[String; N]],
) -> io::Result<()> {
    /// One long cell must not push the rest of its column off the screen.
    const WIDEST: usize = 40;
    let widths: [_; N] = std::array::from_fn(|column| {
        let widest =
            rows.iter().map(|row| printable(&row[column]).chars().count()).max().filter(|width| *width > 0);
        widest.map(|width| width.max(headings[column].len()).min(WIDEST))
    });
    let headings = Some(headings).filter(|headings| !rows.is_empty() && *headings != [""; N]);
    let mut line = String::new();
    for row in headings.into_iter().chain(rows.iter().map(|row| row.each_ref().map(String::as_str))) {
        line.clear();
        for (cell, width) in
            row.iter().zip(widths).filter_map(|(cell, width)| Some((printable(cell), width?)))
        {
            line.push_str(&cell);
            line.extend(std::iter::repeat_n(' ', 2 + width.saturating_sub(cell.chars().count())));
        }
        writeln!(out, "{:indent$}{}", "", line.trim_end())?;
    }
    Ok(())
}
