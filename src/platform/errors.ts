import type { NextAdvice } from "./advice.ts";
import type { Code } from "./codes.ts";

/** Why oah will not go on, as data, so that a pure rule can return one and a door can render it. */
export interface Refusal {
  code: Code;
  message: string;
  /** Evidence, one line each. */
  details?: string[];
  /** What to type next. Without it, the code's remedy is shown. */
  next?: NextAdvice;
}

export class OahError extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.message);
  }
}

export function refuse(code: Code, message: string, more: Pick<Refusal, "details" | "next"> = {}): never {
  throw new OahError({ code, message, ...more });
}

/** Turns a rule's verdict into an error for callers that cannot go on without it. */
export function insist(refusal: Refusal | null): void {
  if (refusal) throw new OahError(refusal);
}

export type Checked<T> = { value: T; problem: null } | { value: null; problem: Refusal };

/** The reverse of `insist`: keeps a refusal as a fact. */
export async function checked<T>(produce: () => T | Promise<T>): Promise<Checked<T>> {
  try {
    return { value: await produce(), problem: null };
  } catch (error) {
    if (error instanceof OahError) return { value: null, problem: error.refusal };
    throw error;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
