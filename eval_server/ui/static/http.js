/** Like `fetch`, but throws an Error with the server's message if the status is not a success. */
export async function sendRequest(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw createHttpError(response.status, await response.text());
  return response;
}

/** Returns the Error for a response with `status` and the text `body`. A `status` of 0 is a network failure. */
export function createHttpError(status, body) {
  try {
    return new Error(JSON.parse(body).detail);
  } catch {
    return new Error(status ? `The server responded with status ${status}.` : "The connection was lost; try again.");
  }
}

/** Throws if the file in `input` exceeds its `data-max-bytes`. A browser reports the server's 413 only after sending. */
export function checkFileSize(input) {
  const [file] = input.files;
  const maxBytes = Number(input.dataset.maxBytes);
  if (file.size > maxBytes) throw new Error(`${file.name} is larger than the limit of ${maxBytes / 2 ** 20} MB.`);
}
