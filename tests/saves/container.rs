//! The container of a binary file, by `docs/binary-format.md`. It shares no code with the library.

/// The width and the bytes of each.
pub type Blocks = Vec<(usize, Vec<u8>)>;

fn chunk_size(width: usize) -> usize {
    65_280 / width * width
}

pub fn unpack(file: &[u8]) -> Blocks {
    let number = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    let mut at = 32 + 8 * number(28);
    let blocks = (0..number(28)).map(|nth| {
        let (width, mut block) = (number(32 + 8 * nth), vec![0; number(36 + 8 * nth)]);
        for chunk in block.chunks_mut(chunk_size(width)) {
            let mut planes = file[at + 4..][..number(at)].to_vec();
            at += 4 + planes.len();
            if planes.len() != chunk.len() {
                planes = lz4_flex::block::decompress(&planes, chunk.len()).unwrap();
            }
            let items = chunk.len() / width;
            (0..chunk.len()).for_each(|nth| chunk[nth] = planes[nth % width * items + nth / width]);
        }
        (width, block)
    });
    blocks.collect()
}

/// It compresses nothing.
pub fn pack(blocks: &Blocks) -> Vec<u8> {
    let mut file = [&b"\x89ECS\r\n\x1a\n\x01\0\0\0"[..], &[0; 16]].concat();
    let numbers = [blocks.len()]
        .into_iter()
        .chain(blocks.iter().flat_map(|it| [1, it.1.len()]));
    file.extend(numbers.flat_map(|it| (it as u32).to_le_bytes()));
    for chunk in blocks.iter().flat_map(|it| it.1.chunks(chunk_size(1))) {
        file.extend((chunk.len() as u32).to_le_bytes().iter().chain(chunk));
    }
    sealed(file)
}

/// With the right length and checksum.
pub fn sealed(mut file: Vec<u8>) -> Vec<u8> {
    let fields = [
        file.len() as u64,
        twox_hash::XxHash3_64::oneshot(&file[28..]),
    ];
    file[12..28].copy_from_slice(fields.map(u64::to_le_bytes).as_flattened());
    file
}
