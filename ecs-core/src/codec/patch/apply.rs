//! Writing a value with a change made.

use foldhash::HashMap;

use super::change::{Part, Parts};
use super::{Change, CheckedOperation, Guide, Patch, Patched};
use crate::codec::layout::field_index;
use crate::json::{ENABLED_KEY, Member, Node, Problem, Raw, Tree, VALUE_KEY, clip};

/// Among more parts than this, a key is found through a map.
const FEW_PARTS: usize = 8;

type Applied = Result<(), Problem>;

#[inline]
pub(super) fn outermost(patch: &Patch, value: &Tree, out: &mut Patched) -> Applied {
    let (old, guide) = (Node::new(value.as_str()), Guide::new(patch.shape, None));
    match patch.change {
        Change::Override(given) if let Some(overridden) = flat_override(given, value, guide) => {
            out.given(given.part(given.start..given.end - 1));
            for (_, member) in (0..)
                .zip(&value.members)
                .filter(|(nth, _)| overridden >> nth & 1 == 0)
            {
                if !out.as_str().trim_ascii_end().ends_with([',', '{']) {
                    out.punctuation(",");
                }
                out.old(old.part(member.key.start..member.value.end));
            }
            out.punctuation("}");
            Ok(())
        }
        Change::Override(given) | Change::Assign(given) => {
            Applier { patch, out }.component((old, &value.members), given, guide)
        }
        change => Applier { patch, out }.value(old, change, guide),
    }
}

/// For the usual override, a few fields with no object, comment or escape among them: a bit for
/// each old member that it replaces. Its quotes alone then show its keys, which spares a fifth of the
/// load of a prefab's instance. The decoder checks its syntax.
#[inline]
fn flat_override(given: Node, value: &Tree, guide: Guide) -> Option<u64> {
    let (old, members, record) = (Node::new(value.as_str()), &value.members, guide.record()?);
    let inside = given.text().strip_prefix('{')?.strip_suffix('}')?;
    let is_plain =
        old.is_object() && members.len() <= 64 && reserved(old, members, VALUE_KEY).is_none();
    if !is_plain || memchr::memchr3(b'{', b'/', b'\\', inside.as_bytes()).is_some() {
        return None;
    }
    let (mut quotes, mut overridden) = (memchr::memchr_iter(b'"', inside.as_bytes()), 0);
    while let Some(start) = quotes.next() {
        let end = quotes.next()?;
        if inside[end + 1..].trim_ascii_start().starts_with(':') {
            let key = &inside[start + 1..end];
            let replaced = match members.iter().position(|it| old.has_key(it, key)) {
                None => {
                    let field = Some(field_index(record, key)?);
                    members
                        .iter()
                        .position(|it| field_index(record, &old.key(it)) == field)
                }
                exact => exact,
            };
            overridden |= replaced.map_or(0, |nth| 1 << nth);
        }
    }
    Some(overridden)
}

#[cold]
fn gone(key: &str) -> Problem {
    let message = format!(
        "the value has no part `{}`, or that part is gone",
        clip(key)
    );
    Problem::error(0..0, message)
}

/// One of the keys that stand beside a component's own fields.
#[inline]
fn reserved<'m>(node: Node, members: &'m [Member], key: &str) -> Option<&'m Member> {
    members.iter().find(|member| node.has_key(member, key))
}

struct Applier<'a> {
    patch: &'a Patch<'a>,
    out: &'a mut Patched,
}

