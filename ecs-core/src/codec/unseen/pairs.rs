//! Which item of an array in a file has become which item of the value, whose order may be another.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::json::{Node, Reader, letters};

/// A scalar at any depth of an item, after the keys that lead to it. Both are free of their spelling.
type Leaf = (String, String);

fn leaves(item: Node, names: &HashMap<String, &str>) -> Vec<Leaf> {
    let (mut leaves, mut pending) = (Vec::new(), vec![(String::new(), item)]);
    while let Some((path, node)) = pending.pop() {
        if node.is_object() || node.is_array() {
            let step = |key: &str| path.chars().chain(['.']).chain(letters(key)).collect();
            pending.extend(
                node.children()
                    .into_iter()
                    .map(|(key, child)| (step(&key), child)),
            );
        } else if let Ok(text) = Reader::new(node.text()).string() {
            leaves.push((
                path,
                names.get(&*text).map_or(&*text, |name| name).to_owned(),
            ));
        } else if node.text() != "null" {
            let number = node.text().parse::<f64>().map(|it| it.to_string());
            leaves.push((path, number.unwrap_or_else(|_| node.text().to_owned())));
        }
    }
    leaves
}

/// For each of the `given` items, the `written` one that agrees with all that it says. `names` has the
/// name of each entity by its written form.
pub(super) fn pair(
    given: &[Node],
    written: &[Node],
    names: &HashMap<String, &str>,
) -> Vec<Option<usize>> {
    let mut holders = HashMap::<Leaf, Vec<usize>>::default();
    for (nth, &item) in written.iter().enumerate() {
        leaves(item, names)
            .into_iter()
            .for_each(|leaf| holders.entry(leaf).or_default().push(nth));
    }
    // A leaf that no item has is an unknown field, or is spelt in another way.
    let lists = |&item| {
        Vec::from_iter(
            leaves(item, &HashMap::default())
                .iter()
                .filter_map(|it| holders.get(it)),
        )
    };
    let mut items = Vec::from_iter(given.iter().map(lists).enumerate());
    // One that leaves fields out fits more items, so it chooses last.
    items.sort_by_key(|(_, lists)| Reverse(lists.len()));
    let (mut places, mut taken) = (vec![None; given.len()], HashSet::default());
    for (nth, lists) in items {
        let fits = |place: &usize| {
            *place < written.len()
                && !taken.contains(place)
                && lists.iter().all(|it| it.binary_search(place).is_ok())
        };
        let shortest = lists.iter().min_by_key(|list| list.len());
        let mut candidates = [nth]
            .into_iter()
            .chain(shortest.into_iter().flat_map(|it| it.iter().copied()));
        places[nth] = candidates.find(fits);
        taken.extend(places[nth]);
    }
    let mut free =
        (0..written.len()).filter(|place| !taken.contains(place) && given.len() == written.len());
    places
        .into_iter()
        .map(|place| place.or_else(|| free.next()))
        .collect()
}
