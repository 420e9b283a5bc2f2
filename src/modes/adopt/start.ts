// Taking the user's work for a new task, or refusing it before an engine is paid.
import { advise, oah } from "../../platform/advice.ts";
import { refuse } from "../../platform/errors.ts";
import { exists } from "../../platform/files.ts";
import { targetName, USUAL_BRANCHES } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import { gitFolder, readStatus } from "../../platform/snapshot.ts";
import { among, capped } from "../../platform/text.ts";
import { privateCommit } from "../../platform/trees.ts";
import { describeLeaks, exemptionFile, scanForSecrets } from "../../scan/scan.ts";
import type { Origin } from "../../task/events.ts";
import { openTaskNames, Task } from "../../task/task.ts";
import { isRebasing } from "../../worktree/pending.ts";
import { isOahsOwn, readCheckout } from "./checkout.ts";
import { type AdoptEvent, placeOf, type Work } from "./state.ts";

/** By the file that git keeps while each is under way. */
const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

/** What names the work where the user does not. It refuses a checkout whose files are not yet what the user means. */
export async function labelOfWork({ git, root }: Session): Promise<string> {
  const { head, branch, conflicted, dirtySubmodules } = await readStatus(git);
  if (head === null) {
    refuse("OAH_NO_COMMITS", "This repository has no commit yet, so there is no old code to compare with.", {
      next: 'git add -A && git commit -m "Initial commit"',
    });
  }
  const unsettled = (message: string, first: string, paths: string[] = []) =>
    refuse("OAH_ADOPT_UNSETTLED", message, {
      details: capped(paths),
      next: oah`adopt`.after(`${first}, then:`),
    });
  const operation = isRebasing(root)
    ? "rebase"
    : Object.entries(OPERATIONS).find(([file]) => exists(`${gitFolder(root)}/${file}`))?.[1];
  if (operation) unsettled(`A ${operation} is under way in ${root}.`, "Finish or abort it");
  if (conflicted.length > 0) unsettled("These files have unresolved conflicts:", "Resolve them", conflicted);
  if (dirtySubmodules.length > 0) {
    unsettled("These submodules have edits of their own:", "Commit and push them there", dirtySubmodules);
  }
  return branch === null || USUAL_BRANCHES.includes(branch) ? "adopted" : branch;
}

function refuseIfTaken(session: Session, { head, tree }: Work): void {
  for (const name of openTaskNames(session)) {
    const { worktree, adoption } = new Task(session, name).state;
    if (worktree === session.root || (adoption?.work.head === head && adoption.work.tree === tree)) {
      refuse("OAH_TASK_EXISTS", `This work is the task ${name} already.`, {
        next: advise(oah`resume ${name}`, oah`release ${name} --abandon`.noting("to adopt it afresh")),
      });
    }
  }
}

/** The target may have the same files by another way, as after a squash. */
async function refuseIfNothing({ git }: Session, origin: Origin, work: Work): Promise<void> {
  const { base, target } = origin;
  const [changed, unlikeTarget] = await Promise.all(
    [work.from, base].map((commit) => git.pathsBetween(commit, work.tree)),
  );
  if (changed!.filter(among(unlikeTarget!)).some((path) => !isOahsOwn(origin, path))) return;
  refuse("OAH_ADOPT_NOTHING", `There is no change on ${placeOf(work)} that ${targetName(target)} lacks.`, {
    details: capped(work.leftOut).map((path) => `Left out: ${path}`),
    next: oah`run "what you want"`.after("Switch to the branch that has the work, or have it built:"),
  });
}

/** Landing would refuse it too, but only after two engines had read it. */
async function refuseIfSecret(session: Session, { base, target }: Origin, work: Work): Promise<void> {
  const edits = work.edits > 0 ? await privateCommit(session.git, work.tree, work.head, "Edits") : null;
  const scan = await scanForSecrets(session, { base, head: edits ?? work.head });
  if (scan.leaks.length === 0) return;
  const leaks = scan.leaks.map((leak) => leak.commit === edits ? { ...leak, commit: "" } : leak);
  refuse("OAH_ADOPT_SECRET", "The work holds what may be a secret, so no engine was shown it:", {
    details: describeLeaks({ ...scan, leaks }).details,
    next: advise(
      oah`adopt`.after("Take it out of your files, and of any commit that is named, then:"),
      `If it is no secret, put an exemption on ${targetName(target)} first (${exemptionFile(scan)}).`,
    ),
  });
}

/** The task starts at the target, as any does. The work waits in git until the plan is agreed. */
export async function takeWork(session: Session, origin: Origin): Promise<AdoptEvent> {
  const { git } = session;
  const { head, branch, tree, dirty, leftOut } = await readCheckout(git, origin);
  const from = await git.ask(["merge-base", head, origin.base]) ??
    refuse("OAH_BASE_INVALID", `HEAD shares no history with ${targetName(origin.target)}.`, {
      next: oah`adopt`.after(
        "In a shallow clone, run git fetch --unshallow. Else rebase the work onto it. Then:",
      ),
    });
  const commitCount = Number(await git.run(["rev-list", "--count", `${origin.base}..${head}`]));
  const work = { branch, from, head, tree, commitCount, edits: dirty.length, leftOut };
  refuseIfTaken(session, work);
  await refuseIfNothing(session, origin, work);
  await refuseIfSecret(session, origin, work);
  return { type: "work-taken", work };
}
