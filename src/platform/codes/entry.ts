export interface CodeEntry {
  /** 0 marks a result or a notice, which refuses nothing. */
  exit: 0 | 1 | 2 | 69 | 75 | 130;
  cause: string;
  remedy: string;
}

export const entry = (exit: CodeEntry["exit"], cause: string, remedy: string): CodeEntry => ({
  exit,
  cause,
  remedy,
});

/** Filled by codes.ts and by the modes, so that loading a mode does not load every code. */
export const ENTRIES: Record<string, CodeEntry> = {};
