import { shellWord } from "../../platform/text.ts";
import { isWorker } from "../../task/writes.ts";
import { noteAgent } from "./agent.ts";
import { type Caller, denial, noteMistake, type Ruling } from "./caller.ts";
import { hasTools } from "./hashline_mode.ts";
import { insteadOfInteractive, pushOrStash, usersDecision } from "./programs.ts";
import { type Invocation, invocationsIn } from "./shell.ts";

const MAX_SHOWN = 600;

function spelled({ program, args }: Invocation): string {
  const text = [program, ...args].map(shellWord).join(" ");
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

function denialOf(caller: Caller, call: Invocation): Ruling | null {
  const forbidden = isWorker(caller.env) && (pushOrStash(call) ?? usersDecision(call));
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

/** Before a shell command. */
export function ruleOnScript(caller: Caller, script: string): Ruling {
  const calls = invocationsIn(script);
  for (const call of calls) {
    const ruling = denialOf(caller, call);
    if (ruling) return ruling;
  }
  if (calls.some(({ program, args }) => program === "oah" && args[0] === "start")) noteAgent(caller);
  const decisions = calls.filter(usersDecision);
  if (decisions.length === 0) return {};
  const what = [...new Set(decisions.map(usersDecision))].join(" and ");
  const commands = decisions.map(spelled).join(" && ");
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
