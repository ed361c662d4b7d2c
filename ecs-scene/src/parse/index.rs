//! Where the parts of a scene lie in its text. A few flat lists, whatever the number of entities.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use ecs_core::reflect::{Problem, Raw};

use super::state::SaveState;

/// A JSON string in the text, quotes included.
#[derive(Clone, Copy)]
pub(crate) struct Text {
    start: u32,
    end: u32,
    /// An index into `Index::unescaped`, or `PLAIN` if the text between the quotes is the value.
    unescaped: u32,
}

impl Text {
    const PLAIN: u32 = u32::MAX;

    pub fn span(self) -> Range<usize> {
        widen(&(self.start..self.end))
    }
}

/// An entity, a prefab, a patch, or a child of one of those.
#[derive(Clone)]
pub(crate) struct EntityNode {
    pub key: Text,
    pub named: bool,
    pub active: bool,
    /// Whether the file says so. If not, a prefab may.
    pub states_named: bool,
    pub states_active: bool,
    /// Whether it is a child that the file gives as `null`.
    pub is_removed: bool,
    /// One more than an index into `Index::bases`.
    pub prefab: Option<NonZeroU32>,
    /// One more than an index into `Index::origins`.
    pub(super) instance_of: Option<NonZeroU32>,
    pub tags: Range<u32>,
    pub(super) components: Range<u32>,
    pub uncommon: Option<Box<Uncommon>>,
}

/// What few entities have.
#[derive(Clone, Default)]
pub(crate) struct Uncommon {
    pub unknown_keys: Vec<(String, Raw)>,
    pub versions: Vec<Version>,
    pub parent: Option<Text>,
    pub sibling_index: Option<u64>,
    pub omit: Vec<Text>,
    pub aliases: Vec<Text>,
    pub is_abstract: Option<bool>,
    pub is_absent: bool,
    /// Indices into `Index::children`.
    pub(super) children: Vec<u32>,
}

impl EntityNode {
    /// One of which the file says nothing but its key.
    pub fn new(key: Text) -> Self {
        Self {
            key,
            named: true,
            active: true,
            states_named: false,
            states_active: false,
            is_removed: false,
            prefab: None,
            instance_of: None,
            tags: 0..0,
            components: 0..0,
            uncommon: None,
        }
    }

    pub fn parent(&self) -> Option<Text> {
        self.uncommon.as_ref()?.parent
    }

    pub fn sibling_index(&self) -> Option<u64> {
        self.uncommon.as_ref()?.sibling_index
    }

    pub fn omit(&self) -> &[Text] {
        self.uncommon
            .as_ref()
            .map_or(&[], |uncommon| &uncommon.omit)
    }

    pub fn aliases(&self) -> &[Text] {
        self.uncommon
            .as_ref()
            .map_or(&[], |uncommon| &uncommon.aliases)
    }

    pub fn is_abstract(&self) -> Option<bool> {
        self.uncommon.as_ref()?.is_abstract
    }

    pub fn is_absent(&self) -> bool {
        self.uncommon.as_ref().is_some_and(|it| it.is_absent)
    }

    pub fn unknown_keys(&self) -> &[(String, Raw)] {
        self.uncommon
            .as_ref()
            .map_or(&[], |uncommon| &uncommon.unknown_keys)
    }

