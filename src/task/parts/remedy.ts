import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

export type RemedyState = Record<never, never>;

export function updateRemedy(_state: { remedy?: RemedyState }, _event: Recorded<TaskEvent>): void {}
