use std::collections::HashMap;

use ecs_scene::prelude::*;
use ecs_scene::schema::{Field, Shape};
use serde::{Deserialize, Serialize};

/// A shape in a notation short enough to compare whole.
fn outline(shape: &Shape) -> String {
    let join = |parts: Vec<String>| parts.join(" ");
    let named = |field: &Field| format!("{}:{}", field.name(), outline(field.shape()));
    match shape {
        Shape::Integer { min, max, .. } => format!("{min}..{max}"),
        Shape::Option(inner) => format!("{}?", outline(inner)),
        Shape::List(item) => format!("[{}]", outline(item)),
        Shape::Tuple(items) => format!(
            "({})",
            join(items.iter().map(|f| outline(f.shape())).collect())
        ),
        Shape::Map { key, value, .. } => format!("<{} {}>", outline(key), outline(value)),
        Shape::Record(record) => {
            format!("{{{}}}", join(record.fields().iter().map(named).collect()))
        }
        Shape::Enum(choice) => {
            let variants = choice.variants().iter();
            let variants =
                variants.map(|v| v.name().to_owned() + &v.data().map(outline).unwrap_or_default());
            variants.collect::<Vec<_>>().join("|")
        }
        Shape::Recursive(name) => format!("^{name}"),
        other => format!("{other:?}"),
    }
}

fn outline_of<C: Component>() -> String {
    outline(ComponentType::of::<C>().schema().shape())
}

#[derive(Data, Default)]
enum Aim {
    #[default]
    Ahead,
    At(Entity),
    Cone {
        half_angle: f32,
    },
}

/// Shoots.
#[derive(Component)]
struct TurretComponent {
    /// Shots left.
    #[component(default = 12, alias = "shots")]
    ammo: u8,
    aim: Aim,
    offset: [f32; 2],
    kills: HashMap<Entity, Vec<Option<i8>>>,
    #[component(skip)]
    _heat: f32,
}

#[test]
fn a_schema_has_names_docs_types_and_defaults() {
    let schema = ComponentType::of::<TurretComponent>().schema();
    assert_eq!((schema.name(), schema.doc()), ("Turret", "Shoots."));
    let ammo = &schema.fields()[0];
    assert_eq!(
        (ammo.aliases(), ammo.doc(), ammo.rust_type()),
        (&["shots"][..], "Shots left.", "u8")
    );
    let defaults: Vec<_> = schema
        .fields()
        .iter()
        .map(|field| field.default().unwrap())
        .collect();
    assert_eq!(defaults, ["12", r#""ahead""#, "[0.0,0.0]", "{}"]);
    assert_eq!(
        outline(schema.shape()),
        "{ammo:0..255 aim:ahead|atEntity|cone{halfAngle:Float} offset:(Float Float) \
         kills:<Entity [-128..127?]>}"
    );
}

#[derive(Component)]
struct Leash {
    owner: Entity,
    length: Option<f32>,
}

#[test]
fn a_type_without_a_default_has_required_fields() {
    let schema = ComponentType::of::<Leash>().schema();
    let required: Vec<_> = schema.fields().iter().map(Field::is_required).collect();
    assert_eq!((required, schema.default()), (vec![true, false], None));
}

#[derive(Serialize, Deserialize)]
enum Expr {
    Zero,
    Not(Box<Expr>),
    Sum(Aim, bool),
    Call { name: String, extra: Value },
}

#[derive(Component, Serialize, Deserialize)]
#[component(serde)]
struct Formula {
    steps: Vec<Expr>,
    rest: Option<Box<Formula>>,
}

#[test]
fn a_foreign_type_is_described_from_its_deserialize() {
    assert_eq!(
        outline_of::<Formula>(),
        "{steps:[Zero|Not^Expr|Sum(ahead|atEntity|cone{halfAngle:Float} Bool)|\
         Call{name:String extra:Any}] rest:^Formula?}"
    );
    assert_eq!(
        ComponentType::of::<Formula>().schema().fields()[0].rust_type(),
        "Vec<Expr>"
    );
}

#[derive(Component, Data)]
struct Tree {
    children: Vec<Tree>,
}

#[derive(Component, Data)]
struct Onion(Vec<Onion>);

#[test]
fn a_type_that_holds_itself_has_a_finite_schema() {
    assert_eq!(outline_of::<Tree>(), "{children:[^Tree]}");
    assert_eq!(outline_of::<Onion>(), "[Any]");
}

#[derive(Component)]
#[component(transient)]
struct Scratch;

#[test]
fn a_transient_component_has_a_name_and_no_saved_form() {
    let schema = ComponentType::of::<Scratch>().schema();
    assert_eq!((schema.name(), schema.shape()), ("Scratch", &Shape::Any));
}
