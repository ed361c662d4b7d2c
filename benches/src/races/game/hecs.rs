//! The game on hecs: functions over the world, with a command buffer and a `Vec` of events.

use hecs::{CommandBuffer, Entity, Without, World};

use super::rules::enemies::{EnemyComponent as Enemy, HitPointsComponent as HitPoints};
use super::rules::map::{LocationComponent as Location, RoadComponent as Road};
use super::rules::towers::{Aim, Ammunition};
use super::rules::{STEP, ScoreResource};
use super::{Game, Level, Outcome, rank};

struct Wave {
    road: Entity,
    enemy: (Enemy, HitPoints),
    count: u32,
    delay: f32,
    interval: f32,
}

struct March {
    road: Entity,
    next: usize,
    walked: f32,
    number: u32,
}

struct Gun {
    tower: Entity,
    aim: Aim,
    range: f32,
    reload: f32,
    cooldown: f32,
    shot: Ammunition,
    target: Option<Entity>,
}

struct Shot {
    target: Entity,
    ammunition: Ammunition,
}

enum Event {
    Hit(Entity, u32),
    Died(Entity, u32),
    Escaped(Entity),
}

type Target<'a> = (Entity, &'a Location, &'a HitPoints, &'a March);

pub struct Towers {
    world: World,
    commands: CommandBuffer,
    events: Vec<Event>,
    score: ScoreResource,
    visibility: f32,
}

impl Towers {
    fn send_waves(&mut self) {
        let roads = self.world.view::<&Road>();
        for wave in self
            .world
            .query::<&mut Wave>()
            .iter()
            .filter(|wave| wave.count > 0)
        {
            let Some(&start) = roads.get(wave.road).and_then(|road| road.points.first()) else {
                continue;
            };
            wave.delay -= STEP;
            while wave.count > 0 && wave.delay <= 0.0 {
                let march = March {
                    road: wave.road,
                    next: 1,
                    walked: 0.0,
                    number: self.score.spawned,
                };
                let (enemy, health) = wave.enemy.clone();
                self.commands.spawn((enemy, health, start, march));
                self.score.spawned += 1;
                wave.count -= 1;
                wave.delay += wave.interval;
            }
        }
    }

    fn march(&mut self) {
        let roads = self.world.view::<&Road>();
        let mut enemies = self
            .world
            .query::<(Entity, &Enemy, &mut March, &mut Location)>();
        for (entity, enemy, march, location) in &mut enemies {
            let road = roads.get(march.road);
            let Some(&goal) = road.and_then(|road| road.points.get(march.next)) else {
                self.events.push(Event::Escaped(entity));
                continue;
            };
            let step = enemy.speed * STEP;
            march.walked += step;
            if location.approach(goal, step) {
                march.next += 1;
            }
        }
    }

    fn fire(&mut self) {
        let locations = self.world.view::<&Location>();
        let targets = self.world.view::<Target>();
        let mut enemies = self.world.query::<Target>();
        for gun in &mut self.world.query::<&mut Gun>() {
            gun.cooldown = (gun.cooldown - STEP).max(0.0);
            if gun.cooldown > 0.0 {
                continue;
            }
            let Some(&here) = locations.get(gun.tower) else {
                continue;
            };
            let range = gun.range * self.visibility;
            let in_range = |(_, at, ..): &Target| here.distance_squared(**at) <= range * range;
            let rank =
                |(_, _, health, march): &Target| rank(gun.aim, health, march.walked, march.number);
            let kept = gun.target.and_then(|it| targets.get(it)).filter(in_range);
            // Not `reduce`: hecs's `fold` is inlined or not by chance, which triples the frame.
            let mut target = kept;
            if kept.is_none() {
                for table in enemies.iter_batched(u32::MAX) {
                    for enemy in table.filter(in_range) {
                        if target.is_none_or(|best| rank(&enemy) > rank(&best)) {
                            target = Some(enemy);
                        }
                    }
                }
            }
            gun.target = target.map(|enemy| enemy.0);
            if let Some(target) = gun.target {
                let ammunition = gun.shot;
                self.commands.spawn((here, Shot { target, ammunition }));
                gun.cooldown = gun.reload;
            }
        }
    }

    fn fly(&mut self) {
        let targets = self.world.view::<Without<&Location, &Shot>>();
        for (entity, shot, location) in &mut self.world.query::<(Entity, &Shot, &mut Location)>() {
            let Ammunition { damage, speed } = shot.ammunition;
            let Some(&goal) = targets.get(shot.target) else {
                self.commands.despawn(entity);
                continue;
            };
            if location.approach(goal, speed * STEP) {
                self.commands.despawn(entity);
                self.events.push(Event::Hit(shot.target, damage));
            }
        }
    }

    fn settle(&mut self) {
        self.commands.run_on(&mut self.world);
        while let Some(event) = self.events.pop() {
            match event {
                Event::Hit(entity, damage) => {
                    if let Ok((enemy, health)) =
                        self.world.query_one_mut::<(&Enemy, &mut HitPoints)>(entity)
                    {
                        health.current = health
                            .current
                            .saturating_sub(damage.saturating_sub(enemy.armour));
                        if health.current == 0 {
                            self.events.push(Event::Died(entity, enemy.bounty));
                        }
                    }
                }
                Event::Died(entity, bounty) => {
                    self.score.points += bounty;
                    self.score.gold += bounty;
                    self.world.despawn(entity).unwrap();
                }
                Event::Escaped(entity) => {
                    self.score.lives -= 1;
                    self.world.despawn(entity).unwrap();
                }
            }
        }
    }
}

impl Game for Towers {
    fn new() -> Self {
        let level = Level::new();
        let mut world = World::new();
        let road = world.spawn((level.road,));
        world.spawn((Wave {
            road,
            enemy: level.orc,
            count: level.wave.count,
            delay: level.wave.delay,
            interval: level.wave.interval,
        },));
        for (site, gun) in level.guns {
            let tower = world.spawn((site,));
            world.spawn((Gun {
                tower,
                aim: gun.aim,
                range: gun.range,
                reload: gun.reload,
                cooldown: gun.cooldown,
                shot: gun.shot,
                target: None,
            },));
        }
        Self {
            world,
            commands: CommandBuffer::new(),
            events: Vec::new(),
            score: level.score,
            visibility: level.weather.visibility,
        }
    }

    fn frame(&mut self) {
        for system in [Self::send_waves, Self::march, Self::fire, Self::fly] {
            system(self);
            self.settle();
        }
    }

    fn outcome(&mut self) -> Outcome {
        let mut enemies = self.world.query::<(&Location, &HitPoints)>();
        let mut shots = self.world.query::<(&Location, &Shot)>();
        let shots = shots
            .iter()
            .filter(|(_, shot)| self.world.contains(shot.target));
        Outcome {
            score: self.score.clone(),
            enemies: enemies
                .iter()
                .map(|(&at, health)| (at, health.current))
                .collect(),
            shots: shots.map(|(&at, _)| at).collect(),
        }
    }
}
