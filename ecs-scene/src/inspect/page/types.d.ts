// What the game sends. An entity's `id` is its handle, such as "#12v0", and a prefab's is "prefab:Cannon/Gun".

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
  /** The fields that the map draws it at. */
  position: [string, string] | null;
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
  parent: string | null;
  /** How much of its name is the path of that parent. */
  inherited: number;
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
  origins?: Origin[];
}

export interface Place {
  prefab: string | null;
  file: string;
  line: number;
}

/** Where the files write one part of a value. */
export interface Origin {
  path: Path;
  place: Place | null;
  isOwn: boolean;
  /** What they say, if the game has another value. */
  written: string | null;
}

export interface Source {
  isSpawned: boolean;
  /** Whether its parent's prefab has such a child. */
  isInherited: boolean;
  place: Place | null;
  counterpart: Label | null;
}

export interface Changes {
  files: { level: number; name: string; diff: string; hasChangedOnDisk: boolean }[];
  conflicts: string[];
  problems: string[];
}

export type Point = [number, number];

export interface Mark extends Label {
  at: Point;
  component: string;
  kind: string;
  active: boolean;
  radii: number[];
  isSelected: boolean;
}

export interface Line extends Label {
  component: string;
  field: string;
  of: string;
  json: string;
}

export interface MapView {
  extent: [Point, Point] | null;
  count: number;
  marks: Mark[];
  lines: Line[];
  gaps: number[];
}

/** What is drawn at the middle of the map, and how many pixels a unit takes. */
export interface Camera {
  centre: Point;
  scale: number;
}

/** A mark, or a corner of a line, which a drag moves. */
export interface Handle {
  id: string;
  at: Point;
  component: string;
  path: Path;
  schema: Schema | undefined;
}

export interface Details extends Label {
  active: boolean;
  prefab: string | null;
  parent: Label | null;
  tags: string[];
  parts: Part[];
  source: Source | null;
  children: Label[];
}

export interface SystemInfo {
  id: number;
  name: string;
  enabled: boolean;
  listens: boolean;
  micros: number | null;
}

export interface LoggedEvent {
  update: number;
  name: string;
  subject: Label | null;
  payload: string | null;
  problem?: string;
}

export interface View {
  world: number;
  mode: "attached" | "editing" | "playing";
  hasLevel: boolean;
  revision: number;
  steps: number;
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
  isNewLog: boolean;
}

export interface Outcome {
  select?: string | null;
  notice?: string | null;
  summary?: string;
}

export type Json = null | boolean | string | import("./json.js").Digits | Json[] | Map<string, Json>;

/** Keys and indices, from the top of a component. */
export type Path = string[];

export type Operation = { set: string } | { insert: string } | "remove";

/** A whole value as it was shown, and how many of the page's own edits that included. */
export interface Shown {
  value: Json;
  edits: number;
}

/** Gives one place a value. `pin` ties it to the item of a list that is on show now. */
export type Assign = ((json: string) => Promise<unknown>) & { pin?: () => void };

/** What the editors of one value share. */
export interface Form {
  name: string;
  /** `list` is the length of the path of the outermost list. */
  change(path: Path, operation: Operation, list?: number, shown?: Shown): Promise<unknown>;
  shown(): Shown;
  /** Says where the files write the part at a path, if it is one that they write whole. */
  origin(path: Path): Editor<void>;
  /** The records and enums met so far, which a recursive shape names. */
  named: Map<string, Shape>;
}

export interface Editor<T> {
  element: HTMLElement;
  update(value: T): void;
}
