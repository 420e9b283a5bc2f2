// The ordinary steps: what each is called, whether it is paid for, and what it does.
import type { GateStatus } from "../gates/status.ts";
import { insist } from "../platform/errors.ts";
import { adoptWork, HUMAN } from "../task/authors.ts";
import type { Approach } from "../task/events.ts";
import { SHARPEN } from "../task/proof_state.ts";
import type { Facts } from "./facts.ts";
import type { Job, RoomFaults } from "./jobs.ts";
import { waitOutOutage } from "./outage.ts";
import { freeStep, paidStep, type Step } from "./step.ts";

const base = () => import("../worktree/base.ts");
const worktree = () => import("../worktree/worktree.ts");
const planning = () => import("./planning.ts");
const proving = () => import("./prove.ts");
const work = () => import("./perform.ts");
const meanwhile = () => import("./meanwhile.ts");
type Jobs = typeof import("./jobs.ts");

const keepingLook = (step: Step, keepsLook: Step["keepsLook"] = () => true): Step => ({ ...step, keepsLook });
const hasLocalPacket = ({ state }: Facts): boolean => Boolean(state.ignoresTasks || state.rules.isPrivate);

/** A step that is one call of a worker. */
const workerStep = (name: string, label: string, jobOf: (jobs: Jobs, facts: Facts) => Job): Step =>
  keepingLook(paidStep(name, label, async (task, facts) => {
    const jobs = await import("./jobs.ts");
    (await meanwhile()).besideWorker(task, facts);
    await jobs.doJob(task, facts, jobOf(jobs, facts));
  }));

export const PREPARE = keepingLook(
  freeStep("prepare", "make the worktree", async (task) => await (await worktree()).prepareWorktree(task)),
);

export const RECOVER = freeStep(
  "recover",
  "close what was cut off",
  async (task) => await (await import("./recovery.ts")).recoverOpenWork(task),
);

export const ADOPT = freeStep(
  "adopt",
  "take up changes made by hand",
  async (task, { snapshot, content }) => {
    task.session.report({ kind: "did", ok: true, text: "adopted your own changes" });
    await adoptWork(task, snapshot, content, HUMAN);
  },
);

export const SET_UP = freeStep(
  "set-up",
  "set the worktree up",
  async (task, { snapshot }) => await (await import("../worktree/set_up.ts")).setUpWorktree(task, snapshot),
);

export const WAIT = freeStep("wait", "wait for the engine's service", waitOutOutage);

export const PLAN: Step = {
  ...paidStep("plan", "plan", async (task, facts) => {
    await (await meanwhile()).besidePlanner(task, facts);
    await (await planning()).plan(task, facts);
  }),
  isOnPaper: () => true,
  keepsLook: () => true,
};

export const replanFor = (green: GateStatus[]): Step =>
  paidStep(
    "replan",
    "ask for checks that can fail",
    async (task, facts) => await (await planning()).replan(task, facts, green),
  );

const revising = (name: string, label: string, isAsked: boolean): Step =>
  paidStep(
    name,
    label,
    async (task, facts) => await (await import("./revising.ts")).revise(task, facts, isAsked),
  );

export const REVISE_PLAN = revising("revise", "revise the plan", true);
export const RECONSIDER = revising("reconsider", "ask whether the checks must change", false);

export const WRITE_DRAFT: Step = {
  ...freeStep("write-draft", "write the plan down", async (task) => (await planning()).writeDraft(task)),
  // Files that git sees would be taken for the set-up's.
  isOnPaper: (facts) => !facts.state.settingUp || hasLocalPacket(facts),
  keepsLook: hasLocalPacket,
};

export const acceptShown = (lines: string[]): Step =>
  keepingLook(
    freeStep("accept", "accept the plan", async (task, facts) => {
      task.session.report({ kind: "shown", title: "Accepted by --yes:", lines });
      await (await import("./accept.ts")).acceptAll(task, facts);
    }),
    hasLocalPacket,
  );

export const LEASE = keepingLook(freeStep("lease", "take the lease", async (task, _, options) => {
  await (await import("../leases/turn.ts")).takeTurn(task, options);
  await (await worktree()).bringScopeIn(task);
}));

