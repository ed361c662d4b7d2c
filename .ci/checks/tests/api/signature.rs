//! Prints rustdoc's JSON as something close to Rust, without the names of arguments.

use std::collections::BTreeMap;

use serde_json::Value;

pub struct Printer<'a> {
    pub doc: &'a Value,
    /// The names of this crate's items that a user can reach, by id.
    pub public: BTreeMap<String, &'a str>,
}

impl<'a> Printer<'a> {
    pub fn item(&self, id: &Value) -> &'a Value {
        &self.doc["index"][id.to_string()]
    }

    /// The last word of a path, or `_` for an item of ours that no user can name.
    pub fn name(&self, path: &Value) -> &'a str {
        let id = path["id"].to_string();
        let summary = &self.doc["paths"][&id];
        match list(&summary["path"]).last() {
            Some(name) if summary["crate_id"] != 0 => text(name),
            _ => self.public.get(&id).unwrap_or(&"_"),
        }
    }

    pub fn declaration(&self, item: &Value) -> String {
        let (kind, inner) = tagged(&item["inner"]);
        let (name, (params, clause)) = (text(&item["name"]), self.generics(&inner["generics"]));
        match kind {
            "function" => {
                let constant = if inner["header"]["is_const"] == true {
                    "const "
                } else {
                    ""
                };
                format!(
                    "{constant}fn {name}{params}{}{clause}",
                    self.call(&inner["sig"])
                )
            }
            "struct_field" => format!("field {name}: {}", self.print(inner)),
            _ => {
                let bounds = self.join(": ", &inner["bounds"], " + ", "");
                let ty = self.join(" = ", &inner["type"], "", "");
                format!("{kind} {name}{params}{bounds}{ty}{clause}")
            }
        }
    }

    pub fn impl_header(&self, block: &Value) -> String {
        let (params, clause) = self.generics(&block["generics"]);
        let implemented = match &block["trait"] {
            Value::Null => String::new(),
            path => format!(" {} for", self.path(path)),
        };
        format!(
            "impl{params}{implemented} {}{clause}",
            self.print(&block["for"])
        )
    }

    pub fn generics(&self, generics: &Value) -> (String, String) {
        let params = list(&generics["params"]).iter().filter_map(|param| {
            let inner = tagged(&param["kind"]).1;
            let bounds = self.join(
                ": ",
                inner.get("bounds").unwrap_or(&inner["outlives"]),
                " + ",
                "",
            );
            let default = self.join(" = ", &inner["default"], "", "");
            (inner["is_synthetic"] != true)
                .then(|| format!("{}{bounds}{default}", text(&param["name"])))
        });
        let clause = self.join(" where ", &generics["where_predicates"], ", ", "");
        (self.join("<", &params.collect(), ", ", ">"), clause)
    }

    fn call(&self, signature: &Value) -> String {
        let inputs = list(&signature["inputs"])
            .iter()
            .map(|input| match input.get(1) {
                Some(ty) if input[0] == "self" => format!("self: {}", self.print(ty)),
                named => self.print(named.unwrap_or(input)),
            });
        let output = self.join(" -> ", &signature["output"], "", "");
        format!("({}){output}", Vec::from_iter(inputs).join(", "))
    }

    fn path(&self, path: &Value) -> String {
        format!("{}{}", self.name(path), self.print(&path["args"]))
    }

    /// A list or one optional value, between `open` and `close` unless there is nothing.
    fn join(&self, open: &str, parts: &Value, gap: &str, close: &str) -> String {
        let parts = parts
            .as_array()
            .map_or(std::slice::from_ref(parts), Vec::as_slice);
        match Vec::from_iter(parts.iter().map(|it| self.print(it))).join(gap) {
            nothing if nothing.is_empty() => nothing,
            parts => format!("{open}{parts}{close}"),
        }
    }

    /// A type, a bound, or a part of one.
    fn print(&self, value: &Value) -> String {
        if !value.is_object() {
            return value.as_str().unwrap_or_default().to_owned();
        }
        let (tag, it) = tagged(value);
        let of = |key| self.print(&it[key]);
        match tag {
            "generic" | "primitive" | "lifetime" | "outlives" | "param" | "type" | "equality" => {
                self.print(it)
            }
            "resolved_path" => self.path(it),
            "trait_bound" if it["modifier"] == "maybe" => format!("?{}", self.path(&it["trait"])),
            "trait_bound" => self.path(&it["trait"]),
            "borrowed_ref" => {
                let mutable = if it["is_mutable"] == true { "mut " } else { "" };
                format!(
                    "&{}{mutable}{}",
                    self.join("", &it["lifetime"], "", " "),
                    of("type")
                )
            }
            "tuple" => format!("({})", self.join("", it, ", ", "")),
            "slice" => format!("[{}]", self.print(it)),
            "array" => format!("[{}; {}]", of("type"), of("len")),
            "impl_trait" | "constraint" => self.join("impl ", it, " + ", ""),
            "use" => self.join("use<", it, ", ", ">"),
            "dyn_trait" => {
                let traits = list(&it["traits"]).iter().map(|it| self.path(&it["trait"]));
                self.join("dyn ", &traits.collect(), " + ", "")
                    + &self.join(" + ", &it["lifetime"], "", "")
            }
            "qualified_path" => format!("{}::{}{}", of("self_type"), of("name"), of("args")),
            "function_pointer" => format!("fn{}", self.call(&it["sig"])),
            "parenthesized" => self.call(it),
            "angle_bracketed" => {
                let bound = list(&it["constraints"]).iter();
                let bound = bound
                    .map(|it| format!("{} = {}", text(&it["name"]), self.print(&it["binding"])));
                let args = list(&it["args"]).iter().map(|it| self.print(it));
                self.join("<", &args.chain(bound).collect(), ", ", ">")
            }
            "bound_predicate" => of("type") + &self.join(": ", &it["bounds"], " + ", ""),
            _ => value.to_string(),
        }
    }
}

/// The variant and the data of one of rustdoc's enums.
pub fn tagged(value: &Value) -> (&str, &Value) {
    match value.as_object().and_then(|it| it.iter().next()) {
        Some((tag, inner)) => (tag, inner),
        None => (text(value), &Value::Null),
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("rustdoc's format has changed: {value} is no string"))
}
