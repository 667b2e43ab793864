/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Creates an element, such as createElement("a.row", { href }, "text"). A string child is never parsed as HTML.
 * @param {string} tagAndClasses
 * @param {Record<string, string | boolean | undefined>} attributes
 * @param {Child[]} children
 */
export function createElement(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...filterChildren(children));
  return element;
}

/** @param {Child[]} children */
function filterChildren(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * Makes the children of parent equal to children. It reuses the existing nodes, so that a refresh preserves focus,
 * text selection and a click in progress. A reused node keeps its event listeners.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function updateChildren(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, createElement("div", {}, ...children));
  // Moving an element blurs it.
  if (focused instanceof HTMLElement && focused !== document.activeElement && parent.contains(focused)) focused.focus({ preventScroll: true });
}

/**
 * Returns a key that is equal for two nodes if one may be patched into the other.
 * @param {Node} node
 */
function getNodeKey(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const identity = node instanceof HTMLButtonElement ? node.textContent : node.getAttribute("data-key") ?? node.getAttribute("href");
  return `${node.nodeName} ${identity ?? node.getAttribute("class")}`;
}

/**
 * @param {Node} parent
 * @param {Node} template
 */
function patchChildren(parent, template) {
  const unusedByKey = Map.groupBy(parent.childNodes, getNodeKey);
  const nodes = [...template.childNodes].map((newNode) => {
    const oldNode = unusedByKey.get(getNodeKey(newNode))?.shift();
    if (oldNode && !oldNode.isEqualNode(newNode)) patchNode(oldNode, newNode);
    return oldNode ?? newNode;
  });
  for (const node of [...unusedByKey.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Node} node
 * @param {Node} template
 */
function patchNode(node, template) {
  if (!(node instanceof Element && template instanceof Element)) {
    node.nodeValue = template.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!template.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of template.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patchChildren(node, template);
}

/**
 * @param {string} label
 * @param {(button: HTMLElement) => void} onClick
 * @param {string} [description] the accessible name, if label is only a symbol
 */
export function createButton(label, onClick, description) {
  const element = createElement("button", { type: "button", title: description, "aria-label": description }, label);
  element.addEventListener("click", () => onClick(element));
  return element;
}

/**
 * Returns a description list of the pairs that have a value.
 * @param {string} className
 * @param {[string, Child][]} pairs
 */
export function createDescriptionList(className, pairs) {
  const nonEmptyPairs = pairs.filter(([, value]) => value);
  return createElement(`dl.${className}`, {},
    ...nonEmptyPairs.map(([name, value]) => createElement("div", {}, createElement("dt", {}, name), createElement("dd", {}, value))));
}

/**
 * @param {string} title
 * @param {string} hint
 */
export function createEmptyState(title, hint) {
  return createElement("div.empty", {}, createElement("h2", {}, title), createElement("p", {}, hint));
}

/**
 * Resolves after milliseconds, or earlier if signal is aborted.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
function waitForTimeout(milliseconds, signal) {
  return new Promise((resolve) => {
    const finishWait = () => {
      signal.removeEventListener("abort", finishWait);
      resolve();
    };
    signal.addEventListener("abort", finishWait);
    setTimeout(finishWait, milliseconds);
  });
}

/**
 * Calls step repeatedly. It returns the delay in milliseconds, or undefined to stop. Polling is suspended in a hidden tab.
 * @param {AbortSignal} signal
 * @param {() => Promise<number | void>} step
 * @param {(error: Error) => void} [onError] called when step throws, before the retry
 */
export async function pollUntilDone(signal, step, onError) {
  for (let isFirstCall = true; !signal.aborted; isFirstCall = false) {
    let delay = 250;
    try {
      if (isFirstCall || !document.hidden) delay = (await step()) ?? Infinity;
    } catch (error) {
      if (!signal.aborted) onError?.(/** @type {Error} */ (error));
      delay = 1000;
    }
    if (delay === Infinity) return;
    await waitForTimeout(delay, signal);
  }
}
