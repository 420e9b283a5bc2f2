import { type GateStatus, isSettled } from "../gates/status.ts";
import { leasesAt } from "../leases/writes.ts";
import { type Facts, observe } from "../loop/facts.ts";
import { nextStep } from "../loop/next_step.ts";
import "../modes/index.ts";
import { advise, oah } from "../platform/advice.ts";
import { type Context, isWorker } from "../platform/context.ts";
import type { Refusal } from "../platform/errors.ts";
import { openSession } from "../platform/repository.ts";
import { capped } from "../platform/text.ts";
import type { Lease, TaskEvent } from "../task/events.ts";
import { Task } from "../task/task.ts";
import { agentOf } from "./agent.ts";
import type { Caller, Ruling } from "./caller.ts";

const MAX_BLOCKS = 6;

/** git would run these as it reads the worktree, and either may be a script in the repository. */
const NO_SCRIPTS = "'core.hooksPath=/dev/null' 'core.fsmonitor=false'";

/** One block, with the most gates that had been settled by then. */
interface Held {
  type: "held";
  blocks: number;
  settled: number;
}

/** Whether the caller does this task's work by hand, and nobody has called it off. */
function isAtWorkOn(task: Task, lease: Lease, caller: Caller): boolean {
  const { request, control } = task.state;
  const { store } = task.session;
  const agent = agentOf(caller, lease);
  const otherEngine = caller.engine === "claude" ? "codex" : "claude";
  if (agent === null && lease.agent === otherEngine) return false;
  // A run's lease is the run's own, also while it waits for the user, whom the agent must be free to ask.
  if (agent === null ? request !== null : agent !== caller.session) return false;
  if (task.isRunning || (control.last?.command === "run" && control.last.refusal)) return false;
  const leased = store.latest("lease", task.name)!;
  return !store.history<TaskEvent>(task.name, leased.id).some(({ type }) => type === "cancel-requested");
}

/** No agent can do anything about these. */
const isUsersGate = ({ state }: GateStatus): boolean => state === "unattested" || state === "abandoned";

function unmet(facts: Facts): Refusal | null {
  const { state: { name, ledger: approved }, ledger } = facts;
  const wayOut = (lead = "") => oah`cancel ${name}`.after(`${lead}If that cannot be done, say why and run:`);
  if (ledger.problem) {
    // A lease can be held with no gates at all.
    const hasNone = ledger.problem.code === "OAH_GATES_MISSING" && !approved;
    return hasNone ? null : { ...ledger.problem, next: wayOut("Put the ledger right. ") };
  }
  const open = ledger.value.gates.filter((gate) => !isSettled(gate));
  if (open.every(isUsersGate)) return null;
  const next = nextStep(facts);
  const approve = open.some(({ state }) => state === "unapproved") && "--approve";
  return {
    code: "OAH_GATES_UNMET",
    message: `${name} is not done: its gates are unmet for the files as they are now.`,
    details: [
      ...capped(open.map(({ gate, state }) => `${gate.ref} ${state}: ${gate.title.slice(0, 120)}`), 8),
      ...next.kind === "stop" ? [`${next.stop.code}: ${next.stop.message}`] : [],
    ],
    next: advise(oah`gates check ${name} ${approve}`.after("Finish the work, then run:"), wayOut()),
  };
}

async function ruleOnTask(task: Task, lease: Lease, caller: Caller): Promise<Ruling> {
  const facts = await observe(task);
  const deny = facts.snapshot && unmet(facts);
  if (!deny) return {};
  const { store } = task.session;
  const key = `${task.name}/${lease.takenAt}/${caller.session}`;
  const settled = facts.ledger.value?.gates.filter(isSettled).length ?? 0;
  const last = store.latest<Held>("held", key);
  // Only a new best is progress, so that edits alone, or gates that come and go, cannot hold an agent for ever.
  const held: Held = last && settled <= last.settled
    ? { type: "held", blocks: last.blocks + 1, settled: last.settled }
    : { type: "held", blocks: 1, settled };
  if (held.blocks > MAX_BLOCKS) {
    return {
      remark:
        `${task.name} still has unmet gates. The agent was let go after ${MAX_BLOCKS} blocks without progress.`,
    };
  }
  store.append(held, { key });
  return { deny };
}

/** When an agent wants to stop. It reads the gates' evidence, and runs no check. */
export async function ruleOnStop(caller: Caller, context: Context): Promise<Ruling> {
  const { site } = caller;
  const leases = site && !isWorker(caller.env) ? leasesAt(site).own : [];
  if (leases.length === 0) return {};
  const GIT_CONFIG_PARAMETERS = `${context.env.GIT_CONFIG_PARAMETERS ?? ""} ${NO_SCRIPTS}`.trim();
  const session = await openSession({
    ...context,
    cwd: site!.root,
    env: { ...context.env, GIT_CONFIG_PARAMETERS },
  });
  let remark: string | undefined;
  for (const lease of leases) {
    const task = new Task(session, lease.task);
    const ruling = isAtWorkOn(task, lease, caller) ? await ruleOnTask(task, lease, caller) : {};
    if (ruling.deny) return ruling;
    remark ??= ruling.remark;
  }
  return { remark };
}
