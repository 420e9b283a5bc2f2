// The user's `undo`: files go back to what was agreed, and what they held is kept.
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import { checkOutSubmodules } from "../platform/submodules.ts";
import { capped, shortSha } from "../platform/text.ts";
import { contentOf } from "../task/content.ts";
import { withRequest } from "../task/packet.ts";
import type { Task } from "../task/task.ts";
import { draftsOf } from "../worktree/handiwork.ts";
import { putBack } from "../worktree/overwrite.ts";
import { rewrite } from "../worktree/set_aside.ts";
import type { Facts } from "./facts.ts";

export async function undoPaths(task: Task, { state, snapshot }: Facts, paths: string[]): Promise<void> {
  const sources = Map.groupBy(
    paths,
    (path) => Object.hasOwn(state.kept, path) ? state.kept[path]!.tree : state.base,
  );
  for (const [tree, each] of sources) await putBack(task, snapshot.tree, tree, each);
  // git puts back a submodule's pointer, and not what is checked out there.
  for (const path of paths.filter((path) => state.own && exists(`${state.worktree}/${path}/.git`))) {
    await checkOutSubmodules(task.git, [path], [path]);
  }
  const after = await task.snapshot();
  const content = await contentOf(task.git, after);
  task.record({ type: "undone", paths, from: snapshot.tree, content });
  if (after.tree === snapshot.tree) {
    refuse(
      "OAH_GIT_FAILED",
      `git takes ${capped(paths, 4).join(", ")} as changed even when just checked out.`,
      {
        details: [
          "Usually it was committed against .gitattributes: with CRLF under `text`, or without Git LFS.",
        ],
        next: oah`answer ${task.name} widen`.noting(
          "commits it as git would. For all tasks, commit: git add --renormalize .",
        ),
      },
    );
  }
  task.notice(
    "OAH_CHANGES_UNDONE",
    `You had the changes to ${capped(paths, 4).join(", ")} undone. They are in the git tree ${
      shortSha(snapshot.tree)
    }.`,
  );
}

export function restorePaperwork(task: Task): void {
  const { accepted, ledger, said } = task.state;
  const write = (path: string, text: string) => rewrite(task, path, text, draftsOf(task, path));
  if (accepted) write(packetFile(task.name), withRequest(accepted.packet, said));
  if (ledger) write(ledgerFile(task.name), ledger.text);
}
