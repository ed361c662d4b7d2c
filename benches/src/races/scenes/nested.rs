//! Strings, lists of structs, enums and references.
//!
//! Each side has the types with its own derives. serde's side leaves a reference as a name.

use serde::{Deserialize, Serialize};

use super::{Components, entity_name};

macro_rules! types {
    ($reference:ty, $(#[$component:meta])*; $(#[$data:meta])*) => {
        $(#[$component])*
        pub struct Character {
            pub title: String,
            pub portrait: String,
            pub level: u32,
            pub class: Class,
        }

        $(#[$component])*
        pub struct Inventory {
            pub gold: u32,
            pub items: Vec<Item>,
        }

        $(#[$component])*
        pub struct Orders {
            pub leader: Option<$reference>,
            pub task: Task,
        }

        $(#[$data])*
        pub struct Item {
            pub name: String,
            pub count: u16,
            pub weight: f32,
        }

        $(#[$data])*
        #[derive(Clone, Copy)]
        pub enum Class {
            Warrior,
            Ranger,
            Mage,
        }

        $(#[$data])*
        pub enum Task {
            Idle,
            Wait(f32),
            Attack { target: $reference, range: f32 },
        }
    };
}

mod ours {
    use ecs_scene::prelude::*;

    types!(Entity, #[derive(Component)]; #[derive(Data)]);
}

mod typed {
    use serde::{Deserialize, Serialize};

    types!(
        String,
        #[derive(Serialize, Deserialize)];
        #[derive(Serialize, Deserialize)] #[serde(rename_all = "camelCase")]
    );
}

use typed::{Character, Class, Inventory, Item, Orders, Task};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Typed {
    character: Character,
    inventory: Inventory,
    orders: Orders,
}

impl Components for Typed {
    const FILE: &str = "nested.json";
    const ENTITIES: usize = 20_000;

    fn of(nth: usize) -> Self {
        let random = &mut fastrand::Rng::with_seed(nth as u64);
        let anyone = |random: &mut fastrand::Rng| entity_name(random.usize(..Self::ENTITIES));
        let item = |random: &mut fastrand::Rng| Item {
            name: ["rope", "healing potion", "arrow", "iron key"][random.usize(..4)].into(),
            count: random.u16(1..40),
            weight: f32::from(random.u8(1..)) / 20.0,
        };
        Self {
            character: Character {
                title: format!("Guard {nth} of the northern gate"),
                portrait: format!("portraits/guard_{}.png", nth % 50),
                level: random.u32(1..60),
                class: [Class::Warrior, Class::Ranger, Class::Mage][random.usize(..3)],
            },
            inventory: Inventory {
                gold: random.u32(..5000),
                items: (0..random.usize(..7)).map(|_| item(random)).collect(),
            },
            orders: Orders {
                leader: random.bool().then(|| anyone(random)),
                task: match random.u8(..3) {
                    0 => Task::Idle,
                    1 => Task::Wait(random.f32() * 10.0),
                    _ => Task::Attack {
                        target: anyone(random),
                        range: 2.5,
                    },
                },
            },
        }
    }
}
