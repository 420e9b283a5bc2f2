import { normalize } from "pathe";
import * as v from "valibot";
import { NOBODY } from "../../app/user.ts";
import { confine } from "../../platform/confine.ts";
import type { Context, Progress } from "../../platform/context.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import { refusalFrom, type Result } from "../../platform/result.ts";
import { readJson } from "../../platform/schema.ts";
import type { Client } from "./client.ts";
import { replyText } from "./reply.ts";
import { insistWritable } from "./sandbox.ts";
import type { McpCall, Tool } from "./tool.ts";
import { type Asking, askUser } from "./user.ts";

/** Opened by the first call that finds a repository, so that the server also starts where there is none. */
let session: Session | undefined;

/** The server outlives moves. Its working folder goes along with the repository, so that says where to look. */
async function sessionNow(context: Context): Promise<Session> {
  const cwd = normalize(Deno.cwd());
  if (session?.cwd !== cwd) return session = await openSession({ ...context, cwd });
  await session.onOpen?.({ ...session, signal: context.signal, report: context.report });
  return session;
}

function inputFor({ name, input }: Tool, given: Record<string, unknown>) {
  // Models often send null for an argument that they mean to leave out.
  const text = JSON.stringify(
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
  );
  return readJson(v.strictObject(input), { name, text, invalid: "OAH_TOOL_INPUT" });
}

async function perform(
  tool: Tool,
  context: Context,
  client: Client,
  given: Record<string, unknown>,
  agreed: string | null = null,
): Promise<Result> {
  const input = inputFor(tool, given);
  const session = await sessionNow(context);
  if (tool.effect === "adds" || tool.effect === "changes") {
    insistWritable(client.sandbox, confine(session, typeof input.path === "string" ? input.path : ".").real);
  }
  const asking: Asking = {
    client,
    agreed,
    repeat: (later, text) => perform(tool, later, client, given, text),
  };
  const call: McpCall = {
    ...session,
    signal: context.signal,
    report: context.report,
    user: {
      ...NOBODY,
      reach: "dialog",
      confirm: (question) => askUser(context, asking, question).then(() => true),
    },
  };
  return await (await tool.load())(call, input);
}

/** A look that finds a task stopped or still running has not failed, and nor has a call that waits for its yes. */
const isFailure = ({ effect }: Tool, { refusal, data }: Result): boolean =>
  Boolean(refusal) && refusal?.code !== "OAH_CONFIRM_NEXT" && !(effect === "reads" && data);

export async function callTool(
  tool: Tool,
  context: Context,
  client: Client,
  given: Record<string, unknown> = {},
) {
  const notices: string[] = [];
  const report = (progress: Progress) => {
    if (progress.kind === "notice") notices.push(`${progress.code}: ${progress.text}`);
  };
  const result = await perform(tool, { ...context, report }, client, given)
    .catch((error): Result => ({ refusal: refusalFrom(error, context.env) }));
  const text = replyText(
    { ...result, lines: [...result.lines ?? [], ...notices] },
    context.env,
  );
  return { content: [{ type: "text" as const, text }], isError: isFailure(tool, result) };
}
