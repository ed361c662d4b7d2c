//! Random edits of commented files, compared with the same edits of the loaded world's JSON.

use std::collections::BTreeMap;
use std::fs;

use ecs_scene::prelude::*;
use ecs_scene::reflect::{Node, Operation};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{LEVEL, PREFABS, Project, dump, project};

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

struct Layout {
    line_end: &'static str,
    unit: &'static str,
    flat_from: usize,
    has_trailing_commas: bool,
    comments: usize,
}

impl Layout {
    fn comment(&mut self, dice: &mut Dice, may_end_line: bool) -> String {
        self.comments += 1;
        match dice.below(7) {
            0 if may_end_line => format!(" // <{}> }} \",", self.comments),
            1 => format!(" /* <{}> ], */", self.comments),
            _ => String::new(),
        }
    }

    fn write(&mut self, node: Node, depth: usize, dice: &mut Dice) -> String {
        let (text, children) = (node.text(), node.children());
        if !(node.is_object() || node.is_array()) {
            return text.to_owned();
        }
        let has_lines = depth < self.flat_from;
        let [inner, outer] = [depth + 1, depth].map(|it| {
            if has_lines {
                self.line_end.to_owned() + &self.unit.repeat(it)
            } else {
                " ".repeat(self.unit.len().min(1))
            }
        });
        let mut out = text[..1].to_owned() + &self.comment(dice, has_lines);
        for (nth, (key, value)) in children.iter().enumerate() {
            let key = if node.is_object() {
                format!("{}:{}", json!(key), " ".repeat(self.unit.len().min(1)))
            } else {
                String::new()
            };
            out += &[
                inner.clone(),
                key,
                self.write(*value, depth + 1, dice),
                self.comment(dice, false),
            ]
            .concat();
            out += if nth + 1 < children.len() || self.has_trailing_commas {
                ","
            } else {
                ""
            };
            out += &self.comment(dice, has_lines);
        }
        out + &outer + &text[text.len() - 1..]
    }
}

fn encode(text: &str, encoding: usize) -> Vec<u8> {
    let text = if encoding % 2 == 1 {
        format!("\u{feff}{text}")
    } else {
        text.to_owned()
    };
    match encoding / 2 {
        0 => text.into_bytes(),
        1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Each comment, with the entity and the path that it is in, in lower case.
fn comments(text: &str) -> BTreeMap<String, String> {
    let place = |at: usize| {
        let (mut node, mut path) = (Node::parse(text).unwrap(), String::new());
        while let Some((key, inner)) = node
            .children()
            .into_iter()
            .find(|it| it.1.span().contains(&at))
        {
            path += &if ["entities", "children", "components"].contains(&&*key) {
                String::new()
            } else {
                format!("{key}/")
            };
            node = inner;
        }
        path.to_lowercase()
    };
    text.match_indices('<')
        .map(|(at, _)| (text[at..].split('>').next().unwrap().to_owned(), place(at)))
        .collect()
}

fn texts(it: &Project) -> [String; 2] {
    ["level.json", "prefabs.json"]
        .map(|name| Scene::read(it.path(name)).unwrap().to_json().unwrap())
}

/// Without what an edit leaves open: the order of siblings and tags, and how numbers are written.
fn plain(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) if items.iter().all(Value::is_string) => json!(
            std::collections::BTreeSet::from_iter(items.iter().map(|it| it.as_str()))
        ),
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|it| it.0 != "siblingIndex")
            .map(|(key, value)| (key.clone(), plain(value)))
            .collect(),
        _ => value.clone(),
    }
}

fn renamed(value: &Value, old: &str, new: &str) -> Value {
    let rename = |it: &str| {
        it.strip_prefix(old)
            .filter(|it| it.is_empty() || it.starts_with('/'))
            .map_or(it.to_owned(), |rest| new.to_owned() + rest)
    };
    match value {
        Value::String(text) => rename(text).into(),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| {
                (
                    rename(key),
                    if key == "label" {
                        value.clone()
                    } else {
                        renamed(value, old, new)
                    },
                )
            })
            .collect(),
        _ => value.clone(),
    }
}

