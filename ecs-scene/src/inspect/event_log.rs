//! The events that one page has yet to fetch.

use std::mem::{replace, take};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use ecs_core::{AnyEvent, UpdateStarted, World, WorldContext};
use serde::Serialize;

use super::id::{Label, Subject};
use super::search::Word;

/// Between two fetches, events past this many are only counted.
const CAPACITY: usize = 100;

/// The longest payload that is sent, in bytes.
const MAX_PAYLOAD: usize = 4096;

#[derive(Serialize)]
pub(super) struct LoggedEvent {
    update: u64,
    name: String,
    subject: Option<Label>,
    payload: Option<String>,
    /// Why it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

#[derive(Default)]
struct Recorder {
    filter: Vec<Word>,
    updates: u64,
    events: Vec<LoggedEvent>,
    skipped: u64,
    has_been_fetched: bool,
}

impl Recorder {
    fn record(&mut self, event: &dyn AnyEvent, ctx: &WorldContext) {
        self.updates += u64::from(event.downcast_ref::<UpdateStarted>().is_some());
        let subject = || ctx.name(event.entity()?);
        let passes = |word: &Word| {
            let is_there = word.is_in(event.name())
                || subject().is_some_and(|it| word.is_in(it))
                || event.entity().is_some_and(|it| word.handle() == Some(it));
            is_there == word.is_wanted
        };
        if !self.filter.iter().all(passes) {
            return;
        }
        if self.events.len() == CAPACITY {
            self.skipped += 1;
            return;
        }
        let payload = event
            .to_json(ctx)
            .map_err(|it| it.to_string())
            .and_then(|json| match json.len() {
                ..=MAX_PAYLOAD => Ok(json),
                length => Err(format!("it has {length} bytes")),
            });
        self.events.push(LoggedEvent {
            update: self.updates,
            name: event.name().to_owned(),
            subject: event.entity().map(|entity| Label {
                id: Subject::Entity(entity),
                name: subject().map(str::to_owned),
                alive: ctx.is_alive(entity),
                absent: ctx.is_absent(entity),
            }),
            problem: payload.as_ref().err().cloned(),
            payload: payload.ok(),
        });
    }
}

/// Once it is dropped, its listener ends at the next event.
pub(super) struct EventLog(Arc<Mutex<Recorder>>);

impl EventLog {
    /// `updates` is how many there have been.
    pub fn start(world: &mut World, updates: u64) -> Self {
        let log = Self(Arc::new(Mutex::new(Recorder {
            updates,
            ..Recorder::default()
        })));
        let recorder = Arc::downgrade(&log.0);
        let subscription = Arc::new(OnceLock::new());
        let own = subscription.clone();
        let listener = move |event: &dyn AnyEvent, ctx: &mut WorldContext| {
            if let Some(recorder) = recorder.upgrade() {
                Self(recorder).lock().record(event, ctx);
            } else if let Some(&own) = own.get() {
                ctx.off(own);
            }
        };
        subscription.get_or_init(|| world.on_named("*", listener));
        log
    }

    /// The events since the last call, how many more there were, and whether this is the first call. `filter` holds
    /// from now on.
    pub fn fetch(&self, filter: &str) -> (Vec<LoggedEvent>, u64, bool) {
        let mut recorder = self.lock();
        recorder.filter = Word::list(filter).collect();
        (
            take(&mut recorder.events),
            take(&mut recorder.skipped),
            !replace(&mut recorder.has_been_fetched, true),
        )
    }

    fn lock(&self) -> MutexGuard<'_, Recorder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
