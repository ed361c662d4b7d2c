//! What a step can be, and what observers can see of it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::kinds::{KINDS, Kind};

pub const TAGS: [&str; 2] = ["red", "blue"];
pub const NAMES: [&str; 3] = ["Ann", "Bob", "Cy"];

/// A filter, in terms that the model can read.
pub struct Rule {
    pub with: &'static [Kind],
    pub without: &'static [Kind],
    pub tag: Option<&'static str>,
}

pub const RULES: [Rule; 6] = [
    Rule {
        with: &[],
        without: &[],
        tag: None,
    },
    Rule {
        with: &[Kind::Plain, Kind::HookedColumns],
        without: &[],
        tag: None,
    },
    Rule {
        with: &[Kind::Columns],
        without: &[Kind::HookedMarker],
        tag: None,
    },
    Rule {
        with: &[],
        without: &[Kind::Marker],
        tag: Some("red"),
    },
    Rule {
        with: &[Kind::Sparse],
        without: &[Kind::Marker],
        tag: None,
    },
    Rule {
        with: &[Kind::Plain],
        without: &[Kind::HookedSparse],
        tag: None,
    },
];

/// Each is sometimes absent, since a world takes short cuts where nobody is looking.
#[derive(Clone, Copy, Debug)]
pub struct Observers {
    pub listeners: bool,
    pub signals: bool,
    pub watches: bool,
}

/// One run of a callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Call {
    Attach(Kind),
    Detach(Kind),
    Event(&'static str),
    /// A signal's name, and the index of its rule.
    Signal(&'static str, usize),
    Each,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// The entity that the running callback is about; outside one, the newest.
    Subject,
    /// Counts back through every handle so far, dead and unborn ones included.
    Recent(usize),
}

impl Target {
    pub fn pick<T: Copy>(self, subject: Option<T>, handles: &[T]) -> Option<T> {
        match self {
            Self::Subject => subject.or(handles.last().copied()),
            Self::Recent(back) => handles.iter().rev().cycle().nth(back).copied(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Add(Kind, i32),
    Remove(Kind),
    /// In a callback, a write to its own subject is skipped: what it reaches depends on the moment.
    Write(Kind, i32),
    Enable(Kind, bool),
    Tag(&'static str, bool),
    Activate(bool),
    Destroy,
    Poke,
}

/// What can be done both from outside and from a callback.
#[derive(Clone, Debug)]
pub enum Operation {
    Spawn([Kind; 2], i32),
    Build(Vec<Kind>, i32, Option<&'static str>),
    Change(Target, Change),
}

#[derive(Clone, Debug)]
pub enum Action {
    Perform(Operation),
    SpawnBatch([Kind; 2], usize),
    Create(&'static str),
    Each,
    Clear,
    Poll(usize),
    /// Drops the watch of a rule, opens another and polls it.
    Rewatch(usize),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub script: Vec<Vec<Operation>>,
}

pub fn observers() -> impl Strategy<Value = Observers> {
    any::<[bool; 3]>().prop_map(|[listeners, signals, watches]| Observers {
        listeners,
        signals,
        watches,
    })
}

fn kind() -> impl Strategy<Value = Kind> {
    select(&KINDS)
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        5 => (kind(), 0..100).prop_map(|(kind, value)| Change::Add(kind, value)),
        3 => kind().prop_map(Change::Remove),
        2 => (kind(), 100..200).prop_map(|(kind, value)| Change::Write(kind, value)),
        1 => (kind(), any::<bool>()).prop_map(|(kind, on)| Change::Enable(kind, on)),
        2 => (select(&TAGS), any::<bool>()).prop_map(|(tag, on)| Change::Tag(tag, on)),
        1 => any::<bool>().prop_map(Change::Activate),
        2 => Just(Change::Destroy),
        1 => Just(Change::Poke),
    ]
}

fn operation() -> impl Strategy<Value = Operation> {
    let target =
        prop_oneof![1 => Just(Target::Subject), 3 => (0..12_usize).prop_map(Target::Recent)];
    let built = (
        subsequence(&KINDS, 0..=KINDS.len()).prop_shuffle(),
        0..100,
        proptest::option::of(select(&TAGS)),
    );
    prop_oneof![
        1 => ([kind(), kind()], 0..100).prop_map(|(kinds, value)| Operation::Spawn(kinds, value)),
        1 => built.prop_map(|(kinds, value, tag)| Operation::Build(kinds, value, tag)),
        8 => (target, change()).prop_map(|(target, change)| Operation::Change(target, change)),
    ]
}

pub fn step() -> impl Strategy<Value = Step> {
    let action = prop_oneof![
        40 => operation().prop_map(Action::Perform),
        4 => ([kind(), kind()], 0..4_usize).prop_map(|(kinds, count)| Action::SpawnBatch(kinds, count)),
        2 => select(&NAMES).prop_map(Action::Create),
        3 => Just(Action::Each),
        1 => Just(Action::Clear),
        12 => (0..RULES.len()).prop_map(Action::Poll),
        1 => (0..RULES.len()).prop_map(Action::Rewatch),
    ];
    (action, vec(vec(operation(), 0..4), 0..5)).prop_map(|(action, mut script)| {
        if matches!(action, Action::Clear) {
            // Every entity is then somebody's subject.
            for batch in &mut script {
                batch.retain(|operation| {
                    !matches!(operation, Operation::Change(_, Change::Write(..)))
                });
            }
        }
        Step { action, script }
    })
}
