use super::{Entity, SparseMap};
use crate::shareable::{Shareable, Shared};

/// An entity's neighbours. Siblings form a list, so that one leaves its parent in constant time.
#[derive(Clone, Copy, Default, PartialEq)]
struct Links {
    parent: Option<Entity>,
    first_child: Option<Entity>,
    last_child: Option<Entity>,
    previous: Option<Entity>,
    next: Option<Entity>,
    /// Whether it is active itself, and below an entity that is not.
    is_hidden: bool,
}

/// Parents and children. No walk uses the stack.
#[derive(Default)]
pub(crate) struct Hierarchy {
    links: Shareable<SparseMap<Links>>,
    /// How many entities have a parent.
    children: usize,
}

impl Hierarchy {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.children == 0
    }

    #[inline]
    pub(crate) fn parent(&self, entity: Entity) -> Option<Entity> {
        self.links.get(entity)?.parent
    }

    #[inline]
    pub(crate) fn first_child(&self, entity: Entity) -> Option<Entity> {
        self.links.get(entity)?.first_child
    }

    #[inline]
    pub(crate) fn next_sibling(&self, entity: Entity) -> Option<Entity> {
        self.links.get(entity)?.next
    }

    #[inline]
    pub(crate) fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        std::iter::successors(self.first_child(entity), |&child| self.next_sibling(child))
    }

    /// Depth first, each parent before its children.
    #[inline]
    pub(crate) fn descendants(&self, root: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        self.descendants_through(root, |_| true)
    }

    /// The same, less what is below a descendant that fails the test.
    #[inline]
    pub(crate) fn descendants_through<F: Fn(Entity) -> bool>(
        &self,
        root: Entity,
        enters: F,
    ) -> impl Iterator<Item = Entity> + use<'_, F> {
        std::iter::successors(self.first_child(root), move |&last| {
            let mut ancestors = self.upwards(last).take_while(|&above| above != root);
            (self.first_child(last).filter(|_| enters(last)))
                .or_else(|| ancestors.find_map(|above| self.next_sibling(above)))
        })
    }

    /// The descendants and then the root, each after its children.
    pub(crate) fn children_first(&self, root: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        let deepest =
            |entity| std::iter::successors(Some(entity), |&it| self.first_child(it)).last();
        std::iter::successors(deepest(root), move |&last| {
            (last != root).then(|| self.next_sibling(last).map_or(self.parent(last), deepest))?
        })
    }

    #[inline]
    pub(crate) fn is_hidden(&self, entity: Entity) -> bool {
        self.links.get(entity).is_some_and(|links| links.is_hidden)
    }

    pub(crate) fn set_hidden(&mut self, entity: Entity, is_hidden: bool) {
        self.links.entry(entity).is_hidden = is_hidden;
    }

    /// The entity, its parent, and so on.
    #[inline]
    fn upwards(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        std::iter::successors(Some(entity), |&below| self.parent(below))
    }

    /// Whether `entity` is `root` or below it. It cannot be further down than `root` has
    /// descendants, which keeps this quick for a small tree that joins a deep one.
    #[inline]
    pub(crate) fn is_within(&self, entity: Entity, root: Entity) -> bool {
        let mut ancestors = self.descendants(root).zip(self.upwards(entity).skip(1));
        entity == root || ancestors.any(|(_, above)| above == root)
    }

    /// Makes an entity that has no parent the last child of `parent`.
    #[inline]
    pub(crate) fn link(&mut self, child: Entity, parent: Entity) {
        let above = self.links.entry(parent);
        let previous = above.last_child.replace(child);
        match previous {
            Some(previous) => self.links.entry(previous).next = Some(child),
            None => above.first_child = Some(child),
        }
        let own = self.links.entry(child);
        (own.parent, own.previous) = (Some(parent), previous);
        self.children += 1;
    }

    /// Puts a child in front of another of its parent.
    pub(crate) fn move_before(&mut self, child: Entity, sibling: Entity) {
        let Some(parent) = self.unlink(child) else {
            return;
        };
        let previous = self.links.entry(sibling).previous.replace(child);
        match previous {
            Some(previous) => self.links.entry(previous).next = Some(child),
            None => self.links.entry(parent).first_child = Some(child),
        }
        let own = self.links.entry(child);
        (own.parent, own.previous, own.next) = (Some(parent), previous, Some(sibling));
        self.children += 1;
    }

    /// Takes an entity from its parent, and returns that.
    #[inline]
    pub(crate) fn unlink(&mut self, child: Entity) -> Option<Entity> {
        let parent = self.parent(child)?;
        let own = self.links.entry(child);
        let (previous, next) = (own.previous.take(), own.next.take());
        own.parent = None;
        match previous {
            Some(previous) => self.links.entry(previous).next = next,
            None => self.links.entry(parent).first_child = next,
        }
        match next {
            Some(next) => self.links.entry(next).previous = previous,
            None => self.links.entry(parent).last_child = previous,
        }
        self.children -= 1;
        Some(parent)
    }

    #[inline]
    pub(crate) fn is_linked(&self, entity: Entity) -> bool {
        let links = self.links.get(entity);
        links.is_some_and(|links| links.parent.or(links.first_child).is_some())
    }

    /// Leaves the entity without a parent, and its children too.
    pub(crate) fn forget(&mut self, entity: Entity) {
        self.set_hidden(entity, false);
        self.unlink(entity);
        while let Some(child) = self.first_child(entity) {
            self.unlink(child);
        }
    }
}

/// A [`Hierarchy`] at one moment.
pub(crate) struct HierarchyCopy {
    links: Shared<SparseMap<Links>>,
    children: usize,
}

impl HierarchyCopy {
    /// An entity's parent, and whether it is hidden.
    pub(crate) fn place_of(&self, entity: Entity) -> (Option<Entity>, bool) {
        let links = self.links.get(entity.index()).unwrap_or_default();
        (links.parent, links.is_hidden)
    }
}

impl Hierarchy {
    pub(crate) fn share(&mut self) -> HierarchyCopy {
        HierarchyCopy {
            links: self.links.share(),
            children: self.children,
        }
    }

    pub(crate) fn restore(&mut self, copy: &HierarchyCopy) {
        self.links.restore(&copy.links);
        self.children = copy.children;
    }

    /// The slots whose links are not the copy's.
    pub(crate) fn differences(&self, copy: &HierarchyCopy) -> Vec<usize> {
        self.links.differences(&copy.links)
    }

    #[cfg(feature = "net")]
    pub(crate) fn has_changed_for(&mut self, observer: u32) -> bool {
        self.links.has_changed_for(observer)
    }
}
