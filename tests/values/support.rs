//! Scenes of one component, on an entity named `It`, beside two empty ones named `A` and `B`.

use std::fmt::Debug;

use ecs_scene::prelude::*;
use ecs_scene::reflect::Reader;

pub struct Loaded {
    pub world: World,
    pub it: Entity,
    pub warnings: Vec<Diagnostic>,
}

impl Loaded {
    pub fn get<C: Component>(&self) -> &C {
        self.world.get::<C>(self.it).unwrap()
    }

    pub fn get_mut<C: Component>(&mut self) -> &mut C {
        self.world.get_mut::<C>(self.it).unwrap()
    }

    pub fn find(&self, name: &str) -> Entity {
        self.world.find(name).unwrap()
    }

    /// The component in a save, as compact JSON. The save must load and give itself again, as must a binary one.
    #[track_caller]
    pub fn saved(&self) -> String {
        let save = self
            .world
            .to_json()
            .unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(self.restored().world.to_json().unwrap(), save);
        let binary = Scene::from_bytes("save.sav", self.world.to_bytes().unwrap()).unwrap();
        for binary in [Scene::parse(binary.to_json().unwrap()).unwrap(), binary] {
            let mut copy = World::new();
            copy.restore_scene(&binary).unwrap();
            assert_eq!(copy.to_json().unwrap(), save);
        }
        let mut reader = Reader::new(&save);
        for wanted in ["entities", "It", "components"] {
            reader.begin_object().unwrap();
            while reader.next_key().unwrap().unwrap().0 != wanted {
                reader.skip().unwrap();
            }
        }
        reader.begin_object().unwrap();
        reader.next_key().unwrap();
        reader.raw().unwrap().as_str().to_owned()
    }

    /// A new world, from a save of this one.
    #[track_caller]
    pub fn restored(&self) -> Self {
        try_scene(&self.world.to_json().unwrap()).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    pub fn save_error(&self) -> String {
        let error = self.world.to_json().unwrap_err().to_string();
        assert_eq!(self.world.to_bytes().unwrap_err().to_string(), error);
        error
    }
}

fn try_scene(text: &str) -> Result<Loaded, SceneError> {
    let mut world = World::new();
    let warnings = world.instantiate(&Scene::parse(text)?)?.warnings().to_vec();
    let it = world.find("It").unwrap();
    Ok(Loaded {
        world,
        it,
        warnings,
    })
}

/// The value starts at line 2, column 1.
pub fn scene(component: &str, json: &str) -> String {
    format!(
        "{{\"entities\": {{\"It\": {{\"components\": {{\"{component}\":\n{json}\n}}}}, \"A\": {{}}, \"B\": {{}}}}}}"
    )
}

#[track_caller]
pub fn load(component: &str, json: &str) -> Loaded {
    try_scene(&scene(component, json)).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn errors(component: &str, json: &str) -> Vec<Diagnostic> {
    let Err(error) = try_scene(&scene(component, json)) else {
        panic!("{json} loaded as a {component}");
    };
    error
        .diagnostics()
        .iter()
        .filter(|d| d.is_error())
        .cloned()
        .collect()
}

#[track_caller]
pub fn error(component: &str, json: &str) -> Diagnostic {
    let mut errors = errors(component, json);
    assert_eq!(errors.len(), 1, "{errors:#?}");
    errors.remove(0)
}

#[track_caller]
pub fn assert_refused(component: &str, json: &str, cause: &str) {
    let error = error(component, json);
    assert!(error.message().contains(cause), "{json}: {error}");
}

/// Paths from the component down.
pub fn paths(diagnostics: &[Diagnostic]) -> Vec<&str> {
    let paths = diagnostics
        .iter()
        .map(|d| d.path().strip_prefix("It.").unwrap());
    paths
        .map(|path| {
            path.trim_start_matches(char::is_alphanumeric)
                .trim_start_matches('.')
        })
        .collect()
}

/// A world whose `It` has the component that `make` builds from `A` and `B`.
pub fn holding<C: Component>(make: impl FnOnce(Entity, Entity) -> C) -> Loaded {
    let mut loaded = try_scene(r#"{"entities": {"It": {}, "A": {}, "B": {}}}"#).unwrap();
    let component = make(loaded.find("A"), loaded.find("B"));
    loaded.world.add(loaded.it, component).unwrap();
    loaded
}

#[track_caller]
pub fn assert_comes_back<C: Component + Debug>(value: C) {
    let expected = format!("{value:?}");
    let restored = holding(|_, _| value).restored();
    assert_eq!(format!("{:?}", restored.get::<C>()), expected);
}

#[track_caller]
pub fn assert_save_fails_at<C: Component>(value: C, path: &str) {
    let error = holding(|_, _| value).save_error();
    assert!(error.contains(&format!("It.{path}: ")), "{error}");
}

/// SplitMix64, so that every run sees the same values.
pub fn random(mut state: u64) -> impl FnMut() -> u64 {
    move || {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }
}
