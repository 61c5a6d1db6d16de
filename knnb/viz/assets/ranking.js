// Splits the typed text into character n-grams, sums their log-probabilities for each class, and
// updates the table that ranking.py rendered. That file also documents the encoding of `data`.
function activate(root, data) {
  const entries = new Map(data.ngrams.map(([ngram, ...pairs]) => [ngram, pairs]));
  const caption = root.querySelector("figcaption");
  const table = root.querySelector("table");

  const formatPercent = (p) =>
    p > 0.999 ? "> 99.9%" : p < 0.001 ? "< 0.1%" : `${(100 * p).toFixed(1)}%`;

  // As in CountVectorizer, a run of whitespace (Python's \s) becomes one space, and an n-gram's
  // length is in code points.
  function extractNgrams(text) {
    const characters = [...text.toLowerCase().replace(/[\p{White_Space}\x1c-\x1f]{2,}/gu, " ")];
    const ngrams = [];
    for (let n = data.ngramRange[0]; n <= data.ngramRange[1]; n++) {
      for (let end = n; end <= characters.length; end++) {
        ngrams.push(characters.slice(end - n, end).join(""));
      }
    }
    return ngrams;
  }

  function computeScores(ngrams) {
    const scores = data.logPriors.map((prior, c) => prior + ngrams.length * data.levels[c][0]);
    for (const ngram of ngrams) {
      const pairs = entries.get(ngram);
      for (let i = 0; i < pairs.length; i += 2) {
        const levels = data.levels[pairs[i]];
        scores[pairs[i]] += levels[pairs[i + 1]] - levels[0];
      }
    }
    return scores;
  }

  function updateRanking(text, isTooLong) {
    root.querySelector(".knnb-quoted").textContent = `“${text}”`;
    table.style.visibility = isTooLong ? "hidden" : "";
    if (isTooLong) {
      const limit = data.maxLength.toLocaleString("en-US");
      caption.textContent = `A text may have ${limit} characters; shorten this one to rank it.`;
      return;
    }
    const ngrams = extractNgrams(text);
    const known = ngrams.filter((ngram) => entries.has(ngram));
    const scores = computeScores(known);
    const order = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
    const gaps = scores.map((score) => scores[order[0]] - score);
    const total = gaps.reduce((sum, gap) => sum + Math.exp(-gap), 0);
    [...table.tBodies[0].rows].forEach(({ cells }, rank) => {
      const c = order[rank];
      const probability = Math.exp(-gaps[c]) / total;
      cells[0].textContent = data.names[c];
      cells[1].firstChild.setAttribute("style", `--share: ${probability.toFixed(3)}`);
      cells[2].textContent = formatPercent(probability);
      cells[3].textContent = gaps[c].toFixed(1);
    });
    const verdict = known.length
      ? `${data.names[order[0]]} ranks first, at ${formatPercent(1 / total)}.`
      : "Every class keeps its prior.";
    caption.textContent = `Known n-grams: ${known.length} of ${ngrams.length}. ${verdict}`;
  }

  bindKnnbTextBox(root, data, updateRanking);
}
