//! What the inspector needs to know of the files, beside the public API.

use ecs_core::reflect::{Node, ValueType};
use ecs_core::scene_support::VALUE_KEY;
use ecs_core::schema::Shape;

pub(crate) use super::fields::is_same;
pub(crate) use super::files::bytes_over;
use super::guide::{Guide, unwrapped};
use super::site::Kind;
pub(crate) use super::site::Site;
use super::text::New;
pub(crate) use super::value::path_of;
pub(crate) use super::value::{Value, with_names};
use super::{Origin, Result, SceneEditor};
use crate::parse::Scene;

/// Whether a path leads to a list, whose items may shift, and not to a tuple or an array.
pub(crate) fn is_list(of: ValueType, path: &[String]) -> bool {
    let shape = of.shape();
    let keys = path.iter().skip_while(|it| *it == VALUE_KEY);
    !matches!(
        keys.fold(Guide::new(Some(&shape)), |guide, key| guide.child(key))
            .shape,
        Some(Shape::Tuple(_))
    )
}

impl SceneEditor {
    /// Each file that can be written, as it was saved and as it is.
    pub(crate) fn versions(&self) -> Vec<[Scene; 2]> {
        let context = self.context();
        let saved = |scene: &Scene| {
            context
                .saved
                .get(scene.on_disk.as_ref()?)
                .filter(|it| it.is_level())
                .cloned()
        };
        self.files
            .iter()
            .filter_map(|it| Some([saved(&it.scene)?, it.scene.clone()]))
            .collect()
    }

    /// Goes back to what was saved.
    pub(crate) fn discard(&mut self) {
        for [saved, _] in self.versions() {
            let files = self
                .files
                .iter_mut()
                .filter(|it| it.scene.on_disk == saved.on_disk);
            files.for_each(|it| saved.source().text().clone_into(&mut it.text.text));
        }
    }

    /// An instance that the game has spawned, and of which the files say nothing.
    pub(crate) fn spawned(&self, prefab: &str) -> Option<Site> {
        let (base, instance) = (
            Some(self.resolved(prefab)?.template),
            Some((prefab.to_owned(), prefab.len())),
        );
        Some(Site {
            kind: Kind::Entity,
            key: prefab.to_owned(),
            base,
            instance,
            ..Site::default()
        })
    }

    /// Where an entity or a prefab starts, if a file mentions it.
    pub(crate) fn place(&self, site: &Site) -> Option<Origin> {
        let (file, line) = super::value::line_of(
            self.files[site.file].scene.source(),
            site.node.as_ref()?.key.span().start,
        );
        Some(Origin::Entity { file, line })
    }

    /// The keys of a prefab's children.
    pub(crate) fn children(&self, site: &Site) -> Vec<String> {
        let (file, mut keys) = (&self.files[site.file].scene, Vec::new());
        let inherited = site
            .base
            .iter()
            .flat_map(|it| &it.children)
            .map(|it| &*it.0);
        let written = site
            .node
            .iter()
            .flat_map(|it| file.index().children_of(it))
            .map(|it| file.text_of(it.key));
        for child in inherited
            .chain(written)
            .filter_map(|name| self.find(site.kind.owner(&[&site.key, "/", name].concat())))
        {
            keys.extend((!keys.contains(&child.key)).then_some(child.key));
        }
        keys
    }

    /// Takes an entity's name away. Its key then serves only the references in the file.
    pub(crate) fn remove_name(&mut self, key: &str) -> Result {
        let site = self.site(key.into())?;
        self.files[site.file]
            .text
            .put(&site.at("unnamed"), New::Json("true"));
        self.refresh()
    }
}

impl Value<'_> {
    /// The paths of the parts that an override replaces whole.
    pub fn units(&self, json: Node) -> Vec<Vec<String>> {
        self.guide().units(unwrapped(json), Vec::new())
    }
}
