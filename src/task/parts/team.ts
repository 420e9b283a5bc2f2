import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

export type TeamState = Record<never, never>;

export function updateTeam(_state: { team?: TeamState }, _event: Recorded<TaskEvent>): void {}
