/** Replaces the content of `element` with the plain text `message`. */
export function showStatus(element, message, className = "") {
  const line = Object.assign(document.createElement("span"), { textContent: message, className });
  line.style.display = "block";
  element.replaceChildren(line);
}

/** Replaces the content of `element` with the message of `error`. */
export function showError(element, error) {
  showStatus(element, error.message, "error-message");
}
