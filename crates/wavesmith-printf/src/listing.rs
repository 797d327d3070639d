use crate::Formats;

impl Formats {
    /// The format strings as they were in the source, in no particular order.
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.opencl.values().map(|format| &format.text).chain(self.hip.values()).map(Vec::as_slice)
    }
}
