//! The model: a map of maps and a queue, with no thought for speed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::kinds::Kind;
use super::steps::*;

/// Rises in creation order, and is never reused.
pub type Id = usize;

#[derive(Clone, Default, Debug, PartialEq)]
pub struct Record {
    pub name: Option<&'static str>,
    pub values: BTreeMap<Kind, i32>,
    pub disabled: BTreeSet<Kind>,
    pub tags: BTreeSet<&'static str>,
    pub inactive: bool,
}

impl Record {
    fn with(kinds: &[Kind], value: i32) -> Self {
        Self {
            values: kinds
                .iter()
                .map(|&kind| (kind, kind.holding(value)))
                .collect(),
            ..Self::default()
        }
    }

    fn fits(&self, rule: &Rule) -> bool {
        let has = |kind| self.values.contains_key(kind);
        !self.inactive
            && rule.with.iter().all(has)
            && !rule.without.iter().any(has)
            && rule.tag.is_none_or(|tag| self.tags.contains(tag))
    }
}

enum Job {
    Arrive(Id, Record),
    Change(Option<Id>, Change),
}

#[derive(Default)]
struct NaiveWatch {
    known: BTreeSet<Id>,
    just_removed: BTreeSet<Id>,
}

pub struct Naive {
    observers: Observers,
    pub alive: BTreeMap<Id, Record>,
    dead: BTreeMap<Id, Record>,
    /// In step with the real world's handles.
    pub handles: Vec<Id>,
    next_id: Id,
    queue: VecDeque<Job>,
    script: VecDeque<Vec<Operation>>,
    watches: [NaiveWatch; RULES.len()],
    pub polled: [Vec<Id>; 2],
    pub calls: Vec<(Call, Option<Id>)>,
}

impl Naive {
    pub fn new(observers: Observers) -> Self {
        Self {
            observers,
            alive: BTreeMap::new(),
            dead: BTreeMap::new(),
            handles: Vec::new(),
            next_id: 0,
            queue: VecDeque::new(),
            script: VecDeque::new(),
            watches: Default::default(),
            polled: Default::default(),
            calls: Vec::new(),
        }
    }

    pub fn matching(&self, rule: &Rule) -> Vec<Id> {
        self.alive
            .iter()
            .filter(|(_, record)| record.fits(rule))
            .map(|(&id, _)| id)
            .collect()
    }

    /// What `last` must read.
    pub fn last(&self, id: Id) -> Option<&Record> {
        let is_kept = self
            .watches
            .iter()
            .any(|watch| watch.known.contains(&id) || watch.just_removed.contains(&id));
        self.alive
            .get(&id)
            .or(self.dead.get(&id).filter(|_| is_kept))
    }

    pub fn step(&mut self, step: &Step) {
        self.script = step.script.clone().into();
        self.polled = Default::default();
        let spawned = self.act(&step.action);
        while let Some(job) = self.queue.pop_front() {
            match job {
                Job::Arrive(id, record) => self.arrive(vec![(id, record)]),
                Job::Change(id, change) => self.change(id, change),
            }
        }
        self.handles.extend(spawned);
    }

    fn act(&mut self, action: &Action) -> Vec<Id> {
        match *action {
            Action::Perform(ref operation) => return Vec::from_iter(self.perform(operation, None)),
            Action::SpawnBatch(kinds, count) => {
                let batch: Vec<_> = (0..count)
                    .map(|nth| (self.new_id(), Record::with(&kinds, nth as i32)))
                    .collect();
                let ids = batch.iter().map(|&(id, _)| id).collect();
                self.arrive(batch);
                return ids;
            }
            Action::Create(name) if self.alive.values().any(|record| record.name == Some(name)) => {
            }
            Action::Create(name) => {
                return vec![self.enqueue(Record {
                    name: Some(name),
                    ..Record::default()
                })];
            }
            Action::Each => {
                (0..self.matching(&RULES[0]).len()).for_each(|_| self.call(Call::Each, None))
            }
            Action::Clear => {
                Vec::from_iter(self.alive.keys().copied())
                    .into_iter()
                    .for_each(|id| self.destroy(id));
                self.queue.clear();
            }
            Action::Poll(_) | Action::Rewatch(_) if !self.observers.watches => {}
            Action::Poll(nth) => self.poll(nth),
            Action::Rewatch(nth) => {
                self.watches[nth] = NaiveWatch::default();
                self.poll(nth);
            }
        }
        Vec::new()
    }

    fn poll(&mut self, nth: usize) {
        let now = BTreeSet::from_iter(self.matching(&RULES[nth]));
        let known = &self.watches[nth].known;
        let (added, just_removed) = (&now - known, known - &now);
        self.polled = [&added, &just_removed].map(|ids| ids.iter().copied().collect());
        self.watches[nth] = NaiveWatch {
            known: now,
            just_removed,
        };
    }

