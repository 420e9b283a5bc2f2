import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

export type GapState = Record<never, never>;

export function updateGap(_state: { gap?: GapState }, _event: Recorded<TaskEvent>): void {}
