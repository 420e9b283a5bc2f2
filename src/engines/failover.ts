// Which engine takes a call while the one that it belongs to is at a usage limit.
import { BUILT_IN_ENGINES, type Config, type Stage } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import { among } from "../platform/text.ts";
import { judgeCall } from "../routing/judge.ts";
import { modelFreeAt } from "../routing/route.ts";
import { authorsOf } from "../task/authors.ts";
import { occasionOf } from "../task/call_context.ts";
import { Lane } from "../task/lane.ts";
import { engineFreeAt, type Judgement, wholeOf } from "../task/route.ts";
import type { Task } from "../task/task.ts";
import { billingOf } from "./billing.ts";
import type { CallRequest } from "./call.ts";
import { configFor, type Engine, engineFor, enginesOf } from "./engine.ts";

/** A call, and the engine that it belongs to. */
interface Errand {
  stage: Stage;
  owner: string;
  judgement: Judgement;
  /** The model that the owner is asked for, as for a seat on a panel. */
  preferred?: string;
}

/** An engine that may take a call, from the time `freeAt`. */
interface Taker {
  engine: Engine;
  freeAt: number;
}

/** Why giving `other` the call would cost a review its independence, or null. */
export function independenceProblem(
  { stages, review }: Pick<Config, "stages" | "review">,
  { stage, owner }: Pick<Errand, "stage" | "owner">,
  other: string,
  authors: string[],
): string | null {
  const isAuthor = among(authors.map((author) => author.toLowerCase()));
  if (stage === "plan") return null;
  if (stage === "review") return isAuthor(other) && !isAuthor(owner) ? "it wrote some of the change" : null;
  return [stages.review, ...review.panel].includes(other) && !isAuthor(other)
    ? "it is to review the change"
    : null;
}

/** When `other` could take the call, or why it may not. */
async function offerFrom(task: Task, errand: Errand, other: string): Promise<Taker | string> {
  const { stage, owner, judgement } = errand;
  if (task.state.routes.unavailable.includes(wholeOf(other))) return "its account was turned away";
  const whole = task instanceof Lane ? task.parent : task;
  // In the middle of a rebase, HEAD has the target's commits, whose authors are not this task's.
  const authors = await authorsOf(whole, whole.state.syncing?.head ?? "HEAD");
  const loss = independenceProblem(configFor(task, "review"), errand, other, authors);
  if (loss) return loss;
  const { value: engine } = await checked(() => engineFor(task, stage, other));
  if (!engine) return "it cannot be started";
  const context = { ...task.session, cwd: task.state.worktree };
  const billing = await billingOf(context, engine);
  if (billing === null) return "it is not known to be on a plan";
  if (billing === "use" && await billingOf(context, engineFor(task, stage, owner)) !== "use") {
    return "it is billed by use";
  }
  // Only a review is refused below its floor, so every call is asked for as one.
  const { value: freeAt } = await checked(() =>
    modelFreeAt(task, configFor(task, stage), engine, { stage: "review", judgement })
  );
  if (typeof freeAt !== "number") return `it has no model for the floor ${judgement.floor}`;
  return { engine, freeAt: Math.max(freeAt, engineFreeAt(task.state.routes, other)) };
}

async function ownOffer(task: Task, errand: Errand): Promise<Taker> {
  const engine = engineFor(task, errand.stage, errand.owner);
  const freeAt = await modelFreeAt(task, configFor(task, errand.stage), engine, errand);
  return { engine, freeAt: Math.max(freeAt, engineFreeAt(task.state.routes, engine.name)) };
}

/**
 * The owner and the engines that may replace it, and a sentence for each that may not. Only those that the config
 * names are asked, and no command engine, since oah knows neither who pays for one nor how strong it is.
 */
export async function takersOf(task: Task, errand: Errand): Promise<{ takers: Taker[]; barred: string[] }> {
  const config = configFor(task, errand.stage);
  const { panel } = config.review;
  const isSeat = errand.stage === "review" && task instanceof Lane && panel.length > 0;
  const named = isSeat ? panel : [...enginesOf(config), ...panel, ...Object.keys(config.engines)];
  const [takers, barred] = [[await ownOffer(task, errand)], [] as string[]];
  for (const other of BUILT_IN_ENGINES.filter((name) => name !== errand.owner && named.includes(name))) {
    const offer = await offerFrom(task, errand, other);
    if (typeof offer === "string") barred.push(`${other} cannot take over, since ${offer}`);
    else takers.push(offer);
  }
  return { takers, barred };
}

/** The engine for a call. `owner` is left out where the call may not move, and `model` once it has. */
export async function castCall(
  task: Task,
  request: Omit<CallRequest, "brief" | "access">,
): Promise<{ engine: Engine; owner?: string; model?: string }> {
  const { stage, purpose, tree, model } = request;
  const engine = engineFor(task, stage, request.engine);
  // In a lane it is oah that names the engine. Anywhere else it is the user.
  if (request.engine !== undefined && !(task instanceof Lane)) return { engine, model };
  const own = { engine, model, owner: engine.name };
  const { routes, outage } = task.state;
  if (routes.limited.every(({ until }) => until <= Date.now())) return own;
  const judgement = await judgeCall(task, await occasionOf(task, stage, purpose, tree), request);
  const errand = { stage, owner: engine.name, judgement, preferred: model };
  if ((await ownOffer(task, errand)).freeAt <= Date.now()) return own;
  const { takers } = await takersOf(task, errand);
  // Where none is known to be free, the run has waited for the one that failed last.
  const taker = takers.find(({ freeAt }) => freeAt <= Date.now()) ??
    takers.find((each) => each.engine.name === outage?.engine);
  if (!taker || taker.engine.name === engine.name) return own;
  task.notice(
    "OAH_ENGINE_REPLACED",
    `${engine.name} was at its usage limit, so ${taker.engine.name} took over the ${stage} stage.`,
  );
  return { engine: taker.engine, owner: engine.name };
}
