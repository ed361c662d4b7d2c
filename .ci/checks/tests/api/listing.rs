//! Turns rustdoc's JSON into lines: one for each public path, and one for each fact of an item.
//!
//! A fact names its item without the module, so that private modules are free to move.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::signature::{Printer, list, tagged, text};

pub fn add(doc: &Value, lines: &mut BTreeSet<String>) {
    let mut listing = Listing {
        printer: Printer {
            doc,
            public: BTreeMap::new(),
        },
        lines,
    };
    let root = listing.printer.item(&doc["root"]);
    listing.module(root, text(&root["name"]));
    for (id, name) in listing.printer.public.clone() {
        listing.facts(&doc["index"][id], name);
    }
}

struct Listing<'a> {
    printer: Printer<'a>,
    lines: &'a mut BTreeSet<String>,
}

impl<'a> Listing<'a> {
    fn module(&mut self, module: &'a Value, path: &str) {
        for id in list(&module["inner"]["module"]["items"]) {
            let item = self.printer.item(id);
            let import = &item["inner"]["use"];
            let (id, name) = match import {
                Value::Null => (id, &item["name"]),
                _ => (&import["id"], &import["name"]),
            };
            let (item, summary) = (
                self.printer.item(id),
                &self.printer.doc["paths"][id.to_string()],
            );
            if import["is_glob"] != true {
                // A `use` also lists a private module that has the same name as its item.
                if summary.is_null() || item["inner"]["module"]["is_stripped"] == true {
                    continue;
                }
                // Several traits may be imported `as _`.
                let name = match text(name) {
                    "_" => format!("_{}", text(list(&summary["path"]).last().unwrap())),
                    name => name.to_owned(),
                };
                let kind = text(&summary["kind"]);
                let path = format!("{path}::{name}");
                self.lines.insert(format!("{path} {kind}"));
                if item["crate_id"] == 0 && kind == "module" {
                    self.module(item, &path);
                } else if item["crate_id"] == 0 {
                    self.printer
                        .public
                        .insert(id.to_string(), text(&item["name"]));
                }
            } else if item["crate_id"] == 0 {
                self.module(item, path);
            } else {
                // A module of ecs-core, which has been listed already.
                let source = format!("{}::", text(&import["source"]));
                let names = self.lines.iter().filter_map(|it| it.strip_prefix(&source));
                let names = names.filter(|it| !it.contains("::"));
                let names: Vec<_> = names.map(|it| format!("{path}::{it}")).collect();
                self.lines.extend(names);
            }
        }
    }

    fn facts(&mut self, item: &'a Value, name: &str) {
        let (kind, inner) = tagged(&item["inner"]);
        let mut facts = vec![self.printer.declaration(item)];
        let members = |ids: &'a Value| list(ids).iter().map(|id| self.printer.item(id));
        match kind {
            "struct" => facts.extend(self.fields(item, "")),
            "enum" => {
                for variant in members(&inner["variants"]) {
                    let name = text(&variant["name"]);
                    facts.push(format!("variant {name}"));
                    facts.extend(self.fields(variant, &format!("{name} ")));
                }
                if is_exhaustive(item) {
                    facts.push(format!(
                        "exactly {} variants",
                        list(&inner["variants"]).len()
                    ));
                }
            }
            "trait" => {
                let mut required = Vec::new();
                for member in members(&inner["items"]) {
                    facts.push(self.printer.declaration(member));
                    let (kind, inner) = tagged(&member["inner"]);
                    let default = if kind == "assoc_type" {
                        "type"
                    } else {
                        "value"
                    };
                    if inner["has_body"] != true && inner[default].is_null() {
                        required.push(text(&member["name"]));
                    }
                }
                // A private supertrait, printed as `_`, seals a trait: it may then gain methods.
                if !facts[0].split([' ', '<']).any(|bound| bound == "_") {
                    required.sort_unstable();
                    facts.push(format!("requires [{}]", required.join(", ")));
                }
                if inner["is_dyn_compatible"] == true {
                    facts.push("dyn compatible".to_owned());
                }
            }
            _ => {}
        }
        for block in members(&inner["impls"]).chain(members(&inner["implementations"])) {
            let block = &block["inner"]["impl"];
            let header = self.printer.impl_header(block);
            if block["trait"].is_null() {
                // Only the bounds of the block count, so that a method can move to another.
                let (params, clause) = self.printer.generics(&block["generics"]);
                let is_bounded = params.contains(':') || !clause.is_empty();
                let bounds = if is_bounded {
                    format!(" in impl{params}{clause}")
                } else {
                    String::new()
                };
                let methods = members(&block["items"]).map(|it| self.printer.declaration(it));
                facts.extend(methods.map(|method| method + &bounds));
            } else if block["blanket_impl"].is_null()
                && block["is_negative"] == false
                && !["_", "Freeze", "UnsafeUnpin", "StructuralPartialEq"]
                    .contains(&self.printer.name(&block["trait"]))
                && !header.contains(" for _")
            {
                let types =
                    members(&block["items"]).filter(|it| tagged(&it["inner"]).0 == "assoc_type");
                let types = types.map(|it| format!("; {}", self.printer.declaration(it)));
                facts.push(header + &String::from_iter(types));
            }
        }
        self.lines
            .extend(facts.iter().map(|fact| format!("{name}: {fact}")));
    }

    /// The public fields of a struct or variant, and whether a user can write them all out.
    fn fields(&self, item: &Value, prefix: &str) -> Vec<String> {
        let (style, inner) = tagged(&tagged(&item["inner"]).1["kind"]);
        let ids = list(inner.get("fields").unwrap_or(inner));
        let fields = ids
            .iter()
            .filter(|id| !id.is_null())
            .map(|id| self.printer.item(id));
        let mut facts = Vec::from_iter(fields.map(|it| self.printer.declaration(it)));
        if is_exhaustive(item) && inner["has_stripped_fields"] != true && facts.len() == ids.len() {
            facts.push(format!("{style} with exactly {} fields", ids.len()));
        }
        facts.iter().map(|fact| format!("{prefix}{fact}")).collect()
    }
}

fn is_exhaustive(item: &Value) -> bool {
    !list(&item["attrs"]).contains(&"non_exhaustive".into())
}
