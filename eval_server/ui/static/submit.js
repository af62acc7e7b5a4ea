/** The Submit tab: the session, the upload form and the team's entries. */

import { checkFileSize, createHttpError, sendRequest } from "./http.js";
import { showError, showStatus } from "./status.js";

const POLL_INTERVAL_MILLISECONDS = 500;
const DUPLICATE_NOTICE = '<p class="notice">These images were submitted before, as this entry.</p>';

/** Attaches the event handlers to `panel`, which contains submit.html. */
export default function initializeSubmitTab(panel) {
  const form = panel.querySelector("#upload");
  const status = panel.querySelector("#upload-status");
  const reportError = (error) => showError(status, error);
  let polledEntryId;

  async function refreshTeamPanel() {
    const html = await (await sendRequest("/team")).text();
    const teamPanel = new DOMParser().parseFromString(html, "text/html");
    for (const id of ["account", "team-entries"]) panel.querySelector(`#${id}`).replaceWith(teamPanel.getElementById(id));
    form.hidden = !panel.querySelector("[data-can-submit]");
  }

  /** Uses XMLHttpRequest, because `fetch` does not report upload progress. */
  function postForm() {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.upload.onprogress = ({ loaded, total }) =>
        showStatus(status, loaded < total ? `Uploading: ${Math.floor((100 * loaded) / total)}%` : "Checking every image…");
      request.onloadend = () =>
        request.status === 202 ? resolve(JSON.parse(request.response)) : reject(createHttpError(request.status, request.response));
      request.open("POST", "/api/submissions");
      request.send(new FormData(form));
    });
  }

  /** Shows the entry until it has left the queue, or until another upload starts. */
  async function pollEntry({ id, repeated: isDuplicate }) {
    polledEntryId = id;
    while (polledEntryId === id) {
      // Failures are ignored: the upload is stored, and the server may be restarting.
      const html = await sendRequest(`/entries/${id}?fragment=true`).then((response) => response.text(), () => null);
      if (html && polledEntryId === id) {
        status.innerHTML = (isDuplicate ? DUPLICATE_NOTICE : "") + html;
        if (!status.querySelector("[data-status=queued], [data-status=scoring]")) return refreshTeamPanel();
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MILLISECONDS));
    }
  }

  async function uploadSubmission() {
    const button = form.querySelector("button");
    checkFileSize(form.elements.file);
    polledEntryId = null;
    button.disabled = true;
    showStatus(status, "Uploading…");
    status.scrollIntoView({ block: "nearest" });
    await pollEntry(await postForm().finally(() => (button.disabled = false)));
  }

  async function createSession(apiKey) {
    const headers = { "Content-Type": "application/json" };
    await sendRequest("/api/session", { method: "POST", headers, body: JSON.stringify({ key: apiKey }) });
    status.replaceChildren();
    await refreshTeamPanel();
  }

  // The listeners are on the panel, because `refreshTeamPanel` replaces the sign-in form and the buttons.
  panel.addEventListener("submit", (event) => {
    event.preventDefault();
    (event.target === form ? uploadSubmission() : createSession(event.target.elements.key.value)).catch(reportError);
  });
  panel.addEventListener("click", ({ target }) => {
    if (target.id === "sign-out") sendRequest("/api/session", { method: "DELETE" }).then(refreshTeamPanel, reportError);
    if (target.dataset.action) {
      const url = `/api/submissions/${target.closest("tr").dataset.id}/${target.dataset.action}`;
      sendRequest(url, { method: "POST" }).then(refreshTeamPanel, reportError);
    }
  });
  for (const element of panel.querySelectorAll(".origin")) element.textContent = location.origin;
  refreshTeamPanel().catch(reportError);
}
