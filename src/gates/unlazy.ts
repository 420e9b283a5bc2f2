import { join, resolve } from "pathe";
import relay from "../../templates/unlazy-relay.mjs" with { type: "text" };
import type { Context } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { exists, makeFolder, scratchFolder, writeText } from "../platform/files.ts";
import { Git } from "../platform/git.ts";
import { dataFolder, homeFolder } from "../platform/paths.ts";
import { type Captured, captureProgram } from "../platform/process.ts";
import { findProgram, findShell } from "../platform/programs.ts";
import { inTurn, posixWord, shellWord } from "../platform/shell_words.ts";
import { decode } from "../platform/text.ts";
import { byExpectation, couldNotStart, type Runner, unfinished, type Verdict, verdictOn } from "./runner.ts";

export const UNLAZY_PIN = "16671491f6679ad9378f52604d3bc2415b4120c7";
export const UNLAZY_URL = "https://github.com/Leonxlnx/unlazy";
/** Of each stream, as with the built-in runner. */
const KEPT_BYTES = 8 << 20;
const MAX_TIMEOUT_SECONDS = 86_400;
/** The line under a FAIL. It starts with unlazy's own trouble, if it had any. */
const FAILURE =
  /^ {2}FAIL GATES:G1: .*\r?\n +(?:(.*?); )??exit=(\w+)(?: signal=(\w+))?; EXPECT=.*?; output=/m;

/** Not from the context's folder, which is the worktree: the user wrote it from where they stand. */
export const unlazyFolder = (env: Context["env"]): string =>
  resolve(Deno.cwd(), env.OAH_UNLAZY_DIR || join(homeFolder(env), ".agents/skills/unlazy"));

/** Other versions pass a check that exits non-zero, so only the pinned commit will do. */
export async function pinnedUnlazy({ env }: Context): Promise<string> {
  const folder = unlazyFolder(env);
  const script = join(folder, "scripts/gate-check.mjs");
  const git = `git -C ${shellWord(folder)}`;
  const pin = `${git} checkout --detach ${UNLAZY_PIN}`;
  const install = inTurn(`git clone ${UNLAZY_URL} ${shellWord(folder)}`, pin);
  if (!exists(script)) refuse("OAH_UNLAZY_MISSING", `unlazy is not in ${folder}.`, { next: install });
  // git would otherwise answer for a repository further up, such as one of dotfiles.
  if (!exists(join(folder, ".git"))) {
    refuse("OAH_UNLAZY_UNPINNED", `unlazy in ${folder} is not a git checkout, so its version is unknown.`, {
      next: `Move that folder aside, then: ${install}`,
    });
  }
  if (await new Git(folder, env).ask(["rev-parse", "HEAD"]) !== UNLAZY_PIN) {
    refuse("OAH_UNLAZY_UNPINNED", `unlazy in ${folder} is not at the pinned commit.`, {
      next: inTurn(`${git} fetch`, pin),
    });
  }
  return script;
}

/** Only a report of this very gate is a verdict; an exit code alone could be Node's own. */
export function readVerdict(result: Captured): Pick<Verdict, "outcome" | "why" | "isInconclusive"> {
  if (result.ok && /^ALL MET \(/m.test(result.stdout)) return { outcome: "passed", why: "" };
  const [, trouble, exit, signal] = FAILURE.exec(result.stdout) ?? [];
  if (result.code !== 1 || exit === undefined) {
    return { outcome: "unrunnable", why: `unlazy exited with ${result.code} and gave no verdict` };
  }
  if (trouble) return { outcome: "unrunnable", why: `unlazy reports: ${trouble}` };
  return {
    outcome: "failed",
    why: signal ? `ended by ${signal}` : `exit ${exit}`,
    ...couldNotStart(Number(exit)) && { isInconclusive: true },
  };
}

const keptIn = (file: string): string =>
  exists(file) ? decode(Deno.readFileSync(file).subarray(-KEPT_BYTES)) : "";

/**
 * Gives unlazy one gate at a time, in a ledger outside the tree, with approvals that last for this run only. It rules
 * on how the check ended. The output goes round it, through the relay, so `EXPECT` is matched here.
 */
export const unlazyRunner: Runner = async (context, check, totalMs) => {
  const script = await pinnedUnlazy(context);
  const node = findProgram("node", context) ??
    refuse("OAH_NODE_MISSING", "unlazy needs Node, which is not on PATH.");
  using scratch = scratchFolder(`${dataFolder(context)}/scratch`);
  const root = makeFolder(`${scratch.path}/ledger`);
  const ledger = `${root}/GATES.md`;
  const shell = findShell(context);
  writeText(`${scratch.path}/relay.mjs`, relay);
  writeText(
    `${scratch.path}/check.json`,
    JSON.stringify({ shell, command: check.command, keptBytes: KEPT_BYTES }),
  );
  const command = `exec ${posixWord(node)} ${posixWord(`${scratch.path}/relay.mjs`)}`;
  writeText(ledger, `- [ ] G1: check\n  CHECK: ${command}\n  EXPECT: /^/\n  EVIDENCE: pending\n`);
  // oah's own deadline comes first, so that a timeout is never taken for a failure.
  const seconds = Math.min(Math.ceil(totalMs / 1000) + 10, MAX_TIMEOUT_SECONDS);
  const flags = {
    timeout: String(seconds),
    shell,
    cwd: join(context.cwd, check.cwd ?? ""),
    root,
  };
  const result = await captureProgram(context, {
    argv: [
      node,
      script,
      "--approve",
      ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]),
      "--",
      ledger,
    ],
    cwd: context.cwd,
    env: { ...context.env, UNLAZY_APPROVAL_DIR: `${scratch.path}/approved` },
    totalMs,
  });
  const ran = {
    ...result,
    stdout: keptIn(`${scratch.path}/stdout`),
    stderr: keptIn(`${scratch.path}/stderr`),
  };
  const cut = unfinished(ran, totalMs);
  if (cut) return cut;
  const { outcome, why, isInconclusive } = readVerdict(result);
  if (outcome === "passed") return await byExpectation(ran, check.expect);
  return {
    ...verdictOn(outcome === "failed" ? ran : result, outcome, why),
    ...isInconclusive && { isInconclusive },
  };
};
