import { configFor, findEngine } from "../engines/engine.ts";
import { observeWork } from "../loop/facts.ts";
import type { Code } from "../platform/codes.ts";
import { type Config, readConfig, type Stage } from "../platform/config.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import { withFetchSwitch } from "../routing/consent.ts";
import { judgeCall, judgeWork, type StatedDifficulty } from "../routing/judge.ts";
import { routeOf } from "../routing/route.ts";
import { highest } from "../routing/tiers.ts";
import { occasionOf } from "../task/call_context.ts";
import { statedOnly } from "../task/difficulty.ts";
import { readPacket } from "../task/intent.ts";
import { type Judgement, noSetbacks, type Route, type Setbacks } from "../task/route.ts";
import { parseScope } from "../task/scope.ts";
import { checkTaskName, findTask, type Task } from "../task/task.ts";

export interface WorkToRate extends StatedDifficulty {
  task?: string;
  stage?: Stage;
  engine?: string;
  request?: string;
  scope?: string[];
}

interface Recommendation {
  task: string | null;
  stage: Stage;
  engine: string;
  judgement: Judgement;
  /** Null where no model can be given, and `problem` says why. */
  route: Route | null;
  problem: Refusal | null;
}

interface Judged {
  task: string | null;
  config: Config;
  judgement: Judgement;
  setbacks: Setbacks;
}

export const isDesignJudged = ({ store }: Session, task: string): boolean =>
  store.latest("design-judged", task) !== null;

function stageOf({ stage, kind, request, scope }: WorkToRate): Stage {
  if (stage) return stage;
  if (kind === "design" || kind === "packet" || (request !== undefined && !kind && !scope)) return "plan";
  return kind?.endsWith("review") ? "review" : "initial";
}

async function judgeTask(task: Task, stage: Stage, question: WorkToRate): Promise<Judged> {
  const { session, state } = task;
  const config = await withFetchSwitch(task, configFor(task, stage));
  const judged = { task: task.name, config, setbacks: state.routes };
  if (state.accepted) {
    const callContext = await occasionOf(
      task,
      stage,
      { kind: "free" },
      (await observeWork(task)).snapshot.tree,
    );
    return { ...judged, judgement: await judgeCall(task, callContext, question) };
  }
  const draft = (await readPacket(task)).value;
  const stated = {
    ...draft?.stated,
    ...statedOnly(question),
    floor: highest(draft?.stated.floor, state.routes.floor),
  };
  const work = {
    stage,
    request: draft ? "" : state.request ?? "",
    scope: draft?.scope ?? state.scope,
    stated,
  };
  return { ...judged, judgement: await judgeWork(session, config, work, question.tier) };
}

/** Judging a design puts that on record under the task's name, which need not be in use yet. */
async function judgeDescribed(session: Session, stage: Stage, question: WorkToRate): Promise<Judged> {
  const { task = null, request = "", scope = [], tier } = question;
  const config = readConfig(session.git);
  const work = { stage, request, scope: parseScope(scope), stated: statedOnly(question) };
  const judgement = await judgeWork(session, config, work, tier);
  if (task !== null && stage === "plan" && session.env.OAH_WORKER !== "1") {
    session.store.append({ type: "design-judged" }, { key: checkTaskName(task) });
  }
  return { task, config, judgement, setbacks: noSetbacks() };
}

/** What a call would be given and why: of a task, or of work that the question itself describes. */
export async function recommend(session: Session, question: WorkToRate): Promise<Recommendation> {
  const stage = stageOf(question);
  const hasAxes = Object.keys(statedOnly(question)).length > 0 || question.tier !== undefined;
  const isDescribed = question.request !== undefined || question.scope !== undefined ||
    (hasAxes && (question.task === undefined || stage === "plan"));
  const { task, config, judgement, setbacks } = isDescribed
    ? await judgeDescribed(session, stage, question)
    : await judgeTask(findTask(session, question.task), stage, question);
  const engine = question.engine ?? config.stages[stage];
  const notice = (code: Code, text: string) => session.report({ kind: "notice", code, text });
  const { value: route, problem } = await checked(() =>
    routeOf(session, config, findEngine(config, engine, { ...session, cwd: session.root }), {
      stage,
      judgement,
      setbacks,
    }, notice)
  );
  return { task, stage, engine, judgement, route, problem };
}
