// Swaps an explorer's prerendered frames as its controls move. prerender.py writes the HTML.
(() => {
  function activate(root) {
    const states = JSON.parse(root.querySelector("script").textContent);
    const form = root.querySelector("form");
    const images = root.querySelectorAll(".knnb-panels img");
    const caption = root.querySelector("figcaption");
    const names = [...new Set([...form.querySelectorAll("input")].map((input) => input.name))];
    const controls = names.map((name) => form.elements.namedItem(name));
    const sizes = controls.map((c) => c.length ?? (c.type === "range" ? Number(c.max) + 1 : 2));

    const readIndices = () => controls.map((c) => Number(c.type === "checkbox" ? c.checked : c.value));
    const getState = (indices) => states[indices.reduce((index, i, j) => index * sizes[j] + i, 0)];

    // Fetch every frame that one control can reach from here, nearest first. Referencing the
    // images keeps them in the memory cache, so that a swap needs no request.
    const imageCache = new Map();
    function prefetch() {
      const current = readIndices();
      for (let step = 1; step < Math.max(...sizes); step++) {
        current.forEach((i, j) => {
          for (const target of [i + step, i - step].filter((target) => target >= 0 && target < sizes[j])) {
            for (const url of getState(current.map((index, c) => (c === j ? target : index))).frames) {
              if (!imageCache.has(url)) imageCache.set(url, Object.assign(new Image(), { src: url }));
            }
          }
        });
      }
    }

    function render() {
      const state = getState(readIndices());
      images.forEach((image, i) => {
        image.loading = "eager";
        image.src = state.frames[i];
        image.alt = state.caption;
      });
      caption.textContent = state.caption;
      setTimeout(prefetch, 50); // after the next paint
    }

    bindKnnbControls(form, render);
    new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && prefetch(), {
      rootMargin: "800px",
    }).observe(root);
    root.classList.add("knnb-ready");
  }

  // A frame that fails to load would show as a broken icon, with the caption repeated in it.
  function reportLoadErrors(panels) {
    const images = [...panels.querySelectorAll("img")];
    const notice = document.createElement("button");
    notice.className = "knnb-load-error";
    notice.textContent = "This figure could not be loaded. Check your connection and try again.";
    notice.addEventListener("click", () => {
      for (const image of images) image.setAttribute("src", image.getAttribute("src"));
    });
    function updateNotice() {
      if (images.some((image) => image.complete && !image.naturalWidth)) panels.append(notice);
      else notice.remove();
    }
    for (const type of ["load", "error"]) panels.addEventListener(type, updateNotice, true);
    updateNotice();
  }

  document.addEventListener("DOMContentLoaded", () => {
    document.querySelectorAll(".knnb-panels:has(> img)").forEach(reportLoadErrors);
    document.querySelectorAll(".knnb-explorer:not(.knnb-hands-on)").forEach(activate);
  });
})();
