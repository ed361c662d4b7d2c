use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Entity, SparseMap};
use crate::shareable::{Rows, Shareable};

#[derive(Clone, Copy)]
struct Membership {
    tag: u32,
    /// Where the entity is among the tag's members.
    position: u32,
}

/// Stands for a tag that has been removed, so that the others keep their places.
const GAP: u32 = u32::MAX;

/// One entity's tags, in the order in which it got them.
#[derive(Clone, Default)]
struct EntityTags {
    list: SmallVec<[Membership; 2]>,
    gaps: u32,
    generation: u32,
}

#[derive(Clone, Default)]
struct Tag {
    text: Arc<str>,
    /// Each entity, and where the tag is in that entity's list.
    members: SmallVec<[(Entity, u32); 1]>,
}

/// String tags, both ways round. They are kept beside the tables, so they never multiply them.
#[derive(Clone, Default)]
pub(crate) struct Tags {
    ids: HashMap<Arc<str>, u32>,
    tags: Vec<Tag>,
    free_ids: Vec<u32>,
    by_entity: SparseMap<EntityTags>,
}

impl Tags {
    #[inline]
    fn list(&self, entity: Entity) -> &[Membership] {
        self.by_entity.get(entity).map_or(&[], |tags| &tags.list)
    }

    pub(crate) fn of(&self, entity: Entity) -> impl Iterator<Item = &str> {
        let text = |entry: &Membership| Some(&*self.tags.get(entry.tag as usize)?.text);
        self.list(entity).iter().filter_map(text)
    }

    pub(crate) fn members(&self, tag: &str) -> impl ExactSizeIterator<Item = Entity> + use<'_> {
        let id = self.ids.get(tag);
        let members = id.map_or(&[][..], |&id| &self.tags[id as usize].members);
        members.iter().map(|&(entity, _)| entity)
    }

    pub(crate) fn has(&self, entity: Entity, tag: &str) -> bool {
        let id = self.ids.get(tag);
        id.is_some_and(|&id| self.find(entity, id).is_some())
    }

    /// Searches the shorter list, so neither a popular tag nor a much-tagged entity is slow.
    fn find(&self, entity: Entity, id: u32) -> Option<usize> {
        let (list, members) = (self.list(entity), &self.tags[id as usize].members);
        if list.len() <= members.len() {
            list.iter().position(|entry| entry.tag == id)
        } else {
            Some(members.iter().find(|member| member.0 == entity)?.1 as usize)
        }
    }

    fn add_tag(&mut self, entity: Entity, tag: &str) {
        let id = match self.ids.get(tag) {
            Some(&id) if self.find(entity, id).is_some() => return,
            Some(&id) => id,
            None => self.intern(tag),
        };
        let EntityTags {
            list, generation, ..
        } = self.by_entity.entry(entity);
        *generation = entity.generation();
        let members = &mut self.tags[id as usize].members;
        let position = members.len() as u32;
        members.push((entity, list.len() as u32));
        list.push(Membership { tag: id, position });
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

    fn remove_tag(&mut self, entity: Entity, tag: &str) {
        let Some(nth) = self.ids.get(tag).and_then(|&id| self.find(entity, id)) else {
            return;
        };
        self.leave(self.list(entity)[nth]);
        let EntityTags { list, gaps, .. } = self.by_entity.entry(entity);
        list[nth].tag = GAP;
        *gaps += 1;
        if *gaps as usize * 2 > list.len() {
            list.retain(|entry| entry.tag != GAP);
            *gaps = 0;
            for (nth, entry) in (0..).zip(&*list) {
                self.tags[entry.tag as usize].members[entry.position as usize].1 = nth;
            }
        }
    }

    #[inline]
    pub(crate) fn has_any(&self, entity: Entity) -> bool {
        !self.list(entity).is_empty()
    }

    fn clear_slot(&mut self, slot: usize) {
        let list = std::mem::take(self.by_entity.slot_mut(slot)).list;
        let present = list.into_iter().filter(|entry| entry.tag != GAP);
        present.for_each(|entry| self.leave(entry));
    }

    fn leave(&mut self, Membership { tag: id, position }: Membership) {
        let tag = &mut self.tags[id as usize];
        tag.members.swap_remove(position as usize);
        if let Some(&(moved, nth)) = tag.members.get(position as usize) {
            self.by_entity.entry(moved).list[nth as usize].position = position;
        } else if tag.members.is_empty() {
            self.ids.remove(&std::mem::take(tag).text);
            self.free_ids.push(id);
        }
    }
}

impl Shareable<Tags> {
    /// Does nothing if the entity has the tag.
    pub(crate) fn add(&mut self, entity: Entity, tag: &str) {
        self.for_row(entity.index()).add_tag(entity, tag);
    }

    pub(crate) fn remove(&mut self, entity: Entity, tag: &str) {
        self.for_row(entity.index()).remove_tag(entity, tag);
    }

    pub(crate) fn forget(&mut self, entity: Entity) {
        self.for_row(entity.index()).clear_slot(entity.index());
    }
}

/// The rows do not keep the order of a tag's members, which whoever lists them sorts anyway.
impl Rows for Tags {
    type Row = (Entity, SmallVec<[Arc<str>; 1]>);

    fn row_count(&self) -> usize {
        self.by_entity.row_count()
    }

    fn row(&self, index: usize) -> Self::Row {
        let Some(tags) = self
            .by_entity
            .in_slot(index)
            .filter(|it| !it.list.is_empty())
        else {
            return Self::Row::default();
        };
        let text = |entry: &Membership| Some(self.tags.get(entry.tag as usize)?.text.clone());
        let entity = Entity::new(index as u32, tags.generation);
        (entity, tags.list.iter().filter_map(text).collect())
    }

    fn set_row(&mut self, index: usize, (entity, tags): Self::Row) {
        self.clear_slot(index);
        tags.iter().for_each(|tag| self.add_tag(entity, tag));
    }

    fn truncate(&mut self, len: usize) {
        (len..self.row_count()).for_each(|slot| self.clear_slot(slot));
        self.by_entity.truncate(len);
    }
}
