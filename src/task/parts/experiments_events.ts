export type ExperimentsEvent = never;
