// Shows a diff as git would: in its colours, through its pager. git does not print it, since it passes on whatever
// control characters a file holds.
import type { Context } from "../../platform/context.ts";
import { Git } from "../../platform/git.ts";
import { findShell } from "../../platform/programs.ts";
import { encode } from "../../platform/text.ts";
import { keyboard } from "./environment.ts";
import { write } from "./write.ts";

type Place = Omit<Context, "report">;

/** git's slots in `color.diff`, with its defaults. */
const COLOURS = { meta: "bold", frag: "cyan", old: "red", new: "green" };
const SLOTS: Record<string, string> = { "@": "frag", "-": "old", "+": "new" };
/** The shell's exit codes for a program that it could not start. */
const NOT_STARTED = [126, 127];

async function coloured(git: Git, lines: string[]): Promise<string[]> {
  if (git.env.NO_COLOR || await git.ask(["config", "--get-colorbool", "color.diff", "true"]) !== "true") {
    return lines;
  }
  const codes = new Map(
    await Promise.all(
      Object.entries(COLOURS).map(async ([slot, usual]) =>
        [slot, await git.ask(["config", "--get-color", `color.diff.${slot}`, usual])] as const
      ),
    ),
  );
  let inHeader = false;
  return lines.map((line) => {
    inHeader = line.startsWith("diff --git ") || (inHeader && !line.startsWith("@@"));
    const code = codes.get(inHeader ? "meta" : SLOTS[line.charAt(0)] ?? "");
    return code ? `${code}${line}\x1b[m` : line;
  });
}

/** The command that `git diff` would page with, or null. */
async function pagerOf(git: Git): Promise<string | null> {
  const isOn = await git.ask(["config", "--type=bool", "pager.diff"]);
  if (isOn === "false") return null;
  const own = isOn === null && git.env.GIT_PAGER === undefined
    ? await git.ask(["config", "pager.diff"])
    : null;
  const command = own ?? await git.ask(["var", "GIT_PAGER"]);
  return command && command !== "cat" ? command : null;
}

/** False if the pager could not be started. */
async function runPager(place: Place, command: string, text: string): Promise<boolean> {
  const child = new Deno.Command(findShell(place), {
    // The shell must outlast a Ctrl-C that the pager takes as a key.
    args: ["-c", `trap : INT\n${command}`],
    cwd: place.cwd,
    clearEnv: true,
    // As git sets them.
    env: { LESS: "FRX", LV: "-c", ...place.env },
    stdin: "piped",
    stdout: "inherit",
    stderr: "inherit",
    signal: place.signal,
  }).spawn();
  keyboard.isLent = true;
  // The reader may quit before the end.
  ReadableStream.from([encode(text)]).pipeTo(child.stdin).catch(() => {});
  const { code } = await child.status.finally(() => keyboard.isLent = false);
  place.signal.throwIfAborted();
  return !NOT_STARTED.includes(code);
}

/** `lines` hold no control character but a tab, and the CR of a line's end. */
export async function pageDiff(place: Place, lines: string[]): Promise<void> {
  const git = new Git(place.cwd, place.env);
  const [shown, pager] = await Promise.all([
    coloured(git, lines.map((line) => line.replace(/\r$/, "^M"))),
    pagerOf(git),
  ]);
  const text = `${shown.join("\n")}\n`;
  if (!pager || !await runPager(place, pager, text)) write(Deno.stdout, text);
}
