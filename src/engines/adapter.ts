import * as v from "valibot";
import type { WrongWay } from "../lessons/kinds.ts";
import type { EngineSettings } from "../platform/config.ts";
import type { Context, Env } from "../platform/context.ts";
import type { Captured, Exit } from "../platform/process.ts";
import { lastLines } from "../platform/text.ts";
import type { EngineProgram } from "../routing/catalogue.ts";
import type { CallEnd, Failure } from "../task/events.ts";
import type { ThreadEnd } from "../task/threads.ts";
import type { WriteRule } from "./barrier/rules.ts";
import type { Unavailable } from "./barrier/system.ts";
import type { HookEvent, HookGroup } from "./hooks.ts";

export type Host = Pick<Context, "env" | "platform">;

/** Runs one of the engine's own commands that call no model. */
export type Ask = (args: string[]) => Promise<Captured>;

export interface Launch {
  host: Host;
  ask: Ask;
  settings: EngineSettings;
  cwd: string;
  /** `review` may run commands in a disposable copy, with the project's own agent settings out of effect. */
  access: "write" | "read" | "review";
  /** The JSON Schema of a structured answer, as text and as a file. */
  schema: { text: string; file: string } | null;
  /** A folder outside `cwd` that the engine must be able to read. */
  readable: string | null;
  /** The folder of the skills that the brief names, which it must be able to read too. */
  skills?: string;
  /** What is left of the task's budget, for engines that can hold a call to it. */
  maxUsd: number;
  /** How long one of the worker's commands may run. */
  commandMs: number;
  /** For an engine's own sandbox. Null where that cannot start, or the user has opened everything. */
  writes: WriteRule[] | null;
  /** The engine runs inside the system's sandbox. */
  isWrapped: boolean;
  unknownSettings: string[];
  /** Null for a stage that runs no command. */
  kit: Kit | null;
  /** The conversation to go on in. */
  thread?: ThreadEnd;
  /** Where a command engine may say what the call cost. */
  usageFile: string;
  pricedAs?: string;
}

/** What a probe found out about an engine's own sandbox. */
export interface OwnSandbox {
  /** Set if the system refuses it. */
  gap?: Unavailable;
  /** Set if the probe failed for some other reason. */
  doubt?: string;
  unknownSettings: string[];
}

/** What a worker is given of oah's own, for one call. */
export interface Kit {
  /** The `oah` program, and the arguments that make it the worker's MCP server. A reviewer has none. */
  server: { command: string; args: string[] } | null;
  /** The names of the variables that the server needs. */
  variables: string[];
  hooks: [HookEvent, HookGroup][];
  /** The engine's own tools that lessons have taken away. */
  withheld: ReadonlySet<WrongWay>;
  /** Writes a model catalogue in which Codex has no apply_patch, and gives its path. */
  catalogueWithoutPatch(): Promise<string | null>;
}

type Reply = Omit<CallEnd, "ms">;

/** Follows one call's output, line by line. */
interface Reader {
  /** Returns true for the engine's final event. */
  line(text: string): boolean;
  /** Whether the engine is waiting for a command that it started. */
  isBusy(): boolean;
  /** Whether it has used a tool. */
  hasWorked?(): boolean;
  /** What the engine would have asked its user about, and so denied. */
  denials?: string[];
  reply(exit: Exit, stderr: string): Reply;
}

/** All that differs between engines. */
export interface Adapter {
  /** The longest silence, unless configured. Null where silence is normal. */
  idleMinutes: number | null;
  /** It takes oah's hooks and MCP tools. */
  takesKit?: true;
  args(launch: Launch): string[] | Promise<string[]>;
  /** The variables that sign it in. */
  keys?(env: Env): string[];
  /** Where it keeps its sessions and sign-in. */
  folders?(host: Host): string[];
  /** Only for an engine that has a sandbox of its own. */
  probeSandbox?(ask: Ask, host: Host): Promise<OwnSandbox>;
  /** The arguments with which it runs the command that follows them in that sandbox. */
  sandboxArgs?(host: Host, writes: WriteRule[]): string[];
  /** Only for an engine that reports no cost: the model that will answer, where `asked` may leave that to the engine. */
  pricedAs?(context: Context, program: EngineProgram, asked: string | null): Promise<string | undefined>;
  reader(launch: Pick<Launch, "schema" | "settings" | "thread" | "usageFile" | "pricedAs">): Reader;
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

/** A program that had to be ended after its final event did its work. */
export const exitedWell = ({ ended, code }: Exit): boolean =>
  ended === "lingered" || (ended === "exited" && code === 0);

export function crash({ code }: Exit, stderr: string): Failure {
  const how = code === 0 ? "it ended without a result" : `it exited with ${code}`;
  return { kind: "crash", message: [how, ...lastLines(stderr, 3)].join(": ") };
}
