// Starts an engine for one call, inside its barrier, and follows it to its end.
import { basename } from "pathe";
import { ByteTail } from "../platform/byte_tail.ts";
import type { Stage } from "../platform/config.ts";
import type { Env } from "../platform/context.ts";
import { exists, makeFolder, writeText } from "../platform/files.ts";
import { type Exit, runProgram } from "../platform/process.ts";
import { masker } from "../platform/secrets.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import { capped, duration, unique } from "../platform/text.ts";
import { skillsFolder } from "../skills/picks.ts";
import { APPROACH_ROLES } from "../skills/roles.ts";
import { remaining } from "../task/budget.ts";
import type { Approach, CallEnd, Failure } from "../task/events.ts";
import { MARK, markOf } from "../task/process_marks.ts";
import type { Route } from "../task/route.ts";
import type { Task } from "../task/task.ts";
import type { Launch } from "./adapter.ts";
import { askEngine } from "./ask.ts";
import { type Barrier, noticeOnce } from "./barrier.ts";
import { writeRules } from "./barrier/rules.ts";
import { workerEnv } from "./containment.ts";
import type { Engine } from "./engine.ts";
import { foldersOf, withoutOthersKeys } from "./keys.ts";
import { kitFor, reviewersKit } from "./kit.ts";
import { Letters, outboxIn, usageFileIn } from "./letters.ts";
import { type Resumption, wasLost, withFirstTry } from "./resuming.ts";
import { Transcript } from "./transcript.ts";

const MINUTE_MS = 60_000;
const ROLES: Record<Stage, string> = {
  plan: "planner",
  initial: "builder",
  review: "reviewer",
  correction: "corrector",
};

export interface LaunchRequest {
  stage: Stage;
  brief: string;
  access: Launch["access"];
  approach?: Approach | null;
  timeoutSeconds?: number;
  cwd?: string;
  schema?: object;
  readable?: string;
  env?: Env;
}

/** The open call of a task. */
interface Start {
  engine: Engine;
  barrier: Barrier;
  route: Route;
  request: LaunchRequest;
  folder: string;
  resumption?: Resumption | null;
  /** A try in a conversation that was lost. What it took is no longer there to spend. */
  firstTry?: CallEnd;
}

async function prepare(task: Task, { engine, barrier, route, request, folder, resumption, firstTry }: Start) {
  const { session, settings: config } = task;
  const { adapter } = engine;
  const { stage, access, approach, cwd = task.state.worktree } = request;
  const settings = { ...engine.settings, model: route.model ?? "", effort: route.effort ?? "" };
  const schema = request.schema
    ? { text: JSON.stringify(request.schema), file: `${folder}/schema.json` }
    : null;
  if (schema) writeText(schema.file, schema.text);
  const outbox = makeFolder(outboxIn(folder));
  // An engine with a sandbox of its own runs outside it, and only its commands run inside.
  const own = barrier.isOwn ? [] : foldersOf(session, config, engine.name);
  const rules = barrier.name && (access !== "read" || !barrier.isOwn)
    ? writeRules(task, { cwd, edits: access === "write", folders: [...own, outbox] })
    : [];
  const prefix = rules ? barrier.wrap(rules) : [];
  const launch: Launch = {
    settings,
    cwd,
    access,
    schema,
    host: session,
    ask: askEngine({ ...session, cwd }, engine),
    readable: request.readable ?? null,
    skills: exists(skillsFolder(folder)) ? skillsFolder(folder) : undefined,
    maxUsd: task.usdForCall - (firstTry?.usd ?? 0),
    thread: resumption?.thread,
    pricedAs: task.state.openCall!.pricedAs,
    usageFile: usageFileIn(folder),
    commandMs: Math.ceil(config.gates.check_timeout * 1000),
    writes: barrier.isOwn ? rules : null,
    isWrapped: prefix.length > 0,
    unknownSettings: barrier.unknownSettings,
    kit: access === "read" || !adapter.takesKit
      ? null
      : access === "write"
      ? kitFor(task)
      : reviewersKit(task),
  };
  const env = {
    ...withoutOthersKeys(withoutServiceKeys(await workerEnv(task, cwd), config), config, engine.name),
    ...launch.kit && { OAH_HOOK_ROOT: cwd, OAH_HASHLINE: config.edit.hashline },
    ...schema && { OAH_SCHEMA: schema.file },
    OAH_RUN_ID: `${task.name}/${basename(folder)}`,
    [MARK]: await markOf(task, task.state.openCall!),
    OAH_OUTBOX: outbox,
    OAH_COST_FILE: launch.usageFile,
    OAH_STAGE: stage,
    OAH_ROLE: approach ? APPROACH_ROLES[approach] : ROLES[stage],
    OAH_TIER: route.tier,
    OAH_MODEL: settings.model,
    OAH_EFFORT: settings.effort,
    PWD: cwd,
    ...request.env,
  };
  return { launch, env, argv: [...prefix, ...engine.argv, ...await adapter.args(launch)] };
}

