import { useModes } from "../task/mode.ts";
import { adopt } from "./adopt/mode.ts";
import { browser } from "./browser/mode.ts";
import { design } from "./design/mode.ts";
import { evolve } from "./evolve/mode.ts";
import { gap } from "./gap/mode.ts";
import { optimize } from "./optimize/mode.ts";
import { team } from "./team/mode.ts";

/** Within one phase of the loop, and on each screen, an earlier mode goes first. */
export const MODES = [design, adopt, evolve, team, optimize, gap, browser];

useModes(MODES);
