//! Meshes, lights and bodies: plain data, which a renderer or a physics engine would read.
//!
//! A field that a scene sets and that is not here gives a warning, and comes back in the next save.

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use crate::movement::Vec3;

/// Red, green and blue, each from 0 to 1.
type Color = [f32; 3];

const WHITE: Color = [1.0; 3];

/// A simple shape to draw.
#[derive(Component)]
pub struct MeshPrimitiveComponent {
    /// Which shape.
    primitive: Primitive,
    /// Where its centre is.
    pub position: Point,
    /// Radians around each axis.
    pub rotation: Vec3,
    /// Size along x.
    #[component(default = 1.0)]
    width: f32,
    /// Size along y.
    #[component(default = 1.0)]
    height: f32,
    /// Size along z.
    #[component(default = 1.0)]
    depth: f32,
    /// Size of a sphere or a cylinder.
    #[component(default = 1.0)]
    diameter: f32,
    /// Size of a capsule or a disc.
    #[component(default = 0.5)]
    radius: f32,
    /// A flat colour, for a mesh that needs no material.
    color: Option<Color>,
    /// How the surface takes light.
    material: Option<Material>,
    /// Whether it is drawn.
    #[component(default = true)]
    visible: bool,
}

/// Scenes write a mesh's position in either form.
#[derive(Serialize, Deserialize, Clone, Copy)]
#[serde(
    untagged,
    expecting = "expected three numbers, or an object with x, y and z"
)]
pub enum Point {
    List(Vec3),
    Object {
        #[serde(default)]
        x: f32,
        #[serde(default)]
        y: f32,
        #[serde(default)]
        z: f32,
    },
}

impl Default for Point {
    fn default() -> Self {
        Self::List([0.0; 3])
    }
}

impl From<Point> for Vec3 {
    fn from(point: Point) -> Self {
        match point {
            Point::List(list) => list,
            Point::Object { x, y, z } => [x, y, z],
        }
    }
}

#[derive(Data, Default)]
enum Primitive {
    #[default]
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Cone,
    Ground,
    Plane,
    Disc,
    Torus,
    Tube,
}

#[derive(Data)]
struct Material {
    /// The colour under light.
    diffuse_color: Option<Color>,
    /// The colour of highlights.
    specular_color: Option<Color>,
    /// The colour in the dark.
    emissive_color: Option<Color>,
    /// From 0, invisible, to 1, opaque.
    #[component(default = 1.0)]
    alpha: f32,
}

/// How a mesh takes part in shadows.
#[derive(Component)]
struct ShadowComponent {
    /// Whether it darkens others.
    #[component(default = true)]
    cast_shadow: bool,
    /// Whether others darken it.
    #[component(default = true)]
    receive_shadow: bool,
}

/// A rigid body.
#[derive(Component)]
struct PhysicsComponent {
    /// The shape that collides.
    shape_type: ShapeType,
    /// What moves the body. Left out, it is static if `mass` is 0, and otherwise dynamic.
    motion_type: Option<MotionType>,
    /// In kilograms.
    #[component(default = 1.0)]
    mass: f32,
    /// From 0, ice, to 1, rubber.
    #[component(default = 0.5)]
    friction: f32,
    /// The share of its speed that a bounce keeps.
    #[component(default = 0.5)]
    restitution: f32,
    /// Whether the body stays upright.
    lock_rotation: bool,
}

impl Lifecycle for PhysicsComponent {
    fn on_attach(&mut self, _: &mut HookContext<Self>) {
        self.motion_type.get_or_insert(if self.mass == 0.0 {
            MotionType::Static
        } else {
            MotionType::Dynamic
        });
    }
}

#[derive(Data, Default)]
enum ShapeType {
    #[default]
    Sphere,
    Box,
    Capsule,
}

#[derive(Data)]
enum MotionType {
    /// Forces move it.
    Dynamic,
    /// Nothing moves it.
    Static,
    /// The game moves it.
    Kinematic,
}

/// Parallel rays, as from the sun.
#[derive(Component)]
struct DirectionalLightComponent {
    /// The way the light travels.
    #[component(default = [-1.0, -3.0, -1.0])]
    direction: Vec3,
    /// Brightness.
    #[component(default = 0.8)]
    intensity: f32,
    /// The light's colour.
    #[component(default = WHITE)]
    diffuse: Color,
    /// Whether it casts shadows.
    #[component(default = true)]
    shadow_enabled: bool,
    /// The side of its shadow map, in pixels.
    #[component(default = 1024)]
    shadow_map_size: u32,
}

/// Soft light from the whole sky.
#[derive(Component)]
struct HemisphericLightComponent {
    /// Where the sky is.
    #[component(default = [0.0, 1.0, 0.0])]
    direction: Vec3,
    /// Brightness.
    #[component(default = 0.3)]
    intensity: f32,
    /// The colour from above.
    #[component(default = WHITE)]
    diffuse: Color,
    /// The colour from below.
    #[component(default = [0.2; 3])]
    ground_color: Color,
}
