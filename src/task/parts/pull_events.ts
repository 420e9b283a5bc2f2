export type PullEvent = never;
