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
import { assess } from "./assessment.ts";
import { reviewBrief } from "./brief.ts";
import { asFile, withinToolLimits } from "./delivery.ts";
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
  const token = unreadCall(task, request.question)?.token ?? crypto.randomUUID();
  using copy = await makeReviewCopy(task, subject.base, subject.head, token);
  const [changes, authors, { conditions }] = await Promise.all([
    task.git.changes(subject.base, subject.head),
    authorsOf(task, subject.head),
    parsePacket(state.accepted!.packet, task.name),
  ]);
  const touched = checkFilesAmong(changes.map(({ path }) => path));
  const parcel = { ...copy, base: subject.base, token, mask: masker(task.session.env) };
  const isBuiltIn = BUILT_IN_ENGINES.includes(engineFor(task, "review", request.engine).name);
  const delivery = isBuiltIn ? await withinToolLimits(parcel) : asFile(parcel);
  const brief = preface + reviewBrief(state, subject, delivery.note, gates, touched);
  const call = await callEngine(task, {
    ...request,
    stage: "review",
    purpose: { kind: "review" },
    brief: await asRole(task, "reviewer", brief),
    appendix: delivery.appendix,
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
    const unread = delivery.whyUnread(answer.token, `${call.folder}/events.jsonl`);
    if (unread) refuse("OAH_REVIEW_CANARY_MISSING", unread);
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
