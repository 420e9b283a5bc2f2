import type { Context } from "../platform/context.ts";
import { captureProgram } from "../platform/process.ts";
import { envForTools } from "../platform/service_keys.ts";
import type { Ask } from "./adapter.ts";
import { inheritable } from "./containment.ts";
import type { Engine } from "./engine.ts";

const ANSWER_MS = 30_000;

/** Runs an engine's own commands that call no model, in the context's folder. */
export const askEngine = (context: Context, { argv }: Pick<Engine, "argv">): Ask => (args) =>
  captureProgram(context, {
    argv: [...argv, ...args],
    cwd: context.cwd,
    env: inheritable(envForTools(context)),
    totalMs: ANSWER_MS,
  });
