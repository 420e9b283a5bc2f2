import template from "../../templates/briefs/conventions.md" with { type: "text" };
import { BUILT_IN_ENGINES } from "../platform/config.ts";
import { checked, insist } from "../platform/errors.ts";
import { makeFolder, readText, remove, writeText } from "../platform/files.ts";
import { maskedEnd } from "../platform/secrets.ts";
import { shortened } from "../platform/section.ts";
import { duration, fill } from "../platform/text.ts";
import type { StatedDifficulty } from "../routing/judge.ts";
import { describeRoute, fellBelowFloor, routeCall } from "../routing/route.ts";
import { budgetProblem } from "../task/budget.ts";
import { occasionOf } from "../task/call_context.ts";
import type { CallEnd, CallStart, Purpose, TaskEvent } from "../task/events.ts";
import { endOrphans } from "../task/process_marks.ts";
import { keptOf } from "../task/reply.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { withNet } from "../worktree/net/net.ts";
import { holds, probeBarriers } from "./barrier.ts";
import { configFor, engineFor } from "./engine.ts";
import { castCall } from "./failover.ts";
import { launchEngine, type LaunchRequest } from "./launch.ts";
import { Letters, outboxIn } from "./letters.ts";
import { recall } from "./memory.ts";
import { threadFor, type Threading } from "./resuming.ts";
import { withheldFrom } from "./withholding.ts";

/** Only Claude Code reads these by itself. */
const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];

/** The part of a brief that points another engine at them. A file that only imports AGENTS.md says nothing. */
async function conventionsSection(engine: string, worktree: string): Promise<string> {
  if (engine === "claude") return "";
  const files: string[] = [];
  for (const file of CLAUDE_FILES) {
    const { value, problem } = await checked(() => readText(`${worktree}/${file}`));
    if (problem || value?.split("\n").some((line) => !/^(<!--.*|@(\.\/)?AGENTS\.md|)$/.test(line.trim()))) {
      files.push(`\`${file}\``);
    }
  }
  return files.length > 0 ? fill(template, { files: files.join(" and ") }) : "";
}

/** Of a reply, no more than this much of its end is looked at. */
const MAX_REPLY = 100_000;

/** What the user may choose for one call. */
export interface CallOptions extends StatedDifficulty {
  engine?: string;
  /** Recorded when `engine` is not the stage's own. */
  override?: string;
  timeoutSeconds?: number;
}

export interface CallRequest extends CallOptions, LaunchRequest {
  purpose: Purpose;
  /** For the progress line. */
  label: string;
  /** Goes at the very end, and takes no room from what the project remembers. */
  appendix?: string;
  /** The git tree or commit that the call sees. */
  tree: string;
  before?: CallStart["before"];
  /** Routing takes this one while it may run. */
  model?: string;
  /** For a brief that was made for one engine. */
  cast?: Awaited<ReturnType<typeof castCall>>;
  question?: string;
  token?: string;
  threading?: Threading;
}

export interface Call {
  engine: string;
  label: string;
  folder: string;
  /** With the whole reply. */
  end: CallEnd;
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
  const { engine, owner, model } = request.cast ?? await castCall(task, request);
  const [barrier, callContext, conventions] = await Promise.all([
    probeBarriers(task, engine),
    occasionOf(task, stage, purpose, request.tree),
    // The branch's own instructions must not act on its judge.
    request.access === "review" ? "" : conventionsSection(engine.name, task.state.worktree),
  ]);
  const route = await routeCall(
    task,
    configFor(task, stage),
    engine,
    callContext,
    { ...request, model },
    owner,
  );
  const remembered = await recall(task, callContext, request.brief + conventions);
  const pricedAs = await engine.adapter.pricedAs?.(task.session, engine, route.model);
  const background = remembered + conventions + (request.appendix ?? "");
  const thread = request.threading && BUILT_IN_ENGINES.includes(engine.name)
    ? await threadFor(task, engine.name, request.threading, background, {
      tree: request.tree,
      withheld: request.access === "write" ? [...withheldFrom(task)].sort().join() : "",
    })
    : null;
  // Another lane may have taken the last call meanwhile. Nothing is awaited from here until this one is on record.
  insist(budgetProblem(task.state, task.settings));
  const { spend, content } = task.state;
  const call: CallStart = {
    number: task.nextCall,
    stage,
    purpose,
    content,
    route,
    engine: engine.name,
    label: `${request.label} (${engine.name})`,
    override: request.override ?? null,
    before: request.before ?? null,
    approach: request.approach ?? null,
    question: request.question ?? null,
    token: request.token ?? null,
    ...thread && { shown: thread.start },
    pricedAs,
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
  const brief = request.brief + background;
  const watched = { label: call.label, edits: request.access === "write", confined: holds(task, barrier) };
  const end = await withNet(task, { kind: "call", ...watched }, async (traced) => {
    const sent = { ...request, brief, env: { ...request.env, ...traced } };
    const end = await launchEngine(task, {
      engine,
      barrier,
      route,
      folder,
      request: sent,
      resumption: thread?.resumption,
    });
    // At once, so that the call is not paid for again. A worker's reply may be long.
    task.record({
      type: "call-returned",
      end: request.schema ? end : { ...end, reply: kept(task, end.reply) },
    });
    // A server that it left could answer a check with old code, and a watcher could go on editing.
    await endOrphans(task, task.state.openCall!.startedAt, call);
    return end;
  });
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

const kept = (task: Task, reply: string): string => keptOf(maskedEnd(reply, task.session.env, MAX_REPLY));

/** Records the end of a call together with its consequences, so that a crash cannot part them. */
export function finishCall(task: Task, call: Call, consequences: TaskEvent[] = [], remark = ""): void {
  const { failure, reply } = call.end;
  const end = {
    ...call.end,
    failure: failure && { ...failure, message: kept(task, failure.message) },
    reply: kept(task, reply),
  };
  new Letters(task, call.folder).read();
  remove(outboxIn(call.folder));
  // `before` lists files by their exact names, which may hold a secret.
  const { returned: _, before: __, shown: ___, ...start } = task.state.openCall!;
  writeText(`${call.folder}/result.json`, JSON.stringify({ ...start, ...end }, null, 2), 0o600);
  task.record({ type: "call-finished", end }, ...consequences);
  const result = end.failure ? `: failed, ${shortened(end.failure.message, 200)}` : remark && `: ${remark}`;
  const text = `${call.label}${result} (${duration(end.ms)})`;
  task.session.report({ kind: "did", ok: !failure, text, spend: task.state.spend });
}
