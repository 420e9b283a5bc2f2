import { confirm, isCancel, select } from "@clack/prompts";
import type { Gate } from "../gates/ledger.ts";
import type { Answer } from "../loop/answer.ts";
import { isPlainConfirmation, type Stop } from "../loop/stop.ts";
import { refuse } from "../platform/errors.ts";
import { plain } from "../platform/result.ts";
import { askLine } from "./line.ts";

// Imported on use: the prompt library is slow to load. Each question gives null or false when cancelled.

export async function askYes(signal: AbortSignal, message: string, initialValue = false): Promise<boolean> {
  return await confirm({ message: plain(message), initialValue, signal }) === true;
}

/** For one question of several: leaving it ends the command, where a no would go on to the next. */
export async function askOrStop(
  signal: AbortSignal,
  message: string,
  initialValue: boolean,
): Promise<boolean> {
  const answer = await confirm({ message: plain(message), initialValue, signal });
  return isCancel(answer)
    ? refuse("OAH_SETUP_DECLINED", "Stopped. Nothing more was changed.")
    : answer === true;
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

async function askAmendment(signal: AbortSignal, gate: Gate | undefined): Promise<Answer | null> {
  const check = await askText(signal, "The check", { initialValue: gate?.check?.command });
  if (check === null) return null;
  const expect = await askText(signal, "What its output must contain (empty: exit 0 is enough)", {
    initialValue: gate?.check?.expect ?? "",
    optional: true,
  });
  if (expect === null) return null;
  const timeout = await askText(signal, "Its time limit, such as 45m (empty: the default)", {
    initialValue: String(gate?.check?.timeoutSeconds ?? ""),
    optional: true,
  });
  return timeout === null ? null : { choice: "amend", check, expect, timeout };
}

export async function askStop(
  stop: Stop,
  gate: Gate | undefined,
  signal: AbortSignal,
): Promise<Answer | null> {
  if (isPlainConfirmation(stop)) {
    return await askYes(signal, "Build this, and let these checks run?", true) ? { choice: "yes" } : null;
  }
  while (!signal.aborted) {
    const picked = await select({
      message: "What now?",
      signal,
      options: [
        ...stop.choices.map(({ name, does }, index) => ({
          value: name as string,
          label: `${name}: ${plain(does)}${index === 0 ? " (recommended)" : ""}`,
        })),
        { value: "", label: "later: leave it as it is" },
      ],
    });
    const choice = stop.choices.find(({ name }) => name === picked);
    if (!choice) return null;
    if (choice.name !== "amend" && !choice.needs) return { choice: choice.name };
    const words = choice.needs ? await askText(signal, `Say ${choice.needs}`) : null;
    const answer = choice.name === "amend"
      ? await askAmendment(signal, gate)
      : words && { choice: choice.name, text: words };
    if (answer) return answer;
  }
  return null;
}
