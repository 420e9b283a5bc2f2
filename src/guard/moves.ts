// A hook finds the leases that bind its caller by their paths, so it must not be the last to hear of a move.
import { allLeases } from "../leases/lease.ts";
import { readAddress } from "../platform/address.ts";
import { type Context, isWorker } from "../platform/context.ts";
import { exists } from "../platform/files.ts";
import type { Site } from "../platform/site.ts";

/** Mostly it costs one small file. Only in a linked worktree are the leases read too. */
export async function noticeMovesInHook(site: Site | null, context: () => Context): Promise<void> {
  if (!site?.store || isWorker(site.env)) return;
  const { root, commonDir, stateDir, store } = site;
  const isAstray = readAddress(stateDir)?.commonDir !== commonDir ||
    (commonDir !== `${root}/.git` && allLeases({ store }).some(({ worktree }) => !exists(worktree)));
  if (!isAstray) return;
  const [{ openSession }, { noticeMoves }] = await Promise.all([
    import("../platform/repository.ts"),
    import("../worktree/moves/notice.ts"),
    import("../modes/index.ts"),
  ]);
  await openSession({ ...context(), cwd: root, onOpen: noticeMoves }, { place: site });
}
