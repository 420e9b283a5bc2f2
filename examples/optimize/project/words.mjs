/** The `n` most frequent words of a text, as [word, count]. Ties are in alphabetical order. */
export function topWords(text, n) {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  const distinct = words.filter((word, index) => words.indexOf(word) === index);
  const counts = distinct.map((word) => [word, words.filter((each) => each === word).length]);
  return counts.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, n);
}
