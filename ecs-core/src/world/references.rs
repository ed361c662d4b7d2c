//! What becomes of `on_dead` fields when their targets die.

use foldhash::HashMap;

use super::{IfRequired, World};
use crate::dispatch::Cause;

use crate::storage::OnDead;

impl World {
    /// Deals with the references to the entities that have died since the last call. That may
    /// destroy others, which wait for the next. Returns whether any had died.
    pub(crate) fn apply_on_dead(&mut self) -> bool {
        if self.dead_targets.is_empty() {
            return false;
        }
        let (mut found, mut targets) = (Vec::new(), Vec::new());
        self.storage
            .take_references_to(self.dead_targets.iter().map(|it| it.0), &mut found);
        let causes = HashMap::from_iter(
            self.dead_targets
                .drain(..)
                .filter(|it| it.1 != Cause::Destroyed && !found.is_empty()),
        );
        // A component is walked once, however many of its targets have died.
        for references in found.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (owner, component, _) = references[0];
            targets.clear();
            targets.extend(references.iter().map(|it| it.2));
            match self.storage.on_dead(owner, component, &targets) {
                Some((OnDead::Clear, _)) => {
                    // An entry of a map or a list may have a destructor.
                    self.catching(|world| {
                        world.storage.clear_references(owner, component, &targets)
                    });
                }
                Some((OnDead::Remove, _)) => {
                    self.remove_type_when_free(owner, component, IfRequired::Reset)
                }
                Some((OnDead::Destroy, dead)) => {
                    _ = self.destroy_now(
                        owner,
                        causes.get(&dead).copied().unwrap_or(Cause::Destroyed),
                    )
                }
                None => {}
            }
        }
        true
    }
}
