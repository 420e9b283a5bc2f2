import * as v from "valibot";
import type { Context } from "../platform/context.ts";
import { openSession, type Session } from "../platform/repository.ts";
import { refusalFrom, type Result } from "../platform/result.ts";
import { readJson } from "../platform/schema.ts";
import { replyText } from "./reply.ts";
import type { Tool } from "./tool.ts";

/** Opened by the first call that finds a repository, so that the server also starts where there is none. */
let session: Session | undefined;

async function perform(tool: Tool, context: Context, given: Record<string, unknown>): Promise<Result> {
  // Models often send null for an argument that they mean to leave out.
  const text = JSON.stringify(
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
  );
  const input = readJson(v.strictObject(tool.input), { name: tool.name, text, invalid: "OAH_TOOL_INPUT" });
  session ??= await openSession(context);
  return await (await tool.load())({ ...session, signal: context.signal, report: context.report }, input);
}

export async function callTool(tool: Tool, context: Context, given: Record<string, unknown> = {}) {
  const result = await perform(tool, context, given)
    .catch((error): Result => ({ refusal: refusalFrom(error, context.env) }));
  const text = replyText(result, context.env, tool.verbatim);
  return { content: [{ type: "text" as const, text }], isError: Boolean(result.refusal) };
}
