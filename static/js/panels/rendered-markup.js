import { setAnimatedAttribute, snapAttribute } from "./tween.js";

const GEOMETRY_ATTRIBUTES = new Set(["x", "y", "x1", "y1", "x2", "y2", "width", "height", "d", "transform"]);
// Splits markup into tokens. An odd index has a value, `="attribute value"` or `>text`; an even one has the rest.
const VALUE_PATTERN = /(="[^"]*"|>[^<]+)/;
const START_TAG_PATTERN = /<[a-z]/gi;
const WHITESPACE_PATTERN = /\s/;

/**
 * An element and the markup that it shows. Most updates change only attribute values and text, and `patchValues`
 * applies those without the HTML parser and without visiting the other nodes.
 */
export class RenderedMarkup {
  /** @type {string[] | undefined} of `markup`, split on first use */
  #tokens;
  /** @type {Node[] | undefined} by token index: the element or the text node that holds the value */
  #valueNodes;
  /** @type {string[]} by token index, filled on first use */
  #attributeNames = [];

  /**
   * @param {Element} element
   * @param {string} markup
   */
  constructor(element, markup) {
    this.element = element;
    this.markup = markup;
  }

  /**
   * Updates the element to `markup`. Returns false, and changes nothing, if that requires the parser: if a tag or
   * an attribute name differs, or a changed value has a character reference.
   * @param {string} markup
   */
  patchValues(markup) {
    this.#tokens ??= this.markup.split(VALUE_PATTERN);
    const tokens = markup.split(VALUE_PATTERN);
    if (tokens.length !== this.#tokens.length) return false;
    const changedIndices = [];
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index];
      if (token === this.#tokens[index]) continue;
      if (index % 2 === 0 || token[0] !== this.#tokens[index][0] || token.includes("&")) return false;
      changedIndices.push(index);
    }
    this.#valueNodes ??= findValueNodes(this.element, tokens);
    if (!this.#valueNodes) return false;

    for (const index of changedIndices) {
      const node = this.#valueNodes[index];
      if (tokens[index][0] === ">") {
        node.nodeValue = tokens[index].slice(1);
      } else {
        this.#attributeNames[index] ??= String(tokens[index - 1].split(WHITESPACE_PATTERN).pop());
        snapAttribute(/** @type {Element} */ (node), this.#attributeNames[index], tokens[index].slice(2, -1));
      }
    }
    this.#tokens = tokens;
    this.markup = markup;
    return true;
  }
}

/**
 * Maps the index of each value in `tokens` to its node. Returns undefined if the nodes of `root` do not correspond
 * to the tokens one to one, as when the parser has added an implied element.
 * @param {Element} root
 * @param {string[]} tokens
 */
function findValueNodes(root, tokens) {
  const iterator = document.createNodeIterator(root);
  /** @type {Node[]} */
  const valueNodes = [];
  /** @type {Node | null} */
  let node = null;
  for (let index = 1; index < tokens.length + 1; index += 2) {
    const token = tokens[index] ?? "";
    const isText = token[0] === ">";
    const startTagCount = tokens[index - 1].match(START_TAG_PATTERN)?.length ?? 0;
    for (let count = startTagCount + Number(isText); count > 0; count--) node = iterator.nextNode();
    if (!node || (token && isText !== (node.nodeType === Node.TEXT_NODE))) return undefined;
    valueNodes[index] = node;
  }
  return iterator.nextNode() ? undefined : valueNodes;
}

/**
 * Patches `current` to match `target`, or replaces it if their tags differ. Returns the one that is in the DOM.
 * @param {Element} current
 * @param {Element} target
 * @param {boolean} animate
 * @returns {Element}
 */
export function morphElement(current, target, animate) {
  if (current.tagName !== target.tagName) {
    current.replaceWith(target);
    return target;
  }
  const shouldAnimate = animate && !target.hasAttribute("data-snap");
  const names = target.getAttributeNames();
  for (const name of current.getAttributeNames()) {
    if (!names.includes(name)) current.removeAttribute(name);
  }
  for (const name of names) {
    const value = String(target.getAttribute(name));
    setAnimatedAttribute(current, name, value, shouldAnimate && GEOMETRY_ATTRIBUTES.has(name));
  }
  morphChildren(current, target, shouldAnimate);
  return current;
}

/**
 * Patches the children of `current` to match those of `target`, which loses any that are moved.
 * @param {Element} current
 * @param {ParentNode} target
 * @param {boolean} animate
 */
export function morphChildren(current, target, animate) {
  let child = current.firstChild;
  let targetChild = target.firstChild;
  while (child || targetChild) {
    const nextChild = child?.nextSibling ?? null;
    const nextTargetChild = targetChild?.nextSibling ?? null;
    if (!targetChild) child?.remove();
    else if (!child) current.append(targetChild);
    else if (child instanceof Element && targetChild instanceof Element)
      morphElement(child, targetChild, animate);
    else if (child.nodeType !== targetChild.nodeType) child.replaceWith(targetChild);
    else if (child.nodeValue !== targetChild.nodeValue) child.nodeValue = targetChild.nodeValue;
    child = nextChild;
    targetChild = nextTargetChild;
  }
}
