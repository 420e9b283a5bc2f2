import * as v from "valibot";
import { upTo } from "../platform/schema.ts";
import { unique } from "../platform/text.ts";
import type { Finding, Round } from "../task/events.ts";
import { isBlocking, isGrave, type Reviews, type TrackedFinding } from "../task/review_state.ts";

const MAX_FINDINGS = 200;

const score = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const title = v.pipe(v.string(), v.check((text) => text.trim() !== "", "must not be empty"));

/** There is no verdict field: oah derives the verdict. A command engine may leave out all after `findings`. */
export const reviewSchema = v.object({
  token: v.optional(v.string(), ""),
  summary: v.string(),
  confidence: score,
  findings: upTo(
    MAX_FINDINGS,
    v.object({
      severity: v.picklist(["P0", "P1", "P2", "P3"]),
      title,
      detail: v.string(),
      path: v.nullish(v.string(), null),
      line: v.nullish(v.pipe(v.number(), v.integer()), null),
      in_scope: v.boolean(),
      fix_kind: v.picklist(["local", "design", "stored-format"]),
      repeats: v.nullish(v.string(), null),
      repro: v.nullish(v.object({ check: v.string(), expect: v.nullish(v.string(), null) }), null),
    }),
  ),
  conditions: v.optional(
    v.array(v.object({ id: v.string(), met: v.boolean(), why: v.optional(v.string(), "") })),
  ),
  drift: v.optional(v.object({ score, why: v.optional(v.string(), "") })),
  gamed_checks: v.optional(
    upTo(MAX_FINDINGS, v.object({ title, detail: v.string(), path: v.nullish(v.string(), null) })),
    [],
  ),
  mended: v.optional(upTo(MAX_FINDINGS, v.string()), []),
});

export type ReviewAnswer = v.InferOutput<typeof reviewSchema>;

const likeness = ({ title, path }: Pick<Finding, "title" | "path">): string =>
  `${path}\0${title.slice(0, 1000).toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim()}`;

/** A reviewer may forget to name the repeat, so the same title on the same file counts too. */
function earlierOf(finding: Omit<Finding, "id">, reviews: Reviews): TrackedFinding | undefined {
  const wanted = likeness(finding);
  return reviews.findings.find(({ id }) => id === finding.repeats?.trim().toUpperCase()) ??
    reviews.findings.findLast((each) => likeness(each) === wanted);
}

/** A fault that was corrected, stayed away for a round, and came back with the next correction. Once, that gets a third way. */
function isReversal(finding: Finding, { findings, rounds }: Reviews): boolean {
  const earlier = findings.find(({ id }) => id === finding.repeats);
  const last = rounds.at(-1);
  const stayedAway = last?.outcome === "changes-requested" &&
    !last.findings.some(({ id, repeats }) => id === earlier?.id || repeats === earlier?.id);
  return Boolean(
    earlier?.corrected && !earlier.dismissed && stayedAway &&
      rounds.every(({ reversed }) => reversed.length === 0),
  );
}

function whyTheUserDecides(finding: Finding, reviews: Reviews): string | null {
  const earlier = reviews.findings.find(({ id }) => id === finding.repeats);
  // The reviewer has just read the user's ruling on this very point.
  const wasRuledOn = reviews.rounds.at(-1)?.findings.some((each) =>
    isBlocking(each) && [each.id, each.repeats].includes(finding.repeats)
  );
  if (earlier && wasRuledOn && reviews.decision?.then === "review") return null;
  if (earlier?.dismissed) return `it repeats ${earlier.id}, which you dismissed`;
  if (earlier?.corrected && !isReversal(finding, reviews)) {
    return `it repeats ${earlier.id}, which was already corrected`;
  }
  if (!finding.in_scope) return "it lies outside the task's scope";
  if (finding.fix_kind === "design") return "its fix changes the design";
  return finding.fix_kind === "stored-format" ? "its fix changes a stored format" : null;
}

/** Gives the findings lasting ids, and says what follows from them. A panel's P0 goes to the user before all else. */
export function judge(
  answer: { findings: Omit<Finding, "id">[] },
  reviews: Reviews,
  isPanel = false,
): Pick<Round, "round" | "findings" | "outcome" | "reasons" | "toDecide" | "reversed"> {
  const round = reviews.rounds.length + 1;
  const findings = answer.findings.map((finding, index): Finding => ({
    ...finding,
    id: `R${round}-F${index + 1}`,
    repeats: earlierOf(finding, reviews)?.id ?? null,
  }));
  const blocking = findings.filter(isBlocking);
  const grave = isPanel ? blocking.filter(isGrave) : [];
  const needs = unique([...grave, ...blocking]).flatMap((finding) => {
    const why = grave.includes(finding)
      ? "a panel member rates it P0, which no vote overrules"
      : whyTheUserDecides(finding, reviews);
    return why ? { id: finding.id, reason: `${finding.id} needs you because ${why}.` } : [];
  });
  const reasons = needs.map(({ reason }) => reason);
  const outcome = blocking.length === 0
    ? "converged"
    : reasons.length > 0
    ? "needs-decision"
    : "changes-requested";
  const reversed = blocking.filter((finding) => isReversal(finding, reviews)).map(({ id }) => id);
  return { round, findings, outcome, reasons, toDecide: needs.map(({ id }) => id), reversed };
}

/** Several findings of one fault count once, at their most serious, and with a `repro` if any has one. */
export function eachFaultOnce<F extends Omit<Finding, "id">>(findings: F[]): F[] {
  const keyOf = (finding: F) => {
    const { path, line, repro } = finding;
    const first = repro &&
      findings.find((other) =>
        other.path === path && other.line === line && other.repro?.check === repro.check &&
        other.repro.expect === repro.expect
      );
    return likeness(first || finding);
  };
  return [...Map.groupBy(findings, keyOf).values()].map((same) => {
    const [worst] = same.toSorted((a, b) => a.severity.localeCompare(b.severity));
    const detail = unique([worst!, ...same].map(({ detail }) => detail)).join("\n");
    return { ...worst!, detail, repro: worst!.repro ?? same.find(({ repro }) => repro)?.repro ?? null };
  });
}

export function describeFinding(
  { id, severity, title, path, line }: Pick<Finding, "id" | "severity" | "title" | "path" | "line">,
): string {
  return `${id} ${severity} ${title}${path ? ` (${path}${line ? `:${line}` : ""})` : ""}`;
}

/** One engine name says nothing about a stranger's commits, hence `unknown`. */
export function independence(reviewer: string, authors: string[], unknown: string): Round["independent"] {
  const names = authors.map((author) => author.toLowerCase());
  return names.includes(reviewer.toLowerCase()) ? "no" : names.includes(unknown) ? "unknown" : "yes";
}
