import { NOBODY, type User } from "../../app/user.ts";
import "../../modes/index.ts";
import { CODES } from "../../platform/codes.ts";
import { OahError, type Refusal } from "../../platform/errors.ts";
import { refusalFrom } from "../../platform/result.ts";
import { oneLine } from "../../platform/text.ts";
import { noticeMoves } from "../../worktree/moves/notice.ts";
import { interruptSignals, keyboard, surroundings } from "./environment.ts";
import { printResult } from "./print_result.ts";
import { Printer } from "./printer.ts";
import type { Result, Terminal } from "./result.ts";

const INTERRUPTED: Refusal = { code: "OAH_INTERRUPTED", message: "Stopped. The work so far is kept." };
const SERVICES = { epoch: "https://epoch.ai", typesafe: "https://api.typesafe.ai" };

export function usage(complaint: string, args: string[]): Result {
  const command = args[0] && !args[0].startsWith("-") && !complaint.startsWith("No command")
    ? `${args[0]} `
    : "";
  return {
    refusal: {
      code: "OAH_USAGE",
      message: oneLine(complaint).replace(
        /--\w+/g,
        (flag) => flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
      ),
      next: `oah ${command}--help`,
    },
  };
}

/** Children run in process groups of their own, so a Ctrl-C reaches them only through this signal. */
function listenForInterrupt(signals: Deno.Signal[]): AbortSignal {
  const controller = new AbortController();
  // Listening undoes `nohup`, whose sign is that no output goes to the terminal.
  const showsInTerminal = Deno.stdout.isTerminal() || Deno.stderr.isTerminal();
  for (const signal of signals) {
    Deno.addSignalListener(signal, () => {
      if (signal === "SIGHUP" && !showsInTerminal) return;
      if (signal === "SIGINT" && keyboard.isLent) return;
      controller.abort(new OahError(INTERRUPTED));
      // Long enough to end a process tree; whatever still has not returned by then will not.
      setTimeout(() => Deno.exit(CODES.OAH_INTERRUPTED.exit), 5000);
    });
  }
  return controller.signal;
}

function userAt(printer: Printer, signal: AbortSignal, json: boolean): User {
  const show = (lines: string[]) => json || printer.data(lines);
  if (json || ![Deno.stdin, Deno.stderr, Deno.stdout].every((stream) => stream.isTerminal())) {
    return { ...NOBODY, show };
  }
  const prompts = () => import("./prompts.ts");
  return {
    reach: "terminal",
    show,
    async confirm({ text, isExpected, diff }) {
      const { askYes, askYesOrDiff } = await prompts();
      if (!diff) return await askYes(signal, text, isExpected);
      const { pageDiff } = await import("./pager.ts");
      return await askYesOrDiff(
        signal,
        text,
        async () => await pageDiff({ ...surroundings(), signal }, await diff()),
      );
    },
    pick: async (question, options) =>
      await (await prompts()).askWhich(signal, question, options.map(printer.mask)),
    words: async (question) => await (await prompts()).askText(signal, question),
    answer: async (task, { stop }, apply) => await (await prompts()).putStop(printer, task, stop, apply),
  };
}

/** Runs one command and renders whatever comes of it. Returns the exit code. */
export async function execute(
  json: boolean,
  command: (terminal: Terminal) => Promise<Result> | Result,
): Promise<number> {
  const outside = surroundings();
  const { env } = outside;
  const printer = new Printer(env);
  const signal = listenForInterrupt(interruptSignals(outside.platform));
  let result: Result;
  try {
    result = await command({
      ...outside,
      signal,
      services: env.OAH_NO_FETCH ? undefined : SERVICES,
      onOpen: noticeMoves,
      argv: Deno.args,
      report: (progress) => printer.progress(progress),
      user: userAt(printer, signal, json),
    });
  } catch (error) {
    const refusal = refusalFrom(error, env);
    // Whatever else broke after a Ctrl-C broke because of it.
    result = { refusal: signal.aborted && refusal.code !== INTERRUPTED.code ? INTERRUPTED : refusal };
  }
  return printResult(printer, json, result);
}
