//! What follows `--arg`.

use super::{
    element::Element,
    npy::{Array, size_in_bytes},
};
use crate::failure::Failure;
use std::{
    path::{Path, PathBuf},
    str::FromStr,
};
use wavesmith::run::{Argument, ImageOptions, ImageShape, Parameter, ParameterKind, Sampler, TypedArgument};

/// As in NumPy.
const MOST_AXES: usize = 64;

#[derive(Clone, Debug)]
pub enum Spec {
    /// An array whose elements repeat the pattern.
    Buffer {
        element: Element,
        shape: Vec<usize>,
        pattern: Vec<u8>,
    },
    File(PathBuf),
    /// One of those two, with the format of its pixels.
    Image(Box<Spec>, ImageOptions),
    Ready(Value),
}

#[derive(Clone, Debug)]
pub enum Value {
    /// A number, a vector or a structure, with the type of each field.
    Bytes {
        bytes: Vec<u8>,
        fields: Vec<Element>,
    },
    /// A buffer or, for a parameter that takes one or if there are options, an image.
    Array(Array, Option<ImageOptions>),
    Sampler(Sampler),
    Local(u32),
    Null,
}

impl FromStr for Spec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.ends_with(".npy") {
            return Ok(Self::File(text.into()));
        }
        if let Some((array, options)) = text.rsplit_once(':')
            && (array.ends_with(".npy") || array.contains('['))
        {
            return match array.parse()? {
                array @ (Self::Buffer { .. } | Self::File(_)) => {
                    Ok(Self::Image(Box::new(array), options.parse()?))
                }
                _ => Err("write an image's format like x.npy:bgra,unorm_int8".into()),
            };
        }
        let (head, values) = text.split_once('=').map_or((text, None), |(head, values)| (head, Some(values)));
        if let Some((element, count)) = head.strip_suffix(']').and_then(|head| head.split_once('[')) {
            return buffer(element.parse()?, count, values);
        }
        Ok(Self::Ready(match (head, values) {
            ("null", None) => Value::Null,
            ("sampler", words) => Value::Sampler(words.unwrap_or_default().parse()?),
            ("local", Some(size)) => {
                Value::Local(size.parse().map_err(|_| format!("'{size}' is not a number of bytes"))?)
            }
            (_, Some(_)) => {
                let (fields, bytes): (_, Vec<_>) = text.split(':').map(field).collect::<Result<_, _>>()?;
                Value::Bytes { bytes: bytes.concat(), fields }
            }
            (_, None) => {
                return Err(
                    "write it like f32=2.5, f32[]=1,2,3, u32[64], x.npy, local=256, sampler=linear or null"
                        .into(),
                );
            }
        }))
    }
}

/// A value, or one of the fields of a structure.
fn field(text: &str) -> Result<(Element, Vec<u8>), String> {
    let (element, values) =
        text.split_once('=').ok_or_else(|| format!("'{text}' has no type; write it like f32=2.5"))?;
    let element: Element = element.parse()?;
    Ok((element, element.parse_all(values)?))
}

fn buffer(element: Element, lengths: &str, values: Option<&str>) -> Result<Spec, String> {
    let pattern = values.map(|values| element.parse_all(values)).transpose()?.unwrap_or_default();
    let given = pattern.len() / element.size;
    let shape = match lengths {
        "" if given == 0 => {
            return Err("give the buffer a length, as in u32[64], or values, as in u32[]=1,2,3".into());
        }
        "" => vec![given],
        _ => {
            let length =
                |text: &str| text.trim().parse().map_err(|_| format!("'{text}' is not a number of elements"));
            lengths.split(',').map(length).collect::<Result<_, _>>()?
        }
    };
    let count =
        size_in_bytes(&shape, 1).filter(|_| shape.len() <= MOST_AXES).ok_or("no array has that shape")?;
    if given > 1 && given != count {
        return Err(format!(
            "there are {given} values for {count} elements; give one for each, or one for all"
        ));
    }
    Ok(Spec::Buffer { element, shape, pattern })
}

impl Spec {
    pub fn is_buffer(&self) -> bool {
        matches!(self, Self::Buffer { .. } | Self::File(_) | Self::Image(..))
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Image(array, _) => array.file(),
            _ => None,
        }
    }

    pub fn to_value(&self) -> Result<Value, Failure> {
        Ok(match self {
            Self::Ready(value) => value.clone(),
            Self::Image(array, options) => match array.to_value()? {
                Value::Array(array, _) => Value::Array(array, Some(*options)),
                other => other,
            },
            Self::File(path) => {
                let array = wavesmith_job::input::read_path(path)
                    .map_err(|error| error.to_string())
                    .and_then(Array::parse);
                Value::Array(
                    array.map_err(|error| {
                        Failure::input(format!("cannot read {}: {error}", path.display()))
                    })?,
                    None,
                )
            }
            Self::Buffer { element, shape, pattern } => {
                let count: usize = shape.iter().product();
                let zeroed = count
                    .checked_mul(element.size)
                    .and_then(|size| bytemuck::allocation::try_zeroed_vec(size).ok());
                let mut bytes: Vec<u8> = zeroed.ok_or_else(|| {
                    Failure::input(format!("there is not enough memory for {count} elements"))
                })?;
                if !pattern.is_empty() {
                    for chunk in bytes.chunks_exact_mut(pattern.len()) {
                        chunk.copy_from_slice(pattern);
                    }
                }
                Value::Array(Array::new(*element, shape.clone(), bytes), None)
            }
        })
    }
}

impl Value {
    /// If it is an image for `parameter`, its shape, and a warning if that is a guess.
    pub fn image_shape(&self, parameter: &Parameter) -> Result<Option<(ImageShape, Option<String>)>, String> {
        let Self::Array(array, options) = self else { return Ok(None) };
        match (parameter.kind == ParameterKind::Image, options) {
            (false, None) => Ok(None),
            (false, Some(_)) => Err("it is no image, so it takes no format".into()),
            (true, _) if !array.has_real_numbers() => {
                Err("an image holds no booleans or complex numbers".into())
            }
            (true, _) => {
                let type_name = parameter.type_name.as_deref().unwrap_or_default();
                options
                    .unwrap_or_default()
                    .shape_of(type_name, array.element.number_type(), &array.shape)
                    .map(Some)
            }
        }
    }

    pub fn as_argument(&mut self, image: Option<ImageShape>) -> TypedArgument<'_> {
        match self {
            Self::Bytes { bytes, fields } => {
                TypedArgument::bytes(&bytes[..], fields.iter().map(|field| field.number_type()))
            }
            Self::Array(array, _) => match image {
                Some(shape) => Argument::image(shape, &mut array.bytes).into(),
                None => TypedArgument::pointing_to(
                    Argument::buffer(&mut array.bytes),
                    array.element.number_type(),
                ),
            },
            Self::Sampler(sampler) => Argument::sampler(*sampler).into(),
            Self::Local(size) => Argument::local(*size).into(),
            Self::Null => Argument::pointer(0).into(),
        }
    }
}
