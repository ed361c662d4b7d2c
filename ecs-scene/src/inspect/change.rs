//! A change to a world. Making one gives the change that reverses it, and nothing else.

use ecs_core::__private::editor::{self, Remains};
use ecs_core::{ComponentType, Entity, World};
use foldhash::HashSet;
use serde::Serialize;

use super::id::{Id, alive, title};
use super::patch::{Winner, merge};
use super::references::Successors;
use super::refusal::{Refusal, Result};
use super::target::Target;

pub(super) enum Change {
    /// What differs between two texts of a value.
    Value {
        target: Target,
        from: String,
        to: String,
        winner: Winner,
    },
    Add {
        entity: Entity,
        component: ComponentType,
        json: String,
        enabled: bool,
    },
    Remove(Entity, ComponentType),
    Enable(Entity, ComponentType, bool),
    Tag(Entity, String, bool),
    Activate(Entity, bool),
    Reparent {
        entity: Entity,
        parent: Option<Entity>,
        /// The sibling in front of which it goes, if that still is one.
        before: Option<Entity>,
    },
    Destroy(Entity),
    Revive {
        /// The entity that was destroyed, and then all that died with it.
        remains: Vec<Remains>,
        /// These undo what the deaths did to the values that referred to them.
        repairs: Vec<Change>,
    },
}

/// What the page is told.
#[derive(Default, Serialize)]
pub(super) struct Outcome {
    pub select: Option<Id>,
    pub notice: Option<String>,
}

impl Change {
    /// The entities whose referrers [`Changer::make`] must be given.
    pub fn subjects(&self, world: &World, successors: &Successors) -> HashSet<Entity> {
        match self {
            Self::Destroy(entity) => {
                let root = successors.latest(world, *entity);
                world.descendants(root).chain([root]).collect()
            }
            Self::Revive { remains, .. } => remains.iter().map(Remains::entity).collect(),
            _ => HashSet::default(),
        }
    }
}

pub(super) struct Changer<'a> {
    pub world: &'a mut World,
    pub successors: &'a mut Successors,
    pub outcome: Outcome,
}

