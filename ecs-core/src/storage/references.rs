//! From an entity to the components whose `on_dead` fields refer to it.
//!
//! Fields are plain values that any code may write, so the index catches up from the write log
//! whenever it is asked.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{AnyComponent, AnyStore, ComponentType, Mut, ReaderId, Ref, STORED, Storage, Tables};
use crate::entity::{Entity, Slots, SparseMap, TargetMethods};

/// What becomes of a reference whose target dies. Of two, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OnDead {
    /// The field lets go of the target.
    Clear,
    /// The component is removed.
    Remove,
    /// The component's owner is destroyed.
    Destroy,
}

/// The `on_dead` fields of a component type.
pub struct References<C: AnyComponent> {
    /// Shows each of them to the visitor.
    pub visit: fn(Ref<'_, C>, &mut FieldVisitor),
    /// Calls [`clear_field`] for each that says `clear`.
    pub clear: fn(Mut<'_, C>, Entity),
}

type Methods<T> = [Option<TargetMethods<T>>; 2];

/// A question about a component's `on_dead` fields.
pub enum FieldVisitor<'a> {
    /// Which entities do they refer to?
    List(&'a mut Vec<Entity>),
    /// What follows from the death of this entity?
    Find(Entity, &'a mut Option<OnDead>),
}

impl FieldVisitor<'_> {
    /// Takes one field into the answer.
    #[inline(always)]
    pub fn field<T>(&mut self, field: &T, [first, second]: Methods<T>, on_dead: OnDead) {
        // No loop, so that the methods are constants and can be inlined.
        self.ask(field, first, on_dead);
        self.ask(field, second, on_dead);
    }

    #[inline(always)]
    fn ask<T>(&mut self, field: &T, methods: Option<TargetMethods<T>>, on_dead: OnDead) {
        if let Some(methods) = methods {
            match self {
                Self::List(list) => (methods.list)(field, list),
                Self::Find(dead, found) if (methods.holds)(field, *dead) => {
                    **found = (**found).max(Some(on_dead));
                }
                Self::Find(..) => {}
            }
        }
    }
}

/// Makes a field let go of a dead entity.
pub fn clear_field<T>(field: &mut T, methods: Methods<T>, dead: Entity) {
    for methods in methods.into_iter().flatten() {
        (methods.clear)(field, dead);
    }
}

/// What was last seen of one component.
#[derive(Default)]
struct Seen {
    owner: Entity,
    targets: SmallVec<[Entity; 1]>,
    /// Whether some of the targets have since been taken out of the index.
    is_stale: bool,
}

/// The references of one component type. It may list a referrer that has let go, never miss one.
pub struct ReferenceIndex {
    pub(crate) component: ComponentType,
    /// Opened when the index is first needed.
    reader: Option<ReaderId>,
    referrers: HashMap<Entity, HashSet<Entity>>,
    seen: SparseMap<Seen>,
    /// Targets that were dead already when a field was given them.
    dangling: Vec<Entity>,
    listed: Vec<Entity>,
}

impl ReferenceIndex {
    pub(super) fn new(component: ComponentType) -> Self {
        Self {
            component,
            reader: None,
            referrers: HashMap::default(),
            seen: SparseMap::default(),
            dangling: Vec::new(),
            listed: Vec::new(),
        }
    }

    /// For an entity that has gone without its death being dealt with.
    pub(crate) fn add_dangling(&mut self, target: Entity) {
        if self.referrers.contains_key(&target) {
            self.dangling.push(target);
        }
    }

    fn catch_up(&mut self, store: &mut dyn AnyStore, tables: &Tables, slots: &Slots) {
        let reader = *self.reader.get_or_insert_with(|| {
            let reader = store.log().open();
            (0..tables.all().len()).for_each(|id| store.log().read(reader).mark_table(id));
            reader
        });
        let written = std::mem::take(store.log().read(reader));
        store.index_references(self, &written, tables, slots);
        *store.log().read(reader) = written;
        store.log().clear(reader);
    }

    /// Reads a value again. Most that were lent still have the same targets.
    #[inline]
    pub(super) fn read<C: AnyComponent>(
        &mut self,
        owner: Entity,
        value: Ref<'_, C>,
        slots: &Slots,
    ) {
        self.listed.clear();
        if let Some(references) = C::REFERENCES {
            (references.visit)(value, &mut FieldVisitor::List(&mut self.listed));
        }
        let is_same = |seen: &Seen| {
            seen.owner == owner && !seen.is_stale && seen.targets[..] == self.listed[..]
        };
        if !self.seen.get(owner).is_some_and(is_same) {
            self.update(owner, slots);
        }
    }

    /// Makes `listed` the targets of `owner`.
    fn update(&mut self, owner: Entity, slots: &Slots) {
        let seen = self.seen.entry(owner);
        for target in seen.targets.drain(..) {
            let referrers = self.referrers.get_mut(&target);
            if referrers.is_some_and(|all| all.remove(&seen.owner) && all.is_empty()) {
                self.referrers.remove(&target);
            }
        }
        (seen.owner, seen.is_stale) = (owner, false);
        seen.targets.extend_from_slice(&self.listed);
        for &target in self.listed.iter().filter(|&&target| target != Entity::NONE) {
            let referrers = self.referrers.entry(target).or_default();
            if referrers.is_empty() && slots.locate(target).is_none() {
                self.dangling.push(target);
            }
            referrers.insert(owner);
        }
    }
}

impl Storage {
    /// What the death of `target` would do to an entity's component, if that refers to it.
    pub(crate) fn on_dead(
        &self,
        owner: Entity,
        component: ComponentType,
        target: Entity,
    ) -> Option<OnDead> {
        let location = self.find(owner, component)?;
        let mut found = None;
        let store = self.stores[component.index()].as_deref().expect(STORED);
        store.visit_references(location, &mut FieldVisitor::Find(target, &mut found));
        found
    }

    /// The owners of the components of one type that refer to `target`, in creation order.
    pub(crate) fn referrers(&mut self, component: ComponentType, target: Entity) -> Vec<Entity> {
        let Some(nth) = (self.references.iter()).position(|index| index.component == component)
        else {
            return Vec::new();
        };
        let store = self.stores[component.index()].as_deref_mut().expect(STORED);
        self.references[nth].catch_up(store, &self.tables, &self.slots);
        let listed = self.references[nth]
            .referrers
            .get(&target)
            .into_iter()
            .flatten();
        let refers = |&&owner: &&Entity| self.on_dead(owner, component, target).is_some();
        let mut found: Vec<Entity> = listed.filter(refers).copied().collect();
        self.slots.sort(&mut found);
        found
    }

    /// Takes the references to dead entities out of the indices, and adds each to `found` as its
    /// owner, the owner's component and the target. The order is the same in every process.
    pub(crate) fn take_references_to(
        &mut self,
        dead: &[Entity],
        found: &mut Vec<(Entity, ComponentType, Entity)>,
    ) {
        for index in &mut self.references {
            let store = self.stores[index.component.index()].as_deref_mut();
            index.catch_up(store.expect(STORED), &self.tables, &self.slots);
            let is_dead = |entity: &Entity| self.slots.locate(*entity).is_none();
            for target in dead
                .iter()
                .copied()
                .chain(index.dangling.drain(..))
                .filter(is_dead)
            {
                for owner in index.referrers.remove(&target).into_iter().flatten() {
                    index.seen.entry(owner).is_stale = true;
                    found.extend((!is_dead(&owner)).then_some((owner, index.component, target)));
                }
            }
        }
        found.sort_unstable_by(|a, b| {
            let by_owner = self.slots.order(a.0).cmp(&self.slots.order(b.0));
            (by_owner.then_with(|| a.1.cmp_by_name(b.1))).then(a.2.cmp(&b.2))
        });
    }

    /// Lets go of `dead` in those fields of an entity's component that say `clear`.
    pub(crate) fn clear_references(
        &mut self,
        owner: Entity,
        component: ComponentType,
        dead: Entity,
    ) {
        let location = self.location(owner, component);
        let store = self.stores[component.index()].as_deref_mut().expect(STORED);
        let index = self
            .references
            .iter()
            .find(|index| index.component == component);
        let reader = index
            .and_then(|index| index.reader)
            .expect("the index found the owner");
        // This write adds no target, and reading a large set again for each death would be slow.
        store
            .log()
            .others(reader)
            .for_each(|marks| marks.mark(location));
        store.clear_references(location, dead);
    }
}
