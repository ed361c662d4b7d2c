//! One component of a template: its merged text, and where each piece of that was written.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use ecs_core::reflect::{Patched, Piece, Problem, Raw, Reader, Tree, ValueType};
use ecs_core::scene_support::{PrefabValue, piece_at, strings_in, unchecked_tree};
use ecs_core::schema::Shape;

use super::Lineage;
use crate::diagnostic::Source;

/// One place where a prefab writes a component.
pub(crate) struct Layer {
    pub source: Arc<Source>,
    /// Such as `Orc/Sword.Weapon`.
    pub path: String,
    /// The prefab, whose names mean its root.
    pub prefab: Arc<Lineage>,
    /// How far below that root the component's entity is.
    pub depth: usize,
}

pub(crate) enum Form {
    Known {
        component: ValueType,
        shape: Arc<Shape>,
        /// Nothing changes it once it is read, so no panic can break it.
        value: AssertUnwindSafe<Arc<PrefabValue>>,
    },
    Unknown {
        data: Raw,
        version: Option<u32>,
    },
}

/// The name of an entity, in a prefab.
#[derive(Clone)]
pub(crate) struct Reference {
    /// Its offset in the value.
    pub at: usize,
    /// How far above the component's entity the root of that prefab is.
    pub depth: usize,
    /// The way down from that root, should there be such a child. `None` for the root itself.
    pub path: Option<String>,
    /// Whether the name starts with that of the prefab, and so means nothing outside it.
    pub is_own: bool,
    pub name: String,
}

pub(crate) struct Inherited {
    pub name: String,
    pub form: Form,
    pub json: Tree,
    /// As the value lists them, which is nearly always by offset.
    pub references: Vec<Reference>,
    /// About how much memory it takes for each instance.
    pub weight: usize,
    pieces: Vec<Piece<Arc<Layer>>>,
}

/// A value that is yet to be read.
pub(crate) struct Draft {
    text: String,
    pieces: Vec<Piece<Arc<Layer>>>,
}

impl Draft {
    /// A value that overrides nothing. It stands at `span`, or was migrated from what does.
    pub fn whole(text: String, span: Range<usize>, layer: Arc<Layer>) -> Self {
        let pieces = vec![Piece {
            start: 0,
            span,
            from: layer,
        }];
        Self { text, pieces }
    }

    /// What the text of `layer` has made of `base`.
    pub fn merged(patched: &Patched, base: &Inherited, layer: &Arc<Layer>) -> Self {
        let mut pieces = Vec::new();
        for Piece {
            start,
            span,
            from: is_base,
        } in patched.pieces()
        {
            if !is_base {
                pieces.push(Piece {
                    start: *start,
                    span: span.clone(),
                    from: layer.clone(),
                });
                continue;
            }
            let later = base.pieces.partition_point(|it| it.start <= span.start);
            let inside = base.pieces[later..].iter().map(|it| it.start);
            for offset in [span.start]
                .into_iter()
                .chain(inside.take_while(|&it| it < span.end))
            {
                let (from, written) = piece_at(&base.pieces, offset..span.end);
                pieces.push(Piece {
                    start: start + offset - span.start,
                    span: written,
                    from: from.clone(),
                });
            }
        }
        Self {
            text: patched.as_str().to_owned(),
            pieces,
        }
    }

    /// `report` gets each problem, placed in the file of its layer.
    pub fn read_known(
        self,
        component: ValueType,
        renamed: &dyn Fn(&str) -> Option<Arc<str>>,
        mut report: impl FnMut(&Arc<Layer>, Problem),
    ) -> Inherited {
        let mut problems = Vec::new();
        let (value, names) = PrefabValue::read(component, &self.text, renamed, &mut problems);
        for problem in problems {
            let (layer, problem) = placed(&self.pieces, problem);
            report(layer, problem);
        }
        let references = names
            .into_iter()
            .map(|(at, name)| Reference::new(&self.pieces, at, name))
            .collect();
        let value = AssertUnwindSafe(Arc::new(value));
        self.finish(
            component.name(),
            Form::Known {
                component,
                shape: component.shape(),
                value,
            },
            references,
        )
    }

