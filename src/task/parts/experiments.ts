import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

export type ExperimentsState = Record<never, never>;

export function updateExperiments(
  _state: { experiments?: ExperimentsState },
  _event: Recorded<TaskEvent>,
): void {}
