import type { Stage } from "../platform/config.ts";
import type { Recorded } from "../platform/store.ts";
import type { CallEnd, CallStart, TaskEvent } from "../task/events.ts";
import { laneHistories } from "../task/lanes.ts";
import type { Route } from "../task/route.ts";

/** One call, fit to share: it holds no prompt, path or task name. */
export interface CallRecord
  extends Pick<Route, "tier" | "floor" | "profile" | "effort" | "rerank" | "confidence"> {
  day: string;
  stage: Stage;
  purpose: string;
  engine: string;
  axes: Route["axes"];
  tier_from: Route["tierFrom"];
  raised_by: Route["raisedBy"];
  model_from: Route["modelFrom"];
  model_asked: string | null;
  /** As the engine reported it, where it does. */
  model_ran: string | null;
  /** `ok`, or the kind of failure. */
  outcome: string;
  /** Whether the gates that ran on its edits all passed. Null where none ran. */
  gates_passed: boolean | null;
  /** For a build: the rounds until a review first found nothing serious. Null until one has. */
  review_rounds: number | null;
  usd: number | null;
  estimated?: true;
  tokens: CallEnd["tokens"];
  ms: number;
}

/** A local model may be named by its file. */
const withoutFolders = (model: string | null): string | null => model?.replace(/^[^]*[\\/]/, "") ?? null;

function recordOf({ stage, purpose, engine }: CallStart, route: Route, end: CallEnd, at: number): CallRecord {
  const { axes, tier, floor, profile, effort, rerank, confidence } = route;
  return {
    day: new Date(at).toISOString().slice(0, 10),
    stage,
    purpose: purpose.kind,
    engine,
    axes,
    tier,
    floor,
    tier_from: route.tierFrom,
    raised_by: route.raisedBy,
    rerank,
    confidence,
    profile,
    model_from: route.modelFrom,
    model_asked: withoutFolders(route.model),
    model_ran: withoutFolders(end.model),
    effort,
    outcome: end.failure?.kind ?? "ok",
    gates_passed: null,
    review_rounds: null,
    usd: end.usd,
    ...end.isEstimate && { estimated: true },
    tokens: end.tokens,
    ms: end.ms,
  };
}

/** The calls in one task's history, each with what came of it. */
export function recordsIn(history: Recorded<TaskEvent>[]): CallRecord[] {
  const records: CallRecord[] = [];
  let open: CallStart | null = null;
  /** The call whose edits the gates now see, and each gate's last word on them, since a flaky one runs twice. */
  let edit: { record: CallRecord; gates: Map<string, boolean> } | null = null;
  let build: { record: CallRecord; rounds: number } | null = null;
  for (const event of history) {
    if (event.type === "opened") [edit, build] = [null, null];
    else if (event.type === "adopted" || event.type === "based") edit = null;
    else if (event.type === "call-started") open = event.call;
    else if (event.type === "call-finished" && open?.route) {
      const record = recordOf(open, open.route, event.end, event.at);
      records.push(record);
      if (open.before) edit = event.end.failure ? null : { record, gates: new Map() };
      if (open.purpose.kind === "build" && !event.end.failure) build = { record, rounds: 0 };
    } else if (
      event.type === "gate-ran" && edit && (event.outcome === "passed" || event.outcome === "failed")
    ) {
      edit.gates.set(event.gate, event.outcome === "passed");
      edit.record.gates_passed = edit.gates.values().every(Boolean);
    } else if (event.type === "reviewed" && build) {
      build.rounds++;
      if (event.round.outcome === "converged") build.record.review_rounds ??= build.rounds;
    }
  }
  return [...records, ...[...laneHistories(history).values()].flatMap(recordsIn)];
}
