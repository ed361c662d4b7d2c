//! Draws the results of a run: a bar for each row, our time over that of the fastest peer.

use std::fmt::{self, Write};
use std::fs;
use std::path::Path;

use super::results::{Comparison, Results, Row};
use crate::Outcome;

/// The lanes of other libraries start with these. The rest are baselines, such as a plain `Vec`.
const PEERS: [&str; 6] = [
    "hecs",
    "bevy_ecs",
    "bevy_replicon",
    "shipyard",
    "sky_ecs",
    "serde_json",
];

/// Rows with one of these in their name repeat another row in a different style.
const VARIATIONS: [&str; 4] = [", for_each", ", chunks", "View, ", ", only "];

/// Generous, since the viewer chooses the font.
const LETTER_WIDTH: f64 = 7.5;
const PLOT_WIDTH: f64 = 310.0;
/// On each side of the plot, for a figure at the end of its bar.
const MARGIN: f64 = 50.0;
const PEERS_WIDTH: f64 = 140.0;
const TOP: f64 = 84.0;
const STEP: f64 = 22.0;

/// The chart has a background of its own, since a page's theme need not be the system's.
const STYLE: &str = "
svg { --page: #ffffff; --text: #1f2328; --faint: #59636e; --grid: #d8dee4; --won: #0969da; --lost: #bc4c00 }
@media (prefers-color-scheme: dark) {
  svg { --page: #0d1117; --text: #e6edf3; --faint: #9198a1; --grid: #30363d; --won: #4493f8; --lost: #f0883e }
}
text { font: 13px system-ui, sans-serif; fill: var(--text, black) }
.title { font-size: 16px; font-weight: 600 }
.faint { fill: var(--faint, gray) }
.page { fill: var(--page, white) }
.won { fill: var(--won, blue) }
.lost { fill: var(--lost, orange) }
.grid { stroke: var(--grid, silver) }
.tie { stroke: var(--faint, gray) }
";

pub fn chart(results: &Path, picture: &Path) -> Outcome {
    let read = || -> Outcome<Results> { Ok(serde_json::from_slice(&fs::read(results)?)?) };
    let run = read().map_err(|error| format!("cannot read {}: {error}", results.display()))?;
    let bars: Vec<_> = run.rows.iter().filter_map(bar).collect();
    if bars.is_empty() {
        return Err(format!("no row of {} has a peer", results.display()).into());
    }
    fs::write(picture, draw(&bars, run.rounds)?)
        .map_err(|error| format!("cannot write {}: {error}", picture.display()).into())
}

fn bar(row: &Row) -> Option<(&str, &Comparison)> {
    if VARIATIONS.iter().any(|part| row.work.contains(part)) {
        return None;
    }
    let is_peer = |other: &&Comparison| PEERS.iter().any(|peer| other.contender.starts_with(peer));
    let peers = row.others.iter().filter(is_peer);
    Some((&row.work, peers.max_by(|a, b| a.ratio.total_cmp(&b.ratio))?))
}

fn draw(bars: &[(&str, &Comparison)], rounds: usize) -> Result<String, fmt::Error> {
    let letters = bars.iter().map(|(work, _)| work.len()).fold(0, usize::max);
    let names_end = 16.0 + LETTER_WIDTH * letters as f64;
    let peers_start = names_end + PLOT_WIDTH + 2.0 * MARGIN;
    let width = peers_start + PEERS_WIDTH;
    // The scale is logarithmic, so that twice as fast and twice as slow are equally long.
    let powers = || bars.iter().map(|(_, peer)| peer.ratio.log2());
    let low = powers().fold(-1.0, f64::min).floor();
    let high = powers().fold(1.0, f64::max).ceil();
    let x_of = |power: f64| names_end + MARGIN + (power - low) / (high - low) * PLOT_WIDTH;
    let bottom = TOP + STEP * bars.len() as f64;
    let height = bottom + 16.0;
    let title = "Our time over that of the fastest peer";
    let note = format!("Less than 1 is faster. Medians of {rounds} rounds, each in a new process.");

    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img">
<title>{title}</title>
<style>{STYLE}</style>
<rect class="page" width="100%" height="100%" rx="6"/>"#
    )?;
    text(&mut svg, [16.0, 26.0], "start", "title", title)?;
    text(&mut svg, [16.0, 46.0], "start", "faint", &note)?;
    text(
        &mut svg,
        [peers_start, TOP - 8.0],
        "start",
        "faint",
        "Fastest peer",
    )?;
    let powers_per_line = ((high - low) / 8.0).ceil() as i32;
    for power in (low as i32..=high as i32).filter(|power| power % powers_per_line == 0) {
        let x = x_of(power.into());
        let class = if power == 0 { "tie" } else { "grid" };
        writeln!(svg, r#"<path class="{class}" d="M{x:.1} {TOP}V{bottom}"/>"#)?;
        let label = match power {
            ..0 => format!("1/{}", f64::from(-power).exp2()),
            _ => f64::from(power).exp2().to_string(),
        };
        text(&mut svg, [x, TOP - 8.0], "middle", "faint", &label)?;
    }
    for (nth, (work, peer)) in bars.iter().enumerate() {
        let y = TOP + STEP * nth as f64 + 4.0;
        let (tie, end) = (x_of(0.0), x_of(peer.ratio.log2()));
        let (class, anchor, gap) = if peer.ratio <= 1.0 {
            ("won", "end", -5.0)
        } else {
            ("lost", "start", 5.0)
        };
        writeln!(
            svg,
            r#"<path class="{class}" d="M{tie:.1} {y}H{end:.1}v14H{tie:.1}z"/>"#
        )?;
        let (y, ratio) = (y + 11.5, format!("{:.2}", peer.ratio));
        text(&mut svg, [names_end, y], "end", "name", work)?;
        text(&mut svg, [end + gap, y], anchor, "ratio", &ratio)?;
        text(
            &mut svg,
            [peers_start, y],
            "start",
            "faint",
            &peer.contender,
        )?;
    }
    Ok(svg + "</svg>\n")
}

fn text(svg: &mut String, [x, y]: [f64; 2], anchor: &str, class: &str, words: &str) -> fmt::Result {
    let words = words
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    writeln!(
        svg,
        r#"<text class="{class}" x="{x:.1}" y="{y}" text-anchor="{anchor}">{words}</text>"#
    )
}
