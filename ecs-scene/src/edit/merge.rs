//! Carrying unsaved edits over to files that have changed on disk.

use ecs_core::reflect::Node;
use ecs_core::scene_support::VALUE_KEY;
use foldhash::HashMap;

use super::guide::Guide;
use super::site::Kind;
use super::text::{New, Text};
use super::{Result, SceneEditor};
use crate::save::write_file;

struct Merge<'a> {
    theirs: &'a mut Text,
    renames: &'a [(String, String)],
    /// The places that both sides have changed.
    conflicts: &'a mut Vec<String>,
}

impl SceneEditor {
    /// Reads the files again, and makes the unsaved edits in their new text. Returns the places that have changed on
    /// both sides. There the edit wins, unless its place is gone. An edited file that has been deleted is first put back.
    ///
    /// # Errors
    /// A file cannot be read, or the scene would not load. Nothing has changed then.
    pub fn reapply(&mut self) -> Result<Vec<String>> {
        let (loader, mut conflicts) = (self.context().loader.clone(), Vec::new());
        for (_, saved) in self.changed() {
            if let Some(path) = saved.on_disk.as_ref().filter(|it| !it.exists()) {
                write_file(path, saved.source().text().as_bytes())?;
            }
        }
        let mut next = self.clone();
        next.start_from(
            &loader.read(
                self.files[0]
                    .scene
                    .path_to_read_again()
                    .unwrap_or("".as_ref()),
            )?,
        )?;
        let read = next.files.clone();
        for (ours, saved) in self.changed() {
            let name = saved.source().name();
            let is_it = |it: &&mut super::File| {
                it.scene.on_disk.as_ref().map(|it| it.canonicalize().ok())
                    == saved.on_disk.as_ref().map(|it| it.canonicalize().ok())
            };
            let Some(theirs) = next.files.iter_mut().find(is_it).map(|it| &mut it.text) else {
                return Err(self.refusal(format!(
                    "{name} has unsaved edits, and the level no longer includes it"
                )));
            };
            let (mut base, mut ours) = (Text::new(saved.source().text()), ours.text.clone());
            if theirs.text == base.text {
                *theirs = ours;
                continue;
            }
            let format = ours.format().max(theirs.format());
            [&mut base, &mut ours, theirs]
                .into_iter()
                .for_each(|it| it.raise_format(format));
            let mut merge = Merge {
                theirs,
                renames: &self.renames,
                conflicts: &mut conflicts,
            };
            merge.value(
                0,
                Some(base.node(0)),
                ours.node(0),
                &format!("{name}:"),
                &Guide::default(),
            );
        }
        // Their new references may use a name that an edit has changed.
        next.refresh()?;
        let is_unknown =
            |key: &str| next.find(key.into()).is_none() && next.context().world.find(key).is_none();
        let renames = self
            .renames
            .iter()
            .filter(|(old, new)| is_unknown(old) && !is_unknown(new));
        next.rename_keys(&renames.cloned().collect())?;
        next.check()?;
        next.note_saved(&read);
        *self = next;
        Ok(conflicts)
    }
}

impl Merge<'_> {
    /// Makes the changes from `base` to `ours` in their value at an offset.
    fn value(&mut self, at: usize, base: Option<Node>, ours: Node, path: &str, guide: &Guide) {
        let theirs = self.theirs.node(at);
        if base.is_some_and(|it| it.is_same(ours)) || theirs.is_same(ours) {
            return;
        } else if theirs.is_object()
            && ours.is_object()
            && base.is_none_or(Node::is_object)
            && !guide.are_other_variants(theirs, ours)
        {
            return self.object(at, base, ours, path, guide);
        }
        let (before, after, now) = (
            base.map(Node::children).unwrap_or_default(),
            ours.children(),
            theirs.children(),
        );
        if ours.is_array()
            && theirs.is_array()
            && base.is_some_and(Node::is_array)
            && before.len() == after.len()
            && before.len() == now.len()
            && (0..now.len())
                .all(|nth| before[nth].1.is_same(after[nth].1) || before[nth].1.is_same(now[nth].1))
        {
            // Each side has changed other items.
            for (nth, at) in Vec::from_iter(now.iter().map(|it| it.1.span().start))
                .into_iter()
                .enumerate()
                .rev()
            {
                self.value(
                    at,
                    Some(before[nth].1),
                    after[nth].1,
                    path,
                    &guide.child(&nth.to_string()),
                );
            }
            return;
        }
        self.conflicts.extend(
            base.is_none_or(|it| !it.is_same(theirs))
                .then(|| path.to_owned()),
        );
        guide.assign(self.theirs, at, ours);
    }

    fn object(&mut self, at: usize, base: Option<Node>, ours: Node, path: &str, guide: &Guide) {
        let kind = [
            (".components", Kind::Entity),
            (": resources", Kind::Resources),
        ]
        .into_iter()
        .find(|it| guide.shape.is_none() && path.ends_with(it.0));
        let type_of = |key: &str| kind?.1.lookup(key).found();
        // The two sides may spell a type or a field in two ways.
        let find = |theirs: Node, key: &str| {
            let is_it = |other: &str| {
                guide.spelt(other) == guide.spelt(key)
                    || type_of(key).is_some_and(|it| type_of(other) == Some(it))
            };
            theirs
                .children()
                .into_iter()
                .enumerate()
                .find(|(_, it)| is_it(&it.0))
                .map(|(nth, it)| (nth, it.1.span().start))
        };
        let inner = |key: &str| [path, if path.ends_with(':') { " " } else { "." }, key].concat();
        let (members, old) = (
            ours.children(),
            base.map(Node::children).unwrap_or_default(),
        );
        let mut gone = HashMap::from_iter(old.iter().map(|(key, value)| (&**key, *value)));
        let before = Vec::from_iter(members.iter().map(|it| gone.remove(&*it.0)));
        for (nth, ((key, value), mut before)) in members.iter().zip(before).enumerate() {
            let former = self
                .renames
                .iter()
                .find(|it| before.is_none() && it.1 == *key && gone.contains_key(&*it.0));
            if let Some((former, _)) = former.filter(|_| self.theirs.node(at).get(key).is_none()) {
                before = gone.remove(&**former);
                self.theirs.rename(at, former, key);
            }
            if before.is_some_and(|it| it.is_same(*value)) {
                continue;
            }
            let shape = type_of(key).map(|it| it.shape());
            let guide = shape.as_deref().map_or_else(
                || {
                    if key == VALUE_KEY {
                        guide.clone()
                    } else {
                        guide.child(key)
                    }
                },
                |it| Guide::new(Some(it)),
            );
            match find(self.theirs.node(at), key) {
                Some((_, at)) => self.value(at, before, *value, &inner(key), &guide),
                None if before.is_some() => self.conflicts.push(inner(key)),
                None => {
                    let theirs = self.theirs.node(at).children();
                    let next = members
                        .get(nth + 1)
                        .and_then(|next| theirs.iter().position(|it| it.0 == next.0));
                    self.theirs.insert(
                        at,
                        next.unwrap_or(theirs.len()),
                        Some(key),
                        New::Moved(value.text()),
                    );
                }
            }
        }
        for (key, value) in old.iter().filter(|it| gone.contains_key(&*it.0)) {
            if let Some((nth, theirs)) = find(self.theirs.node(at), key) {
                self.conflicts
                    .extend((!self.theirs.node(theirs).is_same(*value)).then(|| inner(key)));
                self.theirs.remove(at, nth);
            }
        }
    }
}
