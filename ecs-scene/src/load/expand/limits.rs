//! How large a prefab or a scene may expand.

use ecs_core::reflect::Problem;

use crate::diagnostic::chain;
use crate::parse::EntityNode;
use crate::prefab::{MAX_BYTES, MAX_ENTITIES, Size, Template};

/// The limit that a size is past, in words.
#[inline]
pub(super) fn excess(size: Size) -> Option<String> {
    if size.entities > MAX_ENTITIES {
        Some(format!("{MAX_ENTITIES} entities"))
    } else {
        // A name is kept by the expanded scene, by the loaded one, and by the world.
        (size.bytes.saturating_add(size.name_bytes.saturating_mul(3)) > MAX_BYTES)
            .then(|| format!("{MAX_BYTES} bytes"))
    }
}

pub(super) fn too_large(
    node: &EntityNode,
    what: &str,
    excess: &str,
    template: &Template,
) -> Problem {
    let mut message = format!("{what} expands past the limit of {excess}");
    let names = template.heaviest_chain();
    if !names.is_empty() {
        message += &format!(
            ", through {}",
            chain(names.len(), |nth| names[nth].to_owned())
        );
    }
    Problem::error(node.key.span(), message)
}
