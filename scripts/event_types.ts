// For `deno task check`. The store's layer cannot import the events' types, so its table is held to them here.
import type { Evidence } from "../src/gates/status.ts";
import type { StepLease } from "../src/leases/writes.ts";
import type { LessonEvent } from "../src/lessons/record.ts";
import { EVENT_FIELDS, type FieldTable } from "../src/platform/event_fields.ts";
import type { CoreEvent } from "../src/task/events.ts";
import type { FollowUpClosed } from "../src/wiki/follow_ups.ts";

EVENT_FIELDS satisfies FieldTable<CoreEvent | Evidence | FollowUpClosed | LessonEvent | StepLease>;
