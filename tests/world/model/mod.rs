//! Random operations, from outside and from inside callbacks, on the world and on a naive model.
//!
//! Each step is one call from outside and a script. Every callback that the call sets off, however
//! indirectly, takes the script's next batch of operations and performs it. The model does the same
//! with maps and a queue, and after each step the two must agree.

mod compare;
mod faults;
mod kinds;
mod naive;
mod real;
mod snapshots;
mod steps;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::naive::Naive;
use self::real::Real;

fn config() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    // `PROPTEST_RNG_SEED` and `PROPTEST_CASES` still widen the search.
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(2718);
    }
    config.failure_persistence = None;
    config
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_world_agrees_with_a_naive_model(observers in steps::observers(), steps in vec(steps::step(), 1..60)) {
        let (mut real, mut naive) = (Real::new(observers), Naive::new(observers));
        for step in &steps {
            real.step(step);
            naive.step(step);
            compare::assert_agree(&mut real, &mut naive);
        }
        prop_assert_eq!(real.unpaired_hooks_after_drop(), 0);
    }
}
