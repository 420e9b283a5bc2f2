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

export interface ModelChoice {
  /** Null leaves it to the engine. */
  model: string | null;
  effort: string | null;
  modelFrom: "pin" | "pool" | "scores" | "default";
  reason: string;
}

/** What could take a call over from its model. */
export interface Spares {
  /** The other models that are fit for it, should this one be at its own usage limit. */
  models: string[];
  /** Whether another would be chosen, should the account have no access to this one. */
  replaceable: boolean;
}

/** The model and effort that a call is given, and how they were chosen. */
export type Route = Judgement & ModelChoice & {
  profile: string;
  spares?: Spares;
  /** The engine that the call belongs to, where another may take it over. */
  owner?: string;
};

/** The models, and the whole engines, that have failed in a task. */
export interface Setbacks {
  /** Those that an engine could not reach. */
  unavailable: string[];
  /** The ids and families that have a usage limit of their own, with its end. */
  limited: { name: string; until: number }[];
}

/** What a task's history means for the choice of its next call. */
export interface PastRoutes extends Setbacks {
  /** From `--floor`. */
  floor?: Tier;
  built: Tier | null;
}

/** For a limit whose end the engine did not state. */
const USUAL_LIMIT_MS = 30 * 60_000;
/** A limit is believed for this long even if its stated end has passed, or the same call would follow at once. */
const LEAST_LIMIT_MS = 5000;

export const noSetbacks = (): Setbacks => ({ unavailable: [], limited: [] });
export const noRoutes = (): PastRoutes => ({ built: null, ...noSetbacks() });

/** What stands for a model among the setbacks. An engine's default has no id that oah knows. */
export const nameOf = (engine: string, model: string | null): string => model ?? `${engine}'s default`;

/** What stands for a whole engine among the setbacks. */
export const wholeOf = (engine: string): string => `all of ${engine}`;

/** Whether an engine that took a call over has no account to do it with. The call then goes back to its owner. */
export const cannotTakeOver = (
  { route, engine }: { route?: Route; engine: string },
  failure: { kind: string } | null,
): boolean =>
  (route?.owner ?? engine) !== engine && ["auth", "denied", "billing"].includes(failure?.kind ?? "");

export function noteRoute(
  past: PastRoutes,
  call: { route?: Route; purpose: { kind: string }; engine: string; startedAt: number },
  failure: { kind: string; limited?: string; resetAt?: number } | null,
): void {
  const { route, purpose, engine, startedAt } = call;
  if (!route) return;
  if (!failure && purpose.kind === "build") past.built = route.tier;
  const model = nameOf(engine, route.model);
  if (failure?.kind === "model") past.unavailable.push(model);
  if (cannotTakeOver(call, failure)) past.unavailable.push(wholeOf(engine));
  if (!failure) past.limited = past.limited.filter(({ name }) => name !== wholeOf(engine));
  if (failure?.limited || failure?.kind === "limit") {
    const until = Math.max(failure.resetAt ?? startedAt + USUAL_LIMIT_MS, startedAt + LEAST_LIMIT_MS);
    const names = failure.limited ? [model, failure.limited.toLowerCase()] : [wholeOf(engine)];
    past.limited = [
      ...past.limited.filter(({ name }) => !names.includes(name)),
      ...names.map((name) => ({ name, until })),
    ];
  }
}

/** When the limits on a model end, or 0. A limit on `sonnet` binds every model with that word in its id. */
export function freeAt({ limited }: Pick<Setbacks, "limited">, model: string): number {
  const names = [model, ...model.toLowerCase().split(/[^a-z]+/)];
  return Math.max(0, ...limited.filter(({ name }) => names.includes(name)).map(({ until }) => until));
}

/** When the limit on a whole engine ends, or 0. */
export const engineFreeAt = ({ limited }: Pick<Setbacks, "limited">, engine: string): number =>
  limited.findLast(({ name }) => name === wholeOf(engine))?.until ?? 0;
