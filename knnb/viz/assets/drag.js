// Moves the query of drag.py between lattice points, and looks up each one's prediction.
async function activate(root, data) {
  async function decompressArray(text, ArrayType) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new ArrayType(await new Response(stream).arrayBuffer());
  }
  let [column, row] = [data.start % data.lattice[0], Math.floor(data.start / data.lattice[0])];
  // The site's links save data-state, and may restore it before the arrays are unpacked.
  root.dataset.state = `${column} ${row}`;
  root.addEventListener("knnb-restore", ({ detail }) => {
    const indices = detail.split(" ").map(Number);
    const isValid = (index, axis) => Number.isInteger(index) && index >= 0 && index < data.lattice[axis];
    if (indices.length === 2 && indices.every(isValid)) [column, row] = indices;
  });
  const voteCounts = await decompressArray(data.voteCounts, Uint8Array);
  const outcomeIndices = await decompressArray(data.outcomeIndices, Uint32Array);
  const [columnCount, rowCount, step] = data.lattice;
  const select = (selector) => root.querySelector(selector);
  const selectAll = (selector) => [...root.querySelectorAll(selector)];
  const [svg, query, circle] = ["plane", "query", "reach"].map((c) => select(`.knnb-${c}`));
  const [links, marks, counts] = ["link", "mark", "count"].map((c) => selectAll(`.knnb-${c}`));
  const slider = select("input");
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  function render() {
    const kIndex = slider.valueAsNumber;
    const [queryIndex, queryCount] = [row * columnCount + column, columnCount * rowCount];
    const [x, y] = [column * step, row * step];
    root.dataset.state = `${column} ${row}`;
    const minCount = data.ks.length - kIndex;
    let radius = 0;
    data.pixels.forEach((pixel, i) => {
      const packed = voteCounts[i * queryCount + queryIndex]; // vote_counts << 4 | full_vote_counts
      const [votes, hasFullVote] = [packed >> 4 >= minCount, (packed & 15) >= minCount];
      links[i].setAttribute("d", votes ? `M${x} ${y}L${pixel.join(" ")}` : "");
      links[i].classList.toggle("knnb-shared", votes && !hasFullVote);
      marks[i].classList.toggle("knnb-voter", votes);
      if (votes) radius = Math.max(radius, Math.hypot(pixel[0] - x, pixel[1] - y));
    });
    for (const part of [query, circle]) part.setAttribute("transform", `translate(${x} ${y})`);
    circle.setAttribute("r", radius);
    selectAll(".knnb-axis tspan").forEach((label, j) => {
      label.textContent = data.coordinates[j][[column, row][j]];
    });

    const [winner, votes, text] = data.outcomes[outcomeIndices[kIndex * queryCount + queryIndex]];
    counts.forEach((count, c) => {
      count.classList.toggle("knnb-winner", c === winner);
      count.style.setProperty("--votes", votes[c]);
      count.querySelector("b").textContent = votes[c];
    });
    const caption = select("figcaption"); // a screen reader speaks each time that this is set
    if (caption.textContent !== text) caption.textContent = text;
  }

  function renderK() {
    const k = data.ks[slider.value];
    selectAll(".knnb-region").forEach((path, c) => path.setAttribute("d", data.regions[slider.value][c]));
    select(".knnb-tally").style.setProperty("--k", k);
    render();
  }

  function moveQuery(x, y) {
    column = clamp(Math.round(x / step), 2, columnCount - 3); // the star stays in view
    row = clamp(Math.round(y / step), 2, rowCount - 3);
    root.classList.add("knnb-moved");
    render();
  }

  // A mouse drags from anywhere. A finger drags only the star, so that the page still scrolls.
  const toSvgPoint = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  let activeDrag = null;
  let isTap = false;
  function handlePointerMove(event) {
    if (activeDrag?.id !== event.pointerId) return;
    const { x, y } = toSvgPoint(event);
    moveQuery(x + activeDrag.dx, y + activeDrag.dy);
  }
  svg.addEventListener("pointerdown", (event) => {
    const isTouch = event.pointerType !== "mouse";
    const isOnQuery = query.contains(event.target);
    isTap = isTouch && !isOnQuery;
    if (isTap || event.button !== 0) return;
    const { x, y } = toSvgPoint(event);
    const [dx, dy] = isTouch ? [column * step - x, row * step - y] : [0, 0];
    activeDrag = { id: event.pointerId, dx, dy, x, y };
    svg.setPointerCapture(event.pointerId);
    handlePointerMove(event);
  });
  svg.addEventListener("pointermove", handlePointerMove);
  svg.addEventListener("pointerup", (event) => {
    const { x, y } = toSvgPoint(event);
    // A scroll ends in pointercancel, so a finger that lifts without having dragged has tapped.
    if (isTap || (activeDrag && Math.hypot(x - activeDrag.x, y - activeDrag.y) < step)) moveQuery(x, y);
  });
  svg.addEventListener("lostpointercapture", () => (activeDrag = null));
  query.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  svg.addEventListener("mousedown", (event) => {
    event.preventDefault(); // or the browser would move the focus away again
    query.focus({ preventScroll: true, focusVisible: false });
  });

  const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  query.addEventListener("keydown", (event) => {
    if (!arrows[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    const [dx, dy] = arrows[event.key].map((sign) => sign * (event.shiftKey ? 5 : 1));
    moveQuery((column + dx) * step, (row + dy) * step);
  });
  query.setAttribute("tabindex", 0);
  query.setAttribute("role", "application");
  query.setAttribute("aria-label", "The query. Arrow keys move it; hold Shift for longer steps.");

  bindKnnbControls(select("form"), renderK)();
  root.classList.add("knnb-ready");
}
