//! What travels, and what a client's world makes of it.

use std::sync::{Arc, Mutex};

use ecs_scene::net::{Channel, Server};
use ecs_scene::prelude::*;

use crate::support::*;

fn size(messages: &Messages) -> usize {
    messages.iter().map(|it| it.1.len()).sum()
}

#[test]
fn only_a_changed_field_travels_and_only_until_it_is_acknowledged() {
    let mut line = Line::new();
    let bag = line
        .world
        .create_entity("Bag")
        .unwrap()
        .add(BagComponent {
            items: vec![Item::Coins(5); 200],
            ..Default::default()
        })
        .id();
    assert!(size(&line.tick()) > 400);
    line.world.get_mut::<BagComponent>(bag).unwrap();
    assert_eq!(line.tick(), []);

    line.world.get_mut::<BagComponent>(bag).unwrap().slots = [7, 8];
    let lost = line.server_messages();
    assert!(matches!(&lost[..], [(Channel::Unreliable, bytes)] if bytes.len() < 16));
    assert_eq!(size(&line.tick()), size(&lost));
    assert_eq!(
        line.mirror.get::<BagComponent>(line.copy("Bag")),
        line.world.get::<BagComponent>(bag)
    );
    assert_eq!(line.tick(), []);
}

#[test]
fn a_change_below_the_precision_is_none_and_other_floats_are_exact() {
    let mut line = Line::new();
    let spot = line
        .world
        .create_entity("Spot")
        .unwrap()
        .add(SpotComponent::default())
        .id();
    for (x, seen) in [
        (1.1, 1.0),
        (-1.2, -1.25),
        (3e30, 3e30),
        (f32::INFINITY, f32::INFINITY),
        (0.01, 0.0),
    ] {
        line.world
            .entity_mut(spot)
            .unwrap()
            .add(SpotComponent { x, y: x });
        line.tick();
        let copy = line.mirror.get::<SpotComponent>(line.copy("Spot")).unwrap();
        assert_eq!((*copy.x, *copy.y), (seen, x));
    }
    *line.world.get_mut::<SpotComponent>(spot).unwrap().x = -0.1;
    assert_eq!(line.tick(), []);
}

#[test]
fn a_client_keeps_its_own_in_private_and_skipped_fields() {
    let mut line = Line::new();
    let note = NoteComponent {
        text: "a".into(),
        plan: "server".into(),
        cache: 1,
    };
    let spy = line
        .world
        .create_entity("Spy")
        .unwrap()
        .add(note)
        .add(LocalComponent::default())
        .id();
    line.world
        .create_entity("Unmarked")
        .unwrap()
        .add(LocalComponent::default());
    line.tick();
    let copy = line.copy("Spy");
    assert_eq!(
        line.mirror.get::<NoteComponent>(copy),
        Some(&NoteComponent {
            text: "a".into(),
            ..Default::default()
        })
    );
    assert!(!line.mirror.has::<LocalComponent>(copy) && line.mirror.find("Unmarked").is_none());

    *line.mirror.get_mut::<NoteComponent>(copy).unwrap() = NoteComponent {
        text: "a".into(),
        plan: "client".into(),
        cache: 2,
    };
    line.world.get_mut::<NoteComponent>(spy).unwrap().text = "b".into();
    line.tick();
    assert_eq!(
        line.mirror.get::<NoteComponent>(copy),
        Some(&NoteComponent {
            text: "b".into(),
            plan: "client".into(),
            cache: 2
        })
    );
}

#[test]
fn a_reference_is_none_while_its_target_is_hidden() {
    let mut line = Line::new();
    line.mirror.create_entity("Camera").unwrap();
    let (spy, guard) = (line.marked("Spy"), line.marked("Guard"));
    line.world.entity_mut(guard).unwrap().add(AimComponent {
        at: Some(spy),
        power: 0,
    });
    for is_visible in [false, true, false, true] {
        line.server.set_visible(line.id, spy, is_visible);
        line.tick();
        assert_eq!(line.mirror.find("Spy").is_some(), is_visible);
        assert_eq!(
            line.mirror
                .get::<AimComponent>(line.copy("Guard"))
                .unwrap()
                .at,
            line.mirror.find("Spy")
        );
    }
}

#[test]
fn a_name_that_the_client_has_taken_stays_its_own() {
    let mut line = Line::new();
    let own = line.mirror.create_entity("Hero").unwrap().id();
    line.marked("Hero");
    line.tick();
    assert_eq!(
        (
            line.copy("Hero"),
            line.mirror.query::<&MarkComponent>().count()
        ),
        (own, 1)
    );
}

