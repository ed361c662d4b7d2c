//! Carrying the fields that this program lacks from a value as it is written to the one that replaces it.

use ecs_core::reflect::Node;
use ecs_core::scene_support::ENABLED_KEY;
use ecs_core::schema::Shape;

use super::guide::Guide;
use super::quote;

impl Guide<'_> {
    fn is_unknown(&self, key: &str) -> bool {
        matches!(self.shape, Some(Shape::Record(it)) if it.field(key).is_none() && key != ENABLED_KEY)
    }

    /// `new` with the unknown fields of `old` that it does not name, at any depth. If `new` will be merged with `old`,
    /// only the parts that it replaces whole need them.
    pub fn with_unknown(&self, old: Node, new: Node, is_merged: bool) -> String {
        let is_merged = is_merged && self.merges(new);
        let is_container = old.is_object() && new.is_object() || old.is_array() && new.is_array();
        // Only an object has fields, so a long list of numbers is not paired item by item.
        if !is_container || self.shape.is_none() || !old.text().contains('{') {
            return new.text().to_owned();
        }
        let news = new.children();
        let olds = match self.shape {
            Some(Shape::List(_)) => self.child("0").former_items(old, new),
            _ => Vec::from_iter(news.iter().map(|it| Some(self.find(old, &it.0)?.2))),
        };
        let given = news.iter().zip(olds).map(|((key, value), old)| {
            let kept = old.map(|old| self.child(key).with_unknown(old, *value, is_merged));
            (&**key, kept.unwrap_or_else(|| value.text().to_owned()))
        });
        if new.is_array() {
            return ["[", &Vec::from_iter(given.map(|it| it.1)).join(","), "]"].concat();
        }
        let olds = old.children();
        let unknown = olds
            .iter()
            .filter(|it| !is_merged && self.is_unknown(&it.0) && new.get(&it.0).is_none())
            .map(|it| (&*it.0, it.1.text().to_owned()));
        let all = given
            .chain(unknown)
            .map(|(key, json)| quote(key) + ":" + &json);
        ["{", &Vec::from_iter(all).join(","), "}"].concat()
    }

    /// For each item of `new`, the one of `old` that it was. Those that spell the same fields are paired first.
    fn former_items<'t>(&self, old: Node<'t>, new: Node) -> Vec<Option<Node<'t>>> {
        let (mut olds, news) = (old.children(), new.children());
        let mut former = vec![None; news.len()];
        for is_strict in [true, false] {
            for (former, new) in former.iter_mut().zip(&news).filter(|it| it.0.is_none()) {
                let nth = olds
                    .iter()
                    .position(|it| self.agree(it.1, new.1, is_strict));
                *former = nth.map(|it| olds.remove(it).1);
            }
        }
        former
    }

    /// Whether two values have equal known fields. One that is left out may have any default, unless `is_strict`.
    fn agree(&self, a: Node, b: Node, is_strict: bool) -> bool {
        if !(a.is_object() && b.is_object() || a.is_array() && b.is_array()) {
            return a.is_same(b);
        }
        let may_lack = !is_strict && matches!(self.shape, Some(Shape::Record(_)));
        let known = |node: Node| {
            node.children()
                .iter()
                .filter(|it| !self.is_unknown(&it.0))
                .count()
        };
        let agrees = |key: &str, value: Node| {
            let other = self.find(b, key);
            other.map_or(may_lack, |it| self.child(key).agree(value, it.2, is_strict))
        };
        (may_lack || known(a) == known(b))
            && a.children()
                .iter()
                .all(|it| self.is_unknown(&it.0) || agrees(&it.0, it.1))
    }
}
