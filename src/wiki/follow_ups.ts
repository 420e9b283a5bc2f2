// The minor findings of reviews, and what has become of them. Only a closing by hand is recorded; the rest follows
// from the tasks' own events, so no way of landing can miss it.
import type { Recorded, Store } from "../platform/store.ts";
import { shortened } from "../platform/section.ts";
import { linesOf } from "../platform/text.ts";
import type { Ending, Finding, TaskEvent } from "../task/events.ts";
import { followUps } from "../task/review_state.ts";
import { dayOf } from "./markdown.ts";

type EventOf<Type> = Extract<TaskEvent, { type: Type }>;

/** Its key is the follow-up's id. */
export interface FollowUpClosed {
  type: "follow-up-closed";
}

export interface FollowUp extends Pick<Finding, "severity" | "title" | "detail" | "path" | "line"> {
  /** `TASK/R1-F2` */
  id: string;
  task: string;
  finding: string;
  date: string;
  /** The commit that it was found in. */
  head: string;
  /** Null while its task is open. */
  ended: Ending["how"] | null;
  /** The open task that was made from it. */
  taken_by: string | null;
}

interface Reviewed {
  name: string;
  /** The id of the event that opened it. */
  since: number;
  request: string;
  ended: Ending["how"] | null;
  reviews: Recorded<EventOf<"reviewed">>[];
}

/** The last line of a request, which ties its task to the follow-ups. */
const MENDS = /(?:^|\n)Follow-ups?: (.+)$/;

/** The request of a task that is to mend them. */
export function requestFor(chosen: FollowUp[]): string {
  const parts = chosen.map(({ title, detail, path, line }) =>
    [
      shortened(title, 200),
      `A reviewer found this${path ? ` in ${shortened(path, 200)}${line ? `:${line}` : ""}` : ""}. Mend it.`,
      ...linesOf(detail).map((each) => `> ${each}`),
    ].join("\n")
  );
  return [...parts, `Follow-up: ${chosen.map(({ id }) => id).join(", ")}`].join("\n\n");
}

const askedIn = ({ request }: Reviewed): string[] => MENDS.exec(request)?.[1]?.split(",") ?? [];
const keyOf = (id: string): string => id.trim().toLowerCase();

/** A released name can be used again, so only what came after its last opening counts. */
function tasksIn(store: Store, all: (Recorded<EventOf<"reviewed">> & { key: string })[]): Reviewed[] {
  const reviews = Map.groupBy(all, ({ key }) => keyOf(key));
  return store.latestOfEach<EventOf<"opened">>("opened").map(({ id: since, origin: { name, request } }) => {
    const closed = store.latest<EventOf<"closed">>("closed", name);
    return {
      name,
      since,
      request: request ?? "",
      ended: closed && closed.id > since ? closed.ending.how : null,
      reviews: reviews.get(keyOf(name))?.filter(({ id }) => id > since) ?? [],
    };
  });
}

/** Those that nobody has closed and no landed task has mended, the newest task's first. */
export function openFollowUps(store: Store): FollowUp[] {
  const all = store.keyed<EventOf<"reviewed">>("reviewed");
  if (all.every(({ round }) => round.findings.length === 0)) return [];
  const tasks = tasksIn(store, all);
  // By event id, so that nothing closes a follow-up that was raised after it.
  const closings = [
    ...store.keyed<FollowUpClosed>("follow-up-closed").map(({ key, id }) => ({ key, id })),
    ...tasks.filter(({ ended }) => ended === "landed").flatMap((task) => [
      ...askedIn(task).map((key) => ({ key, id: task.since })),
      ...task.reviews.flatMap(({ id, round }) => (round.mended ?? []).map((key) => ({ key, id }))),
    ]),
  ];
  const closedAt = new Map(closings.sort((a, b) => a.id - b.id).map(({ key, id }) => [keyOf(key), id]));
  const takers = new Map(
    tasks.flatMap((task) => task.ended ? [] : askedIn(task).map((id) => [keyOf(id), task.name] as const)),
  );
  return tasks.filter(({ ended }) => ended !== "abandoned").flatMap(({ name: task, ended, reviews }) => {
    const rounds = reviews.map(({ round }) => round);
    const reviewed = { rounds, findings: rounds.flatMap(({ findings }) => findings) };
    const raisedIn = new Map(reviews.flatMap((event) => event.round.findings.map(({ id }) => [id, event])));
    return followUps(reviewed).flatMap(({ id: finding, severity, title, detail, path, line }) => {
      const [id, raised] = [`${task}/${finding}`, raisedIn.get(finding)!];
      if ((closedAt.get(keyOf(id)) ?? 0) > raised.id) return [];
      const found = { id, task, finding, date: dayOf(raised.at), head: raised.round.head };
      const fate = { ended, taken_by: takers.get(keyOf(id)) ?? null };
      return { ...found, severity, title, detail, path, line, ...fate };
    });
  });
}
