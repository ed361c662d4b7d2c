//! Changes to how the world runs, and to the files on disk. None is a part of the history.

use ecs_core::World;
use ecs_core::reflect::{set_system_enabled, step_once};
use serde::Deserialize;

use super::command::Outcome;
use super::refusal::{Refusal, Result};
use super::session::{Mode, Session};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Control {
    Pause(bool),
    Step,
    /// As it was typed.
    TimeScale(String),
    System {
        system: u64,
        on: bool,
    },
    /// Starts the edited level, or goes back to editing it.
    Play(bool),
    Save,
    /// Takes up the files that have changed on disk.
    Reapply,
}

impl Control {
    pub fn apply(self, world: &mut World, session: &mut Session) -> Result<Outcome> {
        match self {
            Self::Step | Self::System { .. } if session.mode == Mode::Editing => {
                return Err(Refusal("no system runs until you press Play".into()));
            }
            Self::Play(_) if session.mode == Mode::Attached => {
                return Err(Refusal("only the command `edit` plays and stops".into()));
            }
            Self::Pause(true) => world.pause(),
            Self::Pause(false) => world.resume(),
            Self::Step => {
                world.pause();
                step_once(world);
            }
            Self::TimeScale(text) => {
                let scale = text
                    .parse()
                    .ok()
                    .filter(|scale| (0.0..=1000.0).contains(scale));
                let wrong = || Refusal("expected a number from 0 to 1000".into());
                world.set_time_scale(scale.ok_or_else(wrong)?);
            }
            Self::System { system, on } => _ = set_system_enabled(world, system, on),
            Self::Play(plays) => session.wants_to_play = Some(plays),
            Self::Save => session.levels.save()?,
            Self::Reapply => (0..session.levels.all.len())
                .try_for_each(|nth| session.levels.reapply(world, nth))?,
        }
        Ok(Outcome::default())
    }
}
