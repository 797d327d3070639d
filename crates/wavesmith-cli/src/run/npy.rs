//! NumPy's `.npy` files.

use super::element::Element;
use npyz::{DType, Endianness, NpyHeader, Order};
use wavesmith_object::magic::NUMPY_ARRAY as MAGIC;

/// Far more than an array of NumPy's 64 dimensions needs, once the padding is gone.
const LONGEST_HEADER: usize = 4096;

const RECORDS: &str = "it holds records; view them as bytes or numbers first";

/// A buffer's contents, little-endian and in C order.
#[derive(Clone, Debug)]
pub struct Array {
    /// A complex number counts as two of these, and a boolean as a byte.
    pub element: Element,
    /// NumPy's name for the type, without the byte order: `f4`, `c8`, `b1`.
    type_code: String,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn new(element: Element, shape: Vec<usize>, bytes: Vec<u8>) -> Self {
        let type_code = format!("{}{}", element.letter(), element.size);
        Self { element, type_code, shape, bytes }
    }

    /// Whether each item is one [`Self::element`], and not a complex number or a boolean.
    pub fn has_real_numbers(&self) -> bool {
        self.type_code.starts_with(self.element.letter())
    }

    pub fn parse(mut file: Vec<u8>) -> Result<Self, String> {
        let (header, data_start) = read_header(&file)?;
        let DType::Plain(item) = header.dtype() else { return Err(RECORDS.into()) };
        let (letter, item_size) = (item.type_char().to_str(), item.size_field() as usize);
        let element =
            element_of(letter, item_size).ok_or_else(|| format!("its type '{item}' is not a number"))?;
        let shape: Vec<_> = header.shape().iter().map(|size| *size as usize).collect();
        file.drain(..data_start);
        if size_in_bytes(&shape, item_size) != Some(file.len()) {
            return Err(format!("its {} bytes of data are not {} of '{item}'", file.len(), as_tuple(&shape)));
        }
        if item.endianness() == Endianness::Big {
            for number in file.chunks_exact_mut(element.size) {
                number.reverse();
            }
        }
        let bytes =
            if header.order() == Order::Fortran { to_c_order(&file, &shape, item_size)? } else { file };
        Ok(Self { element, type_code: format!("{letter}{item_size}"), shape, bytes })
    }