impl Changer<'_> {
    /// Returns the reverse, unless there is none.
    pub fn make(&mut self, change: Change, referrers: &[Target]) -> Result<Option<Change>> {
        Ok(Some(match change {
            Change::Value {
                target,
                from,
                to,
                winner,
            } => {
                let target = match target {
                    Target::Component(entity, component) => {
                        Target::Component(self.entity(entity)?, component)
                    }
                    resource => resource,
                };
                let (from, to) = (
                    self.successors.update(self.world, &from),
                    self.successors.update(self.world, &to),
                );
                let merged = merge(&from, &to, &target.read(self.world)?, winner);
                target.write(self.world, &merged)?;
                Change::Value {
                    target,
                    from: to,
                    to: from,
                    winner,
                }
            }
            Change::Add {
                entity,
                component,
                json,
                enabled,
            } => {
                let entity = self.entity(entity)?;
                if has(self.world, entity, component) {
                    let owner = title(self.world, entity);
                    return Err(Refusal(format!("{owner} has a {component} already")));
                }
                let json = self.successors.update(self.world, &json);
                editor::add_component_json(self.world, entity, component, &json, enabled)?;
                Change::Remove(entity, component)
            }
            Change::Remove(entity, component) => {
                return self.remove(self.entity(entity)?, component);
            }
            Change::Enable(entity, component, on) => {
                editor::set_enabled(self.world, self.entity(entity)?, component, on);
                Change::Enable(entity, component, !on)
            }
            Change::Tag(entity, tag, on) => {
                let set = if on { World::tag } else { World::untag };
                set(self.world, self.entity(entity)?, tag.clone());
                Change::Tag(entity, tag, !on)
            }
            Change::Activate(entity, on) => {
                self.world.set_active(self.entity(entity)?, on);
                Change::Activate(entity, !on)
            }
            Change::Reparent {
                entity,
                parent,
                before,
            } => self.reparent(self.entity(entity)?, parent, before)?,
            Change::Destroy(entity) => self.destroy(self.entity(entity)?, referrers),
            Change::Revive { remains, repairs } => self.revive(&remains, repairs, referrers)?,
        }))
    }

    fn entity(&self, entity: Entity) -> Result<Entity> {
        alive(self.world, self.successors.latest(self.world, entity))
    }

    fn remove(&mut self, entity: Entity, component: ComponentType) -> Result<Option<Change>> {
        let json = Target::Component(entity, component).read(self.world);
        let enabled = editor::is_enabled(self.world, entity, component);
        if !has(self.world, entity, component) {
            return json.map(|_| None);
        }
        editor::remove_component(self.world, entity, component);
        if json.is_err() {
            self.warn_of_loss([component]);
        }
        Ok(json.ok().map(|json| Change::Add {
            entity,
            component,
            json,
            enabled,
        }))
    }

    fn warn_of_loss(&mut self, components: impl IntoIterator<Item = ComponentType>) {
        let mut names: Vec<&str> = components.into_iter().map(ComponentType::name).collect();
        names.sort_unstable();
        names.dedup();
        if !names.is_empty() {
            let names = names.join(", ");
            self.outcome.notice =
                Some(format!("What has no JSON cannot be brought back: {names}."));
        }
    }

    fn reparent(
        &mut self,
        entity: Entity,
        parent: Option<Entity>,
        before: Option<Entity>,
    ) -> Result<Change> {
        let reverse = Change::Reparent {
            entity,
            parent: self.world.parent(entity),
            before: editor::next_sibling(self.world, entity),
        };
        match parent {
            Some(parent) => self.world.set_parent(entity, self.entity(parent)?)?,
            None => _ = self.world.remove_parent(entity),
        }
        if let Some(before) = before {
            let before = self.successors.latest(self.world, before);
            editor::move_before(self.world, entity, before);
        }
        self.outcome.select = Some(Id(entity));
        Ok(reverse)
    }

    fn destroy(&mut self, entity: Entity, referrers: &[Target]) -> Change {
        let world = &mut *self.world;
        let note = |&target: &Target| {
            let enabled = match target {
                Target::Component(owner, component) => editor::is_enabled(world, owner, component),
                Target::Resource(_) => true,
            };
            Some((target, target.read(world).ok()?, enabled))
        };
        let before: Vec<_> = referrers.iter().filter_map(note).collect();
        let remains = editor::destroy_keeping_remains(world, entity);
        let repair = |(target, to, enabled): (Target, String, bool)| match (
            target.try_read(world).ok()?,
            target,
        ) {
            (Some(from), _) => (from != to).then_some(Change::Value {
                target,
                from,
                to,
                winner: Winner::Game,
            }),
            (None, Target::Component(entity, component)) => {
                (world.is_alive(entity)).then_some(Change::Add {
                    entity,
                    component,
                    json: to,
                    enabled,
                })
            }
            (None, Target::Resource(_)) => None,
        };
        let repairs = before.into_iter().filter_map(repair).collect();
        self.warn_of_loss(remains.iter().flat_map(Remains::lost).copied());
        Change::Revive { remains, repairs }
    }

    fn revive(
        &mut self,
        remains: &[Remains],
        repairs: Vec<Change>,
        referrers: &[Target],
    ) -> Result<Change> {
        if remains.iter().any(|it| self.world.is_alive(it.entity())) {
            return Err(Refusal("the game has been rolled back since".into()));
        }
        let mut names = remains.iter().filter_map(Remains::name);
        if let Some(name) = names.find(|name| self.world.find(name).is_some()) {
            self.outcome.notice = Some(format!(
                "Another entity is named {name:?} now, so this one has no name."
            ));
        }
        let revived = editor::revive(self.world, remains, &|world, entity| {
            self.successors.latest(world, entity)
        })?;
        let old = remains.iter().map(Remains::entity);
        self.successors.record(old, &revived);
        // What the game has removed or replaced since needs no repair, so a refusal is no failure.
        for target in referrers {
            if let Ok(json) = target.read(self.world) {
                let _ = target.write(self.world, &self.successors.update(self.world, &json));
            }
        }
        for repair in repairs {
            let _ = self.make(repair, &[]);
        }
        self.outcome.select = Some(Id(revived[0]));
        Ok(Change::Destroy(revived[0]))
    }
}

fn has(world: &World, entity: Entity, component: ComponentType) -> bool {
    (world.entity(entity)).is_some_and(|it| it.components().contains(&component))
}
