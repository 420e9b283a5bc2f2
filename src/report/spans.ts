import type { Stage } from "../platform/config.ts";
import type { Recorded } from "../platform/store.ts";
import type { CallEnd, CallStart, TaskEvent } from "../task/events.ts";
import { laneHistories, lengthOf, type Stretch } from "../task/lanes.ts";

export type TimelineRow = Stage | "set-up" | "gates" | "measuring" | "waiting";

export const LANES: Record<TimelineRow, string> = {
  "set-up": "Set-up",
  "plan": "Plan",
  "initial": "Build",
  "gates": "Gates",
  "measuring": "Measuring",
  "review": "Review",
  "correction": "Correction",
  "waiting": "Outage",
};

/** One stretch of work. */
export interface TimelineSpan {
  lane: TimelineRow;
  /** The id of the task's lane that it ran in, beside others. */
  strand?: string;
  label: string;
  at: number;
  ms: number;
  /** `baseline` is a gate that failed before the work, as it should. */
  state: "ok" | "failed" | "baseline" | "open";
  result: string;
  /** For an engine call. Its `end` is null until the engine returns. */
  call: { engine: string; end: CallEnd | null } | null;
}

/** Time that spans share counts once. */
export const timeOf = (spans: TimelineSpan[]): number =>
  lengthOf(spans.map(({ at, ms }): Stretch => [at, at + ms]));

function callSpan({ stage, label, engine }: CallStart, at: number, end: CallEnd): TimelineSpan {
  const { failure, ms } = end;
  const result = failure ? `failed, ${failure.message}` : "done";
  return { lane: stage, label, at, ms, state: failure ? "failed" : "ok", result, call: { engine, end } };
}

function ownSpans(history: Recorded<TaskEvent>[], now: number | null): TimelineSpan[] {
  const spans: TimelineSpan[] = [];
  let open: Recorded<{ call: CallStart }> | null = null;
  let returned: CallEnd | null = null;
  let started = false;
  const ended = ({ at, ms }: Recorded<{ ms: number }>, span: Omit<TimelineSpan, "at" | "ms" | "call">) =>
    spans.push({ ...span, at: at - ms, ms, call: null });
  for (const event of history) {
    started ||= event.type === "adopted" || event.type === "step-started" ||
      (event.type === "call-started" && event.call.before !== null);
    if (event.type === "call-started") [open, returned] = [event, null];
    else if (event.type === "call-returned") returned = event.end;
    else if (event.type === "call-finished" && open) {
      spans.push(callSpan(open.call, open.at, event.end));
      open = null;
    } else if (event.type === "gate-ran") {
      const { ref, outcome } = event;
      const isBaseline = !started && outcome === "failed" && !ref.startsWith("standing:");
      const state = outcome === "passed" ? "ok" : isBaseline ? "baseline" : "failed";
      const label = `gate ${ref}${started ? "" : " before the work"}`;
      ended(event, { lane: "gates", label, state, result: outcome });
    } else if (event.type === "room-used") {
      ended(event, { lane: "gates", label: event.label, state: "ok", result: "done" });
    } else if (event.type === "set-up") {
      const [state, result] = event.tree ? ["ok", "done"] as const : ["failed", "failed"] as const;
      ended(event, { lane: "set-up", label: "set-up", state, result });
    } else if (event.type === "measured") {
      ended(event, { lane: "measuring", label: "measure", state: "ok", result: "done" });
    } else if (event.type === "waited" && event.ms > 0) {
      ended(event, { lane: "waiting", label: "wait for the engine's service", state: "ok", result: "done" });
    }
  }
  if (!open) return spans;
  const { call: { stage, label, engine }, at } = open;
  if (returned) return [...spans, callSpan(open.call, at, returned)];
  const [ms, result] = now === null ? [0, "cut off"] : [Math.max(0, now - at), "running"];
  return [...spans, { lane: stage, label, at, ms, state: "open", result, call: { engine, end: null } }];
}

/** `now` is null unless the task is running. */
export function spansOf(history: Recorded<TaskEvent>[], now: number | null): TimelineSpan[] {
  const own = ownSpans(history, now);
  const inLanes = [...laneHistories(history)].flatMap(([strand, events]) =>
    ownSpans(events, now).map((span) => ({ ...span, strand }))
  );
  return [...own, ...inLanes].sort((a, b) => a.at - b.at);
}
