//! What the game's thread remembers from one poll to the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ecs_core::World;
use ecs_core::reflect::{time_systems, update_count};
use serde::Serialize;

use super::event_log::EventLog;
use super::history::History;
use crate::edit::level::Levels;

/// A page that has not asked for this long counts as closed.
const PATIENCE: Duration = Duration::from_secs(2);

/// Each has a listener for every event. With more, the longest silent loses its.
const MAX_PAGES: usize = 8;

/// A resource that tells a world from the next one that the game may put in its place.
#[derive(Clone, Copy, PartialEq)]
struct WorldMark(u64);

struct Page {
    id: String,
    last_seen: Instant,
    log: EventLog,
    _timing: Arc<()>,
}

#[derive(Default)]
pub(super) struct Session {
    mark: Option<WorldMark>,
    /// The open pages, the longest silent first.
    pages: Vec<Page>,
    pub history: History,
    pub levels: Levels,
    pub mode: Mode,
    /// What the page has asked of the command `edit`.
    pub wants_to_play: Option<bool>,
    /// The updates of the worlds before this one, and of all so far.
    updates: [u64; 2],
}

/// Who runs the world.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(super) enum Mode {
    /// The game.
    #[default]
    Attached,
    /// The command `edit`, with no system running.
    Editing,
    Playing,
}

impl Session {
    /// Catches up with the world, which may not be the one that the history and the listeners are about.
    pub fn attach(&mut self, world: &mut World) {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        if world.resource::<WorldMark>().is_none() {
            world.insert_resource(WorldMark(WORLDS.fetch_add(1, Ordering::Relaxed)));
        }
        let mark = world.resource::<WorldMark>().copied();
        if mark != self.mark {
            self.history.forget_world();
            self.pages.clear();
            (self.mark, self.updates[0]) = (mark, self.updates[1]);
        }
        self.updates[1] = self.updates[0] + update_count(world);
        self.levels.update(world);
    }

    /// Tells this world from the others.
    pub fn world(&self) -> u64 {
        self.mark.map_or(0, |it| it.0)
    }

    /// Notes that a page is open. Events are heard and systems timed only while one is.
    pub fn visit(&mut self, id: String, world: &mut World) -> &EventLog {
        let timing = time_systems(world);
        let known = self.pages.iter().position(|page| page.id == id);
        let log = known.map_or_else(
            || EventLog::start(world, self.updates[1]),
            |nth| self.pages.remove(nth).log,
        );
        if self.pages.len() == MAX_PAGES {
            self.pages.remove(0);
        }
        self.pages.push(Page {
            id,
            last_seen: Instant::now(),
            log,
            _timing: timing,
        });
        &self.pages[self.pages.len() - 1].log
    }

    pub fn forget_closed_pages(&mut self) {
        if (self.pages.first()).is_some_and(|page| page.last_seen.elapsed() > PATIENCE) {
            self.pages.remove(0);
        }
    }
}
