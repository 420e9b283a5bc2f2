import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { Env } from "../../platform/context.ts";
import { refuse } from "../../platform/errors.ts";
import { suggestion } from "../../platform/schema.ts";
import { unique } from "../../platform/text.ts";
import { FORCED_PROMPT } from "../calls/client.ts";
import { EFFECTS, type Tool } from "../calls/tool.ts";
import { codeTools } from "./code.ts";
import { editTools } from "./edit.ts";
import { memoryTools } from "./memory.ts";
import { stateTools, traceTools } from "./state.ts";

const GROUPS: Record<string, Tool[]> = {
  state: stateTools,
  memory: memoryTools,
  code: codeTools,
  trace: traceTools,
  edit: editTools,
};

/**
 * A planner or reviewer starts whatever server the project registers. That runs outside the engine's read-only
 * sandbox, so it must not offer a way to write.
 */
function isFor({ OAH_WORKER, OAH_STAGE }: Env, { leads, effect }: Tool): boolean {
  if (OAH_WORKER !== "1") return true;
  return !leads && (effect === "reads" || (OAH_STAGE !== "plan" && OAH_STAGE !== "review"));
}

/** `lists` are the values of `--tools`, each one or more groups with commas between. None means all. */
export function selectTools(env: Env, lists?: string[]): Tool[] {
  const known = Object.keys(GROUPS);
  const names = unique(lists?.flatMap((list) => list.split(",")).map((name) => name.trim()) ?? known);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    refuse("OAH_USAGE", `There is no group of tools named "${unknown}".${suggestion(unknown, known)}`, {
      next: `oah mcp --tools ${known.join(",")}`,
    });
  }
  return names.flatMap((name) => GROUPS[name]!).filter((tool) => isFor(env, tool));
}

/** The model pays for the list in every request, so it omits what a call is checked for anyway. */
function isNoise(key: string, value: unknown): boolean {
  return (key === "$schema" && typeof value === "string") ||
    (key === "additionalProperties" && value === false) ||
    (key === "required" && Array.isArray(value) && value.length === 0);
}

export function listing({ name, description, input, effect, prompts }: Tool) {
  const schema = toJsonSchema(v.object(input), { errorMode: "ignore", typeMode: "input" });
  const inputSchema = JSON.parse(
    JSON.stringify(schema, (key, value) => isNoise(key, value) ? undefined : value),
  );
  return { name, description, inputSchema, annotations: EFFECTS[effect], _meta: prompts && FORCED_PROMPT };
}
