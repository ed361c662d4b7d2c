//! The order in which a client's hooks, signals and systems learn of one tick.

use std::collections::BTreeSet;

use ecs_scene::prelude::*;

use crate::support::*;

/// Its hooks keep a list of the seats that are taken.
#[derive(Component, Clone)]
#[component(replicate)]
struct SeatComponent(u8);

#[derive(Default)]
struct Seats(BTreeSet<u8>);

type Log = Vec<String>;

fn note(ctx: &mut WorldContext, line: String) {
    ctx.resource_mut::<Log>().unwrap().push(line);
}

impl Lifecycle for SeatComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let Some(seats) = ctx.resource_mut::<Seats>() else {
            return;
        };
        assert!(seats.0.insert(self.0), "{} is taken", self.0);
        ctx.listen(|this, event: &Exploded, ctx| {
            let line = format!(
                "{} hears of {}",
                this.0,
                ctx.get::<MarkComponent>(event.entity).unwrap().id
            );
            note(ctx, line);
        });
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        if let Some(seats) = ctx.resource_mut::<Seats>() {
            assert!(seats.0.remove(&self.0), "{} is free", self.0);
        }
    }
}

fn seated() -> (Line, [Entity; 2]) {
    let mut line = Line::new();
    line.mirror.insert_resource(Seats::default());
    line.mirror.insert_resource(Log::new());
    let all = [1, 2].map(|it| {
        line.world
            .spawn((SeatComponent(it), MarkComponent { id: it.into() }))
    });
    line.tick();
    (line, all)
}

fn log(line: &Line) -> &[String] {
    line.mirror.resource::<Log>().unwrap()
}

#[test]
fn what_goes_is_detached_before_what_comes_is_attached() {
    type Change = fn(&mut World, Entity);
    let freeing: [Change; 3] = [
        |world, it| _ = world.remove_entity(it),
        |world, it| _ = world.remove::<SeatComponent>(it),
        |world, it| _ = world.add(it, SeatComponent(9)),
    ];
    let taking: [Change; 2] = [
        |world, _| _ = world.spawn(SeatComponent(2)),
        |world, it| _ = world.add(it, SeatComponent(2)),
    ];
    for (free, take) in freeing
        .into_iter()
        .flat_map(|free| taking.map(|take| (free, take)))
    {
        for has_seat in [true, false] {
            let (mut line, [first, second]) = seated();
            if !has_seat {
                line.world.remove::<SeatComponent>(first);
                line.tick();
            }
            free(&mut line.world, second);
            take(&mut line.world, first);
            line.tick();
            let taken =
                BTreeSet::from_iter(line.world.query_mut::<&SeatComponent>().map(|it| it.0));
            assert_eq!(line.mirror.resource::<Seats>().unwrap().0, taken);
        }
    }
}

#[test]
fn a_restore_on_the_server_frees_the_seats_first() {
    let (mut line, _) = seated();
    let save = Scene::parse(line.world.to_json().unwrap()).unwrap();
    line.world.restore_scene(&save).unwrap();
    line.tick();
    assert_eq!(line.mirror.resource::<Seats>().unwrap().0, [1, 2].into());
}

#[test]
fn those_that_go_and_those_that_come_hear_the_events_of_their_tick_once() {
    let (mut line, [first, _]) = seated();
    let third = line
        .world
        .spawn((SeatComponent(3), MarkComponent { id: 3 }));
    for entity in [first, third] {
        line.world.emit(Exploded {
            entity,
            text: String::new(),
        });
    }
    line.world.remove_entity(first);
    line.tick();
    let heard = [(1, 1), (1, 3), (2, 1), (3, 1), (2, 3), (3, 3)];
    assert_eq!(
        log(&line),
        heard.map(|(who, what)| format!("{who} hears of {what}"))
    );
}

#[test]
fn signals_tell_once_of_each_that_leaves_and_then_of_those_that_enter() {
    let (mut line, [parent, child]) = seated();
    line.world.set_parent(child, parent).unwrap();
    line.world.set_active(parent, false);
    let third = line.world.spawn(SeatComponent(3));
    line.tick();
    let (filter, seat) = (
        || Filter::new().with::<SeatComponent>(),
        |ctx: &WorldContext, it| ctx.get::<SeatComponent>(it).unwrap().0,
    );
    line.mirror.on_enter(filter(), move |it, ctx| {
        note(ctx, format!("+{}", seat(ctx, it)))
    });
    line.mirror.on_exit(filter(), move |it, ctx| {
        note(ctx, format!("-{}", seat(ctx, it)))
    });
    line.world.remove_entity(child);
    line.world.remove_entity(third);
    line.world.set_active(parent, true);
    line.world.spawn(SeatComponent(4));
    line.tick();
    assert_eq!(log(&line), ["-3", "+4", "+1"]);
}

#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[resource(state, replicate)]
enum Round {
    Fight,
    Rest,
}

fn with_rounds() -> Line {
    let mut line = Line::new();
    line.mirror.insert_resource(Log::new());
    let says =
        |word: &'static str| SystemFn::new(move |mut log: ResMut<Log>| log.push(word.to_owned()));
    line.mirror.add_system(says("enter").on_enter(Round::Fight));
    line.mirror.add_system(says("exit").on_exit(Round::Fight));
    line
}

#[test]
fn a_client_enters_and_leaves_each_state_that_it_learns_of() {
    let mut line = with_rounds();
    let before = line.world.snapshot().unwrap();
    for round in [Round::Fight, Round::Rest, Round::Fight] {
        line.world.set_state(round);
        line.tick();
        assert_eq!(line.mirror.resource(), Some(&round));
    }
    line.world.rollback(&before).unwrap();
    line.tick();
    assert_eq!(log(&line), ["enter", "exit", "enter", "exit"]);
}

#[test]
fn a_hook_that_panics_in_the_join_does_not_keep_the_state_away() {
    let mut line = with_rounds();
    line.mirror.insert_resource(Seats([1].into()));
    line.world.spawn(SeatComponent(1));
    line.world.set_state(Round::Fight);
    let join = line.server_messages().remove(0).1;
    let receive = std::panic::AssertUnwindSafe(|| line.client.receive(&mut line.mirror, &join));
    assert!(std::panic::catch_unwind(receive).is_err());
    assert_eq!(line.mirror.resource(), Some(&Round::Fight));
    assert_eq!(log(&line), ["enter"]);
}
