import type { DriveOptions } from "../../app/drive.ts";
import { addGap, type GapRequest } from "../../app/gap.ts";
import { type Gap, listGaps } from "../../modes/gap/list.ts";
import { median } from "../../modes/optimize/noise.ts";
import type { Refusal } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { duration } from "../../platform/text.ts";
import { inColumns } from "../terminal/columns.ts";
import { wordsIn } from "../terminal/request.ts";
import type { Handler } from "../terminal/result.ts";

const HOUR_MS = 3_600_000;

const NO_REGRESSION: Refusal = {
  code: "OAH_USAGE",
  message: "Give the regression either in words or with --file.",
  next: 'oah gap add "what went wrong"',
};

export const add: Handler<Omit<GapRequest, "request"> & DriveOptions & { file?: string }> = async (
  terminal,
  flags,
  [words],
) => {
  const request = wordsIn(terminal, flags, words, NO_REGRESSION);
  if (request === undefined) return { refusal: NO_REGRESSION };
  return await addGap(terminal.user, await openSession(terminal), { ...flags, request });
};

function span(ms: number): string {
  const hours = Math.floor(ms / HOUR_MS);
  return hours < 48 ? duration(ms) : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

const ageOf = ({ openedAt, closedAt }: Gap, now: number) => Math.max(0, (closedAt ?? now) - openedAt);
const iso = (at: number | null) => at === null ? null : new Date(at).toISOString();

export const list: Handler<object> = async (terminal) => {
  const gaps = await listGaps(await openSession(terminal, { recording: false }));
  const now = Date.now();
  const open = gaps.filter(({ state }) => state === "open");
  const times = gaps.filter(({ state }) => state === "closed").map((gap) => ageOf(gap, now));
  const usual = times.length === 0 ? null : median(times);
  const rows = gaps.map((gap) => [
    `${gap.state} ${{ open: "for", closed: "in", dropped: "after" }[gap.state]} ${span(ageOf(gap, now))}`,
    gap.task ?? gap.branch ?? gap.id.replace("gap-", ""),
    gap.title + (gap.unguarded ? " (its gate has been removed)" : ""),
  ]);
  const total = `${open.length} open, ${times.length} closed${
    usual === null ? "" : `; median time to close ${span(usual)}`
  }`;
  const mine = open.find(({ task }) => task)?.task;
  return {
    data: {
      gaps: gaps.map((gap) => ({
        gate: gap.id,
        title: gap.title,
        state: gap.state,
        task: gap.task,
        branch: gap.branch,
        opened_at: iso(gap.openedAt),
        closed_at: iso(gap.closedAt),
        gate_removed: gap.unguarded,
        seconds_to_close: gap.state === "closed" ? Math.round(ageOf(gap, now) / 1000) : null,
      })),
      median_seconds_to_close: usual && Math.round(usual / 1000),
    },
    lines: gaps.length === 0 ? ["No gap is on record."] : [...inColumns(rows), total],
    next: mine ? `oah status ${mine}` : gaps.length === 0 ? 'oah gap add "what went wrong"' : null,
  };
};
