// What a commit's results mean. Landing, corrections and the factory all go by this one ruling.
import { capped, oneLine, unique } from "../platform/text.ts";
import type { RequiredCheck } from "./branch_rules.ts";
import { type CiResult, lacksVerdict } from "./ci_results.ts";

export interface CiDemands {
  /** By the policy. */
  required: string[];
  /** By rulesets and branch protection. */
  enforced: RequiredCheck[];
  /** The user's reason for an exception, which may name failed checks. */
  reason?: string;
}

export interface Ci {
  /** `unreadable` blocks like `pending`: a failure may hide behind it. */
  state: "passed" | "failed" | "pending" | "unreadable" | "unverified";
  why: string;
  /** Null where GitHub could not be asked. */
  results: CiResult[] | null;
  /** The failed checks that the change has to answer for, and so the only ones that a correction is paid for. */
  blamed?: string[];
  /** The other failed checks that hold a landing back, until an exception names them. */
  advisory?: string[];
  /** A required check has not passed, in a way that no exception covers. */
  isBinding?: boolean;
  /** Waiting will not change this, though it is neither passed nor failed. */
  isSettled?: boolean;
  /** Nothing but `advisory` keeps it from having passed. */
  isOtherwiseGreen?: boolean;
  /** What somebody has to do on GitHub, or about the token, before there can be a verdict. */
  steps?: string[];
  /** The commit has been pushed. */
  isOnGitHub?: boolean;
}

/** The last verdict on the change's base, for each check that has one there. */
export type OnBase = Map<string, "passed" | "failed">;

const FAILED = " failed: ";

/** An exception's reason, in the form that covers these failed checks. */
export const naming = (checks: string[], why: string): string =>
  `${checks.map(oneLine).join(", ")}${FAILED}${why}`;

/** A reason that was given for something else, or that a script always gives, covers no failure. */
function namedIn(reason = ""): (check: string) => boolean {
  const list = reason.includes(FAILED) ? `, ${reason.slice(0, reason.indexOf(FAILED))}, ` : "";
  return (check) => list.includes(`, ${oneLine(check)}, `);
}

const reports = (result: CiResult, { name, app }: RequiredCheck): boolean =>
  result.name === name && (app === null || result.app === app);

const allOf = ({ required, enforced }: CiDemands): RequiredCheck[] => [
  ...required.map((name) => ({ name, app: null })),
  ...enforced,
];

export function unmetChecks(results: CiResult[], demands: CiDemands): RequiredCheck[] {
  return allOf(demands).filter((check) =>
    !results.some((result) => reports(result, check) && result.state === "passed")
  );
}

const namesOf = (results: CiResult[]): string[] => unique(results.map(({ name }) => name));
const listed = (names: string[]): string => capped(names, 6).join(", ");

/** Sorts the failed checks by whether the project calls them optional, and by what they do without the change. */
function sortFailures(results: CiResult[], demands: CiDemands, onBase: OnBase) {
  const wanted = new Set(allOf(demands).map(({ name }) => name));
  const failed = results.filter(({ state }) => state === "failed");
  const isBinding = failed.some(({ name }) => wanted.has(name));
  // A required job may fail, or never start, because of one that it needs.
  const areOthersOptional = wanted.size > 0 && !isBinding &&
    (unmetChecks(results, demands).length === 0 || results.some(({ state }) => state === "pending"));
  const isNamed = namedIn(demands.reason);
  const kinds = Map.groupBy(failed, ({ name, isTolerated }) => {
    if (wanted.has(name)) return "blamed";
    const isOptional = areOthersOptional || isTolerated;
    if (onBase.get(name) === "failed") return isOptional ? "harmless" : "advisory";
    return isNamed(name) || (isOptional && !onBase.has(name)) ? "advisory" : "blamed";
  });
  const of = (kind: "blamed" | "advisory" | "harmless") => namesOf(kinds.get(kind) ?? []);
  return { blamed: of("blamed"), advisory: of("advisory"), harmless: of("harmless"), isBinding };
}

export function judgeCi(results: CiResult[], demands: CiDemands, onBase: OnBase = new Map()): Ci {
  const named = (state: CiResult["state"]) =>
    listed(namesOf(results.filter((result) => result.state === state)));
  const clause = (lead: string, names: string) => names ? [`${lead}: ${names}`] : [];
  const spelled = (checks: RequiredCheck[]) =>
    unique(
      checks.map(({ name, app }) =>
        app !== null && results.some((result) => result.name === name && result.app !== app)
          ? `${name} (by app ${app})`
          : name
      ),
    ).join(", ");
  const { blamed, advisory, harmless, isBinding } = sortFailures(results, demands, onBase);
  const withBase = (names: string[]) =>
    listed(names.map((name) => onBase.get(name) === "failed" ? `${name} (as on the base)` : name));
  const ci = (state: Ci["state"], why: string[], more: Partial<Ci> = {}): Ci => (
    { state, why: why.join("; "), results, blamed, advisory, ...more }
  );
  if (blamed.length > 0) return ci("failed", clause("failed", withBase(blamed)), { isBinding });
  if (named("pending")) return ci("pending", clause("still running", named("pending")));

  const missing = unmetChecks(results, demands);
  const excusable = clause("failed, but not required", withBase([...advisory, ...harmless]));
  const unstarted = [
    ...clause("cancelled", named("cancelled")),
    ...clause("awaits approval", named("unapproved")),
  ];
  if (unstarted.length > 0) {
    const unmet = spelled([
      ...missing,
      ...allOf(demands).filter((check) =>
        results.some((result) => lacksVerdict(result) && reports(result, check))
      ),
    ]);
    const why = [...unstarted, ...clause("required, so that no exception applies", unmet), ...excusable];
    return ci("unverified", why, { isSettled: true, isBinding: unmet !== "" });
  }
  // GitHub itself accepts a skipped check, and knows who set a status.
  const absent = demands.enforced.filter((check) =>
    !results.some((result) =>
      reports(result, check) || (result.name === check.name && result.isStatus && !result.app)
    )
  );
  if (absent.length > 0) {
    const lead = "required by GitHub, so that no exception applies, but did not run";
    return ci("unverified", [...clause(lead, spelled(absent)), ...excusable], { isBinding: true });
  }
  if (!named("passed") && excusable.length === 0) {
    return ci("unverified", ["GitHub has no results for this commit"]);
  }
  if (missing.length > 0) {
    // The failure may be why it did not run.
    const why = [...clause("required, but did not run", spelled(missing)), ...excusable];
    return ci("unverified", why, { isBinding: excusable.length > 0 });
  }
  return advisory.length > 0 || !named("passed")
    ? ci("unverified", excusable, { isSettled: true, isOtherwiseGreen: true })
    : ci("passed", [named("passed"), ...excusable]);
}

/** The reason as it goes on record, or null where no exception applies. It names the failures that it was given for. */
export function exceptionFor({ state, isBinding, advisory = [] }: Ci, why: string): string | null {
  if (state !== "unverified" || isBinding) return null;
  return advisory.every(namedIn(why)) ? why : naming(advisory, why);
}
