import { findElement, findElements } from "./dom.js";

const searchInput = /** @type {HTMLInputElement} */ (findElement(document, "[type=search]"));

/**
 * Drops accents, case, punctuation and plurals, so that "redes neurais" finds "rede neural".
 * @param {string} text
 * @returns {string[]}
 */
const tokenize = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/\*|\bestrela\b/g, " star ")
    .replace(/\bnao[ -]/g, "nao") // so that "supervisionado" does not find its opposite
    .replace(/\b(de|d[oa]s?|por|of|the)\b/g, "")
    .replace(/ais\b/g, "al")
    .replace(/oes\b/g, "ao")
    .replace(/(\p{L}{3})s\b/gu, "$1")
    .match(/[\p{L}\d]+/gu) ?? [];

/**
 * Whether consecutive `words` spell `text`, so that "k nn" and "knn" both match "k-NN".
 * @param {string[]} words
 * @param {string} text
 * @param {boolean} allowsPrefix whether `text` may end inside a word
 */
function containsPhrase(words, text, allowsPrefix) {
  return words.some((_, start) => {
    let phrase = "";
    for (let index = start; index < words.length && phrase.length < text.length; index++)
      phrase += words[index];
    return allowsPrefix ? phrase.startsWith(text) : phrase === text;
  });
}

const lessons = findElements(document, "[data-words]").map((card) => {
  const title = card.querySelector("h3")?.textContent ?? "";
  return {
    card,
    title: tokenize(title),
    keywords: tokenize(`${title} ${card.dataset.words}`),
    summary: tokenize(`${card.querySelector("p")?.textContent} ${card.dataset.summary}`),
  };
});

/**
 * Returns the matches of the strictest rule that has any.
 * Summaries are searched last, because a short query such as "EM" matches nearly all of them.
 * @param {string[]} query
 */
function findLessons(query) {
  /** @param {string[]} words */
  const hasEveryPrefix = (words) => query.every((prefix) => containsPhrase(words, prefix, true));
  const matchesByRule = [
    lessons.filter(({ keywords }) => query.length > 1 && containsPhrase(keywords, query.join(""), false)),
    lessons.filter(({ keywords }) => hasEveryPrefix(keywords)),
    lessons.filter(({ keywords, summary }) => hasEveryPrefix([...keywords, ...summary])),
  ];
  return matchesByRule.find((matches) => matches.length) ?? [];
}

function filterLessons() {
  const query = tokenize(searchInput.value);
  const matches = findLessons(query);
  for (const lesson of lessons) lesson.card.hidden = !matches.includes(lesson);
  for (const chapter of findElements(document, "[data-chapter]"))
    chapter.hidden = !chapter.querySelector("li:not([hidden])");
  for (const core of findElements(document, "[data-core]")) core.hidden = query.length > 0;
  findElement(document, "[data-nothing]").hidden = matches.length > 0;
}

searchInput.addEventListener("input", filterLessons);
searchInput.form?.addEventListener("submit", (event) => {
  event.preventDefault();
  const query = tokenize(searchInput.value);
  const matches = query.length ? findLessons(query) : [];
  const bestMatch = matches.find(({ title }) => containsPhrase(title, query.join(""), true)) ?? matches[0];
  bestMatch?.card.querySelector("a")?.click();
});
filterLessons();
