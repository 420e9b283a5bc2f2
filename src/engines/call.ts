import { basename } from "pathe";
import notesTemplate from "../../templates/briefs/notes.md" with { type: "text" };
import { ByteTail } from "../platform/byte_tail.ts";
import type { Stage } from "../platform/config.ts";
import type { Env } from "../platform/context.ts";
import { insist } from "../platform/errors.ts";
import { exists, makeFolder, writeText } from "../platform/files.ts";
import { type Exit, runProgram } from "../platform/process.ts";
import { maskedEnd, masker } from "../platform/secrets.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import { duration, fill, oneLine } from "../platform/text.ts";
import type { Asked } from "../routing/judge.ts";
import { describeRoute, fellBelowFloor, routeCall } from "../routing/route.ts";
import { skillsFolder } from "../skills/picks.ts";
import { budgetProblem, remaining } from "../task/budget.ts";
import type { Approach, CallEnd, CallStart, Failure, Purpose, TaskEvent } from "../task/events.ts";
import { occasionOf } from "../task/occasion.ts";
import type { Route } from "../task/route.ts";
import type { TaskState } from "../task/state.ts";
import { endStrays, MARK, markOf } from "../task/strays.ts";
import type { Task } from "../task/task.ts";
import type { Launch } from "./adapter.ts";
import { workerEnv } from "./containment.ts";
import { BUILT_IN_ENGINES, configFor, type Engine, engineFor } from "./engine.ts";
import { equip } from "./kit.ts";
import { recall } from "./memory.ts";
import { Transcript } from "./transcript.ts";

const MINUTE_MS = 60_000;
const KEPT_REPLY = 2000;
const ROLES: Record<Stage, string> = {
  plan: "planner",
  initial: "builder",
  review: "reviewer",
  correction: "corrector",
};

const APPROACH_ROLES: Record<Approach, string> = { "rethink": "rethinker", "third-way": "architect" };

/** What the user may choose for one call. */
export interface CallOptions extends Asked {
  engine?: string;
  /** Recorded when `engine` is not the stage's own. */
  override?: string;
  timeoutSeconds?: number;
}

export interface CallRequest extends CallOptions {
  stage: Stage;
  purpose: Purpose;
  /** For the progress line. */
  label: string;
  brief: string;
  access: Launch["access"];
  /** The git tree or commit that the call sees. */
  tree: string;
  before?: CallStart["before"];
  approach?: Approach | null;
  /** In place of the one that routing would choose. */
  model?: string;
  question?: string;
  token?: string;
  cwd?: string;
  schema?: object;
  readable?: string;
  env?: Env;
}

export interface Call {
  engine: string;
  label: string;
  folder: string;
  /** With the whole reply. */
  end: CallEnd;
}

function deadlineMissed({ ended }: Exit, totalMs: number, idleMs: number): Failure | null {
  if (ended === "timeout") return { kind: "timeout", message: `it was ended after ${duration(totalMs)}` };
  return ended === "idle"
    ? { kind: "idle", message: `it was ended after ${duration(idleMs)} of silence` }
    : null;
}

async function launchEngine(
  task: Task,
  engine: Engine,
  route: Route,
  request: CallRequest,
  folder: string,
): Promise<CallEnd> {
  const { session } = task;
  const { adapter } = engine;
  const { approach } = request;
  const settings = { ...engine.settings, model: route.model ?? "", effort: route.effort ?? "" };
  const left = remaining(task.state, task.settings);
  const { brief } = request;
  const mask = masker(session.env);
  const schema = request.schema
    ? { text: JSON.stringify(request.schema), file: `${folder}/schema.json` }
    : null;
  const cwd = request.cwd ?? task.state.worktree;
  const launch: Launch = {
    settings,
    cwd,
    access: request.access,
    schema,
    readable: request.readable ?? null,
    skills: exists(skillsFolder(folder)) ? skillsFolder(folder) : undefined,
    maxUsd: task.usdForCall,
  };
  writeText(`${folder}/brief.md`, mask(brief), 0o600);
  if (schema) writeText(schema.file, schema.text);
  const equipment = await equip(task, adapter, launch);
  const env = {
    ...withoutServiceKeys(await workerEnv(task), task.settings),
    ...equipment.env,
    ...{
      OAH_RUN_ID: `${task.name}/${basename(folder)}`,
      [MARK]: await markOf(task, task.state.openCall!),
      OAH_STAGE: request.stage,
      OAH_ROLE: approach ? APPROACH_ROLES[approach] : ROLES[request.stage],
      OAH_TIER: route.tier,
      OAH_MODEL: settings.model,
      OAH_EFFORT: settings.effort,
      PWD: cwd,
    },
    ...(schema ? { OAH_SCHEMA: schema.file } : {}),
    ...request.env,
  };
  const allowedMinutes = settings.tiers[route.tier].timeout_min ?? settings.timeout_min;
  const allowedMs = request.timeoutSeconds ? request.timeoutSeconds * 1000 : allowedMinutes * MINUTE_MS;
  const totalMs = Math.min(allowedMs, Math.ceil(left.ms) + 1);
  const idleMs = (settings.idle_min ?? adapter.idleMinutes ?? 0) * MINUTE_MS;
  const reader = adapter.reader(launch);
  const finished = new AbortController();
  const stderr = new ByteTail(4000);
  let exit: Exit;
  {
    using events = new Transcript(
      `${folder}/events.jsonl`,
      mask,
      (line) => reader.line(line) && finished.abort(),
    );
    using errors = new Transcript(`${folder}/stderr.log`, mask, (line) => stderr.push(`${line}\n`));
    exit = await runProgram(session, {
      argv: [...engine.argv, ...adapter.args(launch), ...equipment.args],
      ...{ cwd, env, totalMs, idleMs, input: brief, isBusy: reader.isBusy, finished: finished.signal },

      onStdout: (text) => events.push(text),
      onStderr: (text) => errors.push(text),
    });
  }
  const reply = reader.reply(exit, mask(stderr.text));
  const outOfTime: Failure | null = exit.ended === "timeout" && totalMs < allowedMs
    ? { kind: "budget", message: "the task's time ran out" }
    : null;
  return {
    ...reply,
    failure: outOfTime ?? deadlineMissed(exit, totalMs, idleMs) ?? reply.failure,
    ms: exit.ms,
  };
}

