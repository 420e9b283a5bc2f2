import type { Code } from "../platform/codes.ts";
import type { Config, Stage } from "../platform/config.ts";
import type { Context } from "../platform/context.ts";
import type { CallContext } from "../task/call_context.ts";
import type { Failure } from "../task/events.ts";
import {
  freeAt,
  type Judgement,
  type ModelChoice,
  nameOf,
  type Route,
  type Setbacks,
  type Spares,
} from "../task/route.ts";
import type { Task } from "../task/task.ts";
import { alternatives, choicesInTurn, hasChoice, type Wish } from "./choose.ts";
import { withFetchSwitch } from "./consent.ts";
import { judgeCall, type StatedDifficulty } from "./judge.ts";
import { isBelow, type Ladder } from "./ladder.ts";
import { offerOf, type Routable } from "./offer.ts";

/** The first choice that is at no limit of its own, or else the one whose limit ends first. */
export function chooseAround(
  wish: Wish,
  ladder: Ladder,
  setbacks: Pick<Setbacks, "limited">,
  now: number,
): ModelChoice & { spares: Spares } {
  const all = choicesInTurn(wish, ladder).map((choice) => ({
    choice,
    name: nameOf(wish.engine, choice.model),
  }));
  const usableAt = ({ name }: { name: string }) => Math.max(now, freeAt(setbacks, name));
  const best = all.reduce((best, each) => usableAt(each) < usableAt(best) ? each : best);
  const { choice, name } = best;
  const [first] = all;
  return {
    ...choice,
    reason: best === first ? choice.reason : `${first!.name} is at its usage limit; ${choice.reason}`,
    spares: {
      models: all.filter((each) => each !== best).map((each) => each.name),
      replaceable: hasChoice({ ...wish, unavailable: [...wish.unavailable, name] }, ladder),
    },
  };
}

/** The model and effort for a judged call. `config` is the one that `engine` comes from. */
export async function routeOf(
  context: Context,
  config: Config,
  engine: Routable,
  call: { stage: Stage; judgement: Judgement; setbacks: Setbacks; preferred?: string },
  notice: (code: Code, text: string) => void,
): Promise<Route> {
  const { ladder, notices } = await offerOf(context, config, engine, "due");
  for (const { code, text } of notices) notice(code, text);
  const { stage, judgement, setbacks, preferred } = call;
  const { profile } = config.models;
  const wish = {
    ...judgement,
    engine: engine.name,
    settings: engine.settings,
    profile,
    preferred,
    unavailable: setbacks.unavailable,
    isReview: stage === "review",
  };
  return { ...judgement, ...chooseAround(wish, ladder, setbacks, Date.now()), profile };
}

export async function routeCall(
  task: Task,
  config: Config,
  engine: Routable,
  callContext: CallContext,
  asked: StatedDifficulty & { model?: string },
  owner?: string,
): Promise<Route> {
  const judgement = await judgeCall(task, callContext, asked);
  const call = { stage: callContext.stage, judgement, setbacks: task.state.routes, preferred: asked.model };
  const notice = (code: Code, text: string) => task.notice(code, text);
  return { ...await routeOf(task.session, await withFetchSwitch(task, config), engine, call, notice), owner };
}

/** When the first of an engine's models that are fit for a call is at no limit of its own, or 0. */
export async function modelFreeAt(
  task: Task,
  config: Config,
  engine: Routable,
  call: { stage: Stage; judgement: Judgement; preferred?: string },
): Promise<number> {
  const setbacks = task.state.routes;
  const notice = (code: Code, text: string) => task.notice(code, text);
  const { model } = await routeOf(task.session, await withFetchSwitch(task, config), engine, {
    ...call,
    setbacks,
  }, notice);
  return freeAt(setbacks, nameOf(engine.name, model));
}

/** The models that could make this call in place of the one that `routeCall` gives it. */
export async function modelsForCall(
  task: Task,
  config: Config,
  engine: Routable,
  callContext: CallContext,
  asked: StatedDifficulty,
): Promise<string[]> {
  const { tier, floor } = await judgeCall(task, callContext, asked);
  const { ladder } = await offerOf(task.session, await withFetchSwitch(task, config), engine, "due");
  return alternatives({
    tier,
    floor,
    engine: engine.name,
    settings: engine.settings,
    profile: config.models.profile,
    unavailable: task.state.routes.unavailable,
    isReview: callContext.stage === "review",
  }, ladder);
}

/** An engine may answer with another model than it was asked for. */
export async function fellBelowFloor(
  context: Context,
  config: Config,
  engine: Routable,
  { model: asked, floor }: Route,
  ran: string | null,
): Promise<Failure | null> {
  if (ran === null || ran === asked) return null;
  const { ladder } = await offerOf(context, config, engine, "kept");
  if (!isBelow(ladder.rate(ran), floor)) return null;
  return { kind: "floor", message: `${ran} answered, which is below this review's floor, ${floor}` };
}

export function describeChoice({ model, effort }: Pick<Route, "model" | "effort">): string {
  return `${model ?? "default model"}${effort ? `, effort ${effort}` : ""}`;
}

export function describeRoute(route: Route): string {
  const { tier, raisedBy, reason, rerank } = route;
  const cause = raisedBy.includes("retry") ? " after a failure" : raisedBy.length > 0 ? " by its floor" : "";
  return `${tier}${cause}: ${describeChoice(route)}, ${reason}; rerank=${rerank}`;
}

/** For `--json`. */
export function routeData(
  { tierFrom, raisedBy, modelFrom, spares: _, owner: __, ...rest }: Judgement & Partial<Route>,
) {
  const none = { profile: null, model: null, effort: null, reason: null };
  return { ...none, ...rest, tier_from: tierFrom, raised_by: raisedBy, model_from: modelFrom ?? null };
}
