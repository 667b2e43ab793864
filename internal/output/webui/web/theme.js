import { createButton } from "./dom.js";

const STORAGE_KEY = "uhp-probe-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} theme */
function applyTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("themechange"));
}

/**
 * Accessing localStorage throws if a CI system shows the report in a sandboxed frame.
 * @param {(storage: Storage) => string | null | void} access
 */
function accessStorage(access) {
  try {
    return access(localStorage);
  } catch {
    return null;
  }
}

/** Applies the stored or system theme, and returns a button that toggles it. */
export function createThemeButton() {
  const applyPreferredTheme = () => applyTheme(accessStorage((storage) => storage.getItem(STORAGE_KEY)) || (prefersDark.matches ? "dark" : "light"));
  applyPreferredTheme();
  prefersDark.addEventListener("change", applyPreferredTheme);
  return createButton("◐", () => {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    accessStorage((storage) => storage.setItem(STORAGE_KEY, theme));
    applyTheme(theme);
  }, "Switch between light and dark");
}
