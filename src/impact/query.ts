import { isPaperwork } from "../platform/paths.ts";
import { gatesOver, type GateUse } from "./gates.ts";
import { type Edge, edgeAt, edgesWhere, type Graph, isCode, usesOf } from "./graph.ts";
import { companionsOf, type History } from "./history.ts";
import { extensionOf, isTest, stemOf, subjectOf } from "./languages/paths.ts";
import { isDocument } from "./mentions.ts";

/** Best first. */
export const KINDS = [
  "import",
  "package",
  "platform",
  "pin",
  "exec",
  "sql",
  "link",
  "indirect",
  "mention",
  "cochange",
] as const;
type Kind = typeof KINDS[number];

export interface Dependant {
  path: string;
  reason: string;
  kind: Kind;
  test: boolean;
  /** The file that it depends on: a target, or for `indirect` one step nearer to a target. */
  via: string;
  /** Steps from a target. */
  depth: number;
}

export interface Impact {
  targets: string[];
  /** Best first, each file once, and a ledger once for each gate. */
  results: Dependant[];
  /** Those among the targets and the results, less the ones that only history suggests. */
  tests: string[];
  gates: GateUse[];
  skipped: { path: string; reason: string }[];
}

interface ImpactQuery {
  /** Files, and SQL objects such as `db_table:users`. */
  targets: string[];
  /** Files that are on the map only so that their dependants can be found. */
  deleted?: ReadonlySet<string>;
  task?: string;
}

export const SQL_TARGET = /^db_(?:table|routine|grant|object):(?:\w+\.)?(\w+)$/;

const dependant = (path: string, kind: Kind, via: string, reason: string, depth = 1): Dependant => (
  { path, reason, kind, test: isTest(path), via, depth }
);

/** A far importer matters less than a mention. */
const rankOf = ({ kind, depth }: Dependant): number => depth > 2 ? KINDS.length + depth : KINDS.indexOf(kind);

/** Whatever reaches the `first` dependants through imports, each by its shortest way. */
function beyond(graph: Graph, targets: ReadonlySet<string>, first: Dependant[]): Dependant[] {
  const places = new Map(graph.paths.map((path, place) => [path, place]));
  const origins = new Map(first.map(({ path, via }) => [path, via]));
  const reached = graph.paths.map((path) => targets.has(path) || origins.has(path));
  const uses = usesOf(graph);
  const found: Dependant[] = [];
  for (let [level, depth] = [first, 2]; level.length > 0; depth++) {
    const edges = Array.from(Uint32Array.from(level.flatMap(({ path }) => uses[places.get(path)!]!)).sort())
      .filter((at) => !reached[graph.edges[at]!] && (reached[graph.edges[at]!] = true))
      .map((at) => edgeAt(graph, at));
    level = edges.map(({ from, to, verb }) => {
      const origin = origins.set(from, origins.get(to)!).get(from);
      return dependant(from, "indirect", to, `${verb} ${to}, which depends on ${origin}`, depth);
    });
    for (const each of level) found.push(each);
  }
  return found;
}

export function impactOf(graph: Graph, history: History, { targets, deleted, task }: ImpactQuery): Impact {
  const aimed = new Set(targets);
  const objects = new Map(targets.map((target) => [SQL_TARGET.exec(target)?.[1]?.toLowerCase(), target]));
  const isAimed = graph.paths.map((path) => aimed.has(path));
  const describe = ({ from, to, kind, verb, object, line }: Edge): Dependant => {
    const byName = !aimed.has(to) && objects.get(object!.split(" ")[1]);
    const what = from === to
      ? `defines the ${object}`
      : `${verb} ${to}${deleted?.has(to) ? ", which is deleted" : ""}`;
    return dependant(from, kind, byName || to, `${what} (line ${line})`);
  };
  const direct = edgesWhere(
    graph,
    (from, to, { object }) =>
      !isAimed[from] && (isAimed[to] || (object && objects.has(object.split(" ")[1]))),
  ).sort((a, b) => Number(b.from === b.to) - Number(a.from === a.to)).map(describe);
  const indirect = beyond(
    graph,
    aimed,
    direct.filter(isDirect),
  );

  const subjects = new Map(targets.filter((path) => !isTest(path)).map((path) => [stemOf(path), path]));
  const namesakes = graph.paths.flatMap((path) => {
    const subject = /test|spec/i.test(path) && !/^(index|main|mod)$/.test(subjectOf(path)) &&
      subjects.get(subjectOf(path));
    const isNamesake = subject && isTest(path) &&
      extensionOf(path).slice(0, 2) === extensionOf(subject).slice(0, 2);
    return isNamesake ? [dependant(path, "mention", subject, `is named after ${subject}`)] : [];
  });
  const present = new Set(graph.paths);
  const companions = companionsOf(history, aimed)
    .filter(({ path }) => present.has(path) && !isPaperwork(path))
    .map(({ path, target, together, of }) =>
      dependant(path, "cochange", target, `changed with ${target} in ${together} of its last ${of} commits`)
    );

  const hits = Map.groupBy(direct, ({ path }) => path);
  const weight = ({ path }: Dependant) => hits.get(path)?.length ?? 0;
  const byRank = (a: Dependant, b: Dependant) => rankOf(a) - rankOf(b) || weight(b) - weight(a);
  const seen = new Set([...targets, ...deleted ?? []]);
  const files = [...direct, ...indirect, ...namesakes, ...companions].sort(byRank)
    .filter(({ path }) => !seen.has(path) && seen.add(path));

  const runnable = files.filter(({ kind, path }) => kind !== "cochange" && !isDocument(path));
  const affected = [...targets, ...runnable.map(({ path }) => path)];
  const gates = gatesOver(graph, targets, affected, task);
  const ledgers = gates.map(({ ledger, id, kind, file }) => {
    const how = `${kind === "pin" ? "reads" : "runs"} ${file}${aimed.has(file) ? "" : ", which is affected"}`;
    return dependant(ledger, kind, file, `gate ${id} ${how}`);
  });
  return {
    targets,
    results: [...files, ...ledgers].sort((a, b) => rankOf(a) - rankOf(b)),
    tests: affected.filter((path) => isTest(path) && !deleted?.has(path)),
    gates,
    skipped: [
      ...graph.skipped.map(([path, reason]) => ({ path, reason })),
      ...(history.gap ? [{ path: "(older history)", reason: history.gap }] : []),
    ],
  };
}

/** Those that can break, as against those that are merely related. */
export const isDirect = (each: Dependant): boolean => isCode(each) || each.kind === "sql";
export const isGate = ({ kind }: Dependant): boolean => kind === "pin" || kind === "exec";
