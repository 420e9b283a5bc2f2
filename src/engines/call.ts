import type { Stage } from "../platform/config.ts";
import type { Env } from "../platform/context.ts";
import type { Refusal } from "../platform/errors.ts";
import { makeFolder, writeText } from "../platform/files.ts";
import { type Exit, runProgram } from "../platform/process.ts";
import { masker } from "../platform/secrets.ts";
import { duration, Tail } from "../platform/text.ts";
import type { CallEnd, CallStart, Failure, Purpose, TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import type { Launch } from "./adapter.ts";
import { workerEnv } from "./containment.ts";
import { type Engine, engineFor } from "./engine.ts";
import { Transcript } from "./transcript.ts";

const MINUTE_MS = 60_000;
const KEPT_REPLY = 2000;
const ROLES: Record<Stage, string> = {
  plan: "planner",
  initial: "builder",
  review: "reviewer",
  correction: "corrector",
};

/** What the user may choose for one call. */
export interface CallOptions {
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
  before?: CallStart["before"];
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
  request: CallRequest,
  folder: string,
): Promise<CallEnd> {
  const { session } = task;
  const { adapter, settings } = engine;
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
  };
  writeText(`${folder}/brief.md`, mask(request.brief), 0o600);
  if (schema) writeText(schema.file, schema.text);
  const env = {
    ...await workerEnv(task),
    ...{ OAH_STAGE: request.stage, OAH_ROLE: ROLES[request.stage], PWD: cwd },
    ...(schema ? { OAH_SCHEMA: schema.file } : {}),
    ...request.env,
  };
  const totalMs = request.timeoutSeconds ? request.timeoutSeconds * 1000 : settings.timeout_min * MINUTE_MS;
  const idleMs = (settings.idle_min ?? adapter.idleMinutes ?? 0) * MINUTE_MS;
  const reader = adapter.reader(launch);
  const finished = new AbortController();
  const stderr = new Tail(4000);
  let exit: Exit;
  {
    using events = new Transcript(
      `${folder}/events.jsonl`,
      mask,
      (line) => reader.line(line) && finished.abort(),
    );
    using errors = new Transcript(`${folder}/stderr.log`, mask, (line) => stderr.push(`${line}\n`));
    exit = await runProgram(session, {
      argv: [...engine.argv, ...adapter.args(launch)],
      ...{ cwd, env, totalMs, idleMs, input: request.brief, finished: finished.signal },
      onStart: (pid) => task.record({ type: "call-spawned", pid }),
      onStdout: (text) => events.push(text),
      onStderr: (text) => errors.push(text),
    });
  }
  const reply = reader.reply(exit, stderr.text);
  return { ...reply, failure: deadlineMissed(exit, totalMs, idleMs) ?? reply.failure, ms: exit.ms };
}

/** Makes one call. It stays open, as after a crash, until `finishCall` records it with what came of it. */
export async function callEngine(task: Task, request: CallRequest): Promise<Call> {
  const { stage, purpose } = request;
  const engine = engineFor(task, stage, request.engine);
  const { spend } = task.state;
  const number = spend.calls + 1;
  const folder = makeFolder(
    `${task.session.stateDir}/runs/${task.name}/${String(number).padStart(3, "0")}-${stage}`,
  );
  const label = `${request.label} (${engine.name})`;
  const call = {
    number,
    stage,
    purpose,
    engine: engine.name,
    override: request.override ?? null,
    before: request.before ?? null,
  };
  task.record({ type: "call-started", call });
  task.session.report({ kind: "doing", text: label, spend });
  return { engine: engine.name, label, folder, end: await launchEngine(task, engine, request, folder) };
}

/** Records the end of a call together with its consequences, so that a crash cannot part them. */
export function finishCall(task: Task, call: Call, consequences: TaskEvent[] = [], remark = ""): void {
  const mask = masker(task.session.env);
  const failure = call.end.failure &&
    { ...call.end.failure, message: mask(call.end.failure.message).slice(0, KEPT_REPLY) };
  const end = { ...call.end, failure, reply: mask(call.end.reply) };
  writeText(`${call.folder}/result.json`, JSON.stringify({ ...task.state.openCall, ...end }, null, 2), 0o600);
  task.record(
    { type: "call-finished", end: { ...end, reply: end.reply.slice(-KEPT_REPLY) } },
    ...consequences,
  );
  const result = failure ? `: failed, ${failure.message.slice(0, 200)}` : remark && `: ${remark}`;
  const text = `${call.label}${result} (${duration(end.ms)})`;
  task.session.report({ kind: "did", ok: !failure, text, spend: task.state.spend });
}

const SIGN_IN: Record<string, string> = { claude: "claude auth login", codex: "codex login" };

/** Trying again at once cannot help with these. */
export const needsTheUser = ({ kind }: Failure): boolean =>
  ["auth", "billing", "limit", "model"].includes(kind);

export function callRefusal(
  task: Task,
  { engine, label, folder }: Call,
  { kind, message }: Failure,
): Refusal {
  const resume = `oah resume ${task.name}`;
  const refusal = {
    message: `${label} could not run: ${message}`,
    details: [`The call is kept in ${folder}`],
  };
  if (kind === "auth") {
    return { ...refusal, code: "OAH_ENGINE_AUTH", next: `Sign in (${SIGN_IN[engine]}), then: ${resume}` };
  }
  if (kind === "billing") {
    return { ...refusal, code: "OAH_ENGINE_BILLING", next: `Add credit for ${engine}, then: ${resume}` };
  }
  if (kind === "limit" || kind === "overload") {
    return { ...refusal, code: "OAH_ENGINE_LIMIT", next: `Later: ${resume}` };
  }
  const code = kind === "timeout" || kind === "idle" ? "OAH_ENGINE_TIMEOUT" : "OAH_ENGINE_FAILED";
  return { ...refusal, code, next: resume };
}
