//! A web page that shows a running world, and edits it.
//!
//! `server` has a thread of its own, on which it does all that needs no world. The rest it hands to
//! the game's thread as `jobs`, each short enough for a frame. The page's files are in `page/`.

mod api;
mod catalog;
mod changes;
mod command;
mod control;
mod edit;
mod event_log;
mod history;
mod id;
mod items;
mod jobs;
mod list;
mod map;
mod origins;
mod record;
mod references;
mod refusal;
mod search;
mod server;
mod session;
mod target;
mod view;

use std::{fmt, io};

use ecs_core::World;
use jobs::Jobs;
use server::Server;
use session::Session;

/// How many entities a job may look at in one poll.
const SLICE: usize = 2048;

/// Serves a web page that shows a running world, and edits it and the files of its level.
///
/// ```
/// use ecs_scene::prelude::*;
///
/// let mut world = World::new();
/// let mut inspector = ecs_scene::Inspector::start()?;
/// println!("{}", inspector.url());
/// for _frame in 0..60 {
///     inspector.poll(&mut world);
///     world.update(1.0 / 60.0);
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// Only this machine can connect, and only with the token in the address. Dropping the inspector
/// closes the port.
pub struct Inspector {
    server: Server,
    jobs: Jobs,
    session: Session,
}

impl Inspector {
    /// Starts to listen on a free port of the loopback interface, on a new thread.
    ///
    /// # Errors
    ///
    /// If the system gives no port, no thread or no random bytes.
    pub fn start() -> io::Result<Self> {
        let (game, jobs) = jobs::channel();
        Ok(Self {
            server: Server::start(game)?,
            jobs,
            session: Session::default(),
        })
    }

    /// The page's address. It holds a random token, so whoever knows it can edit the world.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Answers the page, and makes its edits. Call it once a frame, paused or not, outside
    /// [`World::update`].
    ///
    /// It never waits, and spreads a walk over a large world across many calls.
    ///
    /// # Panics
    ///
    /// If an edit runs a hook, a listener or a system that panics.
    pub fn poll(&mut self, world: &mut World) {
        self.session.forget_closed_pages();
        self.jobs.run(&mut self.session, world);
    }
}

/// For the command `edit`, which makes a new world for each Play and Stop.
#[cfg(feature = "cli")]
impl Inspector {
    pub(crate) fn set_playing(&mut self, plays: bool) {
        self.session.mode = if plays {
            session::Mode::Playing
        } else {
            session::Mode::Editing
        };
    }

    /// Whether the page has pressed Play or Stop since the last call.
    pub(crate) fn take_request(&mut self) -> Option<bool> {
        self.session.wants_to_play.take()
    }

    /// The level in a file, with its unsaved changes.
    pub(crate) fn edited(&self, level: &crate::parse::Scene) -> Option<crate::parse::Scene> {
        let mut scenes = self.session.levels.all.iter().map(|it| it.editor.scene());
        scenes.find(|it| it.on_disk == level.on_disk).cloned()
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}
