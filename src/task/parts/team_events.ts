export type TeamEvent = never;
