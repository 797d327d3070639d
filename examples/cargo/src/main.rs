//! Carries a code object, and writes it out. A real program would hand it to `hipModuleLoadData`.

use std::io::{self, Write};

static SCALE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/scale.hsaco"));

fn main() -> io::Result<()> {
    io::stdout().write_all(SCALE)
}
