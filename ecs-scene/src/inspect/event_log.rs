//! The events that one page has yet to fetch.

use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use ecs_core::{AnyEvent, UpdateStarted, World, WorldContext};
use serde::Serialize;

use super::id::{Id, Label};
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
}

#[derive(Default)]
struct Recorder {
    filter: Vec<Word>,
    updates: u64,
    events: Vec<LoggedEvent>,
    skipped: u64,
}

impl Recorder {
    fn record(&mut self, event: &dyn AnyEvent, ctx: &WorldContext) {
        self.updates += u64::from(event.downcast_ref::<UpdateStarted>().is_some());
        let subject = || ctx.name(event.entity()?);
        let passes = |word: &Word| {
            let is_there = word.is_in(event.name()) || subject().is_some_and(|it| word.is_in(it));
            is_there == word.is_wanted
        };
        if !self.filter.iter().all(passes) {
            return;
        }
        if self.events.len() == CAPACITY {
            self.skipped += 1;
            return;
        }
        self.events.push(LoggedEvent {
            update: self.updates,
            name: event.name().to_owned(),
            subject: event.entity().map(|entity| Label {
                id: Id(entity),
                name: subject().map(str::to_owned),
                alive: ctx.is_alive(entity),
                absent: ctx.is_absent(entity),
            }),
            payload: (event.to_json(ctx).ok()).filter(|json| json.len() <= MAX_PAYLOAD),
        });
    }
}

/// Once it is dropped, its listener ends at the next event.
pub(super) struct EventLog(Arc<Mutex<Recorder>>);

impl EventLog {
    pub fn start(world: &mut World) -> Self {
        let log = Self(Arc::default());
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

    /// The events since the last call, and how many more there were. `filter` holds from now on.
    pub fn fetch(&self, filter: &str) -> (Vec<LoggedEvent>, u64) {
        let mut recorder = self.lock();
        recorder.filter = Word::list(filter).collect();
        (take(&mut recorder.events), take(&mut recorder.skipped))
    }

    fn lock(&self) -> MutexGuard<'_, Recorder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
