import type { Code } from "./codes.ts";

export type Env = Readonly<Record<string, string>>;
export type Platform = typeof Deno.build.os;

export type OnSpawn = (pid: number, what: "program" | "git") => void;

export interface Spend {
  calls: number;
  usd: number;
  /** Calls whose engine named no price. Unknown cost is not zero. */
  unpriced: number;
  /** Some of `usd` is worked out from tokens. */
  estimated?: boolean;
}

export type Progress =
  | { kind: "doing"; text: string; spend?: Spend; at?: number }
  | { kind: "did"; text: string; ok: boolean; spend?: Spend; at?: number }
  | { kind: "shown"; title: string; lines: string[] }
  | { kind: "notice"; code: Code; text: string };

/** The addresses of the only two services that oah itself talks to. */
interface Services {
  epoch: string;
  typesafe: string;
}

/** Everything that the code below the doors may know about the outside world. */
export interface Context {
  cwd: string;
  env: Env;
  platform: Platform;
  signal: AbortSignal;
  report(progress: Progress): void;
  /** Told of each process that may outlive oah if it dies, so that the next oah can find it. */
  onSpawn?: OnSpawn;
  /** The user passed `--offline`: shared leases are not asked for, and that is recorded. */
  offline?: boolean;
  /** Without them, oah sends no request. */
  services?: Services;
}

/** Resolves after `ms`, or rejects at once with the signal's reason. */
export function sleep(ms: number, signal = new AbortController().signal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      signal.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal.addEventListener("abort", abort, { once: true });
  });
}

export const isWorker = (env: Env): boolean => env.OAH_WORKER === "1";
