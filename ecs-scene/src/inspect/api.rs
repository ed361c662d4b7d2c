//! The page's requests, and how each is shared between the two threads.

use std::collections::BTreeSet;

use ecs_core::{Value, World};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use super::catalog::catalog;
use super::changes::Versions;
use super::command::Outcome;
use super::control::Control;
use super::edit::Edit;
use super::history::{Step, StepOrigin};
use super::id::{Id, with_titles};
use super::jobs::Game;
use super::list::{Line, Row, Scan, position};
use super::map::{MapRequest, MapScan};
use super::refusal::{Refusal, Result};
use super::session::{Mode, Session};
use super::view::{View, ViewRequest};
use crate::world::SceneExt;

/// The most rows in one answer.
const MAX_ROWS: usize = 300;

/// A page has one list for its tree and one for its picker. The oldest beyond these are dropped.
const MAX_LISTS: usize = 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Request {
    Catalog,
    /// Those that can be spawned.
    Prefabs,
    /// Those that the levels define.
    Definitions,
    /// The entity with a name.
    Find(String),
    Changes,
    Map(MapRequest),
    Download,
    DownloadBinary,
    View(ViewRequest),
    /// Makes the viewer's list anew.
    List {
        viewer: String,
        search: String,
        expanded: Vec<Id>,
        reveal: Option<Id>,
        /// The entity whose line the answer tells, if it has one.
        anchor: Option<Id>,
    },
    /// Part of the viewer's list.
    Rows {
        viewer: String,
        first: usize,
        count: usize,
    },
    Control(Control),
    Edit(Edit),
    Undo,
    Redo,
}

pub(super) struct Api {
    game: Game,
    /// By viewer, oldest first.
    lists: Mutex<Vec<(String, Vec<Line>)>>,
    /// Held from the first poll of an edit to its last, so that those of two pages do not mix.
    editing: Mutex<()>,
}

impl Api {
    pub fn new(game: Game) -> Self {
        Self {
            game,
            lists: Mutex::default(),
            editing: Mutex::default(),
        }
    }

    /// The answer's media type, and its bytes.
    pub async fn answer(&self, request: Request) -> Result<(&'static str, Vec<u8>)> {
        let game = &self.game;
        let json = match request {
            Request::DownloadBinary => {
                return Ok((
                    "application/octet-stream",
                    game.run(|_, world| world.to_bytes()).await??,
                ));
            }
            Request::Catalog => text(catalog()),
            Request::Prefabs => text(
                game.run(|_, world| json!(Vec::from_iter(world.prefabs().map(|it| it.name()))))
                    .await?,
            ),
            Request::Definitions => text(
                game.run(|session, _| {
                    let names = session
                        .levels
                        .all
                        .iter()
                        .flat_map(|it| it.editor.prefab_names());
                    json!(BTreeSet::from_iter(names))
                })
                .await?,
            ),
            Request::Find(name) => text(game.run(move |_, world| world.find(&name).map(Id)).await?),
            Request::Changes => text(
                game.run(|session, _| Versions::of(&session.levels))
                    .await?
                    .compare(),
            ),
            Request::Map(request) => {
                let mut scan = MapScan::new();
                text(
                    game.run_sliced(move |_, world| scan.advance(world, &request))
                        .await?,
                )
            }
            Request::Download => Ok(game.run(|_, world| world.to_json()).await??),
            Request::View(request) => text(
                game.run(|session, world| View::of(world, session, request))
                    .await?,
            ),
            Request::List {
                viewer,
                search,
                expanded,
                reveal,
                anchor,
            } => {
                let expanded = expanded.iter().map(|id| id.0).collect();
                let scan = Scan::new(&search, expanded, reveal.map(|id| id.0));
                text(self.list(viewer, scan, reveal.or(anchor)).await?)
            }
            Request::Rows {
                viewer,
                first,
                count,
            } => text(self.rows(&viewer, first, count).await?),
            Request::Control(control) => text(
                game.run(|session, world| control.apply(world, session))
                    .await??,
            ),
            Request::Edit(edit) => {
                let _turn = self.editing.lock().await;
                text(self.edit(edit).await?)
            }
            Request::Undo | Request::Redo => {
                let _turn = self.editing.lock().await;
                let is_undo = matches!(request, Request::Undo);
                text(
                    self.take_step(if is_undo {
                        StepOrigin::Undo
                    } else {
                        StepOrigin::Redo
                    })
                    .await?,
                )
            }
        };
        Ok(("application/json", json?.into_bytes()))
    }

    /// An edit is planned and made in one poll, unless it needs a search for referrers.
    async fn edit(&self, edit: Edit) -> Result<Outcome> {
        let (mut edit, mut scan) = (Some(edit), None);
        let (mut source, mut planned) = (StepOrigin::New(None), (None, None));
        let mut advance = move |session: &mut Session, world: &mut World| {
            if let Some(mut edit) = edit.take() {
                edit.relocate(world)?;
                let plan = edit.plan(world, &session.levels, session.mode == Mode::Editing)?;
                source = StepOrigin::New(plan.command.map(|command| Step {
                    title: edit.title(world),
                    command,
                }));
                planned = (plan.selection, plan.notice);
            }
            let Some(outcome) = session
                .history
                .advance(world, &mut session.levels, &mut source, &mut scan)
                .transpose()?
            else {
                return Ok(None);
            };
            let select = outcome
                .select
                .or_else(|| planned.0.take()?.subject(&session.levels));
            Ok(Some(Outcome {
                select,
                notice: planned.1.take().or(outcome.notice),
                ..outcome
            }))
        };
        self.game
            .run_sliced(move |session, world| {
                advance(session, world)
                    .map_err(|it| with_titles(world, it))
                    .transpose()
            })
            .await?
    }

    async fn take_step(&self, mut source: StepOrigin) -> Result<Outcome> {
        let mut scan = None;
        (self.game)
            .run_sliced(move |session, world| {
                let done =
                    session
                        .history
                        .advance(world, &mut session.levels, &mut source, &mut scan);
                done.map(|it| it.map_err(|it| with_titles(world, it)))
            })
            .await?
    }

    async fn list(&self, viewer: String, mut scan: Scan, reveal: Option<Id>) -> Result<Value> {
        let found = self
            .game
            .run_sliced(move |_, world| scan.advance(world))
            .await?;
        let ancestors: Vec<Id> = found.ancestors.iter().copied().map(Id).collect();
        let lines = found.into_lines();
        let revealed = reveal.and_then(|id| position(&lines, id));
        let answer = json!({ "total": lines.len(), "revealed": revealed, "ancestors": ancestors });
        let mut lists = self.lists.lock().await;
        lists.retain(|list| list.0 != viewer);
        if lists.len() == MAX_LISTS {
            lists.remove(0);
        }
        lists.push((viewer, lines));
        Ok(answer)
    }

    async fn rows(&self, viewer: &str, first: usize, count: usize) -> Result<Value> {
        let lists = self.lists.lock().await;
        let list = lists.iter().find(|list| list.0 == viewer);
        let lines = list.map_or(&[][..], |list| &list.1);
        let total = lines.len();
        let wanted: Vec<Line> = lines
            .iter()
            .skip(first)
            .take(count.min(MAX_ROWS))
            .copied()
            .collect();
        drop(lists);
        let rows = self
            .game
            .run(move |_, world| Vec::from_iter(wanted.iter().map(|&line| Row::of(world, line))));
        Ok(json!({ "total": total, "rows": rows.await? }))
    }
}

fn text(answer: impl Serialize) -> Result<String> {
    serde_json::to_string(&answer).map_err(|error| Refusal(error.to_string()))
}
