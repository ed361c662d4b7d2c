//! The bytes of a binary file: a header with a checksum, and compressed blocks. See `docs/binary-format.md`.

use ecs_core::reflect::Problem;
use ecs_core::scene_support::Block;
use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};
use twox_hash::XxHash3_64;

use super::file::too_large;

use crate::diagnostic::{SceneError, SceneErrorKind};

/// No text starts so, and a transfer that changes line ends changes it.
const SIGNATURE: [u8; 8] = *b"\x89ECS\r\n\x1a\n";
const VERSION: u32 = 1;

/// The signature, the version, the file's length and the checksum of the rest.
const HEADER: usize = 8 + 4 + 8 + 8;

/// The most bytes that are compressed together. They stay in the cache while they are reordered.
const CHUNK: usize = 65_280;
const WIDEST: usize = 255;

/// LZ4 cannot do better.
const BEST_RATIO: u64 = 255;

/// Whether the bytes are a binary file, perhaps a damaged one.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let wrong = bytes
        .iter()
        .zip(SIGNATURE)
        .filter(|&(&found, due)| found != due)
        .count();
    bytes.starts_with(&SIGNATURE[..4])
        || !bytes.is_empty() && wrong <= usize::from(bytes.len() >= SIGNATURE.len())
}

/// The file of a JSON text and the blocks that go with it.
pub(crate) fn pack(json: &str, blocks: &[Block]) -> Vec<u8> {
    let blocks = blocks.iter().map(|it| {
        (
            if it.width > WIDEST {
                1
            } else {
                it.width.max(1)
            },
            &it.bytes[..],
        )
    });
    let blocks = Vec::from_iter([(1, json.as_bytes())].into_iter().chain(blocks));
    let mut file =
        Vec::with_capacity(HEADER + blocks.iter().map(|it| 64 + it.1.len()).sum::<usize>());
    file.extend(SIGNATURE.into_iter().chain(VERSION.to_le_bytes()));
    file.resize(HEADER, 0);
    let numbers = [blocks.len()]
        .into_iter()
        .chain(blocks.iter().flat_map(|it| [it.0, it.1.len()]));
    file.extend(numbers.flat_map(|it| (it as u32).to_le_bytes()));

    let (mut planes, mut packed) = (vec![0; CHUNK], vec![0; get_maximum_output_size(CHUNK)]);
    for (width, bytes) in blocks {
        for mut chunk in bytes.chunks(CHUNK - CHUNK % width) {
            if width > 1 {
                split_planes(chunk, width, &mut planes[..chunk.len()]);
                chunk = &planes[..chunk.len()];
            }
            let length = compress_into(chunk, &mut packed)
                .ok()
                .filter(|&it| it < chunk.len());
            let stored = length.map_or(chunk, |it| &packed[..it]);
            file.extend((stored.len() as u32).to_le_bytes());
            file.extend_from_slice(stored);
        }
    }
    let (length, checksum) = (file.len() as u64, XxHash3_64::oneshot(&file[HEADER..]));
    file[HEADER - 16..HEADER]
        .copy_from_slice([length, checksum].map(u64::to_le_bytes).as_flattened());
    file
}

/// The checksum of a file and its blocks, of which the first is JSON. They take at most `limit` bytes.
pub(super) fn unpack(
    file: &str,
    bytes: &[u8],
    limit: u64,
) -> Result<(u64, Vec<Block>), SceneError> {
    let (checksum, mut rest) = check_header(file, bytes)?;
    let wrong_sizes = || damaged(file, "its blocks do not have the sizes that it states");
    let count = number(&mut rest).ok_or_else(wrong_sizes)?;
    let mut table = rest
        .split_off(..count.saturating_mul(8))
        .ok_or_else(wrong_sizes)?;
    let sizes = Vec::from_iter(std::iter::from_fn(|| {
        Some((number(&mut table)?, number(&mut table)?))
    }));
    let total: u64 = sizes.iter().map(|it| it.1 as u64).sum();
    if total > limit {
        return Err(too_large(file, limit));
    }
    let is_possible = total <= BEST_RATIO * rest.len() as u64
        && sizes.iter().all(|it| (1..=WIDEST).contains(&it.0));
    let mut planes = vec![0; CHUNK];
    let blocks = sizes
        .into_iter()
        .map(|it| read_block(it, &mut rest, &mut planes));
    let blocks: Option<Vec<_>> = is_possible.then(|| blocks.collect()).flatten();
    Ok((
        checksum,
        blocks
            .filter(|it| !it.is_empty() && rest.is_empty())
            .ok_or_else(wrong_sizes)?,
    ))
}

