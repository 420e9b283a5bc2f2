import { capitalised, type Tone, warn, type Warning } from "../html/parts.ts";
import { describeIndependence, unreadNoteLines } from "../loop/summary.ts";
import type { NextAdvice } from "../platform/advice.ts";
import { capped, count, shortSha } from "../platform/text.ts";
import { provenWord, testLines } from "../proof/verdict.ts";
import { describeFinding } from "../review/verdict.ts";
import type { GateRecord } from "../task/events.ts";
import { MAX_FILES, MAX_LINE_LENGTH } from "./diff.ts";
import type { Report } from "./gather.ts";

// What a reader must not miss, whether or not they scroll.

/** These can make code read differently from how it runs. */
const DECEPTIVE = /^\+.*[\u200b\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/su;

interface Verdict {
  tone: Tone;
  headline: string;
  text: string;
  details: string[];
  next: NextAdvice | null;
}

function readyVerdict(
  { status, checks, unassessed, proof }: Report,
  where: string,
): Omit<Verdict, "details"> {
  const { next } = status;
  const blocker = unassessed ??
    checks.find(({ blocker }) => blocker && !/^OAH_LAND_CI_(UNVERIFIED|PENDING)$/.test(blocker.code))
      ?.blocker;
  if (blocker) {
    return { tone: "bad", headline: "Cannot land yet", text: blocker.message, next: blocker.next ?? next };
  }
  const open = checks.filter(({ state }) => state === "pending" || state === "unverified");
  const text = `${capitalised(provenWord(proof?.conditions ?? []))} and reviewed. It would land as ${where}.`;
  if (open.length === 0) return { tone: "good", headline: "Ready to land", text, next };
  return { tone: "warn", headline: `Ready, but ${open.at(-1)!.check} is ${open.at(-1)!.state}`, text, next };
}

export function verdictOf(report: Report): Verdict {
  const { status: { state, doing, head, target, next }, checks, stop } = report;
  const where = `${shortSha(head ?? "")} on ${target}`;
  const usual = { headline: capitalised(state), text: doing, details: stop?.details ?? [], next };
  if (state === "ready") return { ...usual, ...readyVerdict(report, where) };
  if (state === "landed") {
    const { ending } = report.state;
    const merge = ending?.how === "landed" ? ending.merge : undefined;
    const text = merge
      ? `It landed as ${shortSha(merge.commit)} on ${target}, through pull request #${merge.number}.`
      : `It landed as ${where}.`;
    if (merge?.flag) {
      return {
        ...usual,
        tone: "warn",
        headline: "Landed, but not as reviewed",
        text: `${text} ${merge.flag}`,
      };
    }
    return checks.at(-1)?.state === "unverified"
      ? { ...usual, tone: "warn", headline: "Landed, with CI unverified", text }
      : { ...usual, tone: "good", text };
  }
  if (report.state.ending) return { ...usual, tone: "plain", text: "Nothing landed." };
  if (state === "running") return { ...usual, tone: "info", text: `Now: ${doing}.` };
  if (state === "paused") return { ...usual, tone: "info", text: `Its next step: ${doing}.` };
  return { ...usual, tone: state === "needs you" || state === "cancelled" ? "warn" : "bad" };
}

/** Why a gate that does not block is weaker proof than it looks. */
export function weaknessOf({ state, flaky, check }: GateRecord): string | null {
  if (state === "waived") return "waived";
  if (state !== "met") return null;
  return flaky ? "flaky" : check ? null : "attested";
}

export const isFailing = ({ state }: GateRecord): boolean =>
  ["failed", "timeout", "unrunnable", "abandoned"].includes(state);

function aboutGates({ gates, proof }: Report): Warning[] {
  const warnings = gates.flatMap((gate) => {
    const text = `${gate.id}: ${gate.title}${gate.remark && ` (${gate.remark})`}`;
    const weakness = weaknessOf(gate);
    return isFailing(gate)
      ? warn("gates", "gate not met", text, "bad")
      : weakness
      ? warn("gates", weakness, text)
      : [];
  });
  const unshown = proof?.conditions.filter(({ shown }) => shown === "not shown") ?? [];
  return [
    ...warnings,
    ...unshown.map(({ id, text, why }) => warn("intent", "not shown", `${id}: ${text} (${why})`)),
    ...(proof ? testLines(proof) : []).map((text) => warn("diff", "tests changed", text)),
  ];
}

function aboutReview({ state: { reviews } }: Report): Warning[] {
  const last = reviews.rounds.at(-1);
  const findings = reviews.findings.flatMap((finding) =>
    reviews.open.includes(finding.id)
      ? warn("review", "open finding", describeFinding(finding), "bad")
      : finding.dismissed
      ? warn("review", "dismissed", describeFinding(finding))
      : []
  );
  const outvoted = last?.outcome === "converged" ? last.panel?.votes.filter(({ approves }) => !approves) : [];
  return [
    ...last && last.independent !== "yes"
      ? [warn("review", "review", `${capitalised(describeIndependence(last))}.`)]
      : [],
    ...findings,
    ...(outvoted ?? []).map(({ seat, engine }) =>
      warn("review", "outvoted", `Panel member ${seat} (${engine}) objected to this change.`)
    ),
  ];
}

const aboutModes = (report: Report): Warning[] =>
  report.modes.flatMap(({ warnings }) => warnings?.(report) ?? []);

const isDone = ({ state }: Report["status"]): boolean => state === "ready" || state === "landed";

/** Until a task is ready, most landing checks fail as a matter of course. */
function aboutLanding({ checks, status }: Report): Warning[] {
  return checks.flatMap(({ check, state, note, blocker }) =>
    state === "passed" || state === "skipped" || !(isDone(status) || blocker?.code === "OAH_LAND_SCAN_FAILED")
      ? []
      : warn("landing", `${check} ${state}`, note, state === "failed" ? "bad" : "warn")
  );
}

/** Until a task is ready, a brief may still come. */
function aboutNotes({ state, status }: Report): Warning[] {
  return [
    ...state.conversation.notes.map(({ by, text }) =>
      warn("intent", "builder's note", `${by} says: ${text}`)
    ),
    ...isDone(status) ? unreadNoteLines(state).map((text) => warn("intent", "note unread", text)) : [],
  ];
}

function aboutDiff({ diff }: Report): Warning[] {
  const files = diff.value?.files ?? [];
  const named = (some: typeof files) => capped(some.map(({ path }) => path), 4).join(", ");
  const deceptive = files.filter(({ lines }) => lines.some((line) => DECEPTIVE.test(line)));
  const partial = files.filter(({ cut, withheld, lines }, index) =>
    cut > 0 || withheld || index >= MAX_FILES || lines.some((line) => line.length > MAX_LINE_LENGTH + 1)
  );
  return [
    deceptive.length > 0 &&
    warn(
      "diff",
      "hidden characters",
      `Added lines have characters that reorder or hide text: ${named(deceptive)}`,
    ),
    partial.length > 0 &&
    warn(
      "diff",
      "diff cut",
      `This page does not show all of ${count(partial.length, "file")}: ${named(partial)}`,
    ),
  ].filter((warning) => warning !== false);
}

/** The worst first. */
export function warningsOf(report: Report): Warning[] {
  const notices = report.notices.map((text) => warn(null, "notice", text, "info"));
  return [aboutGates, aboutReview, aboutModes, aboutNotes, aboutLanding, aboutDiff]
    .flatMap((about) => about(report))
    .sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad")).concat(notices);
}
