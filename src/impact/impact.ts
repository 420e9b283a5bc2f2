import { refuse } from "../platform/errors.ts";
import { isPaperwork, isWithin } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { pathFrom, realPath } from "../platform/site.ts";
import { withCache } from "./cache.ts";
import { deletedSince } from "./files.ts";
import type { Graph } from "./graph.ts";
import { historyOf } from "./history.ts";
import { folderOf, nameOf, under, within } from "./languages/paths.ts";
import { mapOfCheckout, mapOfTree, type MapSession } from "./map.ts";
import { type Impact, impactOf, SQL_TARGET } from "./query.ts";

const isWork = (path: string): boolean => !isPaperwork(path);

/** From the top of the checkout. The last part is not followed, since a link is a file of its own. */
function fromTop({ cwd, root }: Session, written: string): string {
  const full = `/${under("", pathFrom(cwd, written))}`.replace(/^\/(?=\w:)/, "");
  const real = isWithin(root, full) ? full : `${realPath(folderOf(full) || "/")}/${nameOf(full)}`;
  if (written === "" || !isWithin(root, real)) {
    refuse("OAH_IMPACT_UNKNOWN", `"${written}" is not in this checkout.`);
  }
  return real.slice(root.length + 1);
}

/** The files that a file or folder stands for. A path from the top is understood in any folder. */
async function filesAt(session: Session, { paths, labels }: Graph, written: string): Promise<string[]> {
  const object = SQL_TARGET.exec(written)?.[1]?.toLowerCase();
  if (object) {
    if (labels.some((label) => label.object?.endsWith(` ${object}`))) return [written];
    refuse("OAH_IMPACT_UNKNOWN", `No SQL file defines ${object}.`);
  }
  const path = fromTop(session, written);
  for (const spelling of [path, path.normalize(), under("", written)]) {
    const files = paths.filter(within([spelling]));
    if (files.length > 0) return files;
  }
  const { suggestion } = await import("../platform/schema.ts");
  const namesakes = paths.filter((each) => nameOf(each).toLowerCase() === nameOf(path).toLowerCase());
  const hint = namesakes[0] ? ` Did you mean "${namesakes[0]}"?` : suggestion(path, paths);
  refuse("OAH_IMPACT_UNKNOWN", `${written} is not a file of this project, or git ignores it.${hint}`);
}

/** Where the checkout parted from `revision`, so that what others did since does not count as changed here. */
async function forkPoint({ git }: Session, revision: string): Promise<string> {
  const commit = await git.commitOf(revision) ??
    refuse("OAH_IMPACT_UNKNOWN", `${revision} names no commit in this clone.`, { next: "git log --oneline" });
  return await git.ask(["merge-base", commit, "HEAD"]) ?? commit;
}

interface Asked {
  files: string[];
  /** Adds whatever changed since this revision. With no files either, it is what is uncommitted. */
  since?: string;
  /** Stands in where nothing has changed yet. */
  scope?: string[];
  task?: string;
}

/** What depends on files of the checkout, as they are on disk now. */
export async function impactHere(
  session: Session,
  { files, since, scope = [], task }: Asked,
): Promise<Impact> {
  const base = since === undefined ? undefined : await forkPoint(session, since);
  return await withCache(session, async (cache) => {
    const { graph, head, changed, deleted } = await mapOfCheckout(session, cache, base);
    const named = await Promise.all(files.map((file) => filesAt(session, graph, file)));
    const found = [...named.flat(), ...(base || files.length === 0 ? changed.filter(isWork) : [])];
    const targets = [...new Set(found.length > 0 ? found : graph.paths.filter(within(scope)))];
    return impactOf(graph, await historyOf(session, cache, head), { targets, deleted, task });
  });
}

interface Change {
  task: string;
  base: string;
  /** A tree or commit. */
  tree: string;
  /** Another commit, whose files are to be asked in place of those of `tree`. */
  seenFrom?: string;
  /** The changed paths that are the task's work, where not all are. */
  paths?: string[];
}

/** What depends on a task's change. `otherwise` picks the targets where there is none yet. */
export function impactOfChange(
  site: MapSession,
  { task, base, tree, seenFrom, paths }: Change,
  otherwise: (graph: Graph) => string[] = () => [],
): Promise<Impact> {
  return withCache(site, async (cache) => {
    const work = (paths ?? await site.git.pathsBetween(base, tree)).filter(isWork);
    // Until there is work the base's map serves, and that is usually there already.
    const graph = await mapOfTree(site, cache, seenFrom ?? (work.length > 0 ? tree : base), base);
    const targets = work.length > 0 ? work : otherwise(graph);
    const history = await historyOf(site, cache, targets.length > 0 ? base : null);
    return impactOf(graph, history, {
      targets,
      deleted: new Set(await deletedSince(site.git, base, tree)),
      task,
    });
  });
}
