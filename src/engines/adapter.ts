import * as v from "valibot";
import type { WrongWay } from "../lessons/kinds.ts";
import type { EngineSettings } from "../platform/config.ts";
import type { Platform } from "../platform/context.ts";
import type { Exit } from "../platform/process.ts";
import { lastLines } from "../platform/text.ts";
import type { CallEnd, Failure } from "../task/events.ts";
import type { HookEvent, HookGroup } from "./hooks.ts";

export interface Launch {
  settings: EngineSettings;
  cwd: string;
  /** `review` is `read`, with the project's own agent settings out of effect. */
  access: "write" | "read" | "review";
  /** The JSON Schema of a structured answer, as text and as a file. */
  schema: { text: string; file: string } | null;
  /** A folder outside `cwd` that the engine must be able to read. */
  readable: string | null;
  /** The folder of the skills that the brief names, which it must be able to read too. */
  skills?: string;
  /** What is left of the task's budget, for engines that can hold a call to it. */
  maxUsd: number;
}

/** What a worker is given of oah's own, for one call. */
export interface Kit {
  /** The `oah` program, and the arguments that make it the worker's MCP server. */
  server: { command: string; args: string[] };
  /** The names of the variables that the server needs. */
  variables: string[];
  hooks: [HookEvent, HookGroup][];
  /** The engine's own tools that lessons have taken away. */
  withheld: ReadonlySet<WrongWay>;
  /** Writes a model catalogue in which Codex has no apply_patch, and gives its path. */
  catalogueWithoutPatch(): Promise<string | null>;
  platform: Platform;
}

export type Reply = Omit<CallEnd, "ms">;

/** Follows one call's output, line by line. */
export interface Reader {
  /** Returns true for the engine's final event. */
  line(text: string): boolean;
  /** Whether the engine is waiting for a command that it started. */
  isBusy(): boolean;
  reply(exit: Exit, stderr: string): Reply;
}

/** All that differs between engines. */
export interface Adapter {
  /** The longest silence, unless configured. Null where silence is normal. */
  idleMinutes: number | null;
  args(launch: Launch): string[];
  /** The arguments that give a worker its kit. They follow `args`. */
  equip?(kit: Kit): string[] | Promise<string[]>;
  reader(launch: Pick<Launch, "schema" | "settings">): Reader;
}

/** A value of another type counts as absent, so that a change in an engine costs a detail and not the whole call. */
export const field = <S extends v.GenericSchema>(schema: S) => v.fallback(v.optional(schema), undefined);
export const wording = field(v.string());
export const amount = field(v.pipe(v.number(), v.minValue(0), v.maxValue(1e12)));

/** Engines print warnings between their events, so other lines are passed over. */
export function eventIn<S extends v.GenericSchema>(schema: S, line: string): v.InferOutput<S> | null {
  try {
    return line.startsWith("{") ? v.parse(schema, JSON.parse(line)) : null;
  } catch {
    return null;
  }
}

export function kindOfStatus(status: number | null | undefined): Failure["kind"] | null {
  if (status === 401 || status === 403) return "auth";
  if (status === 402) return "billing";
  if (status === 404) return "model";
  if (status === 429) return "limit";
  return status && status >= 500 ? "overload" : null;
}

/** A program that had to be ended after its final event did its work. */
export const exitedWell = ({ ended, code }: Exit): boolean =>
  ended === "lingered" || (ended === "exited" && code === 0);

export function crash({ code }: Exit, stderr: string): Failure {
  const how = code === 0 ? "it ended without a result" : `it exited with ${code}`;
  return { kind: "crash", message: [how, ...lastLines(stderr, 3)].join(": ") };
}
