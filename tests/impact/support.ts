import { Cache } from "../../src/impact/cache.ts";
import { keyOf } from "../../src/impact/files.ts";
import { edgesWhere } from "../../src/impact/graph.ts";
import { link } from "../../src/impact/link.ts";
import { scan } from "../../src/impact/scan.ts";
import { Git } from "../../src/platform/git.ts";

/** What the map needs of a session, for a world's repository or one of its worktrees. */
export const siteOf = (world, { root = world.repo, stateDir = `${world.repo}/.git/oah` } = {}) => ({
  ...{ root, cwd: root, stateDir, commonDir: `${world.repo}/.git`, env: world.env },
  ...{ git: new Git(root, world.env), signal: new AbortController().signal, report() {} },
});

/** Links files that are given as text, with no repository. Returns the graph. */
export async function graphOf(files) {
  const cache = new Cache(":memory:");
  cache.open();
  const listing = new Map(Object.keys(files).map((path, index) => [path, String(index)]));
  for (const [path, id] of listing) {
    cache.add(keyOf(path, id), await scan(path, new TextEncoder().encode(files[path])));
  }
  cache.flush();
  return await link(cache, listing, undefined).finally(() => cache.close());
}

/** For each file with any, the files that it has an edge of one of `kinds` to. */
export async function edgesOf(files, kinds = ["import", "package"]) {
  const edges = edgesWhere(await graphOf(files), (from, to, { kind }) => from !== to && kinds.includes(kind));
  return Object.fromEntries(
    [...Map.groupBy(edges, ({ from }) => from)].map((
      [from, list],
    ) => [from, [...new Set(list.map(({ to }) => to))].sort().join(" ")]),
  );
}

export const empty = (paths) => Object.fromEntries(paths.split(" ").map((path) => [path, ""]));
