import type { Tier } from "../platform/config.ts";
import type { Axes } from "./axes.ts";

/** How hard one call is. */
export interface Judgement {
  axes: Axes;
  tier: Tier;
  floor: Tier;
  tierFrom: "flag" | "packet" | "jev" | "rules";
  raisedBy: ("floor" | "retry")[];
  /** `used`, or `unused(…)` with the reason. */
  rerank: string;
  /** Jev's, also where it was too low to count. */
  confidence: number | null;
  /** May name paths. */
  why: string[];
}

export interface Choice {
  /** Null leaves it to the engine. */
  model: string | null;
  effort: string | null;
  modelFrom: "pin" | "pool" | "scores" | "default";
  reason: string;
}

/** The model and effort that a call is given, and how they were chosen. */
export type Route = Judgement & Choice & { profile: string };

/** What a task's history means for the choice of its next call. */
export interface PastRoutes {
  /** From `--floor`. */
  floor?: Tier;
  built: Tier | null;
  /** The models that an engine could not reach, once for each time. */
  unavailable: string[];
}

export const noRoutes = (): PastRoutes => ({ built: null, unavailable: [] });

export function noteRoute(
  past: PastRoutes,
  { route, purpose }: { route?: Route; purpose: { kind: string } },
  failure: { kind: string } | null,
): void {
  if (route && !failure && purpose.kind === "build") past.built = route.tier;
  if (route?.model && failure?.kind === "model") past.unavailable.push(route.model);
}

/** After a call whose model could not be reached: whether the next would be given another. */
export function hasOtherModel({ unavailable }: PastRoutes, route: Route | undefined): boolean {
  const isOurs = route?.modelFrom === "scores" || route?.modelFrom === "pool";
  return isOurs && unavailable.filter((model) => model === route.model).length === 1;
}
