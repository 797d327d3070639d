use std::fmt;

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What is wrong with an input, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    /// What holds the field, innermost first.
    holders: Vec<String>,
    field: String,
    offset: u64,
    problem: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(field: impl fmt::Display, offset: u64, problem: impl fmt::Display) -> Self {
        let (field, problem) = (field.to_string(), problem.to_string());
        Self(Box::new(Details { holders: Vec::new(), field, offset, problem }))
    }

    /// Names the record or container that the field belongs to.
    #[cold]
    #[must_use]
    pub fn within(mut self, holder: impl fmt::Display) -> Self {
        self.0.holders.push(holder.to_string());
        self
    }

    /// The field at fault.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    /// Where the field is: in the input or, inside a compressed bundle, in the decompressed data.
    pub fn offset(&self) -> u64 {
        self.0.offset
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { holders, field, offset, problem } = &*self.0;
        holders.iter().rev().try_for_each(|holder| write!(f, "{holder}: "))?;
        write!(f, "{field} at offset {offset:#x}: {problem}")
    }
}

impl std::error::Error for Error {}
