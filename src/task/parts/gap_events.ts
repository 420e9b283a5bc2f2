export type GapEvent = never;
