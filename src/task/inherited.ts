import type { Recorded } from "../platform/store.ts";
import { unique } from "../platform/text.ts";
import type { TaskEvent } from "./events.ts";
import { isUsers } from "./review_state.ts";
import type { TaskState } from "./state.ts";

export function updateTakeover(state: TaskState, event: Recorded<TaskEvent>): void {
  if (event.type !== "inherited") return;
  const { series } = state;
  const { rounds, findings, open } = event;
  series.rounds.push(...rounds);
  series.findings.push(...findings.map((finding) => ({ ...finding, history: [] })));
  series.open = unique([...series.open.filter((id) => rounds.length === 0 || isUsers(id)), ...open]);
  if (rounds.length > 0) {
    const undecided = rounds.at(-1)!.outcome === "needs-decision" && open.some((id) => !isUsers(id));
    Object.assign(series, { undecided, decision: null, failures: [] });
  }
  state.record.remarks.push(...event.remarks);
  state.inheritedFrom = event.from ?? "another clone";
  state.waivers = { ...event.waivers, ...state.waivers };
  state.onBase = { ...event.onBase, ...state.onBase };
  if (event.spend.calls > state.spend.calls) state.spend = event.spend;
  state.authors = unique([...state.authors, ...rounds.at(-1)?.authors ?? []]);
  state.commits ||= 1;
  state.started = true;
  state.implemented ||= event.implemented;
}
