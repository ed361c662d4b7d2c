//! The hierarchy that a scene describes, through `children` and `parent`.

use std::hash::Hash;

use ecs_core::Entity;
use ecs_core::reflect::Problem;
use ecs_core::scene_support::reparent;
use foldhash::{HashMap, HashSet};

use super::stage::Stage;
use crate::diagnostic::{chain, clipped, quoted};
use crate::prefab::Expanded;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Parent<'s> {
    None,
    /// The number of an entity of the scene.
    Own(usize),
    /// A name for the world to answer.
    Outside(&'s str),
}

/// The parent of each entity of a scene. It is empty if none has one.
pub(crate) struct Parents<'s> {
    scene: &'s Expanded,
    of: Vec<Parent<'s>>,
}

impl<'s> Parents<'s> {
    pub fn new(scene: &'s Expanded) -> Self {
        let index = scene.index();
        let nodes = if index.has_parents || scene.has_children() {
            &index.entities[..]
        } else {
            &[]
        };
        let keys = nodes.iter().enumerate().filter(|_| index.has_parents);
        let numbers: HashMap<&str, usize> = keys
            .map(|(nth, node)| (scene.text_of(node.key), nth))
            .collect();
        let of = nodes.iter().enumerate().map(|(nth, node)| {
            match node.parent().map(|it| scene.text_of(it)) {
                None => scene.holder_of(nth).map_or(Parent::None, Parent::Own),
                // As in a reference, the empty name is a name in a save alone.
                Some("") if !index.is_save || !numbers.contains_key("") => Parent::None,
                Some(name) => numbers
                    .get(name)
                    .or_else(|| numbers.get(&*scene.former_keys.present(name)?))
                    .map_or(Parent::Outside(name), |&nth| Parent::Own(nth)),
            }
        });
        Self {
            scene,
            of: of.collect(),
        }
    }

