//! Edits of bytes that are known to be good.

/// An edit is a kind, a target, a place and a byte.
pub fn edit(bytes: &mut Vec<u8>, &[kind, _, low, high, byte]: &[u8; 5]) {
    let at = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() + 1);
    match kind % 8 {
        0 => bytes.insert(at, byte),
        1 => drop(bytes.drain(at..bytes.len().min(at + usize::from(byte)))),
        2 => drop(bytes.splice(
            at..at,
            Vec::from_iter(bytes[at..].iter().copied().take(byte.into())),
        )),
        _ => bytes.get_mut(at).into_iter().for_each(|it| *it = byte),
    }
}
