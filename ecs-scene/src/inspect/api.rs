//! The page's requests, and how each is shared between the two threads.

use ecs_core::Value;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use super::catalog::catalog;
use super::command::Outcome;
use super::edit::{Control, Edit, Progress};
use super::history::StepOrigin;
use super::id::Id;
use super::jobs::Game;
use super::list::{Line, Row, Scan, position};
use super::refusal::{Refusal, Result};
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
    Prefabs,
    Download,
    DownloadBinary,
    View(ViewRequest),
    /// Makes the viewer's list anew.
    List {
        viewer: String,
        search: String,
        expanded: Vec<Id>,
        reveal: Option<Id>,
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
            } => {
                let expanded = expanded.iter().map(|id| id.0).collect();
                let scan = Scan::new(&search, expanded, reveal.map(|id| id.0));
                text(self.list(viewer, scan, reveal).await?)
            }
            Request::Rows {
                viewer,
                first,
                count,
            } => text(self.rows(&viewer, first, count).await?),
            Request::Control(control) => text(game.run(|_, world| control.apply(world)).await??),
            Request::Edit(edit) => {
                let _turn = self.editing.lock().await;
                let begun = game.run(|session, world| edit.begin(world, &mut session.history));
                text(match begun.await?? {
                    Progress::Done(outcome) => outcome,
                    Progress::Planned(step) => self.take_step(StepOrigin::New(Some(step))).await?,
                })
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

    async fn take_step(&self, mut source: StepOrigin) -> Result<Outcome> {
        let mut scan = None;
        (self.game)
            .run_sliced(move |session, world| {
                session.history.advance(world, &mut source, &mut scan)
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
