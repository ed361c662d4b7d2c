//! Taking what a function writes out of the world, and putting it back.

use std::slice::IterMut;

use foldhash::HashMap;

use super::claim::mistake;
use super::{Claim, Declared, Signature};
use crate::dispatch::AnyEvent;
use crate::json::short_name;
use crate::query::StoreSource;
use crate::storage::{AnyStore, ComponentType, Storage, Tables};
use crate::world::{BoxedResource, CommandBuffer, World, WorldError};

/// The plans of functions that are not scheduled, by the address of their signature. Signatures that
/// the linker has merged are alike, so they can share one. A plan is out while it runs.
pub(crate) type Plans = HashMap<usize, Option<Box<Plan>>>;

/// The parameters of one function in one world, and while it runs, all that it writes.
pub(crate) struct Plan {
    params: Vec<Declared>,
    mistake: Option<String>,
    /// The count of removed resources at which it last had no obstacle.
    ready_at: u64,
    /// Whether it is in order, and has no commands and no two views of a type that it writes.
    is_simple: bool,
    /// Whether it has no indexes and writes no sparse type, so that a run needs no preparing.
    is_in_order: bool,
    /// One for each `&mut T` of each view, in order.
    stores: Vec<WrittenStore>,
    resources: Vec<BorrowedResource>,
    indexes: Vec<fn(&mut Storage)>,
    commands: Option<Box<CommandBuffer>>,
}

/// The `dt` of a run, and its event.
pub(crate) type Input<'a> = (f32, Option<&'a dyn AnyEvent>);

struct WrittenStore {
    component: ComponentType,
    matches: fn(&Tables, usize) -> u64,
    /// Whether another view of the function has the same type, in other tables.
    is_shared: bool,
    /// During a run: the world's store, or `spare` with the columns of the view's tables.
    store: Option<Box<dyn AnyStore>>,
    spare: Option<Box<dyn AnyStore>>,
}

pub(crate) struct BorrowedResource {
    writes: bool,
    pub(crate) slot: usize,
    /// During a run, if the parameter writes it.
    pub(crate) value: Option<BoxedResource>,
}

/// Why a function cannot run.
pub(crate) enum Obstacle<'p> {
    Mistake(&'p str),
    Missing { label: &'p str, path: &'static str },
}

impl Obstacle<'_> {
    #[cold]
    #[track_caller]
    pub(crate) fn raise(self, function: &str) -> ! {
        match self {
            Self::Mistake(mistake) => panic!("in {function}, {mistake}"),
            Self::Missing { label, path } => panic!("in {function}, {label}: {}", missing(path)),
        }
    }
}

pub(crate) fn missing(path: &str) -> WorldError {
    let resource = short_name(path);
    WorldError::MissingResource { resource }
}

impl Plan {
    pub(crate) fn new(signature: Signature, world: &mut World) -> Self {
        let params = signature();
        let (mut stores, mut resources, mut commands) = (Vec::new(), Vec::new(), None);
        let (mut indexes, mut mistake) = (Vec::new(), mistake(&params));
        let borrowers = |component| params.iter().filter(move |it| it.claim.borrows(component));
        for declared in &params {
            match &declared.claim {
                Claim::View(view) => {
                    let written = view.accesses.iter().filter(|access| access.writes);
                    stores.extend(written.map(|access| WrittenStore {
                        component: access.component,
                        matches: view.matches,
                        is_shared: borrowers(access.component).count() > 1,
                        store: None,
                        spare: None,
                    }));
                }
                &Claim::Resource(claim) => {
                    if let Some(state) = world.resources.state(claim.id).filter(|_| claim.writes) {
                        mistake.get_or_insert(format!("{}: {}", declared.label, state.refusal()));
                    }
                    resources.push(BorrowedResource {
                        writes: claim.writes,
                        slot: world.resources.slot(claim.id),
                        value: None,
                    });
                }
                &Claim::Index(_, catch_up) => indexes.push(catch_up),
                Claim::Commands => commands = Some(Box::new(CommandBuffer::new())),
                Claim::World | Claim::Time | Claim::Event(_) | Claim::Nothing => {}
            }
        }
        let is_in_order = indexes.is_empty() && !stores.iter().any(|it| it.component.is_sparse());
        Self {
            is_in_order,
            mistake,
            ready_at: u64::MAX,
            is_simple: is_in_order && commands.is_none() && !stores.iter().any(|it| it.is_shared),
            indexes,
            params,
            stores,
            resources,
            commands,
        }
    }

