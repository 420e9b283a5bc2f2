import { answerSchema, readAnswer } from "../engines/answer.ts";
import { type Call, callEngine, type CallRequest, holdToFloor, unreadCall } from "../engines/call.ts";
import { callRefusal } from "../engines/call_refusal.ts";
import { engineFor } from "../engines/engine.ts";
import type { GateStatus } from "../gates/status.ts";
import { oah } from "../platform/advice.ts";
import { BUILT_IN_ENGINES } from "../platform/config.ts";
import { type Refusal, refuse } from "../platform/errors.ts";
import { masker } from "../platform/secrets.ts";
import { count } from "../platform/text.ts";
import { checkFilesAmong } from "../proof/test_files.ts";
import { asRole } from "../skills/roles.ts";
import { authorsOf, UNKNOWN } from "../task/authors.ts";
import type { Finding, Round } from "../task/events.ts";
import { parsePacket } from "../task/packet.ts";
import { isBlocking } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";
import { baseForReview } from "../worktree/init_commit.ts";
import { assess } from "./assessment.ts";
import { reviewBrief } from "./brief.ts";
import { conventionsSection } from "./conventions.ts";
import { asFile, withinToolLimits } from "./delivery.ts";
import { CopySetUp } from "./set_up.ts";
import { makeReviewCopy } from "./snapshot.ts";
import type { ReviewSubject } from "./standing.ts";
import { independence, reviewSchema } from "./verdict.ts";

/** One reviewer's answer, read and checked. */
type Opinion =
  & Pick<Round, "engine" | "model" | "independent" | "authors" | "summary" | "confidence" | "touchedChecks">
  & Pick<Round, "assessment" | "mended">
  & { findings: Omit<Finding, "id">[] };

interface Inquiry extends Omit<CallRequest, "stage" | "purpose" | "brief" | "access" | "tree"> {
  question: string;
  /** Goes ahead of the brief. */
  preface?: string;
}

export function remarkOn({ findings }: Pick<Opinion, "findings">): string {
  const blocking = findings.filter(isBlocking).length;
  const minor = findings.length - blocking;
  return (blocking === 0 ? "nothing serious" : count(blocking, "blocking finding")) +
    (minor ? `, ${count(minor, "follow-up")}` : "");
}

/**
 * One review call on a disposable copy of the exact commit. It is left open, for the caller to finish with what
 * follows from it. A call that failed gives no opinion, which is neither approval nor rejection.
 */
export async function askReviewer(
  task: Task,
  subject: ReviewSubject,
  gates: GateStatus[],
  { preface = "", ...request }: Inquiry,
): Promise<{ call: Call; opinion: Opinion | null; problem: Refusal | null }> {
  const { state } = task;
  const unread = unreadCall(task, request.question);
  const token = unread?.token ?? crypto.randomUUID();
  await using setUp = new CopySetUp(task);
  const base = await baseForReview(task, subject.base, subject.head);
  using copy = await makeReviewCopy(task, base, subject.head, token, async (git) => {
    if (!unread) await setUp.run(git);
  });
  const [changes, authors, { conditions }] = await Promise.all([
    task.git.changes(base, subject.head),
    authorsOf(task, subject.head),
    parsePacket(state.accepted!.packet, task.name),
  ]);
  const paths = changes.map(({ path }) => path);
  const touched = checkFilesAmong(paths);
  const parcel = { ...copy, base, token, mask: masker(task.session.env) };
  const isBuiltIn = BUILT_IN_ENGINES.includes(engineFor(task, "review", request.engine).name);
  const delivery = isBuiltIn ? await withinToolLimits(parcel) : asFile(parcel);
  const note = setUp.failure
    ? `${delivery.note}\n\nThe copy could not be set up. ${setUp.failure}`
    : delivery.note;
  const brief = preface + reviewBrief(state, subject, note, gates, touched);
  const call = await callEngine(task, {
    ...request,
    stage: "review",
    purpose: { kind: "review" },
    brief: await asRole(task, "reviewer", brief),
    appendix: await conventionsSection(task.git, subject.base, paths) + (delivery.appendix ?? ""),
    access: "review",
    tree: subject.head,
    token,
    cwd: copy.tree,
    schema: answerSchema(reviewSchema),
    readable: copy.diffFolder,
    env: { ...request.env, ...delivery.env },
  });
  await holdToFloor(task, call);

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
      touchedChecks: touched,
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
