export type DesignEvent = never;
