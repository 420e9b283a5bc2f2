import { resolve } from "pathe";
import { noteFiring } from "../../engines/firings.ts";
import { checkPush } from "../../guard/pre_push.ts";
import { answerEvent, causeOf, letThrough } from "../../hooks/answer.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import { capped, duration } from "../../platform/text.ts";
import { describeChanges, type Planned } from "../../setup/changes.ts";
import { hookAdvice, type HookStatus, hookStatus } from "../../setup/hook_status.ts";
import { installHooks, uninstallHooks } from "../../setup/hooks.ts";
import { newBrokenLinks } from "../../wiki/survey.ts";
import { readInput } from "../hook.ts";
import type { Handler, Result, Terminal } from "../result.ts";

function changed(session: Session, planned: Planned[], dryRun: boolean | undefined): Result {
  const changes = planned.filter(({ action }) => action !== "keep");
  const lines = describeChanges(session, planned, dryRun ? "Would" : "Did");
  return {
    data: { dry_run: Boolean(dryRun), changed: [...new Set(changes.map(({ change }) => change.path))] },
    lines: lines.length > 0 ? lines : ["No hook of oah's is installed."],
  };
}

export const install: Handler<{ shared?: boolean; force?: boolean; dryRun?: boolean }> = async (
  terminal,
  flags,
  kinds,
) => {
  const session = await openSession(terminal);
  const result = changed(session, await installHooks(session, { ...flags, kinds }), flags.dryRun);
  const advice = flags.dryRun ? [] : hookAdvice(session, await hookStatus(session, kinds));
  return { ...result, next: advice.join("\n") || "oah hooks status" };
};

export const uninstall: Handler<{ dryRun?: boolean }> = async (terminal, flags, kinds) => {
  const session = await openSession(terminal);
  return changed(session, await uninstallHooks(session, { ...flags, kinds }), flags.dryRun);
};

function statusLine({ source, hook, state, trust, last_fired, error }: HookStatus): string {
  const fired = last_fired ? `fired ${duration(Date.now() - Date.parse(last_fired))} ago` : "never fired";
  const facts = [state, ...trust ? [trust] : [], fired, ...error ? [`and failed: ${error}`] : []];
  return `${source.padEnd(14)}${hook.padEnd(20)}${facts.join(", ")}`;
}

export const status: Handler<object> = async (terminal, _flags, kinds) => {
  const session = await openSession(terminal);
  const hooks = await hookStatus(session, kinds);
  return {
    data: { hooks },
    lines: hooks.map(statusLine),
    next: hookAdvice(session, hooks).join("\n") || null,
  };
};

/** A commit of some paths only, or with `-a`, has an index of its own. */
async function checkCommit(terminal: Terminal): Promise<Result> {
  const { cwd, env } = terminal;
  let session: Session | undefined;
  try {
    session = await openSession(terminal);
    noteFiring(session, "git", "pre-commit");
    const index = env.GIT_INDEX_FILE ? { GIT_INDEX_FILE: resolve(cwd, env.GIT_INDEX_FILE) } : undefined;
    const { lines, blocks } = await newBrokenLinks(session.git, index);
    const details = capped(lines);
    return blocks
      ? { refusal: { code: "OAH_COMMIT_LINKS", message: "This commit breaks links in the wiki.", details } }
      : { lines: details.map((line) => `oah: ${line}`) };
  } catch (error) {
    const cause = causeOf(error, env);
    if (session) noteFiring(session, "git", "pre-commit", cause);
    return { lines: [letThrough(cause)] };
  }
}

/** The engines' own form of this command never gets here: see `main.ts`. */
export const hook: Handler<object> = async (terminal, _flags, [name]) => {
  if (name === "pre-commit") return await checkCommit(terminal);
  if (Deno.stdin.isTerminal() || (name !== undefined && name !== "worker" && name !== "pre-push")) {
    refuse(
      "OAH_USAGE",
      "oah hook reads an engine's event on standard input; oah hook pre-push reads git's.",
      {
        next: "oah hooks install",
      },
    );
  }
  if (name !== "pre-push") return { data: await answerEvent(readInput, terminal, name === "worker") };
  const session = await openSession(terminal);
  noteFiring(session, "git", name);
  const { text, excess } = readInput();
  if (excess) throw excess;
  await checkPush(session, text);
  return {};
};
