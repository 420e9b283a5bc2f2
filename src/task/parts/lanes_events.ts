/** Where a lane works, if not where its task does. */
export interface LanePlace {
  worktree: string;
  /** The commit that its work starts from. */
  start: string;
  scope: string[];
}

export type LaneOpened = { type: "lane-opened"; lane: string; place: LanePlace | null };

export type Stretch = [from: number, to: number];

export interface LaneOf<State> {
  own: State;
  /** What its running call may cost. */
  usd: number;
}

export interface LanesOf<State> {
  byId: Map<string, LaneOf<State>>;
  /** When any lane was at work. Time that lanes share counts once. */
  worked: Stretch[];
}
