import { withCache } from "./cache.ts";
import { edgesWhere, isCode } from "./graph.ts";
import type { Site } from "./map.ts";
import { within } from "./paths.ts";

/** How many files outside `paths`, which are files or folders, use one inside directly. `tree` is an object id. */
export function fanOut(site: Site, tree: string, paths: string[]): Promise<number> {
  return withCache(site.stateDir, async (cache) => {
    const graph = cache.graph(tree) ?? await (await import("./map.ts")).mapOfTree(site, cache, tree);
    const inside = graph.paths.map(within(paths));
    const edges = edgesWhere(graph, (from, to, label) => inside[to] && !inside[from] && isCode(label));
    return new Set(edges.map(({ from }) => from)).size;
  });
}
