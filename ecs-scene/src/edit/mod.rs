//! Edits of scene files that keep what people have written in them.
//!
//! `text` and `style` know only JSON, and `guide` and `unknown` a type's shape. `site` finds an entity in the files, `value`
//! reads what they give it, and the other files are the edits. `level` joins an editor to a running world.

mod entities;
mod fields;
mod files;
mod guide;
#[cfg(all(feature = "inspect", not(target_family = "wasm")))]
pub(crate) mod inspection;
#[cfg(all(feature = "inspect", not(target_family = "wasm")))]
pub(crate) mod level;
mod merge;
mod parts;
mod prefabs;
mod references;
mod site;
mod style;
mod text;
mod unknown;
mod value;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ecs_core::World;
use ecs_core::reflect::{Problem, Raw};
use ecs_core::scene_support::PrefabChanges;
use foldhash::HashMap;
use text::Text;

use crate::diagnostic::{SceneError, SceneErrorKind};
use crate::load::SceneLoader;
use crate::load::loaded::GivenResources;
use crate::parse::Scene;
use crate::prefab::Expanded;

type Result<T = (), E = SceneError> = std::result::Result<T, E>;

/// Edits a level and the files that it includes. Comments, order, spellings, line ends and the encoding stay.
///
/// An edit after which the scene would not load is refused, and changes nothing. No hook runs. A clone is
/// the state to go back to for an undo, also after a save.
///
/// ```no_run
/// use ecs_scene::prelude::*;
///
/// let mut editor = SceneEditor::open("level.json")?;
/// editor.set("Bastion/Gun", "Gun.shot.damage", "35")?;
/// editor.rename("Bastion", "Keep")?;
/// editor.save()?;
/// # Ok::<(), SceneError>(())
/// ```
///
/// A path starts with a component's or a resource's name, and goes on with fields, indices and keys:
/// `Road.points[2].x`, `Road.points.2.x` or `Skills.levels["a.b"]`. Values are JSON, as the file has them.
#[derive(Clone)]
pub struct SceneEditor {
    /// The level first.
    files: Vec<File>,
    scene: Arc<Expanded>,
    /// Those that the scene's files define or reach.
    prefabs: PrefabChanges,
    context: Arc<Mutex<Context>>,
    /// Pairs of keys that have been those of one entity or prefab.
    renames: Vec<(String, String)>,
    /// Whether an outer edit will check the result.
    is_in_batch: bool,
}

#[derive(Clone)]
struct File {
    /// Inside an edit it lags behind the text.
    scene: Scene,
    text: Text,
}

/// What the clones of an editor share.
#[derive(Default)]
struct Context {
    /// It has the prefabs and the names that other scenes give. Nothing is ever loaded into it.
    world: World,
    loader: SceneLoader,
    order: u64,
    /// The version whose prefabs that world has, if it has any of the scene's.
    loaded: Option<Arc<Expanded>>,
    resources: GivenResources,
    /// Each file as it was last read or written.
    saved: HashMap<Arc<Path>, Scene>,
}

/// What an edit is about. A string is the key of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner<'a> {
    /// An entity, or with a path such as `Bastion/Gun` a child, inherited or not.
    Entity(&'a str),
    /// A prefab of the level or its includes, or with a path a child of one.
    Prefab(&'a str),
    /// The level's resources.
    Resources,
}

impl<'a, S: AsRef<str> + ?Sized> From<&'a S> for Owner<'a> {
    fn from(key: &'a S) -> Self {
        Self::Entity(key.as_ref())
    }
}

/// Where a value is written. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Nowhere, so it is the type's default.
    Default,
    /// In a prefab, or in a patch of one.
    Prefab {
        /// The prefab.
        name: String,
        /// The file, as messages name it.
        file: String,
        /// The line.
        line: usize,
    },
    /// On the entity itself, or among the level's resources.
    Entity {
        /// The file, as messages name it.
        file: String,
        /// The line.
        line: usize,
    },
}

impl SceneEditor {
    /// The scene with the edits so far, to load or to [`reload`](crate::SceneExt::reload).
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Makes several edits as one. The scene has to load only after the last.
    ///
    /// # Errors
    /// That of `edits`, or the scene would not load. Nothing has changed then.
    pub fn batch(&mut self, edits: impl FnOnce(&mut Self) -> Result) -> Result {
        let mut next = Self {
            is_in_batch: true,
            ..self.clone()
        };
        edits(&mut next)?;
        next.is_in_batch = self.is_in_batch;
        if next.is_in_batch {
            next.refresh()?
        } else {
            next.check()?
        }
        *self = next;
        Ok(())
    }

    fn context(&self) -> MutexGuard<'_, Context> {
        self.context.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn refusal(&self, message: impl Into<String>) -> SceneError {
        self.error(Problem::error(0..0, message))
    }

    fn error(&self, problem: Problem) -> SceneError {
        SceneError::unplaced(SceneErrorKind::Invalid, self.scene.source().name(), problem)
    }
}

impl fmt::Debug for SceneEditor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneEditor")
            .field("scene", self.scene())
            .finish_non_exhaustive()
    }
}

fn quote(text: &str) -> String {
    Raw::string(text).as_str().to_owned()
}

/// A path with more keys.
fn joined(path: &[String], keys: &[&str]) -> Vec<String> {
    path.iter()
        .cloned()
        .chain(keys.iter().map(|it| it.to_string()))
        .collect()
}
