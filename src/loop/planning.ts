import { relative } from "pathe";
import kindsNote from "../../templates/briefs/plan-kinds.md" with { type: "text" };
import pagesNote from "../../templates/briefs/plan-pages.md" with { type: "text" };
import smallTemplate from "../../templates/briefs/plan-small.md" with { type: "text" };
import template from "../../templates/briefs/plan.md" with { type: "text" };
import { answerSchema, readAnswer } from "../engines/answer.ts";
import type { Call, CallOptions } from "../engines/call.ts";
import { callRefusal } from "../engines/call_refusal.ts";
import { parseLedger, renderLedger } from "../gates/ledger.ts";
import { coverageProblem, describeGate, type GateStatus, standingGates } from "../gates/status.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import { MASK } from "../platform/secrets.ts";
import { shortened } from "../platform/section.ts";
import { realPath } from "../platform/site.ts";
import { bullets, digestOf, fill } from "../platform/text.ts";
import { hasPlaywright } from "../proof/pages.ts";
import { NO_ATTACHMENTS } from "../review/delivery.ts";
import { isQuick } from "../routing/judge.ts";
import { asRole } from "../skills/roles.ts";
import { occasionOf } from "../task/call_context.ts";
import type { PlanStep, TaskEvent } from "../task/events.ts";
import { type Packet, parsePacket, withRequest } from "../task/packet.ts";
import { packetTemplate } from "../task/packet_template.ts";
import { type Plan, planSchema, renderPacket } from "../task/plan.ts";
import { quoteWords } from "../task/request.ts";
import type { Task } from "../task/task.ts";
import { recentCommits } from "../worktree/commit_style.ts";
import { draftsOf } from "../worktree/handiwork.ts";
import { rewrite } from "../worktree/set_aside.ts";
import { consult, withoutWorktreePath } from "./consult.ts";
import type { Facts } from "./facts.ts";
import { askModes } from "./mode.ts";

/** How many of the latest commits show the planner their style. */
const SUBJECTS = 8;

export interface Draft {
  packet: string;
  ledger: string;
}

async function ledgerFor(task: string, plan: Plan, conditions: Packet["conditions"]): Promise<string> {
  const ledger = renderLedger(`Gates of ${task}`, "G", plan.gates);
  insist(coverageProblem(task, conditions, await parseLedger(ledger, ledgerFile(task), false)));
  return ledger;
}

/** The two files that a plan becomes, proven to parse and to fit together. */
export async function draftFrom(task: string, plan: Plan, revision = 1, form?: string): Promise<Draft> {
  const packet = renderPacket(task, plan, revision, form);
  const { conditions, scope } = await parsePacket(packet, task);
  if (scope.length === 0) refuse("OAH_SCOPE_EMPTY", "The plan's scope is empty.");
  return { packet, ledger: await ledgerFor(task, plan, conditions) };
}

/** With the user's words, and with the plan's steps for a mode that works from those. */
export async function draftedBy(
  task: Task,
  facts: Facts,
  plan: Plan,
  revision = 1,
): Promise<Draft & { approach?: string; steps?: PlanStep[] }> {
  const scope = await askModes(facts, ({ planning }) => planning?.scope?.(task, plan)) ?? plan.scope;
  const form = await packetTemplate(task.session.git, task.state);
  const { packet, ledger } = await draftFrom(task.name, { ...plan, scope }, revision, form);
  const steps = task.state.started
    ? null
    : await askModes(facts, ({ planning }) => planning?.steps?.(task, plan));
  return {
    packet: withRequest(packet, task.state.said),
    ledger,
    approach: plan.approach.trim() || undefined,
    steps: steps ?? undefined,
  };
}

/** What the task's modes add to the planner's brief. */
async function modesBrief(task: Task, { modes, snapshot }: Facts) {
  const parts = await Promise.all(modes.map(({ planning }) => planning?.brief?.(task, snapshot.tree)));
  const all = (key: "request" | "steps" | "kinds" | "feedback") => parts.flatMap((part) => part?.[key] || []);
  return {
    request: all("request"),
    steps: all("steps")[0],
    kinds: all("kinds")[0],
    feedback: all("feedback"),
  };
}

export function writeDraft(task: Task): void {
  const { draft } = task.state;
  const write = (path: string, text: string) => rewrite(task, path, text, draftsOf(task, path));
  write(packetFile(task.name), draft!.packet);
  write(ledgerFile(task.name), draft!.ledger);
  task.record({ type: "draft-written" });
}

/** In a monorepo, the folder that a request is typed in says which project it is about. */
function whereAsked({ root, cwd }: Task["session"]): string {
  const folder = relative(root, realPath(cwd));
  return folder &&
    `This was asked in the folder ${folder}/. Paths and checks still start at the top of the repository.`;
}

interface Ask {
  label: string;
  feedback?: string;
  accept(plan: Plan): Promise<TaskEvent>;
  always?: TaskEvent[];
}

