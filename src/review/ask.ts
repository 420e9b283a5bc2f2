import sinceNote from "../../templates/briefs/review-since.md" with { type: "text" };
import { answerSchema, readAnswer } from "../engines/answer.ts";
import { type Call, callEngine, type CallRequest, holdToFloor, unreadCall } from "../engines/call.ts";
import { callRefusal } from "../engines/call_refusal.ts";
import { castCall } from "../engines/failover.ts";
import type { GateStatus } from "../gates/status.ts";
import { oah } from "../platform/advice.ts";
import { BUILT_IN_ENGINES } from "../platform/config.ts";
import { checked, type Refusal, refuse } from "../platform/errors.ts";
import { masker } from "../platform/secrets.ts";
import { count, unique } from "../platform/text.ts";
import { splitChange, testsIn } from "../proof/change.ts";
import { checkFilesAmong } from "../proof/test_files.ts";
import { isQuick, judgeCall } from "../routing/judge.ts";
import { highest } from "../routing/tiers.ts";
import { asRole } from "../skills/roles.ts";
import { authorsOf, UNKNOWN } from "../task/authors.ts";
import { occasionOf } from "../task/call_context.ts";
import type { Finding, Round } from "../task/events.ts";
import { parsePacket } from "../task/packet.ts";
import { isBlocking } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";
import { baseForReview } from "../worktree/init_commit.ts";
import { assess } from "./assessment.ts";
import { reviewBrief } from "./brief.ts";
import { conventionsSection } from "./conventions.ts";
import { asFile, withinToolLimits } from "./delivery.ts";
import { writeDiff } from "./diff_file.ts";
import { CopySetUp } from "./set_up.ts";
import { canBuildOn, type Differ, differenceSince, type ReadRound } from "./since.ts";
import { makeReviewCopy } from "./snapshot.ts";
import type { ReviewSubject } from "./standing.ts";
import { independence, reviewSchema } from "./verdict.ts";

/** One reviewer's answer, read and checked. */
type Opinion =
  & Pick<Round, "engine" | "model" | "independent" | "authors" | "summary" | "confidence" | "touchedChecks">
  & Pick<Round, "assessment" | "mended" | "read">
  & { findings: Omit<Finding, "id">[] };

type Subject = ReviewSubject & Pick<Round, "added">;

interface Inquiry extends Omit<CallRequest, "stage" | "purpose" | "brief" | "access" | "tree"> {
  question: string;
  /** Goes ahead of the brief. */
  preface?: string;
  /** The round that this one may build on. A panel's member has none, and reads everything. */
  last?: Round;
  /** Called once the reviewer's copy is set up. */
  onReady?(): void;
}

export function remarkOn({ findings }: Pick<Opinion, "findings">): string {
  const blocking = findings.filter(isBlocking).length;
  const minor = findings.length - blocking;
  return (blocking === 0 ? "nothing serious" : count(blocking, "blocking finding")) +
    (minor ? `, ${count(minor, "follow-up")}` : "");
}

async function testsTouched(task: Task, from: string, head: string, statuses: GateStatus[]) {
  const gates = statuses.map(({ gate }) => gate);
  const change = await splitChange(task.git, { from, head, gates, fix: task.state.proof.fix });
  const { paths, ...lost } = testsIn(change, masker(task.session.env));
  return {
    ...lost,
    touched: unique([...paths, ...checkFilesAmong(await task.git.pathsBetween(from, head))]),
  };
}

async function roundToBuildOn(
  task: Task,
  subject: Subject,
  engine: string,
  { last, ...request }: Inquiry,
): Promise<ReadRound | null> {
  if (!last) return null;
  const { floor } = await judgeCall(
    task,
    await occasionOf(task, "review", { kind: "review" }, subject.head),
    request,
  );
  return canBuildOn(last, { ...subject, engine, tier: highest(floor, request.tier) }) ? last : null;
}

/**
 * One review call on a disposable copy of the exact commit. It is left open, for the caller to finish with what
 * follows from it. A call that failed gives no opinion, which is neither approval nor rejection.
 */
