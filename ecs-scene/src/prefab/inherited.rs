//! One component of a template: its merged text, and where each piece of that was written.

use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use ecs_core::__private::PrefabValue;
use ecs_core::ComponentType;
use ecs_core::format::{Problem, Raw, Reader};
use ecs_core::schema::Schema;

use super::Lineage;
use super::members::{Base, Member};
use super::merge::Merger;
use super::piece::{Piece, moved, piece_at};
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
        component: ComponentType,
        schema: Arc<Schema>,
        /// Nothing changes it once it is read, so no panic can break it.
        value: AssertUnwindSafe<Arc<PrefabValue>>,
    },
    Unknown {
        data: Raw,
        version: Option<u32>,
    },
}

/// The name of an entity, in a prefab.
pub(crate) struct Reference {
    pub span: Range<usize>,
    /// How far above the component's entity the root of that prefab is.
    pub depth: usize,
    /// The way down from that root, should there be such a child. `None` for the root itself.
    pub path: Option<String>,
    pub name: String,
}

pub(crate) struct Inherited {
    pub name: String,
    pub form: Form,
    pub text: String,
    pub references: Vec<Reference>,
    pieces: Vec<Piece<Arc<Layer>>>,
    members: Vec<Member>,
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

    /// What `merger` has just made of `base` and the text of `layer`.
    pub fn merged(merger: &Merger, base: &Inherited, layer: &Arc<Layer>) -> Self {
        let mut pieces = Vec::new();
        for Piece {
            start,
            span,
            from: is_base,
        } in merger.pieces()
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
            text: merger.text().to_owned(),
            pieces,
        }
    }

    /// `report` gets each problem, placed in the file of its layer.
    pub fn read_known(
        self,
        component: ComponentType,
        schema: Arc<Schema>,
        mut report: impl FnMut(&Arc<Layer>, Problem),
    ) -> Inherited {
        let mut problems = Vec::new();
        let (value, spans) = PrefabValue::read(component, &self.text, &mut problems);
        for problem in problems {
            let (layer, problem) = placed(&self.pieces, problem);
            report(layer, problem);
        }
        let references = spans.into_iter().map(|span| self.reference(span)).collect();
        let value = AssertUnwindSafe(Arc::new(value));
        self.finish(
            component.name(),
            Form::Known {
                component,
                schema,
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
        Inherited {
            name: name.to_owned(),
            members: Base::members_of(&self.text, form.schema()),
            form,
            text: self.text,
            references,
            pieces: self.pieces,
        }
    }

    fn reference(&self, span: Range<usize>) -> Reference {
        let (layer, _) = piece_at(&self.pieces, span.clone());
        let name = Reader::at(&self.text, span.start)
            .string()
            .unwrap_or_default();
        let path = match name.split_once('/') {
            _ if layer.prefab.has(&name) => None,
            Some((root, path)) if layer.prefab.has(root) => Some(path.to_owned()),
            _ => Some(name.to_string()),
        };
        Reference {
            span,
            depth: layer.depth,
            path,
            name: name.into_owned(),
        }
    }
}

impl Form {
    fn schema(&self) -> Option<&Schema> {
        match self {
            Self::Known { schema, .. } => Some(schema),
            Self::Unknown { .. } => None,
        }
    }
}

impl Inherited {
    #[inline]
    pub fn known(&self) -> Option<ComponentType> {
        match self.form {
            Form::Known { component, .. } => Some(component),
            Form::Unknown { .. } => None,
        }
    }

    /// What is the same for all spellings of a component.
    #[inline]
    pub fn key(known: Option<ComponentType>, name: &str) -> Result<ComponentType, &str> {
        known.ok_or(name)
    }

    /// Whether it is the component that a file calls `name`, whose type is `known`.
    #[inline]
    pub fn is(&self, known: Option<ComponentType>, name: &str) -> bool {
        Self::key(self.known(), &self.name) == Self::key(known, name)
    }

    #[inline]
    pub fn as_base(&self) -> Base<'_> {
        Base {
            text: &self.text,
            members: &self.members,
            schema: self.form.schema(),
        }
    }

    /// Moves a problem in its text to the place where that was written.
    pub fn place(&self, problem: Problem) -> (&Arc<Layer>, Problem) {
        placed(&self.pieces, problem)
    }
}

fn placed(pieces: &[Piece<Arc<Layer>>], problem: Problem) -> (&Arc<Layer>, Problem) {
    let (layer, mut problem) = moved(pieces, problem);
    problem.prefix_path(&layer.path);
    (layer, problem)
}
