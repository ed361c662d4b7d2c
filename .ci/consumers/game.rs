// What both programs define and check.

#[derive(Data, Default, PartialEq, Debug)]
enum Element {
    #[default]
    Plain,
    Fire {
        heat: u8,
    },
}

#[derive(Component)]
struct HealthComponent {
    #[component(default = 100, alias = "hp")]
    current: i32,
    weakness: Element,
    #[component(skip)]
    attached: bool,
}

impl Lifecycle for HealthComponent {
    fn on_attach(&mut self, _ctx: &mut HookContext<Self>) {
        self.attached = true;
    }
}

#[derive(Component, Default)]
#[component(columns)]
struct ParticleComponent {
    x: f32,
    life: u8,
}

#[derive(Event)]
enum HealthInputEvents {
    Damage { entity: Entity, amount: i32 },
}

#[derive(Default)]
struct ParticleSystem;

#[system]
impl System for ParticleSystem {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        for particle in world.query_mut::<&mut ParticleComponent>() {
            *particle.x += dt;
        }
    }
}

fn play(world: &mut World, player: Entity) -> Result<(), Box<dyn std::error::Error>> {
    world.on(|event: &HealthInputEvents, ctx| {
        let HealthInputEvents::Damage { entity, amount } = *event;
        if let Some(health) = ctx.get_mut::<HealthComponent>(entity) {
            health.current -= amount;
        }
    });
    world.emit_named(
        HealthInputEvents::DAMAGE,
        r#"{"entity": "Player", "amount": 5}"#,
    )?;
    world.update(0.5);

    let health = world.get::<HealthComponent>(player).ok_or("no health")?;
    assert_eq!((health.current, health.attached), (25, true));
    assert_eq!(health.weakness, Element::Fire { heat: 3 });
    assert_eq!(world.fields::<ParticleComponent>().x[player], 0.5);
    Ok(())
}
