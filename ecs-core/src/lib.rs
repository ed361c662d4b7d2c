//! ecs-core
