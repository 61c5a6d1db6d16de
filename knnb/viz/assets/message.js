// Splits a typed message into words, looks up each word's evidence, adds and draws.
// message.py supplies the data, and its template has the same markup for the initial state.
function activate(root, data) {
  const evidence = new Map(data.evidence);
  const tokenPattern = new RegExp(`[${data.wordCharacters}]{2,}`, "gu");
  // Letters newer than Python's Unicode tables, which lowercasing could turn into old ones.
  const newLetterPattern = new RegExp(`\\p{L}(?<![${data.wordCharacters}])`, "gu");

  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const formatWordCount = (n) => `${n} known word${n === 1 ? "" : "s"}`;
  const formatSigned = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
  const formatPercent = (p) =>
    p > 0.999 ? "> 99.9%" : p < 0.001 ? "< 0.1%" : `= ${(100 * p).toFixed(1)}%`;

  // Strings passed to append() become text nodes, so typed markup stays text.
  function createElement(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  }

  function createRow(kind, name, value, share) {
    let track = "log-odds";
    if (share !== null) {
      track = createElement("i", share > 0 ? "knnb-for" : "knnb-against");
      track.setAttribute("style", `--share: ${Math.abs(share).toFixed(3)}`);
    }
    const cells = [createElement("bdi", "", name), createElement("span", "", track), createElement("b", "", value)];
    return createElement("div", `knnb-row knnb-${kind}`, ...cells);
  }

  function countWords(text) {
    const counts = new Map();
    const prepared = data.lowercase ? text.replace(newLetterPattern, " ").toLowerCase() : text;
    for (const word of prepared.match(tokenPattern) ?? []) {
      counts.set(word, data.binary ? 1 : (counts.get(word) ?? 0) + 1);
    }
    return counts;
  }

  function renderEvidence(counts) {
    const known = [...counts]
      .filter(([word]) => evidence.has(word))
      .map(([word, n]) => ({ word, n, term: n * evidence.get(word) }));
    const ranked = [...known].sort((a, b) => Math.abs(b.term) - Math.abs(a.term));
    const strongest = new Set(ranked.slice(0, data.maxWordCount));
    const bars = [["the prior", data.prior, "prior"]];
    for (const { word, n, term } of known.filter((entry) => strongest.has(entry))) {
      bars.push([n === 1 ? word : `${word} ×${n}`, term, "word"]);
    }
    const rest = known.filter((entry) => !strongest.has(entry)).map(({ term }) => term);
    if (rest.length) bars.push([`${rest.length} more`, sum(rest), "rest"]);
    const scale = Math.max(data.scale, ...bars.map(([, value]) => Math.abs(value)));
    const rows = bars.map(([name, value, kind]) => createRow(kind, name, formatSigned(value), value / scale));

    const total = data.prior + sum(known.map(({ term }) => term));
    const p = 1 / (1 + Math.exp(-total));
    const probabilityLabel = `P(${data.names[1]})`;
    rows.push(createRow("total", "total", formatSigned(total), null), createRow("chance", probabilityLabel, formatPercent(p), p));
    const ignored = [...counts.keys()].filter((word) => !evidence.has(word));
    if (ignored.length) {
      const wordNodes = ignored.slice(0, data.maxWordCount).flatMap((word) => [" ", createElement("s", "", word)]);
      const more = ignored.length > data.maxWordCount ? ` and ${ignored.length - data.maxWordCount} more` : "";
      rows.push(createElement("p", "knnb-ignored", "Not in the vocabulary, so ignored:", ...wordNodes, more));
    }
    const caption =
      `The prior and ${formatWordCount(sum(known.map(({ n }) => n)))} add up to ${formatSigned(total)}, ` +
      `so the model says ${data.names[total ? Number(total > 0) : data.tieClass]}: ${probabilityLabel} ${formatPercent(p)}.`;
    return [rows, caption];
  }

  function render(text, isTooLong) {
    const limit = data.maxLength.toLocaleString("en-US");
    const errorMessage = `A message may have ${limit} characters; shorten this one to see its evidence.`;
    const [rows, caption] = isTooLong ? [[], errorMessage] : renderEvidence(countWords(text));
    root.querySelector(".knnb-rows").replaceChildren(...rows);
    root.querySelector(".knnb-quoted").textContent = isTooLong ? "" : `“${text}”`;
    root.querySelector("figcaption").textContent = caption;
  }

  bindKnnbTextBox(root, data, render);
}
