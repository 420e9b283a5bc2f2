import type { CommandHandler } from "dax";
import { ByteTail } from "./byte_tail.ts";
import type { Context, Env } from "./context.ts";
import { messageOf } from "./errors.ts";
import { endTree, signalProcess } from "./process_tree.ts";
import { encode } from "./text.ts";

type Host = Pick<Context, "platform" | "signal" | "onSpawn">;

export interface Program {
  /** The first word is a path from `findProgram`. */
  argv: string[];
  cwd: string;
  /** The whole environment; nothing is inherited. */
  env: Env;
  input?: string;
  totalMs: number;
  /** The longest silence on both outputs. */
  idleMs?: number;
  /** Silence does not count while this says that the program is waiting for a command of its own. */
  isBusy?(): boolean;
  /** Fires when the program has said all that it has to say; it then gets a moment to exit. */
  finished?: AbortSignal;

  onStdout(text: string): void;
  onStderr(text: string): void;
}

export interface Exit {
  /** `lingered`: it finished its work and had to be ended. `unstarted`: stderr says why. */
  ended: "exited" | "timeout" | "idle" | "lingered" | "unstarted";
  code: number;
  ms: number;
}

const LINGER_MS = 5000;
const DRAIN_MS = 500;
/** setTimeout fires at once for anything longer. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Starts a program as the leader of a new process group. dax's own launcher cannot, and it reports a
 * program that a signal ended as exit 0.
 */
function groupLeader(path: string, input: string): CommandHandler {
  return async (command) => {
    const child = new Deno.Command(path, {
      args: command.args,
      cwd: command.cwd,
      clearEnv: true,
      env: command.env,
      detached: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    using _registered = command.registerProcess({ pid: child.pid, path });
    // A program may exit without reading its input.
    ReadableStream.from([encode(input)]).pipeTo(child.stdin).catch(() => {});
    const outputs = [[child.stdout.getReader(), command.stdout], [
      child.stderr.getReader(),
      command.stderr,
    ]] as const;
    const drained = Promise.all(outputs.map(async ([reader, writer]) => {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        await writer.write(read.value);
      }
    }));

    const { code } = await child.status;
    signalProcess(-child.pid, "SIGKILL");
    // A daemon that left the group may hold the pipes open for ever.
    const timer = setTimeout(() => outputs.forEach(([reader]) => reader.cancel()), DRAIN_MS);
    await drained.finally(() => clearTimeout(timer));
    return { code };
  };
}

/**
 * Runs an engine, a check or a tool: closes its input, drains both outputs, holds it to its deadlines and
 * leaves no process behind. Rejects with the signal's reason when the user interrupts.
 */
export async function runProgram(
  context: Host,
  program: Program,
): Promise<Exit> {
  const { CommandBuilder, createExecutableCommand, ProcessTracker } = await import("dax");
  context.signal.throwIfAborted();
  const [path = "", ...args] = program.argv;
  const startedAt = performance.now();
  let ended: Exit["ended"] = "exited";
  let pid: number | undefined;
  let ending: Promise<void> | undefined;
  const givenUp = Promise.withResolvers<{ code: number }>();
  const timers = new Map<string, ReturnType<typeof setTimeout>>();
  const after = (name: string, ms: number, act: () => void) => {
    clearTimeout(timers.get(name));
    timers.set(name, setTimeout(act, Math.min(ms, MAX_TIMER_MS)));
  };
  const end = (why: Exit["ended"]) => {
    if (ending || pid === undefined) return;
    ended = why;
    ending = endTree(pid, context.platform).then(() =>
      after("drain", DRAIN_MS, () => givenUp.resolve({ code: 1 }))
    );
  };
  // A listener that fails, as on a full disk, ends the program and then the call.
  let fault: { error: unknown } | undefined;
  const guarded = (act: () => void) => {
    try {
      if (!fault) act();
    } catch (error) {
      fault = { error };
      end("exited");
    }
  };
  const heard = () => {
    if (program.idleMs) after("idle", program.idleMs, () => program.isBusy?.() ? heard() : end("idle"));
  };
  const listener = (pass: (text: string) => void) => {
    const decoder = new TextDecoder();
    return {
      writeSync(bytes: Uint8Array): number {
        heard();
        guarded(() => pass(decoder.decode(bytes, { stream: true })));
        return bytes.length;
      },
    };
  };
  const interrupt = () => end("exited");
  const linger = () => after("linger", LINGER_MS, () => end("lingered"));
  const tracker = new ProcessTracker();
  tracker.addListener(({ kind, process }) => {
    if (kind !== "spawned") return;
    pid = process.pid;
    after("total", program.totalMs, () => end("timeout"));
    heard();
    guarded(() => context.onSpawn?.(process.pid, "program"));
    if (context.signal.aborted) interrupt();
  });
  context.signal.addEventListener("abort", interrupt);
  program.finished?.addEventListener("abort", linger);

  // dax's launcher knows how to quote for npm's `.cmd` shims.
  const input = program.input ?? "";
  const launcher = context.platform === "windows" ? createExecutableCommand(path) : groupLeader(path, input);
  const command = new CommandBuilder().registerCommand("program", launcher).command(["program", ...args])
    .cwd(program.cwd).clearEnv().env(program.env).stdinText(input).processTracker(tracker).noThrow()
    .stdout(listener(program.onStdout)).stderr(listener(program.onStderr));
  let code = 127;
  try {
    ({ code } = await Promise.race([command.spawn(), givenUp.promise]));
  } catch (error) {
    if (pid !== undefined) throw error;
    program.onStderr(`${messageOf(error)}\n`);
    ended = "unstarted";
  } finally {
    context.signal.removeEventListener("abort", interrupt);
    program.finished?.removeEventListener("abort", linger);
    await ending;
    timers.forEach((timer) => clearTimeout(timer));
  }
  context.signal.throwIfAborted();
  if (fault) throw fault.error;
  return { ended, code, ms: Math.round(performance.now() - startedAt) };
}

/** How much of each output `captureProgram` keeps, counted from its end. */
const MAX_CAPTURED = 8 << 20;

export type Captured = Exit & {
  ok: boolean;
  stdout: string;
  stderr: string;
  /** Only the end of `stdout` is there. */
  isCut: boolean;
};

export async function captureProgram(
  context: Host,
  program: Omit<Program, "onStdout" | "onStderr">,
): Promise<Captured> {
  const [stdout, stderr] = [new ByteTail(MAX_CAPTURED), new ByteTail(MAX_CAPTURED)];
  const exit = await runProgram(context, {
    ...program,
    onStdout: (text) => stdout.push(text),
    onStderr: (text) => stderr.push(text),
  });
  return {
    ...exit,
    ok: exit.ended === "exited" && exit.code === 0,
    stdout: stdout.text,
    stderr: stderr.text,
    isCut: stdout.size > MAX_CAPTURED,
  };
}

/** Standard output, then standard error on a line of its own. */
export function bothOutputs({ stdout, stderr }: Captured): string {
  return stdout && stderr ? `${stdout}\n${stderr}` : stdout + stderr;
}
