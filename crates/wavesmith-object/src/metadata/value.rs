use std::borrow::Cow;

pub(super) type Entries<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

/// A node of the metadata. Text is borrowed from the file where it can be.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    /// No value.
    Nil,
    /// A truth value.
    Bool(bool),
    /// An integer from 0 up.
    Unsigned(u64),
    /// An integer below 0.
    Negative(i64),
    /// A floating-point number.
    Float(f64),
    /// Text, which need not be UTF-8. Every scalar of version 2's YAML is text.
    Text(Cow<'a, [u8]>),
    /// A sequence.
    List(Vec<Value<'a>>),
    /// Keys and values, in the file's order.
    Map(Vec<(Cow<'a, str>, Value<'a>)>),
}

impl<'a> Value<'a> {
    /// A map's value for this key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    /// A map's entries.
    pub fn as_map(&self) -> Option<&[(Cow<'a, str>, Self)]> {
        if let Self::Map(entries) = self { Some(entries) } else { None }
    }

    /// A list's items.
    pub fn as_list(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The bytes of text.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Text that is UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    /// An integer from 0 up.
    pub fn as_u64(&self) -> Option<u64> {
        if let Self::Unsigned(number) = self { Some(*number) } else { None }
    }

    /// A copy that no longer borrows from the file.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Nil => Value::Nil,
            Self::Bool(truth) => Value::Bool(truth),
            Self::Unsigned(number) => Value::Unsigned(number),
            Self::Negative(number) => Value::Negative(number),
            Self::Float(number) => Value::Float(number),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::List(items) => Value::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Map(entries) => Value::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| (key.into_owned().into(), value.into_owned()))
                    .collect(),
            ),
        }
    }
}
