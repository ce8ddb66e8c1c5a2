// Which rules fit a query, and how well. SEARCH is the index that search.py describes and scores.

const SHORTEST_PREFIX = 3;
const PREFIX_SHARE = 0.4; // of its score, for a word that only starts with what was typed
const EXACT_FORM_FACTOR = 1.5; // for a word that the title or condition spells just as it was typed
const NEGATED_VERB = /\b[a-z]+n['’]t\b/g; // such as "don't", which says nothing of the subject
const ENDINGS = [[/(?:ies|ied|y)$/, "i"], [/s$/, ""], [/(?:es|ed|ing)$/, "e"], [/(?:es|ed|ing|e)$/, ""]];

const UNSPACED = new RegExp(`[${SEARCH.unspaced}]`, "u");
const RUN = new RegExp(`[${SEARCH.unspaced}]+|(?:(?![${SEARCH.unspaced}])[\\p{L}\\p{N}])+`, "gu");
const stopWords = new Set(SEARCH.stopWords);
const termsByWord = new Map();
for (const term of SEARCH.terms) {
  for (const word of term.words) termsByWord.set(word, [...(termsByWord.get(word) ?? []), term]);
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

// A word by itself, or each pair of characters in a script without spaces.
function wordsOfRun(run) {
  if (!UNSPACED.test(run) || run.length === 1) return [run];
  return Array.from(run.slice(1), (character, place) => run[place] + character);
}

function wordsOfQuery(query) {
  const runs = folded(query).replace(NEGATED_VERB, "").match(RUN) ?? [];
  const words = [...new Set(runs.flatMap(wordsOfRun))];
  const telling = words.filter((word) => !stopWords.has(word));
  return telling.length > 0 ? telling : words;
}

// The word as the index knows it. If no rule has this very form, another English ending is tried.
function knownForm(word) {
  const forms = [word, ...ENDINGS.map(([ending, replacement]) => word.replace(ending, replacement))];
  return forms.find((form) => termsByWord.has(form) && (form === word || form.length >= SHORTEST_PREFIX));
}

// The terms that a word may stand for, each with the share of its score that it gets.
function termsFor(word) {
  const shares = new Map();
  const isOneCharacter = word.length === 1 && UNSPACED.test(word); // which is indexed only within pairs
  if (isOneCharacter || word.length >= SHORTEST_PREFIX) {
    for (const [known, terms] of termsByWord) {
      const fits = isOneCharacter ? known.includes(word) : known.startsWith(word);
      if (fits) terms.forEach((term) => shares.set(term, PREFIX_SHARE));
    }
  }
  for (const term of termsByWord.get(knownForm(word)) ?? []) shares.set(term, 1);
  return shares;
}

function scoresFor(shares) {
  const scores = new Map();
  for (const [term, share] of shares) {
    term.rules.forEach((place, at) => scores.set(place, Math.max(scores.get(place) ?? 0, share * term.scores[at])));
  }
  return scores;
}

// The rules that have the most of these words, best first.
function bestPlaces(typed, scores) {
  const found = [...new Set(scores.flatMap((ofWord) => [...ofWord.keys()]))].map((place) => {
    const headline = new Set(folded(`${rules[place].title} ${rules[place].appliesWhen}`).match(RUN));
    const factor = (word) => (headline.has(word) ? EXACT_FORM_FACTOR : 1);
    const parts = scores.map((ofWord, at) => (ofWord.get(place) ?? 0) * factor(typed[at]));
    return { place, words: parts.filter(Boolean).length, score: parts.reduce((total, part) => total + part) };
  });
  const mostWords = found.reduce((most, rule) => Math.max(most, rule.words), 0);
  const best = found.filter((rule) => rule.words === mostWords);
  best.sort((one, other) => other.score - one.score || one.place - other.place);
  return { places: best.map((rule) => rule.place), lacksWords: mostWords < typed.length };
}

// `places` are those of the rules that have every word of the query, or else as many as any has. `words` matched.
function search(query) {
  const typed = wordsOfQuery(query);
  const alternatives = typed.map(termsFor);
  const words = alternatives.flatMap((shares) => [...shares.keys()]).flatMap((term) => term.words);
  return { ...bestPlaces(typed, alternatives.map(scoresFor)), words: new Set(words) };
}

// The skills without rules in whose name, title or description each word of the query starts a word.
function skillsFor(query) {
  const typed = wordsOfQuery(query);
  return CONTENTS.filter((skill) => skill.sections.length === 0).filter((skill) => {
    const words = wordsOfQuery(`${skill.title} ${skill.about}`);
    return typed.length > 0 && typed.every((word) => words.some((known) => known.startsWith(word)));
  });
}
