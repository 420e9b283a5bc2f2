import { toJsonSchema } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { type Checked, checked, refuse } from "../platform/errors.ts";
import { readJson } from "../platform/schema.ts";
import type { Call } from "./call.ts";

type Node = Record<string, unknown>;

/** Strict mode wants every key required and no others allowed; Claude refuses newer `$schema` values. */
function strict(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(strict);
  if (node === null || typeof node !== "object") return node;
  const { $schema: _schema, default: _default, properties, ...rest } = node as Node;
  const result = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, strict(value)]));
  if (!properties) return result;
  const entries = Object.entries(properties).map(([key, value]) => [key, strict(value)] as const);
  return {
    ...result,
    properties: Object.fromEntries(entries),
    required: entries.map(([key]) => key),
    additionalProperties: false,
  };
}

/** A JSON Schema that both engines accept. Rules that it cannot express are checked when the answer is read. */
export function answerSchema(schema: v.GenericSchema): object {
  return strict(toJsonSchema(schema, { errorMode: "ignore", typeMode: "input" })) as object;
}

/**
 * Validates a call's structured answer and hands it to `accept`, which may refuse it too. No engine is
 * trusted to have validated it. A bad answer turns the call into a failed one.
 */
export async function readAnswer<S extends v.GenericSchema, T>(
  call: Call,
  schema: S,
  accept: (answer: v.InferOutput<S>) => T | Promise<T>,
): Promise<Checked<T> | null> {
  if (call.end.failure) return null;
  const result = await checked(() => {
    const text = call.end.reply.trim().replace(/^```(?:json)?[^\S\n]*\n([^]*)\n```$/, "$1");
    if (text === "") refuse("OAH_ANSWER_INVALID", "its answer is empty");
    return accept(readJson(schema, { name: "its answer", text, invalid: "OAH_ANSWER_INVALID" }));
  });
  if (result.problem) call.end.failure = { kind: "answer", message: result.problem.message };
  return result;
}
