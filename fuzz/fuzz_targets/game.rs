//! A short game with every kind of message.

#[path = "../../tests/net/support.rs"]
mod support;

use ecs_scene::prelude::*;
pub use support::*;

pub const TICKS: usize = 4;

pub fn play(line: &mut Line, tick: usize) {
    match tick {
        0 => {
            line.server.replicate_tags(["foe"]);
            let [hero, orc, axe, spy] = ["Hero", "Orc", "Axe", "Spy"].map(|it| line.marked(it));
            line.server.set_visible(line.id, spy, false);
            let world = &mut line.world;
            let bag = BagComponent {
                items: vec![Item::Coins(3), Item::Key { mark: 'x' }],
                labels: [("a".into(), true)].into(),
                slots: [1, 2],
            };
            let tree = TreeComponent {
                tree: Value::from("leaf"),
                owner: Some(orc),
                plan: String::new(),
            };
            world
                .entity_mut(hero)
                .unwrap()
                .add(bag)
                .add(tree)
                .add(NoteComponent::default());
            world
                .entity_mut(orc)
                .unwrap()
                .add(AimComponent {
                    at: Some(hero),
                    power: 1,
                })
                .add(PairComponent::default());
            world.set_parent(axe, orc).unwrap();
            world.tag(orc, "foe");
            world.spawn((
                MoodComponent::Angry(1),
                FlagComponent,
                LocalComponent::default(),
            ));
            world.insert_resource(ScoreResource {
                points: 1,
                best: Some(hero),
            });
        }
        2 => {
            let (heir, world) = (line.marked("Heir"), &mut line.world);
            let [hero, orc, axe] = ["Hero", "Orc", "Axe"].map(|it| world.find(it).unwrap());
            world.set_parent(axe, hero).unwrap();
            world.set_parent(heir, hero).unwrap();
            world.emit(Exploded {
                entity: orc,
                text: String::new(),
            });
            world.remove_entity(orc);
            world.entity_mut(axe).unwrap().add(SpotComponent::default());
            world.remove::<NoteComponent>(hero);
            // Enough of one type to be packed.
            world.spawn_batch((0..9_u8).map(|nth| {
                (
                    SpotComponent {
                        x: nth.into(),
                        y: 1.0,
                    },
                    PairComponent {
                        a: 900 + u64::from(nth),
                        b: -1,
                    },
                )
            }));
            world.remove_resource::<ScoreResource>();
        }
        _ => {
            let (hero, world) = (line.world.find("Hero").unwrap(), &mut line.world);
            *world.get_mut::<SpotComponent>(hero).unwrap().x += 1.0;
            world.get_mut::<BagComponent>(hero).unwrap().slots[0] += 1;
            world.get_mut::<MarkComponent>(hero).unwrap().id += 1;
        }
    }
}

/// The message with the edits that are meant for it.
pub fn edited(mut bytes: Vec<u8>, nth: u8, input: &[u8]) -> Vec<u8> {
    let edits = input.as_chunks().0.iter().filter(|it| it[1] % 8 == nth);
    edits.for_each(|it| crate::edit::edit(&mut bytes, it));
    bytes
}
