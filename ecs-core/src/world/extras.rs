//! What few entities have: disabled components, and data from a file that no type claims.

use smallvec::SmallVec;

use super::World;
use crate::codec::json::{Raw, UnknownFields};
use crate::{ComponentType, Entity};

/// What is known of one component besides its value.
#[derive(Clone, Default)]
pub(crate) struct Note {
    pub(crate) disabled: bool,
    pub(crate) kept: Option<Box<UnknownFields>>,
}

impl Note {
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        !self.disabled && self.kept.is_none()
    }

    pub(crate) fn as_enabled(&self) -> Self {
        Self {
            disabled: false,
            ..self.clone()
        }
    }
}

pub(crate) struct UnknownComponent {
    pub(crate) name: Box<str>,
    pub(crate) data: Raw,
    /// `None` if it came from a hand-written scene.
    pub(crate) version: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Extras {
    notes: SmallVec<[(ComponentType, Note); 1]>,
    pub(crate) components: Vec<UnknownComponent>,
    pub(crate) keys: Vec<(Box<str>, Raw)>,
    /// The key that an unnamed entity must keep in saves, since unknown data may refer to it.
    pub(crate) pinned_key: Option<Box<str>>,
}

impl Extras {
    pub(crate) fn note(&self, component: ComponentType) -> Option<&Note> {
        let found = self.notes.iter().find(|(other, _)| *other == component);
        found.map(|(_, note)| note)
    }
}

impl World {
    #[inline]
    pub(crate) fn extras(&self, entity: Entity) -> Option<&Extras> {
        self.extras.get(entity)?.as_deref()
    }

    pub(crate) fn extras_mut(&mut self, entity: Entity) -> &mut Extras {
        self.extras.entry(entity).get_or_insert_default()
    }

    pub(crate) fn note(&self, entity: Entity, component: ComponentType) -> Option<&Note> {
        self.extras(entity)?.note(component)
    }

    pub(crate) fn take_note(&mut self, entity: Entity, component: ComponentType) -> Option<Note> {
        let notes = &mut self.extras.get_mut(entity)?.as_mut()?.notes;
        let position = notes.iter().position(|(other, _)| *other == component)?;
        Some(notes.swap_remove(position).1)
    }

    /// For a component that has no note.
    #[inline]
    pub(crate) fn add_note(&mut self, entity: Entity, component: ComponentType, note: Note) {
        if !note.is_blank() {
            self.extras_mut(entity).notes.push((component, note));
        }
    }
}
