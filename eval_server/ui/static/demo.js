/** The Try it tab: choosing a photo, marking the intruder, and running the baselines on it. */

import { checkFileSize, sendRequest } from "./http.js";
import { MaskEditor } from "./mask_editor.js";
import { showError, showStatus } from "./status.js";

async function fetchBlob(url) {
  return (await sendRequest(url)).blob();
}

/** Posts `fields` as a multipart form to `/api/demo/{route}`. */
function postForm(route, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return sendRequest(`/api/demo/${route}`, { method: "POST", body });
}

/** Attaches the event handlers to `panel`, which contains demo.html. */
export default function initializeDemoTab(panel) {
  const findElement = (selector) => panel.querySelector(selector);
  const [photo, canvas, status, people, results] = ["#photo", "#mask", "#demo-status", "#people", "#results"].map(findElement);
  const editor = new MaskEditor(canvas);
  let photoFile, segmentationInput, activeStroke;
  let taskQueue = Promise.resolve();

  /**
   * Runs `task` after all earlier tasks, so that a response is never applied to another photo.
   * The status shows `message` meanwhile, and afterwards the text that `task` resolves to.
   */
  function enqueueTask(message, task) {
    taskQueue = taskQueue
      .then(() => showStatus(status, message))
      .then(task)
      .then((finalMessage) => showStatus(status, finalMessage ?? ""), (error) => showError(status, error));
  }

  async function openPhoto(file) {
    findElement("#editor").hidden = false;
    for (const image of panel.querySelectorAll("#photo, .after")) URL.revokeObjectURL(image.src);
    for (const list of [results, people]) list.replaceChildren();
    photoFile = null;
    photo.src = URL.createObjectURL(file);
    await photo.decode().catch(() => Promise.reject(new Error("That file cannot be shown as an image; save it as JPEG or PNG.")));
    editor.reset(photo);
    [photoFile, segmentationInput] = [file, await editor.encodeSegmentationInput(photo)];
  }

  async function openExample(index) {
    const baseUrl = `/api/demo/examples/${index}`;
    await openPhoto(await fetchBlob(`${baseUrl}/photo.png`));
    editor.edits.push({ layer: await editor.createLayer(await fetchBlob(`${baseUrl}/mask.png`)) });
    editor.draw();
  }

  /** Segments the photo with the earlier prompts and `prompt`, which is `{tool, coordinates}`. */
  function addPrompt(prompt) {
    enqueueTask("Outlining… The first click on a photo takes some seconds.", async () => {
      const prompts = JSON.stringify(editor.collectPrompts([...editor.edits, prompt]));
      const response = await postForm("mask", { photo: segmentationInput, prompts });
      editor.edits.push({ ...prompt, layer: await editor.createLayer(await response.blob()) });
      editor.draw();
    });
  }

  function createPersonButton(box, index) {
    const [left, top, right, bottom] = box;
    const toPercent = (length, dimension) => `${(100 * length) / canvas[dimension]}%`;
    const button = Object.assign(document.createElement("button"), { ariaLabel: `Person ${index + 1}` });
    button.style.cssText = `left: ${toPercent(left, "width")}; top: ${toPercent(top, "height")};
      width: ${toPercent(right - left, "width")}; height: ${toPercent(bottom - top, "height")}`;
    button.onclick = () => {
      button.remove();
      addPrompt({ tool: "boxes", coordinates: box });
    };
    return button;
  }

  async function detectPeople() {
    const detections = await (await postForm("people", { photo: segmentationInput })).json();
    const boxes = detections.map((box) => box.map((value) => value / editor.segmentationScale));
    const getArea = ([left, top, right, bottom]) => (right - left) * (bottom - top);
    // Smaller boxes come later, so that a larger one does not cover them.
    people.replaceChildren(...boxes.toSorted((a, b) => getArea(b) - getArea(a)).map(createPersonButton));
    return boxes.length ? "Choose the people to remove." : "Nobody was found. Click or brush the intruder.";
  }

  async function runMethod(method) {
    const response = await postForm("inpaint", { photo: photoFile, mask: await editor.encodeMask(), method });
    const url = URL.createObjectURL(await response.blob());
    const figure = findElement("#result-template").content.firstElementChild.cloneNode(true);
    const findInFigure = (selector) => figure.querySelector(selector);
    findInFigure(".after").src = url;
    findInFigure(".before").src = photo.src;
    findInFigure("b").textContent = method;
    findInFigure(".seconds").textContent = `${Number(response.headers.get("X-Seconds")).toFixed(2)} s`;
    findInFigure("small").textContent = decodeURIComponent(response.headers.get("X-Sizing"));
    Object.assign(findInFigure("a"), { href: url, download: `${method}.png` });
    findInFigure("input").oninput = ({ target }) => figure.style.setProperty("--slider-position", `${target.value}%`);
    results.append(figure);
    await findInFigure(".after").decode();
    figure.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  async function runSelectedMethods() {
    const methods = [...panel.querySelectorAll("[name=method]:checked")].map((checkbox) => checkbox.value);
    if (!photoFile) throw new Error("Choose a photo first.");
    if (!methods.length) throw new Error("Choose a method first.");
    for (const list of [results, people]) list.replaceChildren();
    for (const method of methods) {
      showStatus(status, `Running ${method}…`);
      await runMethod(method);
    }
  }

  canvas.onpointerdown = (event) => {
    const tool = findElement("[name=tool]:checked").value;
    const { point, scale } = editor.locatePointer(event);
    if (tool === "points" || tool === "subtract") return addPrompt({ tool, coordinates: point });
    activeStroke = { tool, width: findElement("#brush-size").value * scale, path: [point] };
    editor.edits.push(activeStroke);
    canvas.setPointerCapture(event.pointerId);
    editor.draw();
  };
  canvas.onpointermove = (event) => {
    if (!activeStroke) return;
    activeStroke.path.push(editor.locatePointer(event).point);
    editor.draw();
  };
  canvas.onpointerup = canvas.onpointercancel = () => (activeStroke = null);

  for (const button of panel.querySelectorAll("[data-example]")) {
    button.onclick = () => enqueueTask("Opening…", () => openExample(button.dataset.example));
  }
  findElement("#photo-input").onchange = ({ target }) => {
    if (!target.files.length) return;
    enqueueTask("Opening…", () => {
      // The status line is inside the editor, and must be visible if the file is too large.
      findElement("#editor").hidden = false;
      checkFileSize(target);
      return openPhoto(target.files[0]);
    });
  };
  for (const radio of panel.querySelectorAll("[name=tool]")) radio.onclick = () => people.replaceChildren();
  findElement("[value=points]").onchange = () =>
    enqueueTask("Getting ready for clicks…", () => postForm("encode", { photo: segmentationInput }).then(() => "Click the intruder."));
  findElement("#find-people").onclick = () => enqueueTask("Looking for people…", detectPeople);
  findElement("#undo").onclick = () => {
    editor.edits.pop();
    editor.draw();
  };
  findElement("#clear").onclick = () => {
    editor.edits = [];
    editor.draw();
    people.replaceChildren();
  };
  findElement("#run").onclick = () => enqueueTask("", runSelectedMethods);
  sendRequest("/api/demo/methods").then(async (response) => (findElement("#methods").innerHTML = await response.text()));
}
