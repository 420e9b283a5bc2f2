import { confirm, isCancel, log, multiselect, select, selectKey } from "@clack/prompts";
import type { Gate } from "../../gates/ledger.ts";
import { type Answer, recommendedAt, REVISE, type Stop } from "../../loop/stop.ts";
import { checked, type Refusal, refuse } from "../../platform/errors.ts";
import { plain, refusalLines } from "../../platform/result.ts";
import type { Task } from "../../task/task.ts";
import { askLine } from "./line.ts";
import type { Printer } from "./printer.ts";

// Imported on use: the prompt library is slow to load. Each question gives null or false when cancelled.

export async function askYes(signal: AbortSignal, message: string, initialValue = false): Promise<boolean> {
  return await confirm({ message: plain(message), initialValue, signal }) === true;
}

/** A yes or no, which comes again after each look at the diff. Enter is a no. */
export async function askYesOrDiff(
  signal: AbortSignal,
  message: string,
  show: () => Promise<void>,
): Promise<boolean> {
  const options = [
    { value: "n", label: "no" },
    { value: "y", label: "yes" },
    { value: "d", label: "show the diff first" },
  ];
  for (;;) {
    const key = await selectKey({ message: plain(message), options, signal });
    if (key !== "d") return key === "y";
    await show();
  }
}

/** The index of the option that was picked. */
export async function askWhich(
  signal: AbortSignal,
  message: string,
  labels: string[],
): Promise<number | null> {
  const options = labels.map((label, value) => ({ value, label: plain(label) }));
  const picked = await select({ message: plain(message), options, signal });
  return isCancel(picked) ? null : picked;
}

/** For one question of several: leaving it ends the command, where a no would go on to the next. */
const orStop = <T>(answer: T): Exclude<T, symbol> =>
  typeof answer === "symbol"
    ? refuse("OAH_SETUP_DECLINED", "Stopped. Nothing more was changed.")
    : answer as Exclude<T, symbol>;

interface Offer<T> {
  value: T;
  label: string;
}

/** Any number of the offers. Enter alone takes those that are `ticked`. */
export async function askSome(
  signal: AbortSignal,
  message: string,
  options: Offer<string>[],
  ticked: string[],
): Promise<string[]> {
  return orStop(await multiselect({ message, options, initialValues: ticked, required: false, signal }));
}

/** The offer whose key is pressed. Enter takes the first. */
export async function askKey(
  signal: AbortSignal,
  message: string,
  options: Offer<string>[],
): Promise<string> {
  return orStop(await selectKey({ message: plain(message), options, signal })) ?? options[0]!.value;
}

export async function askOrStop(
  signal: AbortSignal,
  message: string,
  initialValue: boolean,
): Promise<boolean> {
  return orStop(await confirm({ message: plain(message), initialValue, signal })) === true;
}

export async function askText(
  signal: AbortSignal,
  message: string,
  { initialValue = "", optional = false } = {},
): Promise<string | null> {
  const validate = (value = "") =>
    optional || value.trim() ? undefined : "This needs a few words. Esc goes back.";
  return await askLine({ message: plain(message), initialValue, validate, signal });
}

async function askAmendment(signal: AbortSignal, gate: Gate): Promise<Answer | null> {
  const check = await askText(signal, "The check", { initialValue: gate.check?.command });
  if (check === null) return null;
  const expect = await askText(signal, "What its output must contain (empty: exit 0 is enough)", {
    initialValue: gate.check?.expect ?? "",
    optional: true,
  });
  if (expect === null) return null;
  const timeout = await askText(signal, "Its time limit, such as 45m (empty: the default)", {
    initialValue: String(gate.check?.timeoutSeconds ?? ""),
    optional: true,
  });
  return timeout === null ? null : { choice: "amend", check, expect, timeout };
}

/** One key answers it, and Enter is a yes. */
async function askAboutPlan(signal: AbortSignal): Promise<Answer | null> {
  const options = [
    { value: "y", label: "yes" },
    { value: "r", label: `revise: ${REVISE.does}` },
    { value: "n", label: "not now" },
  ];
  while (!signal.aborted) {
    const key = await selectKey({ message: "Build this, and let these checks run?", options, signal });
    if (key !== "r") return key === "y" || key === undefined ? { choice: "yes" } : null;
    const text = await askText(signal, `Say ${REVISE.needs}`);
    if (text) return { choice: REVISE.name, text };
  }
  return null;
}

async function askStop(stop: Stop, signal: AbortSignal): Promise<Answer | null> {
  if (stop.isPlan) return await askAboutPlan(signal);
  const recommended = recommendedAt(stop)?.name;
  while (!signal.aborted) {
    const picked = await select({
      message: "What now?",
      signal,
      initialValue: recommended ?? "",
      options: [
        ...stop.choices.map(({ name, does }) => ({
          value: name as string,
          label: `${name}: ${plain(does)}${name === recommended ? " (recommended)" : ""}`,
        })),
        { value: "", label: "later: leave it as it is" },
      ],
    });
    const choice = stop.choices.find(({ name }) => name === picked);
    if (!choice) return null;
    if (!choice.amends && !choice.needs) return { choice: choice.name };
    const words = choice.needs ? await askText(signal, `Say ${choice.needs}`) : null;
    const answer = choice.amends
      ? await askAmendment(signal, choice.amends)
      : words && { choice: choice.name, text: words };
    if (answer) return answer;
  }
  return null;
}

/** Puts a stop to the user. Returns false if they leave it for later. */
export async function putStop(
  printer: Printer,
  task: Task,
  stop: Stop,
  apply: (answer: Answer) => Promise<void>,
): Promise<boolean> {
  const { signal } = task.session;
  const present = (refusal: Refusal) => printer.say(["", ...refusalLines(refusal), ""]);
  // For `oah watch` in another terminal.
  task.record({ type: "progress", ok: null, text: `needs your answer in its terminal: ${stop.code}` });
  if (stop.isPlan) printer.progress({ kind: "shown", title: "The plan:", lines: stop.details ?? [] });
  else if (!stop.converse) present(stop);
  const answer = await (stop.converse?.({
    say: (lines) => log.message(lines.map(plain)),
    ask: (message, validate) => askLine({ message, validate, signal }),
  }) ?? askStop(stop, signal));
  signal.throwIfAborted();
  if (!answer) return false;
  const { problem } = await checked(() => apply(answer));
  if (problem) present(problem);
  return true;
}
