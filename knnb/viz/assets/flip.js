// Looks up the cells that flip.py computed, and thickens the edges between different labels.
function activate(root, data) {
  const select = (selector) => root.querySelector(selector);
  const selectAll = (selector) => [...root.querySelectorAll(selector)];
  const [cells, points, slider] = [selectAll(".knnb-cell"), selectAll(".knnb-point"), select("input")];
  const start = slider.defaultValue;
  let labels = [...data.labels];
  let focusIndex = 0; // the only point in the tab order

  function render() {
    const [cellPaths, edges] = data.steps[slider.value];
    const pointCount = cellPaths.length;
    root.dataset.state = labels.join(""); // saved in the site's links
    const boundary = edges.filter(([i, j]) => labels[i] !== labels[j]);
    const boundaryPoints = new Set(boundary.length ? boundary.flatMap(([i, j]) => [i, j]) : [0]);
    const join = (lines) => lines.map(([, , path]) => data.paths[path]).join("");
    select(".knnb-edges").setAttribute("d", join(edges));
    select(".knnb-boundary").setAttribute("d", join(boundary));

    focusIndex = Math.min(focusIndex, pointCount - 1);
    points.forEach((point, i) => {
      const [color, mark] = [data.colors[labels[i]], point.lastElementChild];
      cells[i].setAttribute("d", i < pointCount ? data.paths[cellPaths[i]] : "");
      cells[i].setAttribute("fill", color);
      mark.setAttribute("d", data.shapes[labels[i]]);
      mark.setAttribute("stroke", color);
      mark.setAttribute("fill", boundaryPoints.has(i) ? color : "#fff");
      point.setAttribute("display", i < pointCount ? "inline" : "none");
      point.setAttribute("tabindex", i === focusIndex ? 0 : -1);
      point.setAttribute("role", "button");
      const state = boundaryPoints.has(i) ? "needed" : "can go";
      point.setAttribute("aria-label", `Point ${i + 1}: ${data.names[labels[i]]}, ${state}`);
      point.classList.toggle("knnb-flipped", labels[i] !== data.labels[i]);
    });

    const numbers = {
      points: pointCount,
      boundary: boundary.length,
      edges: edges.length,
      redundant: pointCount - boundaryPoints.size,
    };
    const caption = data.captions[!boundary.length ? "oneClass" : pointCount === 2 ? "two" : "mixed"];
    select("figcaption").textContent = caption.replace(/{(\w+)}/g, (_, name) => numbers[name]);
  }

  function flipLabel(i) {
    labels[i] = (labels[i] + 1) % data.names.length;
    focusIndex = i;
    render();
  }

  // Left and Right visit the points in order across the picture, Up and Down in order down it.
  const arrows = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] };
  function moveFocus(i, [axis, direction]) {
    const order = [...data.steps[slider.value][0].keys()];
    order.sort((a, b) => data.pixels[a][axis] - data.pixels[b][axis]);
    focusIndex = order[order.indexOf(i) + direction] ?? i;
    render();
    points[focusIndex].focus();
  }

  points.forEach((point, i) => {
    // The whole cell is the target, which suits a finger.
    for (const target of [point, cells[i]]) target.addEventListener("click", () => flipLabel(i));
    point.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
      if (arrows[event.key]) moveFocus(i, arrows[event.key]);
      else if (event.key === "Enter" || event.key === " ") flipLabel(i);
      else return;
      event.preventDefault();
      event.stopPropagation();
    });
  });

  root.addEventListener("knnb-restore", ({ detail }) => {
    const restored = [...detail].map(Number);
    const isValid = restored.every((label) => label in data.names);
    if (isValid && restored.length === labels.length) labels = restored;
  });

  const handleChange = bindKnnbControls(select("form"), render);
  select(".knnb-reset").addEventListener("click", () => {
    [labels, slider.value] = [[...data.labels], start];
    handleChange();
  });
  render();
  root.classList.add("knnb-ready");
}
