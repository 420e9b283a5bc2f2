import { dirname } from "pathe";
import { sleep } from "./context.ts";
import { exists, makeFolder } from "./files.ts";

function openLockFile(path: string): Deno.FsFile {
  makeFolder(dirname(path));
  return Deno.openSync(path, { create: true, write: true });
}

/** An OS file lock, which dies with its process however that ends. Null when another holds it. */
export function tryLock(path: string): Disposable | null {
  const file = openLockFile(path);
  if (file.tryLockSync(true)) return file;
  file.close();
  return null;
}

export function lockBlocking(path: string): Disposable {
  const file = openLockFile(path);
  file.lockSync(true);
  return file;
}

/** Takes whichever of `paths` is free first. `onWait` is called once if none is. */
export async function lockAny(
  paths: string[],
  signal: AbortSignal,
  onWait?: () => void,
): Promise<Disposable & { path: string }> {
  for (let round = 0;; round++) {
    for (const path of paths) {
      const lock = tryLock(path);
      if (lock) return Object.assign(lock, { path });
    }
    if (round === 0) onWait?.();
    await sleep(Math.min(10 * (round + 1), 200), signal);
  }
}

export function isLocked(path: string): boolean {
  if (!exists(path)) return false;
  const file = Deno.openSync(path, { read: true });
  try {
    return !file.tryLockSync(false);
  } finally {
    file.close();
  }
}