impl Applier<'_> {
    /// A partial component, which keeps the old `_enabled` even if it replaces the rest.
    fn component(
        &mut self,
        (old, members): (Node, &[Member]),
        given: Node,
        guide: Guide,
    ) -> Applied {
        let is_assigned = matches!(self.patch.change, Change::Assign(_));
        let own = if given.is_object() {
            given.members()?
        } else {
            Default::default()
        };
        let enabled = reserved(given, &own, ENABLED_KEY);
        let has_no_fields = own.len() == usize::from(enabled.is_some());
        let is_wrapped = |node, members| reserved(node, members, VALUE_KEY).is_some();
        let merges = is_wrapped(given, &own) == is_wrapped(old, members)
            && (guide.is_merged() || is_assigned && !guide.is_enum());
        let keeps_all = has_no_fields && (is_assigned || enabled.is_some());
        let brace = given.part(given.start..given.start + 1);
        if old.is_object() && given.is_object() && (merges || keeps_all) {
            let mut parts = Parts::new();
            Part::add_given(&mut parts, given, &own, |value| match is_assigned {
                true => Change::At(&[], CheckedOperation::Set(value)),
                false => Change::Override(value),
            });
            self.out.given(brace);
            return self.members((old, members), &mut parts, guide);
        }

        let wrapper = format!(r#","{VALUE_KEY}":"#);
        match (enabled, reserved(old, members, ENABLED_KEY)) {
            (Some(enabled), _) if has_no_fields => {
                self.out.given(given.part(given.start..enabled.value.end));
                self.out.punctuation(&wrapper);
                self.out.old(old);
            }
            (None, Some(enabled)) => {
                let enabled = old.part(enabled.key.start..enabled.value.end);
                if given.is_object() {
                    self.out.given(brace);
                    self.out.old(enabled);
                    // The reader allows a trailing comma, so the object may be empty.
                    self.out.punctuation(",");
                    self.out.given(given.part(brace.end..given.end - 1));
                } else {
                    self.out.given(given.part(given.start..given.start));
                    self.out.punctuation("{");
                    self.out.old(enabled);
                    self.out.punctuation(&wrapper);
                    self.out.given(given);
                }
            }
            _ => {
                self.out.given(given);
                return Ok(());
            }
        }
        self.out.punctuation("}");
        Ok(())
    }

    fn value(&mut self, old: Node, change: Change, guide: Guide) -> Applied {
        match change {
            Change::Override(given)
                if given.is_object() && old.is_object() && guide.is_merged() =>
            {
                let mut parts = Parts::new();
                Part::add_given(&mut parts, given, &given.members()?, Change::Override);
                self.out.given(given.part(given.start..given.start + 1));
                self.members((old, &old.members()?), &mut parts, guide)
            }
            Change::Override(given)
            | Change::Assign(given)
            | Change::At([], CheckedOperation::Set(given) | CheckedOperation::Insert(given)) => {
                self.out.given(given);
                Ok(())
            }
            Change::At([key, rest @ ..], step) if old.is_object() => {
                let part = Part::new(key.into(), Change::At(rest, step));
                self.object(old, Parts::from_iter([part]), guide)
            }
            Change::At([index, rest @ ..], step) if old.is_array() => {
                self.item(old, index, (rest, step), guide)
            }
            Change::Between(before, Some(after)) => self.between(old, before, after, guide),
            Change::At([key, ..], _) => Err(gone(key)),
            Change::At([], _) | Change::Between(_, None) => {
                Err(Problem::error(0..0, "the whole value cannot be removed"))
            }
        }
    }

    fn between(&mut self, old: Node, before: Option<Node>, after: Node, guide: Guide) -> Applied {
        let is_kept = match before {
            Some(before) if before.text() == after.text() => true,
            Some(before) if before.text() == old.text() => false,
            Some(before)
                if before.is_object()
                    && after.is_object()
                    && !guide.are_other_variants(before, after, true) =>
            {
                if old.is_object() && !guide.are_other_variants(before, old, false) {
                    return self.object(old, Part::between(before, after), guide);
                }
                true
            }
            Some(before)
                if self.patch.enters_lists
                    && [old, before, after].iter().all(|it| it.is_array()) =>
            {
                return self.items([old, before, after], guide);
            }
            _ => self.patch.keeps_conflicts,
        };
        if is_kept {
            self.out.old(old)
        } else {
            self.out.given(after)
        }
        Ok(())
    }

    fn object(&mut self, old: Node, mut parts: Parts, guide: Guide) -> Applied {
        self.out.old(old.part(old.start..old.start + 1));
        self.members((old, &old.members()?), &mut parts, guide)
    }

    /// The rest of an object after its brace: the old members in their order, then the new ones.
    fn members(
        &mut self,
        (old, members): (Node, &[Member]),
        parts: &mut [Part],
        guide: Guide,
    ) -> Applied {
        let by_key: Option<HashMap<_, _>> = (parts.len() > FEW_PARTS)
            .then(|| parts.iter().map(|it| it.key.clone()).zip(0..).collect());
        for member in members {
            let key = old.key(member);
            let exact = match &by_key {
                Some(by_key) => by_key.get(&key).copied(),
                None => parts.iter().position(|part| part.key == key),
            };
            let spelt_otherwise = || {
                let record = guide.record()?;
                let field = Some(field_index(record, &key)?);
                (parts.iter()).position(|it| !it.is_done && field_index(record, &it.key) == field)
            };
            let whole = old.part(member.key.start..member.value.end);
            match exact.or_else(spelt_otherwise).map(|nth| &mut parts[nth]) {
                None => self.out.old(whole),
                // The old value has the key twice, which has been reported there.
                Some(part) if part.is_done => continue,
                Some(part) => match part.take() {
                    Change::At([], CheckedOperation::Remove) | Change::Between(_, None) => continue,
                    Change::At([], CheckedOperation::Insert(_)) => {
                        return Err(Problem::error(
                            0..0,
                            "there is an item with that key already",
                        ));
                    }
                    Change::Override(given) if !given.is_object() => self.add(part, given),
                    change => {
                        match part.written_key {
                            Some(key) => self.out.given(key),
                            None => self.out.old(old.part(whole.start..member.value.start)),
                        }
                        self.value(old.value(member), change, guide.child(&key, 0))?;
                    }
                },
            }
            self.out.punctuation(",");
        }
        for part in parts.iter().filter(|part| !part.is_done) {
            match part.change {
                Change::Override(given)
                | Change::Assign(given)
                | Change::At([], CheckedOperation::Set(given) | CheckedOperation::Insert(given))
                | Change::Between(None, Some(given)) => self.add(part, given),
                Change::Between(..) => continue,
                Change::At(..) => return Err(gone(&part.key)),
            }
            self.out.punctuation(",");
        }
        self.out.close('}');
        Ok(())
    }

    #[inline]
    fn add(&mut self, part: &Part, value: Node) {
        if let Some(key) = part.written_key {
            return self.out.given(value.part(key.start..value.end));
        }
        self.out.punctuation(Raw::string(&part.key).as_str());
        self.out.punctuation(":");
        self.out.given(value);
    }

    /// An array with a step taken at one index.
    fn item(
        &mut self,
        old: Node,
        key: &str,
        (rest, step): (&[String], CheckedOperation),
        guide: Guide,
    ) -> Applied {
        let items = items_of(old);
        let Ok(index) = key.parse::<usize>() else {
            return Err(gone(key));
        };
        match (Some(index).filter(|&index| index < items.len()), rest, step) {
            (_, [], CheckedOperation::Insert(new)) => {
                let at = index.min(items.len());
                self.splice(&items, at..at, &[new])
            }
            (Some(at), [], CheckedOperation::Remove) => self.splice(&items, at..at + 1, &[]),
            (Some(at), ..) => self.array(&items, guide, |nth| {
                (nth == at).then_some(Change::At(rest, step))
            }),
            (None, ..) => Err(gone(key)),
        }
    }

    /// An array with what differs between two others.
    fn items(&mut self, arrays: [Node; 3], guide: Guide) -> Applied {
        let [items, before, after] = arrays.map(items_of);
        if before.len() == after.len() && before.len() == items.len() {
            let change = |nth| Some(Change::Between(Some(before[nth]), Some(after[nth])));
            return self.array(&items, guide, change);
        }
        // The list has grown or shrunk, so the items that go are looked for near where they were.
        let is_same = |(a, b): &(&Node, &Node)| a.text() == b.text();
        let start = before.iter().zip(&after).take_while(is_same).count();
        let ends = before[start..]
            .iter()
            .rev()
            .zip(after[start..].iter().rev());
        let kept = ends.take_while(is_same).count();
        let (going, coming) = (
            &before[start..before.len() - kept],
            &after[start..after.len() - kept],
        );
        let places = (0..=items.len())
            .filter(|&at| items[at..].iter().zip(going).take_while(is_same).count() == going.len());
        // They are still there if they have only been changed.
        let unmoved = (before.len() == items.len()).then_some(start);
        match places.min_by_key(|at| at.abs_diff(start)).or(unmoved) {
            Some(at) => self.splice(&items, at..at + going.len(), coming),
            None => self.splice(&items, 0..0, &[]),
        }
    }

    fn array<'t>(
        &mut self,
        items: &[Node],
        guide: Guide,
        change_of: impl Fn(usize) -> Option<Change<'t>>,
    ) -> Applied {
        self.out.punctuation("[");
        for (nth, &item) in items.iter().enumerate() {
            match change_of(nth) {
                Some(change) => self.value(item, change, guide.child("", nth))?,
                None => self.out.old(item),
            }
            self.out.punctuation(",");
        }
        self.out.close(']');
        Ok(())
    }

    fn splice(
        &mut self,
        items: &[Node],
        going: std::ops::Range<usize>,
        coming: &[Node],
    ) -> Applied {
        let items = [&items[..going.start], coming, &items[going.end..]].concat();
        self.array(&items, Guide::new(None, None), |nth| {
            let new = *coming.get(nth.checked_sub(going.start)?)?;
            Some(Change::At(&[], CheckedOperation::Set(new)))
        })
    }
}

fn items_of(array: Node) -> Vec<Node> {
    array.children().into_iter().map(|(_, item)| item).collect()
}
