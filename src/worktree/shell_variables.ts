// The variables of the user's shell that would make set-up or a check behave as it does for nobody else.
import type { Env, Platform } from "../platform/context.ts";

/** Names and patterns, in any case: npm and Yarn read both. */
const anyName = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`, "i");

const INSTALLS_LESS = `
  p?npm_config_(?:omit|production|prod|only|optional|dev|dry.run|package.lock.only|lockfile.only|bin.links|workspaces?|filter)
  YARN_(?:PRODUCTION|IGNORE_OPTIONAL) BUNDLE_(?:WITHOUT|ONLY|NO_INSTALL) COMPOSER_NO_DEV
  UV_NO_(?:DEV|DEFAULT_GROUPS|GROUP|SYNC|PROJECT|INSTALL_\\w+) PIP_(?:NO_DEPS|NO_DEPENDENCIES|DRY_RUN)`;

const INSTALLS_ELSEWHERE = `
  p?npm_config_(?:global|location|prefix|modules.dir|virtual.store.dir) YARN_MODULES_FOLDER
  UV_(?:SYSTEM_PYTHON|ACTIVE|WORKING_DIR(?:ECTORY)?) PIP_(?:USER|TARGET|PREFIX|ROOT|PYTHON|SRC)
  POETRY_VIRTUALENVS_CREATE (?:POETRY|PIPENV|HATCH_ENV)_ACTIVE PIPENV_(?:SYSTEM|CUSTOM_VENV_NAME) PDM_PYTHON
  BUNDLE_(?:SYSTEM|PATH__SYSTEM)`;

const CHANGES_OUTPUT = `
  FORCE_COLOR CLICOLOR(?:_FORCE)? COLORTERM (?:PY|PYTHON|GCC|JQ|DEBUG)_COLORS \\w+_FORCE_COLOR GREP_(?:OPTIONS|COLORS?)
  TTY_COMPATIBLE FORCE_HYPERLINK CARGO_TERM_\\w+ COLUMNS LINES CDPATH QUOTING_STYLE TIME_STYLE BLOCK_?SIZE
  p?npm_config_(?:color|loglevel|silent|json|parseable|reporter) RIPGREP_CONFIG_PATH GIT_EXTERNAL_DIFF
  PYTEST_ADDOPTS RUFF_OUTPUT_FORMAT MOCHA_OPTIONS SPEC_OPTS TESTOPTS MINITEST_REPORTER GOTESTSUM_FORMAT
  RUST_TEST_(?:NOCAPTURE|SHUFFLE) GTEST_(?:COLOR|FILTER|BRIEF) NODE_TEST_CONTEXT DOTNET_CLI_UI_LANGUAGE VSLANG`;

/** With these, direnv and mise would see that the folder has changed, and take back what they gave the shell. */
const REMEMBERS_THE_FOLDER = "DIRENV_(?:DIR|FILE|DIFF|WATCHES) __MISE_(?:DIFF|SESSION|ORIG_PATH|WATCH)";

const DROPPED = anyName([INSTALLS_LESS, INSTALLS_ELSEWHERE, CHANGES_OUTPUT, REMEMBERS_THE_FOLDER].join(" "));
const STAGE = anyName("(?:NODE|RAILS|RACK|MIX|APP)_ENV");
const LOCALE = /^(?:LANG|LANGUAGE|LC_[A-Z]+)$/;

/** These also hold what a project needs, such as build tags or a limit on memory, so only some flags go. */
const DROPPED_FLAGS: Record<string, RegExp> = {
  GOFLAGS: /(?:^|\s)--?(?:v|x|json|short|failfast|run|skip)(?:=\S*)?(?=\s|$)/g,
  NODE_OPTIONS:
    /(?:^|\s)--(?:test-(?:reporter(?:-destination)?|(?:name|skip)-pattern)[= ]\S+|test-only|inspect\S*)(?=\s|$)/g,
};

/** `kept` are the names in `[gates] input_env`, which stay as the user has them. */
export function asForEveryone(env: Env, platform: Platform, kept: string[]): Env {
  const setsLocale = !kept.some((name) => LOCALE.test(name));
  const entries = Object.entries(env).flatMap(([name, value]) => {
    if (kept.includes(name)) return [[name, value]];
    const isDropped = DROPPED.test(name) || (setsLocale && LOCALE.test(name)) ||
      (STAGE.test(name) && /^prod/i.test(value));
    if (isDropped) return [];
    return [[
      name,
      Object.hasOwn(DROPPED_FLAGS, name) ? value.replace(DROPPED_FLAGS[name]!, "").trim() : value,
    ]];
  });
  // macOS has no C.UTF-8.
  const locale = setsLocale && { LANG: platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8" };
  return { ...Object.fromEntries(entries), ...locale };
}
