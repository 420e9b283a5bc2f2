// Finds a task that another clone has published.
import { readConfig } from "../platform/config.ts";
import { checked, refuse } from "../platform/errors.ts";
import { fetchDefault, fetchTarget, findTarget, type Target, USUAL_BRANCHES } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { lastReceipt } from "../receipts/inheritance.ts";
import { fetchReceipts } from "../receipts/notes.ts";
import type { Receipt } from "../receipts/receipt.ts";
import { checkTaskName } from "../task/task.ts";
import { remoteBranchOf } from "./pulls.ts";

export interface Published {
  target: Target & { remote: string };
  /** The commit that the target is at. */
  tip: string;
  head: string;
  /** The newest one on the branch, which may be for a commit before the head. */
  receipt: Receipt | null;
}

/** Fetches the task's branch unless a `head` is given, its target and the receipts. Null where there is no branch. */
export async function findPublished(
  { git }: Session,
  wanted: { name: string; head?: undefined } | { name?: string; head: string },
): Promise<Published | null> {
  const { name } = wanted;
  if (name !== undefined && (await checked(() => checkTaskName(name))).problem) return null;
  const { preflight } = readConfig(git);
  const known = await findTarget(git, preflight);
  const { remote } = known;
  if (!remote) return null;
  const timeoutSeconds = preflight.fetch_timeout;
  const fetch = (branch: string) => fetchTarget(git, { remote, branch }, timeoutSeconds);
  const { value: head, problem } = await checked(() => wanted.head ?? fetch(remoteBranchOf({ name: name! })));
  if (problem?.code === "OAH_REMOTE_EMPTY") return null;
  if (problem) refuse(problem.code, `This clone has no task ${name}, and ${problem.message}`, problem);
  const { target: usual, tip: usualTip } = await fetchDefault(git, known, preflight);
  await fetchReceipts({ git, remote, timeoutSeconds });
  const receipt = await lastReceipt(git, name, head, [usualTip]);
  const branch = receipt?.target ?? usual.branch;
  if (branch === usual.branch) return { target: { remote, branch }, tip: usualTip, head, receipt };
  const isBranch = await git.ask(["check-ref-format", `refs/heads/${branch}`]) !== null;
  const tip = isBranch ? (await checked(() => fetch(branch))).value : null;
  // The receipt may be from before the default branch was renamed.
  if (tip === null && (branch === known.branch || USUAL_BRANCHES.includes(branch))) {
    return { target: { remote, branch: usual.branch }, tip: usualTip, head, receipt };
  }
  return tip === null
    ? refuse("OAH_BASE_INVALID", `${receipt!.task} is to land on "${branch}", which ${remote} does not have.`)
    : { target: { remote, branch }, tip, head, receipt };
}
