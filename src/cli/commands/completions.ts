import { type Application, proposeCompletions } from "@stricli/core";
import bash from "../../../templates/completions/oah.bash" with { type: "text" };
import fish from "../../../templates/completions/oah.fish" with { type: "text" };
import powershell from "../../../templates/completions/oah.ps1" with { type: "text" };
import zsh from "../../../templates/completions/oah.zsh" with { type: "text" };
import { checked, refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { linesOf } from "../../platform/text.ts";
import { openTaskNames } from "../../task/task.ts";
import type { Handler, Parsing, Result, Terminal } from "../terminal/result.ts";

const SCRIPTS = new Map(Object.entries({ bash, zsh, fish, powershell, pwsh: powershell }));

export const completions: Handler<object> = (_terminal, _flags, [shell]) => {
  const script = SCRIPTS.get(shell!.toLowerCase()) ??
    refuse("OAH_USAGE", `There are no completions for ${shell}.`, {
      next: "oah completions bash|zsh|fish|powershell",
    });
  return { data: { script }, lines: linesOf(script.trimEnd()) };
};

/** What the scripts ask for: the words that may end `line`, each with a tab and its help. */
export async function complete(terminal: Terminal, app: Application<Parsing>, line: string): Promise<Result> {
  const ignored = { write() {} };
  const found = await proposeCompletions(app, line.trimStart().split(/\s+/).slice(1), {
    process: { stdout: ignored, stderr: ignored },
    choose() {},
    openTasks: async () =>
      (await checked(async () => openTaskNames(await openSession(terminal, { recording: false })))).value ??
        [],
  });
  // Flags would bury the few other words, so they wait for a dash.
  const wanted = found.filter(({ completion }) => !completion.startsWith("-") || /\s-\S*$/.test(line));
  return { lines: wanted.map(({ completion, brief }) => `${completion}\t${brief}`) };
}
