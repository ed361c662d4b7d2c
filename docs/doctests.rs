//! Turns every Rust block of the READMEs and the manual into a doctest.
//!
//! Merged doctests share one registry, so a block that loads or saves `Health` says `standalone_crate`.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme: "../README.md",
    core_readme: "../ecs-core/README.md",
    scene_readme: "../ecs-scene/README.md",
    architecture: "architecture.md",
    binary_format: "binary-format.md",
    changes: "changes.md",
    coming_from: "coming-from.md",
    components: "components.md",
    file_format: "file-format.md",
    hooks_and_events: "hooks-and-events.md",
    performance: "performance.md",
    platforms: "platforms.md",
    prefabs: "prefabs.md",
    queries: "queries.md",
    reflection: "reflection.md",
    reloading: "reloading.md",
    saves: "saves.md",
    snapshots: "snapshots.md",
    streaming: "streaming.md",
    systems: "systems.md",
    tools: "tools.md",
    tutorial: "tutorial.md",
    values: "values.md",
}

#[cfg(feature = "inspect")]
pages! {
    editing: "editing.md",
    inspector: "inspector.md",
}

#[cfg(feature = "net")]
pages! {
    multiplayer: "multiplayer.md",
}
