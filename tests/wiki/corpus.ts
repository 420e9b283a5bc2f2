// Notes and queries that a model wrote and labelled. Each query names its note with other particles, endings or spacing.
const note = ([where, title, text]) => ({ kind: "note", where, title, text, date: null, keywords: "" });

export const NOTES = [
  [
    "session",
    "세션 저장소 결정",
    "세션은 Redis에 저장하고 30분 뒤에 만료시킨다. 서버가 여러 대라서 메모리에는 둘 수 없다.",
  ],
  ["token", "토큰 갱신", "액세스 토큰이 만료되면 리프레시 토큰으로 재발급한다. 토큰을 로그에 남기지 않는다."],
  ["password", "비밀번호재설정 메일", "재설정 링크는 한 번만 쓸 수 있고 메일로만 보낸다."],
  ["payment", "결제 재시도", "결제가 실패하면 세 번까지 재시도합니다. 멱등 키를 반드시 함께 보냅니다."],
  ["refund", "환불 정책", "부분 환불은 관리자만 승인할 수 있다. 환불의 기한은 14일이다."],
  ["path", "업로드 파일의 위치", "사용자가 준 경로는 믿지 않는다. 접근경로를 정규화한 뒤에 검사한다."],
  ["result", "검색 결과 정렬", "결과는 최신순이 아니라 정확도로 정렬한다."],
  ["migration", "데이터베이스 마이그레이션", "컬럼을 삭제할 때는 배포를 두 번에 나눈다."],
  ["timezone", "시간대", "날짜는 UTC로 저장하고 화면에서만 변환한다."],
  ["queue", "알림 발송", "알림들은 큐에 넣어 비동기로 발송한다."],
  ["money", "금액 표현", "금액의 값은 정수로 둔다. 부동소수점은 반올림에서 오차가 생긴다."],
  ["limit", "요청 제한", "IP마다 분당 백 건으로 요청을 제한했습니다."],
  ["image", "이미지 캐시", "썸네일을 CDN에서 캐싱하며 원본은 공개하지 않는다."],
  ["meeting", "주간 회의", "회의에서 정한 것은 위키에 적는다."],
  ["retry", "Retrying webhooks", "Failed deliveries are retried with backoff. See maxRetryDelay."],
  ["auth", "Authentication", "Users sign in with a passkey. The café's résumé upload needs no account."],
  ["tokyo", "配送", "東京都への配送は翌日に届きます。"],
].map(note);

export const QUERIES = Object.entries({
  session: ["세션을 어디에 저장하나요", "세션이", "Redis를", "메모리로는", "저장소의"],
  token: ["토큰의 재발급", "리프레시토큰은", "갱신하려면", "만료된 토큰"],
  password: ["비밀번호를 재설정하는", "비밀 번호", "링크가"],
  payment: ["결제를 재시도했다", "실패한 결제", "키는", "멱등키"],
  refund: ["환불을 승인하는 관리자", "부분환불", "기한이"],
  path: ["경로", "경로로부터", "접근경로", "정규화", "파일을 업로드할"],
  result: ["결과", "결과를 정렬하기", "정확도", "검색의 정확도가"],
  migration: ["컬럼 삭제", "마이그레이션에서는", "배포가"],
  timezone: ["날짜를 변환", "시간대와", "utc"],
  queue: ["큐", "큐를", "알림을", "비동기"],
  money: ["값", "값이", "반올림 오차", "금액은"],
  limit: ["요청제한", "제한하는 요청들"],
  image: ["썸네일은", "이미지를 캐시에", "cdn"],
  meeting: ["회의", "회의가", "회의".normalize("NFD")],
  retry: ["webhook retry", "delivery", "max retry delay", "BACKOFF"],
  auth: ["auth", "passkeys", "cafe resume", "authenticate"],
  tokyo: ["東京", "配送の翌日"],
}).flatMap(([where, queries]) => queries.map((query) => ({ query, where })));
