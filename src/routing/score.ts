import type { Stage, Tier } from "../platform/config.ts";
import { count } from "../platform/text.ts";
import { AXES, type Axes } from "../task/axes.ts";
import type { Stated } from "../task/difficulty.ts";
import type { Judgement } from "../task/route.ts";
import { highest } from "./tiers.ts";

const KINDS: Record<Axes["kind"], [points: number, least: Tier]> = {
  "quick": [1, "low"],
  "docs": [1, "low"],
  "research": [1, "medium"],
  "review": [2, "medium"],
  "implementation": [2, "medium"],
  "refactor": [2, "medium"],
  "packet": [2, "medium"],
  "broad-audit": [2, "high"],
  "adversarial-review": [3, "medium"],
  "migration": [3, "high"],
  "security": [3, "high"],
  "high-risk-review": [3, "high"],
  "design": [3, "high"],
};
const RISKS: Record<Axes["risk"], [points: number, least: Tier]> = {
  low: [0, "low"],
  normal: [0, "low"],
  high: [2, "high"],
  critical: [4, "max"],
};

export const kindFloor = (kind: Axes["kind"]): Tier => KINDS[kind][1];

function pointsOf({ kind, intensity, reasoning, risk }: Axes): Record<keyof Axes, number> {
  return {
    kind: KINDS[kind][0],
    intensity: AXES.intensity.indexOf(intensity),
    reasoning: AXES.reasoning.indexOf(reasoning),
    risk: RISKS[risk][0],
  };
}

/** The highest tier that the sum of the points, or any one axis, asks for. */
export function scoreOf(axes: Axes): { sum: number; tier: Tier } {
  const sum = Object.values(pointsOf(axes)).reduce((a, b) => a + b);
  const bySum = sum >= 8 ? "max" : sum >= 6 ? "high" : sum >= 3 ? "medium" : "low";
  const byReasoning = ({ low: "low", medium: "low", high: "high", xhigh: "high", max: "max" } as const)[
    axes.reasoning
  ];
  return {
    sum,
    tier: highest(bySum, byReasoning, axes.intensity, kindFloor(axes.kind), RISKS[axes.risk][1]),
  };
}

/** What Jev made of a task. Without a tier it gave no answer, and `rerank` says why. */
export interface Opinion {
  rerank: string;
  answer?: { tier: Tier; confidence: number; counts: boolean };
}

interface Grounds {
  stage: Stage;
  axes: Axes;
  why: Record<keyof Axes, string>;
  stated: Stated;
  /** From `--tier`. */
  asked?: Tier;
  opinion: Opinion;
  /** The least that a correction gets, since a call at the tier below it has failed. */
  retry?: Tier;
}

export function judge({ stage, axes, why: grounds, stated, asked, opinion, retry }: Grounds): Judgement {
  const { sum, tier: scored } = scoreOf(axes);
  const points = pointsOf(axes);
  const why = (Object.keys(AXES) as (keyof Axes)[]).map((axis) =>
    `${axis} ${axes[axis]} (${points[axis]}): ${grounds[axis]}`
  );
  why.push(`${count(sum, "point")}; the rules give ${scored}`);

  const { answer } = opinion;
  if (answer) {
    const weight = `confidence ${answer.confidence.toFixed(2)}${
      answer.counts ? "" : ", too little to count"
    }`;
    why.push(`Jev gives ${answer.tier} (${weight})`);
  }
  const written = stated[stage];
  const [wanted, tierFrom]: [Tier, Judgement["tierFrom"]] = asked
    ? [asked, "flag"]
    : written
    ? [written, "packet"]
    : answer?.counts
    ? [highest(answer.tier, kindFloor(axes.kind)), "jev"]
    : [scored, "rules"];
  if (asked || written) why.push(`${asked ? "--tier" : "the packet"} gives ${wanted}`);

  const floor = highest(
    stated.floor,
    RISKS[axes.risk][1],
    stage === "review" ? kindFloor(axes.kind) : undefined,
  );
  const floored = highest(wanted, floor);
  const tier = asked ? floored : highest(floored, retry);
  const raisedBy: Judgement["raisedBy"] = [];
  if (floored !== wanted) {
    raisedBy.push("floor");
    why.push(`raised to the floor, ${floor}`);
  }
  if (tier !== floored) {
    raisedBy.push("retry");
    why.push(`raised to ${tier}, since the work failed its gates or its review`);
  }
  return {
    axes,
    tier,
    floor,
    tierFrom,
    raisedBy,
    rerank: opinion.rerank,
    confidence: answer?.confidence ?? null,
    why,
  };
}
