import { DEFAULT_CORRECTIONS, DEFAULT_LABEL, DEFAULT_POLL_SECONDS } from "../../factory/defaults.ts";
import { listIssues, runFactory } from "../../factory/factory.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";

/** GitHub's own limit. */
const MAX_LABEL = 50;
const MAX_POLL_SECONDS = 86_400;
/** GraphQL's Int has 32 bits. */
const MAX_ISSUE = 2 ** 31 - 1;

interface Flags {
  label?: string;
  once?: boolean;
  issue?: number;
  list?: boolean;
  pollSeconds?: number;
  maxCorrections?: number;
  maxCalls?: number;
  maxMinutes?: number;
  maxUsd?: number;
}

export const factory: Handler<Flags> = async (terminal, flags) => {
  const { label = DEFAULT_LABEL, pollSeconds = DEFAULT_POLL_SECONDS, issue = null } = flags;
  const wrong = (message: string) => refuse("OAH_USAGE", message, { next: "oah factory --help" });
  if (!label.trim() || [...label].length > MAX_LABEL) wrong(`--label takes 1 to ${MAX_LABEL} characters.`);
  if (pollSeconds < 1 || pollSeconds > MAX_POLL_SECONDS) {
    wrong(`--poll-seconds takes 1 to ${MAX_POLL_SECONDS}.`);
  }
  if (flags.pollSeconds && (flags.once || flags.list)) wrong("--once and --list do not poll.");
  if (issue !== null && issue > MAX_ISSUE) wrong("--issue takes the number of an issue.");
  const limits = Object.entries({ calls: flags.maxCalls, minutes: flags.maxMinutes, usd: flags.maxUsd });
  const orders = {
    label: label.trim(),
    issue,
    maxCorrections: flags.maxCorrections ?? DEFAULT_CORRECTIONS,
    limits: Object.fromEntries(limits.filter(([, limit]) => limit !== undefined)),
  };
  const session = await openSession(terminal, { recording: !flags.list });
  return flags.list
    ? await listIssues(session, orders)
    : await runFactory(session, orders, flags.once ? null : pollSeconds);
};
