import type { ThreadEnd } from "../task/threads.ts";

/** The id goes on a later command line, so nothing else is taken for one. */
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/**
 * Parts an engine's running totals into the call's own figures, and the conversation as the next call will find it.
 * `sizeAfter` is given the conversation's size before the call.
 */
export function ownShare(
  id: string | undefined,
  totals: Record<string, number>,
  earlier: ThreadEnd | undefined,
  sizeAfter: (size: number, own: Record<string, number>) => number,
): { own: Record<string, number>; thread?: ThreadEnd } {
  const before = earlier?.id === id ? earlier : undefined;
  const past = (name: string) => before?.totals[name] ?? 0;
  // A total that has fallen shows that the engine began to count anew.
  const isRunning = Object.entries(totals).every(([name, total]) => total >= past(name));
  const own = Object.fromEntries(
    Object.entries(totals).map(([name, total]) => [name, isRunning ? total - past(name) : total]),
  );
  if (!id || !UUID.test(id)) return { own };
  return { own, thread: { id, isResumed: !!before, size: sizeAfter(before?.size ?? 0, own), totals } };
}
