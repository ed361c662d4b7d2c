//! ecs-scene
