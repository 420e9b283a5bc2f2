import type { Stage } from "../platform/config.ts";
import { isWithin, TASKS_FOLDER } from "../platform/paths.ts";
import { count, unique } from "../platform/text.ts";
import { AXES, type Axes } from "../task/axes.ts";
import type { Stated } from "../task/difficulty.ts";
import { kindFloor } from "./score.ts";
import { highestIn } from "./tiers.ts";

/** What is known about one call's work. */
export interface Signs {
  stage: Stage;
  /** The user's own words, until there is an intent. */
  request: string;
  scope: string[];
  changed: string[];
  /** The files elsewhere that depend on these, by the impact map. */
  dependents: number;
  /** The policy's tiers that the paths fall in. */
  policy: { tiers: string[]; reviewers: number };
  stated: Stated;
  /** The request, and for a review the diff too, are those of a typo or a version bump. */
  looksSmall?: boolean;
}

/** A value of one axis, with its reason. */
type Found<Axis extends keyof Axes> = [value: Axes[Axis], why: string];

const RISK_WORD = /^(o?auth[nz]?|authentication|authori[sz]ation|security|billing|payments?|migrations?)$/;
/** Korean joins its endings to the word. */
const KOREAN_RISK_WORD = /인증|보안|결제|과금|마이그레이션/;
const DESIGN_WORD = /^(architecture|redesign|rewrite|concurrency|protocol|schema)$/;
const RISK_PATH = /^\.github\/workflows(\/|$)|\.sql$/i;
const DOCUMENT = /^docs?(\/|$)|\.(mdx?|rst|adoc)$|(^|\/)(readme|changelog|license|notice)(\.txt)?$/i;

export const isDocument = (path: string): boolean => DOCUMENT.test(path);

/** `userAuth.ts` has the word auth; `author.ts` has not. */
const wordsIn = (text: string): string[] =>
  text.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ").toLowerCase().match(/\p{L}+/gu) ?? [];

/** The paths that a call is about. Every task has a packet and a ledger, so those say nothing. */
export const pathsOf = ({ scope, changed }: Pick<Signs, "scope" | "changed">): string[] =>
  unique([...scope, ...changed]).filter((path) => !isWithin(TASKS_FOLDER, path));

function strongest<Axis extends "intensity" | "risk">(axis: Axis, found: Found<Axis>[]): Found<Axis> {
  const value = highestIn<string>(AXES[axis], ...found.map(([each]) => each));
  return found.find(([each]) => each === value)!;
}

function riskOf({ policy, stated }: Signs, paths: string[], words: string[]): Found<"risk"> {
  const found: Found<"risk">[] = [["normal", "no risk path"]];
  if (stated.risk) found.unshift([stated.risk, "as stated"]);
  for (const tier of policy.tiers) {
    const name = tier.toLowerCase();
    if (name === "high" || name === "critical") found.push([name, `the policy's tier ${tier}`]);
  }
  if (policy.reviewers > 1) found.push(["high", `the policy asks for ${policy.reviewers} reviewers`]);
  const path = paths.find((each) => RISK_PATH.test(each) || wordsIn(each).some((w) => RISK_WORD.test(w)));
  if (path) found.push(["high", `${path} is a risk path`]);
  const word = words.find((each) => RISK_WORD.test(each) || KOREAN_RISK_WORD.test(each));
  if (word) found.push(["high", `the request speaks of ${word}`]);
  const risk = strongest("risk", found);
  return stated.risk === "low" && risk[0] === "normal" ? ["low", "as stated"] : risk;
}

function intensityOf({ scope, changed, dependents }: Signs, words: string[]): Found<"intensity"> {
  const by = (n: number, medium: number, high: number, why: string): Found<"intensity"> => [
    n >= high ? "high" : n >= medium ? "medium" : "low",
    why,
  ];
  const files = pathsOf({ scope: [], changed }).length;
  if (scope.includes(".")) return ["high", "the scope is the whole repository"];
  return strongest("intensity", [
    ...(words.length > 0 ? [by(words.length, 60, 250, `a request of ${count(words.length, "word")}`)] : []),
    by(scope.length, 4, 13, `${count(scope.length, "path")} in scope`),
    by(files, 10, 40, `${count(files, "file")} changed`),
    by(dependents, 10, 50, `${count(dependents, "file")} elsewhere depend on it`),
  ]);
}

/** A review stays a review, whatever kind of work it looks at. */
function reviewKind({ kind }: Stated, isRisky: boolean): Found<"kind"> {
  if (kind && kindFloor(kind) === "high") return ["high-risk-review", `the work is stated to be ${kind}`];
  if (isRisky) return ["high-risk-review", "by its risk"];
  return kind === "adversarial-review" ? [kind, "as stated"] : ["review", "by its stage"];
}

function planKind(words: string[], isDemanding: boolean): Found<"kind"> {
  const word = words.find((each) => DESIGN_WORD.test(each));
  if (word) return ["design", `the request speaks of ${word}`];
  return isDemanding ? ["design", "by its size or risk"] : ["packet", "a plan of modest size and risk"];
}

/** How many files depend on it is left aside, since that makes no typo harder. */
function isSmall(signs: Signs): boolean {
  const { looksSmall = false, stated: { kind, intensity, reasoning }, policy } = signs;
  return looksSmall && !kind && !intensity && !reasoning &&
    policy.tiers.every((tier) => tier.toLowerCase() === "low") &&
    intensityOf({ ...signs, dependents: 0 }, [])[0] !== "high";
}

/** What is stated replaces what is found, except that it never lowers the risk. */
export function axesFrom(signs: Signs): { axes: Axes; why: Record<keyof Axes, string> } {
  const { stage, stated } = signs;
  const paths = pathsOf(signs);
  const words = wordsIn(signs.request);
  const risk = riskOf(signs, paths, words);
  const isRisky = risk[0] === "high" || risk[0] === "critical";
  if (!isRisky && isSmall(signs)) {
    const why = "a typo or a version bump";
    return {
      axes: { kind: "quick", intensity: "low", reasoning: "low", risk: risk[0] },
      why: { kind: why, intensity: why, reasoning: why, risk: risk[1] },
    };
  }
  const isProse = paths.length > 0 && paths.every(isDocument);
  const intensity: Found<"intensity"> = stated.intensity
    ? [stated.intensity, "as stated"]
    : intensityOf(signs, words);
  const reasoning: Found<"reasoning"> = stated.reasoning
    ? [stated.reasoning, "as stated"]
    : isRisky
    ? ["high", "by its risk"]
    : isProse
    ? ["low", "documents only"]
    : ["medium", "the usual for code"];
  const kind: Found<"kind"> = stage === "review"
    ? reviewKind(stated, isRisky)
    : stated.kind
    ? [stated.kind, "as stated"]
    : stage === "plan"
    ? planKind(words, isRisky || intensity[0] === "high")
    : isProse
    ? ["docs", "documents only"]
    : ["implementation", "by its stage"];
  return {
    axes: { kind: kind[0], intensity: intensity[0], reasoning: reasoning[0], risk: risk[0] },
    why: { kind: kind[1], intensity: intensity[1], reasoning: reasoning[1], risk: risk[1] },
  };
}
