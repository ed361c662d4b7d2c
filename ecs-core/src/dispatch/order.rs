//! The running order of systems, from their priorities and their `before` and `after`.

use std::any::TypeId;

/// Identifies a system in a world. It is higher for one that was added later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct SystemKey(pub(crate) u64);

/// Gives the rules that a system's type states.
pub type Rules = fn() -> Vec<Rule>;

/// That a system runs before or after another.
#[derive(Clone, Copy)]
pub struct Rule {
    pub(crate) other: Other,
    pub(crate) is_before: bool,
}

/// The system that a rule is about.
#[derive(Clone, Copy)]
pub(crate) enum Other {
    /// With the rules that this type states.
    Type(TypeId, Rules),
    Key(SystemKey),
}

/// A rule between two systems, each given by its place in the order of priorities.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) first: usize,
    pub(super) second: usize,
    /// Whether it is `first` that asked for it.
    pub(super) is_before: bool,
}

/// The edges that the rules of these systems make, and those that follow from a chain of rules through
/// systems that the world lacks. The `registered` types may be among the latter.
pub(super) fn edges(
    present: &[(Option<TypeId>, &[Rule], SystemKey)],
    registered: &[(TypeId, Rules)],
) -> [Vec<Edge>; 2] {
    let mut systems = Vec::from_iter(present.iter().map(|&(id, rules, _)| (id, rules.to_vec())));
    let place = |systems: &mut Vec<(Option<TypeId>, Vec<Rule>)>, id, rules: Rules| {
        let known = systems.iter().position(|system| system.0 == Some(id));
        known.unwrap_or_else(|| {
            systems.push((Some(id), rules()));
            systems.len() - 1
        })
    };
    for &(id, rules) in registered {
        place(&mut systems, id, rules);
    }
    let (mut all, mut own) = (Vec::new(), 0);
    while own < systems.len() {
        for Rule { other, is_before } in std::mem::take(&mut systems[own].1) {
            let other = match other {
                Other::Type(id, rules) => Some(place(&mut systems, id, rules)),
                Other::Key(key) => present.iter().position(|system| system.2 == key),
            };
            let Some(other) = other else { continue };
            let (first, second) = if is_before {
                (own, other)
            } else {
                (other, own)
            };
            all.push(Edge {
                first,
                second,
                is_before,
            });
        }
        own += 1;
    }

    let (mut stated, mut implied) = (Vec::new(), Vec::new());
    for &start in all.iter().filter(|edge| edge.first < present.len()) {
        if start.second < present.len() {
            stated.push(start);
            continue;
        }
        let (mut absent, mut next) = (vec![start.second], 0);
        while let Some(&through) = absent.get(next) {
            for edge in all.iter().filter(|edge| edge.first == through) {
                if edge.second >= present.len() {
                    absent.extend((!absent.contains(&edge.second)).then_some(edge.second));
                } else if edge.second != start.first {
                    implied.push(Edge {
                        second: edge.second,
                        ..start
                    });
                }
            }
            next += 1;
        }
    }
    [stated, implied]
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
