use std::collections::BTreeMap;

use ecs_scene::prelude::*;
use ecs_scene::reflect::{Operation, Patch, Problem, Tree};
use proptest::prelude::*;

#[derive(Data)]
enum Gait {
    Walk { speed: u8, stride: u8 },
    Fly { speed: u8 },
}

#[derive(Data)]
struct Limits {
    low: u8,
    #[data(alias = "top")]
    high: u8,
}

#[derive(Component)]
struct MoverComponent {
    gait: Gait,
    limits: Limits,
    costs: BTreeMap<String, u8>,
}

/// The tables below are easier to read with `'` for `"`.
fn json(text: &str) -> String {
    text.replace('\'', "\"")
}

fn applied(patch: Patch, live: &str) -> Result<String, Problem> {
    let patched = patch.apply(&Tree::parse(&json(live))?)?;
    Ok(patched.as_str().replace('"', "'"))
}

fn mover() -> std::sync::Arc<ecs_scene::schema::Shape> {
    ComponentType::of::<MoverComponent>().value_type().shape()
}

#[test]
fn a_difference_changes_only_what_differs() {
    for [before, after, live, expected] in [
        ["[1,5,3]", "[1,2,3]", "[7,6,9]", "[7,2,9]"],
        ["[1,2,9]", "[1,2]", "[0,1,2,9,4]", "[0,1,2,4]"],
        ["[1,2,9]", "[1,2]", "[1,2,8]", "[1,2]"],
        ["[1,2,9]", "[1,2]", "[2]", "[2]"],
        ["[1,3]", "[1,2,3]", "[1,3,4]", "[1,2,3,4]"],
        [
            "{'a':1,'b':2}",
            "{'a':1}",
            "{'a':5,'b':3,'c':4}",
            "{'a':5,'c':4}",
        ],
        ["{'a':1}", "{'a':2}", "{'c':3}", "{'c':3}"],
        [
            "{'a':1,'n':0}",
            "{'a':2,'n':0}",
            "{'a':1,'n':1.50}",
            "{'a':2,'n':1.50}",
        ],
    ] {
        let (before, after) = (json(before), json(after));
        let patch = Patch::between(&before, &after, None).unwrap();
        let result = applied(patch.item_by_item(), live).unwrap();
        assert_eq!(result, expected, "{before} to {after}, on {live}");
    }
}

#[test]
fn a_list_changes_whole_and_the_patch_wins_unless_told_otherwise() {
    let patch = Patch::between("[1,5]", "[1,2]", None).unwrap();
    assert_eq!(applied(patch, "[7,6]").unwrap(), "[1,2]");
    assert_eq!(
        applied(patch.keeping_conflicts(), "[7,6]").unwrap(),
        "[7,6]"
    );
    assert_eq!(
        applied(patch.keeping_conflicts(), "[1,5]").unwrap(),
        "[1,2]"
    );
}

#[test]
fn a_difference_never_mixes_variants() {
    let walk = |speed: u8, stride: u8| {
        format!("{{'gait':{{'walk':{{'speed':{speed},'stride':{stride}}}}}}}")
    };
    let (fly, shape) = ("{'gait':{'fly':{'speed':9}}}".to_owned(), mover());
    for [before, after, live, expected] in [
        [&walk(1, 1), &walk(2, 1), &walk(1, 7), &walk(2, 7)],
        [&walk(1, 1), &walk(2, 1), &fly, &fly],
        [&walk(1, 1), &fly, &walk(1, 7), &fly],
    ] {
        let (before, after) = (json(before), json(after));
        let patch = Patch::between(&before, &after, Some(&shape)).unwrap();
        assert_eq!(&applied(patch, live).unwrap(), expected);
    }
}

#[test]
fn a_difference_never_mixes_the_variants_of_a_tagged_serde_enum() {
    macro_rules! check {
        ($($tag:meta),*; $text:literal) => {{
            #[derive(Component, serde::Serialize, serde::Deserialize)]
            #[component(serde, name = $text)]
            #[serde($($tag),*)]
            enum Pace {
                Walk { speed: u8 },
                Fly { speed: u8 },
            }
            let shape = ComponentType::of::<Pace>().value_type().shape();
            let [slow, fast, flying] = [Pace::Walk { speed: 1 }, Pace::Walk { speed: 2 }, Pace::Fly { speed: 9 }]
                .map(|pace| serde_json::to_string(&pace).unwrap());
            let patch = Patch::between(&slow, &fast, Some(&shape)).unwrap();
            assert_eq!(json(&applied(patch, &flying).unwrap()), flying);
            assert_eq!(json(&applied(patch, &slow.replace('1', "5")).unwrap()), fast);
        }};
    }
    check!(tag = "t"; "InternalPace");
    check!(tag = "t", content = "c"; "AdjacentPace");
}

