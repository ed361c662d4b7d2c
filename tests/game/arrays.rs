use crate::support::*;

const SIDE: usize = 40;

#[derive(Data, Clone, PartialEq, Debug)]
struct Row<const N: usize>([i16; N]);

#[derive(Component, Clone, PartialEq, Debug)]
struct ChunkComponent {
    #[component(default = 7)]
    id: u8,
    blocks: [u8; 1024],
    grid: [[bool; SIDE]; 2],
    spare: Option<Box<[f32; 33]>>,
    rows: Vec<Row<50>>,
    seats: [Option<Entity>; 64],
}

#[test]
fn arrays_of_any_length_are_saved_and_walked() {
    let (mut world, mut chunk) = (World::new(), ChunkComponent::default());
    let entity = world.create_entity("Chunk").unwrap().id();
    (chunk.blocks[1023], chunk.grid[1][39], chunk.seats[63]) = (9, true, Some(entity));
    (chunk.spare, chunk.rows) = (Some(Box::new([0.5; 33])), vec![Row([-1; 50])]);
    world.add(entity, chunk.clone()).unwrap();
    let twin = world.duplicate(entity).unwrap();
    assert_eq!(
        world.get::<ChunkComponent>(twin).unwrap().seats[63],
        Some(twin)
    );
    world.restore_scene(&save(&world)).unwrap();
    chunk.seats[63] = world.find("Chunk");
    assert_eq!(
        world.get::<ChunkComponent>(world.entities()[0]),
        Some(&chunk)
    );
}

#[test]
fn another_length_is_refused_with_its_place() {
    for length in [0, 1023, 1030] {
        let text = json!({ "blocks": vec![0; length] }).to_string();
        let error = World::new()
            .component_from_json::<ChunkComponent>(&text)
            .unwrap_err();
        assert_says(&error, "Chunk.blocks");
        assert_says(&error, "1024");
    }
}
