// Writes a chosen command as one line that runs from the top of a worktree.
import { relative } from "pathe";
import type { Platform } from "../../platform/context.ts";
import { posixWord } from "../../platform/shell_words.ts";
import { inFolder, SECRET, TOP, topFrom, UNKNOWN } from "./base/shell.ts";
import { BUILD_FOLDER, type Candidate } from "./candidates.ts";
import { mattersToChecks } from "./ci/variables.ts";
import { programsIn, type Reading } from "./base/reading.ts";

/** What a package's script finds on the machine, and not among its packages. */
const ON_THE_MACHINE =
  /\/|^(node|npm|npx|pnpm|yarn|bunx?|deno|(ba)?sh|env|make|just|cargo|go|python3?|uv|php|composer|cp|mv|git|test)$/;
/** These watch unless they believe that they are in CI. */
const watchesOutsideCi = ({ words }: Reading) =>
  /^(react-scripts|craco)$/.test(words[0]!) ||
  (words[0] === "vitest" && !words.some((word) => /^(--)?run$/.test(word)));

function settingsOf(reading: Reading): string[] {
  const { env, folder } = reading.command;
  const own = Object.entries(env).flatMap(([name, given]) => {
    const value = given.replaceAll(TOP, topFrom(folder));
    if (!mattersToChecks(name) || /^$|^[/~]|\p{Cc}|\$(?!PWD\b)/u.test(value)) return [];
    return `${name}=${value.includes("$") ? `"${value.replace(/["`\\]/g, "\\$&")}"` : posixWord(value)}`;
  });
  return [...programsIn(reading).some(watchesOutsideCi) ? ["CI=true"] : [], ...own];
}

/** Python's programs come from the environment that set-up made, however CI started them. */
function inEnvironment({ command: { words, written }, at }: Reading, python: string): string[] {
  const start = words.findIndex((word, index) => index >= at || /(^|\/)(python[\d.]*|coverage)$/.test(word));
  const [first = "", ...rest] = written.slice(start);
  const program = first.replace(/^\S*(env\w*|\$\S*)\/(bin|Scripts)\//, "").replace(/(?<=^\w+)@.*/, "");
  const settings = written.slice(0, start).filter((word) => /^\w+=/.test(word));
  return [
    ...settings.length > 0 ? ["env", ...settings] : [],
    ...program.endsWith(".py") && !program.includes("/") ? [python] : [],
    program.replace(/^python[\d.]*$/, python),
    ...rest,
  ];
}

/** `entry` is what the command's packages want before it. */
function commandLine(reading: Reading, entry: string, platform: Platform): string {
  const { command, launcher = "", takes, language } = reading;
  const python = entry || platform === "windows" ? "python" : "python3";
  const words = language === "python" && !takes ? inEnvironment(reading, python) : command.written;
  const needsLauncher = !ON_THE_MACHINE.test(command.words[0]!) && language !== "python";
  const line = (needsLauncher ? launcher : "") + words.join(" ").replaceAll(TOP, topFrom(command.folder));
  const [before, prefix] = entry.endsWith("&& ") ? [entry, ""] : ["", entry];
  return before + [...settingsOf(reading), prefix + line].join(" ");
}

export function checkOf(
  { builds, reading }: Candidate,
  entryOf: (reading: Reading) => string,
  platform: Platform,
): string {
  let here = ".";
  const lines = [...builds, reading].map((each) => {
    const move = relative(`/${here}`, `/${each.command.folder}`) || ".";
    here = each.command.folder;
    const line = inFolder(move, commandLine(each, entryOf(each), platform));
    return move === BUILD_FOLDER ? `mkdir -p ${move} && ${line}` : line;
  });
  // An environment stays active.
  return lines.join(" && ").replace(/(\. \.venv\/\w+\/activate && )((?:(?!cd ).)*?)\1/g, "$1$2");
}

/** A command that was left out, as the project wrote it. */
export const quoted = ({ command: { folder, written } }: Reading): string =>
  inFolder(folder.includes("$") ? "." : folder, written.join(" ")).replaceAll(TOP, ".").replaceAll(
    SECRET,
    "…",
  )
    .replaceAll(UNKNOWN, "…").replaceAll("$OAH_UNKNOWN", "…").replace(/\s+/g, " ").slice(0, 200);

const TITLES = {
  test: ["The project's tests pass", "The tests in FOLDER pass"],
  lint: ["The lint finds nothing", "The lint finds nothing in FOLDER"],
  format: ["The files are formatted", "The files in FOLDER are formatted"],
  types: ["The types are right", "The types in FOLDER are right"],
  build: ["The project builds", "FOLDER builds"],
};

/** The gates' titles. Those that would be the same also name their program or script. */
export function titlesOf(gates: Candidate[]): string[] {
  const plain = gates.map(({ kind, reading: { command: { folder } } }) =>
    TITLES[kind][Number(folder !== ".")]!.replace("FOLDER", () => folder.replace(/\s+/g, " "))
  );
  return gates.map(({ reading: { words, takes } }, at) => {
    const name = takes ? words.findLast((word) => /^\w[\w:.-]*$/.test(word)) ?? words[0] : words[0];
    return plain.filter((title) => title === plain[at]).length > 1 ? `${plain[at]} (${name})` : plain[at]!;
  });
}
