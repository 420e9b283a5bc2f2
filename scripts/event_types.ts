// For `deno task check`: each event that has fields is in the table, and the table names only fields that are required.
import type { Evidence } from "../src/gates/status.ts";
import type { StepLease } from "../src/leases/writes.ts";
import type { LessonEvent } from "../src/lessons/record.ts";
import { EVENT_FIELDS } from "../src/platform/event_fields.ts";
import type { BrowserRun } from "../src/policy/browser/verify.ts";
import type { TaskEvent } from "../src/task/events.ts";

type Needed<T> = { [K in keyof T]-?: undefined extends T[K] ? never : K }[keyof T];
type Item<T> = T extends (infer Each)[] ? Each : NonNullable<T>;
type FieldsOf<T> =
  readonly (Needed<T> | { [K in keyof T]?: K extends Needed<T> ? FieldsOf<Item<T[K]>> : never })[];
type Event = TaskEvent | Evidence | LessonEvent | BrowserRun | StepLease;

EVENT_FIELDS satisfies { [E in Event as Needed<E> extends "type" ? never : E["type"]]: FieldsOf<E> };