    /// Whether the function takes `&mut World`, and so needs no plan.
    pub(crate) fn takes_world(&self) -> bool {
        let is_world = |param: &Declared| matches!(param.claim, Claim::World);
        self.mistake.is_none() && self.params.iter().any(is_world)
    }

    /// The channel of the event that the function takes, if any.
    pub(crate) fn channel(&self) -> Option<usize> {
        self.params.iter().find_map(|it| match it.claim {
            Claim::Event(channel) => Some(channel),
            _ => None,
        })
    }

    /// What messages call the first parameter through which it can change the world.
    pub(crate) fn writer(&self) -> Option<&str> {
        Some(&self.params.iter().find(|it| it.claim.writes())?.label)
    }

    /// Panics if there is an obstacle. `function` gives what the message calls it.
    #[inline]
    #[track_caller]
    pub(crate) fn require_ready(&mut self, world: &World, function: impl FnOnce() -> String) {
        if !self.is_ready(world) {
            self.refuse(world, function);
        }
    }

    #[cold]
    #[track_caller]
    #[inline(never)]
    fn refuse(&self, world: &World, function: impl FnOnce() -> String) {
        if let Some(obstacle) = self.obstacle(world) {
            obstacle.raise(&function())
        }
    }

    /// Whether [`run_simple`](Self::run_simple) will do.
    #[inline]
    pub(crate) fn is_simple(&self) -> bool {
        self.is_simple
    }

    /// Whether there is no obstacle.
    #[inline]
    pub(crate) fn is_ready(&mut self, world: &World) -> bool {
        self.ready_at == world.resources.removals || self.check(world)
    }

    #[cold]
    fn check(&mut self, world: &World) -> bool {
        let is_ready = self.obstacle(world).is_none();
        if is_ready {
            self.ready_at = world.resources.removals;
        }
        is_ready
    }

    pub(crate) fn obstacle(&self, world: &World) -> Option<Obstacle<'_>> {
        if let Some(mistake) = &self.mistake {
            return Some(Obstacle::Mistake(mistake));
        }
        self.params
            .iter()
            .find_map(|Declared { label, claim }| match claim {
                Claim::Resource(it) if !it.is_optional && world.resources.get(&it.id).is_none() => {
                    Some(Obstacle::Missing {
                        label,
                        path: it.path,
                    })
                }
                _ => None,
            })
    }

    /// Whether this function and a later one give the same result at once as in turn.
    #[cfg(feature = "rayon")]
    pub(crate) fn can_run_beside(&self, later: &Self) -> bool {
        let is_free = |a: &Declared| {
            !later
                .params
                .iter()
                .any(|b| a.claim.clashes_with(&b.claim) || a.claim.outdates(&b.claim))
        };
        self.commands.is_none() && self.params.iter().all(is_free)
    }

    /// The first step before a run: sorts the sparse sets that it writes, which moves their values.
    #[inline]
    pub(crate) fn sort_sets(&self, world: &mut World) {
        for written in self.stores.iter().filter(|it| it.component.is_sparse()) {
            world.storage.sort_set(written.component);
        }
    }

    /// The second step: brings its indexes up to date, while the world has all its stores.
    #[inline]
    pub(crate) fn catch_up(&self, world: &mut World) {
        #[inline(never)]
        fn each(indexes: &[fn(&mut Storage)], world: &mut World) {
            for catch_up in indexes {
                world.catching(|world| catch_up(&mut world.storage));
            }
        }
        if !self.indexes.is_empty() {
            each(&self.indexes, world);
        }
    }

    /// The third step: takes what the function writes. If others run beside it, they keep the tables that its
    /// views do not match.
    #[inline]
    pub(crate) fn take(&mut self, world: &mut World, is_alone: bool) {
        self.swap(world, is_alone);
        if let Some(commands) = &mut self.commands {
            commands.open(world);
        }
    }

    /// Takes the stores and resources that the function writes, or gives them back.
    pub(crate) fn swap(&mut self, world: &mut World, is_alone: bool) {
        for written in &mut self.stores {
            if (written.is_shared || !is_alone) && !written.component.is_sparse() {
                written.swap_tables(&mut world.storage);
            } else {
                written.swap_store(&mut world.storage);
            }
        }
        self.swap_resources(world);
    }

    #[inline(always)]
    fn swap_resources(&mut self, world: &mut World) {
        for resource in self.resources.iter_mut().filter(|it| it.writes) {
            std::mem::swap(
                &mut resource.value,
                world.resources.slots[resource.slot].write(),
            );
        }
    }

    /// Hands the commands to the world, whose next flush runs them.
    #[inline]
    pub(crate) fn submit(&mut self, world: &mut World) {
        if let Some(commands) = &mut self.commands {
            commands.submit(world);
        }
    }

    /// For after `take`.
    #[inline]
    pub(crate) fn borrow<'w>(
        &'w mut self,
        world: &'w World,
        (dt, event): Input<'w>,
    ) -> ParamSource<'w> {
        ParamSource {
            event,
            shared: Some(world),
            whole: None,
            stores: self.stores.iter_mut(),
            resources: self.resources.iter_mut(),
            commands: self.commands.as_deref_mut(),
            dt,
        }
    }

    /// Runs a function that has no obstacle. Its commands and its panic wait for the next flush.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        world: &mut World,
        input: Input,
        f: impl FnOnce(&mut ParamSource),
    ) {
        if !self.is_in_order {
            self.sort_sets(world);
            self.catch_up(world);
        }
        self.take(world, true);
        world.catching(|world| f(&mut self.borrow(world, input)));
        self.swap(world, true);
        self.submit(world);
    }

    /// Like `run`, without the tests that a simple plan would never pass.
    #[inline(always)]
    pub(crate) fn run_simple(
        &mut self,
        world: &mut World,
        input: Input,
        f: impl FnOnce(&mut ParamSource),
    ) {
        let swap = |plan: &mut Self, world: &mut World| {
            (plan.stores.iter_mut()).for_each(|written| written.swap_store(&mut world.storage));
            plan.swap_resources(world);
        };
        swap(self, world);
        world.catching(|world| f(&mut self.borrow(world, input)));
        swap(self, world);
    }
}

