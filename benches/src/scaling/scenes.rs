//! Scenes of any size, each awkward in one way.

use ecs_scene::prelude::*;

/// Listens to the death of its target alone.
#[derive(Component)]
struct Follower {
    target: Option<Entity>,
}

impl Lifecycle for Follower {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        if let Some(target) = self.target {
            ctx.listen_to(target, |this: &mut Self, _: &EntityDestroyed, _| {
                this.target = None
            });
        }
    }
}

/// Listens to every death.
#[derive(Component, Default)]
struct Mourner {
    deaths: u32,
}

impl Lifecycle for Mourner {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.listen(|this: &mut Self, _: &EntityDestroyed, _| this.deaths += 1);
    }
}

/// What loading must report for each entity.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Reported {
    Nothing,
    Warning,
    Error,
}

pub struct Kind {
    pub name: &'static str,
    pub reported: Reported,
    /// What follows each entity.
    separator: &'static str,
    /// The inside of each entity, with `@` for its number.
    entity: &'static str,
}

impl Kind {
    const fn new(name: &'static str, reported: Reported, entity: &'static str) -> Self {
        Self {
            name,
            reported,
            separator: ",\n",
            entity,
        }
    }

    const fn on_one_line(self) -> Self {
        Self {
            separator: ",",
            ..self
        }
    }

    pub fn text(&self, entities: usize) -> String {
        let entity = |nth: usize| {
            format!(
                r#""E{nth}": {{{}}}"#,
                self.entity.replace('@', &nth.to_string())
            )
        };
        let entities: Vec<_> = (0..entities).map(entity).collect();
        format!(r#"{{"entities": {{{}}}}}"#, entities.join(self.separator))
    }
}

const PLAIN: &str = r#""components": {"Position": {"x": @, "y": 0.5}, "Health": {"max": 100}}"#;
const MISSPELT: &str = r#""components": {"Health": {"maxx": @}}"#;
const MISTYPED: &str = r#""components": {"Health": {"max": "é@"}}"#;

pub const KINDS: &[Kind] = &[
    Kind::new("plain", Reported::Nothing, PLAIN),
    Kind::new("plain, one line", Reported::Nothing, PLAIN).on_one_line(),
    Kind::new(
        "one tag for all",
        Reported::Nothing,
        r#""tags": ["crowd"], "components": {"Health": {}}"#,
    ),
    Kind::new(
        "a tag each",
        Reported::Nothing,
        r#""tags": ["tag@"], "components": {"Health": {}}"#,
    ),
    Kind::new(
        "an unknown component each",
        Reported::Warning,
        r#""components": {"Strange@": {"level": @}}"#,
    ),
    Kind::new("a warning each", Reported::Warning, MISSPELT),
    Kind::new("a warning each, one line", Reported::Warning, MISSPELT).on_one_line(),
    Kind::new(
        "a listener each, to all",
        Reported::Nothing,
        r#""components": {"Mourner": {}}"#,
    ),
    Kind::new(
        "a listener each, to one",
        Reported::Nothing,
        r#""components": {"Follower": {"target": "E0"}}"#,
    ),
    Kind::new("an error each", Reported::Error, MISTYPED),
    Kind::new("an error each, one line", Reported::Error, MISTYPED).on_one_line(),
    Kind::new(
        "a broken reference each",
        Reported::Error,
        r#""components": {"Follower": {"target": "F@"}}"#,
    ),
];
