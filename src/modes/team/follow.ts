// A step's live log, for a person to look at. The logs on disk are masked already.
import { oah } from "../../platform/advice.ts";
import { sleep } from "../../platform/context.ts";
import { refuse } from "../../platform/errors.ts";
import { listFolder, stat } from "../../platform/files.ts";
import type { Result } from "../../platform/result.ts";
import { shortened } from "../../platform/section.ts";
import { capped, linesOf } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { laneOf } from "./state.ts";
import { laneLines, teamData } from "./view.ts";

const POLL_MS = 200;
const MAX_LINE = 2000;
/** Of a flood of output, only this much of the newest is shown at each look. */
const MAX_READ = 256 << 10;

// deno-lint-ignore no-explicit-any
type Json = any;

function claudeBlock({ type, text, name, input }: Json): unknown {
  if (type !== "tool_use") return text;
  return `> ${name} ${input?.command ?? input?.file_path ?? input?.path ?? input?.pattern ?? ""}`;
}

function codexItem({ type, text, command, changes, server, tool, message }: Json): unknown {
  if (type === "file_change") return `> edit ${changes?.map(({ path }: Json) => path).join(", ")}`;
  return command ? `> ${command}` : tool ? `> ${server}.${tool}` : text ?? message;
}

/** Claude Code and Codex write events as JSON. Of those, a person wants what the engine says and does. */
export function gistOf(line: string, engine: string): string[] {
  let parts: unknown[] = [line];
  try {
    if (engine === "claude" || engine === "codex") {
      const { type, message, item, error } = JSON.parse(line);
      if (type === "assistant") parts = message.content.map(claudeBlock);
      else if (type === "item.completed") parts = [codexItem(item)];
      else parts = [type === "error" ? message : error?.message];
    }
  } catch {
    // Not one of its events, so it is shown as it is.
  }
  return parts.flatMap((part) => typeof part === "string" ? linesOf(part) : []).filter((each) => each.trim())
    .map((each) => each.length > MAX_LINE ? shortened(each, MAX_LINE) : each);
}

/** Gives the whole lines that a file has gained since the last time. */
function tailer(): (path: string) => string[] {
  const offsets = new Map<string, number>();
  return (path) => {
    const size = stat(path)?.size ?? 0;
    const from = Math.max(offsets.get(path) ?? 0, size - MAX_READ);
    if (size <= from) return [];
    using file = Deno.openSync(path);
    file.seekSync(from, Deno.SeekMode.Start);
    const bytes = new Uint8Array(size - from);
    const whole = bytes.subarray(0, bytes.subarray(0, file.readSync(bytes) ?? 0).lastIndexOf(10) + 1);
    offsets.set(path, from + whole.length);
    return linesOf(new TextDecoder().decode(whole));
  };
}

/** Passes on what a step's workers write, until the step or the run has ended. */
export async function followStep(task: Task, id: string, show: (lines: string[]) => void): Promise<Result> {
  const steps = task.state.team?.steps ?? [];
  const step = steps.find((each) => each.id.toLowerCase() === id.toLowerCase()) ??
    refuse("OAH_USAGE", `${task.name} has no step ${id}.`, {
      details: steps.length > 0 ? [`Its steps: ${capped(steps.map(({ id }) => id), 20).join(", ")}`] : [],
      next: oah`status ${task.name}`,
    });
  const folder = task.laneFolder(laneOf(step));
  const fresh = tailer();
  const engines = new Map<number, string>();
  let seen = 0;
  show([`Step ${step.id} of ${task.name}. Closing this stops only the watching.`]);
  const { signal } = task.session;
  for (;; await sleep(POLL_MS, signal).catch(() => {})) {
    if (signal.aborted) return { data: { task: task.name } };
    const isRunning = task.isRunning;
    const isOver = !isRunning || task.state.ending || step.end || step.snag;
    for (const event of task.session.store.history<Json>(task.name, seen)) {
      seen = event.id;
      const call = event.type === "in-lane" && event.lane === laneOf(step) && event.event.call;
      if (call) engines.set(call.number, call.engine);
    }
    for (const name of listFolder(folder).map(({ name }) => name).sort()) {
      const engine = engines.get(parseInt(name));
      const logs = engine
        ? ["events.jsonl", "stderr.log"].flatMap((log) => fresh(`${folder}/${name}/${log}`))
        : [];
      const lines = logs.flatMap((line) => gistOf(line, engine!));
      if (lines.length > 0) show(lines);
    }
    if (!isOver) continue;
    const at = steps.indexOf(step);
    const data = { task: task.name, step: teamData(task.state, isRunning)!.steps[at] };
    return { data, lines: laneLines(task.state, isRunning).slice(at, at + 1) };
  }
}