    /// What stands before the bytes in a file. `npyz` spells a shape otherwise than NumPy, which `cmp` would notice.
    pub fn file_header(&self) -> Vec<u8> {
        const BEFORE_HEADER: usize = MAGIC.len() + 4;
        let order = if self.element.size == 1 { '|' } else { '<' };
        let (type_code, shape) = (&self.type_code, as_tuple(&self.shape));
        let header = format!("{{'descr': '{order}{type_code}', 'fortran_order': False, 'shape': {shape}, }}");
        let width = (BEFORE_HEADER + header.len() + 1).next_multiple_of(64) - BEFORE_HEADER - 1;
        let header = format!("{header:width$}\n");
        [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat()
    }
}

/// The header, and where the data starts.
///
/// `npyz` trusts a header's length, and parses any nest of Python's literals, so it is only given a short, flat text.
fn read_header(file: &[u8]) -> Result<(NpyHeader, usize), String> {
    let (start, length) = match file.strip_prefix(MAGIC).ok_or("it is not a .npy file")? {
        [1, _, a, b, ..] => (10, u32::from_le_bytes([*a, *b, 0, 0])),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([*a, *b, *c, *d])),
        _ => return Err("its header is cut short, or of an unknown version".into()),
    };
    let data_start = start + length as usize;
    let text = in_modern_form(&String::from_utf8_lossy(
        file.get(start..data_start).ok_or("its header is cut short")?,
    ));
    if text.contains("'descr':[") {
        return Err(RECORDS.into());
    }
    if text.len() > LONGEST_HEADER || text.matches(['(', '[', '{']).count() > 4 {
        return Err("its header is too long, or has too many brackets, for an array of numbers".into());
    }
    let framed = [MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    match NpyHeader::from_reader(&framed[..]) {
        Ok(header) => Ok((header, data_start)),
        Err(error) => {
            // Further lines draw the text, as it is after our changes.
            let error = error.to_string();
            let reason = error.split("-->").next().unwrap_or_default().trim_end_matches([' ', ':']);
            Err(format!("its header makes no sense: {reason}"))
        }
    }
}

/// A header without its padding, Python 2's `3L`, or the byte orders that only NumPy's own reader takes.
fn in_modern_form(header: &str) -> String {
    const DESCR: &str = "'descr':'";
    let text = header.replace(|letter: char| letter.is_whitespace() || letter == '\0', "");
    let text = text.replace('"', "'").replace("L,", ",").replace("L)", ")");
    match text.split_once(DESCR) {
        Some((before, type_code)) if !type_code.starts_with(['<', '>']) => {
            format!("{before}{DESCR}<{}", type_code.trim_start_matches(['=', '|']))
        }
        _ => text,
    }
}

/// What NumPy's items of this kind and size are made of.
fn element_of(letter: &str, item_size: usize) -> Option<Element> {
    match letter {
        "b" => Element::new("u", item_size),
        "c" => Element::new("f", item_size / 2),
        _ => Element::new(letter, item_size),
    }
}

pub fn size_in_bytes(shape: &[usize], item_size: usize) -> Option<usize> {
    let mut bytes = item_size;
    for size in shape {
        bytes = bytes.checked_mul(*size)?;
    }
    Some(bytes)
}

/// As Python writes it: `(2, 3)` or `(6,)`.
fn as_tuple(shape: &[usize]) -> String {
    let sizes: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
}

fn to_c_order(bytes: &[u8], shape: &[usize], item_size: usize) -> Result<Vec<u8>, String> {
    // The last axis varies fastest in C order, and slowest in Fortran order.
    let fortran_index = |mut c_index: usize| {
        let mut index = 0;
        for size in shape.iter().rev() {
            index = index * size + c_index % size;
            c_index /= size;
        }
        index
    };
    let mut ordered = Vec::new();
    ordered.try_reserve_exact(bytes.len()).map_err(|_| "there is not enough memory to put it in C order")?;
    for index in 0..bytes.len() / item_size {
        ordered.extend_from_slice(&bytes[fortran_index(index) * item_size..][..item_size]);
    }
    Ok(ordered)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(header: &str, data: &[u8]) -> Result<Array, String> {
        Array::parse([MAGIC, &[2, 0], &(header.len() as u32).to_le_bytes(), header.as_bytes(), data].concat())
    }

    fn header(descr: &str, shape: &str) -> String {
        format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}  \n")
    }

    #[test]
    fn every_form_that_numpy_reads_is_read() {
        for descr in ["'<u2'", "'=u2'", "'u2'", "'|u2'", "\"<u2\""] {
            for shape in ["(2,)", "(2L,)", "(1L, 2L)"] {
                assert_eq!(parse(&header(descr, shape), &[1, 2, 3, 4]).unwrap().bytes, [1, 2, 3, 4]);
            }
        }
        assert_eq!(parse(&header("'|b1'", "()"), &[1]).unwrap().bytes, [1]);
        assert_eq!(parse(&header("'<f2'", "(0, 3)"), &[]).unwrap().shape, [0, 3]);
        let complex = parse(&header("'>c8'", "(1,)"), &[1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
        assert_eq!((&*complex.type_code, &*complex.bytes), ("c8", &[4, 3, 2, 1, 8, 7, 6, 5][..]));
    }

    #[test]
    fn a_false_header_is_explained() {
        for (header, reason) in [
            (header("'<f4'", "(3,)"), "its 8 bytes of data are not (3,) of '<f4'"),
            (header("'<f4'", "(4294967296, 4294967296, 2)"), "8 bytes of data"),
            (header("'<f4'", "(-2,)"), "cannot be negative"),
            (header("'<f4'", &"(".repeat(1000)), "too many brackets"),
            (header("'<f4'", &format!("({})", "1,".repeat(40_000))), "too long"),
            (header("'<f4'", "(2,"), "makes no sense"),
            (header("'<U2'", "(1,)"), "not a number"),
            (header("'|O'", "(1,)"), "not a number"),
            (header("[('a', '<f4'), ('b', '<f4')]", "(1,)"), "records"),
            ("{'descr': '<f4'}".into(), "fortran_order"),
        ] {
            let error = parse(&header, &[0; 8]).unwrap_err();
            assert!(error.contains(reason) && !error.contains('\n'), "{error}");
        }
        assert!(Array::parse([MAGIC, &[2, 0], &[0xff; 9]].concat()).unwrap_err().contains("cut short"));
    }
}
