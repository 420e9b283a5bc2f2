import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

export type PullState = Record<never, never>;

export function updatePull(_state: { pull?: PullState }, _event: Recorded<TaskEvent>): void {}