impl WrittenStore {
    /// Takes the whole store, or gives it back.
    #[inline]
    fn swap_store(&mut self, storage: &mut Storage) {
        if let Some(store) = storage.stores.get_mut(self.component.index()) {
            std::mem::swap(store, &mut self.store);
        }
    }

    /// Takes the columns of the view's tables, or gives them back.
    fn swap_tables(&mut self, storage: &mut Storage) {
        let is_out = self.store.is_some();
        let spare = self.store.take().or_else(|| self.spare.take());
        let mut spare = spare.unwrap_or_else(|| self.component.info().new_store());
        let (index, tables) = (self.component.index(), &storage.tables);
        if let Some(Some(store)) = storage.stores.get_mut(index) {
            // Not only the occupied tables: `View::get` reaches inactive entities too.
            for block in 0..tables.occupied().len() {
                let mut bits = tables.with_type(index, block) & (self.matches)(tables, block);
                while bits != 0 {
                    store.swap_table(&mut *spare, block * 64 + bits.trailing_zeros() as usize);
                    bits &= bits - 1;
                }
            }
        }
        *(if is_out {
            &mut self.spare
        } else {
            &mut self.store
        }) = Some(spare);
    }
}

/// What the parameters of one run are fetched from, each in its turn.
pub struct ParamSource<'w> {
    shared: Option<&'w World>,
    pub(crate) whole: Option<&'w mut World>,
    stores: IterMut<'w, WrittenStore>,
    pub(crate) resources: IterMut<'w, BorrowedResource>,
    pub(crate) commands: Option<&'w mut CommandBuffer>,
    pub(crate) dt: f32,
    pub(crate) event: Option<&'w dyn AnyEvent>,
}

impl<'w> ParamSource<'w> {
    #[inline]
    pub(crate) fn whole(world: &'w mut World, dt: f32) -> Self {
        Self {
            shared: None,
            whole: Some(world),
            stores: IterMut::default(),
            resources: IterMut::default(),
            commands: None,
            dt,
            event: None,
        }
    }

    /// The world, without what is written.
    #[inline]
    pub(crate) fn world(&self) -> &'w World {
        self.shared.expect("the world is borrowed alone")
    }
}

impl<'w> StoreSource<'w> for ParamSource<'w> {
    #[inline]
    fn shared(&mut self, index: usize) -> Option<&'w dyn AnyStore> {
        self.world().storage.stores.get(index)?.as_deref()
    }

    #[inline]
    fn unique(&mut self, _index: usize) -> Option<&'w mut dyn AnyStore> {
        self.stores.next()?.store.as_deref_mut()
    }
}