    fn of(&self, nth: usize) -> Parent<'s> {
        self.of.get(nth).copied().unwrap_or(Parent::None)
    }

    pub fn own(&self, nth: usize) -> Option<usize> {
        match self.of(nth) {
            Parent::Own(parent) => Some(parent),
            _ => None,
        }
    }

    /// The entities that an edit adds below one that the game has destroyed, and that therefore stay
    /// unmade. `is_alive` is `None` for an entity that the edit adds.
    pub fn orphans(&self, is_alive: impl Fn(usize) -> Option<bool>) -> HashSet<usize> {
        let added = (0..self.of.len()).filter(|&nth| is_alive(nth).is_none());
        let mut orphans = HashSet::default();
        for nth in top_down(added, |nth| self.own(nth), |_| {}) {
            let is_gone = |parent| is_alive(parent) == Some(false) || orphans.contains(&parent);
            if is_alive(nth).is_none() && self.own(nth).is_some_and(is_gone) {
                orphans.insert(nth);
            }
        }
        orphans
    }

    /// The entities that had another parent `before` an edit. `matches` has their numbers then.
    pub fn changed(&self, before: &Parents, matches: &[Option<usize>]) -> Vec<usize> {
        let has_changed = |&nth: &usize| {
            matches[nth].is_some_and(|old| match self.of(nth) {
                Parent::Own(parent) => matches[parent].map(Parent::Own) != Some(before.of(old)),
                other => other != before.of(old),
            })
        };
        (0..matches.len()).filter(has_changed).collect()
    }

    /// Reports each cycle among the scene's own entities, and returns whether there was one.
    pub fn refuse_cycles(&self, problems: &mut Vec<Problem>) -> bool {
        let known = problems.len();
        // A cycle has to point forward somewhere.
        let starts = (0..self.of.len()).filter(|&nth| self.own(nth) >= Some(nth));
        top_down(
            starts,
            |nth| self.own(nth),
            |cycle| {
                let nodes = &self.scene.index().entities;
                let first = cycle
                    .iter()
                    .position(|&nth| nodes[nth].parent().is_some())
                    .unwrap_or(0);
                let name = |nth: usize| {
                    self.scene
                        .key(cycle[(first + nth) % cycle.len()])
                        .to_owned()
                };
                problems.push(self.cycle(cycle[first], &chain(cycle.len() + 1, name)));
            },
        );
        problems.len() > known
    }

    fn error(&self, nth: usize, message: String) -> Problem {
        let node = &self.scene.index().entities[nth];
        let problem = Problem::error(node.parent().unwrap_or(node.key).span(), message);
        problem.with_path(format!("{}.parent", clipped(self.scene.key(nth))))
    }

    fn cycle(&self, nth: usize, names: &str) -> Problem {
        self.error(
            nth,
            format!("the parents form a cycle, so the entity would be its own descendant: {names}"),
        )
    }

    /// The entity that is to be the nth one's parent.
    fn resolve(&self, nth: usize, stage: &mut Stage) -> Option<Entity> {
        match self.of(nth) {
            Parent::None => None,
            Parent::Own(parent) => Some(stage.entities[parent]),
            Parent::Outside(name) => (stage.import.resolve(name))
                .map_err(|meant| {
                    let problem = self.error(nth, format!("no entity is named {}", quoted(name)));
                    stage.problems.push(problem.with_suggestion(meant));
                })
                .ok(),
        }
    }

    /// All the entities, siblings in the order that they are to have. It is empty if none has a parent.
    pub fn in_order(&self) -> Vec<usize> {
        let (mut all, nodes) = (
            Vec::from_iter(0..self.of.len()),
            &self.scene.index().entities,
        );
        all.sort_by_key(|&nth| nodes[nth].sibling_index().unwrap_or(u64::MAX));
        all
    }

    /// Each parent that can be found, with its children in order.
    pub fn families(&self, stage: &Stage) -> Vec<(Entity, Vec<usize>)> {
        let mut families = HashMap::<Parent, Vec<usize>>::default();
        self.in_order()
            .into_iter()
            .for_each(|nth| families.entry(self.of(nth)).or_default().push(nth));
        let found = families
            .into_iter()
            .filter_map(|(parent, children)| match parent {
                Parent::None => None,
                Parent::Own(parent) => Some((stage.entities[parent], children)),
                Parent::Outside(name) => Some((stage.import.resolve(name).ok()?, children)),
            });
        found.collect()
    }

    /// Makes all the entities of the scene new ones, in their hierarchy.
    pub fn stage_all(&self, stage: &mut Stage) {
        stage.add_all();
        self.refuse_cycles(&mut stage.problems);
        self.link(stage, |_| true);
    }

    /// Gives the entities that are `new` their parents, in the order that siblings are to have.
    pub fn link(&self, stage: &mut Stage, is_new: impl Fn(usize) -> bool) {
        for nth in self.in_order().into_iter().filter(|&nth| is_new(nth)) {
            if let Some(parent) = self.resolve(nth, stage) {
                stage.import.link(stage.entities[nth], parent);
            }
        }
    }

    /// Moves the live entities whose parent an edit has `changed`, after [`link`](Self::link).
    pub fn relink(&self, stage: &mut Stage, changed: &[usize]) {
        if changed.is_empty() {
            return;
        }
        let moves: HashMap<Entity, (usize, Option<Entity>)> = changed
            .iter()
            .map(|&nth| (stage.entities[nth], (nth, self.resolve(nth, stage))))
            .collect();
        let world = stage.import.world();
        let linked: HashMap<Entity, Entity> = stage.import.links().collect();
        let parent_of = |entity| match moves.get(&entity) {
            Some(&(_, parent)) => parent,
            None => linked
                .get(&entity)
                .copied()
                .or_else(|| world.parent(entity)),
        };
        // The game may have attached things too, so a sound file can still close a cycle.
        let starts = changed.iter().map(|&nth| stage.entities[nth]);
        let order = top_down(starts, parent_of, |cycle| {
            let name = |nth: usize| {
                let entity = cycle[nth % cycle.len()];
                world
                    .name(entity)
                    .map_or_else(|| entity.to_string(), str::to_owned)
            };
            let moved = cycle.iter().find_map(|entity| moves.get(entity));
            stage
                .problems
                .extend(moved.map(|&(nth, _)| self.cycle(nth, &chain(cycle.len() + 1, name))));
        });
        // From the top down, no move passes through a cycle.
        for entity in order {
            if let Some(&(_, parent)) = moves.get(&entity) {
                stage
                    .import
                    .before_hooks(move |world| reparent(world, entity, parent));
            }
        }
    }
}

/// Lists `starts` and their ancestors, each after its parent, and shows `on_cycle` each cycle.
fn top_down<T: Copy + Eq + Hash>(
    starts: impl Iterator<Item = T>,
    parent_of: impl Fn(T) -> Option<T>,
    mut on_cycle: impl FnMut(&[T]),
) -> Vec<T> {
    let (mut order, mut places) = (Vec::new(), HashMap::default());
    for start in starts {
        let (first, mut next) = (order.len(), Some(start));
        while let Some(item) = next {
            if let Some(&place) = places.get(&item) {
                if place >= first {
                    on_cycle(&order[place..]);
                }
                break;
            }
            places.insert(item, order.len());
            order.push(item);
            next = parent_of(item);
        }
        order[first..].reverse();
    }
    order
}