    pub fn versions(&self) -> &[Version] {
        self.uncommon
            .as_ref()
            .map_or(&[], |uncommon| &uncommon.versions)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct ComponentNode {
    /// An index into `Index::component_names`.
    pub(super) name: u32,
    pub(super) key: Range<u32>,
    pub(super) value: Range<u32>,
}

impl ComponentNode {
    pub fn name(&self) -> usize {
        self.name as usize
    }

    pub fn key(&self) -> Range<usize> {
        widen(&self.key)
    }

    pub fn value(&self) -> Range<usize> {
        widen(&self.value)
    }
}

/// An entry of `componentVersions`.
#[derive(Clone)]
pub(crate) struct Version {
    /// An index into `Index::component_names`.
    pub name: usize,
    pub key: Range<usize>,
    /// `None` for a value that a save has kept from a hand-written file.
    pub number: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Index {
    pub name: Option<String>,
    pub format_version: Option<u32>,
    /// Whether a program wrote the file, and not a person.
    pub is_save: bool,
    /// Whether babylonjsmarket wrote it, as a slot.
    pub is_foreign_slot: bool,
    /// Whether an entity lacks a key that each has in a save.
    pub lacks_saved_keys: bool,
    pub state: Arc<SaveState>,
    pub versions: Vec<Version>,
    /// The top-level keys that a save writes back, `name` among them.
    pub metadata: Vec<(String, Raw)>,
    /// If the file is a save slot, its keys beside `sceneData`.
    pub slot: Vec<(String, Raw)>,
    pub entities: Vec<EntityNode>,
    pub includes: Vec<Text>,
    pub prefabs: Vec<EntityNode>,
    pub patches: Vec<EntityNode>,
    /// The members of `resources`. Their names are among the `component_names`.
    pub resources: Vec<ComponentNode>,
    /// Each spelling of a component's name, once.
    pub component_names: Vec<String>,
    /// Mistakes in the structure, which the load reports together with its own.
    pub problems: Vec<Problem>,
    /// The value of `entities`, which a file that includes this one has no use for.
    pub(super) entities_span: Range<usize>,
    /// The keys that may do nothing: `entities` and `resources` in an included file, and `patches` as metadata.
    pub(super) unused: Vec<(&'static str, Range<usize>)>,
    pub(super) has_omit: bool,
    /// Whether any entity has a `parent` key.
    pub has_parents: bool,
    /// What stands in any `children`, at any depth.
    pub(super) children: Vec<EntityNode>,
    /// The value of each `prefab` key.
    pub bases: Vec<Text>,
    /// The value of each `instanceOf` key.
    pub(super) origins: Vec<Text>,
    pub components: Vec<ComponentNode>,
    pub tags: Vec<Text>,
    pub unescaped: Vec<String>,
}

impl Index {
    pub fn components_of(&self, entity: &EntityNode) -> &[ComponentNode] {
        &self.components[widen(&entity.components)]
    }

    pub fn tags_of(&self, entity: &EntityNode) -> &[Text] {
        &self.tags[widen(&entity.tags)]
    }

    pub fn prefab_of(&self, entity: &EntityNode) -> Option<Text> {
        Some(self.bases[entity.prefab?.get() as usize - 1])
    }

    /// The prefab that a save says the entity was made from.
    #[inline]
    pub fn instance_of(&self, entity: &EntityNode) -> Option<Text> {
        Some(self.origins[entity.instance_of?.get() as usize - 1])
    }

    /// Whether it is an export or a part, and so may name entities that it lacks.
    pub fn is_selection(&self) -> bool {
        self.state.is_export || self.state.part.is_some()
    }

    /// Whether a load has more to spell out than the file does.
    pub fn expands(&self) -> bool {
        let has_none = self.includes.is_empty()
            && self.prefabs.is_empty()
            && self.patches.is_empty()
            && self.bases.is_empty()
            && self.children.is_empty();
        !has_none || self.has_omit
    }

    /// A node and all that it writes below itself, parents first.
    pub fn family<'a>(&'a self, root: &'a EntityNode) -> impl Iterator<Item = &'a EntityNode> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(self.children_of(node).rev());
            Some(node)
        })
    }

    pub fn children_of<'a>(
        &'a self,
        entity: &'a EntityNode,
    ) -> impl ExactSizeIterator<Item = &'a EntityNode> + DoubleEndedIterator {
        let children = entity.uncommon.as_ref().map_or(&[][..], |it| &it.children);
        children.iter().map(|&nth| &self.children[nth as usize])
    }

    /// A copy with room for this many entities, and with none yet, nor any prefab.
    pub fn without_entities(&self, entities: usize) -> Self {
        Self {
            name: self.name.clone(),
            versions: self.versions.clone(),
            metadata: self.metadata.clone(),
            slot: self.slot.clone(),
            entities: Vec::with_capacity(entities),
            includes: self.includes.clone(),
            resources: self.resources.clone(),
            component_names: self.component_names.clone(),
            problems: self.problems.clone(),
            components: self.components.clone(),
            tags: self.tags.clone(),
            origins: self.origins.clone(),
            unescaped: self.unescaped.clone(),
            format_version: self.format_version,
            is_save: self.is_save,
            is_foreign_slot: self.is_foreign_slot,
            lacks_saved_keys: self.lacks_saved_keys,
            state: self.state.clone(),
            has_parents: self.has_parents,
            ..Index::default()
        }
    }

    /// Records the string at `span`, whose value is `value`.
    pub(super) fn text(&mut self, value: &str, span: Range<usize>) -> Text {
        // Every escape is longer than what it stands for.
        let unescaped = if value.len() + 2 == span.len() {
            Text::PLAIN
        } else {
            self.unescaped.push(value.to_owned());
            self.unescaped.len() as u32 - 1
        };
        let Range { start, end } = narrow(span);
        Text {
            start,
            end,
            unescaped,
        }
    }

    /// Records a string that the file does not spell out. Messages about it point at `place`.
    pub fn made_up(&mut self, value: String, place: Text) -> Text {
        self.unescaped.push(value);
        let unescaped = self.unescaped.len() as u32 - 1;
        Text { unescaped, ..place }
    }

    pub fn text_of<'a>(&'a self, text: Text, source: &'a str) -> &'a str {
        match text.unescaped {
            Text::PLAIN => &source[text.start as usize + 1..text.end as usize - 1],
            nth => &self.unescaped[nth as usize],
        }
    }
}

/// Offsets and counts fit, since longer texts are refused before they are indexed.
pub fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
