// What `oah init` shows of the project's commands, and asks about a red one.
import { type Refusal, refuse } from "../../platform/errors.ts";
import { CONFIG_FILE, STANDING_FILE } from "../../platform/paths.ts";
import { capped, duration, oneLine } from "../../platform/text.ts";
import type { InitPlan } from "../../setup/init.ts";
import { type Choice, NO_TEST, type Red, type Tried, type Way } from "../../setup/red_checks.ts";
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

async function pick<T>({ signal }: Terminal, question: string, offers: [T, string][]): Promise<T> {
  const { askWhich } = await import("./prompts.ts");
  const picked = await askWhich(signal, question, offers.map(([, label]) => label));
  signal.throwIfAborted();
  return offers[picked ?? refuse("OAH_SETUP_DECLINED", TRIAL_STOPPED, { next: "oah init --try" })]![0];
}

async function askWay(terminal: Terminal, { red, usual }: Choice): Promise<Way> {
  const { askText } = await import("./prompts.ts");
  const offers = waysFor(red);
  const ways = [usual, ...(Object.keys(offers) as Way["do"][]).filter((way) => way !== usual)];
  for (;;) {
    const way = await pick(terminal, `What about ${red.command}?`, ways.map((way) => [way, offers[way]!]));
    if (way !== "change" && way !== "set-up") return { do: way };
    const command = await askText(terminal.signal, "The command", {
      initialValue: way === "change" ? red.command : "",
    });
    if (command) return { do: way, command: command.trim() };
  }
}

type ForAll = "usual" | "keep" | "drop" | "known";

function askForAll(terminal: Terminal, open: Choice[]): Promise<ForAll | "each"> {
  const usual = open.map(({ red, usual }) => `${usual === "keep" ? "keep" : "leave out"} ${red.command}`);
  const offers: [ForAll | "each", string, unknown][] = [
    ["usual", usual.join("; "), true],
    ["keep", "keep them all", open.some(({ usual }) => usual !== "keep")],
    ["drop", "leave them all out", open.some(({ usual }) => usual !== "drop")],
    [
      "known",
      "as the first, but accept the failing tests as known",
      open.some(({ red }) => red.failure.canBeKnown),
    ],
    ["each", "go through them, to change one, add a set-up command or try again", true],
  ];
  return pick(
    terminal,
    `What about the ${open.length} checks that fail?`,
    offers.filter(([, , applies]) => applies).map(([way, label]) => [way, label]),
  );
}

/** One question settles all that is red. Another comes only if the answer asks for it, by having something run again. */
function chooserAt(terminal: Terminal, onAsk: () => void): Watcher["choose"] {
  let rule: ForAll | "each" | null = null;
  return async (open) => {
    const { red, usual } = open[0]!;
    onAsk();
    if (rule === null && open.length > 1) rule = await askForAll(terminal, open);
    if (rule !== null && rule !== "each") {
      return { do: rule === "usual" || (rule === "known" && !red.failure.canBeKnown) ? usual : rule };
    }
    const way = await askWay(terminal, open[0]!);
    if (["keep", "drop", "known"].includes(way.do)) rule ??= "usual";
    return way;
  };
}

/** Without `onAsk`, nobody is asked. */
export function watcherAt(terminal: Terminal, onAsk?: () => void): Watcher {
  const { show } = terminal.user;
  return {
    saw: (tried) => show([resultLine(tried), ...isRed(tried) ? failureLines(tried) : []]),
    note: (text) => show([text]),
    choose: onAsk && chooserAt(terminal, onAsk),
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
