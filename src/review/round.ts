import { answerSchema, readAnswer } from "../engines/answer.ts";
import {
  type Call,
  callEngine,
  type CallOptions,
  callRefusal,
  finishCall,
  holdToFloor,
  unreadCall,
} from "../engines/call.ts";
import type { GateStatus } from "../gates/status.ts";
import { type Refusal, refuse } from "../platform/errors.ts";
import { scratchFolder } from "../platform/files.ts";
import { count, digestOf } from "../platform/text.ts";
import { asRole } from "../skills/roles.ts";
import { authorsOf, UNKNOWN } from "../task/authors.ts";
import type { Round } from "../task/events.ts";
import { dataFolderOf } from "../task/origin.ts";
import { isBlocking } from "../task/series.ts";
import type { Task } from "../task/task.ts";
import { reviewBrief, touchedChecks } from "./brief.ts";
import { makeReviewCopy } from "./snapshot.ts";
import type { Subject } from "./standing.ts";
import { independence, judge, reviewSchema } from "./verdict.ts";

export interface Reviewed {
  call: Call;
  /** Null when the call failed, which is neither approval nor rejection. */
  round: Round | null;
  problem: Refusal | null;
}

function remarkOn({ findings }: Round): string {
  const blocking = findings.filter(isBlocking).length;
  const minor = findings.length - blocking;
  return (blocking === 0 ? "nothing serious" : count(blocking, "blocking finding")) +
    (minor ? `, ${count(minor, "follow-up")}` : "");
}

/** One review call on a disposable copy of the exact commit. */
export async function reviewOnce(
  task: Task,
  subject: Subject,
  gates: GateStatus[],
  options: CallOptions = {},
): Promise<Reviewed> {
  const { session, state } = task;
  const question = await digestOf("review", subject, state.series.rounds.length);
  const token = unreadCall(task, question)?.token ?? crypto.randomUUID();
  using scratch = scratchFolder(`${await dataFolderOf(session)}/reviews`);
  const [copy, changes, authors] = await Promise.all([
    makeReviewCopy(task, scratch.path, subject.base, subject.head, token),
    task.git.changes(subject.base, subject.head),
    authorsOf(task, subject.head),
  ]);
  const touched = touchedChecks(changes.map(({ path }) => path), gates);
  const call = await callEngine(task, {
    ...options,
    stage: "review",
    purpose: { kind: "review" },
    label: `review ${state.series.rounds.length + 1}`,
    brief: await asRole(task, "reviewer", reviewBrief(state, subject.head, copy.diffFile, gates, touched)),
    access: "review",
    tree: subject.head,
    question,
    token,
    cwd: copy.tree,
    schema: answerSchema(reviewSchema),
    readable: copy.diffFolder,
    env: { OAH_DIFF: copy.diffFile },
  });
  await holdToFloor(task, call);

  const answered = await readAnswer(call, reviewSchema, (answer): Round => {
    if (answer.token.replace(/^\s*oah-token:/, "").trim() !== token) {
      refuse(
        "OAH_REVIEW_CANARY_MISSING",
        "its answer lacks the token from the diff's last line, so it did not read the change",
      );
    }

    return {
      ...subject,
      ...judge(answer, state.series),
      engine: call.engine,
      model: call.end.model,
      independent: independence(call.engine, authors, UNKNOWN),
      authors,
      summary: answer.summary,
      confidence: answer.confidence,
      touchedChecks: touched,
    };
  });
  const round = answered?.value ?? null;
  finishCall(task, call, round ? [{ type: "reviewed", round }] : [], round ? remarkOn(round) : "");
  if (round?.findings.length) await (await import("../lessons/from_checks.ts")).recordFindings(task);
  const { failure } = call.end;
  if (!failure) return { call, round, problem: null };
  const problem = callRefusal(task, call, failure);
  if (failure.kind !== "answer") return { call, round, problem };
  const code = answered?.problem?.code === "OAH_REVIEW_CANARY_MISSING"
    ? answered.problem.code
    : "OAH_REVIEW_OUTPUT_INVALID";
  return { call, round, problem: { ...problem, code, next: `oah review ${task.name}` } };
}
