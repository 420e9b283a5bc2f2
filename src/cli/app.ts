import { buildApplication, run } from "@stricli/core";
import { REPOSITORY_URL, VERSION } from "../platform/version.ts";
import { routes } from "./routes/index.ts";
import type { Parsing } from "./terminal/result.ts";
import { write } from "./terminal/write.ts";

// stricli takes `--flag=value` for a positional argument if the value is empty or holds a line break.
// Such a value passes through it as a mark, made with the one character that no argument can hold.
const UNSEEN = /^(--[a-z][\w.-]+=|-[a-z]=)(|.*[\n\r\u2028\u2029][^]*)$/i;

function withMarkedValues(given: string[]): { args: string[]; restored<T>(parsed: T): T } {
  const values: string[] = [];
  const args = given.map((arg) =>
    arg.replace(UNSEEN, (_, flag, value) => `${flag}\0${values.push(value) - 1}\0`)
  );
  const restored = (parsed: unknown): unknown => {
    if (typeof parsed === "string") return parsed.replace(/\0(\d+)\0/g, (_, index) => values[index]!);
    if (Array.isArray(parsed)) return parsed.map(restored);
    if (typeof parsed !== "object" || parsed === null) return parsed;
    return Object.fromEntries(Object.entries(parsed).map(([name, value]) => [name, restored(value)]));
  };
  return { args, restored: restored as <T>(parsed: T) => T };
}

export const app = buildApplication(routes, {
  name: "oah",
  versionInfo: { currentVersion: `oah ${VERSION}` },
  scanner: { caseStyle: "allow-kebab-for-camel", allowArgumentEscapeSequence: true },
  documentation: { caseStyle: "convert-camel-to-kebab", onlyRequiredInUsageLine: true },
});

/** The parser opens the top help with a line for every command, and then lists them all again with their meaning. */
const withShortUsage = (help: string): string =>
  help.replace(/^USAGE\n(?: {2}oah .*\n)+ {2}oah --version\n/, "USAGE\n  oah <command> [--help]\n");

/** Runs one command line, and returns its exit code. */
export async function runCli(args: string[]): Promise<number> {
  if (args[0] === "__complete") {
    const [{ execute }, { complete }] = await Promise.all([
      import("./terminal/execute.ts"),
      import("./commands/completions.ts"),
    ]);
    return await execute(false, (terminal) => complete(terminal, app, args[1] ?? ""));
  }
  const parsed = { help: "", complaint: "", choice: null as Parameters<Parsing["choose"]> | null };
  const marked = withMarkedValues(args);
  await run(app, marked.args, {
    process: {
      stdout: { write: (text) => parsed.help += text },
      stderr: { write: (text) => parsed.complaint += text },
    },
    choose: (...choice) => parsed.choice = choice,
  });
  const { complaint, choice } = marked.restored(parsed);
  const help = withShortUsage(parsed.help);
  const json = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).includes("--json");
  if (!choice && !complaint) {
    write(
      Deno.stdout,
      json
        ? `${JSON.stringify({ ok: true, version: VERSION, repository: REPOSITORY_URL, text: help })}\n`
        : help,
    );
    return 0;
  }
  const [{ execute, usage }, handler] = await Promise.all([import("./terminal/execute.ts"), choice?.[0]()]);
  const offline = choice !== null && "offline" in choice[1] && choice[1].offline === true;
  return await execute(
    json,
    (terminal) =>
      handler ? handler({ ...terminal, offline }, choice![1] as never, choice![2]) : usage(complaint, args),
  );
}
