import type { Context, Env } from "../../platform/context.ts";
import { type Captured, captureProgram } from "../../platform/process.ts";
import { posixWord, powerShellString } from "../../platform/shell_words.ts";
import type { Task } from "../../task/task.ts";

const TIMEOUT_MS = 20_000;
/** A tmux server keeps the environment that it starts in, so it gets no key, and no mark by which oah would end it. */
const PASSED =
  /^(PATH|PATHEXT|HOME|USER|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|COMSPEC|SHELL|TERM|LANG|LC_\w+|TMPDIR|TE?MP|TMUX\w*|XDG_\w+|DENO_DIR|ORCA_\w+)$/i;

interface PaneHost {
  task: Task;
  /** tmux, or Orca's CLI. */
  program: string;
  oah: string;
}

function ask({ task: { session, state }, program }: PaneHost, args: string[]): Promise<Captured> {
  const env: Env = Object.fromEntries(Object.entries(session.env).filter(([name]) => PASSED.test(name)));
  const { platform, signal } = session;
  return captureProgram({ platform, signal }, {
    argv: [program, ...args],
    cwd: state.checkout,
    env,
    totalMs: TIMEOUT_MS,
  });
}

const watching = (
  { task, oah }: PaneHost,
  step?: string,
): string[] => [oah, "watch", task.name, ...step ? ["--step", step] : []];

/** A pane has its host's environment, in which the store may be somewhere else. */
const withStore = (words: string[], folder: string | undefined): string[] =>
  folder ? ["env", `OAH_STATE_DIR=${folder}`, ...words] : words;

/**
 * One window: `oah watch`, and beside it a pane for each step at work. Inside tmux it joins the user's session;
 * otherwise it is on a server of oah's own, which ends with its last pane.
 */
export function tmuxPanes(host: PaneHost): (step: string) => Promise<void> {
  const { session, name } = host.task;
  const isInside = Boolean(session.env.TMUX);
  const title = `oah-${name.replaceAll(".", "_")}`;
  const tmux = (...args: string[]) => ask(host, [...isInside ? [] : ["-L", "oah"], ...args]);
  // Given several words, tmux starts no shell. It takes a semicolon at the end of one for the end of its command.
  const command = (
    step?: string,
  ) => [
    "--",
    ...withStore(watching(host, step), session.env.OAH_STATE_DIR).map((word) => word.replace(/;$/, "\\;")),
  ];
  let window: string | null = null;

  const openWindow = async (): Promise<string> => {
    const flags = ["-d", "-P", "-F", "#{window_id}", "-n", title];
    let made = await tmux("new-window", ...flags, ...isInside ? [] : ["-t", `=${title}:`], ...command());
    if (!made.ok && !isInside) {
      made = await tmux("new-session", ...flags, "-s", title, "-x", "240", "-y", "80", ...command());
    }
    if (!made.ok) throw new Error(made.stderr || made.ended);
    const where = isInside ? `in the tmux window ${title}` : `in tmux: tmux -L oah attach -t ${title}`;
    session.report({ kind: "did", ok: true, text: `the workers are shown ${where}` });
    return made.stdout.trim();
  };
  const split = (target: string, step: string) =>
    tmux("split-window", "-d", "-t", target, ...command(step), ";", "select-layout", "-t", target, "tiled");

  return async (step) => {
    // The window may be full, or the user may have closed it.
    if (window && (await split(window, step)).ok) return;
    const result = await split(window = await openWindow(), step);
    if (!result.ok) throw new Error(result.stderr || result.ended);
  };
}

/** Orca types the command into a shell, which stays open unless it is told to exit. */
export function orcaCommand(words: string[], { platform, env }: Pick<Context, "platform" | "env">): string[] {
  const folder = env.OAH_STATE_DIR;
  if (platform !== "windows") {
    return ["--command", `${withStore(words, folder).map(posixWord).join(" ")}; exit`];
  }
  const store = folder ? `$env:OAH_STATE_DIR = ${powerShellString(folder)}; ` : "";
  return [
    "--shell",
    "powershell.exe",
    "--command",
    `${store}& ${words.map(powerShellString).join(" ")}; exit`,
  ];
}

/** A terminal for each step, in the user's checkout: that is the worktree that Orca knows. */
export function orcaPanes(host: PaneHost): (step: string) => Promise<void> {
  const { session, state: { name, checkout } } = host.task;
  const orca = async (...args: string[]) => {
    const { stdout, stderr, ended } = await ask(host, [...args, "--json"]);
    const reply = await Promise.try(() => JSON.parse(stdout)).catch(() => null);
    if (reply?.ok !== true) throw new Error(String(reply?.error?.message ?? (stderr || stdout || ended)));
    return reply.result;
  };
  let worktree: string | undefined;
  return async (step) => {
    worktree ??= String((await orca("worktree", "show", "--worktree", `path:${checkout}`)).worktree.id);
    await orca(
      ...["terminal", "create", "--worktree", `id:${worktree}`, "--title", `${name}: ${step}`],
      ...orcaCommand(watching(host, step), session),
    );
  };
}
