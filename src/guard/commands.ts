import { isAbsolute } from "pathe";
import { isWorker } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { commandLine, inTurn } from "../platform/shell_words.ts";
import { pathFrom } from "../platform/site.ts";
import { noteAgent } from "./agent.ts";
import { type Caller, denial, type FileEdit, noteMistake, type Ruling } from "./caller.ts";
import { ruleOnEdits } from "./edits.ts";
import { hasTools } from "./hashline_mode.ts";
import { editsInPatch } from "./patch.ts";
import { asksForHelp, changesSharedState, insteadOfInteractive } from "./programs.ts";
import { type Invocation, invocationsIn } from "./shell.ts";
import { usersDecision } from "./users_only.ts";

const MAX_SHOWN = 600;

function spelled({ program, args }: Invocation): string {
  const text = commandLine([program, ...args]);
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

function denialOf(caller: Caller, call: Invocation): Ruling | null {
  const forbidden = isWorker(caller.env) && (changesSharedState(call) || usersDecision(call));
  if (forbidden) {
    return denial(caller, "forbidden-command", {
      code: "OAH_WORKER_REFUSED",
      message: `A worker may not run this, which is for the user to do: ${spelled(call)}`,
      next: "Leave your changes in the files. oah commits them.",
    });
  }
  const next = insteadOfInteractive(call);
  if (!next) return null;
  const message = `This would wait for a person at a terminal: ${spelled(call)}`;
  return denial(caller, "interactive", { code: "OAH_INTERACTIVE", message, next });
}

/** Codex reports a patch as a tool of its own only if it is the whole script. */
function patchesIn({ site }: Caller, calls: Invocation[]): FileEdit[] {
  const makesFolders = calls.some(({ program }) => program === "mkdir");
  return calls.flatMap(({ program, args, input, folder, isFed }) => {
    if (!site || !/^apply_?patch$/.test(program) || asksForHelp(args)) return [];
    const edits = editsInPatch(args[0] ?? input ?? "");
    // A plain word that is no patch changes nothing in Codex's tool. A project may have a script of this name.
    if (edits.length === 0 && !isFed && /^[^$`]+$/.test(args[0] ?? "")) return [];
    // After a `cd` that fails, the script goes on where it was.
    const isKnown = folder !== null && (makesFolders || exists(pathFrom(site.cwd, folder)));
    if (edits.length === 0 || (!isKnown && edits.some(({ path }) => !isAbsolute(path)))) {
      refuse("OAH_HOOK_UNCHECKED", "the command does not show which files its patch changes", {
        next: "Give apply_patch the patch itself, in a call of its own.",
      });
    }
    return edits.map((edit) =>
      isKnown && folder !== "." ? { ...edit, path: pathFrom(folder, edit.path) } : edit
    );
  });
}

/** While a review waits for a ruling, `oah fix` is taken as that ruling. */
async function decisionOf({ site }: Caller, call: Invocation): Promise<string | null> {
  const isRuling = site && call.program === "oah" && call.args[0] === "fix" && !asksForHelp(call.args) &&
    (await import("./tasks.ts")).awaitsDecision(site.store, call.args);
  return isRuling ? "decide on a review's findings" : usersDecision(call);
}

/** Before a shell command. */
export async function ruleOnScript(caller: Caller, script: string): Promise<Ruling> {
  const calls = invocationsIn(script);
  for (const call of calls) {
    const ruling = denialOf(caller, call);
    if (ruling) return ruling;
  }
  if (calls.some(({ program, args }) => program === "oah" && args[0] === "start")) noteAgent(caller);
  const edits = patchesIn(caller, calls);
  const onEdits = edits.length > 0 ? await ruleOnEdits(caller, edits) : {};
  const decisions = await Promise.all(calls.map((call) => decisionOf(caller, call)));
  if (onEdits.deny || !decisions.some(Boolean)) return onEdits;
  const what = [...new Set(decisions.filter(Boolean))].join(" and ");
  const commands = inTurn(...calls.filter((_, index) => decisions[index]).map(spelled));
  // Codex runs a command that a hook wants to ask about.
  if (caller.engine === "claude") {
    return { ask: `This would ${what}, which is yours to confirm: ${commands}` };
  }
  // A lead that passes the user's word on has made no mistake, so this is evidence only.
  noteMistake(caller, "forbidden-command", `This is the user's to confirm: ${commands}`, [], false);
  return {
    deny: {
      code: "OAH_USER_MUST_CONFIRM",
      message: "This is the user's to confirm, and a hook cannot ask them here. Nothing was run.",
      next: `${
        hasTools(caller, "state")
          ? "Call oah's MCP tool for it, which asks the user. Failing that, ask"
          : "Ask"
      } the user to run this in their own terminal: ${commands}`,
    },
  };
}