#[derive(Component, Clone, Default)]
#[component(replicate)]
struct LampComponent {
    is_faulty: bool,
}

#[derive(Clone, Default)]
struct Journal(Arc<Mutex<Vec<(Cause, bool)>>>);

impl Lifecycle for LampComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        if let Some(journal) = ctx.resource::<Journal>() {
            journal
                .0
                .lock()
                .unwrap()
                .push((ctx.cause(), ctx.resource::<ScoreResource>().is_some()));
            assert!(!self.is_faulty);
        }
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.resource::<Journal>()
            .into_iter()
            .for_each(|it| it.0.lock().unwrap().push((ctx.cause(), true)));
    }
}

#[test]
fn hooks_run_on_the_client_and_one_that_panics_leaves_the_whole_tick() {
    let (mut line, journal) = (Line::new(), Journal::default());
    line.mirror.insert_resource(journal.clone());
    line.world.insert_resource(ScoreResource::default());
    let [broken, hidden] = [(); 2].map(|()| line.world.spawn(LampComponent::default()));
    line.tick();
    line.world.remove_entity(broken);
    line.server.set_visible(line.id, hidden, false);
    line.tick();
    let causes = [
        Cause::Restored,
        Cause::Restored,
        Cause::Destroyed,
        Cause::Unloaded,
    ];
    assert_eq!(*journal.0.lock().unwrap(), causes.map(|it| (it, true)));

    line.world.spawn(LampComponent { is_faulty: true });
    line.marked("Later");
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| line.tick())).is_err());
    line.marked("Last");
    line.tick();
    assert!(line.mirror.find("Later").is_some() && line.mirror.find("Last").is_some());
}

#[test]
fn two_servers_of_one_world_both_hear_of_a_change() {
    let mut line = Line::new();
    let mut second = Server::new(&mut line.world);
    second.connect();
    let hero = line.marked("Hero");
    for id in 1..4 {
        line.world.get_mut::<MarkComponent>(hero).unwrap().id = id;
        line.world.set_name(hero, format!("Hero{id}")).unwrap();
        let mut count = 0;
        second.send(&mut line.world, |_, _, _| count += 1).unwrap();
        line.tick();
        assert!(count > 0);
        assert_eq!(
            line.mirror
                .get::<MarkComponent>(line.copy(&format!("Hero{id}"))),
            Some(&MarkComponent { id })
        );
    }
}

#[test]
fn a_hidden_entity_stays_hidden_through_a_rollback_to_its_absence() {
    let mut line = Line::new();
    let spy = line.marked("Spy");
    line.server.set_visible(line.id, spy, false);
    let part = line.world.stream_out([spy]).unwrap();
    let snapshot = line.world.snapshot().unwrap();
    line.tick();
    line.world.rollback(&snapshot).unwrap();
    line.world.instantiate(&part).unwrap();
    line.tick();
    assert_eq!((line.world.find("Spy"), line.mirror.len()), (Some(spy), 0));
}

#[test]
fn after_a_restore_a_client_sees_only_what_is_shown_again() {
    let mut line = Line::new();
    let [spy, _] = ["Spy", "Mine"].map(|it| line.marked(it));
    line.server.set_visible(line.id, spy, false);
    line.tick();
    let save = Scene::from_bytes("save", line.world.to_bytes().unwrap()).unwrap();
    line.world.restore_scene(&save).unwrap();
    line.server.set_visible(line.id, spy, false);
    line.server
        .set_visible(line.id, line.world.find("Mine").unwrap(), true);
    line.tick();
    assert_eq!(line.mirror.entities(), [line.copy("Mine")]);
}

#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[resource(state, replicate)]
enum Phase {
    Play,
}

#[test]
fn a_state_that_a_rollback_takes_away_goes_on_the_client_too() {
    let mut line = Line::new();
    let snapshot = line.world.snapshot().unwrap();
    line.world.set_state(Phase::Play);
    line.world.update(0.1);
    line.tick();
    line.mirror.update(0.1);
    assert_eq!(line.mirror.resource(), Some(&Phase::Play));
    line.world.rollback(&snapshot).unwrap();
    line.tick();
    line.mirror.update(0.1);
    assert_eq!(line.mirror.resource::<Phase>(), None);
}

#[derive(Component, Clone)]
#[component(replicate)]
struct GaugeComponent<T: Send + Sync + 'static> {
    level: T,
}

#[test]
fn a_generic_type_that_is_not_registered_is_named() {
    let mut line = Line::new();
    line.world.spawn(GaugeComponent { level: 1_u8 });
    let error = line
        .server
        .send(&mut line.world, |_, _, _| {})
        .unwrap_err()
        .to_string();
    assert!(error.contains("GaugeComponent: register it"), "{error}");
}

