// What a reviewer judges beside faults in the code: each success condition, drift from the goal, and gamed checks.
import { refuse } from "../platform/errors.ts";
import { among, oneLine } from "../platform/text.ts";
import type { Finding } from "../task/events.ts";
import type { Packet } from "../task/packet.ts";
import type { IntentFit } from "../task/panel.ts";
import { findingsById, isBlocking, type Reviews } from "../task/review_state.ts";
import { eachFaultOnce, type ReviewAnswer } from "./verdict.ts";

const MAX_DRIFT = 0.3;

type Unnumbered = Omit<Finding, "id">;

export const unmetTitle = (condition: string): string => `${condition} is not met`;

/** An answer may leave the conditions unjudged, but not some of them. */
function verdictsOn(conditions: Packet["conditions"], answer: ReviewAnswer): IntentFit["conditions"] {
  if (!answer.conditions) return null;
  const given = answer.conditions.map((each) => ({ ...each, id: each.id.trim().toUpperCase() }));
  const isCondition = among(conditions.map(({ id }) => id));
  const unknown = given.find(({ id }) => !isCondition(id));
  if (unknown) {
    refuse("OAH_ANSWER_INVALID", `its answer judges "${unknown.id}", which is no success condition`);
  }
  const byId = Map.groupBy(given, ({ id }) => id);
  return conditions.map(({ id }) => {
    const [verdict, second] = byId.get(id) ?? [];
    if (!verdict) refuse("OAH_ANSWER_INVALID", `its answer does not say whether ${id} is met`);
    if (second) refuse("OAH_ANSWER_INVALID", `its answer judges ${id} twice`);
    return verdict;
  });
}

function derived(
  derivedFrom: Finding["derivedFrom"],
  title: string,
  detail: string,
  path: string | null = null,
): Unnumbered {
  return {
    derivedFrom,
    severity: "P1",
    title,
    detail,
    path,
    line: null,
    in_scope: true,
    fix_kind: "local",
    repeats: null,
  };
}

/** The titles of what the user has ruled acceptable in exactly these files. */
function dismissedIn(reviews: Reviews, content: string): string[] {
  const raised = reviews.rounds.flatMap((round) => round.content === content ? round.findings : []);
  return findingsById(reviews, raised.map(({ id }) => id)).flatMap(({ title, dismissed }) =>
    dismissed ? title : []
  );
}

/**
 * An unmet condition, drift and a gamed check each become a serious finding, unless the reviewer's own findings
 * may be about the same fault. The corrector is then told of them beside those.
 */
export function assess(
  answer: ReviewAnswer,
  conditions: Packet["conditions"],
  reviews: Reviews,
  content: string,
): { assessment: IntentFit; findings: Unnumbered[] } {
  const verdicts = verdictsOn(conditions, answer);
  const { drift, gamed_checks: gamed } = answer;
  const own = eachFaultOnce(answer.findings).map((finding) => (
    { ...finding, repro: isBlocking(finding) && finding.repro?.check.trim() ? finding.repro : null }
  ));
  const serious = own.filter(isBlocking);
  // Otherwise a ruling would only bring the same question back: the reviewer still has to call the condition unmet.
  const dismissed = dismissedIn(reviews, content);
  const stands = ({ title }: Unnumbered) => !dismissed.includes(title);
  const cheats = gamed.filter(({ path }) =>
    !serious.some((finding) => path !== null && finding.path === path)
  )
    .map(({ title, detail, path }) => derived("gamed", `Gamed check: ${oneLine(title)}`, detail, path));
  const unmet = conditions.flatMap(({ id, text }, index) =>
    verdicts?.[index]?.met === false
      ? derived("condition", unmetTitle(id), `${text}\n${verdicts[index].why}`)
      : []
  );
  const drifts = drift && drift.score > MAX_DRIFT
    ? [derived("drift", "The change drifts from the goal", `Drift ${drift.score}: ${drift.why}`)]
    : [];
  const shortfalls = serious.length > 0 || cheats.some(stands) ? [] : unmet.length > 0 ? unmet : drifts;
  return {
    assessment: { conditions: verdicts, drift: drift?.score ?? null },
    findings: [...own, ...[...cheats, ...shortfalls].filter(stands)],
  };
}
