const element = (id) => document.getElementById(id);
let shown = 0; // the number of the picture on the page
let sliders = [];

// The boxes are those of the picture's own frame, so they lie on the objects however slow the link.
async function showPicture(picture, [width, height]) {
  const preview = element("preview");
  preview.src = `data:image/png;base64,${picture.png}`;
  await preview.decode();
  preview.hidden = false;
  element("view").style.aspectRatio = `${width} / ${height}`;
  element("boxes").replaceChildren(...picture.boxes.map((box) => {
    const outline = document.createElement("div");
    outline.className = "box";
    Object.assign(outline.style, {
      left: `${100 * box.x / width}%`, top: `${100 * box.y / height}%`,
      width: `${100 * box.w / width}%`, height: `${100 * box.h / height}%`,
    });
    const words = [box.model, box.id && `#${box.id}`, String(box.score)];
    outline.appendChild(document.createElement("span")).textContent = words.filter(Boolean).join(" ");
    return outline;
  }));
  shown = picture.number;
}

function makeSlider(model, index) {
  const row = element("slider").content.firstElementChild.cloneNode(true);
  const [input, output] = [row.querySelector("input"), row.querySelector("output")];
  let sent = Promise.resolve(); // one request at a time, so that the last position wins
  const send = (value) => {
    sent = sent.then(() => fetch(`threshold/${index}/${value}`, { method: "PUT" })).catch(() => {});
  };
  row.querySelector(".name").textContent = model.name;
  input.max = Math.max(10, 3 * model.threshold);
  let moved = false;
  input.addEventListener("input", () => { moved = true; send(input.value); });
  row.querySelector("button").addEventListener("click", () => { moved = false; send(-1); });
  return { name: model.name, row, update(threshold, scores) {
    // The scale grows to the scores, but not under the user's finger.
    if (!input.matches(":active")) input.max = Math.max(input.max, ...scores.map((score) => score + 1));
    if (!moved) input.value = threshold;
    output.textContent = threshold; // what the board is using
  } };
}

function showStatus(status) {
  const preview = element("preview");
  element("status").textContent = [
    `Frame ${status.frame}`,
    `${status.fps.toFixed(1)} fps`,
    `scan ${status.detect_ms.toFixed(1)} ms`,
    `${status.boxes.length} found`,
    shown && `preview ${preview.naturalWidth}×${preview.naturalHeight} of ${status.size.join("×")}`,
  ].filter(Boolean).join(" · ");
  element("losses").textContent = status.losses;
  if (String(sliders.map((slider) => slider.name)) !== String(status.models.map((model) => model.name))) {
    sliders = status.models.map(makeSlider);
    element("sliders").replaceChildren(...sliders.map((slider) => slider.row));
    element("hint").hidden = !sliders.length;
  }
  status.models.forEach(({ name, threshold }, index) => {
    const own = status.boxes.filter((box) => (box.model ?? name) === name);
    sliders[index].update(threshold, own.map((box) => box.score));
  });
}

for (;;) {
  let wait = 60;
  try {
    const { status, picture } = await (await fetch(`state?shown=${shown}`)).json();
    if (status && picture) await showPicture(picture, status.size);
    if (status) showStatus(status);
  } catch {
    element("status").textContent = "The stream has ended.";
    wait = 1000;
  }
  await new Promise((resume) => setTimeout(resume, wait));
  await new Promise(requestAnimationFrame); // a hidden tab asks for nothing, so previews stop
}