fn field(dice: &mut Dice, keys: &[String]) -> (&'static str, Value) {
    let (number, entity) = (dice.below(13), dice.pick(keys));
    dice.pick(&[
        ("Gun.range", json!(number)),
        ("Gun.shot.damage", json!(number)),
        ("Gun.shot.speed", json!(number)),
        ("Gun.shot", json!({ "damage": number, "speed": 1 })),
        ("Gun.spare", json!({ "damage": number, "speed": 2 })),
        ("Gun.spare", json!(null)),
        ("Gun.spare.speed", json!(number)),
        ("Gun.target", json!(entity)),
        ("Gun.label", json!("a \"é🎮\" // text")),
        ("Gun.aim", json!("first")),
        (
            "Gun.aim",
            json!({ "near": { "within": number, "of": entity } }),
        ),
        ("Gun.aim.near.within", json!(number)),
        ("Price.gold", json!(number)),
        ("Route.points.1.y", json!(number)),
        (
            "Route.points",
            json!([{ "x": 1, "y": number }, { "x": 8, "y": 3 }]),
        ),
        ("Route.grudges", json!({ entity: number })),
        ("Spot.x", json!(number)),
    ])
}

fn play(seed: u64) {
    let dice = &mut Dice(seed);
    let mut layout = Layout {
        line_end: dice.pick(&["\n", "\r\n", "\r"]),
        unit: dice.pick(&["  ", "\t", "    ", ""]),
        flat_from: dice.pick(&[0, 2, 3, 99]),
        has_trailing_commas: dice.below(2) == 0,
        comments: 0,
    };
    let level = LEVEL.replace(r#""Watch":"#, r#""Hut": { "prefab": "Archer", "components": { "Price": {} }, "children": {} }, "Bare": { "components": { "Spot": {} } }, "Watch":"#);
    let (mut it, encoding) = (project(LEVEL), dice.below(6));
    for (name, text) in [("level.json", &*level), ("prefabs.json", PREFABS)] {
        fs::write(
            it.path(name),
            encode(&layout.write(Node::parse(text).unwrap(), 0, dice), encoding),
        )
        .unwrap();
    }
    it.editor = SceneEditor::open(it.path("level.json")).unwrap();
    let mut accepted = 0;
    for step in 0..25 {
        let (before, old_texts) = (dump(&it.path("level.json"))["entities"].clone(), texts(&it));
        let keys = Vec::from_iter(before.as_object().unwrap().keys().cloned());
        let (key, other, (path, value)) = (dice.pick(&keys), dice.pick(&keys), field(dice, &keys));
        let (component, pointer) = (
            path.split('.').next().unwrap(),
            format!("/components/{}", path.replace('.', "/")),
        );
        let (mut expected, name, editor) = (before.clone(), format!("New{step}"), &mut it.editor);
        let (has_field, kind) = (before[&key].pointer(&pointer).is_some(), dice.below(16));
        // The places whose comments may go.
        let mut deleted = vec![format!(
            "{key}/{}/",
            path.split('.').take(2).collect::<Vec<_>>().join("/")
        )];
        let result = match kind {
            0..=3 if has_field => {
                *expected[&key].pointer_mut(&pointer).unwrap() = value.clone();
                editor
                    .set(&key, path, &value.to_string())
                    .inspect_err(|it| panic!("{it}"))
            }
            4..=6
                if has_field
                    && !matches!(
                        editor.origin(&key, &path.split('.').take(2).collect::<Vec<_>>().join(".")),
                        Some(ecs_scene::Origin::Entity { .. })
                    ) =>
            {
                editor.set(&key, path, &value.to_string()).unwrap();
                editor.revert(&key, path).unwrap();
                assert_eq!(editor.unsaved(), [], "{key} {path} in {}", old_texts[0]);
                Ok(())
            }
            7 if has_field => {
                *expected[&key].pointer_mut(&pointer).unwrap() = value.clone();
                editor.batch(|it| {
                    it.set(&key, path, &value.to_string())
                        .and_then(|()| it.apply_to_prefab(&key, path))
                })
            }
            8 => {
                expected = renamed(&before, &key, &name);
                deleted.clear();
                editor.rename(&key, &name).map(|()| {
                    if key.contains('/') {
                        panic!("an inherited child has been renamed")
                    }
                })
            }
            9 => {
                expected[&key]["parent"] = json!(other);
                deleted.clear();
                editor.set_parent(&key, Some(&other))
            }
            10 => {
                let mut going = vec![key.clone()];
                while let Some(parent) = going.pop() {
                    going.extend(
                        keys.iter()
                            .filter(|it| before[*it]["parent"] == parent)
                            .cloned(),
                    );
                    expected.as_object_mut().unwrap().remove(&parent);
                    deleted.push(format!("{parent}/"));
                }
                editor.remove_entity(&key)
            }
            11 => {
                expected[&key]["components"]
                    .as_object_mut()
                    .unwrap()
                    .remove(component);
                deleted = vec![format!("{key}/{component}/")];
                editor.remove_component(&key, component)
            }
            12 => {
                expected[&name] = json!({ "tags": ["new"], "active": false, "components": { "Spot": { "x": 1, "y": 0 } } });
                editor.batch(|it| {
                    it.add_entity(&name)?;
                    it.add_component(&name, "Spot", r#"{ "x": 1 }"#)?;
                    it.tag(&name, "new")
                        .and_then(|()| it.set_active(&name, false))
                })
            }
            13 if before[&key]["components"]["Route"].is_object() => {
                let (points, point) = (
                    expected[&key]["components"]["Route"]["points"]
                        .as_array_mut()
                        .unwrap(),
                    json!({ "x": step, "y": 0 }),
                );
                let nth = dice.below(points.len() + 1);
                deleted = vec![format!("{key}/Route/points//")];
                if nth < points.len() && dice.below(2) == 0 {
                    points.remove(nth);
                    editor.change(&key, &format!("Route.points[{nth}]"), Operation::Remove)
                } else {
                    points.insert(nth, point.clone());
                    editor.change(
                        &key,
                        &format!("Route.points[{nth}]"),
                        Operation::Insert(&point.to_string()),
                    )
                }
            }
            _ => {
                let (tags, tag) = (
                    expected[&key]["tags"].as_array_mut().unwrap(),
                    dice.pick(&["a", "b"]),
                );
                deleted.clear();
                match tags.iter().position(|it| it == tag) {
                    Some(nth) => editor.untag(&key, tag).map(|()| drop(tags.remove(nth))),
                    None => editor.tag(&key, tag).map(|()| tags.push(json!(tag))),
                }
            }
        };
        if result.is_err() {
            assert_eq!(editor.unsaved(), []);
            continue;
        }
        accepted += 1;
        let (after, new_texts) = (it.loaded()["entities"].clone(), texts(&it));
        let story = format!(
            "edit {kind} of {key} {path}\n{}\n{}",
            old_texts[0], new_texts[0]
        );
        if kind == 7 && has_field {
            // Other instances follow the prefab.
            assert_eq!(plain(&after[&key]), plain(&expected[&key]), "{story}");
            deleted.push("prefabs/".to_owned());
        } else {
            assert_eq!(plain(&after), plain(&expected), "{story}");
        }
        for (nth, name) in ["level.json", "prefabs.json"].into_iter().enumerate() {
            let (text, kept) = (&new_texts[nth], comments(&new_texts[nth]));
            assert_eq!(fs::read(it.path(name)).unwrap(), encode(text, encoding));
            assert!(
                !text.replace(layout.line_end, "").contains(['\r', '\n']),
                "{story}"
            );
            for (comment, place) in comments(&old_texts[nth]) {
                assert!(
                    kept.contains_key(&comment)
                        || deleted
                            .iter()
                            .any(|it| place.starts_with(&it.to_lowercase())),
                    "{comment} at {place}: {story}"
                );
            }
        }
    }
    assert!(accepted > 5);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_edits_load_as_intended_and_keep_comments_line_ends_and_encodings(seed: u64) {
        play(seed);
    }
}
