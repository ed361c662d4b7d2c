//! ecs-derive
