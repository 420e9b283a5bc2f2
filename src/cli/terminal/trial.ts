// What `oah init` shows of the project's commands, and asks about a red one.
import { type Refusal, refuse } from "../../platform/errors.ts";
import { CONFIG_FILE, STANDING_FILE } from "../../platform/paths.ts";
import { capped, duration, oneLine } from "../../platform/text.ts";
import type { InitPlan } from "../../setup/init.ts";
import { NO_TEST, type Red, type Tried, type Way } from "../../setup/red_checks.ts";
import { isRed, type Trial, type Watcher } from "../../setup/trial.ts";
import type { Terminal } from "./result.ts";

export const TRIAL_STOPPED = "The trial was stopped. oah's files stay.";

export function learntLines({ setup, gates, passedOver }: InitPlan["learnt"]): string[] {
  const rows = [
    ...setup.map((command) => `set-up  ${command}`),
    ...gates.map(({ kind, check, source }) => `${kind.padEnd(6)}  ${check}  (from ${source})`),
  ];
  const passed = passedOver.map(({ command, source, why }) => `${oneLine(command)}  (${source}): ${why}`);
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
  const lines = [...section("Learnt from the project:", rows), ...section("Passed over:", capped(passed, 6))];
  return lines.length > 0 ? [...lines, ""] : [];
}

const resultLine = ({ command, ms, failure }: Tried): string =>
  `${failure ? "✗" : "✓"} ${command}: ${failure ? `failed, ${failure.why}` : "passed"} (${duration(ms)})`;

const failureLines = ({ failure: { shown, says } }: Red): string[] => [
  ...shown.map((line) => `    | ${line}`),
  ...says.map((line) => `  ${line}`),
];

function waysFor({ kind, failure }: Red): Partial<Record<Way["do"], string>> {
  return {
    keep: kind === "setup"
      ? "keep it: no task can start until it works"
      : "keep it: the first task will stop at it, and ask what to do",
    drop: "leave it out",
    change: "change the command",
    ...kind !== "setup" && failure.side !== "code" && { "set-up": "add a set-up command that it needs" },
    ...failure.canBeKnown && { known: "accept these failing tests as known; any other failure still blocks" },
    again: "try it again",
  };
}

async function askWay({ signal, user }: Terminal, red: Red, usual: Way["do"]): Promise<Way> {
  const { askText, askWhich } = await import("./prompts.ts");
  const offers = waysFor(red);
  const ways = [usual, ...(Object.keys(offers) as Way["do"][]).filter((way) => way !== usual)];
  user.show(["", `$ ${red.command}`, ...failureLines(red)]);
  for (;;) {
    const picked = await askWhich(signal, `What about ${red.command}?`, ways.map((way) => offers[way]!));
    signal.throwIfAborted();
    const way = ways[
      picked ??
        refuse("OAH_SETUP_DECLINED", TRIAL_STOPPED, { next: "oah init --try" })
    ]!;
    if (way !== "change" && way !== "set-up") return { do: way };
    const command = await askText(signal, "The command", {
      initialValue: way === "change" ? red.command : "",
    });
    if (command) return { do: way, command: command.trim() };
  }
}

export function watcherAt(terminal: Terminal, isAsking: boolean): Watcher {
  const { show } = terminal.user;
  return {
    // A person gets the output together with the question.
    saw: (tried) => show([resultLine(tried), ...isRed(tried) && !isAsking ? failureLines(tried) : []]),
    note: (text) => show([text]),
    ...isAsking && { choose: (red, usual) => askWay(terminal, red, usual) },
  };
}

export function trialLines({ tried, leftOut, formatted }: Trial): string[] {
  const reasonFor = ({ kind, failure }: Red) =>
    failure.why === NO_TEST
      ? NO_TEST
      : failure.isIdle
      ? "it cannot run here"
      : kind === "setup"
      ? "it fails here"
      : "it fails before any work";
  const gates = tried.filter(({ kind }) => kind !== "setup");
  return [
    ...formatted.length > 0 ? [`The project's formatter laid out ${capped(formatted, 4).join(", ")}.`] : [],
    ...leftOut.map((red) =>
      `Left out ${red.command}, since ${reasonFor(red)}. Once it works, add it to ${
        red.kind === "setup" ? `[worktree] setup in ${CONFIG_FILE}` : STANDING_FILE
      }.`
    ),
    ...gates.filter(isRed).map(({ command, failure }) =>
      `Kept ${command}, which fails. ${
        failure.side === "code"
          ? `The first task will stop at it, and offer to mend it${
            failure.canBeKnown ? ", to accept its failing tests as known," : ""
          } or to waive it.`
          : "Tasks will stop at it until that is seen to. To try again: oah init --try"
      }`
    ),
    ...gates.length > 0 ? ["The checks are approved for later runs."] : [],
  ];
}

export function trialRefusal({ tried }: Trial): Refusal | null {
  const red = tried.filter(isRed).find(({ kind }) => kind === "setup");
  return red
    ? {
      code: "OAH_TRIAL_FAILED",
      message: `The set-up command \`${red.command}\` was kept, and fails: ${red.failure.why}.`,
      details: red.failure.says,
    }
    : null;
}

export function trialData({ tried, leftOut, formatted }: Trial) {
  const dataOf = ({ kind, command, ms, failure }: Tried) => ({
    ...{ kind, command, ms, ok: !failure },
    ...failure && { why: failure.why, cause: failure.side, output: failure.shown, advice: failure.says },
  });
  return { tried: tried.map(dataOf), left_out: leftOut.map(dataOf), formatted };
}
