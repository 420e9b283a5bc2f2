import { resolve } from "pathe";
import { type GapRequest, openGap } from "../../app/gap.ts";
import { type Gap, listGaps } from "../../modes/gap/list.ts";
import { median } from "../../modes/optimize/noise.ts";
import { refuse } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { openSession } from "../../platform/repository.ts";
import { duration } from "../../platform/text.ts";
import { inColumns } from "../columns.ts";
import { drive, type DriveFlags } from "../drive.ts";
import type { Handler } from "../result.ts";

const HOUR_MS = 3_600_000;

type AddFlags = Omit<GapRequest, "request"> & DriveFlags & { file?: string };

export const add: Handler<AddFlags> = async (terminal, flags, [words]) => {
  if ((words === undefined) === (flags.file === undefined)) {
    refuse("OAH_USAGE", "Give the regression either in words or with --file.", {
      next: 'oah gap add "what went wrong"',
    });
  }
  const request = words ?? requireText(resolve(terminal.cwd, flags.file!));
  const task = await openGap(await openSession(terminal), { ...flags, request });
  terminal.report({
    kind: "did",
    ok: true,
    text: `gap recorded; task ${task.name} in ${task.state.worktree}`,
  });
  return await drive(terminal, task, flags);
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
        ...{ gate: gap.id, title: gap.title, state: gap.state, task: gap.task, branch: gap.branch },
        ...{ opened_at: iso(gap.openedAt), closed_at: iso(gap.closedAt), gate_removed: gap.unguarded },
        seconds_to_close: gap.state === "closed" ? Math.round(ageOf(gap, now) / 1000) : null,
      })),
      median_seconds_to_close: usual && Math.round(usual / 1000),
    },
    lines: gaps.length === 0 ? ["No gap is on record."] : [...inColumns(rows), total],
    next: mine ? `oah status ${mine}` : gaps.length === 0 ? 'oah gap add "what went wrong"' : null,
  };
};