#[test]
fn a_replaced_component_is_replaced_on_the_client() {
    let (mut line, journal) = (Line::new(), Journal::default());
    let lamp = line.world.spawn(LampComponent::default());
    line.tick();
    line.mirror.insert_resource(journal.clone());
    for _ in 0..3 {
        line.world
            .entity_mut(lamp)
            .unwrap()
            .add(LampComponent::default());
        line.tick();
        assert_eq!(
            std::mem::take(&mut *journal.0.lock().unwrap()),
            [(Cause::Replaced, true), (Cause::Restored, false)]
        );
    }
    assert_eq!(line.tick(), []);
}

#[test]
fn fields_that_are_equal_among_neighbours_take_next_to_nothing_in_a_join() {
    let join = |count: usize| {
        let mut line = Line::new();
        line.world.spawn_batch((0..count).map(|_| PairComponent {
            a: u64::MAX,
            b: i64::MIN,
        }));
        let size = size(&line.tick());
        assert_eq!(
            line.mirror
                .query_mut::<&PairComponent>()
                .filter(|it| (it.a, it.b) == (u64::MAX, i64::MIN))
                .count(),
            count
        );
        size
    };
    assert!(join(3232) - join(32) < 3200);
}

#[test]
fn numbers_of_any_spread_and_count_are_exact_in_a_join() {
    for (width, count) in (0..=64).zip([7, 8, 9, 31, 32, 45].into_iter().cycle()) {
        let mut line = Line::new();
        let number = |id: u32| {
            u64::from(id)
                .wrapping_mul(0x9E37_79B9_7F4A_7C15)
                .checked_shr(64 - width)
                .unwrap_or(0)
        };
        let values = |id: u32| {
            let (a, is_odd) = (number(id), id % 2 == 1);
            let x = if width % 3 == 0 && id == 5 {
                f32::INFINITY
            } else {
                id as f32 - 9.25
            };
            let y = f32::from_bits((a as u32 ^ 0x4000_0000) & !(1 << 23) | u32::from(is_odd) << 31);
            (
                MarkComponent { id },
                PairComponent {
                    a: !a,
                    b: -((a >> 1) as i64),
                },
                SpotComponent { x, y },
            )
        };
        line.world.spawn_batch((0..count).map(values));
        line.tick();
        assert_eq!(line.mirror.len(), count as usize);
        for (mark, pair, spot) in line
            .mirror
            .query_mut::<(&MarkComponent, &PairComponent, &SpotComponent)>()
        {
            let sent = values(mark.id);
            assert_eq!(
                (pair, *spot.x, spot.y.to_bits()),
                (&sent.1, sent.2.x, sent.2.y.to_bits())
            );
        }
    }
}

#[derive(serde::Serialize, serde::Deserialize, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Loose {
    Small(u8),
    Large(u64),
    Who(Entity),
    Text(String),
}

#[derive(Component, Clone, Debug, PartialEq)]
#[component(replicate)]
struct DoubtComponent(Option<Option<u8>>, Loose);

#[derive(Event)]
#[event(to_clients, to_server)]
struct Doubted {
    answer: Option<Option<u8>>,
}

#[test]
fn a_value_that_would_arrive_changed_is_not_sent() {
    let mut line = Line::new();
    let owner = line.marked("Owner");
    line.tick();
    let text = || Loose::Text("Owner".to_owned());
    for (sent, arrived) in [
        (text(), text()),
        (Loose::Who(owner), Loose::Who(line.copy("Owner"))),
    ] {
        line.world
            .add(owner, DoubtComponent(Some(Some(1)), sent))
            .unwrap();
        line.tick();
        assert_eq!(
            line.mirror.get::<DoubtComponent>(line.copy("Owner")),
            Some(&DoubtComponent(Some(Some(1)), arrived))
        );
    }
    let refusal = |line: &mut Line| {
        line.server
            .send(&mut line.world, |_, _, _| {})
            .unwrap_err()
            .to_string()
    };
    for value in [
        DoubtComponent(Some(None), text()),
        DoubtComponent(None, Loose::Large(5)),
    ] {
        line.world.add(owner, value).unwrap();
        assert!(refusal(&mut line).contains("Doubt"));
    }
    line.world.remove_entity(owner);
    line.world.emit(Doubted { answer: Some(None) });
    assert!(refusal(&mut line).contains("`Some`"));
    assert!(
        line.client
            .emit(&line.mirror, Doubted { answer: Some(None) })
            .is_err()
    );
}