#[test]
fn an_override_merges_structs_and_an_assignment_replaces_fields() {
    let live = "{'limits':{'low':1,'high':2},'costs':{'a':1}}";
    let (given, shape) = (json("{'Limits':{'top':9},'costs':{'b':2}}"), mover());
    assert_eq!(
        applied(Patch::overriding(&given, Some(&shape)).unwrap(), live).unwrap(),
        "{'Limits':{'low':1,'top':9},'costs':{'b':2}}"
    );
    assert_eq!(
        applied(Patch::assigning(&given, Some(&shape)).unwrap(), live).unwrap(),
        "{'Limits':{'top':9},'costs':{'b':2}}"
    );
}

#[test]
fn an_operation_acts_at_the_end_of_its_path() {
    let at = |path: &str, operation| {
        let path = Vec::from_iter(path.split_terminator('.').map(String::from));
        applied(Patch::at(&path, operation)?, "{'a':[1,2],'b':0}")
    };
    for (path, operation, expected) in [
        ("", Operation::Set("3"), "3"),
        ("a.1", Operation::Set(" 9 "), "{'a':[1,9],'b':0}"),
        ("a.0", Operation::Insert("9"), "{'a':[9,1,2],'b':0}"),
        ("a.2", Operation::Insert("9"), "{'a':[1,2,9],'b':0}"),
        ("c", Operation::Insert("9"), "{'a':[1,2],'b':0,'c':9}"),
        ("a.0", Operation::Remove, "{'a':[2],'b':0}"),
        ("a", Operation::Remove, "{'b':0}"),
    ] {
        assert_eq!(at(path, operation).unwrap(), expected);
    }
    for (path, operation, words) in [
        ("a.2", Operation::Set("9"), "no part `2`"),
        ("a.-1", Operation::Insert("9"), "no part `-1`"),
        ("", Operation::Remove, "the whole value"),
        ("b.x", Operation::Set("9"), "no part `x`"),
        ("b", Operation::Insert("9"), "already"),
    ] {
        assert!(at(path, operation).unwrap_err().message().contains(words));
    }
}

#[test]
fn text_that_is_not_one_value_is_refused_and_spaces_are_not() {
    for text in ["", "{", "[1,,2]", "1 2"] {
        assert!(Tree::parse(text).is_err(), "{text}");
        assert!(Patch::between(text, "1", None).is_err(), "{text}");
        assert!(Patch::between("1", text, None).is_err(), "{text}");
        assert!(Patch::overriding(text, None).is_err(), "{text}");
        assert!(Patch::at(&[], Operation::Set(text)).is_err(), "{text}");
        assert!(Patch::assigning(text, None).is_err(), "{text}");
    }
    let patch = Patch::between(r#" {"a":1}"#, r#"/**/{"a":2} "#, None).unwrap();
    assert_eq!(
        applied(patch, "\n{'a':1,'b':2}\n").unwrap(),
        "{'a':2,'b':2}"
    );
}

fn values() -> impl Strategy<Value = Value> {
    let leaves = prop_oneof![
        Just(Value::Null),
        (0..3).prop_map(Value::from),
        "[a\"é]?".prop_map(Value::from)
    ];
    leaves.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[ab\"]?", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_difference_turns_before_into_after_and_any_value_into_json(
        before in values(), after in values(), other in values(),
    ) {
        let texts = [&before, &after].map(Value::to_string);
        let between = Patch::between(&texts[0], &texts[1], None).unwrap();
        let result = |patch: Patch, text: String| {
            let patched = patch.apply(&Tree::parse(&text).unwrap()).unwrap();
            serde_json::from_str::<Value>(patched.as_str()).unwrap()
        };
        for patch in [between, between.item_by_item(), between.item_by_item().keeping_conflicts()] {
            // With spaces, no part is equal as text, so the patch has to go all the way down.
            result(patch, format!("{other:#}"));
            prop_assert_eq!(&result(patch, before.to_string()), &after);
        }
    }
}
