import type { Failure } from "../task/events.ts";

const KINDS: Record<number, Failure["kind"]> = {
  401: "auth",
  402: "billing",
  403: "denied",
  404: "model",
  413: "request",
  429: "limit",
};

/** What an HTTP status says, where the engine's own words say nothing more. */
export function kindOfStatus(status: number | undefined): Failure["kind"] | null {
  return !status ? null : KINDS[status] ?? (status >= 500 ? "overload" : null);
}
