// Made-up secrets, put together from parts so that no scanner takes this file for a leak.
const some = (length, from = "q7Lm2Zx9Rt4Kp8Vw") => from.repeat(length).slice(0, length);
const hex = (length) => some(length, "3f9a1c7e5b2d8046");
const key = (...parts) => ({ secret: parts.join("") });
const within = (before, secret, after = "") => ({ before, secret, after });
const address = (scheme) => within(`${scheme}://app:`, some(14), "@db.corp.io/shop");
const armour = (word) => ["-----", word, " PRIV", "ATE KEY-----"].join("");

export const KEY_LINES = ["MIIE" + some(60), some(64, "Zx9Rt4Kp8Vwq7Lm2"), some(64, "Kp8Vwq7Lm2Zx9Rt4")];
export const PEM = [armour("BEGIN"), ...KEY_LINES, armour("END")].join("\n");

/** For each message of the scanner's rules, something that it reports. `file` is for rules that go by a file's name. */
export const RECOGNISED = {
  AWSAccessKeyID: key("AR", "OA", some(16).toUpperCase()),
  AWSSecretAccessKey: within("aws_secret_access" + '_key = "', `${some(19)}/${some(20)}`, '"'),
  PrivateKey: key(PEM),
  PackageJSON_xOauthToken: {
    ...within("https://", hex(40), ":x-oauth" + "-basic@github.com/a"),
    file: "package.json",
  },
  Npmrc_authToken: { ...within("//registry.test/:_auth" + "Token=", hex(32)), file: ".npmrc" },
  NPM_ACCESS_TOKEN: key("npm", "_", some(36)),
  BasicAuth: address("https"),
  SLACK_TOKEN: key("xa", "pp-1-", some(8), "-", some(6)),
  IncomingWebhook: within("https://hooks.slack" + ".com/services/", `T${some(8)}/B${some(8)}/${some(24)}`),
  SENDGRID_KEY: key("SG", ".", some(22), ".", some(43)),
  SHOPIFY_KEY: key("shp", "ss_", hex(32)),
  STRIPE_SECRET_KEY_LIVE: key("sk", "_live_", some(24)),
  STRIPE_SECRET_KEY_TEST: key("sk", "_test_", some(99)),
  STRIPE_RESTRICTED_KEY_LIVE: key("rk", "_live_", some(30)),
  STRIPE_RESTRICTED_KEY_TEST: key("rk", "_test_", some(24)),
  GITHUB_TOKEN: key("gh", "s_12_", some(20), ".", some(90), ".", some(30)),
  GITLAB_PERSONAL_ACCESS_TOKEN: key("gl", "pat-", some(20)),
  GRAFANA_CLOUD_API_TOKEN: key("gl", "c_", some(20), "+/", some(20), "=="),
  GRAFANA_SERVICE_ACCOUNT_TOKEN: key("gl", "sa_", some(32), "_", hex(8)),
  OPENAI_TOKEN: key("sk", "-proj-", some(58), "T3Bl", "bkFJ", some(58)),
  ANTHROPIC_API_KEY: key("sk", "-ant-api03-", some(93), "AA"),
  GROQ_API_KEY: key("gs", "k_", some(52)),
  HUGGINGFACE_USER_ACCESS_TOKEN: key("hf", "_", some(34, "qLmZxRtKpVw")),
  LINEAR_API_TOKEN: key("lin", "_api_", some(32)),
  NOTION_INTEGRATION_TOKEN: key("nt", "n_", some(11, "4072"), some(35)),
  OPS_TOKEN: key("op", "s_", btoa(JSON.stringify({ secretKey: some(90) }))),
  MongoDBConnection: address("mongodb+srv"),
  MySQLConnection: address("jdbc:mysql"),
  PostgreSQLConnection: within("postgres://app:", some(9), "@localhost:5432/shop"),
  HASHICORP_VAULT_SERVICE_TOKEN: key("hv", "s.", some(90)),
  HASHICORP_VAULT_BATCH_TOKEN: key("hv", "b.", some(138)),
  HASHICORP_VAULT_RECOVERY_TOKEN: key("hv", "r.", some(90)),
  VERCEL_PERSONAL_ACCESS_TOKEN: key("vc", "p_", some(20)),
  VERCEL_INTEGRATION_TOKEN: key("vc", "i_", some(60)),
  VERCEL_APP_ACCESS_TOKEN: key("vc", "a_", some(24)),
  VERCEL_APP_REFRESH_TOKEN: key("vc", "r_", some(24)),
  VERCEL_AI_GATEWAY_API_KEY: key("vc", "k_", some(24)),
  DATABRICKS_PERSONAL_ACCESS_TOKEN: key("da", "pi", hex(32), "-2"),
  DOCKER_PERSONAL_ACCESS_TOKEN: key("dckr", "_pat_", some(27)),
  FIGMA_PERSONAL_ACCESS_TOKEN: key("fi", "gd_", some(40)),
  CLOUDFLARE_GLOBAL_API_KEY: key("cf", "k_", some(40), hex(8)),
  CLOUDFLARE_USER_API_TOKEN: key("cf", "ut_", some(40), hex(8)),
  CLOUDFLARE_ACCOUNT_API_TOKEN: key("cf", "at_", some(40), hex(8)),
  ...Object.fromEntries(
    ["api", "auth", "client", "scim", "webhook", ""].map((kind) => [
      `TAILSCALE_${kind && `${kind.toUpperCase()}_`}KEY`,
      key("ts", "key-", kind || "other", "-", some(8), "-", some(16)),
    ]),
  ),
};

