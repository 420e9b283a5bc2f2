// Follows a command through scripts, targets and recipes, down to the programs that do the work.
import { basename } from "pathe";
import { afterOptions } from "../../guard/shell.ts";
import { isCheck, programsIn, type Reading } from "./base/reading.ts";
import { type Command, commandsIn, folderAt } from "./base/shell.ts";
import { type Step, WHY } from "./base/step.ts";
import { tableAt, type Tree } from "./base/tree.ts";
import { faultOf, launchOf, meaningOf, roleOf, watchWords } from "./programs.ts";
import { preCommit, tox } from "./runners/python_tools.ts";
import { recipes } from "./runners/recipes.ts";
import { SCRIPT_RUNNERS } from "./runners/scripts.ts";
import type { Call, Runner, Task } from "./runners/task.ts";
import { isDeclared } from "./runners/workspaces.ts";

/** The project's own shell scripts. Their lines depend on each other, so none is taken alone. */
const shellScripts: Runner = ([program = "", ...args], { folder, words }, tree) => {
  const isShell = /^(ba|z|da)?sh$/.test(program);
  const [first = ""] = isShell ? afterOptions(args, "-o") : words.slice(-args.length - 1);
  if (isShell && args.some((arg) => /^-[a-z]*c$/.test(arg))) {
    return { tasks: [{ name: "", source: "", folder, scripts: [first] }], takes: "either" };
  }
  const source = folderAt(folder, first);
  if (/^(gradlew|mvnw|configure)$/.test(program) || !(isShell || first.includes("/"))) return null;
  const text = tree.text(source);
  if (!text || !(isShell || source.endsWith(".sh") || /^#!.{0,40}\b(ba)?sh\b/.test(text))) return null;
  // Such a script most often goes to the project's top, in a way that only running it would show.
  const script = text.replace(/^[ \t]*(cd|pushd) .*\$.*$/gm, ":");
  return { tasks: [{ name: basename(source), source, folder, scripts: [script] }], takes: "whole" };
};

const RUNNERS = [...SCRIPT_RUNNERS, recipes, tox, preCommit, shellScripts];
const NAMES_A_CHECK =
  /^(run(ning)? )?(the |all )?(unit[ -]?|code )?(test|lint|type|format|style)\w*([ -](check|suite|code)\w*)?$/i;
const MAX_DEPTH = 10;
const MAX_COMMANDS = 30_000;

type Within = Pick<Task, "source" | "language" | "launcher"> & { calls: string[]; meaning?: string };

/** Where no known program checks anything, the unknown ones do what the name says. */
function guess(readings: Reading[], meaning: string | undefined): void {
  const programs = readings.flatMap(programsIn);
  if (!isCheck(meaning) && meaning !== "build") return;
  if (programs.some(({ role }) => role === meaning || (meaning !== "test" && isCheck(role)))) return;
  const isNamed = ({ role, takes, words }: Reading): boolean =>
    role === "other" && !takes && (programs.length === 1 || !/^(true|false|cp|mv)$/.test(words[0]!));
  const open = (reading: Reading): Reading[] =>
    isNamed(reading) ? [reading] : reading.role === "other" ? reading.parts.flatMap(open) : [];
  for (const each of readings.flatMap(open)) {
    if (!each.fault) Object.assign(each, { role: meaning, isGuess: true });
  }
}

export function readerOf(tree: Tree): (step: Step) => Reading[] {
  let left = MAX_COMMANDS;

  function ownFault({ command, words, role, at }: Reading): string | undefined {
    const before = command.words.slice(0, at).join(" ");
    if (/\bsudo\b/.test(before)) return WHY.machine;
    if (role === "chore") return undefined;
    const isFetched = /\bdlx\b/.test(before) ||
      (/\b(npx|bunx|npm exec)\b/.test(before) && !/--no\b/.test(before) &&
        (/.@/.test(command.words[at]!) || !isDeclared(tree, command.folder, words[0]!)));
    return faultOf(words) ?? (role === "install" ? WHY.installs : isFetched ? WHY.network : undefined) ??
      (watchWords(words).length > 0 ? WHY.watches : undefined);
  }

  function readTask(task: Task, { env, isInner, isUnheeded }: Command, outer: Within): Reading[] {
    const meaning = meaningOf(task.name);
    const within = task.source ? { ...task, calls: outer.calls, meaning: meaning ?? outer.meaning } : outer;
    const parts = task.scripts
      .flatMap((script) =>
        left < 0 ? [] : commandsIn(script, { folder: task.folder, env: { ...env, ...task.env } })
      )
      .map((each) =>
        read({ ...each, isInner: isInner || each.isInner, isUnheeded: isUnheeded || each.isUnheeded }, within)
      );
    guess(parts, meaning);
    return parts;
  }

  function read(command: Command, within: Within): Reading {
    const { source, launcher, calls } = within;
    const launch = launchOf(command.words);
    const { role, language = launch.language ?? within.language } = roleOf(launch.words);
    const reading: Reading = { command, source, launcher, ...launch, role, language, parts: [] };
    const key = `${command.folder} ${launch.words.join(" ")}`;
    if (left-- < 0 || calls.length > MAX_DEPTH) return { ...reading, fault: WHY.unread };
    // `yarn lint` is a script before it is a program.
    const forms = [...command.words.keys()].slice(0, launch.at).map((at) => command.words.slice(at))
      .filter(([word]) => /^(pnpm|yarn|bun)$/.test(word!));
    let call: Call | null = null;
    for (const words of calls.includes(key) ? [] : [...forms, launch.words]) {
      for (const runner of RUNNERS) call ??= runner(words, command, tree);
    }
    if (!call) {
      if (/^(vue-)?tsc$/.test(launch.words[0]!) && role === "build") {
        const { noEmit } = tableAt(tree.json(folderAt(command.folder, "tsconfig.json")), "compilerOptions");
        if (noEmit || within.meaning === "types" || within.meaning === "lint") reading.role = "types";
      }
      const fault = ownFault(reading);
      return { ...reading, fault, role: fault === WHY.unread ? "test" : reading.role };
    }
    const inner = { ...within, calls: [...calls, key] };
    const parts = call.tasks.flatMap((task) => readTask(task, command, inner));
    const meanings = call.tasks.map(({ name }) => meaningOf(name));
    const named = meanings.find(isCheck) ?? meanings.find((meaning) => meaning === "build");
    const fault = meanings.includes("publish")
      ? WHY.publishes
      : command.words.slice(0, launch.at).includes("sudo")
      ? WHY.machine
      : named && parts.flatMap(programsIn).every((part) => part.role === "chore")
      ? WHY.nothing
      : undefined;
    return {
      ...reading,
      role: named ?? (meanings.includes("aside") ? "chore" : "other"),
      takes: call.takes,
      parts,
      fault,
    };
  }

  return (step) => {
    const readings = commandsIn(step.script, step).map((command) =>
      read(command, { source: step.source, calls: [] })
    );
    // A program that oah does not know counts where its file's name, its step's name or an option says that it checks.
    for (const reading of readings.filter(({ role }) => role === "other")) {
      const { folder, words } = reading.command;
      const own = words.slice(reading.at, reading.at + 2)
        .find((word) => /[./]/.test(word) && tree.has(folderAt(folder, word)));
      const isNamed = (own || reading.takes || readings.length === 1) && NAMES_A_CHECK.test(step.name ?? "");
      const meaning = (own ? meaningOf(own) : undefined) ?? (isNamed ? meaningOf(step.name!) : undefined) ??
        (words.includes("--check") ? "lint" : undefined);
      if (isCheck(meaning)) guess([reading], meaning);
    }
    return readings;
  };
}
