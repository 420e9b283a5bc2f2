import workersNote from "../../../templates/briefs/adopted-work.md" with { type: "text" };
import type { Facts } from "../../loop/facts.ts";
import type { Behaviour } from "../../loop/mode.ts";
import { type Due, freeStep } from "../../loop/step.ts";
import { COMMIT } from "../../loop/steps.ts";
import { checked } from "../../platform/errors.ts";
import { among } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { planLines, summaryLines } from "./view.ts";

const planning = () => import("./plan.ts");

const BRING = freeStep(
  "bring",
  "bring your work in",
  async (task, facts) => await (await import("./bring.ts")).bringWork(task, facts),
);

const CATCH_UP = freeStep(
  "catch-up",
  "rebase your work onto the base",
  async (task, { state }) =>
    await (await import("../../worktree/base.ts")).startRebase(task, state.adoption!.onto!),
);

/** Work that is behind is rebased first, since a review of it would count for nothing after the sync that landing needs. */
function inPlaceOfBuild({ state, snapshot, content }: Facts): Due {
  const { isBrought, onto } = state.adoption!;
  if (!isBrought) return BRING;
  if (onto === null || onto === state.base) return null;
  if (snapshot.dirty.length === 0) return CATCH_UP;
  // The ordinary steps see to a commit that was refused.
  return state.commitFailure?.content === content ? null : COMMIT;
}

/** What the user has changed on their branch since the command. Edits that they only took back do not count. */
async function changedSince({ git, state }: Task): Promise<string[]> {
  const { readCheckout } = await import("./checkout.ts");
  const { work } = state.adoption!;
  const now = await readCheckout(git.at(state.checkout), state);
  const isStillThere = work.branch === null ? now.head === work.head : now.branch === work.branch;
  const tree = isStillThere ? now.tree : work.branch && await git.commitOf(`refs/heads/${work.branch}`);
  if (!tree) return [];
  const [later, edited, unlikeBase] = await Promise.all(
    [work.tree, work.head, state.base].map((each) => git.pathsBetween(each, tree)),
  );
  return later!.filter(among(edited!)).filter(among(unlikeBase!));
}

export const behaviour: Behaviour = {
  // Only a warning rests on it, so a checkout that cannot be read stops nothing.
  observe: async (task, { state }) =>
    state.finishedAt === null ? {} : { changedSince: (await checked(() => changedSince(task))).value ?? [] },
  next: { build: inPlaceOfBuild },
  planning: {
    brief: async (task) => ({ request: await (await planning()).describeWork(task) }),
    quotesFiles: true,
    scope: async (task, plan) => await (await planning()).scopeOfWork(task, plan),
  },
  async job(_, { state }, job) {
    const { approachNote } = await import("../../loop/jobs.ts");
    const isCorrection = job.purpose.kind === "repair" || job.purpose.kind === "fix";
    return isCorrection
      ? { ...job, text: `${job.text.trimEnd()}\n\n${workersNote}${approachNote(state)}` }
      : job;
  },
  view: {
    plan: ({ state }) => [{ after: "Task", label: "Adopts", lines: planLines(state) }],
    summary: (facts) => [{ after: "Change", label: "Adopted", lines: summaryLines(facts) }],
    summaryData({ state, changedSince = [] }) {
      const { branch, head, leftOut } = state.adoption!.work;
      return { adopted: { branch, head, left_out: leftOut, changed_since: changedSince } };
    },
  },
};
