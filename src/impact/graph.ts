import type { GateFacts, Label } from "./languages/facts.ts";

/** An edge is four numbers: its source and target in `paths`, its label in `labels`, and its line. */
export const EDGE_SIZE = 4;

/** What depends on what, in one state of the project. */
export interface Graph {
  /** Sorted. */
  paths: string[];
  /** The content of each path, as a listing gives it. */
  ids: string[];
  labels: Label[];
  /** In the order of their sources. */
  edges: Uint32Array;
  skipped: [path: string, reason: string][];
  gates: [ledger: string, gates: GateFacts[]][];
  scripts: [manifest: string, scripts: [name: string, command: string][]][];
}

export interface Edge extends Label {
  from: string;
  to: string;
  line: number;
}

/** Whether a change to the target can break the source at run time. */
export const isCode = ({ kind }: { kind: string }): boolean =>
  kind === "import" || kind === "package" || kind === "platform";

/** `at` is where its numbers start in `edges`. */
export function edgeAt({ paths, labels, edges }: Graph, at: number): Edge {
  const { kind, verb, object } = labels[edges[at + 2]!]!;
  return { kind, verb, object, from: paths[edges[at]!]!, to: paths[edges[at + 1]!]!, line: edges[at + 3]! };
}

/** The edges for which `wanted` holds. Files are given to it as indexes into `paths`. */
export function edgesWhere(
  graph: Graph,
  wanted: (from: number, to: number, label: Label) => unknown,
): Edge[] {
  const { labels, edges } = graph;
  const found: Edge[] = [];
  for (let at = 0; at < edges.length; at += EDGE_SIZE) {
    if (wanted(edges[at]!, edges[at + 1]!, labels[edges[at + 2]!]!)) found.push(edgeAt(graph, at));
  }
  return found;
}

/** For each file, where the edges start by which code uses it. */
export function usesOf({ paths, labels, edges }: Graph): number[][] {
  const uses = paths.map((): number[] => []);
  const counts = labels.map(isCode);
  for (let at = 0; at < edges.length; at += EDGE_SIZE) {
    if (counts[edges[at + 2]!]) uses[edges[at + 1]!]!.push(at);
  }
  return uses;
}
