use super::Contender;
use crate::components::*;

/// A `Vec` for each component and nothing else: the limit.
#[derive(Clone, Default)]
pub struct Plain {
    pub positions: Vec<Position>,
    velocities: Vec<Velocity>,
    healths: Vec<Health>,
}

impl Contender for Plain {
    type Id = usize;

    #[inline]
    fn spawn(&mut self, nth: usize) -> usize {
        let (position, velocity, health) = body(nth);
        self.positions.push(position);
        self.velocities.push(velocity);
        self.healths.push(health);
        self.healths.len() - 1
    }

    fn spawn_batch(&mut self, count: usize) {
        self.positions.extend((0..count).map(|nth| body(nth).0));
        self.velocities.extend((0..count).map(|nth| body(nth).1));
        self.healths.extend((0..count).map(|nth| body(nth).2));
    }

    /// There are no tables to spread over.
    fn mark(&mut self, _: usize, _: usize) {}

    fn advance_with_for(&mut self) {
        for (position, velocity) in self.positions.iter_mut().zip(&self.velocities) {
            advance(position, velocity);
        }
    }

    fn advance_with_for_each(&mut self) {
        let pairs = self.positions.iter_mut().zip(&self.velocities);
        pairs.for_each(|(position, velocity)| advance(position, velocity));
    }

    fn get_each(&mut self, ids: &[usize]) -> u64 {
        ids.iter().map(|&id| self.healths[id].current as u64).sum()
    }

    fn digest(&mut self) -> u64 {
        let bodies = self
            .positions
            .iter()
            .zip(&self.velocities)
            .zip(&self.healths);
        bodies
            .map(|((position, velocity), health)| digest((position, velocity, health)))
            .sum()
    }
}
