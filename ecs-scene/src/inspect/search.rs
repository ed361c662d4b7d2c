//! What is typed in a search box: words that must all be there, or with `-` must not.

use ecs_core::{ComponentType, Entity, World};
use foldhash::HashMap;

/// Each word costs time for each entity.
const MAX_WORDS: usize = 16;

pub(super) struct Word {
    /// In lower case.
    text: String,
    pub is_wanted: bool,
}

impl Word {
    pub fn list(search: &str) -> impl Iterator<Item = Self> {
        let words = search.split_whitespace().filter(|word| *word != "-");
        words.take(MAX_WORDS).map(|word| Self {
            text: word.strip_prefix('-').unwrap_or(word).to_lowercase(),
            is_wanted: !word.starts_with('-'),
        })
    }

    pub fn handle(&self) -> Option<Entity> {
        Entity::from_handle_text(&self.text)
    }

    /// Nearly every such name ends in `Component`, so the word has to match from its start.
    fn is_in_rust_name(&self, name: &str) -> bool {
        name.to_lowercase().starts_with(&self.text)
    }

    /// Whether it is part of `text`, in any letter case.
    pub fn is_in(&self, text: &str) -> bool {
        let word = self.text.as_bytes();
        if word.is_empty() || !self.text.is_ascii() {
            return text.to_lowercase().contains(&self.text);
        }
        (text.as_bytes().windows(word.len())).any(|part| part.eq_ignore_ascii_case(word))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Name,
    Tag,
    Component,
    Prefab,
}

const PREFIXES: [(&str, Scope); 5] = [
    ("prefab:", Scope::Prefab),
    ("name:", Scope::Name),
    ("tag:", Scope::Tag),
    ("has:", Scope::Component),
    ("component:", Scope::Component),
];

struct Term {
    word: Word,
    /// `None` looks everywhere.
    scope: Option<Scope>,
    handle: Option<Entity>,
    /// Whether the word is in the name of each type met so far.
    types: HashMap<ComponentType, bool>,
}

impl Term {
    fn new(mut word: Word) -> Self {
        let prefix = PREFIXES.iter().find(|it| word.text.starts_with(it.0));
        word.text.drain(..prefix.map_or(0, |it| it.0.len()));
        Self {
            scope: prefix.map(|it| it.1),
            handle: word.handle(),
            types: HashMap::default(),
            word,
        }
    }

    fn is_found(&mut self, world: &World, entity: Entity) -> bool {
        let (word, types) = (&self.word, &mut self.types);
        let looks_at = |scope| self.scope.is_none_or(|own| own == scope);
        let fits = |&component: &ComponentType| {
            *(types.entry(component)).or_insert_with(|| {
                word.is_in(component.name())
                    || word.is_in_rust_name(component.value_type().type_name())
            })
        };
        self.handle == Some(entity)
            || looks_at(Scope::Name) && world.name(entity).is_some_and(|name| word.is_in(name))
            || looks_at(Scope::Tag) && world.tags(entity).any(|tag| word.is_in(tag))
            || looks_at(Scope::Prefab)
                && world.prefab_of(entity).is_some_and(|name| word.is_in(name))
            || looks_at(Scope::Component)
                && (world.entity(entity)).is_some_and(|it| it.components().iter().any(fits))
    }
}

/// A search for entities by name, tag, component, prefab or handle.
pub(super) struct Search(Vec<Term>);

impl Search {
    pub fn new(text: &str) -> Self {
        Self(Word::list(text).map(Term::new).collect())
    }

    pub fn words(&self) -> usize {
        self.0.len()
    }

    pub fn matches(&mut self, world: &World, entity: Entity) -> bool {
        (self.0.iter_mut()).all(|term| term.is_found(world, entity) == term.word.is_wanted)
    }
}