/// The checksum, and what it covers.
fn check_header<'a>(file: &str, bytes: &'a [u8]) -> Result<(u64, &'a [u8]), SceneError> {
    let Some((header, rest)) = bytes.split_first_chunk::<HEADER>() else {
        return Err(damaged(file, "it is cut short within its header"));
    };
    let field = |range: std::ops::Range<usize>| {
        header[range]
            .iter()
            .rfold(0, |sum, &byte| sum << 8 | u64::from(byte))
    };
    let (version, length, checksum, found) = (
        field(8..12),
        field(12..20),
        field(20..28),
        bytes.len() as u64,
    );
    let cause = if header[..8] != SIGNATURE {
        "its signature has been changed, as by a program that took it for text".to_owned()
    } else if version > VERSION.into() {
        let message = format!(
            "the file has binary format version {version}, but this program reads only up to version {VERSION}"
        );
        let help =
            "open it with a newer version of the program; if there is none, the file is damaged";
        return Err(SceneError::unplaced(
            SceneErrorKind::Newer,
            file,
            Problem::error(0..0, message).with_help(help.to_owned()),
        ));
    } else if version == 0 {
        "it states the version 0".to_owned()
    } else if found < length {
        format!("it is cut short: it has {found} of the {length} bytes that it states")
    } else if found > length {
        format!("it has {found} bytes, and states {length}")
    } else if XxHash3_64::oneshot(rest) != checksum {
        "its checksum does not match its contents".to_owned()
    } else {
        return Ok((checksum, rest));
    };
    Err(damaged(file, &cause))
}

fn number(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize)
}

fn read_block((width, size): (usize, usize), rest: &mut &[u8], planes: &mut [u8]) -> Option<Block> {
    let mut bytes = vec![0; size.is_multiple_of(width).then_some(size)?];
    for chunk in bytes.chunks_mut(CHUNK - CHUNK % width) {
        let length = number(rest)?;
        let mut stored = rest.split_off(..length)?;
        if length != chunk.len() {
            let planes = &mut planes[..chunk.len()];
            decompress_into(stored, planes)
                .ok()
                .filter(|&it| it == chunk.len())?;
            stored = planes;
        }
        join_planes(stored, width, chunk);
    }
    Some(Block { width, bytes })
}

/// Lists the first byte of each item, then the second of each, and so on. Like bytes so come together.
fn split_planes(items: &[u8], width: usize, planes: &mut [u8]) {
    for (nth, plane) in planes.chunks_exact_mut(items.len() / width).enumerate() {
        plane
            .iter_mut()
            .zip(items.chunks_exact(width))
            .for_each(|(byte, item)| *byte = item[nth]);
    }
}

fn join_planes(planes: &[u8], width: usize, items: &mut [u8]) {
    if width == 1 {
        return items.copy_from_slice(planes);
    }
    for (nth, plane) in planes.chunks_exact(items.len() / width).enumerate() {
        plane
            .iter()
            .zip(items.chunks_exact_mut(width))
            .for_each(|(byte, item)| item[nth] = *byte);
    }
}

pub(crate) fn damaged(file: &str, cause: &str) -> SceneError {
    let problem = Problem::error(0..0, format!("the binary file is damaged: {cause}"));
    SceneError::unplaced(SceneErrorKind::Invalid, file, problem)
}
