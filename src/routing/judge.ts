import type { Config, Tier } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import { POLICY_FILE } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { readRuleFile } from "../platform/site.ts";
import { digestOf } from "../platform/text.ts";
import { VERSION } from "../platform/version.ts";
import { AXES, type Axes } from "../task/axes.ts";
import type { CallContext } from "../task/call_context.ts";
import { type Stated, statedOnly } from "../task/difficulty.ts";
import { statedIn } from "../task/packet.ts";
import { findingsById, isUsers } from "../task/review_state.ts";
import type { Judgement } from "../task/route.ts";
import { overlap } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { opinionOn, withoutIntent } from "./rerank.ts";
import { judge, kindFloor } from "./score.ts";
import { axesFrom, pathsOf, type Signs } from "./signs.ts";
import { isSmallRequest, looksSmall } from "./small.ts";
import { highest, highestIn, shifted } from "./tiers.ts";

/** What the user says of one call. */
export type StatedDifficulty = Partial<Axes> & { tier?: Tier; isApprovedPatch?: boolean };

/** A policy that cannot be read may have called anything risky. */
async function policyOn(text: string | null, paths: string[]): Promise<Signs["policy"]> {
  if (text === null || paths.length === 0) return { tiers: [], reviewers: 1 };
  const { demandsOf, parsePolicy } = await import("../policy/policy.ts");
  return (await checked(() => demandsOf(parsePolicy(text), paths))).value ??
    { tiers: ["high"], reviewers: 1 };
}

type Weighed = { type: "policy-weighed" } & Signs["policy"];

/** A task asks the same before each call, and loading the policy's reader is a third of routing's time. */
async function keptPolicyOn({ session, state }: Task, paths: string[]): Promise<Signs["policy"]> {
  const text = state.rules.policy;
  if (text === null || paths.length === 0) return policyOn(text, paths);
  const key = await digestOf(VERSION, text, paths);
  const kept = session.store.latest<Weighed>("policy-weighed", key);
  if (kept) return kept;
  const { tiers, reviewers } = await policyOn(text, paths);
  const event: Weighed = { type: "policy-weighed", tiers, reviewers };
  session.store.append(event, { key });
  return event;
}

/** How many reviewers the base's policy asks of a change to these paths. */
export const reviewersFor = async (task: Task, paths: string[]): Promise<number> =>
  (await keptPolicyOn(task, paths)).reviewers;

/**
 * Of the files that were changed in scope, or before any were, of the whole scope. They are counted at the base, where
 * a file that the work has deleted still has its users. The map advises, so a call goes ahead without it.
 */
async function dependentsOf(
  session: Session,
  base: string | null,
  { scope, changed }: Pick<Signs, "scope" | "changed">,
): Promise<number> {
  if (base === null || scope.length === 0) return 0;
  const edited = overlap(pathsOf({ scope: [], changed }), scope);
  const { fanOut } = await import("../impact/fan_out.ts");
  const { value } = await checked(() => fanOut(session, base, edited.length > 0 ? edited : scope));
  session.signal.throwIfAborted();
  return value ?? 0;
}

/** The accepted packet's word, under the call's own. A flag lowers neither the risk nor a review's kind. */
function statedFor(
  { accepted, name, routes }: TaskState,
  { stage }: CallContext,
  asked: StatedDifficulty,
): Stated {
  const written = accepted ? statedIn(accepted.packet, name) : {};
  const stated = { ...written, ...statedOnly(asked), floor: highest(written.floor, routes.floor) };
  if (written.risk) stated.risk = highestIn(AXES.risk, written.risk, asked.risk);
  if (stage === "review" && written.kind && kindFloor(written.kind) === "high") stated.kind = written.kind;
  return stated;
}

async function signsOf(task: Task, callContext: CallContext, asked: StatedDifficulty): Promise<Signs> {
  const { state } = task;
  const { stage, text, scope, changed } = callContext;
  const policy = await keptPolicyOn(task, pathsOf(callContext));
  const request = state.accepted ? "" : text;
  return {
    stage,
    request,
    scope,
    changed,
    dependents: 0,
    policy,
    stated: statedFor(state, callContext, asked),
    looksSmall: await looksSmall(task, callContext),
  };
}

/** Without the impact map, so it costs nothing. The kind and the risk do not depend on that. */
export async function axesOf(task: Task, callContext: CallContext): Promise<Axes> {
  return axesFrom(await signsOf(task, callContext, {})).axes;
}

/** Such a call gets a short brief. */
export const isQuick = async (task: Task, callContext: CallContext): Promise<boolean> =>
  (await axesOf(task, callContext)).kind === "quick";

/** How often the work that this call corrects has failed. New findings, and the user's own, start no series. */
function failuresBefore(state: TaskState, { purpose }: Pick<CallContext, "purpose">): number {
  const { attempts, reviews } = state;
  if (purpose.kind === "third-way") return 2;
  if (purpose.kind === "repair") {
    return 1 +
      Math.max(0, ...Object.keys(purpose.failures).map((gate) => attempts.repairs[gate]?.count ?? 0));
  }
  if (purpose.kind !== "fix" || purpose.findings.every(isUsers)) return 0;
  const isRepeated = findingsById(reviews, purpose.findings).some(({ repeats }) => repeats !== null);
  return Math.max(isRepeated ? 2 : 1, purpose.also ? failuresBefore(state, { purpose: purpose.also }) : 0);
}

export async function judgeCall(
  task: Task,
  callContext: CallContext,
  asked: StatedDifficulty = {},
): Promise<Judgement> {
  const { state } = task;
  const [signs, dependents, opinion] = await Promise.all([
    signsOf(task, callContext, asked),
    dependentsOf(task.session, state.base, callContext),
    opinionOn(task),
  ]);
  const grounds = { ...signs, ...axesFrom({ ...signs, dependents }), asked: asked.tier, opinion };
  const first = judge(grounds);
  if (state.adjustments.raisesPlanTier && callContext.stage === "plan") {
    const floor = highest("high", shifted(first.tier, 1), signs.stated.floor);
    return judge({ ...grounds, stated: { ...signs.stated, floor } });
  }
  if (asked.isApprovedPatch && (first.tierFrom === "rules" || first.tierFrom === "jev")) {
    const tier = highest(shifted(first.tier, -1), first.floor);
    return { ...first, tier, why: [...first.why, `${tier}, since this patch was approved on another base`] };
  }
  const failures = failuresBefore(state, callContext);
  return failures === 0
    ? first
    : judge({ ...grounds, retry: shifted(state.routes.built ?? first.tier, failures) });
}

/** For work that has no accepted intent yet, by the checkout's policy and last commit. */
export async function judgeWork(
  session: Session,
  config: Config,
  work: Pick<Signs, "stage" | "request" | "scope" | "stated">,
  asked?: Tier,
): Promise<Judgement> {
  const policy = await policyOn(readRuleFile(session.git, POLICY_FILE), work.scope);
  const head = await session.git.commitOf("HEAD");
  const dependents = await dependentsOf(session, head, { ...work, changed: [] });
  // A review is judged by its diff, and there is none yet.
  const isSmall = ["plan", "initial"].includes(work.stage) && isSmallRequest(work.request);
  const signs = { ...work, changed: [], dependents, policy, looksSmall: isSmall };
  return judge({ ...work, ...axesFrom(signs), asked, opinion: { rerank: withoutIntent(config) } });
}
