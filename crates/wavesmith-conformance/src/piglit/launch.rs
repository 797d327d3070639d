use super::program::Case;
pub fn load(_: &wavesmith::Compiler, _: &[u8]) -> Result<(), String> {
    Err(String::new())
}
pub fn run(_: &mut (), _: &Case) -> Result<(), String> {
    Err(String::new())
}
