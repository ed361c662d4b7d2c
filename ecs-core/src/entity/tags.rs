use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Entity, SparseMap};

#[derive(Clone, Copy)]
struct Membership {
    tag: u32,
    /// Where the entity is among the tag's members.
    position: u32,
}

#[derive(Default)]
struct Tag {
    text: Arc<str>,
    members: SmallVec<[Entity; 2]>,
}

/// String tags, both ways round. They are kept beside the tables, so they never multiply them.
#[derive(Default)]
pub(crate) struct Tags {
    ids: HashMap<Arc<str>, u32>,
    tags: Vec<Tag>,
    free_ids: Vec<u32>,
    /// In the order in which the entity was tagged.
    owned: SparseMap<SmallVec<[Membership; 2]>>,
}

impl Tags {
    fn owned(&self, entity: Entity) -> &[Membership] {
        self.owned.get(entity).map_or(&[], |owned| owned)
    }

    pub(crate) fn of(&self, entity: Entity) -> impl Iterator<Item = &str> {
        let text = |owned: &Membership| &*self.tags[owned.tag as usize].text;
        self.owned(entity).iter().map(text)
    }

    pub(crate) fn nth(&self, entity: Entity, nth: usize) -> Option<Arc<str>> {
        let owned = self.owned(entity).get(nth)?;
        Some(self.tags[owned.tag as usize].text.clone())
    }

    pub(crate) fn members(&self, tag: &str) -> &[Entity] {
        let id = self.ids.get(tag);
        id.map_or(&[], |&id| &self.tags[id as usize].members)
    }

    pub(crate) fn has(&self, entity: Entity, tag: &str) -> bool {
        self.ids
            .get(tag)
            .is_some_and(|&id| self.contains(entity, id))
    }

    /// Searches the shorter list, so neither a popular tag nor a much-tagged entity is slow.
    fn contains(&self, entity: Entity, id: u32) -> bool {
        let (owned, members) = (self.owned(entity), &self.tags[id as usize].members);
        if owned.len() <= members.len() {
            owned.iter().any(|owned| owned.tag == id)
        } else {
            members.contains(&entity)
        }
    }

    /// Returns whether the tag is new to the entity.
    pub(crate) fn add(&mut self, entity: Entity, tag: &str) -> bool {
        let id = match self.ids.get(tag) {
            Some(&id) if self.contains(entity, id) => return false,
            Some(&id) => id,
            None => self.intern(tag),
        };
        let members = &mut self.tags[id as usize].members;
        let position = members.len() as u32;
        members.push(entity);
        self.owned
            .entry(entity)
            .push(Membership { tag: id, position });
        true
    }

    fn intern(&mut self, tag: &str) -> u32 {
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.tags.push(Tag::default());
            self.tags.len() as u32 - 1
        });
        let text = Arc::<str>::from(tag);
        self.ids.insert(text.clone(), id);
        self.tags[id as usize].text = text;
        id
    }

    pub(crate) fn remove(&mut self, entity: Entity, tag: &str) {
        if let Some(&id) = self.ids.get(tag)
            && let Some(owned) = self.owned.get_mut(entity)
            && let Some(nth) = owned.iter().position(|owned| owned.tag == id)
        {
            let membership = owned.remove(nth);
            self.leave(membership);
        }
    }

    #[inline]
    pub(crate) fn forget(&mut self, entity: Entity) {
        if let Some(owned) = self.owned.take(entity) {
            owned.into_iter().for_each(|owned| self.leave(owned));
        }
    }

    fn leave(&mut self, Membership { tag: id, position }: Membership) {
        let tag = &mut self.tags[id as usize];
        tag.members.swap_remove(position as usize);
        if let Some(&moved) = tag.members.get(position as usize) {
            let mut owned = self.owned.entry(moved).iter_mut();
            if let Some(owned) = owned.find(|owned| owned.tag == id) {
                owned.position = position;
            }
        } else if tag.members.is_empty() {
            self.ids.remove(&std::mem::take(tag).text);
            self.free_ids.push(id);
        }
    }
}