/** The open call, with the end that is recorded for it or else the given one. */
export function openCallAs(task: Task, end: CallEnd): Call {
  const call = task.state.openCall!;
  return {
    engine: call.engine,
    label: call.label,
    folder: task.callFolder(call),
    end: { ...call.returned ?? end },
  };
}

/** A call on this very question whose answer arrived just before a crash. */
export function unreadCall(task: Task, question: string | undefined): TaskState["openCall"] {
  const { openCall } = task.state;
  return openCall?.returned && openCall.question === question ? openCall : null;
}

/** Makes one call. It stays open, as after a crash, until `finishCall` records it with what came of it. */
export async function callEngine(task: Task, request: CallRequest): Promise<Call> {
  const unread = unreadCall(task, request.question)?.returned;
  if (unread) return openCallAs(task, unread);
  const outdated = task.state.openCall?.returned;
  if (outdated) finishCall(task, openCallAs(task, outdated), [], "no longer needed");
  insist(budgetProblem(task.state, task.settings));
  const { stage, purpose } = request;
  const engine = engineFor(task, stage, request.engine);
  const occasion = await occasionOf(task, stage, purpose, request.tree);
  const routed = request.model
    ? { ...engine, settings: { ...engine.settings, model: request.model } }
    : engine;
  const route = await routeCall(task, configFor(task, stage), routed, occasion, request);
  const notes = task.state.notes.map((note) => `- ${note}`).join("\n");
  const ending = notes && fill(notesTemplate, { notes });
  const remembered = await recall(task, occasion, request.brief + ending);
  // Another lane may have taken the last call meanwhile. Nothing is awaited from here until this one is on record.
  insist(budgetProblem(task.state, task.settings));
  const { spend, content } = task.state;
  const call: CallStart = {
    ...{
      number: task.nextCall,
      stage,
      purpose,
      content,
      route,
      engine: engine.name,
      label: `${request.label} (${engine.name})`,
    },
    ...{
      override: request.override ?? null,
      before: request.before ?? null,
      approach: request.approach ?? null,
    },
    ...{ question: request.question ?? null, token: request.token ?? null },
  };
  const folder = makeFolder(task.callFolder(call));
  task.record({ type: "call-started", call });
  if (call.override !== null) {
    task.notice(
      "OAH_STAGE_OVERRIDDEN",
      `The ${stage} stage was given to ${engine.name} in place of ${configFor(task, stage).stages[stage]}.`,
    );
  }
  if (BUILT_IN_ENGINES.includes(engine.name) || route.model !== null || task.settings.rerank.enabled) {
    task.session.report({ kind: "did", ok: true, text: `${request.label} is ${describeRoute(route)}` });
  }
  task.session.report({ kind: "doing", text: call.label, spend });
  const end = await launchEngine(
    task,
    engine,
    route,
    { ...request, brief: request.brief + remembered + ending },
    folder,
  );
  // At once, so that the call is not paid for again. Of a worker's reply, only the end is of use.
  task.record({
    type: "call-returned",
    end: request.schema ? end : { ...end, reply: lastOf(task, end.reply) },
  });
  // A server that it left could answer a check with old code, and a watcher could go on editing.
  await endStrays(task, task.state.openCall!.startedAt, call);
  return request.schema ? openCallAs(task, end) : { ...openCallAs(task, end), end };
}

/** Fails an open review that a weaker model answered than its floor allows. */
export async function holdToFloor(task: Task, call: Call): Promise<void> {
  const { route } = task.state.openCall!;
  if (!route || call.end.failure) return;
  const engine = engineFor(task, "review", call.engine);
  call.end.failure = await fellBelowFloor(
    task.session,
    configFor(task, "review"),
    engine,
    route,
    call.end.model,
  );
}

const lastOf = (task: Task, reply: string): string => maskedEnd(reply, task.session.env, KEPT_REPLY);

/** Records the end of a call together with its consequences, so that a crash cannot part them. */
export function finishCall(task: Task, call: Call, consequences: TaskEvent[] = [], remark = ""): void {
  const { failure, reply } = call.end;
  const end = {
    ...call.end,
    failure: failure && { ...failure, message: lastOf(task, failure.message) },
    reply: lastOf(task, reply),
  };
  const { returned: _, ...start } = task.state.openCall!;
  writeText(`${call.folder}/result.json`, JSON.stringify({ ...start, ...end }, null, 2), 0o600);
  task.record({ type: "call-finished", end }, ...consequences);
  const result = end.failure
    ? `: failed, ${oneLine(end.failure.message).slice(0, 200)}`
    : remark && `: ${remark}`;
  const text = `${call.label}${result} (${duration(end.ms)})`;
  task.session.report({ kind: "did", ok: !failure, text, spend: task.state.spend });
}
