import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

export type DesignState = Record<never, never>;

export function updateDesign(_state: { design?: DesignState }, _event: Recorded<TaskEvent>): void {}