/** One planning call. Returns why nothing came of it, or null. `turnedDown` is why the last answer was. */
async function askPlanner(
  task: Task,
  facts: Facts,
  ask: Ask,
  options: CallOptions = {},
  turnedDown?: string,
): Promise<Refusal | null> {
  const { said, worktree, draft, started } = task.state;
  const [added, standing, recent] = await Promise.all([
    modesBrief(task, facts),
    standingGates(task.state),
    recentCommits(task.git, task.state.start),
    // A fault in it is not the planner's, and must not cost a call.
    packetTemplate(task.session.git, task.state),
  ]);
  const feedback = [...draft ? [] : added.feedback, ask.feedback, turnedDown].filter(Boolean).join("\n\n");
  const isShort = !feedback && !added.steps && !added.kinds && added.request.length === 0 &&
    await isQuick(task, await occasionOf(task, "plan", { kind: "plan" }, facts.snapshot.tree));
  const inquiry = {
    ...options,
    label: ask.label,
    question: await digestOf("plan", ask.label, facts.content, ...draft ? [said.length] : []),
    schema: answerSchema(planSchema),
    threading: { standing: [] },
    env: facts.modes.some(({ planning }) => planning?.quotesFiles) ? NO_ATTACHMENTS : undefined,
    brief: await asRole(
      task,
      "planner",
      fill(isShort ? smallTemplate : template, {
        request: [quoteWords(said), whereAsked(task.session), ...added.request].filter(Boolean).join("\n\n"),
        standing: standing.flatMap(describeGate).join("\n") || "None.",
        subjects: bullets(recent.slice(0, SUBJECTS).map(({ subject }) => shortened(subject, 100))),
        pages: hasPlaywright(worktree) ? pagesNote : "",
        kinds: (added.kinds ?? kindsNote).trim(),
        steps: !started && added.steps || "Leave `steps` empty.",
        feedback: feedback && `\n# Before you answer\n\n${feedback}\n`,
      }),
    ),
  };
  const read = (call: Call) =>
    readAnswer(call, planSchema, (plan) => {
      // The answer has been masked, so such a check would not work. The second time, the word may be meant.
      if (!turnedDown && plan.gates.some(({ check, expect }) => `${check} ${expect}`.includes(MASK))) {
        refuse(
          "OAH_PLAN_INVALID",
          "A check holds a secret. Have it read the value from its variable or file.",
        );
      }
      return ask.accept(withoutWorktreePath(plan, worktree));
    });
  const call = await consult(task, facts, inquiry, read, ask.always);
  const { failure } = call.end;
  if (!failure) return null;
  const problem = callRefusal(task, call, failure);
  return failure.kind === "answer"
    ? {
      ...problem,
      code: "OAH_PLAN_INVALID",
      message: `The planner's answer cannot be used: ${failure.message}`,
    }
    : problem;
}

/** An answer that cannot be used is asked for once more. */
export async function insistOnPlan(
  task: Task,
  facts: Facts,
  ask: Ask,
  options: CallOptions = {},
): Promise<void> {
  const problem = await askPlanner(task, facts, ask, options);
  if (problem?.code !== "OAH_PLAN_INVALID") return insist(problem);
  // The next call starts afresh, and would otherwise have to read the project again.
  const turnedDown =
    `${problem.message}\nCorrect that, and answer with the whole plan again. That answer was:\n\n${
      task.state.lastCall!.reply
    }`;
  insist(await askPlanner(task, facts, ask, options, turnedDown));
}

export async function plan(task: Task, facts: Facts, options: CallOptions = {}): Promise<void> {
  const { tree } = facts.snapshot;
  const accept = async (answer: Plan): Promise<TaskEvent> => {
    const draft = await draftedBy(task, facts, answer);
    return await askModes(facts, ({ planning }) => planning?.insteadOfDraft?.(task, tree, answer)) ??
      { type: "drafted", ...draft };
  };
  await insistOnPlan(task, facts, { label: "plan", accept }, options);
  for (const { planning } of facts.modes) await planning?.afterwards?.(task);
}

/** Asks once for gates that can fail. The accepted intent stays; if no better ones come, so do the gates. */
export async function replan(task: Task, facts: Facts, green: GateStatus[]): Promise<void> {
  const packet = facts.packet.value!;
  for (const { gate } of green) {
    task.notice(
      "OAH_GATES_REPLANNED",
      `The first plan's \`${
        gate.check!.command
      }\` was already green on the base, which proves nothing. The planner was asked for a better check.`,
    );
  }
  const feedback = [
    `The user has accepted this intent. Keep its conditions, in this order:\n\n${packet.intent}`,
    `Your gates were:\n\n${facts.ledger.value!.text}`,
    `${
      green.map(({ gate }) => gate.id).join(", ")
    } already passed before any work was done, and so proves nothing. ` +
    "Answer with the whole plan again, with gates that fail without the change. If behaviour is not meant to change, give them the kind keeps.",
  ].join("\n");
  const accept = async (answer: Plan): Promise<TaskEvent> => ({
    type: "drafted",
    packet: packet.text,
    ledger: await ledgerFor(task.name, answer, packet.conditions),
  });
  const problem = await askPlanner(task, facts, {
    label: "plan better checks",
    feedback,
    accept,
    always: [{ type: "replanned" }],
  });
  if (!task.state.replanned) insist(problem);
}
