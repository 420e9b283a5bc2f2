// Opens a task that another clone began, from its branch and receipts.
import { findPublished, type Published } from "../github/published.ts";
import { checkoutOf } from "../github/push.ts";
import { refuseWorker, withControl } from "../loop/control.ts";
import { followPushedBranch } from "../loop/recovery.ts";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists, readText } from "../platform/files.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { targetName } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { inTurn, shellWord } from "../platform/shell_words.ts";
import { shortSha } from "../platform/text.ts";
import { inheritance } from "../receipts/inheritance.ts";
import type { Receipt } from "../receipts/receipt.ts";
import { holdsTask, type Paperwork, paperworkAt } from "../receipts/subject.ts";
import { contentAt } from "../task/content.ts";
import type { Origin, TaskEvent } from "../task/events.ts";
import { acceptanceOf } from "../task/intent.ts";
import { parseScope, showPath } from "../task/scope.ts";
import { Task } from "../task/task.ts";
import { followBase } from "../worktree/base.ts";
import { loadRules } from "../worktree/init_files.ts";
import { cornerOf } from "../worktree/corner.ts";
import { prepareWorktree } from "../worktree/worktree.ts";
import { checkReadiness } from "./open.ts";

const WITHOUT_RECEIPT: TaskEvent = {
  type: "inherited",
  from: null,
  rounds: [],
  findings: [],
  open: [],
  waivers: {},
  onBase: {},
  remarks: [],
  spend: { calls: 0, usd: 0, unpriced: 0 },
  implemented: true,
};

/** Nothing of the user's may be in the way: the branch is moved, and the folder is made afresh. */
async function makeRoom(
  { git }: Session,
  { name, branch, worktree, start }: Origin,
  head: string,
): Promise<void> {
  const again = oah`resume ${name}`;
  const stop = (message: string, first: string) =>
    refuse("OAH_TAKEOVER_REFUSED", message, { next: again.afterRunning(first) });
  const [checkout, local] = await Promise.all([
    checkoutOf(git, branch!),
    git.commitOf(`refs/heads/${branch}`),
  ]);
  if (exists(worktree)) {
    // `git worktree remove` would take its ignored files along.
    const places = [worktree, `${worktree}-earlier-${Date.now()}`].map((path) => shellWord(path));
    const away = `git worktree move ${places.join(" ")}`;
    stop(`${worktree} is left from an earlier task.`, inTurn(away, `git -C ${places[1]} switch --detach`));
  }
  if (checkout && exists(checkout)) {
    stop(
      `${branch} is checked out in ${checkout}, and oah needs it for a worktree.`,
      `git -C ${shellWord(checkout)} switch --detach`,
    );
  }
  if (!local) return;
  if (!await git.contains(head, local)) {
    stop(
      `Your branch ${branch} has commits that the remote's lacks.`,
      `git branch -m ${branch} ${name}-mine`,
    );
  }
  await git.run(["update-ref", "-m", "oah resume", `refs/heads/${branch}`, start, local]);
}

async function originOf(session: Session, name: string, { target, tip, head, receipt }: Published) {
  const { git, root } = session;
  const start = receipt?.head ?? head;
  if (await holdsTask(git, name, tip, head)) {
    refuse("OAH_TASK_CLOSED", `${name} has already landed on ${targetName(target)}.`);
  }
  const base = await git.ask(["merge-base", start, tip]) ??
    refuse("OAH_BASE_INVALID", `oah/${name} shares no history with ${targetName(target)}.`);
  const [rules, paperwork] = await Promise.all([
    loadRules(git, base, root),
    paperworkAt(git, start, name, receipt),
  ]);
  const origin: Origin = {
    name,
    request: paperwork.packet.said[0] ?? paperwork.packet.title,
    own: true,
    checkout: root,
    branch: `oah/${name}`,
    worktree: `${await cornerOf(session)}/worktrees/${name}`,
    target,
    base,
    start,
    rules,
    kept: {},
    // Engines and set-up are this user's, never the branch's.
    settings: readText(`${root}/${CONFIG_FILE}`) ?? rules.config,
    content: await contentAt(git, start),
    remarks: [
      `Taken over from ${target.remote}/oah/${name} at ${
        shortSha(head)
      }. Its checks and set-up run its code.`,
    ],
  };
  return { origin, paperwork };
}

/** The plan is carried as agreed only where the receipt speaks of this very intent. Its commands are not. */
function recordPlan(task: Task, { packet, ledger }: Paperwork, receipt: Receipt | null): void {
  task.record({ type: "drafted", packet: packet.text, ledger }, { type: "draft-written" });
  if (receipt?.intent?.digest !== packet.digest) return;
  const scope = packet.scope.length > 0 ? packet.scope : parseScope(receipt.intent.scope.map(showPath));
  task.record({ type: "scoped", scope }, { type: "accepted", acceptance: acceptanceOf(packet) });
}

/** Opens the task NAME from the remote's `oah/NAME`, in a worktree of its own. Null where there is no such branch. */
export async function takeOver(session: Session, name: string): Promise<Task | null> {
  refuseWorker(session);
  const task = new Task(session, name);
  const refuseIfOpen = () => {
    if (!task.exists || task.state.ending) return;
    refuse("OAH_TASK_EXISTS", `${name} is open in this clone already.`, { next: oah`resume ${name}` });
  };
  refuseIfOpen();
  const published = await findPublished(session, { name });
  if (!published) return null;
  const { receipt, head, target } = published;
  const { origin, paperwork } = await originOf(session, name, published);
  await checkReadiness(session, origin);
  const inherit = receipt && await inheritance(task, origin, receipt);
  await makeRoom(session, origin, head);
  session.store.transact(() => {
    refuseIfOpen();
    task.record({ type: "opened", origin }, { type: "pushed", head: origin.start });
    recordPlan(task, paperwork, receipt);
    if (inherit) inherit();
    else task.record(WITHOUT_RECEIPT);
  });
  const whose = receipt ? `${receipt.by}'s receipt` : "no receipt";
  session.report({
    kind: "did",
    ok: true,
    text: `task ${name} from ${target.remote}/oah/${name}, with ${whose}, in ${origin.worktree}`,
  });
  await withControl(task, "step", async (held) => {
    await prepareWorktree(held);
    await followPushedBranch(held);
    await followBase(held);
    return {};
  });
  return task;
}
