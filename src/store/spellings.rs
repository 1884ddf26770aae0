//! The format of `song_summary.spellings`: a varint for each spelling's id, and one for its count.

fn push(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Bytes that stand in every packed list that holds the spelling, and seldom in another.
pub(super) fn code(spelling_id: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    push(&mut bytes, spelling_id);
    bytes
}

pub fn pack(counts: &[(u32, u32)]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(counts.len() * 4);
    for &(id, count) in counts {
        push(&mut bytes, id);
        push(&mut bytes, count);
    }
    bytes
}

pub fn unpack(bytes: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    let mut bytes = bytes.iter();
    let mut number = move || {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = bytes.next()?;
            number |= u32::from(byte & 0x7f).wrapping_shl(shift);
            if byte & 0x80 == 0 {
                return Some(number);
            }
            shift += 7;
        }
    };
    std::iter::from_fn(move || Some((number()?, number()?)))
}
