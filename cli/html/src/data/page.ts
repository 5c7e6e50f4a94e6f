/** What both kinds of page have: settings, facts, and the names of methods. */
import { once } from "./memo";
import { load } from "./sections";

function setting(name: string): string {
  const table = load("page", "settings");
  return table.texts("value")[table.texts("name").indexOf(name)] ?? "";
}

export const page = once(() => ({
  kind: setting("kind"),
  title: setting("title"),
  /** cpu, wall or a perf event; empty if nothing was sampled. */
  event: setting("event"),
  weighsTime: !!setting("weighs_time"),
  dalvik: !!setting("dalvik"),
  interval: Number(setting("interval")),
  elapsed: Number(setting("elapsed")),
  /** Methods, classes or packages in one section. */
  chunk: Number(setting("chunk")),
  /** What a comparison was asked for. */
  metric: setting("metric"),
  has: (part: string) => !!setting(`has_${part}`),
}));

export type Level = "methods" | "classes" | "packages";

/** Methods, classes and packages are each numbered in order of name. */
export const names = once(() => {
  const methods = load("names", "methods");
  const classes = load("names", "classes");
  return {
    /** As in TSV. */
    methods: methods.texts("name"),
    labels: methods.texts("label"),
    classOf: methods.numbers("class"),
    /** Whether --focus and --ignore leave the method. */
    kept: methods.numbers("kept"),
    classes: classes.texts("name"),
    packageOf: classes.numbers("package"),
    /** program, jdk or vm */
    origins: classes.texts("origin"),
    packages: load("names", "packages").texts("name"),
  };
});

export function groupOf(level: Level, method: number): number {
  const { classOf, packageOf } = names();
  if (level === "methods") return method;
  return level === "classes" ? classOf[method] : packageOf[classOf[method]];
}

export const originOf = (method: number) => names().origins[names().classOf[method]];

/** Empty where the label says it all. */
export function packageName(method: number): string {
  const name = names().packages[groupOf("packages", method)];
  return originOf(method) === "vm" || name === "(unnamed)" ? "" : name;
}

export function fullLabel(method: number): string {
  const prefix = packageName(method);
  return prefix ? `${prefix}.${names().labels[method]}` : names().labels[method];
}

/** `Class.method`, and the parameters and marks that follow it. */
export function splitLabel(method: number): [string, string] {
  const label = names().labels[method];
  const at = label.search(/\(| \[/);
  return at > 0 ? [label.slice(0, at), label.slice(at)] : [label, ""];
}

const searchable = once(() => names().labels.map((_, method) => fullLabel(method).toLowerCase()));

export function methodMatcher(query: string): (method: number) => boolean {
  const wanted = query.toLowerCase();
  const found = searchable().map((text) => text.includes(wanted));
  return (method) => found[method];
}

/** What the URL calls a method. Versions of one class get a semicolon each to tell them apart. */
export function methodKey(method: number): string {
  const all = names().methods;
  let key = all[method];
  for (let at = all.indexOf(key); at < method; at = all.indexOf(all[method], at + 1))
    key = `;${key}`;
  return key;
}

/** -1 if there is none. */
export function methodOfKey(key = ""): number {
  const all = names().methods;
  const name = key.replace(/^;+/, "");
  let at = key ? all.indexOf(name) : -1;
  for (let skip = key.length - name.length; skip && at >= 0; skip--) at = all.indexOf(name, at + 1);
  return at;
}
