// What the game sends. An entity's `id` is its handle, such as "#12v0".

export type Shape =
  | { kind: "any" | "null" | "bool" | "float" | "string" | "entity" | "prefab" }
  | { kind: "integer"; min: string }
  | { kind: "option" | "list"; item: Shape }
  | { kind: "map"; key: Shape; item: Shape }
  | { kind: "tuple" | "record"; name: string; fields: Field[] }
  | { kind: "enum"; name: string; variants: Variant[] }
  | { kind: "recursive"; name: string };

export interface Field {
  name: string;
  doc: string;
  type: string;
  required: boolean;
  shape: Shape;
}

export interface Variant {
  name: string;
  doc: string;
  data: Shape | null;
}

export interface Schema {
  name: string;
  doc: string;
  transient: boolean;
  state: boolean;
  requires: string[];
  shape: Shape;
  default: string | null;
}

export interface Catalog {
  title: string;
  components: Schema[];
  resources: Schema[];
}

export interface Label {
  id: string;
  name: string | null;
  alive: boolean;
  absent?: true;
}

export interface Row extends Label {
  depth: number;
  hasChildren: boolean;
  active: boolean;
  summary: string;
}

/** A component, a resource or a piece of unknown data. */
export interface Part {
  name: string;
  kind: "component" | "resource" | "unknown component" | "unknown resource" | "unknown key";
  /** Absent where `problem` says why. */
  json?: string;
  problem?: string;
  enabled?: boolean;
}

export interface Details extends Label {
  active: boolean;
  prefab: string | null;
  parent: Label | null;
  tags: string[];
  parts: Part[];
}

export interface SystemInfo {
  id: number;
  name: string;
  enabled: boolean;
  micros: number | null;
}

export interface LoggedEvent {
  update: number;
  name: string;
  subject: Label | null;
  payload: string | null;
}

export interface View {
  entities: number;
  paused: boolean;
  timeScale: string;
  undo: string | null;
  redo: string | null;
  entity: Details | null;
  resources: Part[];
  /** The entities to which those values refer. */
  targets: Label[];
  systems: SystemInfo[];
  events: LoggedEvent[];
  skippedEvents: number;
}

export interface Outcome {
  select?: string | null;
  notice?: string | null;
}

export type Json = null | boolean | string | import("./json.js").Digits | Json[] | Map<string, Json>;

/** Keys and indices, from the top of a component. */
export type Path = string[];

export type Operation = { set: string } | { insert: string } | "remove";

/** What the editors of one value share. */
export interface Form {
  name: string;
  change(path: Path, operation: Operation): Promise<unknown>;
  /** The records and enums met so far, which a recursive shape names. */
  named: Map<string, Shape>;
}

export interface Editor<T> {
  element: HTMLElement;
  update(value: T): void;
}
