//! Walking two components of three.

use super::{ENTITIES, Lap, Race, passes_over};
use crate::contenders::{Bevy, Contender, Hecs, Ours, Plain, Shipyard, Sky};

const VISITS: usize = 10_000_000;

#[derive(Clone, Copy)]
pub(super) struct Population {
    pub(super) entities: usize,
    pub(super) tables: usize,
}

impl Population {
    pub(super) fn lap<C: Contender>(self, walk: fn(&mut C)) -> impl Fn() -> Lap {
        move || {
            let mut world = C::default();
            for nth in 0..self.entities {
                let id = world.spawn(nth);
                world.mark(id, nth % self.tables);
            }
            let time = passes_over(&mut world, VISITS / self.entities, walk);
            Lap {
                time,
                units: VISITS,
                check: world.digest(),
            }
        }
    }

    fn races(self, name: &str) -> [Race; 3] {
        let race = |style, ours| {
            Race::new(
                format!("iterate {name}, {style}"),
                1.0,
                self.lap::<Ours>(ours),
            )
            .within_noise()
        };
        [
            race("for", Ours::advance_with_for)
                .against("hecs", self.lap(Hecs::advance_with_for))
                .against("hecs, prepared", self.lap(Hecs::advance_prepared))
                .against("bevy_ecs", self.lap(Bevy::advance_with_for))
                .against("shipyard", self.lap(Shipyard::advance_with_for))
                .beside("Vec", self.lap(Plain::advance_with_for)),
            race("for_each", Ours::advance_with_for_each)
                .against("hecs", self.lap(Hecs::advance_with_for_each))
                .against("sky_ecs", self.lap(Sky::advance_with_for_each))
                .against("bevy_ecs", self.lap(Bevy::advance_with_for_each))
                .against("shipyard", self.lap(Shipyard::advance_with_for_each))
                .beside("Vec", self.lap(Plain::advance_with_for_each)),
            race("chunks", Ours::advance_by_slices)
                .against("bevy_ecs", self.lap(Bevy::advance_by_slices))
                .beside("Vec", self.lap(Plain::advance_with_for)),
        ]
    }
}

pub(super) fn races() -> Vec<Race> {
    let populations = [
        ("100,000", ENTITIES, 1),
        ("1,000,000", 1_000_000, 1),
        ("1,000 tables", ENTITIES, 1000),
    ];
    populations
        .into_iter()
        .flat_map(|(name, entities, tables)| Population { entities, tables }.races(name))
        .collect()
}
