import { buildApplication, run } from "@stricli/core";
import { REPOSITORY_URL, VERSION } from "../platform/version.ts";
import { withMarkedValues } from "./flag_values.ts";
import { routes } from "./routes.ts";
import type { Parsing } from "./spec.ts";
import { write } from "./write.ts";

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
      import("./execute.ts"),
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
  const [{ execute, usage }, handler] = await Promise.all([import("./execute.ts"), choice?.[0]()]);
  const offline = choice !== null && "offline" in choice[1] && choice[1].offline === true;
  return await execute(
    json,
    (terminal) =>
      handler ? handler({ ...terminal, offline }, choice![1] as never, choice![2]) : usage(complaint, args),
  );
}