    fn new_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id
    }

    fn enqueue(&mut self, record: Record) -> Id {
        let id = self.new_id();
        self.queue.push_back(Job::Arrive(id, record));
        id
    }

    fn perform(&mut self, operation: &Operation, subject: Option<Id>) -> Option<Id> {
        match *operation {
            Operation::Spawn(kinds, value) => Some(self.enqueue(Record::with(&kinds, value))),
            Operation::Build(ref kinds, value, tag) => Some(self.enqueue(Record {
                tags: tag.into_iter().collect(),
                ..Record::with(kinds, value)
            })),
            Operation::Change(target, Change::Write(kind, value)) => {
                let id = target
                    .pick(subject, &self.handles)
                    .filter(|&id| Some(id) != subject)?;
                *self.alive.get_mut(&id)?.values.get_mut(&kind)? = kind.holding(value);
                None
            }
            Operation::Change(target, change) => {
                self.queue
                    .push_back(Job::Change(target.pick(subject, &self.handles), change));
                None
            }
        }
    }

    /// The callbacks of one operation share their subject, so their order among themselves makes no
    /// difference here. The lifecycle tests check it.
    fn call(&mut self, call: Call, subject: Option<Id>) {
        self.calls.push((call, subject));
        for operation in &self.script.pop_front().unwrap_or_default() {
            let spawned = self.perform(operation, subject);
            self.handles.extend(spawned);
        }
    }

    fn announce(&mut self, event: &'static str, id: Id) {
        if self.observers.listeners {
            self.call(Call::Event(event), Some(id));
        }
    }

    fn signal(&mut self, id: Id, before: Option<&Record>, after: Option<&Record>) {
        let observed = self.observers.signals;
        for (nth, rule) in RULES.iter().enumerate().filter(|_| observed) {
            let fits = |record: Option<&Record>| record.map(|record| record.fits(rule));
            let signals = match (fits(before), fits(after)) {
                (None, Some(true)) => ["enter", "entity added"],
                (Some(false), Some(true)) => ["enter", "component added"],
                (Some(true), None) => ["exit", "entity removed"],
                (Some(true), Some(false)) => ["exit", "component removed"],
                _ => continue,
            };
            signals
                .into_iter()
                .for_each(|signal| self.call(Call::Signal(signal, nth), Some(id)));
        }
    }

    fn attach(&mut self, id: Id, kind: Kind) {
        if kind.has_hooks() {
            self.call(Call::Attach(kind), Some(id));
        }
        self.announce("added", id);
    }

    fn detach(&mut self, id: Id, kind: Kind) {
        self.announce("removing", id);
        if kind.has_hooks() {
            self.call(Call::Detach(kind), Some(id));
        }
        self.announce("removed", id);
    }

    fn arrive(&mut self, batch: Vec<(Id, Record)>) {
        self.alive.extend(batch.clone());
        for (id, record) in batch {
            self.announce("created", id);
            record.tags.iter().for_each(|_| self.announce("tagged", id));
            record.values.keys().for_each(|&kind| self.attach(id, kind));
            self.signal(id, None, Some(&record));
        }
    }

    fn destroy(&mut self, id: Id) {
        let record = self.alive.remove(&id).unwrap();
        self.signal(id, Some(&record), None);
        record.values.keys().for_each(|&kind| self.detach(id, kind));
        self.announce("destroyed", id);
        self.dead.insert(id, record);
    }

    fn change(&mut self, id: Option<Id>, change: Change) {
        if matches!(change, Change::Poke) {
            return self.call(Call::Event("poked"), id);
        }
        let Some((&id, before)) = id.and_then(|id| self.alive.get_key_value(&id)) else {
            return;
        };
        let (before, mut after) = (before.clone(), before.clone());
        match change {
            Change::Destroy => return self.destroy(id),
            Change::Add(kind, _) | Change::Remove(kind) => {
                after.disabled.remove(&kind);
                if after.values.remove(&kind).is_some() {
                    self.detach(id, kind);
                }
                if let Change::Add(_, value) = change {
                    after.values.insert(kind, kind.holding(value));
                    self.attach(id, kind);
                }
            }
            Change::Enable(kind, false) if after.values.contains_key(&kind) => {
                _ = after.disabled.insert(kind)
            }
            Change::Enable(kind, true) => _ = after.disabled.remove(&kind),
            Change::Tag(tag, true) if after.tags.insert(tag) => self.announce("tagged", id),
            Change::Tag(tag, false) if after.tags.remove(tag) => self.announce("untagged", id),
            Change::Activate(on) => after.inactive = !on,
            _ => {}
        }
        self.signal(id, Some(&before), Some(&after));
        self.alive.insert(id, after);
    }
}
