// Shared by all explorers: step buttons move their slider, each slider shows its value,
// and `render` runs after any change. templates/parts.html.jinja has the HTML.
function bindKnnbControls(form, render) {
  function handleChange() {
    for (const slider of form.querySelectorAll("[type=range]")) {
      const text = JSON.parse(slider.dataset.texts)[slider.value];
      slider.setAttribute("aria-valuetext", text);
      slider.parentElement.querySelector("b").textContent = text;
    }
    render();
  }
  form.addEventListener("input", handleChange);
  // JupyterLab moves the focus to the cell on any key press that reaches it.
  form.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const button of form.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      button.parentElement.querySelector("input").valueAsNumber += Number(button.dataset.step);
      handleChange();
    });
  }
  return handleChange;
}

// Shared by message.js and ranking.js: `render(text, isTooLong)` runs after typing, or after a
// click on an example.
function bindKnnbTextBox(root, data, render) {
  const textarea = root.querySelector("textarea");
  textarea.addEventListener("input", () => {
    const text = textarea.value;
    // An emoji is two UTF-16 code units, and counts as one character, as in Python.
    render(text, text.length > 2 * data.maxLength || [...text].length > data.maxLength);
  });
  root.querySelectorAll(".knnb-controls button").forEach((button, i) => {
    button.addEventListener("click", () => {
      textarea.value = data.examples[i][1];
      textarea.dispatchEvent(new Event("input", { bubbles: true }));
    });
  });
  // Keep a notebook's keyboard shortcuts from receiving the typed keys.
  root.querySelector(".knnb-controls").addEventListener("keydown", (e) => e.stopPropagation());
  root.classList.add("knnb-ready");
}