const url = (scheme, signIn, rest) => [scheme, "://", signIn, "@", rest].join("");

/** Copied files as people write them: the text, and exactly the values in it that must be hidden. */
export const COPIED = {
  ".env": [
    `# Local settings
PORT=3000
NODE_ENV=development
export DB_PASS=tr0ub4dor  # rotate in May
JWT_SECRET = "two words & a \\"quote\\" 91"
MAIL_PWD='it#s-p4rt'
# OLD_TOKEN=retired-7731-abc
DATABASE_URL=${url("postgres", "app:p%40ss-w0rd9", "localhost:5432/shop_development")}
TEST_DATABASE_URL=${url("postgres", "postgres:postgres", "localhost/shop_test")}
REDIS_URL=${url("redis", ":r3d1s@home", "127.0.0.1:6379/0")}
SQL="Server=db;User Id=sa;Password=Sq1-local!;Encrypt=true"
ALERTS=https://chat.corp.io/api/hooks/Hk29sLq0PzX81mNb77Tt
ACME=a81f0c2d77e94b3c
SIGNING_KEY="first-line-0417
second-line-5528"
POSTGRES_PASSWORD=postgres
API_URL=http://localhost:8080/api/v1
UPLOADS=/var/lib/shop/uploads-2024
KEY_FILE=certs/dev.pem
S3_BUCKET=shop-uploads-481516
LLM=some-model-4-5-20250929
TOKEN_TTL=86400000
STRIPE_KEY=your-api-key-here
SESSION_SECRET=\${JWT_SECRET}
CACHE_KEY=user_sessions_v2
EMPTY_TOKEN=
MAIL_FROM=no-reply2024@shop.example.com
NODE_OPTIONS=--max-old-space-size=4096
`,
    ["tr0ub4dor", 'two words & a "quote" 91', "it#s-p4rt", "retired-7731-abc", "p@ss-w0rd9", "r3d1s@home"],
    ["Sq1-local!", "Hk29sLq0PzX81mNb77Tt", "a81f0c2d77e94b3c", "first-line-0417", "second-line-5528"],
  ],
  "config/local.json": [
    JSON.stringify(
      {
        port: 3000,
        db: { host: "localhost", password: 'j5on\\"päss' },
        apiKeys: ["list-key-one1", "list-key-two2"],
        private_key: PEM,
      },
      null,
      2,
    ),
    ['j5on\\"päss', "list-key-one1", "list-key-two2", ...KEY_LINES],
  ],
  "min.json": ['{"env":"development","auth":{"clientSecret":"m1n1-fied"},"tokens":["in-a-l1st"],"n":[1,2]}', [
    "m1n1-fied",
    "in-a-l1st",
  ]],
  "config/database.yml": [
    `development:
  adapter: postgresql
  database: shop_development
  password: y4ml pass phrase # mine
  token: 'it''s-9-quoted'
  secret: |
    block-line-one1
    block-line-two2
  hosts:
    - replica-one.internal
`,
    ["y4ml pass phrase", "it's-9-quoted", "block-line-one1", "block-line-two2"],
  ],
  "secrets.toml": [
    '[db]\nname = "shop"\npassword = """\nt0ml-long-text"""\napi = { key = \'inl1ne-key\' }\n',
    ["t0ml-long-text", "inl1ne-key"],
  ],
  "app.ini": ["[mail]\nhost = smtp.example.com\nsmtp.password = in1-s3cret ; old\n", ["in1-s3cret"]],
  ".npmrc": [
    `registry=https://registry.test/\n//registry.test/:_auth${"Token"}=npmrc-t0ken\n_auth=dXNlcjpwdzk5\n`,
    ["npmrc-t0ken", "dXNlcjpwdzk5"],
  ],
  ".netrc": [
    'machine a.test login ada password n3trc-one\nmachine b.test\n  login ada\n  password "n3trc two"\n',
    ["n3trc-one", "n3trc two"],
  ],
  ".pgpass": ["localhost:5432:*:ada:pg\\:p4ss-one\n*:*:*:postgres:postgres\n", ["pg:p4ss-one"]],
  "certs/dev.pem": [
    `-----BEGIN CERTIFICATE-----\n${some(64, "Cert1Fic4te")}\n-----END CERTIFICATE-----\n${PEM}\n`,
    KEY_LINES,
  ],
  "config/master.key": [`${hex(32)}\n`, [hex(32)]],
  "db_password.txt": ["open sesame 77", ["open sesame 77"]],
  "deploy": [`${some(22)}==\n`, [`${some(22)}==`]],
  "wp-config.php": ["<?php\ndefine('DB_NAME', 'shop');\ndefine('DB_PASSWORD', 'php-p4ss');\n", ["php-p4ss"]],
  "settings.xml": ["<server><username>ada</username><password>xml-p4ss</password></server>\n", ["xml-p4ss"]],
  "local_settings.py": [
    'DEBUG = True\nSECRET_KEY = os.environ.get("SECRET_KEY")\nDB = {"PASSWORD": "py-p4ss!"}\n',
    ["py-p4ss!"],
  ],
  ".nvmrc": ["v20.11.0\n", []],
};
