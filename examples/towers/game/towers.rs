//! Towers are bought for plots. Their guns aim and fire, and their shots follow the target.

use ecs_scene::prelude::*;

use super::ScoreResource;
use super::enemies::{EnemyEvents, HitPointsComponent, MarchComponent};
use super::map::{LocationComponent, PlotComponent};

/// What can be built.
#[derive(Resource, Clone, Default)]
pub struct ShopResource {
    /// The towers that are for sale in this level.
    pub towers: Vec<PrefabRef>,
}

/// What a tower costs. The shop reads it from the prefab.
#[derive(Component, Clone, Default)]
pub struct PriceComponent {
    /// The gold to pay.
    pub gold: u32,
}

/// The weather over the whole map.
#[derive(Resource, Clone)]
pub struct WeatherResource {
    /// Multiplies the range of every gun.
    #[component(default = 1.0)]
    pub visibility: f32,
}

/// Shoots from where its parent, a tower, stands.
#[derive(Component, Clone, Default)]
#[component(replicate)]
pub struct GunComponent {
    /// How it picks a target.
    pub aim: Aim,
    /// How far it shoots, in tiles.
    #[component(radius)]
    pub range: f32,
    /// Seconds between two shots.
    pub reload: f32,
    /// Seconds until it can fire.
    pub cooldown: f32,
    /// What it fires.
    pub shot: Ammunition,
    /// The enemy that it stays on, for as long as that is in range.
    #[component(on_dead = clear)]
    pub target: Option<Entity>,
}

/// Which enemy in range a gun takes.
#[derive(Data, Clone, Copy, Default)]
pub enum Aim {
    /// The one that has come furthest.
    #[default]
    First,
    /// The one with the most hit points.
    Strongest,
}

/// A kind of shot.
#[derive(Data, Clone, Copy, Default)]
pub struct Ammunition {
    /// Hit points taken.
    pub damage: u32,
    /// Tiles a second.
    pub speed: f32,
}

/// A shot in the air.
#[derive(Component, Clone, Default)]
#[component(replicate)]
pub struct ShotComponent {
    /// Whom it follows. It goes when they do.
    #[component(on_dead = destroy)]
    pub target: Entity,
    /// What was fired.
    pub ammunition: Ammunition,
}

/// Buys a tower for an empty plot, or says why not.
pub fn build(world: &mut World, plot: &str, name: &str) -> Result<(), String> {
    let site = world
        .find(plot)
        .filter(|&it| world.has::<PlotComponent>(it));
    let site = site.ok_or_else(|| format!("{plot} is not a plot"))?;
    if world.children(site).next().is_some() {
        return Err(format!("{plot} is taken"));
    }
    let shop = world.resource::<ShopResource>();
    let tower = shop
        .and_then(|shop| shop.towers.iter().find(|it| *it == name))
        .cloned();
    let offer =
        tower.and_then(|it| Some((world.prefab(&it).ok()?.get::<PriceComponent>()?.gold, it)));
    let (price, tower) = offer.ok_or_else(|| format!("{name} is not for sale"))?;
    let gold = super::score(world).gold.checked_sub(price);
    let gold = gold.ok_or_else(|| format!("{tower} costs {price} gold"))?;

    let location = world.get::<LocationComponent>(site).copied();
    world
        .spawn_prefab_with(tower, location.unwrap_or_default())
        .and_then(|built| world.set_parent(built, site))
        .map_err(|error| error.to_string())?;
    if let Some(score) = world.resource_mut::<ScoreResource>() {
        score.gold = gold;
    }
    Ok(())
}

/// What a gun needs to know of an enemy.
#[derive(Query)]
pub struct Target<'a> {
    entity: Entity,
    location: &'a LocationComponent,
    health: &'a HitPointsComponent,
    march: &'a MarchComponent,
}

impl Aim {
    /// The better target is the greater.
    pub fn rank(self, health: &HitPointsComponent, march: &MarchComponent) -> (f32, u32) {
        let merit = match self {
            Self::First => march.walked,
            Self::Strongest => health.current as f32,
        };
        (merit, u32::MAX - march.number)
    }
}

pub fn fire_guns(
    mut guns: View<(Entity, &mut GunComponent)>,
    enemies: View<Target>,
    locations: View<&LocationComponent>,
    weather: Res<WeatherResource>,
    entities: Entities,
    mut commands: Commands,
    dt: f32,
) {
    for (entity, gun) in &mut guns {
        gun.cooldown = (gun.cooldown - dt).max(0.0);
        if gun.cooldown > 0.0 {
            continue;
        }
        let Some(&here) = entities.parent(entity).and_then(|it| locations.get(it)) else {
            continue;
        };
        let range = gun.range * weather.visibility;
        let in_range = |enemy: &Target| here.distance_squared(*enemy.location) <= range * range;
        let rank = |enemy: &Target| gun.aim.rank(enemy.health, enemy.march);
        let kept = gun.target.and_then(|it| enemies.get(it)).filter(in_range);
        let best = || {
            let better = |best, enemy| {
                if rank(&enemy) > rank(&best) {
                    enemy
                } else {
                    best
                }
            };
            enemies.iter().filter(in_range).reduce(better)
        };
        gun.target = kept.or_else(best).map(|enemy| enemy.entity);
        if let Some(target) = gun.target {
            let ammunition = gun.shot;
            commands.spawn((here, ShotComponent { target, ammunition }));
            gun.cooldown = gun.reload;
        }
    }
}

pub fn move_shots(
    mut shots: View<(Entity, &ShotComponent, &mut LocationComponent)>,
    targets: View<(&LocationComponent, Without<ShotComponent>)>,
    mut commands: Commands,
    dt: f32,
) {
    for (entity, shot, location) in &mut shots {
        let Ammunition { damage, speed } = shot.ammunition;
        if let Some((&goal, ())) = targets.get(shot.target)
            && location.approach(goal, speed * dt)
        {
            commands.remove_entity(entity);
            let entity = shot.target;
            commands.emit(EnemyEvents::Hit { entity, damage });
        }
    }
}

pub fn clear_shots(shots: View<(Entity, With<ShotComponent>)>, mut commands: Commands) {
    shots
        .iter()
        .for_each(|(shot, ())| commands.remove_entity(shot));
}
