//! C's printf, with OpenCL's vectors.

mod float;
mod integer;
mod spec;

use crate::arguments::Arguments;
use crate::memory::little_endian;
use spec::Spec;

/// One call's text stops growing here, so that a damaged format cannot use up the host's memory.
const LONGEST_TEXT: usize = 1 << 26;

/// Appends the text of one printf call to `out`.
pub(crate) fn format<'a>(mut format: &[u8], arguments: &mut dyn Arguments<'a>, out: &mut Vec<u8>) {
    while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
        out.extend(&format[..percent]);
        let mut rest = &format[percent + 1..];
        let converted = Spec::parse(&mut rest, arguments)
            .filter(|_| out.len() < LONGEST_TEXT)
            .and_then(|spec| convert(&spec, arguments, out));
        if converted.is_none() {
            out.extend(&format[percent..format.len() - rest.len()]);
        }
        format = rest;
    }
    out.extend(format);
}

/// Writes nothing when it returns `None`.
fn convert<'a>(spec: &Spec, arguments: &mut dyn Arguments<'a>, out: &mut Vec<u8>) -> Option<()> {
    let write_lane = match spec.conversion {
        b'%' => {
            out.push(b'%');
            return Some(());
        }
        b'n' => return arguments.value().map(drop),
        b's' => {
            let text = arguments.string()?;
            spec.pad_text(&text[..text.len().min(spec.precision.unwrap_or(usize::MAX))], out);
            return Some(());
        }
        b'c' => character,
        b'p' => integer::pointer,
        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => integer::write,
        b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => float::write,
        _ => return None,
    };
    let value = arguments.value()?;
    let lane_size = value.len() / spec.lanes.next_power_of_two();
    if lane_size == 0 {
        return None;
    }
    for (index, lane) in value.chunks(lane_size).take(spec.lanes).enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write_lane(spec, lane, out);
    }
    Some(())
}

fn character(spec: &Spec, lane: &[u8], out: &mut Vec<u8>) {
    let code = little_endian(lane) as u32;
    if spec.bits == 64 {
        let wide = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        spec.pad_text(wide.encode_utf8(&mut [0; 4]).as_bytes(), out);
    } else {
        spec.pad_text(&[code as u8], out);
    }
}
