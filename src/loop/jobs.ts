import askedNote from "../../templates/briefs/asked.md" with { type: "text" };
import byHandNote from "../../templates/briefs/by-hand.md" with { type: "text" };
import cleanRoomNote from "../../templates/briefs/clean-room.md" with { type: "text" };
import rebuildNote from "../../templates/briefs/rebuild.md" with { type: "text" };
import reproNote from "../../templates/briefs/repro.md" with { type: "text" };
import resolve from "../../templates/briefs/resolve.md" with { type: "text" };
import sharpen from "../../templates/briefs/sharpen.md" with { type: "text" };
import subjectNote from "../../templates/briefs/subject.md" with { type: "text" };
import triedTemplate from "../../templates/briefs/tried.md" with { type: "text" };
import work from "../../templates/briefs/work.md" with { type: "text" };
import type { Call, CallOptions, CallRequest } from "../engines/call.ts";
import { runWorker } from "../engines/worker.ts";
import { cannotStart } from "../gates/commands.ts";
import { firstFailure } from "../gates/results/gist.ts";
import { describeGate, type GateStatus } from "../gates/status.ts";
import { makeFolder, writeText } from "../platform/files.ts";
import { fitSection } from "../platform/section.ts";
import { decode, encode, fill, linesOf } from "../platform/text.ts";
import { findingWithHistory } from "../review/brief.ts";
import { APPROACH_ROLES, type Role, rolePrompt } from "../skills/roles.ts";
import { HUMAN } from "../task/authors.ts";
import { goesOnTop } from "../task/commit_state.ts";
import { wasAsked } from "../task/conversation.ts";
import type { Approach } from "../task/events.ts";
import { SHARPEN } from "../task/proof_state.ts";
import { whatWasAsked } from "../task/request.ts";
import { findingsById } from "../task/review_state.ts";
import { showScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";
import { keepRequests } from "./keep_requests.ts";
import { hollowLines, mustFail, testsChangedStop } from "./proof.ts";
import { gatesOf } from "./rules.ts";
import { metCount } from "./stuck.ts";

/** One thing to ask of a worker. */
export interface Job extends Pick<CallRequest, "stage" | "purpose" | "label" | "approach"> {
  role?: Role;
  /** What the role is to work on. */
  text: string;
  /** Output that `text` has room for only in part. The worker is given it as a file. */
  log?: string;
  /** A role that comes ahead of the job's own, with its name for a command engine. */
  lead?: { role: string; text: string };
}

/** What a brief may quote of failed commands' output. */
const OUTPUT_BYTES = 1300;

const quoted = (text: string): string => linesOf(text.trimEnd()).map((line) => `    | ${line}`).join("\n");

/** Each output under its heading, cut to its share of the room: to its first failure, or else to its end. */
function failureReport(failures: { heading: string[]; output: string }[]): Pick<Job, "text" | "log"> {
  const share = Math.floor(OUTPUT_BYTES / failures.length);
  const ending = (output: string): string => {
    const quote = quoted(output);
    const bytes = encode(quote);
    if (bytes.length <= share) return quote;
    const failure = firstFailure(output);
    if (failure.length > 0) return fitSection(quoted("…"), failure, quoted, share).text.replace("\n\n", "\n");
    const [cutLine, ...lines] = linesOf(decode(bytes.subarray(-share)));
    return [quoted(`…${lines.length > 0 ? "" : cutLine}`), ...lines].join("\n");
  };
  const report = (show: (output: string) => string) =>
    failures.map(({ heading, output }) => [...heading, show(output)].join("\n")).join("\n\n");
  const [text, log] = [report(ending), report(quoted)];
  return text === log ? { text } : { text, log };
}

export const approachNote = ({ draft }: TaskState): string =>
  draft?.approach
    ? `\nWhat the planner learnt, which you need not follow:\n\n${quoted(draft.approach)}\n`
    : "";

export function buildJob(facts: Facts): Job {
  const red = gatesOf(facts).filter(({ gate }) => facts.state.redAdopted.includes(gate.digest));
  const first = red.map(({ gate }) => `${gate.ref} failed before this task began. Make it pass first.\n`)
    .join("");
  return {
    stage: "initial",
    purpose: { kind: "build" },
    label: "build",
    role: "builder",
    text: first + (facts.state.conversation.rebuild ? rebuildNote : "") + approachNote(facts.state),
  };
}

function withApproach(job: Job, approach: Approach | null): Job {
  if (!approach) return job;
  return {
    ...job,
    approach,
    label: `${job.label}, ${approach === "rethink" ? "another approach" : "a third way"}`,
  };
}

export function thirdWayJob(facts: Facts): Job {
  const findings = facts.state.reviews.findings.filter(({ corrected }) => corrected).slice(-10).map(
    findingWithHistory,
  );
  const text = [
    "Every check above must pass.",
    ...(findings.length > 0 ? ["None of these may come back:", ...findings] : []),
  ].join("\n\n");
  return withApproach(
    { stage: "correction", purpose: { kind: "third-way" }, label: "correct", text },
    "third-way",
  );
}

export function repairJob(facts: Facts, gates: GateStatus[], approach: Approach | null = null): Job {
  const { text, log } = failureReport(gates.map(({ gate, evidence }) => ({
    heading: [...describeGate(gate), `    result: ${evidence?.why}`],
    output: evidence?.output ?? "",
  })));
  const isFromRoom = gates.some(({ isClean }) => isClean);
  const signatures = gates.map(({ gate, evidence }) => [gate.digest, evidence?.signature ?? ""]);
  return withApproach({
    stage: "correction",
    purpose: {
      kind: "repair",
      failures: Object.fromEntries(signatures),
      met: metCount(facts),
      isClean: isFromRoom,
      unstarted: gates.flatMap(({ gate, evidence }) => cannotStart(gate, evidence) ? gate.digest : []),
    },
    label: `repair ${gates.map(({ gate }) => gate.ref).join(", ")}`,
    role: "repairer",
    text: isFromRoom ? `${text}\n\n${cleanRoomNote}` : text,
    log,
  }, approach);
}

export function sharpenJob(facts: Facts): Job {
  return {
    stage: "correction",
    purpose: { kind: "free", step: SHARPEN },
    label: "make the tests notice the change",
    text: fill(sharpen, { found: hollowLines(facts).join("\n") }),
  };
}

export function fixJob(facts: Facts, ids = facts.state.reviews.open): Job {
  const { reviews } = facts.state;
  const asked = findingsById(reviews, ids);
  // What was tried for a repeated finding, and ruled on it, stands with the earlier one.
  const earlier = findingsById(reviews, asked.flatMap(({ repeats }) => repeats ?? []));
  const background = earlier.length > 0
    ? ["", "They repeat these:", "", ...earlier.map(findingWithHistory)]
    : [];
  const last = reviews.rounds.at(-1);
  // Where the reviewer gave findings of its own, these did not become findings.
  const unmet =
    asked.some(({ id, derivedFrom }) => !derivedFrom && last?.findings.some((each) => each.id === id))
      ? last!.assessment?.conditions?.filter(({ met }) => !met) ?? []
      : [];
  const more = [
    ...ids.some((id) => id.startsWith("U")) ? [`\n${askedNote}`] : [],
    ...unmet.map(({ id, why }) => `\nThe reviewer holds that ${id} is not met: ${why}`),
    ...asked.some(({ isReproduced }) => isReproduced) ? [`\n${reproNote}`] : [],
  ];
  return withApproach({
    stage: "correction",
    purpose: { kind: "fix", findings: [...ids] },
    label: `fix ${ids.join(", ")}`,
    role: "corrector",
    text: [...asked.map(findingWithHistory), ...background, ...more].join("\n"),
  }, last?.reversed.some((id) => ids.includes(id)) ? "third-way" : null);
}

export interface RoomFaults {
  failed?: GateStatus[];
  approach?: Approach | null;
  isHollow?: boolean;
}

/** One call for all that a round has found, in the review and in the clean room. */
export function correctionJob(facts: Facts, { failed, approach, isHollow }: RoomFaults): Job {
  const [fix, broken] = [fixJob(facts), testsChangedStop(facts)];
  // The user may have meant that, so it is theirs to rule on if it stays.
  if (broken) {
    const heading = "The base's tests fail on this change. Mend that, unless it is what was asked for:";
    fix.text += `\n\n${[heading, ...broken.details!].join("\n")}`;
  }
  const other = failed ? repairJob(facts, failed) : isHollow ? sharpenJob(facts) : null;
  if (!other || fix.purpose.kind !== "fix") return fix;
  return withApproach({
    ...fix,
    purpose: { ...fix.purpose, also: other.purpose },
    label: `${fix.label}, and ${other.label}`,
    text: `${fix.text}\n\n${failed ? "These checks fail too:\n\n" : ""}${other.text}`,
    log: other.log,
  }, fix.approach ? null : approach ?? null);
}

export function resolveJob({ rebase }: Facts): Job {
  const files = rebase!.unresolved.map((path) => `- ${path}`).join("\n");
  return {
    stage: "correction",
    purpose: { kind: "resolve" },
    label: "resolve conflicts",
    role: "resolver",
    text: fill(resolve, { files }),
  };
}

export function hooksJob({ state }: Facts): Job {
  return {
    stage: "correction",
    purpose: { kind: "commit" },
    ...state.commitFailure!.hasSecrets
      ? { label: "take out the secrets" }
      : { label: "satisfy the commit hooks", role: "committer" },
    ...failureReport([{ heading: [], output: state.commitFailure!.output.join("\n") }]),
  };
}

/** A worker's brief, heading by heading. The job is the last. */
function sectionsFor(facts: Facts, job: string): string[] {
  const { scope } = facts.state;
  const mustNotice = gatesOf(facts).filter(({ gate, state }) =>
    state !== "waived" && mustFail(facts.state, gate)
  );
  const gates = gatesOf(facts).filter(({ state }) => state !== "waived").flatMap(({ gate }) =>
    describeGate(gate)
  );
  const values = {
    intent: whatWasAsked(facts.state),
    notice: mustNotice.length > 0
      ? ` On the old code with the new tests, these must fail: ${
        mustNotice.map(({ gate }) => gate.ref).join(", ")
      }.`
      : "",
    by_hand: facts.state.authors.includes(HUMAN) ? byHandNote.trimEnd() : "",
    scope: showScope(scope),
    gates: gates.join("\n") || "None yet.",
    job,
  };
  return work.split(/^(?=# )/m).map((section) => fill(section, values));
}

export const briefFor = (facts: Facts, job: string): string => sectionsFor(facts, job).join("");

/** Puts the call for another approach, and what was tried, ahead of the job itself. */
async function describeJob(task: Task, { role, approach, text }: Job): Promise<string> {
  const tried = task.state.attempts.tried.map((line) => `- ${line}`).join("\n");
  const parts = [
    ...approach ? [await rolePrompt(task, APPROACH_ROLES[approach]), fill(triedTemplate, { tried })] : [],
    role ? await rolePrompt(task, role) : "",
    text,
  ];
  return parts.map((part) => part.trimEnd()).filter(Boolean).join("\n\n");
}

/** The job as the task's modes want it. */
async function adjustedJob(task: Task, facts: Facts, job: Job): Promise<Job> {
  for (const mode of facts.modes) job = await mode.job?.(task, facts, job) ?? job;
  return job;
}

/** `more` is what the user adds to a single call. */
export async function doJob(
  task: Task,
  facts: Facts,
  ordinary: Job,
  options: CallOptions = {},
  more?: string,
): Promise<Call> {
  const job = await adjustedJob(task, facts, ordinary);
  const { stage, purpose, label, approach, log, lead } = job;
  const text = [job.text, more].filter(Boolean).join("\n");
  const parts = [...lead ? [lead.text] : [], await describeJob(task, { ...job, text })];
  if (purpose.kind !== "resolve" && goesOnTop(task.state, facts.snapshot.head)) {
    parts.push(subjectNote.trim());
  }
  const readable = log && makeFolder(`${task.logFolder}/output`);
  if (log) {
    writeText(`${readable}/failures.log`, `${log}\n`, 0o600);
    parts.push(`More of that output is in ${readable}/failures.log`);
  }
  const sections = sectionsFor(facts, parts.join("\n\n"));
  // Another approach, like each of a mode's many tries, must not be led by the thoughts behind the last one.
  const isFresh = approach || (purpose.kind === "build" && task.state.adjustments.buildsAreTrials);
  const threading = { standing: sections.slice(0, -1), job: isFresh ? undefined : sections.at(-1) };
  const brief = sections.join("");
  const env = lead && !approach ? { OAH_ROLE: lead.role } : undefined;
  const request = { ...options, stage, purpose, label, approach, brief, readable, env, threading };
  const call = await runWorker(task, facts.snapshot, request);
  // A call that the user asked for may well go back.
  if (!wasAsked(task.state.conversation) && purpose.kind !== "resolve") {
    await keepRequests(task, facts.snapshot.tree);
  }
  return call;
}
