import { withCache } from "./cache.ts";
import { edgesWhere, isCode } from "./graph.ts";
import { within } from "./languages/paths.ts";
import type { MapSession } from "./map.ts";

/** How many files outside `paths`, which are files or folders, use one inside directly. `tree` is an object id. */
export function fanOut(site: MapSession, tree: string, paths: string[]): Promise<number> {
  return withCache(site, async (cache) => {
    // A task asks the same before each call, and reading a large graph takes longer than all the rest of routing.
    const key = JSON.stringify([tree, paths]);
    const kept = cache.text("fan-out", key);
    if (kept !== undefined) return JSON.parse(kept) as number;
    const graph = cache.graph(tree) ?? await (await import("./map.ts")).mapOfTree(site, cache, tree);
    const inside = graph.paths.map(within(paths));
    const edges = edgesWhere(graph, (from, to, label) => inside[to] && !inside[from] && isCode(label));
    const { size } = new Set(edges.map(({ from }) => from));
    cache.keep("fan-out", key, String(size));
    return size;
  });
}
