//! Random operations while every kind of user code panics now and then: hooks, listeners, `Drop`,
//! `Clone`, `Default` and serde impls. Whatever was interrupted, the world must stay sound.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ecs_scene::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

thread_local! {
    /// A bit for each coming piece of user code: whether it panics.
    static FAULTS: Cell<u64> = const { Cell::new(0) };
    static VALUES: Cell<isize> = const { Cell::new(0) };
    static ATTACHED: Cell<isize> = const { Cell::new(0) };
}

struct Planted;

fn user_code() {
    if FAULTS.replace(FAULTS.get() >> 1) & 1 == 1 && !std::thread::panicking() {
        resume_unwind(Box::new(Planted));
    }
}

/// A number whose every impl may panic, and which counts its instances.
#[derive(PartialEq)]
struct Fragile(u32);

impl Fragile {
    fn new(number: u32) -> Self {
        VALUES.set(VALUES.get() + 1);
        Self(number)
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        VALUES.set(VALUES.get() - 1);
        user_code();
    }
}

impl Clone for Fragile {
    fn clone(&self) -> Self {
        user_code();
        Self::new(self.0)
    }
}

impl Default for Fragile {
    fn default() -> Self {
        user_code();
        Self::new(0)
    }
}

impl Serialize for Fragile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        user_code();
        serializer.serialize_u32(self.0)
    }
}

impl<'de> Deserialize<'de> for Fragile {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        user_code();
        u32::deserialize(input).map(Self::new)
    }
}

/// All components hold their entity's number, which is also its name.
#[derive(Component, Clone, Default, PartialEq)]
struct VaseComponent {
    number: Fragile,
}

#[derive(Component, Clone, Default, PartialEq)]
#[component(sparse)]
struct CrackComponent(Fragile);

#[derive(Component, Clone, Default, PartialEq)]
#[component(columns)]
struct PaneComponent {
    number: Fragile,
    twin: u32,
}

fn vase(number: u32) -> VaseComponent {
    let number = Fragile::new(number);
    VaseComponent { number }
}

fn pane(twin: u32) -> PaneComponent {
    let number = Fragile::new(twin);
    PaneComponent { number, twin }
}

#[derive(Event)]
struct Shaken(u32);

impl Lifecycle for VaseComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        ATTACHED.set(ATTACHED.get() + 1);
        let captured = Fragile::new(self.number.0);
        ctx.listen(move |this: &mut Self, _: &Shaken, ctx| {
            assert_eq!(this.number.0, captured.0);
            ctx.add(ctx.owner(), pane(captured.0));
            user_code();
        });
        user_code();
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        ATTACHED.set(ATTACHED.get() - 1);
        for number in [self.number.0, self.number.0 + 1] {
            _ = ctx.add_entity(EntityBuilder::named(number.to_string()).add(pane(number)));
        }
        user_code();
    }
}

struct Game {
    world: World,
    watch: Watch,
    save: String,
    snapshot: ecs_scene::Snapshot,
}

impl Game {
    fn act(&mut self, action: u8, number: u32) {
        let (world, name) = (&mut self.world, number.to_string());
        let entity = world.find(&name).unwrap_or_default();
        let json = format!(r#"{{ "number": {number} }}"#);
        match action {
            0 | 1 => _ = world.add_entity(EntityBuilder::named(name).add(vase(number))),
            2 => {
                _ = world.add_entity(
                    EntityBuilder::named(name)
                        .add(vase(number))
                        .add(CrackComponent(Fragile::new(number))),
                )
            }
            3 => _ = world.add(entity, vase(number)),
            4 => _ = world.add(entity, pane(number)),
            5 => _ = world.remove::<VaseComponent>(entity),
            6 => _ = world.remove_named(entity, "Pane"),
            7 => _ = world.add_named(entity, "Vase", &json),
            8 => _ = world.set_named(entity, "Pane", &json),
            9 => _ = world.remove_entity(entity),
            10 => world.emit(Shaken(number)),
            11 => _ = self.watch.poll(world),
            12 => world.clear(),
            13 => self.save = world.to_json().unwrap(),
            14 | 15 => self.snapshot = world.snapshot().unwrap(),
            16..19 => world.rollback(&self.snapshot).unwrap(),
            19 => _ = world.add(entity, CrackComponent(Fragile::new(number))),
            20 => _ = world.remove_named(entity, "Crack"),
            _ => {
                _ = world
                    .restore_scene(&Scene::parse(&self.save).unwrap())
                    .unwrap()
            }
        }
    }

    fn assert_sound(&self) {
        let world = &self.world;
        for entity in world.entities() {
            let name = world.name(entity).unwrap();
            assert_eq!(world.find(name), Some(entity));
            let number: u32 = name.parse().unwrap();
            let (vase, pane) = (
                world.get::<VaseComponent>(entity),
                world.get::<PaneComponent>(entity),
            );
            assert_eq!(
                vase.map(|vase| vase.number.0),
                world.has::<VaseComponent>(entity).then_some(number)
            );
            let crack = world.get::<CrackComponent>(entity).map(|crack| crack.0.0);
            assert_eq!(crack, world.has::<CrackComponent>(entity).then_some(number));
            let pane = pane.map(|pane| [pane.number.0, *pane.twin]);
            assert_eq!(
                pane,
                world.has::<PaneComponent>(entity).then_some([number; 2])
            );
        }
        assert_eq!(world.query::<Entity>().count(), world.len());
        assert_eq!(
            world.query::<&VaseComponent>().count() as isize,
            ATTACHED.get()
        );
        let save: Value = serde_json::from_str(&world.to_json().unwrap()).unwrap();
        assert_eq!(save["entities"].as_object().unwrap().len(), world.len());
    }
}

proptest! {
    #![proptest_config(super::config())]

    #[test]
    fn a_panic_in_any_user_code_leaves_a_sound_world(steps in vec((0..22_u8, 0..6_u32, any::<[u64; 3]>()), 1..50)) {
        VALUES.set(0);
        ATTACHED.set(0);
        let mut world = World::new();
        let (watch, save) = (world.watch(Filter::new().tracking::<PaneComponent>()), world.to_json().unwrap());
        let snapshot = world.snapshot().unwrap();
        let mut game = Game { world, watch, save, snapshot };
        for (action, number, [a, b, c]) in steps {
            FAULTS.set(a & b & c);
            let outcome = catch_unwind(AssertUnwindSafe(|| game.act(action, number)));
            FAULTS.set(0);
            prop_assert!(outcome.err().is_none_or(|payload| payload.is::<Planted>()));
            game.assert_sound();
        }
        drop(game);
        prop_assert_eq!((VALUES.get(), ATTACHED.get()), (0, 0));
    }
}
