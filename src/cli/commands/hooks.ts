import { openSession, type Session } from "../../platform/repository.ts";
import { duration } from "../../platform/text.ts";
import { describeChanges, type Planned } from "../../setup/changes.ts";
import { hookAdvice, type HookStatus, hookStatus } from "../../setup/hook_status.ts";
import { installHooks, uninstallHooks } from "../../setup/hooks.ts";
import type { Handler, Result } from "../terminal/result.ts";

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
  const advice = flags.dryRun ? null : hookAdvice(session, await hookStatus(session, kinds));
  return { ...result, next: advice ?? "oah hooks status" };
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
    next: hookAdvice(session, hooks) ?? null,
  };
};