function deadlineMissed({ ended }: Exit, totalMs: number, idleMs: number): Failure | null {
  if (ended === "timeout") return { kind: "timeout", message: `it was ended after ${duration(totalMs)}` };
  return ended === "idle"
    ? { kind: "idle", message: `it was ended after ${duration(idleMs)} of silence` }
    : null;
}

/** An engine skips its hooks without a word, where its settings turn them off. */
function reportHooks(task: Task, engine: string, hasFired: boolean): void {
  noticeOnce(
    task,
    `no-hooks-${engine}`,
    hasFired ? null : [
      "OAH_WORKER_HOOKS_OFF",
      `oah's hooks did not run in ${engine}, so a write outside the scope is found only after the call. See whether ` +
      `its settings have ${engine === "codex" ? "features.hooks = false" : "disableAllHooks"}.`,
    ],
  );
}

async function runEngine(task: Task, start: Start): Promise<{ end: CallEnd; hasWorked: boolean }> {
  const { engine: { adapter, name }, route, request, folder, resumption, firstTry } = start;
  const mask = masker(task.session.env);
  const brief = mask(resumption?.brief ?? request.brief);
  writeText(`${folder}/brief.md`, brief, 0o600);
  const { launch, env, argv } = await prepare(task, start);
  const { settings, cwd } = launch;
  const allowedMinutes = settings.tiers[route.tier].timeout_min ?? settings.timeout_min;
  const allowedMs = request.timeoutSeconds ? request.timeoutSeconds * 1000 : allowedMinutes * MINUTE_MS;
  const leftMs = Math.max(0, remaining(task.state, task.settings).ms - (firstTry?.ms ?? 0));
  const totalMs = Math.min(allowedMs, Math.ceil(leftMs) + 1);
  const idleMs = (settings.idle_min ?? adapter.idleMinutes ?? 0) * MINUTE_MS;
  const reader = adapter.reader(launch);
  const finished = new AbortController();
  const stderr = new ByteTail(4000);
  const letters = new Letters(task, folder);
  let exit: Exit;
  {
    using _watch = letters.watch();
    using events = new Transcript(
      `${folder}/events.jsonl`,
      mask,
      (line) => reader.line(line) && finished.abort(),
    );
    using errors = new Transcript(`${folder}/stderr.log`, mask, (line) => stderr.push(`${line}\n`));
    exit = await runProgram(task.session, {
      argv,
      cwd,
      env,
      totalMs,
      idleMs,
      input: brief,
      isBusy: reader.isBusy,
      finished: finished.signal,
      onStdout: (text) => events.push(text),
      onStderr: (text) => errors.push(text),
    });
  }
  letters.read();
  const reply = reader.reply(exit, mask(stderr.text));
  const outOfTime: Failure | null = exit.ended === "timeout" && totalMs < allowedMs
    ? { kind: "budget", message: "the task's time ran out" }
    : null;
  const failure = outOfTime ?? deadlineMissed(exit, totalMs, idleMs) ?? reply.failure;
  if (launch.kit?.server && !failure) reportHooks(task, name, letters.hasFired);
  if (launch.kit?.server && reader.denials?.length) {
    const denied = capped(unique(reader.denials), 4).join("; ");
    task.notice(
      "OAH_TOOL_DENIED",
      `${name} denied its worker what it would have asked you about: ${denied}`,
    );
  }
  return { end: { ...reply, failure, ms: exit.ms }, hasWorked: reader.hasWorked?.() ?? false };
}

/** Where the conversation turns out to be lost, the same call goes on with the whole brief. */
export async function launchEngine(task: Task, start: Start): Promise<CallEnd> {
  const { end, hasWorked } = await runEngine(task, start);
  if (!start.resumption || !wasLost(end, hasWorked)) return end;
  const { folder, engine } = start;
  for (const file of ["brief.md", "events.jsonl", "stderr.log"]) {
    Deno.renameSync(`${folder}/${file}`, `${folder}/lost-${file}`);
  }
  const { report } = task.session;
  report({
    kind: "did",
    ok: true,
    text: `${engine.name} could not go on in its conversation, and starts a new one`,
  });
  report({ kind: "doing", text: task.state.openCall!.label, spend: task.state.spend });
  return withFirstTry((await runEngine(task, { ...start, resumption: null, firstTry: end })).end, end);
}
