import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

export type EvolutionState = Record<never, never>;

export function updateEvolution(_state: { evolution?: EvolutionState }, _event: Recorded<TaskEvent>): void {}
