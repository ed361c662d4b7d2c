use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// The name of a prefab, as a field of a component or a resource. It is a string in a file.
///
/// A load refuses a name that is no prefab's, and replaces a former name with the present one. A save
/// keeps any name, since the prefabs may come later. The default is the empty name, which stands for none.
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Component, Clone, Default)]
/// struct RecipeComponent {
///     needs: Vec<PrefabRef>,
/// }
///
/// let bread = RecipeComponent { needs: vec!["Flour".into()] };
/// assert_eq!(bread.needs[0].name(), "Flour");
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrefabRef(Arc<str>);

impl PrefabRef {
    /// A reference by this name, which is not checked until it is used.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(name.as_ref().into())
    }

    /// The prefab's name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<&str> for PrefabRef {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for PrefabRef {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

impl Deref for PrefabRef {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for PrefabRef {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for PrefabRef {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq<str> for PrefabRef {
    fn eq(&self, name: &str) -> bool {
        self.name() == name
    }
}

impl PartialEq<&str> for PrefabRef {
    fn eq(&self, name: &&str) -> bool {
        self.name() == *name
    }
}

impl fmt::Debug for PrefabRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.name(), f)
    }
}

impl fmt::Display for PrefabRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}