    pub fn read_unknown(
        self,
        name: &str,
        version: Option<u32>,
        mut report: impl FnMut(&Arc<Layer>, Problem),
    ) -> Option<Inherited> {
        match Reader::new(&self.text).raw() {
            Ok(data) => Some(self.finish(name, Form::Unknown { data, version }, Vec::new())),
            Err(problem) => {
                let (layer, problem) = placed(&self.pieces, problem);
                report(layer, problem);
                None
            }
        }
    }

    fn finish(self, name: &str, form: Form, references: Vec<Reference>) -> Inherited {
        // Each string in unknown data may be noted as a reference.
        let as_unknown = || 128 + name.len() + 16 * self.text.matches('"').count();
        let weight = self.text.len()
            + match &form {
                Form::Known { value, .. } => {
                    16 + 2 * value.weight()
                        + if value.has_unknown_fields() {
                            as_unknown()
                        } else {
                            0
                        }
                }
                Form::Unknown { .. } => as_unknown(),
            };
        Inherited {
            weight,
            name: name.to_owned(),
            form,
            json: unchecked_tree(self.text),
            references,
            pieces: self.pieces,
        }
    }
}

impl Reference {
    fn new(pieces: &[Piece<Arc<Layer>>], at: usize, name: String) -> Self {
        let (layer, _) = piece_at(pieces, at..at);
        let (path, is_own) = match name.split_once('/') {
            _ if layer.prefab.has(&name) => (None, true),
            Some((root, path)) if layer.prefab.has(root) => (Some(path.to_owned()), true),
            _ => (Some(name.clone()), false),
        };
        Self {
            at,
            depth: layer.depth,
            path,
            is_own,
            name,
        }
    }
}

impl Inherited {
    #[inline]
    pub fn known(&self) -> Option<ValueType> {
        match self.form {
            Form::Known { component, .. } => Some(component),
            Form::Unknown { .. } => None,
        }
    }

    #[inline]
    pub fn value(&self) -> Option<&PrefabValue> {
        match &self.form {
            Form::Known { value, .. } => Some(value),
            Form::Unknown { .. } => None,
        }
    }

    /// What is the same for all spellings of a component.
    #[inline]
    pub fn key(known: Option<ValueType>, name: &str) -> Result<ValueType, &str> {
        known.ok_or(name)
    }

    /// Whether it is the component that a file calls `name`, whose type is `known`.
    #[inline]
    pub fn is(&self, known: Option<ValueType>, name: &str) -> bool {
        Self::key(self.known(), &self.name) == Self::key(known, name)
    }

    #[inline]
    pub fn shape(&self) -> Option<&Shape> {
        match &self.form {
            Form::Known { shape, .. } => Some(shape),
            Form::Unknown { .. } => None,
        }
    }

    /// What the name at an offset of its text means.
    pub fn reference(&self, name: &str, at: usize) -> Cow<'_, Reference> {
        let known = self
            .references
            .binary_search_by(|it| (it.at, &*it.name).cmp(&(at, name)));
        // A value that lacks a required field may not have been read to its end.
        let new = |_| Cow::Owned(Reference::new(&self.pieces, at, name.to_owned()));
        known.map_or_else(new, |nth| Cow::Borrowed(&self.references[nth]))
    }

    /// The strings in its unknown data, sorted, as the references that they may be.
    pub fn mentions(&self) -> Vec<Reference> {
        let mut strings = match &self.form {
            Form::Known { value, .. } if !value.has_unknown_fields() => return Vec::new(),
            _ => strings_in(self.json.as_str(), 0),
        };
        if let Form::Known { value, .. } = &self.form {
            strings.retain(|(_, text)| value.mentions(text));
        }
        strings.sort_unstable_by(|a, b| (&a.1, a.0).cmp(&(&b.1, b.0)));
        strings.dedup_by(|a, b| a.1 == b.1);
        strings
            .into_iter()
            .map(|(at, text)| Reference::new(&self.pieces, at, text.into()))
            .collect()
    }

    /// Moves a problem in its text to the place where that was written.
    pub fn place(&self, problem: Problem) -> (&Arc<Layer>, Problem) {
        placed(&self.pieces, problem)
    }
}

fn placed(pieces: &[Piece<Arc<Layer>>], problem: Problem) -> (&Arc<Layer>, Problem) {
    let (layer, mut problem) = ecs_core::scene_support::placed(pieces, problem);
    problem.prefix_path(&layer.path);
    (layer, problem)
}
