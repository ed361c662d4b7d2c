//! The unsaved changes of each file. This runs on the server's thread.

use serde::Serialize;
use similar::TextDiff;

use crate::diagnostic::SceneErrorKind;
use crate::edit::inspection::bytes_over;
use crate::edit::level::Levels;
use crate::parse::Scene;

/// What the game's thread hands over.
pub(super) struct Versions {
    /// Each file as it was saved and as it is, with the number of its level.
    files: Vec<(usize, [Scene; 2])>,
    conflicts: Vec<String>,
    problems: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Changes {
    files: Vec<FileChange>,
    conflicts: Vec<String>,
    problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FileChange {
    level: usize,
    name: String,
    /// In the unified format, or empty.
    diff: String,
    has_changed_on_disk: bool,
}

impl Versions {
    pub fn of(levels: &Levels) -> Self {
        let files = levels
            .all
            .iter()
            .enumerate()
            .flat_map(|(nth, it)| it.editor.versions().into_iter().map(move |it| (nth, it)));
        Self {
            files: files.collect(),
            conflicts: levels
                .all
                .iter()
                .flat_map(|it| it.conflicts.clone())
                .collect(),
            problems: levels.problems.values().map(|it| it.1.clone()).collect(),
        }
    }

    pub fn compare(self) -> Changes {
        let mut problems = self.problems;
        let compare = |(level, [saved, edited]): (usize, [Scene; 2])| {
            let [old, new] = [&saved, &edited].map(|it| it.source().text());
            let diff = (old != new).then(|| {
                let lines = TextDiff::configure()
                    .timeout(std::time::Duration::from_secs(1))
                    .diff_lines(old, new);
                lines
                    .unified_diff()
                    .context_radius(2)
                    .missing_newline_hint(false)
                    .to_string()
            });
            let error = bytes_over(saved.on_disk.as_ref()?, &saved, "").err();
            let has_changed_on_disk = error
                .as_ref()
                .is_some_and(|it| it.kind() == SceneErrorKind::Changed);
            problems.extend(
                error
                    .filter(|_| diff.is_some() && !has_changed_on_disk)
                    .map(|it| format!("{it:#}")),
            );
            (diff.is_some() || has_changed_on_disk).then(|| FileChange {
                level,
                name: saved.source().name().to_owned(),
                diff: diff.unwrap_or_default(),
                has_changed_on_disk,
            })
        };
        Changes {
            files: self.files.into_iter().filter_map(compare).collect(),
            conflicts: self.conflicts,
            problems,
        }
    }
}
