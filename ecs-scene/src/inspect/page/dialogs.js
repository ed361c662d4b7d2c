// Questions that need an answer before an edit can go. A refusal keeps the dialog open.

import { call, explain, Refusal } from "./api.js";
import { emptyState, h, iconButton } from "./dom.js";
import { EntityTree } from "./tree.js";

/**
 * @param {string} title
 * @param {HTMLElement[]} content The first takes the focus.
 */
function open(title, ...content) {
  const problem = h("p", { class: "problem", role: "alert" });
  const close = iconButton("close", "Close", () => dialog.close());
  const bar = h("div", { class: "bar" }, h("h2", {}, title), close);
  const dialog = h("dialog", { "aria-label": title }, bar, ...content, problem);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("keydown", (event) => {
    // A search box would take the key for itself.
    if (event.key === "Escape") dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
  content[0].focus();
  return {
    dialog,
    problem,
    /** @param {() => Promise<unknown>} answer */
    async conclude(answer) {
      if (dialog.ariaBusy) return;
      dialog.ariaBusy = "true";
      await answer().then(
        () => dialog.close(),
        (error) => (problem.textContent = explain(error)),
      );
      dialog.ariaBusy = null;
    },
  };
}

/**
 * Asks for a text.
 * @param {string} title
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} verb
 * @param {(text: string) => Promise<unknown>} accept
 * @param {HTMLElement[]} others */
export function ask(title, input, verb, accept, ...others) {
  const submit = h("button", { class: "primary" }, verb);
  const { dialog, problem, conclude } = open(title, input, ...others);
  dialog.append(submit);
  input.spellcheck = false;
  if (input instanceof HTMLInputElement) input.select();
  submit.addEventListener("click", () => conclude(() => accept(input.value)));
  /** @type {HTMLElement} */ (input).addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit.click();
  });
  return problem;
}

/**
 * Gives something new the first of `values` that its type takes. If it takes none, as a type with
 * rules of its own may, asks for the JSON.
 * @param {string} label
 * @param {string[]} values
 * @param {(json: string) => Promise<unknown>} assign
 */
export async function offer(label, values, assign) {
  let refusal = "";
  for (const json of values) {
    try {
      return await assign(json);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal = error.message;
    }
  }
  const input = h("textarea", { class: "json", rows: "4", "aria-label": "JSON" }, values.at(-1) ?? "");
  ask(`A value for ${label}`, input, "Apply", assign).textContent = refusal;
}

/** @param {string} placeholder */
function searchBox(placeholder) {
  return h("input", { type: "search", "aria-label": "Search", placeholder, autocomplete: "off", spellcheck: "false" });
}

/**
 * @param {string} title
 * @param {(id: string) => Promise<unknown>} accept
 */
export function pickEntity(title, accept) {
  const search = searchBox("Search: name, tag:enemy, has:Health");
  const tree = new EntityTree("picker", search, { choose: (id) => conclude(() => accept(id)) });
  const { dialog, conclude } = open(title, search, tree.element);
  dialog.addEventListener("close", () => tree.poller.stop());
  tree.poller.restart();
}

/**
 * Asks for one of some names.
 * @param {string} title
 * @param {{ name: string, doc?: string }[]} choices
 * @param {string} whenNone
 * @param {(name: string) => Promise<unknown>} accept
 */
export function pickName(title, choices, whenNone, accept) {
  const search = searchBox("Search");
  const list = h("div", { class: "choices scroll", role: "listbox", id: "choices", "aria-label": title });
  search.setAttribute("aria-controls", list.id);
  const { conclude } = open(title, search, list);
  let [matches, current] = [choices, 0];

  function show() {
    const options = matches.map(({ name, doc = "" }, index) => {
      const attributes = { role: "option", id: `choice-${index}`, "aria-label": name };
      const option = h("div", attributes, h("strong", {}, name), h("span", { class: "muted" }, doc));
      option.ariaSelected = String(index === current);
      option.addEventListener("click", () => conclude(() => accept(name)));
      return option;
    });
    const none = choices.length
      ? emptyState("No match", "Try fewer letters.")
      : emptyState("Nothing to choose", whenNone);
    list.replaceChildren(...(options.length ? options : [none]));
    options[current]?.scrollIntoView({ block: "nearest" });
    search.setAttribute("aria-activedescendant", options[current]?.id ?? "");
  }
  search.addEventListener("input", () => {
    const text = search.value.trim().toLowerCase();
    /** @param {{ name: string }} choice */
    const position = ({ name }) => name.toLowerCase().indexOf(text);
    matches = choices.filter((choice) => position(choice) >= 0).sort((a, b) => position(a) - position(b));
    current = 0;
    show();
  });
  search.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || !matches.length) return;
    event.preventDefault();
    current = (current + step + matches.length) % matches.length;
    if (step === 0) conclude(() => accept(matches[current].name));
    else show();
  });
  show();
}

/**
 * Asks for one of the prefabs that can be spawned.
 * @param {string} title
 * @param {(name: string) => Promise<unknown>} accept
 */
export async function pickPrefab(title, accept) {
  /** @type {string[]} */
  const names = await call("prefabs");
  const choices = names.map((name) => ({ name }));
  pickName(title, choices, "The loaded scenes define no prefabs.", accept);
}

/**
 * Asks for a name.
 * @param {string} title
 * @param {string} name To start from.
 * @param {string} verb
 * @param {(name: string) => Promise<unknown>} accept
 * @param {HTMLElement[]} others
 */
export function askName(title, name, verb, accept, ...others) {
  const input = h("input", { "aria-label": "Name", placeholder: "Name", value: name, autocomplete: "off" });
  const check = async (/** @type {string} */ name) => {
    if (!name.trim()) throw new Refusal("type a name");
    return accept(name.trim());
  };
  ask(title, input, verb, check, ...others);
}