export const BASELINE = freeStep(
  "baseline",
  "run the gates on the base",
  async (task, facts) => await (await proving()).takeBaseline(task, facts),
);

export const BUILD = workerStep("build", "build", (jobs, facts) => jobs.buildJob(facts));

export const checkOf = (gates: GateStatus[]): Step =>
  keepingLook(freeStep(
    "check",
    "run the gates",
    async (task, facts) => {
      // The work may need a new sibling. Where that moves the worktree, set-up comes first.
      if (
        await (await import("../worktree/surroundings.ts")).surroundWorktree(task, facts.snapshot.tree)
      ) return;
      await (await import("../gates/check.ts")).checkGates(task, gates.map(({ gate }) => gate), facts);
    },
  ));

export const PROVE = freeStep(
  "prove",
  "prove it in the clean room",
  async (task, facts) => await (await proving()).prove(task, facts),
);

export const MUTATE = freeStep(
  "mutate",
  "see whether the checks notice small faults",
  async (task, facts) => await (await proving()).tryMutants(task, facts),
);

export const SHARPEN_TESTS = workerStep(
  SHARPEN,
  "have the tests notice the change",
  (jobs, facts) => jobs.sharpenJob(facts),
);

export const repairOf = (gates: GateStatus[], approach: Approach | null): Step =>
  workerStep("repair", "repair a failed gate", (jobs, facts) => jobs.repairJob(facts, gates, approach));

export const THIRD_WAY = workerStep(
  "third-way",
  "find a third way",
  (jobs, facts) => jobs.thirdWayJob(facts),
);

export const COMMIT = keepingLook(freeStep("commit", "commit", async (task, facts) => {
  // The user's hooks may take minutes.
  task.session.report({ kind: "doing", text: "commit", spend: task.state.spend });
  await (await work()).commit(task, facts);
}));

export const SATISFY_HOOKS = workerStep(
  "satisfy-hooks",
  "correct what the commit hooks refused",
  (jobs, facts) => jobs.hooksJob(facts),
);

const reviewing = (label: string, withProof: boolean): Step =>
  paidStep(withProof ? "review+prove" : "review", label, async (task, facts) => {
    if (await (await import("./catch_up.ts")).catchUp(task, facts)) return;
    await (withProof ? (await meanwhile()).reviewAndProve(task, facts) : (await work()).review(task, facts));
  });

export const REVIEW = reviewing("review", false);
export const REVIEW_AND_PROVE: Step = {
  ...reviewing("review, and prove it in the clean room", true),
  freePart: PROVE,
};

export const PANEL = paidStep(
  "panel",
  "ask the panel",
  async (task, facts) => await (await import("./panel.ts")).askPanel(task, facts),
);

export const REPRODUCE = freeStep(
  "reproduce",
  "run the reviewer's repros",
  async (task, facts) => await (await import("./reproducing.ts")).reproduce(task, facts),
);

/** `also` is what the clean room has found in the same commit. */
export const correctionOf = (also: RoomFaults = {}): Step =>
  workerStep("correct", "correct the findings", (jobs, facts) => jobs.correctionJob(facts, also));

export const FINISH = keepingLook(freeStep("finish", "finish", async (task, facts) => {
  insist(await (await import("../leases/holding.ts")).teammateConflict(task));
  (await work()).finish(task, facts);
}));

export const RESOLVE = paidStep("resolve", "resolve conflicts", async (task, facts) => {
  const [{ doJob, resolveJob }, { refuseIfRebaseMoved }] = await Promise.all([import("./jobs.ts"), base()]);
  await doJob(task, facts, resolveJob(facts)).finally(() => refuseIfRebaseMoved(task, facts.snapshot.head));
});

export const CONTINUE_REBASE = freeStep(
  "continue-rebase",
  "go on with the rebase",
  async (task, { snapshot }) => await (await base()).continueRebase(task, snapshot),
);

export const SETTLE_REBASE = freeStep(
  "settle-rebase",
  "record the rebase",
  async (task, { snapshot }) => await (await base()).settleRebase(task, snapshot),
);
