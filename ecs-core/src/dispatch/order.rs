//! The running order of systems, from their priorities and their `before` and `after`.

use std::any::TypeId;

/// That a system runs before or after another, if the world has that one.
#[derive(Clone, Copy)]
pub struct Rule {
    pub(crate) other: TypeId,
    pub(crate) is_before: bool,
}

/// A rule between two systems, each given by its place in the order of priorities.
pub(super) struct Edge {
    pub(super) first: usize,
    pub(super) second: usize,
    /// Whether it is `first` that asked for it.
    pub(super) is_before: bool,
}

/// Sorts `0..count` so that every edge holds, or returns a cycle.
///
/// It is the system that states a rule that moves: `after` holds it back, and `before` gives it
/// the turn of the other one.
pub(super) fn sort(count: usize, edges: &[Edge]) -> Result<Vec<usize>, Vec<usize>> {
    let mut turns: Vec<usize> = (0..count).collect();
    let is_late = |turns: &[usize], edge: &Edge| turns[edge.first] > turns[edge.second];
    while let Some(edge) = (edges.iter()).find(|edge| edge.is_before && is_late(&turns, edge)) {
        turns[edge.first] = turns[edge.second];
    }
    let mut waits = vec![0_usize; count];
    edges.iter().for_each(|edge| waits[edge.second] += 1);
    let mut left: Vec<usize> = (0..count).collect();
    left.sort_by_key(|&system| turns[system]);

    let mut order = Vec::with_capacity(count);
    while let Some(ready) = left.iter().position(|&system| waits[system] == 0) {
        let system = left.remove(ready);
        order.push(system);
        for edge in edges.iter().filter(|edge| edge.first == system) {
            waits[edge.second] -= 1;
        }
    }
    if left.is_empty() {
        Ok(order)
    } else {
        Err(cycle_among(&left, edges))
    }
}

/// Each of the systems waits for another of them, so going back from any one ends in a circle.
fn cycle_among(stuck: &[usize], edges: &[Edge]) -> Vec<usize> {
    let (mut path, mut system) = (Vec::new(), stuck[0]);
    while !path.contains(&system) {
        path.insert(0, system);
        let holds_it_up = |edge: &&Edge| edge.second == system && stuck.contains(&edge.first);
        system = (edges.iter().find(holds_it_up)).map_or(system, |edge| edge.first);
    }
    while path.last() != Some(&system) {
        path.pop();
    }
    path
}
