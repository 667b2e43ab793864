import { updateChildren, createElement } from "./dom.js";
import { liveSource, APIError, storeToken } from "./api_client.js";

/**
 * Shows the login form, and resolves when the server accepts the token.
 * @param {HTMLElement} container
 * @returns {Promise<void>}
 */
export function promptForToken(container) {
  // The field has no name, so an accidental form submission cannot put the token in a URL.
  const field = /** @type {HTMLInputElement} */ (createElement("input",
    { type: "password", autocomplete: "current-password", required: true, pattern: "[ -~]+" }));
  const errorMessage = createElement("p.notice", { role: "alert" });
  const form = createElement("form.card.login", {},
    createElement("h2", {}, "This proxy requires an admin token"),
    createElement("label", {}, "Token", field),
    createElement("button", {}, "Open"),
    errorMessage,
    createElement("p.muted", {}, "It is kept in this tab until you close it."));
  container.replaceChildren(form);
  field.focus();
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      storeToken(field.value.trim());
      liveSource.getStatus().then(() => resolve(),
        (error) => updateChildren(errorMessage, error instanceof APIError ? "That token is wrong." : "The proxy is not responding."));
    });
  });
}
