//! Pointers that the program has passed. Null is an error, and any other is trusted, as C has it.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char},
    marker::PhantomData,
};

/// An interface's errors.
pub trait NullPointer {
    /// The one for a pointer that leads to nothing.
    const ERROR: Self;
}

/// Only C can make one that is not null.
#[repr(transparent)]
pub struct Pointer<T, E>(*mut T, PhantomData<E>);

impl<T, E> Clone for Pointer<T, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, E> Copy for Pointer<T, E> {}

impl<T, E: NullPointer> Pointer<T, E> {
    pub const NULL: Self = Self(std::ptr::null_mut(), PhantomData);

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    /// For `void *`, where another argument gives the type.
    pub fn cast<U>(self) -> Pointer<U, E> {
        Pointer(self.0.cast(), PhantomData)
    }

    /// An element of an array.
    pub fn at(self, index: usize) -> Self {
        if self.is_null() { self } else { Self(self.0.wrapping_add(index), PhantomData) }
    }

    /// For a result that is worth no work if there is nowhere to put it.
    pub fn required(self) -> Result<Self, E> {
        if self.is_null() { Err(E::ERROR) } else { Ok(self) }
    }

    pub fn write(self, value: T) -> Result<(), E> {
        // SAFETY: the program says that a `T` is there.
        self.required().map(|to| unsafe { to.0.write_unaligned(value) })
    }

    pub fn write_if_wanted(self, value: T) {
        let _ = self.write(value);
    }
}

impl<T: Copy, E: NullPointer> Pointer<T, E> {
    pub fn read(self) -> Result<T, E> {
        // SAFETY: the program says that a `T` is there.
        self.required().map(|from| unsafe { from.0.read_unaligned() })
    }

    pub fn read_many(self, count: usize) -> Result<Vec<T>, E> {
        (0..count).map(|index| self.at(index).read()).collect()
    }

    pub fn write_many(self, values: &[T]) -> Result<(), E> {
        values.iter().enumerate().try_for_each(|(index, value)| self.at(index).write(*value))
    }

    /// Gives as many of `values` as `count` has room for, and sets that. With no array, it gives their number.
    pub fn write_list(self, count: Pointer<usize, E>, values: &[T]) -> Result<(), E> {
        if self.is_null() {
            return count.write(values.len());
        }
        let given = count.read()?.min(values.len());
        self.write_many(&values[..given])?;
        count.write(given)
    }
}

impl<E: NullPointer> Pointer<u8, E> {
    pub fn read_into(self, bytes: &mut [u8]) -> Result<(), E> {
        // SAFETY: the program says that so many bytes are there.
        self.required().map(|from| unsafe { from.0.copy_to(bytes.as_mut_ptr(), bytes.len()) })
    }

    /// Writes as much of `text` as fits in `size` bytes, with a NUL.
    pub fn write_text(self, size: i32, text: &str) -> Result<(), E> {
        let room = usize::try_from(size).ok().and_then(|size| size.checked_sub(1)).ok_or(E::ERROR)?;
        self.write_many(&[&text.as_bytes()[..text.len().min(room)], &[0]].concat())
    }
}

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<E>(Pointer<c_char, E>);

impl<E: NullPointer> Text<E> {
    pub fn read(&self) -> Result<&CStr, E> {
        let start = self.0.required()?;
        // SAFETY: the program says that a string is there.
        Ok(unsafe { CStr::from_ptr(start.0) })
    }

    pub fn to_string_lossy(self) -> Result<String, E> {
        Ok(self.read()?.to_string_lossy().into_owned())
    }
}