export async function askReviewer(
  task: Task,
  subject: Subject,
  gates: GateStatus[],
  { preface = "", onReady, ...request }: Inquiry,
): Promise<{ call: Call; opinion: Opinion | null; problem: Refusal | null }> {
  const { state } = task;
  const unread = unreadCall(task, request.question);
  const token = unread?.token ?? crypto.randomUUID();
  await using setUp = new CopySetUp(task);
  const base = await baseForReview(task, subject.base, subject.head);
  const about = { stage: "review", purpose: { kind: "review" }, tree: subject.head } as const;
  // Another engine may take the call at a usage limit, and that one has not read the earlier round's diff.
  const cast = unread ? undefined : await castCall(task, { ...request, ...about });
  const engine = unread?.engine ?? cast!.engine.name;
  const [last, changes, authors, { conditions }, tests] = await Promise.all([
    roundToBuildOn(task, subject, engine, request),
    task.git.changes(base, subject.head),
    authorsOf(task, subject.head),
    parsePacket(state.accepted!.packet, task.name),
    testsTouched(task, base, subject.head, gates),
  ]);
  const paths = changes.map(({ path }) => path);
  // The earlier commit may be gone from this clone, or the difference too large. The whole diff always does.
  const narrow = async (differ: Differ) =>
    last &&
    (await checked(() => differenceSince(task, differ, last, { base, head: subject.head, paths }))).value;
  using copy = await makeReviewCopy(task, base, subject.head, narrow, async (git, packages) => {
    if (!unread) await setUp.run(git, packages, subject.head);
  });
  onReady?.();
  const { diffFolder, difference } = copy;
  const diffFile = `${diffFolder}/change.diff`;
  writeDiff(diffFile, difference ?? copy.whole, token);
  if (difference) writeDiff(`${diffFolder}/whole.diff`, copy.whole);
  const what = difference ? `What is new since round ${last!.round}` : `The whole diff from ${base}`;
  const parcel = { diffFolder, diffFile, what, token, mask: masker(task.session.env) };
  const delivery = BUILT_IN_ENGINES.includes(engine) ? await withinToolLimits(parcel) : asFile(parcel);
  const note = delivery.note +
    (difference ? sinceNote.trimEnd() : "") +
    (setUp.failure ? `\n\nThe copy could not be set up. ${setUp.failure}` : "");
  const isSmall = !preface &&
    await isQuick(task, await occasionOf(task, "review", about.purpose, subject.head));
  const brief = preface + reviewBrief(state, subject, note, gates, tests, isSmall);
  const call = await callEngine(task, {
    ...request,
    isApprovedPatch: difference?.isSamePatch && last!.outcome === "converged",
    ...about,
    cast,
    brief: await asRole(task, "reviewer", brief),
    appendix: await conventionsSection(task.git, subject.base, paths) + (delivery.appendix ?? ""),
    access: "review",
    token,
    cwd: copy.tree,
    schema: answerSchema(reviewSchema),
    readable: copy.diffFolder,
    env: { ...request.env, ...delivery.env },
  });
  await holdToFloor(task, call);
  const tier = task.state.openCall?.route?.tier;

  const answered = await readAnswer(call, reviewSchema, (answer): Opinion => {
    const why = delivery.whyUnread(answer.token, `${call.folder}/events.jsonl`);
    if (why) refuse("OAH_REVIEW_CANARY_MISSING", why);
    return {
      ...assess(answer, conditions, state.reviews, subject.content),
      engine: call.engine,
      model: call.end.model,
      independent: independence(call.engine, authors, UNKNOWN),
      authors,
      summary: answer.summary,
      confidence: answer.confidence,
      touchedChecks: checkFilesAmong(paths),
      ...tier && { read: { from: base, tier } },
      ...answer.mended.length > 0 && { mended: answer.mended },
    };
  });
  const { failure } = call.end;
  if (!failure) return { call, opinion: answered!.value, problem: null };
  const problem = callRefusal(task, call, failure);
  if (failure.kind !== "answer") return { call, opinion: null, problem };
  const code = answered?.problem?.code === "OAH_REVIEW_CANARY_MISSING"
    ? answered.problem.code
    : "OAH_REVIEW_OUTPUT_INVALID";
  return { call, opinion: null, problem: { ...problem, code, next: oah`review ${task.name}` } };
}
