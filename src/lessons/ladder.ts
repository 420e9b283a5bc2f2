export type Level = 0 | 1 | 2 | 3 | 4;

/** How many more times a mistake must be seen to leave each level. */
const TO_CLIMB = [2, 3, 1, 2] as const;
export const NOTE = 1;
export const RULE = 2;
export const ENFORCED = 3;
export const REMOVED = 4;
const QUIET_DAYS = 30;
const QUIET_MS = QUIET_DAYS * 24 * 60 * 60 * 1000;

/** Where a lesson stands. */
export interface Rung {
  level: Level;
  /** How often the mistake was seen since the lesson reached this level. */
  repeats: number;
}

export const BOTTOM: Rung = { level: 0, repeats: 0 };

/** After one more sighting. `top` is the highest level that the kind of mistake has a defence for. */
export function climb({ level, repeats }: Rung, top: Level): Rung {
  return level < top && repeats + 1 >= TO_CLIMB[level as 0]
    ? { level: level + 1 as Level, repeats: 0 }
    : { level, repeats: repeats + 1 };
}

/** Each quiet period takes a level off. Null once there is none left. */
export function fade(rung: Rung, quietMs: number): Rung | null {
  const lost = Math.floor(quietMs / QUIET_MS);
  if (lost <= 0) return rung;
  return lost > rung.level ? null : { level: rung.level - lost as Level, repeats: 0 };
}
