import script from "../../templates/keychain.ps1" with { type: "text" };
import type { Context, Platform } from "./context.ts";
import { type Captured, captureProgram } from "./process.ts";
import { findProgram } from "./programs.ts";

/** A keychain may put up a dialog that nobody is there to answer. */
const WAIT_MS = 10_000;

interface Keychain {
  program: string;
  args(name: string): string[];
  isAbsent(result: Captured): boolean;
  /** What the user types to store a key. Each prompts for the value, which keeps it out of the shell's history. */
  store(name: string): string;
}

/** PowerShell takes a script of any shape this way, where its own quoting rules would damage it. */
const encoded = (text: string): string =>
  new Uint8Array(Uint16Array.from(text, (each) => each.charCodeAt(0)).buffer).toBase64();

function keychainOf(platform: Platform): Keychain {
  if (platform === "darwin") {
    return {
      program: "security",
      args: (name) => ["find-generic-password", "-s", "oah", "-a", name, "-w"],
      isAbsent: ({ code }) => code === 44,
      store: (name) => `security add-generic-password -s oah -a ${name} -w`,
    };
  }
  if (platform === "windows") {
    return {
      program: "powershell",
      args: () => ["-NoProfile", "-NonInteractive", "-EncodedCommand", encoded(script)],
      isAbsent: ({ code }) => code === 44,
      store: (name) => `cmdkey /generic:oah:${name} /user:oah /pass`,
    };
  }
  return {
    program: "secret-tool",
    args: (name) => ["lookup", "service", "oah", "account", name],
    isAbsent: ({ code, stderr }) => code === 1 && stderr.trim() === "",
    store: (name) => `secret-tool store --label=oah service oah account ${name}`,
  };
}

export const storeKeyCommand = (platform: Platform, name: string): string => keychainOf(platform).store(name);

export type Key =
  | { value: string; from: "environment" | "keychain" }
  | { value: null; why: "no key" | "malformed key" | "keychain unavailable" | "keychain timeout" };

/** A key goes into a header, which takes only printable ASCII. */
const found = (value: string, from: "environment" | "keychain"): Key =>
  /^[!-~]+$/.test(value) ? { value, from } : { value: null, why: "malformed key" };

/** Looks anew each time. Nothing that a keychain prints gets into `why`. */
export async function readKey(context: Context, name: string, waitMs = WAIT_MS): Promise<Key> {
  const inherited = context.env[name]?.trim();
  if (inherited) return found(inherited, "environment");
  const { program, args, isAbsent } = keychainOf(context.platform);
  const path = findProgram(program, context);
  if (!path) return { value: null, why: "no key" };
  const result = await captureProgram(context, {
    argv: [path, ...args(name)],
    cwd: context.cwd,
    env: { ...context.env, OAH_KEY_NAME: name },
    totalMs: waitMs,
  });
  const value = result.stdout.trim();
  if (result.ok && value) return found(value, "keychain");
  if (result.ended === "timeout") return { value: null, why: "keychain timeout" };
  return { value: null, why: result.ok || isAbsent(result) ? "no key" : "keychain unavailable" };
}
